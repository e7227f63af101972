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

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn step(
        &mut self,
        network: &mut Network,
        of_weights: &[f32],
        terms: &[Term],
        of_vectors: &Matrix,
    ) {
        self.steps += 1;
        self.move_weights(&mut network.weights, of_weights);
        if !terms.is_empty() {
            self.move_rows(&mut network.table, terms, of_vectors);
        }
    }

    /// The learning rate, corrected for the mean square's start at zero.
    fn rate(&self) -> f64 {
        self.settings.learning_rate * (1.0 - self.settings.beta2.powf(self.steps as f64)).sqrt()
    }

    fn move_weights(&mut self, weights: &mut [f32], gradients: &[f32]) {
        let Adam {
            beta1,
            beta2,
            epsilon,
            ..
        } = self.settings;
        let rate = (self.rate() / (1.0 - beta1.powf(self.steps as f64))) as f32;
        let (gain1, gain2, epsilon) = ((1.0 - beta1) as f32, (1.0 - beta2) as f32, epsilon as f32);
        let size = weights
            .len()
            .div_ceil(threads_for(4 * weights.len()))
            .next_multiple_of(16);
        let parts = (
            weights.par_chunks_mut(size),
            self.means.par_chunks_mut(size),
            self.squares.par_chunks_mut(size),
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
                            *mean = flush(*mean + gain1 * (gradient - *mean));
                            *square = flush(*square + gain2 * (gradient * gradient - *square));
                            *weight -= rate * *mean / (square.sqrt() + epsilon);
                        }
                    },
                );
            });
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
        let rate = (self.rate() * embedding_rate) as f32;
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

#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
