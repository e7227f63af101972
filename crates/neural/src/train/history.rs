//! The loss, and the record of each epoch.

use serde::{Deserialize, Serialize};

use crate::{Monitor, Network};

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

impl Epoch {
    pub(super) fn beats(&self, other: &Self, monitor: Monitor) -> bool {
        let lower_loss = self.validation_loss < other.validation_loss;
        match monitor {
            Monitor::Accuracy if self.validation_accuracy != other.validation_accuracy => {
                self.validation_accuracy > other.validation_accuracy
            }
            _ => lower_loss,
        }
    }
}

/// What training gives.
#[derive(Debug, Clone)]
pub struct Trained {
    /// The network, with the best epoch's weights.
    pub network: Network,
    /// Every epoch that ran.
    pub history: Vec<Epoch>,
}

/// A running loss and accuracy.
#[derive(Default)]
pub(super) struct Tally {
    loss: f64,
    right: usize,
    texts: usize,
}

impl Tally {
    /// Counts a batch, and turns its logits into the gradient of its mean loss.
    pub fn add(
        &mut self,
        logits: &mut [f32],
        texts: &[usize],
        labels: &[u32],
        class_weights: &[f32],
    ) {
        for (logits, &text) in logits.chunks_exact_mut(class_weights.len()).zip(texts) {
            let label = labels[text] as usize;
            let top = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            self.right += usize::from(logits.iter().position(|&logit| logit == top) == Some(label));
            let log_sum = logits
                .iter()
                .map(|logit| (logit - top).exp())
                .sum::<f32>()
                .ln();
            self.loss += f64::from(class_weights[label] * (log_sum - (logits[label] - top)));
            let scale = class_weights[label] / texts.len() as f32;
            for (class, logit) in logits.iter_mut().enumerate() {
                *logit = scale * ((*logit - top - log_sum).exp() - f32::from(class == label));
            }
        }
        self.texts += texts.len();
    }

    pub fn loss(&self) -> f64 {
        self.loss / self.texts as f64
    }

    pub fn accuracy(&self) -> f64 {
        self.right as f64 / self.texts as f64
    }
}
