//! Adam, in one pass over the weights and over just the embedding rows that a batch used.

use rayon::prelude::*;

use crate::kernel::vector::vectorised;
use crate::kernel::{Matrix, threads_for};
use crate::layers::embedding::{Term, for_row_gradients};
use crate::{Adam, Network};

/// A unit with no gradient decays towards subnormal numbers, which many processors are slow on.
const NEGLIGIBLE: f32 = 1e-30;

pub(super) struct Optimiser {
    settings: Adam,
    steps: u64,
    means: Matrix,
    squares: Matrix,
    table_squares: Vec<f32>,
    /// The step that last used each embedding row.
    last_used: Vec<u64>,
    frozen: Vec<bool>,
}

impl Optimiser {
    pub fn new(network: &Network, frozen: Vec<bool>) -> Self {
        Self {
            settings: network.config().training.optimizer,
            steps: 0,
            means: Matrix::zeros(1, network.weights.len()),
            squares: Matrix::zeros(1, network.weights.len()),
            table_squares: vec![0.0; network.table.len()],
            last_used: vec![0; frozen.len()],
            frozen,
        }
    }

    pub fn step(
        &mut self,
        network: &mut Network,
        of_weights: &[f32],
        terms: &[Term],
        of_vectors: &Matrix,
    ) {
        self.steps += 1;
        let step = Move::new(&self.settings, self.steps);
        step.apply(
            &mut network.weights,
            &mut self.means,
            &mut self.squares,
            of_weights,
        );
        if !terms.is_empty() {
            self.move_rows(&mut network.table, terms, of_vectors);
        }
    }

    /// Dense Adam would spread a rare row's move over the following steps, through its momentum.
    /// The row takes that whole move at once instead, and its mean square catches up on the decay
    /// that it missed. The usual lazy Adam keeps only the first tenth of the move.
    fn move_rows(&mut self, table: &mut [f32], terms: &[Term], of_vectors: &Matrix) {
        let Adam {
            beta2,
            epsilon,
            embedding_rate,
            ..
        } = self.settings;
        let rate = (rate(&self.settings, self.steps) * embedding_rate) as f32;
        let (gain, epsilon) = ((1.0 - beta2) as f32, epsilon as f32);
        let (size, now, frozen) = (of_vectors.columns, self.steps, &self.frozen);
        // More parts than threads, since common rows tend to lie together.
        let parts = 8 * threads_for(4 * terms.len() * size) - 7;
        let rows = frozen.len().div_ceil(parts);
        let parts = (
            table.par_chunks_mut(rows * size),
            self.table_squares.par_chunks_mut(rows * size),
            self.last_used.par_chunks_mut(rows),
        );
        parts
            .into_par_iter()
            .enumerate()
            .for_each(|(part, (table, squares, last_used))| {
                let first = part * rows;
                let from = |row| terms.partition_point(|term| (term.row as usize) < row);
                for_row_gradients(
                    &terms[from(first)..from(first + rows)],
                    of_vectors,
                    |row, gradients| {
                        if frozen[row] {
                            return;
                        }
                        let row = row - first;
                        let idle = now - std::mem::replace(&mut last_used[row], now);
                        let decay = (beta2 as f32).powf(idle as f32);
                        let (weights, squares) =
                            (&mut table[row * size..][..size], &mut squares[row * size..]);
                        vectorised(
                            #[inline(always)]
                            move || {
                                for ((weight, square), &gradient) in
                                    weights.iter_mut().zip(squares).zip(gradients)
                                {
                                    *square = flush(decay * *square + gain * gradient * gradient);
                                    *weight -= rate * gradient / (square.sqrt() + epsilon);
                                }
                            },
                        );
                    },
                );
            });
    }
}

/// The learning rate, corrected for the mean square's start at zero.
fn rate(settings: &Adam, steps: u64) -> f64 {
    settings.learning_rate * (1.0 - settings.beta2.powf(steps as f64)).sqrt()
}

/// The factors of one step of dense Adam.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub rate: f32,
    pub gain1: f32,
    pub gain2: f32,
    pub epsilon: f32,
    /// On the gradient, to clip it.
    pub scale: f32,
    /// On the weight, to decay it.
    pub keep: f32,
}

impl Move {
    pub fn new(settings: &Adam, steps: u64) -> Self {
        Self {
            rate: (rate(settings, steps) / (1.0 - settings.beta1.powf(steps as f64))) as f32,
            gain1: (1.0 - settings.beta1) as f32,
            gain2: (1.0 - settings.beta2) as f32,
            epsilon: settings.epsilon as f32,
            scale: 1.0,
            keep: 1.0,
        }
    }

    pub fn apply(
        self,
        weights: &mut [f32],
        means: &mut [f32],
        squares: &mut [f32],
        gradients: &[f32],
    ) {
        let size = weights
            .len()
            .div_ceil(threads_for(4 * weights.len()))
            .next_multiple_of(16);
        let parts = (
            weights.par_chunks_mut(size),
            means.par_chunks_mut(size),
            squares.par_chunks_mut(size),
            gradients.par_chunks(size),
        );
        parts
            .into_par_iter()
            .for_each(|(weights, means, squares, gradients)| {
                vectorised(
                    #[inline(always)]
                    move || {
                        let moments = means.iter_mut().zip(squares);
                        for ((weight, &gradient), (mean, square)) in
                            weights.iter_mut().zip(gradients).zip(moments)
                        {
                            let gradient = gradient * self.scale;
                            *mean = flush(*mean + self.gain1 * (gradient - *mean));
                            *square = flush(*square + self.gain2 * (gradient * gradient - *square));
                            let change = self.rate * *mean / (square.sqrt() + self.epsilon);
                            *weight = *weight * self.keep - change;
                        }
                    },
                );
            });
    }
}

#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
