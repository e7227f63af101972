//! The trainer's settings.

use mashair_core::ClassWeights;
use serde::{Deserialize, Serialize, Serializer};

use super::{positive, share, within};
use crate::Result;

/// How long to train, and on what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// The most texts in one step.
    pub batch_size: usize,
    /// Train exactly this many epochs on all the rows, with no validation part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epochs: Option<usize>,
    /// The most epochs, when `epochs` is not set.
    pub max_epochs: usize,
    /// Stop after this many epochs that are no better than the best.
    pub patience: usize,
    /// The share of the rows that is held out to choose the epoch.
    pub validation_share: f64,
    /// What makes an epoch the best.
    pub monitor: Monitor,
    /// How much each class counts in the loss.
    #[serde(serialize_with = "as_in_format_1")]
    pub class_weights: ClassWeights,
    /// The optimiser.
    pub optimizer: Adam,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            batch_size: 64,
            epochs: None,
            max_epochs: 30,
            patience: 3,
            validation_share: 0.1,
            monitor: Monitor::Loss,
            class_weights: ClassWeights::None,
            optimizer: Adam::default(),
        }
    }
}

/// The keys that a table gives. The rest depend on the architecture.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Partial {
    batch_size: Option<usize>,
    epochs: Option<usize>,
    max_epochs: Option<usize>,
    patience: Option<usize>,
    validation_share: Option<f64>,
    monitor: Option<Monitor>,
    class_weights: Option<ClassWeights>,
    optimizer: Option<Adam>,
}

impl Partial {
    pub fn over(self, base: Training) -> Training {
        Training {
            batch_size: self.batch_size.unwrap_or(base.batch_size),
            epochs: self.epochs.or(base.epochs),
            max_epochs: self.max_epochs.unwrap_or(base.max_epochs),
            patience: self.patience.unwrap_or(base.patience),
            validation_share: self.validation_share.unwrap_or(base.validation_share),
            monitor: self.monitor.unwrap_or(base.monitor),
            class_weights: self.class_weights.unwrap_or(base.class_weights),
            optimizer: self.optimizer.unwrap_or(base.optimizer),
        }
    }
}

/// The validation figure that chooses the epoch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Monitor {
    /// The lowest loss.
    Loss,
    /// The highest accuracy, and the lowest loss among equals.
    Accuracy,
}

/// The only spellings that every reader of a saved network knows.
fn as_in_format_1<S: Serializer>(weights: &ClassWeights, to: S) -> Result<S::Ok, S::Error> {
    match weights {
        ClassWeights::None => to.serialize_str("equal"),
        ClassWeights::Balanced => weights.serialize(to),
        ClassWeights::List(list) => to.collect_map([("given", list)]),
    }
}

/// Adam, with Keras's defaults and no weight decay.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Adam {
    /// The step size.
    pub learning_rate: f64,
    /// The embedding's step size, as a multiple of `learning_rate`.
    pub embedding_rate: f64,
    /// The decay of the mean gradient.
    pub beta1: f64,
    /// The decay of the mean squared gradient.
    pub beta2: f64,
    /// What is added to the divisor.
    pub epsilon: f64,
}

impl Default for Adam {
    fn default() -> Self {
        Self {
            learning_rate: 0.001,
            embedding_rate: 1.0,
            beta1: 0.9,
            beta2: 0.999,
            epsilon: 1e-7,
        }
    }
}

const MOST_EPOCHS: usize = 100_000;

impl Training {
    /// Checks that each setting is in its range.
    ///
    /// # Errors
    /// When one is not.
    pub fn check(&self) -> Result<()> {
        within("batch_size", self.batch_size, 1..=65_536)?;
        within("epochs", self.epochs.unwrap_or(1), 1..=MOST_EPOCHS)?;
        within("max_epochs", self.max_epochs, 1..=MOST_EPOCHS)?;
        within("patience", self.patience, 1..=MOST_EPOCHS)?;
        within("validation_share", self.validation_share, 0.0..=0.5)?;
        for &weight in self.class_weights.listed() {
            positive("class_weights", weight)?;
        }
        positive("learning_rate", self.optimizer.learning_rate)?;
        positive("embedding_rate", self.optimizer.embedding_rate)?;
        share("beta1", self.optimizer.beta1)?;
        share("beta2", self.optimizer.beta2)?;
        positive("epsilon", self.optimizer.epsilon)
    }
}
