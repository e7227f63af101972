//! The layers' CPU kernels. Each forward function records its own backward step.

pub(crate) mod convolution;
pub(crate) mod dropout;
pub(crate) mod embedding;
pub(crate) mod normalisation;
pub(crate) mod packed;
pub(crate) mod peaks;
pub(crate) mod pool;
pub(crate) mod recurrent;
pub(crate) mod winograd;

mod cell;
mod slot;

pub(crate) use cell::Cell;
use convolution::Convolution;
use dropout::Dropout;
use embedding::Lookup;
use normalisation::{Moments, Normalisation};
use packed::Packed;
use recurrent::Recurrent;
pub(crate) use slot::Slot;
use winograd::KernelCache;

use crate::Pooling;
use crate::kernel::Matrix;

/// Whether a network is being trained or used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// No dropout, and batch normalisation by the stored statistics.
    Predict,
    /// Dropout, and batch normalisation by the batch's own statistics.
    Train {
        /// What the dropout masks are drawn from. Use a new one at each step.
        seed: u64,
    },
}

#[derive(Debug, Clone)]
pub(crate) enum Layer {
    /// With a width of 1, a dense layer at each position.
    Convolution(Convolution),
    /// The same function, by [`winograd`].
    TiledConvolution(Convolution),
    /// Convolutions side by side, and each filter's maximum over the text.
    Peaks(Vec<Convolution>),
    Pool(Pooling, usize),
    Dropout(Dropout),
    Normalisation(Normalisation),
    Flatten,
    Recurrent(Recurrent),
}

/// Takes the gradient of a layer's output, writes those of its weights into their slots, and gives
/// that of its input.
type Backward<'a> = Box<dyn FnOnce(Matrix, &mut [f32]) -> Matrix + 'a>;

/// One batch's way through the layers, and back.
pub(crate) struct Pass<'a> {
    weights: &'a [f32],
    /// One for each layer, or none while the weights are changing.
    caches: &'a [KernelCache],
    mode: Mode,
    tape: Option<Vec<Backward<'a>>>,
    /// What batch normalisation saw, in training.
    pub moments: Option<Moments>,
}

impl<'a> Pass<'a> {
    /// A pass that keeps nothing for going back.
    pub fn new(weights: &'a [f32], mode: Mode) -> Self {
        Self {
            weights,
            mode,
            caches: &[],
            tape: None,
            moments: None,
        }
    }

    pub fn predicting(weights: &'a [f32], caches: &'a [KernelCache]) -> Self {
        Self {
            caches,
            ..Self::new(weights, Mode::Predict)
        }
    }

    pub fn recording(weights: &'a [f32], mode: Mode) -> Self {
        Self {
            tape: Some(Vec::new()),
            ..Self::new(weights, mode)
        }
    }

    fn is_recording(&self) -> bool {
        self.tape.is_some()
    }

    fn record(&mut self, step: impl FnOnce(Matrix, &mut [f32]) -> Matrix + 'a) {
        if let Some(tape) = &mut self.tape {
            tape.push(Box::new(step));
        }
    }

    /// The logits, texts × classes.
    pub fn forward(&mut self, layers: &'a [Layer], lookup: &Lookup, table: &[f32]) -> Vec<f32> {
        let mut batch = lookup.embed(table);
        for (index, layer) in layers.iter().enumerate() {
            batch = match layer {
                Layer::Convolution(convolution) => convolution.forward(batch, self),
                Layer::TiledConvolution(convolution) => {
                    winograd::forward(convolution, self.caches.get(index), batch, self)
                }
                Layer::Peaks(convolutions) => peaks::forward(convolutions, batch, self),
                Layer::Pool(pooling, window) => pool::forward(*pooling, *window, batch, self),
                Layer::Dropout(dropout) => dropout.forward(batch, self),
                Layer::Normalisation(normalisation) => normalisation.forward(batch, self),
                Layer::Recurrent(recurrent) => recurrent.forward(batch, self),
                Layer::Flatten => {
                    let length = batch.layout.length;
                    let (values, layout) = batch.join(length, self);
                    Packed::new(values, layout)
                }
            };
        }
        let (logits, _) = batch.unpack(self);
        logits[logits.columns..].to_vec()
    }

    /// From the gradient of the logits, writes that of the weights and gives that of the embedded
    /// rows.
    pub fn backward(self, of_logits: &[f32], classes: usize, of_weights: &mut [f32]) -> Matrix {
        let mut gradient = Matrix::zeros(1 + of_logits.len() / classes, classes);
        gradient[classes..].copy_from_slice(of_logits);
        let steps = self.tape.into_iter().flatten().rev();
        steps.fold(gradient, |gradient, step| step(gradient, of_weights))
    }
}
