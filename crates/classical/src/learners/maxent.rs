//! Maximum entropy by generalised iterative scaling (Darroch and Ratcliff, 1972).

use mashair_core::progress::report;
use serde::{Deserialize, Serialize};

use super::bayes::centred;
use crate::dataset::Training;
use crate::error::{require_positive, require_some, require_tolerance};
use crate::lanes::Table;
use crate::{Fitted, Linear, Link, Model, Progress, Result, Warning};

/// A maximum entropy model with a Gaussian prior, fitted by generalised iterative scaling (GIS).
///
/// It is the model of multinomial [`LogisticSettings`](crate::LogisticSettings), which reaches it
/// sooner. GIS is here for comparison with the studies that use it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MaxentSettings {
    /// The prior's variance, which is logistic regression's `c`. Default 1.
    #[serde(alias = "C")]
    pub c: f64,
    /// Whether each step starts from an extrapolation of the last two, which leads to the same
    /// model in far fewer passes. Default true.
    pub accelerate: bool,
    /// Stops once the objective is within this fraction of its minimum. Default 0.001.
    pub tolerance: f64,
    /// The most passes over the rows. Default 1,000.
    pub max_passes: usize,
}

impl Default for MaxentSettings {
    fn default() -> Self {
        Self {
            c: 1.0,
            accelerate: true,
            tolerance: 1e-3,
            max_passes: 1000,
        }
    }
}

impl MaxentSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_positive("c", self.c)?;
        require_tolerance(self.tolerance)?;
        require_some("max_passes", self.max_passes)
    }

    pub(super) fn fit(&self, training: &Training, progress: Progress) -> Result<Fitted> {
        training.non_negative.clone()?;
        training.require_table(24)?;
        let mut scaling = Scaling::new(training, self.c);
        let (mut remaining, mut streak) = (f64::INFINITY, 0.0);
        for _ in 0..self.max_passes {
            let loss = scaling.expect();
            let step = scaling.step(if self.accelerate {
                streak / (streak + 3.0)
            } else {
                0.0
            });
            remaining = step.gap / (loss + step.penalty);
            if remaining <= self.tolerance {
                break;
            }
            // Momentum that has turned uphill is dropped.
            streak = if step.descent > 0.0 {
                streak + 1.0
            } else {
                0.0
            };
            report(progress, remaining.ln() / self.tolerance.ln())?;
        }
        let warning = (remaining > self.tolerance).then_some(Warning::NotConverged {
            learner: "maxent",
            passes: self.max_passes,
            remaining: remaining.min(1.0),
            tolerance: self.tolerance,
        });
        Ok(Fitted {
            model: Model::Linear(scaling.into_model()?),
            warnings: warning.into_iter().collect(),
        })
    }
}

/// Each table's last row is the bias: a feature that every row has, with no prior.
struct Scaling<'a> {
    training: &'a Training<'a>,
    /// One over the prior's variance.
    precision: f32,
    /// For each feature, the largest sum of a row that has it: GIS's constant, which need only
    /// hold for the rows that a weight touches.
    row_sums: Vec<f32>,
    weights: Vec<f32>,
    /// The weights carried on by momentum, where the next step starts.
    ahead: Table,
    observed: Table,
    expected: Table,
}

#[derive(Default)]
struct Step {
    /// The duality gap and the prior's penalty where the step started.
    gap: f64,
    penalty: f64,
    /// How far downhill it went, to first order.
    descent: f64,
}

impl<'a> Scaling<'a> {
    fn new(training: &'a Training<'a>, c: f64) -> Self {
        let (features, width) = (training.feature_count, training.classes.len());
        let zeros = || Table::zeros(features + 1, width);
        let (mut observed, mut row_sums) = (zeros(), vec![1.0_f32; features + 1]);
        let mut own_class = vec![0.0; observed.stride()];
        for example in &training.examples {
            own_class[example.class] = example.weight;
            observed.add_with_bias(example.row, &own_class);
            own_class[example.class] = 0.0;
            let sum = 1.0 + example.row.values.iter().sum::<f32>();
            for feature in example
                .row
                .entries()
                .map(|(feature, _)| feature)
                .chain([features])
            {
                row_sums[feature] = row_sums[feature].max(sum);
            }
        }
        // Two classes' opposite weights are each half of logistic regression's one vector.
        let precision = if width == 2 { 2.0 / c } else { 1.0 / c } as f32;
        Self {
            training,
            precision,
            row_sums,
            weights: observed.iter().map(|_| 0.0).collect(),
            ahead: zeros(),
            expected: zeros(),
            observed,
        }
    }

    /// Sums each feature as the model expects it in each class, and returns the log loss.
    fn expect(&mut self) -> f64 {
        self.expected.fill(0.0);
        let mut shares = vec![0.0; self.expected.stride()];
        let mut loss = 0.0;
        for example in &self.training.examples {
            let scores = &mut shares[..self.training.classes.len()];
            self.ahead.dot_with_bias(example.row, scores);
            Link::Softmax.to_probabilities(scores);
            loss -= f64::from(example.weight * scores[example.class].max(f32::MIN_POSITIVE).ln());
            scores.iter_mut().for_each(|share| *share *= example.weight);
            self.expected.add_with_bias(example.row, &shares);
        }
        loss
    }

    /// Scales each weight so that its feature's expected sum moves toward the observed one.
    fn step(&mut self, momentum: f32) -> Step {
        let (stride, width) = (self.ahead.stride(), self.training.classes.len());
        let sums = self
            .observed
            .chunks_exact(stride)
            .zip(self.expected.chunks_exact(stride));
        let points = self
            .weights
            .chunks_exact_mut(stride)
            .zip(self.ahead.chunks_exact_mut(stride));
        let mut step = Step::default();
        for (feature, ((observed, expected), (weights, ahead))) in sums.zip(points).enumerate() {
            let row_sum = self.row_sums[feature];
            let is_bias = feature == self.training.feature_count;
            let precision = if is_bias { 0.0 } else { self.precision };
            let firmness = if is_bias {
                self.precision.min(1.0)
            } else {
                precision
            };
            let (mut squared_slope, mut penalty, mut descent) = (0.0, 0.0, 0.0);
            for class in 0..width {
                let pull = precision * ahead[class];
                let slope = observed[class] - expected[class] - pull;
                // Without a prior, 1 + growth is observed / expected. The tangent is used on the
                // way down, where the logarithm would overshoot the prior.
                let growth = slope * row_sum / (row_sum * expected[class] + precision).max(1e-20);
                let next = ahead[class] + safe_log(growth) / row_sum;
                let moved = next - weights[class];
                squared_slope += slope * slope;
                penalty += pull * ahead[class];
                descent += slope * moved;
                (weights[class], ahead[class]) = (next, next + momentum * moved);
            }
            step.gap += f64::from(squared_slope / firmness) / 2.0;
            step.penalty += f64::from(penalty) / 2.0;
            step.descent += f64::from(descent);
        }
        step
    }

    fn into_model(self) -> Result<Linear> {
        let width = self.training.classes.len();
        let (mut weights, mut exact) = (
            Vec::with_capacity(self.row_sums.len() * width),
            vec![0.0; width],
        );
        for feature in self.weights.chunks_exact(self.ahead.stride()) {
            exact
                .iter_mut()
                .zip(feature)
                .for_each(|(exact, &weight)| *exact = weight.into());
            weights.extend(centred(&exact));
        }
        let bias = weights.split_off(weights.len() - width);
        Linear::fitted(self.training, weights, bias, Link::Softmax)
    }
}

/// `ln(1 + growth)`, or something a little nearer to zero that is quicker to find.
fn safe_log(growth: f32) -> f32 {
    if growth > 1.0 {
        growth.ln_1p()
    } else {
        growth / (1.0 + 0.5 * growth.max(0.0))
    }
}
