//! A linear layer in bytes.
//!
//! Each output has a scale for its weights, and each token a range for its inputs. In BERT a few
//! inputs are tens of times larger than the rest, and would leave the rest only a few levels. So
//! each input is first centred, and the large ones are shrunk while their weights grow to match
//! (SmoothQuant: Xiao and others, 2023). Both are measured once, on fixed texts.

use bytemuck::cast_slice_mut;
use mashair_neural::simd::vectorised;

use super::math::{highest, sum};
use super::{ByColumn, Format, Left, Right, Rows, product};

/// Adding this rounds to an integer and leaves that integer in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;

pub(crate) struct Quantised {
    centres: Vec<f32>,
    shrinks: Vec<f32>,
    weights: Right,
    scales: ByColumn,
    /// The sum of each output's rounded weights.
    totals: ByColumn,
    /// With the centres' share of the output, which is thus free of rounding.
    biases: ByColumn,
}

impl Quantised {
    /// `weights` has a row for each output, and `sample` one for each token.
    pub fn new(weights: Rows, biases: &[f32], sample: Rows) -> Self {
        let (centres, growths) = measure(sample);
        let write = |output: usize, words: &mut [u32]| {
            let (row, bytes): (_, &mut [u8]) = (weights.get(output), cast_slice_mut(words));
            let (centres, growths) = (&centres[..], &growths[..]);
            vectorised(
                #[inline(always)]
                move || {
                    let reach = highest([row, growths], |[weight, by]| (weight * by).abs());
                    let scale = (reach / 127.0).max(f32::MIN_POSITIVE);
                    let (levels, mut total) = (1.0 / scale, 0);
                    for ((byte, weight), by) in bytes.iter_mut().zip(row).zip(growths) {
                        *byte = (weight * by * levels + ROUNDER).to_bits() as u8;
                        total += i32::from(byte.cast_signed());
                    }
                    let bias = biases[output] + sum([row, centres], |[weight, at]| weight * at);
                    [scale, scale * total as f32, bias]
                },
            )
        };
        let (weights, outputs) = Right::by_lane(Format::Int8, weights.count, weights.width, write);
        let [scales, totals, biases] =
            [0, 1, 2].map(|at| ByColumn::new(outputs.iter().map(|output| output[at])));
        Self {
            shrinks: growths.iter().map(|growth| 1.0 / growth).collect(),
            centres,
            weights,
            scales,
            totals,
            biases,
        }
    }

    /// The `activation` of each output for each token.
    pub fn apply(&self, tokens: Rows, activation: impl Fn(f32) -> f32 + Sync) -> Vec<f32> {
        let write = |token: usize, words: &mut [u32]| {
            let (row, bytes): (_, &mut [u8]) = (tokens.get(token), cast_slice_mut(words));
            let (centres, shrinks) = (&self.centres[..], &self.shrinks[..]);
            vectorised(
                #[inline(always)]
                move || {
                    let inputs = [row, centres, shrinks];
                    let high = highest(inputs, |[input, centre, by]| (input - centre) * by);
                    let low = -highest(inputs, |[input, centre, by]| (centre - input) * by);
                    let step = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
                    let levels = 1.0 / step;
                    let inputs = row.iter().zip(centres).zip(shrinks);
                    for (byte, ((input, centre), by)) in bytes.iter_mut().zip(inputs) {
                        let above_low = (input - centre) * by - low;
                        *byte = above_low.mul_add(levels, ROUNDER).to_bits() as u8;
                    }
                    (low, step)
                },
            )
        };
        let (left, ranges) = Left::by_lane(Format::Int8, tokens.count, tokens.width, write);
        product(
            &left,
            &self.weights,
            #[inline(always)]
            |token, start, sums| {
                let (low, step) = ranges[token];
                let (scales, totals) = (self.scales.from(start), self.totals.from(start));
                let biases = self.biases.from(start);
                for at in 0..sums.len() {
                    let offset = low.mul_add(totals[at], biases[at]);
                    sums[at] = activation((sums[at] * step).mul_add(scales[at], offset));
                }
            },
        )
    }
}

/// Each input's mean, and the factor by which it is shrunk: the root of how far its spread exceeds
/// the median spread.
fn measure(sample: Rows) -> (Vec<f32>, Vec<f32>) {
    let (mut centres, mut reaches) = (vec![0.0; sample.width], vec![0.0_f32; sample.width]);
    for row in sample.iter() {
        for (centre, input) in centres.iter_mut().zip(row) {
            *centre += input / sample.count as f32;
        }
    }
    for row in sample.iter() {
        for ((reach, centre), input) in reaches.iter_mut().zip(&centres).zip(row) {
            *reach = reach.max((input - centre).abs());
        }
    }
    let mut sorted = reaches.clone();
    let median = *sorted
        .select_nth_unstable_by(sample.width / 2, f32::total_cmp)
        .1;
    let growth = |reach: &f32| (reach / median.max(1e-3)).max(1.0).sqrt();
    (centres, reaches.iter().map(growth).collect())
}
