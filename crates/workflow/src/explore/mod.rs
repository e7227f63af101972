//! What a corpus is like: labels by group, lengths, frequent words, and copies.
//!
//! ```
//! use mashair_corpus::Corpus;
//! use mashair_workflow::explore::{Exploration, ExploreOptions};
//!
//! let corpus = Corpus::from_pairs([("الخدمة بطيئة", "neg"), ("الخدمه ممتازة", "pos")]);
//! let exploration = Exploration::of_corpus(&corpus, &ExploreOptions::default())?;
//! assert_eq!(exploration.labels["negative"], 1);
//! assert_eq!(exploration.top_words[0].rows, 2);
//! # Ok::<(), mashair_workflow::Error>(())
//! ```

mod copies;
mod statistics;
mod summary;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use arabic_text::spelling::is_blank;
use mashair_corpus::{Corpus, Labels, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use summary::{
    CharacterStatistics, Distribution, DuplicateStatistics, Exploration, Lengths, RepeatedText,
    SentenceStatistics, Subset, Term, WordStatistics,
};

use crate::groups::{By, Group};
use crate::side::{Side, fraction};
use crate::words::{Sided, TermCount, Words};
use crate::{Error, Note, Result};
use statistics::TextLengths;

/// The longest list of terms, complaints or copies that can be asked for.
const MAX_TOP: usize = 1_000;

pub(crate) fn check_top(top: usize) -> Result<()> {
    if top > MAX_TOP {
        return Err(Error::InvalidOption(format!(
            "a list can have at most {MAX_TOP} entries, not {top}"
        )));
    }
    Ok(())
}

/// What to explore.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExploreOptions {
    /// The columns to group the rows by, such as the company.
    pub by: Vec<String>,
    /// The length of each list of words, bigrams or copies: 20 by default, and at most 1,000.
    pub top: usize,
}

impl Default for ExploreOptions {
    fn default() -> Self {
        Self {
            by: Vec::new(),
            top: 20,
        }
    }
}

impl Exploration {
    /// Describes every row of `table`. `labels`, if there are any, has one entry a row.
    pub fn new(table: &Table, labels: Option<&Labels>, options: &ExploreOptions) -> Result<Self> {
        let names: Vec<Option<&str>> = match labels {
            Some(labels) => labels.names().collect(),
            None => vec![None; table.len()],
        };
        let mut exploration = Self::describe(table, &names, options)?;
        let of_labels = labels.iter().flat_map(|labels| &labels.notes);
        exploration.notes = Note::of_reading(table.notes().iter().chain(of_labels));
        Ok(exploration)
    }

    /// Describes the labelled rows that make up `corpus`.
    pub fn of_corpus(corpus: &Corpus, options: &ExploreOptions) -> Result<Self> {
        let name = |&class: &u32| Some(corpus.classes()[class as usize].as_str());
        Self::describe(
            corpus.table(),
            &Vec::from_iter(corpus.labels().iter().map(name)),
            options,
        )
    }

    fn describe(table: &Table, labels: &[Option<&str>], options: &ExploreOptions) -> Result<Self> {
        check_top(options.top)?;
        crate::error::check_one_a_row(table, "labels", labels.len())?;
        let column = table.text_column()?;
        let by = By::new(table, &options.by)?;

        let duplicates = copies::describe(table, column, labels, options.top);
        // The words take the most memory, so they are let go before the rest is counted.
        let words = Words::new(table, column);
        let side = |label: &Option<&str>| label.and_then(Side::of).unwrap_or(Side::Neither);
        let sides = Vec::from_iter((0..).zip(labels.iter().map(side)));
        let [top_words, top_bigrams] =
            [false, true].map(|pairs| top_terms(&words, &sides, pairs, options.top));
        drop(sides);
        let lengths = TextLengths::new(table, column, &words);
        let (of_words, sentences) = (
            statistics::words(&words),
            statistics::sentences(&words, table.len()),
        );
        drop(words);

        let groups = by.groups(0..table.len())?;
        let all_rows: Vec<usize> = (0..table.len()).collect();
        let mut rows_by_label: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (row, label) in labels.iter().enumerate() {
            if let Some(label) = label {
                rows_by_label.entry(label).or_default().push(row);
            }
        }
        let label_groups = rows_by_label.into_iter().map(|(name, rows)| Group {
            name: name.to_owned(),
            rows,
        });
        let subset = |group: Group| Subset {
            rows: group.rows.len(),
            labels: count_labels(labels, &group.rows),
            lengths: lengths.of(&group.rows),
            name: group.name,
        };
        Ok(Self {
            source: table.place().name.clone(),
            rows: table.len(),
            labels: count_labels(labels, &all_rows),
            unlabelled: labels.iter().filter(|label| label.is_none()).count(),
            empty_texts: table.cells(column).filter(|text| is_blank(text)).count(),
            by: by.name(),
            groups: groups.into_iter().map(subset).collect(),
            by_label: label_groups.map(subset).collect(),
            lengths: lengths.of(&all_rows),
            top_words,
            top_bigrams,
            characters: statistics::characters(table, column),
            words: of_words,
            sentences,
            duplicates,
            notes: Note::of_reading(table.notes()),
        })
    }
}

fn count_labels(labels: &[Option<&str>], rows: &[usize]) -> BTreeMap<String, usize> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for label in rows.iter().filter_map(|&row| labels[row]) {
        *counts.entry(label).or_default() += 1;
    }
    counts
        .into_iter()
        .map(|(label, count)| (label.to_owned(), count))
        .collect()
}

fn top_terms(words: &Words<'_>, rows: &[Sided], pairs: bool, top: usize) -> Vec<Term> {
    let mut counts = words.count(rows, pairs, &|term| term.total() > 1);
    if counts.len() < top {
        counts = words.count(rows, pairs, &|_| true);
    }
    counts.sort_unstable_by_key(|count| (Reverse(count.total()), count.key));
    counts.truncate(top);
    let term = |count: &TermCount| {
        let (positive, negative) = (count.on(Side::Positive), count.on(Side::Negative));
        let occurrences = words
            .occurrences(count.ids(), 0..rows.len())
            .take(count.total());
        Term {
            text: words.spelling(count.ids().len(), occurrences),
            rows: count.total(),
            positive,
            negative,
            positive_rate: fraction(positive, positive + negative),
            negative_rate: fraction(negative, positive + negative),
        }
    };
    counts.par_iter().map(term).collect()
}
