//! What stands beside a figure, because the figure depends on it.

use std::fmt;

use mashair_core::terminal::quote;
use mashair_corpus::{Lines, Place};
use serde::{Serialize, Serializer};

/// Something that a figure depends on. It displays, and serialises, as one sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence explains its fields")]
pub enum Note {
    /// A mapping, rows that reading left out, or a data set's caution.
    Reading(mashair_corpus::Note),
    /// A rater gave a label that is no polarity, beside labels that are.
    OtherRating {
        place: Place,
        rater: String,
        label: String,
        lines: Lines,
    },
    /// Rows have no label.
    Unlabelled { rows: usize },
    /// The model gave rows no label.
    Unscored { rows: usize },
    /// Rows have no date.
    Undated { rows: usize },
    /// The model chose among these labels only.
    Among { labels: Vec<String> },
    /// Another model answered the rows that the first was least sure of.
    SecondOpinion { model: String },
    /// The intervals allow for the built-in model's error, in percentage points.
    BuiltinSpread { points: usize },
    /// The same allowance stands in for a model's unknown error.
    UnknownErrors { points: usize },
    /// The shares are corrected by a trained model's errors on held-out rows.
    OwnErrors { rows: usize },
    /// How many rows of each group to label for an interval of about this many points each way.
    LabelMore { rows: usize, points: usize },
    /// The shares are corrected by rows with a true label.
    Corrected { rows: usize },
    /// Texts of the labelled sample are not among the rows.
    SampleUnmatched { rows: usize },
    /// Labelled rows were among the model's training rows.
    SampleSeen { rows: usize },
    /// The label column holds no polarities, so it cannot correct the model.
    SampleUnusable { column: String },
    /// Groups have too few labelled rows to be corrected by them.
    ThinGroups { groups: usize },
}

impl Note {
    /// Those of the notes of reading that belong beside a figure.
    pub(crate) fn of_reading<'a>(
        notes: impl IntoIterator<Item = &'a mashair_corpus::Note>,
    ) -> Vec<Self> {
        let mut kept = Vec::new();
        for read in notes {
            let note = Self::Reading(read.clone());
            kept.extend((read.changes_figures() && !kept.contains(&note)).then_some(note));
        }
        kept
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Reading(note) => note.to_string(),
            Self::OtherRating { place, rater, label, lines } => format!(
                "{place}: {} gave {}, which is no polarity, in {lines}. It counts as a label of its \
                 own, and as missing for positive against negative",
                quote(rater),
                quote(label)
            ),
            Self::Unlabelled { rows } => format!("rows left out for having no label: {rows}"),
            Self::Unscored { rows } => format!("rows left out for having no usable text or no answer: {rows}"),
            Self::Undated { rows } => format!("rows with no date, and so in no period: {rows}"),
            Self::Among { labels } => format!("the model chose among {} only", mashair_core::terminal::list(labels)),
            Self::SecondOpinion { model } => format!("the least sure rows were labelled by {}", quote(model)),
            Self::BuiltinSpread { points } => format!(
                "the intervals allow {points} points each way for the built-in model's error, as \
                 measured over public corpora"
            ),
            Self::UnknownErrors { points } => format!(
                "this model's errors are unknown, so the intervals allow the built-in model's \
                 spread of {points} points each way"
            ),
            Self::OwnErrors { rows } => format!(
                "the shares are corrected by the model's errors on {rows} held-out rows, and the \
                 intervals cover its error"
            ),
            Self::LabelMore { rows, points } => format!(
                "to narrow the model's error to about {points} points each way, label {rows} random \
                 rows of each group"
            ),
            Self::Corrected { rows } => format!(
                "the shares are corrected by {rows} labelled rows, which must have been drawn at random"
            ),
            Self::SampleUnmatched { rows } => format!("labelled texts that are not among the rows: {rows}"),
            Self::SampleSeen { rows } => {
                format!("labelled rows that trained the model, and so cannot correct it: {rows}")
            }
            Self::SampleUnusable { column } => format!(
                "the column {} holds no polarities, so it does not correct the model",
                quote(column)
            ),
            Self::ThinGroups { groups } => {
                format!("groups with too few labelled rows to be corrected by them: {groups}")
            }
        })
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
