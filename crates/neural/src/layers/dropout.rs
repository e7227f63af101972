//! Dropout, with masks that depend only on a seed.

use super::packed::Packed;
use super::{Mode, Pass};
use crate::kernel::{Matrix, vector};

#[derive(Debug, Clone)]
pub(crate) struct Dropout {
    pub rate: f32,
    /// One mask for all the positions of a text, as Keras's recurrent layers have.
    pub by_text: bool,
    /// Tells this layer's masks from another's.
    pub stream: u64,
}

impl Dropout {
    /// Zeros and `1 / (1 - rate)`, a row for each position or for each text; `None` when nothing
    /// is dropped.
    pub fn mask(&self, mode: Mode, texts: usize, length: usize, channels: usize) -> Option<Matrix> {
        let Mode::Train { seed } = mode else {
            return None;
        };
        if self.rate == 0.0 {
            return None;
        }
        let stream = (self.stream + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut random = fastrand::Rng::with_seed(seed ^ stream);
        let mut mask = Matrix::scratch(if self.by_text { texts } else { texts * length }, channels);
        let (threshold, scale) = ((self.rate * 65_536.0) as u16, 1.0 / (1.0 - self.rate));
        for four in mask.chunks_mut(4) {
            let bits = random.u64(..);
            for (index, value) in four.iter_mut().enumerate() {
                let kept = (bits >> (16 * index)) as u16 >= threshold;
                *value = f32::from_bits(scale.to_bits() * u32::from(kept));
            }
        }
        Some(mask)
    }

    pub fn forward(&self, input: Packed, pass: &mut Pass) -> Packed {
        let (texts, length) = (input.layout.texts(), input.layout.length);
        let Some(mask) = self.mask(pass.mode, texts, length, input.values.columns) else {
            return input;
        };
        // A recurrent layer follows a mask by text, and never reads the padding.
        let (mut values, layout) = if self.by_text {
            input.join(1, pass)
        } else {
            input.unpack(pass)
        };
        let mask_rows: Vec<usize> = if self.by_text {
            (0..texts)
                .flat_map(|text| std::iter::repeat_n(text, layout.text(text).len()))
                .collect()
        } else {
            (0..mask.rows).collect()
        };
        let apply = move |values: &mut Matrix| {
            for (row, &mask_row) in mask_rows.iter().enumerate() {
                vector::update(
                    values.row_mut(1 + row),
                    mask.row(mask_row),
                    |value, mask| value * mask,
                );
            }
        };
        apply(&mut values);
        pass.record(move |mut gradient, _| {
            apply(&mut gradient);
            gradient
        });
        Packed::new(values, layout)
    }
}
