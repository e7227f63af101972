//! Logistic regression.

use serde::{Deserialize, Serialize};

use crate::solver::{Loss, Solver};
use crate::{ClassWeights, Dataset, Linear, Result};

/// Logistic regression with an L2 penalty, on sparse input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LogisticSettings {
    /// The cost of training errors; lower regularises more. Default 1.
    #[serde(alias = "C")]
    pub c: f64,
    /// How more than two classes are handled.
    pub multiclass: Multiclass,
    /// A factor on `c` for each class.
    pub class_weights: ClassWeights,
    /// The value of a constant extra feature; 0 for no bias. Default 1.
    pub bias: f64,
    /// Stops once the objective is within this fraction of its minimum. Default 0.001.
    pub tolerance: f64,
    /// The most passes over the rows. Default 1,000.
    pub max_passes: usize,
}

/// How logistic regression handles several classes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Multiclass {
    /// One softmax over all classes, with an unregularised bias, as scikit-learn's default.
    #[default]
    Multinomial,
    /// Each class against the rest, with a regularised bias, as liblinear.
    OneVsRest,
}

impl Default for LogisticSettings {
    fn default() -> Self {
        Self {
            c: 1.0,
            multiclass: Multiclass::default(),
            class_weights: ClassWeights::None,
            bias: 1.0,
            tolerance: 1e-3,
            max_passes: 1000,
        }
    }
}

impl LogisticSettings {
    /// What these settings minimise, at `model`: half the squared weights (and bias, if
    /// one-against-rest) plus `c` times the log loss. Two classes have one vector of weights.
    ///
    /// # Errors
    /// If the settings or data could not be fitted, or the model has another shape.
    pub fn objective(&self, model: &Linear, data: &Dataset) -> Result<f64> {
        self.solver().validate()?;
        data.checked(|training| self.solver().objective(training, model))
    }

    pub(super) fn solver(&self) -> Solver<'_> {
        Solver {
            learner: "logistic",
            loss: match self.multiclass {
                Multiclass::Multinomial => Loss::Softmax,
                Multiclass::OneVsRest => Loss::Logistic,
            },
            c: self.c,
            class_weights: &self.class_weights,
            bias: self.bias,
            tolerance: self.tolerance,
            max_passes: self.max_passes,
        }
    }
}
