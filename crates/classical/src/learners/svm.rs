//! The linear support vector machine.

use serde::{Deserialize, Serialize};

use crate::solver::{Loss, Solver};
use crate::{ClassWeights, Dataset, Linear, Result};

/// A linear SVM, each class against the rest, with the objective of liblinear and `LinearSVC`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SvmSettings {
    /// The cost of training errors; lower regularises more. Default 1.
    #[serde(alias = "C")]
    pub c: f64,
    /// How a margin below 1 is charged.
    pub loss: SvmLoss,
    /// A factor on `c` for each class.
    pub class_weights: ClassWeights,
    /// The value of a constant extra feature, whose weight is regularised like any other; 0 for
    /// no bias. Default 1.
    pub bias: f64,
    /// Stops once the objective is within this fraction of its minimum. Default 0.001.
    pub tolerance: f64,
    /// The most passes over the rows. Default 1,000.
    pub max_passes: usize,
}

/// How an SVM charges a margin below 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SvmLoss {
    /// By the square of the shortfall, which converges sooner.
    #[default]
    SquaredHinge,
    /// By the shortfall.
    Hinge,
}

impl From<SvmLoss> for Loss {
    fn from(loss: SvmLoss) -> Self {
        match loss {
            SvmLoss::SquaredHinge => Self::SquaredHinge,
            SvmLoss::Hinge => Self::Hinge,
        }
    }
}

impl Default for SvmSettings {
    fn default() -> Self {
        Self {
            c: 1.0,
            loss: SvmLoss::default(),
            class_weights: ClassWeights::None,
            bias: 1.0,
            tolerance: 1e-3,
            max_passes: 1000,
        }
    }
}

impl SvmSettings {
    /// What these settings minimise, at `model`: half the squared weights and bias plus `c` times
    /// the loss, summed over the one-against-rest problems (of which two classes have one).
    ///
    /// # Errors
    /// If the settings or data could not be fitted, or the model has another shape.
    pub fn objective(&self, model: &Linear, data: &Dataset) -> Result<f64> {
        self.solver().validate()?;
        data.checked(|training| self.solver().objective(training, model))
    }

    pub(super) fn solver(&self) -> Solver<'_> {
        Solver {
            learner: "svm",
            loss: self.loss.into(),
            c: self.c,
            class_weights: &self.class_weights,
            bias: self.bias,
            tolerance: self.tolerance,
            max_passes: self.max_passes,
        }
    }
}
