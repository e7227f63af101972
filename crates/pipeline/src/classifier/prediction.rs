use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::Explanation;
use crate::Error;

/// Whether a text got a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// It did.
    Labelled,
    /// The confidence was below [`Classifier::unsure_below`](crate::Classifier::unsure_below).
    Unsure,
    /// The text is empty, holds only links, mentions, numbers and punctuation, or holds nothing
    /// that the model has met.
    NoUsableText,
    /// The model knows too little of the text: another language, or garbled bytes.
    Unreadable,
    /// A chat model was asked twice, and gave no valid answer for this text.
    Unanswered,
    /// The model could not answer. [`Prediction::error`] says why.
    Failed,
}

impl Outcome {
    /// Its name in output files.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Labelled => "labelled",
            Self::Unsure => "unsure",
            Self::NoUsableText => "no-usable-text",
            Self::Unreadable => "unreadable",
            Self::Unanswered => "unanswered",
            Self::Failed => "failed",
        }
    }
}

/// What a classifier makes of one text.
///
/// It serialises as the command prints a row: `label`, `confidence`, `outcome`, and
/// `answered_by` and `explanation` if it has them.
#[derive(Clone, Debug)]
pub struct Prediction {
    pub(super) classes: Arc<[String]>,
    /// Empty if the backend gave a bare label, or failed.
    pub(super) probabilities: Vec<f32>,
    /// The likeliest class, whatever the outcome.
    pub(crate) best: usize,
    pub(super) outcome: Outcome,
    pub(super) error: Option<Arc<Error>>,
    pub(super) explanation: Option<Box<Explanation>>,
    pub(super) answered_by: Option<Arc<str>>,
}

impl Prediction {
    /// The label, if the [`outcome`](Self::outcome) is that there is one.
    pub fn label(&self) -> Option<&str> {
        (self.outcome == Outcome::Labelled).then(|| self.classes[self.best].as_str())
    }

    /// Why there is a label, or why not.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The probability of the likeliest label. `None` if the text was not judged, or if the model
    /// gives labels without scores.
    pub fn confidence(&self) -> Option<f32> {
        self.leaning().filter(|_| self.is_usable())
    }

    /// Each label with its probability; nothing when there is no [`confidence`](Self::confidence).
    pub fn probabilities(&self) -> impl Iterator<Item = (&str, f32)> {
        let labels = self.classes.iter().map(String::as_str);
        labels
            .zip(self.probabilities.iter().copied())
            .filter(|_| self.is_usable())
    }

    /// The words that moved it, from a classifier that is
    /// [`explaining`](crate::Classifier::explaining) and gave it a confidence.
    pub fn explanation(&self) -> Option<&Explanation> {
        self.explanation.as_deref()
    }

    /// Moves its [`explanation`](Self::explanation) out.
    pub fn take_explanation(&mut self) -> Option<Explanation> {
        self.explanation.take().map(|why| *why)
    }

    /// The [`title`](crate::Classifier::title) of the model that answered, where there is a
    /// [second opinion](crate::Classifier::with_second_opinion).
    pub fn answered_by(&self) -> Option<&str> {
        self.answered_by.as_deref()
    }

    /// The cause of [`Outcome::Failed`].
    pub fn error(&self) -> Option<&Error> {
        self.error.as_deref()
    }

    /// Itself, or the cause of its failure.
    pub fn into_result(self) -> Result<Self, Error> {
        match self.error {
            Some(cause) => Err(Error::unshared(cause)),
            None => Ok(self),
        }
    }

    /// The probability of the likeliest class, whatever the outcome.
    pub(crate) fn leaning(&self) -> Option<f32> {
        self.probabilities.get(self.best).copied()
    }

    pub(crate) fn is_usable(&self) -> bool {
        matches!(self.outcome, Outcome::Labelled | Outcome::Unsure)
    }
}

impl PartialEq for Prediction {
    fn eq(&self, other: &Self) -> bool {
        (&self.classes, self.best, self.outcome) == (&other.classes, other.best, other.outcome)
            && (&self.probabilities, &self.explanation)
                == (&other.probabilities, &other.explanation)
    }
}

/// A probability to four decimals, which print as they read.
#[doc(hidden)]
pub fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

impl Serialize for Prediction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_map(None)?;
        row.serialize_entry("label", &self.label())?;
        row.serialize_entry("confidence", &self.confidence().map(rounded))?;
        row.serialize_entry("outcome", &self.outcome)?;
        if let Some(model) = self.answered_by() {
            row.serialize_entry("answered_by", model)?;
        }
        if let Some(explanation) = &self.explanation {
            row.serialize_entry("explanation", explanation)?;
        }
        row.end()
    }
}
