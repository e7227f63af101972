//! How much a mistake on each class costs.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::dataset::Training;
use crate::error::{require, require_positive};

/// How much each class's rows count: `"none"`, `"balanced"` or a list such as `[1, 2.5]`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "\"none\", \"balanced\" or a list of numbers"
)]
pub enum ClassWeights {
    /// Every row counts once.
    #[default]
    None,
    /// Every class counts equally: a row's weight is `rows / (classes * rows of its class)`.
    Balanced,
    /// A positive weight for each class id.
    #[serde(untagged)]
    List(Vec<f64>),
}

impl ClassWeights {
    pub(crate) fn validate(&self) -> Result<()> {
        match self {
            Self::List(weights) => weights
                .iter()
                .try_for_each(|&weight| require_positive("class_weights", weight)),
            _ => Ok(()),
        }
    }

    /// The weight of each class that has rows.
    pub(crate) fn resolve(&self, training: &Training) -> Result<Vec<f64>> {
        let mean_size = training.examples.len() as f64 / training.classes.len() as f64;
        Ok(match self {
            Self::None => vec![1.0; training.classes.len()],
            Self::Balanced => training
                .class_sizes
                .iter()
                .map(|&size| mean_size / size as f64)
                .collect(),
            Self::List(weights) => {
                let expected = format!("a list of {}, one for each class", training.class_count);
                let found = format!("a list of {}", weights.len());
                require(
                    weights.len() == training.class_count,
                    "class_weights",
                    &expected,
                    found,
                )?;
                training
                    .classes
                    .iter()
                    .map(|&class| weights[class])
                    .collect()
            }
        })
    }
}
