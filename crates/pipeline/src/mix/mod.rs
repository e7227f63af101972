//! The last step of a stacked model.

mod mixer;

pub(crate) use mashair_classical::Evidence;
pub(crate) use mixer::{MOST_ROWS, Mixer};
use serde::{Deserialize, Serialize};

/// Turns a model's scores, and signals from outside it, into log-probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mix {
    /// The factor on the model's own scores.
    pub scale: f32,
    /// By class.
    pub bias: Vec<f32>,
    /// At `[signal * classes + class]`.
    pub weights: Vec<f32>,
}

impl Mix {
    pub fn apply(&self, scores: &mut [f32], signals: &[f32]) {
        for (score, bias) in scores.iter_mut().zip(&self.bias) {
            *score = self.scale * *score + bias;
        }
        self.add_signals(scores, 0, signals);
    }

    /// Adds the pull of the signals numbered from `first`.
    pub fn add_signals(&self, scores: &mut [f32], first: usize, signals: &[f32]) {
        let weights = self.weights.chunks(self.bias.len()).skip(first);
        for (signal, weights) in signals.iter().zip(weights) {
            for (score, weight) in scores.iter_mut().zip(weights) {
                *score += signal * weight;
            }
        }
    }

    pub fn fits(&self, classes: usize, signals: usize) -> bool {
        let numbers = self.bias.iter().chain(&self.weights).chain([&self.scale]);
        (self.bias.len(), self.weights.len()) == (classes, classes * signals)
            && numbers.into_iter().all(|number| number.is_finite())
    }
}
