//! Where a layer finds its weights.

/// A weight's place in the flat list of all but the embedding.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    pub start: usize,
    pub len: usize,
}

impl Slot {
    pub fn of(self, all: &[f32]) -> &[f32] {
        &all[self.start..][..self.len]
    }

    pub fn of_mut(self, all: &mut [f32]) -> &mut [f32] {
        &mut all[self.start..][..self.len]
    }

    pub fn zeroed(self, all: &mut [f32]) -> &mut [f32] {
        self.of_mut(all).fill(0.0);
        self.of_mut(all)
    }

    /// This slot, `last`, and any between them.
    pub fn through(self, last: Self) -> Self {
        Self {
            start: self.start,
            len: last.start + last.len - self.start,
        }
    }

    pub fn of_tensor(self, all: &candle_core::Tensor) -> candle_core::Result<candle_core::Tensor> {
        all.narrow(0, self.start, self.len)
    }
}
