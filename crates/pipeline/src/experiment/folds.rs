use std::fmt;

use mashair_corpus::Corpus;
use mashair_eval::{Split, merge_groups, repeated_folds, repeated_holdout};

use crate::Result;
use crate::backend::column_groups;

/// How a corpus is divided into rows to fit on and rows to score. Every division is stratified.
#[derive(Clone, Debug, PartialEq)]
pub struct Folds {
    scheme: Scheme,
    keep_copies: bool,
    column: Option<String>,
    repeats: usize,
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scheme {
    KFold(usize),
    Holdout(f64),
}

impl Default for Folds {
    /// Ten grouped folds.
    fn default() -> Self {
        Self::grouped(10)
    }
}

impl Folds {
    /// `k` folds, with the copies of a text kept in one. Copies are equal once normalised and rid
    /// of links, mentions, punctuation and retweet marks, whatever the recipe's analyzer. So are
    /// [near-copies](Corpus::near_copy_groups).
    pub fn grouped(k: usize) -> Self {
        Self {
            scheme: Scheme::KFold(k),
            keep_copies: true,
            column: None,
            repeats: 1,
            seed: 0,
        }
    }

    /// One split that tests on this share of the rows, with copies kept together. A recipe that
    /// needs validation rows cuts them from the rest.
    pub fn holdout(test_share: f64) -> Self {
        Self {
            scheme: Scheme::Holdout(test_share),
            ..Self::default()
        }
    }

    /// Divides by row, as most papers do. Copies of a training text may then be tested, which
    /// rewards memory; the result says how many were.
    #[must_use]
    pub fn by_row(mut self) -> Self {
        self.keep_copies = false;
        self
    }

    /// Also keeps together the rows that have the same cell in `column`, such as an author.
    #[must_use]
    pub fn by_column(mut self, column: impl Into<String>) -> Self {
        self.column = Some(column.into());
        self
    }

    /// Divides this many times over.
    #[must_use]
    pub fn repeated(mut self, repeats: usize) -> Self {
        self.repeats = repeats;
        self
    }

    /// Seeds the division; the default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The splits themselves, for cross-validating a model of your own on the same folds with
    /// [`mashair_eval::cross_validate`].
    pub fn splits(&self, corpus: &Corpus) -> Result<Vec<Split>> {
        Ok(self.divide(corpus, &corpus.near_copy_groups())?.0)
    }

    /// The splits, and the groups of rows that are not independent of each other.
    pub(super) fn divide(&self, corpus: &Corpus, copies: &[u32]) -> Result<(Vec<Split>, Vec<u32>)> {
        let by_column = self.column.as_ref().map(|name| column_groups(corpus, name));
        let by_column = by_column.transpose()?;
        let related = by_column
            .as_ref()
            .map_or_else(|| copies.to_vec(), |g| merge_groups(copies, g));
        let kept = if self.keep_copies {
            Some(related.as_slice())
        } else {
            by_column.as_deref()
        };
        Ok((self.deal(corpus.labels(), kept)?, related))
    }

    /// The splits of rows that have no single label, and no columns.
    pub(crate) fn of_groups(&self, groups: &[u32]) -> Result<Vec<Split>> {
        if let Some(column) = &self.column {
            return Err(crate::Error::MissingColumn(column.clone()));
        }
        self.deal(&vec![0; groups.len()], self.keep_copies.then_some(groups))
    }

    fn deal(&self, labels: &[u32], kept: Option<&[u32]>) -> Result<Vec<Split>> {
        Ok(match self.scheme {
            Scheme::KFold(k) => repeated_folds(labels, kept, k, self.repeats, self.seed)?,
            Scheme::Holdout(share) => {
                repeated_holdout(labels, kept, share, self.repeats, self.seed)?
            }
        })
    }
}

impl fmt::Display for Folds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.scheme {
            Scheme::KFold(k) => write!(f, "{k} folds")?,
            Scheme::Holdout(share) => write!(f, "{:.0}% held out", 100.0 * share)?,
        }
        if self.repeats > 1 {
            write!(f, ", {} times", self.repeats)?;
        }
        f.write_str(if self.keep_copies {
            ", copies kept together"
        } else {
            ", by row"
        })?;
        self.column
            .iter()
            .try_for_each(|name| write!(f, ", grouped by {name:?}"))
    }
}
