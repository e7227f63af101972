//! Naive Bayes for counts and presence.

use serde::{Deserialize, Serialize};

use crate::dataset::Training;
use crate::error::require_positive;
use crate::models::linear::presence;
use crate::{Linear, Link, Result};

/// Naive Bayes, with scikit-learn's probabilities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BayesSettings {
    /// What is counted.
    pub variant: BayesVariant,
    /// Added to every count. Default 1.
    pub alpha: f64,
}

/// What naive Bayes counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BayesVariant {
    /// Each feature's values in a class.
    #[default]
    Multinomial,
    /// The rows of a class that have each feature; a missing feature is evidence too.
    Bernoulli,
    /// Each feature's values outside a class, with no prior, which suits unequal classes
    /// (Rennie et al., 2003).
    Complement,
}

impl Default for BayesSettings {
    fn default() -> Self {
        Self {
            variant: BayesVariant::default(),
            alpha: 1.0,
        }
    }
}

impl BayesSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_positive("alpha", self.alpha)
    }

    pub(super) fn fit(&self, training: &Training) -> Result<Linear> {
        training.require_table(12)?;
        let width = training.classes.len();
        let mut bias: Vec<f64> = training.class_sizes.iter().map(|size| size.ln()).collect();
        let weights = match self.variant {
            BayesVariant::Bernoulli => self.bernoulli(training, &mut bias),
            BayesVariant::Multinomial => self.log_shares(&counts(training)?, width, 1.0),
            BayesVariant::Complement => {
                let mut counts = counts(training)?;
                for feature in counts.chunks_exact_mut(width) {
                    let total: f64 = feature.iter().sum();
                    feature.iter_mut().for_each(|count| *count = total - *count);
                }
                bias.fill(0.0);
                self.log_shares(&counts, width, -1.0)
            }
        };
        let model = Linear::fitted(training, weights, centred(&bias).collect(), Link::Softmax)?;
        Ok(model.with_presence(self.variant == BayesVariant::Bernoulli))
    }

    /// `sign` times the log of each feature's smoothed share of its class's counts.
    fn log_shares(&self, counts: &[f64], width: usize, sign: f64) -> Vec<f32> {
        let mut totals = vec![self.alpha * (counts.len() / width) as f64; width];
        for feature in counts.chunks_exact(width) {
            totals
                .iter_mut()
                .zip(feature)
                .for_each(|(total, count)| *total += count);
        }
        weights_from(counts, width, |class, count| {
            sign * ((count + self.alpha) / totals[class]).ln()
        })
    }

    /// The log-odds of each feature's presence; the evidence of all being absent joins the bias.
    fn bernoulli(&self, training: &Training, bias: &mut [f64]) -> Vec<f32> {
        weights_from(
            &training.class_totals(presence),
            bias.len(),
            |class, count| {
                let size = training.class_sizes[class];
                let without = (size - count).max(0.0) + self.alpha;
                bias[class] += (without / (size + 2.0 * self.alpha)).ln();
                ((count + self.alpha) / without).ln()
            },
        )
    }
}

fn counts(training: &Training) -> Result<Vec<f64>> {
    training.non_negative.clone()?;
    Ok(training.class_totals(|value| value))
}

fn weights_from(
    counts: &[f64],
    width: usize,
    mut weight: impl FnMut(usize, f64) -> f64,
) -> Vec<f32> {
    let mut weights = Vec::with_capacity(counts.len());
    let mut exact = vec![0.0; width];
    for feature in counts.chunks_exact(width) {
        for (class, &count) in feature.iter().enumerate() {
            exact[class] = weight(class, count);
        }
        weights.extend(centred(&exact));
    }
    weights
}

/// Takes out what all classes share. No probability changes, single precision goes further, and a
/// weight's sign then says whether the feature speaks for its class.
pub(super) fn centred(by_class: &[f64]) -> impl Iterator<Item = f32> {
    let mean = by_class.iter().sum::<f64>() / by_class.len() as f64;
    by_class.iter().map(move |value| (value - mean) as f32)
}
