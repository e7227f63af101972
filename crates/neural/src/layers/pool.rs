//! MMA, max, average and min pooling over windows of rows.

use super::Pass;
use super::packed::Packed;
use crate::Pooling;
use crate::kernel::Matrix;
use crate::kernel::vector::{self, vectorised};

/// Every pooling is `extreme × the window's extreme + mean × the window's mean`.
pub(crate) struct Blend {
    pub extreme: f32,
    pub mean: f32,
    /// 1 when the extreme is the largest value, -1 when it is the smallest.
    pub sign: f32,
}

impl Blend {
    pub fn of(pooling: Pooling) -> Self {
        let (extreme, mean, sign) = match pooling {
            Pooling::Mma => (0.5, 0.5, 1.0),
            Pooling::Max => (1.0, 0.0, 1.0),
            Pooling::Average => (0.0, 1.0, 1.0),
            Pooling::Min => (1.0, 0.0, -1.0),
        };
        Self {
            extreme,
            mean,
            sign,
        }
    }
}

/// Windows over the rows of a row-major matrix.
pub(crate) struct Windows<'a> {
    pub pooling: Pooling,
    pub input: &'a [f32],
    pub channels: usize,
    /// The `width` rows of each window.
    pub taps: &'a [u32],
    pub width: usize,
}

impl Windows<'_> {
    #[inline(always)]
    fn row(&self, row: u32) -> &[f32] {
        &self.input[row as usize * self.channels..][..self.channels]
    }

    /// Writes a row of `output` for each window.
    pub fn pool(&self, output: &mut [f32]) {
        let Blend {
            extreme,
            mean,
            sign,
        } = Blend::of(self.pooling);
        let each = mean / self.width as f32;
        let outputs = output.chunks_exact_mut(self.channels);
        for (taps, out) in self.taps.chunks_exact(self.width).zip(outputs) {
            if extreme > 0.0 {
                out.copy_from_slice(self.row(taps[0]));
                for &tap in &taps[1..] {
                    vector::update(out, self.row(tap), move |best, value| {
                        if beats(value, best, sign) {
                            value
                        } else {
                            best
                        }
                    });
                }
            } else {
                out.fill(0.0);
            }
            if mean > 0.0 {
                vector::update(out, self.row(taps[0]), move |best, value| {
                    extreme * best + each * value
                });
                taps[1..]
                    .iter()
                    .for_each(|&tap| vector::add_scaled(out, self.row(tap), each));
            }
        }
    }

    /// Adds to `of_input` what `of_output` passes back. At a tie the first position takes it.
    pub fn unpool(&self, of_output: &[f32], of_input: &mut [f32]) {
        let Blend {
            extreme,
            mean,
            sign,
        } = Blend::of(self.pooling);
        let (each, channels) = (mean / self.width as f32, self.channels);
        let (mut best, mut winners) = (vec![0.0; channels], vec![0.0; channels]);
        let gradients = of_output.chunks_exact(channels);
        for (taps, gradient) in self.taps.chunks_exact(self.width).zip(gradients) {
            if extreme > 0.0 {
                best.copy_from_slice(self.row(taps[0]));
                winners.fill(f32::from_bits(0));
                for (place, &tap) in taps.iter().enumerate().skip(1) {
                    keep_extreme(&mut best, &mut winners, self.row(tap), place as u32, sign);
                }
            }
            for (place, &tap) in taps.iter().enumerate() {
                let sums = &mut of_input[tap as usize * channels..][..channels];
                let winners = &winners[..];
                vectorised(
                    #[inline(always)]
                    move || {
                        for ((sum, gradient), winner) in sums.iter_mut().zip(gradient).zip(winners)
                        {
                            let won = winner.to_bits() == place as u32;
                            *sum += gradient * if won { each + extreme } else { each };
                        }
                    },
                );
            }
        }
    }
}

/// Strictly better, so that the first of equals stays. NaN wins, so that it is noticed.
#[inline(always)]
fn beats(value: f32, best: f32, sign: f32) -> bool {
    (sign * value > sign * best) | value.is_nan()
}

/// Where `values` beats `best`, takes its place and leaves the bits of `mark` in `winners`.
pub(super) fn keep_extreme(
    best: &mut [f32],
    winners: &mut [f32],
    values: &[f32],
    mark: u32,
    sign: f32,
) {
    vectorised(
        #[inline(always)]
        move || {
            for ((best, winner), &value) in best.iter_mut().zip(winners).zip(values) {
                let better = beats(value, *best, sign);
                *best = if better { value } else { *best };
                *winner = if better {
                    f32::from_bits(mark)
                } else {
                    *winner
                };
            }
        },
    );
}

pub(super) fn forward(pooling: Pooling, width: usize, input: Packed, pass: &mut Pass) -> Packed {
    let (layout, taps) = input.layout.windows(width, width);
    let (input, channels) = (input.values.clone(), input.values.columns);
    let mut output = Matrix::scratch(taps.len() / width, channels);
    Windows {
        pooling,
        input: &input,
        channels,
        taps: &taps,
        width,
    }
    .pool(&mut output);
    pass.record(move |gradient, _| {
        let mut of_input = Matrix::zeros(input.rows, channels);
        Windows {
            pooling,
            input: &input,
            channels,
            taps: &taps,
            width,
        }
        .unpool(&gradient, &mut of_input);
        of_input
    });
    Packed::new(output, layout)
}
