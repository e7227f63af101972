//! Logistic regression, through linfa-logistic.

use linfa::traits::Fit;
use linfa_logistic::{LogisticRegression, MultiLogisticRegression};
use ndarray::{Array1, Array2, Axis, array, stack};

use super::{failed, linfa_dataset, require_cells};
use crate::dataset::Training;
use crate::{DenseLogisticSettings, Fitted, Linear, Link, Model, Result, Warning};

/// L-BFGS keeps about this many copies of the weights.
const WEIGHT_COPIES: f64 = 32.0;

impl DenseLogisticSettings {
    pub(crate) fn fit(&self, training: &Training) -> Result<Fitted> {
        let (rows, classes) = (training.examples.len() as f64, training.classes.len());
        let by_class = WEIGHT_COPIES * training.feature_count as f64 + 6.0 * rows;
        require_cells(
            training,
            8.0,
            8.0 * by_class * classes as f64,
            self.memory_limit_mb,
        )?;
        let mut data = linfa_dataset(training);
        // The bias is free, so centring changes no optimum; it does keep L-BFGS well-conditioned.
        let means = data.records.sum_axis(Axis(0)) / rows;
        data.records -= &means;

        let (alpha, passes, tolerance) =
            (1.0 / self.c, self.max_passes as u64, self.tolerance * rows);
        let (weights, bias) = if classes == 2 {
            let settings = LogisticRegression::new()
                .alpha(alpha)
                .max_iterations(passes);
            let fitted = settings
                .gradient_tolerance(tolerance)
                .fit(&data)
                .map_err(failed)?;
            // linfa picks the positive class itself.
            let half = if fitted.labels().pos.class == 1 {
                0.5
            } else {
                -0.5
            };
            let (weights, bias) = (fitted.params() * half, fitted.intercept() * half);
            (stack![Axis(1), -&weights, weights], array![-bias, bias])
        } else {
            let settings = MultiLogisticRegression::new()
                .alpha(alpha)
                .max_iterations(passes);
            let fitted = settings
                .gradient_tolerance(tolerance)
                .fit(&data)
                .map_err(failed)?;
            (fitted.params().clone(), fitted.intercept().clone())
        };

        // linfa does not say why it stopped.
        let stiffness = if classes == 2 { 2.0 * alpha } else { alpha };
        let remaining = steepest_slope(training, &data.records, &weights, &bias, stiffness) / rows;
        let warning = (remaining > self.tolerance).then_some(Warning::NotConverged {
            learner: "dense-logistic",
            passes: self.max_passes,
            remaining,
            tolerance: self.tolerance,
        });
        let bias = (bias - means.dot(&weights))
            .iter()
            .map(|&bias| bias as f32)
            .collect();
        let weights = weights.iter().map(|&weight| weight as f32).collect();
        let model = Model::Linear(Linear::fitted(training, weights, bias, Link::Softmax)?);
        Ok(Fitted {
            model,
            warnings: warning.into_iter().collect(),
        })
    }
}

/// The largest part of the objective's gradient by the weights.
fn steepest_slope(
    training: &Training,
    records: &Array2<f64>,
    weights: &Array2<f64>,
    bias: &Array1<f64>,
    stiffness: f64,
) -> f64 {
    let mut errors = records.dot(weights) + bias;
    for (mut row, example) in errors.rows_mut().into_iter().zip(&training.examples) {
        let top = row.fold(f64::MIN, |top, &score| top.max(score));
        row.mapv_inplace(|score| (score - top).exp());
        row /= row.sum();
        row[example.class] -= 1.0;
    }
    (records.t().dot(&errors) + weights * stiffness).fold(0.0, |most, slope| slope.abs().max(most))
}
