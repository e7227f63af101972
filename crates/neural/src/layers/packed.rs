//! A batch without its padding or its repeated rows.

use std::rc::Rc;

use mashair_core::Ends;

use super::Pass;
use crate::kernel::{Matrix, for_rows, vector};

/// The row that stands for every position past the end of a text.
pub(crate) const PADDING: u32 = 0;

/// Which row of a matrix holds each position of each text.
#[derive(Clone)]
pub(crate) struct Layout {
    /// The positions of a text, padding included.
    pub length: usize,
    /// The rows of the positions before the padding, text after text.
    pub rows: Vec<u32>,
    pub ends: Ends,
}

impl Layout {
    /// Texts of these sizes, with a row for each position, in order after the padding row.
    pub fn in_order(length: usize, sizes: impl Iterator<Item = usize>) -> Self {
        let mut total = 0;
        let ends = sizes
            .map(|size| {
                total += size;
                total
            })
            .collect();
        Self {
            length,
            rows: (1..=total as u32).collect(),
            ends,
        }
    }

    pub fn texts(&self) -> usize {
        self.ends.len()
    }

    pub fn text(&self, text: usize) -> &[u32] {
        &self.rows[self.ends.span(text)]
    }

    pub fn row(&self, text: usize, position: usize) -> u32 {
        self.text(text).get(position).copied().unwrap_or(PADDING)
    }

    /// The layout of the windows that start inside a text. Every other window is all padding, and
    /// shares the padding row.
    pub fn after_windows(&self, width: usize, stride: usize) -> Self {
        let length = (self.length - width) / stride + 1;
        let size = |text| self.text(text).len().div_ceil(stride).min(length);
        Self::in_order(length, (0..self.texts()).map(size))
    }

    /// That layout, and its taps: the `width` input rows under each output row.
    pub fn windows(&self, width: usize, stride: usize) -> (Self, Vec<u32>) {
        let layout = self.after_windows(width, stride);
        let mut taps = Vec::with_capacity((1 + layout.rows.len()) * width);
        taps.resize(width, PADDING);
        for text in 0..self.texts() {
            let rows = self.text(text);
            for start in (0..layout.text(text).len()).map(|window| window * stride) {
                taps.extend(
                    (start..start + width).map(|at| rows.get(at).copied().unwrap_or(PADDING)),
                );
            }
        }
        (layout, taps)
    }
}

pub(crate) struct Packed {
    /// Shared with the backward step of the layer that made it.
    pub values: Rc<Matrix>,
    pub layout: Layout,
}

impl Packed {
    pub fn new(values: Matrix, layout: Layout) -> Self {
        Self {
            values: Rc::new(values),
            layout,
        }
    }

    /// Gives each position a row of its own, the padded ones too.
    pub fn unpack(self, pass: &mut Pass) -> (Matrix, Layout) {
        let (old, length) = (&self.layout, self.layout.length);
        let layout = Layout::in_order(length, std::iter::repeat_n(length, old.texts()));
        let mut taps = vec![PADDING];
        for text in 0..old.texts() {
            taps.extend((0..length).map(|position| old.row(text, position)));
        }
        (self.gather(taps, 1, pass), layout)
    }

    /// Joins each window into one row.
    pub fn join(self, width: usize, pass: &mut Pass) -> (Matrix, Layout) {
        let (layout, taps) = self.layout.windows(width, 1);
        (self.gather(taps, width, pass), layout)
    }

    fn gather(self, taps: Vec<u32>, width: usize, pass: &mut Pass) -> Matrix {
        let input = &*self.values;
        let (rows, channels) = (input.rows, input.columns);
        let mut output = Matrix::scratch(taps.len() / width, width * channels);
        for_rows(&mut output, channels, taps.len() * channels, |tap, out| {
            out.copy_from_slice(input.row(taps[tap] as usize));
        });
        pass.record(move |gradient, _| {
            Matrix::scatter(rows, channels, &taps, |tap, sum| {
                vector::add(sum, &gradient[tap * channels..][..channels]);
            })
        });
        output
    }
}
