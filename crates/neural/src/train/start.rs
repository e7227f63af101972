//! A network's first weights, drawn as Keras draws them.

use fastrand::Rng;

use crate::kernel::{Matrix, vector};
use crate::plan::{Plan, Start};
use crate::{Network, NetworkConfig, Result};

const EMBEDDING_RANGE: f32 = 0.05;

impl Network {
    /// A network of random weights, to train in your own candle loop.
    ///
    /// # Errors
    /// When a setting is out of range.
    pub fn untrained(
        config: &NetworkConfig,
        class_count: usize,
        embedding_rows: usize,
        seed: u64,
    ) -> Result<Self> {
        let plan = Plan::new(config, class_count, embedding_rows)?;
        Ok(Self::start(plan, |_| true, &mut Rng::with_seed(seed)))
    }

    /// Embedding rows that training will not reach stay zero: random ones would only add noise.
    pub(super) fn start(plan: Plan, reached: impl Fn(usize) -> bool, random: &mut Rng) -> Self {
        let mut weights = Matrix::zeros(1, plan.weight_count);
        for entry in &plan.entries {
            let values = entry.slot.of_mut(&mut weights);
            match entry.start {
                Start::Constant(value) => values.fill(value),
                Start::Glorot(fans) => uniform(values, (6.0 / fans as f32).sqrt(), random),
                Start::Orthogonal => orthogonal(values, entry.shape[1], random),
                Start::ForgetBias => values[entry.shape[0] / 4..entry.shape[0] / 2].fill(1.0),
            }
        }
        let size = plan.config.embedding_size;
        let mut table = vec![0.0; plan.embedding_rows * size];
        for (row, values) in table.chunks_exact_mut(size).enumerate() {
            if reached(row) {
                uniform(values, EMBEDDING_RANGE, random);
            }
        }
        Self::new(plan, table, weights)
    }
}

fn uniform(values: &mut [f32], range: f32, random: &mut Rng) {
    values.fill_with(|| (2.0 * random.f32() - 1.0) * range);
}

/// Random rows of length 1 at right angles to each other, by Gram-Schmidt.
fn orthogonal(values: &mut [f32], columns: usize, random: &mut Rng) {
    uniform(values, 1.0, random);
    for start in (0..values.len()).step_by(columns) {
        let (done, rest) = values.split_at_mut(start);
        let row = &mut rest[..columns];
        for earlier in done.chunks_exact(columns) {
            vector::add_scaled(row, earlier, -dot(row, earlier));
        }
        let norm = dot(row, row).sqrt().max(f32::EPSILON);
        row.iter_mut().for_each(|value| *value /= norm);
    }
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    // Separate running sums let the loop vectorise.
    let mut sums = [0.0; 64];
    for (left, right) in left.chunks(sums.len()).zip(right.chunks(sums.len())) {
        for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
            *sum += left * right;
        }
    }
    sums.iter().sum()
}
