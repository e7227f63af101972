//! The loss, and the record of each epoch.

use mashair_core::{Epoch, best_class, log_softmax};

use crate::{Monitor, Network};

impl Monitor {
    /// Whether `epoch` is better than `other`.
    pub(crate) fn prefers(self, epoch: &Epoch, other: &Epoch) -> bool {
        match self {
            Self::Accuracy if epoch.validation_accuracy != other.validation_accuracy => {
                epoch.validation_accuracy > other.validation_accuracy
            }
            _ => epoch.validation_loss < other.validation_loss,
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
    /// Counts texts of a batch, and turns their logits into the gradient of its mean loss.
    pub fn add(
        &mut self,
        logits: &mut [f32],
        texts: &[usize],
        batch_size: usize,
        labels: &[u32],
        class_weights: &[f32],
    ) {
        for (logits, &text) in logits.chunks_exact_mut(class_weights.len()).zip(texts) {
            let label = labels[text] as usize;
            self.right += usize::from(best_class(logits) == label);
            log_softmax(logits);
            self.loss -= f64::from(class_weights[label] * logits[label]);
            let scale = class_weights[label] / batch_size as f32;
            for (class, logit) in logits.iter_mut().enumerate() {
                *logit = scale * (logit.exp() - f32::from(class == label));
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
