//! What the user should know of a fit or a score.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Something that the user should know. It displays, and serialises, as one sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence explains its fields")]
pub enum Note {
    /// A learner's or a resampler's warning, or one from a backend of the user's own.
    Fit(String),
    /// A note read from a saved model or a checkpoint, of which only the words are kept.
    Saved(String),
    /// What reading the corpus did that changed the scores.
    Reading(mashair_corpus::Note),
    /// The values that a recipe's search chose.
    SearchChose(String),
    /// How much of the corpus the word vectors cover, as fractions.
    VectorCoverage {
        tokens: f64,
        words: f64,
        damaged_words: usize,
    },
    /// The stack had no held-out rows to learn from.
    NotCalibrated,
    /// The recipe did not stack on the built-in model.
    BuiltinSawTheRows,
    /// Test rows were scored without the built-in model.
    ScoredWithoutBuiltin { rows: usize },
    /// Rows that the built-in model was trained on were not scored.
    LeftOutAsSeen { rows: usize },
    /// Rows whose labels the built-in model cannot give were not scored.
    LeftOutForLabel { rows: usize, labels: Vec<String> },
    /// Rows that a chat model gave no label were not scored.
    LeftOutUnanswered { rows: usize },
    /// The model may give labels that no row has; [`among`](crate::Classifier::among) rules them out.
    SurplusLabels(Vec<String>),
    /// Test rows have labels that training did not.
    UnlearnedLabels(Vec<String>),
    /// Test rows have a copy or a near-copy among the training rows.
    SeenInTraining { rows: usize },
    /// Test rows that `predict` would leave without a label.
    WithoutText { rows: usize },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Fit(words) | Self::Saved(words) => words.clone(),
            Self::Reading(note) => note.to_string(),
            Self::SearchChose(values) => format!("the search chose {values}"),
            Self::VectorCoverage { tokens, words, damaged_words } => format!(
                "the word vectors cover {:.1}% of the tokens and {:.1}% of the distinct words{}",
                100.0 * tokens,
                100.0 * words,
                match damaged_words {
                    0 => String::new(),
                    count => format!("; words of the file skipped for not being UTF-8: {count}"),
                }
            ),
            Self::NotCalibrated => "there are too few rows or groups for inner folds, so the probabilities are not calibrated".into(),
            Self::BuiltinSawTheRows => "the built-in model was trained on most of these rows, so the recipe does without it".into(),
            Self::ScoredWithoutBuiltin { rows: 1 } => "1 test row was scored without the built-in model, which was trained on it".into(),
            Self::LeftOutAsSeen { rows: 1 } => "1 row was left out, because the built-in model was trained on it".into(),
            Self::LeftOutForLabel { rows: 1, labels } => format!("1 row was left out, because its label {labels:?} is not among the built-in model's"),
            Self::LeftOutUnanswered { rows: 1 } => "1 row was left out, because it has no usable text or got no valid answer".into(),
            Self::SeenInTraining { rows: 1 } => "1 test row also occurs in training, or nearly does, so the scores partly measure memory".into(),
            Self::WithoutText { rows: 1 } => "1 test row has no usable text, and counts with the label that the model leans to".into(),
            Self::ScoredWithoutBuiltin { rows } => format!("{rows} test rows were scored without the built-in model, which was trained on them"),
            Self::LeftOutAsSeen { rows } => format!("{rows} rows were left out, because the built-in model was trained on them"),
            Self::LeftOutForLabel { rows, labels } => format!("{rows} rows were left out, because their labels {labels:?} are not among the built-in model's"),
            Self::LeftOutUnanswered { rows } => format!("{rows} rows were left out, because they have no usable text or got no valid answer"),
            Self::SurplusLabels(labels) => format!("the model may answer {labels:?}, which no row has; name the labels to choose among to rule that out"),
            Self::UnlearnedLabels(labels) => format!("the labels {labels:?} were not in training, so their rows count as wrong"),
            Self::SeenInTraining { rows } => format!("{rows} test rows also occur in training, or nearly do, so the scores partly measure memory"),
            Self::WithoutText { rows } => format!("{rows} test rows have no usable text, and count with the label that the model leans to"),
        };
        f.write_str(&mashair_corpus::printable(&sentence))
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Note {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::Saved)
    }
}
