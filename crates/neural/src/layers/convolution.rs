//! Convolution along a text, as one matrix product.
//!
//! Each input row is multiplied by the whole kernel, giving its term for every place in a window.
//! A window is then a sum of `width` such terms. No window is copied out, and a row that is used
//! many times, such as the padding or a common word, is multiplied once.

use std::rc::Rc;

use super::packed::Packed;
use super::{Pass, Slot};
use crate::kernel::{Matrix, View, for_rows, product, transposed, vector};

#[derive(Debug, Clone)]
pub(crate) struct Convolution {
    /// Inputs × width × filters.
    pub kernel: Slot,
    pub bias: Slot,
    pub width: usize,
    pub filters: usize,
    pub relu: bool,
}

impl Convolution {
    pub fn forward<'a>(&'a self, input: Packed, pass: &mut Pass<'a>) -> Packed {
        let (width, filters, weights) = (self.width, self.filters, pass.weights);
        let (layout, taps) = input.layout.windows(width, 1);
        let terms = project(&input.values, self.kernel.of(weights));

        let mut output = Matrix::scratch(taps.len() / width, filters);
        for_rows(&mut output, filters, taps.len() * filters, |window, out| {
            self.sum_window(&terms, &taps[window * width..][..width], out);
            self.activate(out, weights);
        });

        let output = Packed::new(output, layout);
        let (input, activations) = (input.values, Rc::clone(&output.values));
        pass.record(move |mut gradient, of_weights| {
            if self.relu {
                undo_relu(&mut gradient, &activations);
            }
            gradient.add_rows_to(self.bias.zeroed(of_weights));
            let of_terms = Matrix::scatter(input.rows, width * filters, &taps, |tap, sums| {
                vector::add(
                    &mut sums[tap % width * filters..],
                    gradient.row(tap / width),
                );
            });
            unproject(&input, &of_terms, self.kernel, weights, of_weights)
        });
        output
    }

    pub fn sum_window(&self, terms: &Matrix, taps: &[u32], out: &mut [f32]) {
        let term = |place: usize| {
            (
                1.0,
                &terms.row(taps[place] as usize)[place * self.filters..],
            )
        };
        vector::combine(out, (0..self.width).map(term));
    }

    /// Adds the bias to a window's sums, and applies any ReLU.
    pub fn activate(&self, sums: &mut [f32], weights: &[f32]) {
        if self.relu {
            vector::update(sums, self.bias.of(weights), |sum, bias| {
                vector::relu(sum + bias)
            });
        } else {
            vector::add(sums, self.bias.of(weights));
        }
    }
}

/// `input × kernel`.
pub(super) fn project(input: &Matrix, kernel: &[f32]) -> Matrix {
    let columns = kernel.len() / input.columns;
    let mut output = Matrix::scratch(input.rows, columns);
    product(&mut output, input.view(), View::new(kernel, columns));
    output
}

/// The backward step of [`project`]: writes the kernel's gradient and gives the input's.
fn unproject(
    input: &Matrix,
    of_output: &Matrix,
    kernel: Slot,
    weights: &[f32],
    of_weights: &mut [f32],
) -> Matrix {
    product(
        kernel.of_mut(of_weights),
        input.view().transposed(),
        of_output.view(),
    );
    let kernel = transposed(kernel.of(weights), of_output.columns, input.columns);
    let mut of_input = Matrix::scratch(input.rows, input.columns);
    product(&mut of_input, of_output.view(), kernel.view());
    of_input
}

/// Zeroes the gradient wherever ReLU gave zero.
pub(super) fn undo_relu(gradient: &mut Matrix, output: &Matrix) {
    for_rows(gradient, output.columns, output.len(), |row, gradient| {
        vector::update(gradient, output.row(row), |gradient, out| {
            if out > 0.0 { gradient } else { 0.0 }
        });
    });
}
