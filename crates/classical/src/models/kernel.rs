//! A kernel SVM's support vectors.

use serde::{Deserialize, Serialize};

use super::exemplars::{Exemplars, Likeness};
use super::{ABSENT_SCORE, require_classes, require_finite};
use crate::Result;
use crate::dataset::Row;
use crate::error::require_model;

pub(crate) const MAX_DEGREE: u32 = 10;

/// How a kernel SVM compares two rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kernel {
    /// `exp(-gamma * |a - b|²)`.
    #[default]
    Rbf,
    /// `(gamma * a·b + coef0) ^ degree`.
    Polynomial,
}

/// A kernel with its constants.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KernelFunction {
    pub kind: Kernel,
    pub gamma: f32,
    pub coef0: f32,
    pub degree: u32,
}

/// An SVM for each pair of classes. A class's score is its worst margin against another, so a
/// class that wins all its pairs is predicted, as it would be by their vote.
#[derive(Debug, Clone, PartialEq)]
pub struct KernelSvm {
    pub(crate) function: KernelFunction,
    pub(crate) exemplars: Exemplars,
    pub(crate) class_count: usize,
    /// Each support vector's weight against each class.
    pub(crate) coefficients: Vec<f32>,
    /// The bias of each class against each class.
    pub(crate) bias: Vec<f32>,
}

impl KernelFunction {
    fn apply(&self, pair: &Likeness) -> f64 {
        let gamma = f64::from(self.gamma);
        match self.kind {
            Kernel::Rbf => (-gamma * pair.squared_distance()).exp(),
            Kernel::Polynomial => (gamma * pair.dot + f64::from(self.coef0))
                .powi(self.degree as i32)
                .clamp(-1e200, 1e200),
        }
    }
}

impl KernelSvm {
    pub(crate) fn validated(self) -> Result<Self> {
        let (
            KernelFunction {
                gamma,
                coef0,
                degree,
                ..
            },
            classes,
        ) = (self.function, self.class_count);
        require_classes(classes)?;
        let is_sound = gamma > 0.0
            && gamma.is_finite()
            && coef0.is_finite()
            && (1..=MAX_DEGREE).contains(&degree);
        require_model(is_sound, "the kernel's constants are out of range")?;
        let has_rows = |cells: &[f32], rows: usize| rows.checked_mul(classes) == Some(cells.len());
        let fits = has_rows(&self.coefficients, self.exemplars.labels.len())
            && has_rows(&self.bias, classes);
        require_model(
            fits,
            "the coefficients are not one for each support vector and class",
        )?;
        require_finite("coefficients", &self.coefficients)?;
        require_finite("bias", &self.bias)?;
        Ok(self)
    }

    pub(super) fn scores(&self, row: Row, out: &mut [f32]) {
        let classes = self.class_count;
        // How hard each class's support vectors pull against each other class.
        let mut pulls = vec![0.0; classes * classes];
        let vectors = self
            .exemplars
            .labels
            .iter()
            .zip(self.coefficients.chunks_exact(classes));
        for (pair, (&class, coefficients)) in self.exemplars.compare(row).zip(vectors) {
            let similarity = self.function.apply(&pair);
            for (pull, &coefficient) in pulls[class as usize * classes..]
                .iter_mut()
                .zip(coefficients)
            {
                *pull += similarity * f64::from(coefficient);
            }
        }
        for (class, score) in out.iter_mut().enumerate() {
            let margins = (0..classes).filter(|&other| other != class).map(|other| {
                let (own, theirs) = (class * classes + other, other * classes + class);
                pulls[own] - pulls[theirs] + f64::from(self.bias[own])
            });
            *score =
                (margins.fold(f64::INFINITY, f64::min) as f32).clamp(ABSENT_SCORE, -ABSENT_SCORE);
        }
    }
}
