//! Convolutions of several widths, each filter's maximum over the text, and ReLU.
//!
//! Only the winning window of a filter has a gradient, so the backward step visits those alone
//! instead of multiplying matrices that are nearly all zeros.

use std::rc::Rc;

use rayon::prelude::*;

use super::Pass;
use super::convolution::{Convolution, project, undo_relu};
use super::packed::{Layout, PADDING, Packed};
use super::pool::keep_extreme;
use crate::kernel::vector::vectorised;
use crate::kernel::{Matrix, for_row_blocks, transpose};

/// The input channels that the backward step holds in registers.
const CHANNELS: usize = 64;
/// The filters that it turns over at once: a cache line of the kernel.
const FILTERS: usize = 16;

/// One width's result.
struct Peaks {
    taps: Vec<u32>,
    /// For each text, each filter's maximum, then the bits of each filter's winning window.
    found: Matrix,
}

pub(super) fn forward<'a>(
    convolutions: &'a [Convolution],
    input: Packed,
    pass: &mut Pass<'a>,
) -> Packed {
    let (texts, filters, weights) = (input.layout.texts(), convolutions[0].filters, pass.weights);
    let mut output = Matrix::zeros(1 + texts, convolutions.len() * filters);
    let mut all_peaks = Vec::new();
    for (index, convolution) in convolutions.iter().enumerate() {
        let peaks = find_peaks(convolution, &input, weights);
        for text in 0..texts {
            let out = &mut output.row_mut(1 + text)[index * filters..][..filters];
            out.copy_from_slice(&peaks.found.row(text)[..filters]);
            convolution.activate(out, weights);
        }
        all_peaks.push(peaks);
    }

    let output = Packed::new(output, Layout::in_order(1, std::iter::repeat_n(1, texts)));
    let (input, activations) = (input.values, Rc::clone(&output.values));
    pass.record(move |mut gradient, of_weights| {
        undo_relu(&mut gradient, &activations);
        let mut blocks: Vec<_> = (0..input.columns)
            .step_by(CHANNELS)
            .map(|first| Block::new(&input, first))
            .collect();
        for (index, (convolution, peaks)) in convolutions.iter().zip(&all_peaks).enumerate() {
            let winners = Winners::new(peaks, &gradient, index * filters, filters);
            for (filter, bias) in convolution.bias.of_mut(of_weights).iter_mut().enumerate() {
                *bias = winners
                    .of(filter)
                    .iter()
                    .map(|&(_, gradient)| gradient)
                    .sum();
            }
            let size = CHANNELS * convolution.width * filters;
            let kernel = convolution.kernel.of(weights).par_chunks(size);
            let of_kernel = convolution.kernel.of_mut(of_weights).par_chunks_mut(size);
            (blocks.par_iter_mut(), kernel, of_kernel)
                .into_par_iter()
                .for_each(|(block, kernel, of_kernel)| {
                    block.backward(convolution, &peaks.taps, &winners, kernel, of_kernel);
                });
        }
        let mut of_input = Matrix::scratch(input.rows, input.columns);
        for row in 0..input.rows {
            for (part, block) in of_input.row_mut(row).chunks_mut(CHANNELS).zip(&blocks) {
                part.copy_from_slice(&block.of_input.row(row)[..part.len()]);
            }
        }
        of_input
    });
    output
}

fn find_peaks(convolution: &Convolution, input: &Packed, weights: &[f32]) -> Peaks {
    let (width, filters) = (convolution.width, convolution.filters);
    let (layout, taps) = input.layout.windows(width, 1);
    let terms = project(&input.values, convolution.kernel.of(weights));
    let mut found = Matrix::scratch(layout.texts(), 2 * filters);
    for_row_blocks(
        &mut found,
        2 * filters,
        taps.len() * filters,
        |first, block| {
            let mut sum = Matrix::scratch(1, filters);
            for (text, row) in block.chunks_exact_mut(2 * filters).enumerate() {
                let (best, winners) = row.split_at_mut(filters);
                best.fill(f32::NEG_INFINITY);
                winners.fill(f32::from_bits(PADDING));
                let windows = layout.text(first + text);
                let padding = (windows.len() < layout.length).then_some(&PADDING);
                for &window in windows.iter().chain(padding) {
                    convolution.sum_window(&terms, &taps[window as usize * width..], &mut sum);
                    keep_extreme(best, winners, &sum, window, 1.0);
                }
            }
        },
    );
    Peaks { taps, found }
}

/// For each filter, the winning windows that have a gradient, with that gradient.
struct Winners {
    entries: Vec<(u32, f32)>,
    counts: Vec<usize>,
    texts: usize,
}

impl Winners {
    fn new(peaks: &Peaks, gradient: &Matrix, first: usize, filters: usize) -> Self {
        let texts = peaks.found.rows;
        let mut entries = vec![(PADDING, 0.0); filters * texts];
        let mut counts = vec![0; filters];
        for text in 0..texts {
            let windows = &peaks.found.row(text)[filters..];
            let gradients = &gradient.row(1 + text)[first..];
            let lists = entries.chunks_exact_mut(texts).zip(&mut counts);
            for ((list, count), (window, &gradient)) in lists.zip(windows.iter().zip(gradients)) {
                // Dropout makes a branch here unpredictable; a zero is overwritten instead.
                list[*count] = (window.to_bits(), gradient);
                *count += usize::from(gradient != 0.0);
            }
        }
        Self {
            entries,
            counts,
            texts,
        }
    }

    fn of(&self, filter: usize) -> &[(u32, f32)] {
        &self.entries[filter * self.texts..][..self.counts[filter]]
    }
}

/// [`CHANNELS`] columns of the input and of its gradient, filled out with zeros.
struct Block {
    input: Matrix,
    of_input: Matrix,
}

impl Block {
    fn new(whole: &Matrix, first: usize) -> Self {
        let count = CHANNELS.min(whole.columns - first);
        let mut input = Matrix::zeros(whole.rows, CHANNELS);
        for row in 0..whole.rows {
            input.row_mut(row)[..count].copy_from_slice(&whole.row(row)[first..][..count]);
        }
        Self {
            input,
            of_input: Matrix::zeros(whole.rows, CHANNELS),
        }
    }

    /// `kernel` and `of_kernel` are the rows for this block's channels.
    fn backward(
        &mut self,
        convolution: &Convolution,
        taps: &[u32],
        winners: &Winners,
        kernel: &[f32],
        of_kernel: &mut [f32],
    ) {
        let (width, filters) = (convolution.width, convolution.filters);
        let inputs = self.input.as_chunks::<CHANNELS>().0;
        let of_inputs = self.of_input.as_chunks_mut::<CHANNELS>().0;
        let (stride, channels) = (width * filters, kernel.len() / (width * filters));
        let mut tile = [[0.0; CHANNELS]; FILTERS];
        for place in 0..width {
            for first in (0..filters).step_by(FILTERS) {
                let (start, count) = (place * filters + first, FILTERS.min(filters - first));
                transpose(
                    &kernel[start..],
                    stride,
                    [channels, count],
                    tile.as_flattened_mut(),
                    CHANNELS,
                );
                for (filter, column) in tile.iter_mut().enumerate().take(count) {
                    let uses = winners
                        .of(first + filter)
                        .iter()
                        .map(|&(window, gradient)| {
                            (taps[window as usize * width + place] as usize, gradient)
                        });
                    *column = spread(*column, uses, inputs, of_inputs);
                }
                transpose(
                    tile.as_flattened(),
                    CHANNELS,
                    [count, channels],
                    &mut of_kernel[start..],
                    stride,
                );
            }
        }
    }
}

/// Adds one kernel column's part to the gradient of the rows that it met, and gives its own.
#[inline(always)]
fn spread(
    column: [f32; CHANNELS],
    uses: impl Iterator<Item = (usize, f32)>,
    inputs: &[[f32; CHANNELS]],
    of_inputs: &mut [[f32; CHANNELS]],
) -> [f32; CHANNELS] {
    vectorised(
        #[inline(always)]
        move || {
            let (column, mut of_column) = (column, [0.0; CHANNELS]);
            for (row, gradient) in uses {
                let (input, mut of_input) = (inputs[row], of_inputs[row]);
                for channel in 0..CHANNELS {
                    of_column[channel] += gradient * input[channel];
                    of_input[channel] += gradient * column[channel];
                }
                of_inputs[row] = of_input;
            }
            of_column
        },
    )
}
