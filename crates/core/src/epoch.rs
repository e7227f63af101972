//! The record of a training epoch.

use serde::{Deserialize, Serialize};

/// One pass over the training rows. Losses are the mean cross-entropy under the class weights;
/// accuracies are unweighted fractions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// Its number, from 1.
    pub epoch: usize,
    /// The loss over its batches, with dropout on.
    pub train_loss: f64,
    /// The accuracy over its batches, with dropout on.
    pub train_accuracy: f64,
    /// The loss on the validation part at its end, if there is one.
    pub validation_loss: Option<f64>,
    /// The accuracy on the validation part at its end, if there is one.
    pub validation_accuracy: Option<f64>,
    /// Whether the network has this epoch's weights. True for exactly one epoch.
    pub best: bool,
}
