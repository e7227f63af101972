//! The one model that every linear learner gives.

use super::{ABSENT_SCORE, Link, require_classes, require_finite};
use crate::dataset::{Row, Training};
use crate::error::require_model;
use crate::lanes::Table;
use crate::{Error, Result};

/// A weight for each feature and class, and a bias for each class.
///
/// A class's score is its bias plus the sum of each value times its weight, so a prediction can
/// be explained term by term, and a weighted sum of linear models is again a linear model.
#[derive(Debug, Clone)]
pub struct Linear {
    weights: Table,
    bias: Vec<f32>,
    link: Link,
    presence: bool,
}

impl Linear {
    /// A model from `weights[feature * class_count + class]` and one bias a class.
    ///
    /// # Errors
    /// If there are fewer than two classes, the lengths disagree, or a number is not finite.
    pub fn new(weights: Vec<f32>, bias: Vec<f32>, link: Link) -> Result<Self> {
        require_classes(bias.len())?;
        require_model(
            weights.len().is_multiple_of(bias.len()),
            "the weights are not one for each feature and class",
        )?;
        require_finite("weights", &weights)?;
        require_finite("bias", &bias)?;
        Ok(Self {
            weights: Table::packed(weights, bias.len()),
            bias,
            link,
            presence: false,
        })
    }

    /// Sets whether values are read as 1 when above zero and 0 otherwise, as Bernoulli Bayes does.
    #[must_use]
    pub fn with_presence(self, presence: bool) -> Self {
        Self { presence, ..self }
    }

    /// A model from a solver's weights, which cover only the classes that have rows.
    pub(crate) fn fitted(
        training: &Training,
        weights: Vec<f32>,
        bias: Vec<f32>,
        link: Link,
    ) -> Result<Self> {
        let (weights, bias) = (
            training.spread(weights, 0.0),
            training.spread(bias, ABSENT_SCORE),
        );
        Self::new(weights, bias, link)
            .map_err(|_| Error::Solver("the weights overflowed: scale the features down".into()))
    }

    /// The weights, at `[feature * class_count + class]`.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// Each class's score for an empty row.
    pub fn bias(&self) -> &[f32] {
        &self.bias
    }

    /// How the scores become probabilities.
    pub fn link(&self) -> Link {
        self.link
    }

    /// Whether values are read as 1 when above zero and 0 otherwise.
    pub fn presence(&self) -> bool {
        self.presence
    }

    /// How many classes it scores.
    pub fn class_count(&self) -> usize {
        self.bias.len()
    }

    /// How many features it has weights for.
    pub fn feature_count(&self) -> usize {
        self.weights().len() / self.bias.len()
    }

    /// Scores one row without allocating; see [`Model::scores`](crate::Model::scores).
    pub fn scores(&self, columns: &[u32], values: &[f32], out: &mut [f32]) {
        if out.len() != self.bias.len() || columns.len() != values.len() {
            return out.fill(f32::NAN);
        }
        let row = Row { columns, values };
        if self.presence {
            self.weights.dot(row, presence, out);
        } else {
            self.weights.dot(row, |value| value, out);
        }
        for (score, bias) in out.iter_mut().zip(&self.bias) {
            *score += bias;
        }
    }
}

impl PartialEq for Linear {
    fn eq(&self, other: &Self) -> bool {
        (self.weights(), &self.bias, self.link, self.presence)
            == (other.weights(), &other.bias, other.link, other.presence)
    }
}

pub(crate) fn presence(value: f32) -> f32 {
    f32::from(value > 0.0)
}
