//! What comparing raters' files reports.

use std::collections::BTreeMap;

use mashair_eval::Agreement;
use serde::Serialize;

use crate::Note;

/// How far the raters agree, and what their vote gives.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AgreementSummary {
    /// Where the ratings came from.
    pub source: String,
    /// How the cells were read, in words: always as one label a rater, never as counts.
    pub layout: &'static str,
    /// The number of rows, rated or not.
    pub rows: usize,
    /// Agreement on the labels that were voted on.
    #[serde(flatten)]
    pub agreement: Agreement,
    /// Agreement on the labels as they were given, if the vote was on polarity alone.
    pub as_given: Option<Agreement>,
    /// Agreement on positive and negative alone: strong labels join their side, and all other
    /// ratings count as missing. `None` unless the labels are polarities, and more than these two.
    pub binary: Option<Agreement>,
    /// The rows with a gold label: two or more raters, and over half of those who rated, chose it.
    pub gold: usize,
    /// The gold rows on which no rater differed.
    pub unanimous: usize,
    /// The rows with ratings but no gold label.
    pub disputed: usize,
    /// The rows that nobody rated.
    pub unrated: usize,
    /// The gold rows of each label.
    pub gold_labels: BTreeMap<String, usize>,
    /// The first 50 disputed rows.
    pub disputes: Vec<Dispute>,
    /// What the figures depend on, such as a mapping or a label that may be a typo.
    pub notes: Vec<Note>,
}

/// A row that the vote does not settle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Dispute {
    /// Its line in the source; with several files, in the first that has it.
    pub line: u64,
    /// Its text, if there is a text column.
    pub text: Option<String>,
    /// Each rater's label, in the order of the raters.
    pub ratings: Vec<Option<String>>,
    /// `tie`, `no majority` or `one rating`.
    pub reason: &'static str,
}
