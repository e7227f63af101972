//! From scores to probabilities.

use mashair_core::{softmax, to_shares};
use serde::{Deserialize, Serialize};

/// The squared hinge is least at the margin `2p - 1`, a slope of 2 in log-odds near even odds
/// and steeper further out. Regularisation also shrinks the margins of unseen rows.
const MARGIN_SLOPE: f32 = 3.0;

/// How a model's scores become probabilities. Every link keeps the best class first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Link {
    /// Scores are log-probabilities, up to a constant.
    Softmax,
    /// Each score is the log-odds of its class against the rest; the sigmoids are normalised.
    OneVsRest,
    /// Each score is an SVM's margin; `sigmoid(3 * margin)` is normalised. This is only
    /// roughly calibrated.
    Margin,
}

impl Link {
    /// Turns one row's scores into probabilities, in place.
    pub fn to_probabilities(self, scores: &mut [f32]) {
        match self {
            Self::Softmax => softmax(scores),
            Self::OneVsRest => sigmoid_shares(scores, 1.0),
            Self::Margin => sigmoid_shares(scores, MARGIN_SLOPE),
        }
    }
}

fn sigmoid_shares(scores: &mut [f32], slope: f32) {
    // A common factor keeps the sigmoids from all underflowing.
    let shift = scores.iter().copied().fold(f32::MIN, f32::max).min(0.0);
    let floor = (slope * shift).exp();
    to_shares(scores, |score, _| {
        1.0 / (floor + (slope * (shift - score)).exp())
    });
}
