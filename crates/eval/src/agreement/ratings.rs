//! The table of who gave which label to which item.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::{Error, Result, check_limit};

/// Every pair of raters is compared, so the work grows with the square of this.
const MAX_RATERS: usize = 500;
const MAX_CATEGORIES: usize = 5_000;

/// The labels that several raters gave to the same items: one label a rater, never counts.
///
/// ```
/// use mashair_eval::{Band, Missing, Ratings};
///
/// let (yes, no) = (Some("yes"), Some("no"));
/// let rows = [[yes, yes], [yes, no], [no, no], [no, no], [yes, None]];
/// let agreement = Ratings::new(["first", "second"], rows)?.agreement(Missing::Complete);
/// assert_eq!(agreement.raw_agreement, Some(0.75));
/// assert_eq!(agreement.band, Some(Band::Moderate));
/// assert_eq!(agreement.excluded, [4]);
/// # Ok::<(), mashair_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ratings {
    raters: Vec<String>,
    categories: Vec<String>,
    /// Positions in `categories`, item after item.
    cells: Vec<Option<u16>>,
}

/// The outcome of the vote on one item, among the raters who rated it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", content = "label", rename_all = "kebab-case")]
pub enum Majority {
    /// More than half chose this label.
    Label(String),
    /// These labels share the most votes.
    Tie(Vec<String>),
    /// One label leads, but with half of the votes or fewer.
    NoMajority,
    /// Nobody rated the item.
    Unrated,
}

impl Majority {
    /// The label that won, if one did.
    pub fn label(&self) -> Option<&str> {
        match self {
            Self::Label(label) => Some(label),
            _ => None,
        }
    }
}

impl Ratings {
    /// Takes one row for each item, with one cell for each rater. `None` and blank text are missing
    /// ratings. Labels are otherwise compared exactly, so normalise their spelling first.
    ///
    /// # Errors
    ///
    /// If there are fewer than 2 or over 500 raters, a rater is named twice, a row is of another
    /// length, or there are over 5,000 distinct labels.
    pub fn new<'a>(
        raters: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = impl AsRef<[Option<&'a str>]>>,
    ) -> Result<Self> {
        let raters: Vec<String> = raters
            .into_iter()
            .map(|name| name.as_ref().into())
            .collect();
        if raters.len() < 2 {
            return Err(Error::setting(
                "the number of raters",
                "at least 2",
                raters.len(),
            ));
        }
        check_limit("raters", raters.len(), MAX_RATERS)?;
        let mut seen = BTreeSet::new();
        if let Some(name) = raters.iter().find(|&name| !seen.insert(name)) {
            return Err(Error::DuplicateRater(name.clone()));
        }

        let mut ids = BTreeMap::new();
        let mut labels = Vec::new();
        let mut cells = Vec::new();
        for (item, row) in rows.into_iter().enumerate() {
            let row = row.as_ref();
            if row.len() != raters.len() {
                return Err(Error::RatingCount {
                    item,
                    raters: raters.len(),
                    found: row.len(),
                });
            }
            cells.extend(row.iter().map(|&cell| {
                cell.map(|label| {
                    *ids.entry(label).or_insert_with(|| {
                        labels.push(Some(label.to_owned()));
                        (labels.len() - 1) as u16
                    })
                })
            }));
            check_limit("distinct labels", labels.len(), MAX_CATEGORIES)?;
        }
        Ok(Self::labelled(raters, &cells, labels))
    }

    /// Gives the cells with id `n` the label `labels[n]`, numbering the labels in sorted order.
    fn labelled(raters: Vec<String>, cells: &[Option<u16>], labels: Vec<Option<String>>) -> Self {
        let written = labels
            .iter()
            .flatten()
            .filter(|label| !label.trim().is_empty());
        let categories = Vec::from_iter(written.cloned().collect::<BTreeSet<_>>());
        let id = |label: Option<String>| Some(categories.binary_search(&label?).ok()? as u16);
        let ids: Vec<Option<u16>> = labels.into_iter().map(id).collect();
        let cells = cells.iter().map(|&cell| ids[usize::from(cell?)]).collect();
        Self {
            raters,
            categories,
            cells,
        }
    }

    /// The raters' names.
    pub fn raters(&self) -> &[String] {
        &self.raters
    }

    /// The distinct labels, sorted.
    pub fn categories(&self) -> &[String] {
        &self.categories
    }

    /// The number of items, rated or not.
    pub fn item_count(&self) -> usize {
        self.cells.len() / self.raters.len()
    }

    /// Renames every label. Labels given the same name become one; a label given `None` becomes a
    /// missing rating.
    pub fn merge(&self, mut rename: impl FnMut(&str) -> Option<String>) -> Self {
        let labels = self.categories.iter().map(|label| rename(label)).collect();
        Self::labelled(self.raters.clone(), &self.cells, labels)
    }

    /// Merges five labels into two: `strongly positive` joins `positive`, `strongly negative` joins
    /// `negative`, and `neutral`, which takes neither side, becomes a missing rating.
    ///
    /// # Errors
    ///
    /// If there is any other label, rather than dropping its ratings.
    pub fn merge_to_binary(&self) -> Result<Self> {
        let side = |label: &String| match label.as_str() {
            "strongly positive" | "positive" => Ok(Some("positive".to_owned())),
            "strongly negative" | "negative" => Ok(Some("negative".to_owned())),
            "neutral" => Ok(None),
            _ => Err(Error::NotOnScale(label.clone())),
        };
        let labels = self.categories.iter().map(side).collect::<Result<_>>()?;
        Ok(Self::labelled(self.raters.clone(), &self.cells, labels))
    }

    /// The outcome of the vote on each item, in order.
    pub fn majority(&self) -> Vec<Majority> {
        let name = |votes: &Votes| self.categories[votes.category].clone();
        let outcome = |item| {
            let mut votes = count_votes(item);
            let cast: usize = votes.iter().map(|votes| votes.count).sum();
            let most = votes.iter().map(|votes| votes.count).max().unwrap_or(0);
            votes.retain(|votes| votes.count == most);
            match &votes[..] {
                [] => Majority::Unrated,
                [leader] if 2 * most > cast => Majority::Label(name(leader)),
                [_] => Majority::NoMajority,
                leaders => Majority::Tie(leaders.iter().map(name).collect()),
            }
        };
        self.items().map(outcome).collect()
    }

    pub(super) fn items(&self) -> impl Iterator<Item = &[Option<u16>]> {
        self.cells.chunks_exact(self.raters.len())
    }
}

/// How many raters chose one category for one item.
pub(super) struct Votes {
    pub category: usize,
    pub count: usize,
}

pub(super) fn count_votes(item: &[Option<u16>]) -> Vec<Votes> {
    let mut chosen: Vec<u16> = item.iter().flatten().copied().collect();
    chosen.sort_unstable();
    let count = |same: &[u16]| Votes {
        category: same[0].into(),
        count: same.len(),
    };
    chosen.chunk_by(|a, b| a == b).map(count).collect()
}
