//! Batch normalisation of each channel over all positions, the padded ones too.

use super::packed::Packed;
use super::{Mode, Pass, Slot};
use crate::kernel::{Matrix, vector};

/// Keras's.
pub(crate) const EPSILON: f32 = 1e-3;

#[derive(Debug, Clone)]
pub(crate) struct Normalisation {
    pub scale: Slot,
    pub shift: Slot,
    pub mean: Slot,
    pub variance: Slot,
}

/// Each channel's sum and sum of squares over some positions.
pub(crate) struct Moments {
    count: f64,
    sums: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    fn of(values: &[f32], channels: usize) -> Self {
        let (mut sums, mut squares) = (vec![0.0; channels], vec![0.0; channels]);
        for row in values.chunks_exact(channels) {
            for ((sum, square), &value) in sums.iter_mut().zip(&mut squares).zip(row) {
                *sum += f64::from(value);
                *square += f64::from(value) * f64::from(value);
            }
        }
        Self {
            count: (values.len() / channels) as f64,
            sums,
            squares,
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.count += other.count;
        self.sums
            .iter_mut()
            .zip(other.sums)
            .for_each(|(sum, other)| *sum += other);
        self.squares
            .iter_mut()
            .zip(other.squares)
            .for_each(|(sum, other)| *sum += other);
        self
    }

    pub fn mean_and_variance(&self) -> (Vec<f32>, Vec<f32>) {
        let channel = |(sum, squares): (&f64, &f64)| {
            let mean = sum / self.count;
            (
                mean as f32,
                vector::relu((squares / self.count - mean * mean) as f32),
            )
        };
        self.sums.iter().zip(&self.squares).map(channel).unzip()
    }
}

impl Normalisation {
    pub fn forward<'a>(&'a self, input: Packed, pass: &mut Pass<'a>) -> Packed {
        let (weights, channels) = (pass.weights, input.values.columns);
        let training = pass.mode != Mode::Predict;
        let (mut standard, layout) = if training {
            input.unpack(pass)
        } else {
            input.join(1, pass)
        };
        let (mean, variance) = if training {
            pass.moments
                .insert(Moments::of(&standard[channels..], channels))
                .mean_and_variance()
        } else {
            (
                self.mean.of(weights).to_vec(),
                self.variance.of(weights).to_vec(),
            )
        };
        let inverse: Vec<f32> = variance
            .iter()
            .map(|v| 1.0 / (v + EPSILON).sqrt())
            .collect();
        let (scale, shift) = (self.scale.of(weights), self.shift.of(weights));

        let mut output = Matrix::scratch(standard.rows, channels);
        for (row, out) in standard
            .chunks_exact_mut(channels)
            .zip(output.chunks_exact_mut(channels))
        {
            for channel in 0..channels {
                row[channel] = (row[channel] - mean[channel]) * inverse[channel];
                out[channel] = row[channel] * scale[channel] + shift[channel];
            }
        }

        pass.record(move |mut gradient, of_weights| {
            let (mut of_scale, mut of_shift) = (vec![0.0; channels], vec![0.0; channels]);
            gradient.add_rows_to(&mut of_shift);
            for (gradient, row) in gradient
                .chunks_exact(channels)
                .zip(standard.chunks_exact(channels))
            {
                for channel in 0..channels {
                    of_scale[channel] += gradient[channel] * row[channel];
                }
            }
            // In training each position also moves the statistics. The padding row, which
            // unpacking left unused, is no position.
            let (skip, share) = if training {
                (1, 1.0 / (standard.rows - 1) as f32)
            } else {
                (0, 0.0)
            };
            let rows = gradient
                .chunks_exact_mut(channels)
                .zip(standard.chunks_exact(channels));
            for (gradient, row) in rows.skip(skip) {
                for channel in 0..channels {
                    let through = share * (of_shift[channel] + row[channel] * of_scale[channel]);
                    gradient[channel] =
                        (gradient[channel] - through) * scale[channel] * inverse[channel];
                }
            }
            self.scale.of_mut(of_weights).copy_from_slice(&of_scale);
            self.shift.of_mut(of_weights).copy_from_slice(&of_shift);
            gradient
        });
        Packed::new(output, layout)
    }
}
