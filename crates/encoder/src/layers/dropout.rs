//! Dropout from a seed. candle's generator for the CPU cannot be seeded.

use candle_core::{Result, Tensor};
use mashair_neural::Mode;

/// The source of a pass's dropout, of which prediction has none.
pub(crate) struct Noise(Option<fastrand::Rng>);

impl Noise {
    pub fn new(mode: Mode) -> Self {
        Self(match mode {
            Mode::Train { seed } => Some(fastrand::Rng::with_seed(seed)),
            Mode::Predict => None,
        })
    }

    pub fn dropout(&mut self, rate: f32) -> Dropout {
        let (rate, key) = match &mut self.0 {
            Some(random) => (rate, random.u32(..)),
            None => (0.0, 0),
        };
        Dropout {
            rate,
            key,
            threshold: (f64::from(rate) * f64::from(u32::MAX)) as u32,
            kept: 1.0 / (1.0 - rate),
        }
    }
}

/// A mask that is a hash of the position, so the backward step needs no copy of it.
#[derive(Clone, Copy)]
pub(crate) struct Dropout {
    rate: f32,
    key: u32,
    threshold: u32,
    kept: f32,
}

impl Dropout {
    /// Masks values that lie from position `first`.
    #[inline(always)]
    pub(super) fn mask(self, first: usize, values: &mut [f32]) {
        if self.rate == 0.0 {
            return;
        }
        let mut state = (first as u32).wrapping_mul(0x9e37_79b1) ^ self.key;
        for value in values {
            state = state.wrapping_add(0x9e37_79b1);
            let hash = (state ^ state >> 16).wrapping_mul(0x85eb_ca6b);
            let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
            *value *= if hash < self.threshold {
                0.0
            } else {
                self.kept
            };
        }
    }

    pub fn apply(self, input: &Tensor) -> Result<Tensor> {
        if self.rate == 0.0 {
            return Ok(input.clone());
        }
        if !input.device().is_cpu() {
            // The trainer has seeded the device's generator.
            return candle_nn::ops::dropout(input, self.rate);
        }
        let mut mask = vec![1.0; input.elem_count()];
        self.mask(0, &mut mask);
        input * Tensor::from_vec(mask, input.shape(), input.device())?
    }
}
