//! NBSVM (Wang and Manning, 2012): an SVM that trusts the features that naive Bayes trusts.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dataset::Training;
use crate::error::{require, require_positive};
use crate::lanes::Table;
use crate::solver::{Solution, Solver};
use crate::{ClassWeights, Fitted, Progress, Result, SvmLoss};

/// An SVM on features scaled by each class's naive Bayes log-count ratios.
///
/// The ratios are folded into the weights, so the model scores unscaled rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BayesSvmSettings {
    /// Added to every count behind the ratios. Default 1.
    pub alpha: f64,
    /// The SVM's share: 1 keeps its weights, and 0 replaces each by their mean size, which gives
    /// naive Bayes. Default 0.25, as in the paper.
    pub beta: f64,
    /// As [`SvmSettings::c`](crate::SvmSettings::c).
    #[serde(alias = "C")]
    pub c: f64,
    /// How a margin below 1 is charged.
    pub loss: SvmLoss,
    /// A factor on `c` for each class.
    pub class_weights: ClassWeights,
    /// As [`SvmSettings::bias`](crate::SvmSettings::bias).
    pub bias: f64,
    /// As [`SvmSettings::tolerance`](crate::SvmSettings::tolerance).
    pub tolerance: f64,
    /// The most passes over the rows. Default 1,000.
    pub max_passes: usize,
}

impl Default for BayesSvmSettings {
    fn default() -> Self {
        let crate::SvmSettings {
            c,
            loss,
            class_weights,
            bias,
            tolerance,
            max_passes,
        } = Default::default();
        Self {
            alpha: 1.0,
            beta: 0.25,
            c,
            loss,
            class_weights,
            bias,
            tolerance,
            max_passes,
        }
    }
}

impl BayesSvmSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_positive("alpha", self.alpha)?;
        require(
            (0.0..=1.0).contains(&self.beta),
            "beta",
            "between 0 and 1",
            self.beta,
        )?;
        self.solver().validate()
    }

    pub(super) fn fit(&self, training: &Training, seed: u64, progress: Progress) -> Result<Fitted> {
        training.non_negative.clone()?;
        training.require_table(16)?;
        let counts = training.class_totals(|value| value);
        let solver = self.solver();
        solver.fit_by(training, progress, |lanes, progress| {
            let (ratios, used) = self.ratios(&counts, training.classes.len(), lanes.clone());
            let mut squares = Table::zeros(training.feature_count, lanes.len());
            squares
                .iter_mut()
                .zip(ratios.iter())
                .for_each(|(square, ratio)| *square = ratio * ratio);
            let mut solution = solver.solve(training, lanes, Some(&squares), seed, progress)?;
            self.interpolate(&mut solution, &ratios, used);
            Ok(solution)
        })
    }

    fn solver(&self) -> Solver<'_> {
        Solver {
            learner: "bayes-svm",
            loss: self.loss.into(),
            c: self.c,
            class_weights: &self.class_weights,
            bias: self.bias,
            tolerance: self.tolerance,
            max_passes: self.max_passes,
        }
    }

    /// The log of each feature's share of a class over its share of the rest, and how many
    /// features occur. The others are left out, so that empty hash buckets change nothing.
    fn ratios(&self, counts: &[f64], width: usize, lanes: Range<usize>) -> (Table, usize) {
        let mut totals = vec![0.0; width];
        let mut used = 0;
        for feature in counts.chunks_exact(width) {
            totals
                .iter_mut()
                .zip(feature)
                .for_each(|(total, count)| *total += count);
            used += usize::from(feature.iter().any(|&count| count > 0.0));
        }
        let (all, smoothing) = (totals.iter().sum::<f64>(), self.alpha * used as f64);
        let factors: Vec<f64> = totals
            .iter()
            .map(|own| (all - own + smoothing) / (own + smoothing))
            .collect();

        let mut ratios = Table::zeros(counts.len() / width, lanes.len());
        let stride = ratios.stride();
        for (ratios, feature) in ratios
            .chunks_exact_mut(stride)
            .zip(counts.chunks_exact(width))
        {
            let all: f64 = feature.iter().sum();
            if all > 0.0 {
                for (ratio, class) in ratios.iter_mut().zip(lanes.clone()) {
                    let odds = (feature[class] + self.alpha) / (all - feature[class] + self.alpha);
                    *ratio = ((odds * factors[class]) as f32).ln();
                }
            }
        }
        (ratios, used)
    }

    /// Moves each of the SVM's own weights toward their mean size.
    fn interpolate(&self, solution: &mut Solution, ratios: &Table, used: usize) {
        let stride = ratios.stride();
        let features = || ratios.chunks_exact(stride);
        let mut sizes = vec![0.0; stride];
        for (weights, ratios) in solution.weights.chunks_exact(stride).zip(features()) {
            for ((size, weight), &ratio) in sizes.iter_mut().zip(weights).zip(ratios) {
                *size += if ratio == 0.0 {
                    0.0
                } else {
                    f64::from((weight / ratio).abs())
                };
            }
        }
        let pulls: Vec<f32> = sizes
            .iter()
            .map(|size| ((1.0 - self.beta) * size / used.max(1) as f64) as f32)
            .collect();
        for (weights, ratios) in solution.weights.chunks_exact_mut(stride).zip(features()) {
            for ((weight, ratio), pull) in weights.iter_mut().zip(ratios).zip(&pulls) {
                *weight = self.beta as f32 * *weight + pull * ratio;
            }
        }
        solution
            .bias
            .iter_mut()
            .for_each(|bias| *bias *= self.beta as f32);
    }
}
