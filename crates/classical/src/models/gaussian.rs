//! Gaussian naive Bayes.

use super::{ABSENT_SCORE, require_classes, require_finite};
use crate::Result;
use crate::dataset::Row;
use crate::error::require_model;

/// A normal distribution for each feature and class. Scores are log-probabilities less the best.
#[derive(Debug, Clone, PartialEq)]
pub struct GaussianBayes {
    /// At `[feature * class_count + class]`.
    pub(crate) means: Vec<f32>,
    pub(crate) variances: Vec<f32>,
    /// Zero for a class that had no rows.
    pub(crate) priors: Vec<f32>,
    /// Each class's log-likelihood of an empty row, which a sparse row then corrects.
    at_zero: Vec<f64>,
}

impl GaussianBayes {
    pub(crate) fn new(means: Vec<f32>, variances: Vec<f32>, priors: Vec<f32>) -> Result<Self> {
        require_classes(priors.len())?;
        let fits = means.len() == variances.len() && means.len().is_multiple_of(priors.len());
        require_model(
            fits,
            "the means and variances are not one for each feature and class",
        )?;
        require_finite("means", &means)?;
        require_model(
            variances
                .iter()
                .all(|&variance| variance > 0.0 && variance.is_finite()),
            "a variance is not positive",
        )?;
        let are_shares = priors.iter().all(|prior| (0.0..=1.0).contains(prior))
            && priors.iter().any(|&prior| prior > 0.0);
        require_model(are_shares, "the priors are not probabilities")?;
        let mut at_zero: Vec<f64> = priors.iter().map(|&prior| f64::from(prior).ln()).collect();
        for (cell, (&mean, &variance)) in means.iter().zip(&variances).enumerate() {
            let (mean, variance) = (f64::from(mean), f64::from(variance));
            at_zero[cell % priors.len()] -= (variance.ln() + mean * mean / variance) / 2.0;
        }
        Ok(Self {
            means,
            variances,
            priors,
            at_zero,
        })
    }

    pub(super) fn feature_count(&self) -> usize {
        self.means.len() / self.priors.len()
    }

    pub(super) fn scores(&self, row: Row, out: &mut [f32]) {
        let mut logs = self.at_zero.clone();
        for (feature, value) in row.entries_below(self.feature_count()) {
            let (at, value) = (feature * logs.len(), f64::from(value));
            for (log, (&mean, &variance)) in logs
                .iter_mut()
                .zip(self.means[at..].iter().zip(&self.variances[at..]))
            {
                *log += value * (f64::from(mean) - value / 2.0) / f64::from(variance);
            }
        }
        let best = logs.iter().copied().fold(f64::MIN, f64::max);
        out.iter_mut()
            .zip(logs)
            .for_each(|(score, log)| *score = ((log - best) as f32).max(ABSENT_SCORE));
    }
}
