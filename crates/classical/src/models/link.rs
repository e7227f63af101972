//! From scores to probabilities.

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
        let best = best_class(scores);
        let Some(&top) = scores.get(best) else { return };
        match self {
            Self::Softmax => scores
                .iter_mut()
                .for_each(|score| *score = (*score - top).exp()),
            Self::OneVsRest => scaled_sigmoids(scores, top, 1.0),
            Self::Margin => scaled_sigmoids(scores, top, MARGIN_SLOPE),
        }
        let sum: f32 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score /= sum);
        // Rounding can level two different scores, and a tie would change the prediction.
        let top = scores[best];
        for score in scores[..best].iter_mut().filter(|score| **score >= top) {
            *score = top.next_down();
        }
        scores[best..]
            .iter_mut()
            .for_each(|score| *score = score.min(top));
    }
}

/// Sigmoids times a common factor that keeps them from all underflowing.
fn scaled_sigmoids(scores: &mut [f32], top: f32, slope: f32) {
    let shift = top.min(0.0);
    let floor = (slope * shift).exp();
    for score in scores {
        *score = 1.0 / (floor + (slope * (shift - *score)).exp());
    }
}

/// The first of the highest scores.
pub(crate) fn best_class(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, class| {
        if scores[class] > scores[best] {
            class
        } else {
            best
        }
    })
}
