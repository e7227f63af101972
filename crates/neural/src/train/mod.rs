//! The packed trainer, for the networks on a CPU.
//!
//! It calls the kernels' backward steps itself. candle's `backward` would make the embedding's
//! gradient dense, and sums gradients on a spinning thread pool of its own, which fights with folds
//! that run in rayon's.

mod adam;
mod course;
mod history;
mod set;
mod start;

pub(crate) use adam::Move;
use adam::Optimiser;
pub use course::Course;
pub(crate) use course::{Learner, Step};
pub use history::Trained;
use mashair_core::Progress;
pub use set::{Pretrained, TrainingSet};

use crate::kernel::Matrix;
use crate::layers::embedding::Lookup;
use crate::layers::normalisation::Moments;
use crate::layers::{Layer, Mode, Pass};
use crate::network::all_finite;
use crate::plan::Plan;
use crate::{Error, Network, NetworkConfig, Result, Sequences};

/// The texts that batch normalisation's statistics are measured on.
const STATISTICS_TEXTS: usize = 256;

impl NetworkConfig {
    /// Trains a network in rayon's current pool. The same seed gives the same weights on any number
    /// of threads. `progress` gets the fraction done before each step, and can cancel.
    ///
    /// # Errors
    /// When a setting or the set is invalid, the loss stops being finite, or `progress` cancels.
    pub fn fit(&self, set: &TrainingSet, seed: u64, progress: Progress) -> Result<Trained> {
        let (mut course, network, frozen) = self.start(set, seed)?;
        let mut trainer = Trainer {
            sequences: set.sequences,
            gradients: Matrix::zeros(1, network.weights.len()),
            optimiser: Optimiser::new(&network, frozen),
            network,
        };
        // Inside the pool this thread takes its share of each loop instead of sleeping through it.
        let history = rayon::scope(|_| course.run(&mut trainer, progress))?;
        let network = trainer.network;
        if !all_finite(&network.table) || !all_finite(&network.weights) {
            let epoch = history.iter().find(|e| e.best).map_or(1, |e| e.epoch);
            return Err(Error::Diverged { epoch });
        }
        Ok(Trained { network, history })
    }

    /// The course, the untrained network, and which of its embedding's rows are frozen.
    pub(crate) fn start<'a>(
        &'a self,
        set: &TrainingSet<'a>,
        seed: u64,
    ) -> Result<(Course<'a>, Network, Vec<bool>)> {
        let plan = Plan::new(self, set.class_count, set.embedding_rows)?;
        let size = self.embedding_size;
        set.check(size)?;
        let mut course = Course::new(
            &self.training,
            set.labels,
            set.class_count,
            &set.groups(),
            seed,
        )?;
        plan.check_batch(self.training.batch_size.min(set.labels.len()))?;

        let mut reached = vec![false; set.embedding_rows];
        let pairs = |&text: &usize| set.sequences.pairs(text, self.length);
        for &(row, _) in course.training().iter().flat_map(pairs) {
            reached[row as usize] = true;
        }
        let mut network = Network::start(plan, |row| reached[row], &mut course.random);
        let mut frozen = vec![false; set.embedding_rows];
        if let Some(given) = set.pretrained {
            for (&row, vector) in given.rows.iter().zip(given.vectors.chunks_exact(size)) {
                network.table[row as usize * size..][..size].copy_from_slice(vector);
                frozen[row as usize] = given.frozen;
            }
        }
        Ok((course, network, frozen))
    }
}

struct Trainer<'a> {
    sequences: &'a Sequences,
    network: Network,
    gradients: Matrix,
    optimiser: Optimiser,
}

impl Learner for Trainer<'_> {
    type Weights = Network;

    fn step(&mut self, mut step: Step) -> Result<()> {
        let (network, mode) = (&self.network, Mode::Train { seed: step.seed });
        let lookup = Lookup::new(network.config(), self.sequences, step.batch, mode);
        let mut pass = Pass::recording(&network.weights, mode);
        let mut logits = pass.forward(&network.plan.layers, &lookup, &network.table);
        step.loss(&mut logits, step.batch)?;
        let of_vectors = pass.backward(&logits, network.class_count(), &mut self.gradients);
        self.optimiser.step(
            &mut self.network,
            &self.gradients,
            &lookup.terms(),
            &of_vectors,
        );
        Ok(())
    }

    fn settle(&mut self, course: &mut Course) {
        self.network.measure_statistics(self.sequences, course);
    }

    fn logits(&self, rows: &[usize]) -> Result<Vec<f32>> {
        Ok(self.network.logits_of(self.sequences, rows, &[]))
    }

    fn weights(&self) -> Result<Network> {
        Ok(self.network.clone())
    }

    fn restore(&mut self, network: Network) -> Result<()> {
        self.network = network;
        Ok(())
    }
}

impl Network {
    /// Measures batch normalisation's statistics under the present weights. A moving average would
    /// still hold its starting values, and stale ones, after a short training.
    pub(crate) fn measure_statistics(&mut self, sequences: &Sequences, course: &mut Course) {
        let Self {
            plan,
            table,
            weights,
            ..
        } = self;
        for layer in &plan.layers {
            let Layer::Normalisation(normalisation) = layer else {
                continue;
            };
            let sample: Vec<usize> = course
                .training()
                .iter()
                .copied()
                .take(STATISTICS_TEXTS)
                .collect();
            let moments = sample
                .chunks(plan.config.training.batch_size)
                .filter_map(|batch| {
                    // With dropout on, as the layers above have always seen it.
                    let mode = Mode::Train {
                        seed: course.random.u64(..),
                    };
                    let lookup = Lookup::new(&plan.config, sequences, batch, mode);
                    let mut pass = Pass::new(weights, mode);
                    pass.forward(&plan.layers, &lookup, table);
                    pass.moments
                });
            if let Some(moments) = moments.reduce(Moments::merge) {
                let (mean, variance) = moments.mean_and_variance();
                normalisation.mean.of_mut(weights).copy_from_slice(&mean);
                normalisation
                    .variance
                    .of_mut(weights)
                    .copy_from_slice(&variance);
            }
        }
    }
}
