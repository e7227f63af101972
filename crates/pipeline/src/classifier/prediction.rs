use std::sync::Arc;

use serde::Serialize;

/// Whether a text got a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// It did.
    Labelled,
    /// The confidence was below [`Classifier::unsure_below`](crate::Classifier::unsure_below),
    /// or the scores overflowed in a method that cannot return an error.
    Unsure,
    /// The text is empty, holds only links, mentions, numbers and punctuation, or holds nothing
    /// that the model has met.
    NoUsableText,
}

impl Outcome {
    /// Its name in output files.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Labelled => "labelled",
            Self::Unsure => "unsure",
            Self::NoUsableText => "no-usable-text",
        }
    }
}

/// What a classifier makes of one text.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    classes: Arc<[String]>,
    pub(crate) probabilities: Vec<f32>,
    /// The likeliest class, whatever the outcome.
    pub(crate) best: usize,
    outcome: Outcome,
}

/// The first of the highest, among those that `allowed` accepts.
pub(crate) fn highest(values: &[f32], allowed: impl Fn(usize) -> bool) -> Option<usize> {
    let places = (0..values.len()).rev().filter(|&place| allowed(place));
    places.max_by(|&a, &b| values[a].total_cmp(&values[b]))
}

impl Prediction {
    pub(super) fn new(
        classes: Arc<[String]>,
        probabilities: Vec<f32>,
        usable: bool,
        unsure_below: f32,
    ) -> Self {
        let best = highest(&probabilities, |_| true).unwrap_or(0);
        let outcome = match usable {
            false => Outcome::NoUsableText,
            true if probabilities[best] < unsure_below => Outcome::Unsure,
            true => Outcome::Labelled,
        };
        Self {
            classes,
            probabilities,
            best,
            outcome,
        }
    }

    /// The label, or `None` if the text has nothing usable or the model is unsure.
    pub fn label(&self) -> Option<&str> {
        (self.outcome == Outcome::Labelled).then(|| self.classes[self.best].as_str())
    }

    /// Why there is a label, or why not.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The probability of the likeliest label, or `None` if the text has nothing usable.
    pub fn confidence(&self) -> Option<f32> {
        self.is_usable().then(|| self.probabilities[self.best])
    }

    /// Each label with its probability; nothing if the text has nothing usable.
    pub fn probabilities(&self) -> impl Iterator<Item = (&str, f32)> {
        let labels = self.classes.iter().map(String::as_str);
        labels
            .zip(self.probabilities.iter().copied())
            .filter(|_| self.is_usable())
    }

    pub(crate) fn is_usable(&self) -> bool {
        self.outcome != Outcome::NoUsableText
    }
}
