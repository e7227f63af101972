//! Logistic regression, through linfa-logistic.
//!
//! Several classes are fitted each against the rest. linfa's multinomial loss shifts every row by
//! the largest score of any row, so it goes wrong, and its line search can then loop for ever.

use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;
use mashair_core::progress::{Tasks, report};
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::{densify, failed, require_cells};
use crate::dataset::Training;
use crate::{DenseLogisticSettings, Fitted, Linear, Link, Model, Progress, Result, Warning};

/// L-BFGS keeps about this many copies of the weights.
const WEIGHT_COPIES: f64 = 32.0;

/// One class against the rest.
struct Lane {
    weights: Array1<f64>,
    bias: f64,
    /// The largest part of the gradient, over the number of rows.
    slope: f64,
}

impl DenseLogisticSettings {
    pub(crate) fn fit(&self, training: &Training, progress: Progress) -> Result<Fitted> {
        let (rows, classes) = (training.examples.len() as f64, training.classes.len());
        let by_class = WEIGHT_COPIES * training.feature_count as f64 + 6.0 * rows;
        require_cells(
            training,
            8.0,
            8.0 * by_class * training.class_count as f64,
            self.memory_limit_mb,
        )?;

        // Centring and shrinking the rows keep L-BFGS steady. Neither moves the optimum, since
        // the bias is free and the penalty shrinks in step.
        let mut records = densify(&training.examples, training.feature_count);
        let means = records.sum_axis(Axis(0)) / rows;
        records -= &means;
        let spreads = records.var_axis(Axis(0), 0.0);
        let scale = spreads.mean().unwrap_or(1.0).sqrt().max(1.0);
        records /= scale;
        let alpha = 1.0 / (self.c * scale * scale);

        let first = usize::from(classes == 2);
        let tasks = Tasks::new(progress, classes - first);
        let lanes = (first..classes).into_par_iter().map(|class| {
            let is_own = training
                .examples
                .iter()
                .map(|example| example.class == class)
                .collect();
            let mut lane = self.lane(&records, &is_own, alpha)?;
            lane.weights /= scale;
            lane.bias -= means.dot(&lane.weights);
            report(&tasks.task(class - first), 1.0)?;
            Ok(lane)
        });
        let mut lanes: Vec<Lane> = lanes.collect::<Result<_>>()?;
        if let [second] = &lanes[..] {
            lanes.insert(
                0,
                Lane {
                    weights: -&second.weights,
                    bias: -second.bias,
                    slope: 0.0,
                },
            );
        }

        let remaining = lanes.iter().map(|lane| lane.slope).fold(0.0, f64::max);
        let warning = (remaining > self.tolerance).then_some(Warning::NotConverged {
            learner: "dense-logistic",
            passes: self.max_passes,
            remaining,
            tolerance: self.tolerance,
        });
        let weights = (0..training.feature_count)
            .flat_map(|feature| lanes.iter().map(move |lane| lane.weights[feature] as f32));
        let bias = lanes.iter().map(|lane| lane.bias as f32).collect();
        let model = Model::Linear(Linear::fitted(
            training,
            weights.collect(),
            bias,
            Link::OneVsRest,
        )?);
        Ok(Fitted {
            model,
            warnings: warning.into_iter().collect(),
        })
    }

    fn lane(&self, records: &Array2<f64>, is_own: &Array1<bool>, alpha: f64) -> Result<Lane> {
        let rows = records.nrows() as f64;
        let settings = LogisticRegression::new()
            .alpha(alpha)
            .max_iterations(self.max_passes as u64);
        let data = linfa::DatasetBase::new(records.view(), is_own.view());
        let fitted = settings
            .gradient_tolerance(self.tolerance * rows)
            .fit(&data)
            .map_err(failed)?;
        // linfa picks the positive class itself, and does not say why it stopped.
        let sign = if fitted.labels().pos.class { 1.0 } else { -1.0 };
        let (weights, bias) = (fitted.params() * sign, fitted.intercept() * sign);
        let errors = (records.dot(&weights) + bias).mapv(|score| 1.0 / (1.0 + (-score).exp()))
            - is_own.mapv(f64::from);
        let gradient = records.t().dot(&errors) + &weights * alpha;
        let slope = gradient.fold(errors.sum().abs(), |most, slope| slope.abs().max(most)) / rows;
        Ok(Lane {
            weights,
            bias,
            slope,
        })
    }
}
