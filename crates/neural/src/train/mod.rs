//! The trainer.
//!
//! It calls the kernels' backward steps itself. candle's `backward` would make the embedding's
//! gradient dense, and sums gradients on a spinning thread pool of its own, which fights with folds
//! that run in rayon's.

mod adam;
mod history;
mod set;
mod start;

use adam::Optimiser;
use fastrand::Rng;
use history::Tally;
pub use history::Trained;
use mashair_core::progress::report;
use mashair_core::{Epoch, Progress};
pub(crate) use set::hold_out;
pub use set::{Pretrained, TrainingSet};

use crate::kernel::Matrix;
use crate::layers::embedding::Lookup;
use crate::layers::normalisation::Moments;
use crate::layers::{Layer, Mode, Pass};
use crate::network::all_finite;
use crate::plan::Plan;
use crate::{Error, Network, NetworkConfig, Result};

/// On a small set an epoch is a step or two, and patience would run out before learning begins.
const LEAST_STEPS: u64 = 100;
/// The texts that batch normalisation's statistics are measured on.
const STATISTICS_TEXTS: usize = 256;

impl NetworkConfig {
    /// Trains a network in rayon's current pool. The same seed gives the same weights on any number
    /// of threads. `progress` gets the fraction done before each step, and can cancel.
    ///
    /// # Errors
    /// When a setting or the set is invalid, the loss stops being finite, or `progress` cancels.
    pub fn fit(&self, set: &TrainingSet, seed: u64, progress: Progress) -> Result<Trained> {
        let plan = Plan::new(self, set.class_count, set.embedding_rows)?;
        self.training.check()?;
        set.check(self.embedding_size)?;
        plan.check_batch(self.training.batch_size.min(set.labels.len()))?;
        // Inside the pool this thread takes its share of each loop instead of sleeping through it.
        rayon::scope(|_| Trainer::new(plan, set, seed)?.run(progress))
    }
}

struct Trainer<'a> {
    set: &'a TrainingSet<'a>,
    training: Vec<usize>,
    validation: Vec<usize>,
    class_weights: Vec<f32>,
    network: Network,
    gradients: Matrix,
    optimiser: Optimiser,
    random: Rng,
}

impl<'a> Trainer<'a> {
    fn new(plan: Plan, set: &'a TrainingSet<'a>, seed: u64) -> Result<Self> {
        let mut random = Rng::with_seed(seed);
        let NetworkConfig {
            training: settings,
            length,
            embedding_size: size,
            ..
        } = plan.config.clone();
        let class_weights = set.class_weights(&settings.class_weights)?;
        let (training, validation) = match settings.epochs {
            Some(_) => ((0..set.labels.len()).collect(), Vec::new()),
            None => hold_out(
                set.labels,
                &set.groups(),
                settings.validation_share,
                &mut random,
            ),
        };

        let mut reached = vec![false; set.embedding_rows];
        for &(row, _) in training
            .iter()
            .flat_map(|&text| set.sequences.pairs(text, length))
        {
            reached[row as usize] = true;
        }
        let mut network = Network::start(plan, |row| reached[row], &mut random);
        let mut frozen = vec![false; set.embedding_rows];
        if let Some(given) = set.pretrained {
            for (&row, vector) in given.rows.iter().zip(given.vectors.chunks_exact(size)) {
                network.table[row as usize * size..][..size].copy_from_slice(vector);
                frozen[row as usize] = given.frozen;
            }
        }
        Ok(Self {
            gradients: Matrix::zeros(1, network.weights.len()),
            optimiser: Optimiser::new(&network, frozen),
            set,
            training,
            validation,
            class_weights,
            network,
            random,
        })
    }

    fn run(mut self, progress: Progress) -> Result<Trained> {
        let settings = self.network.config().training.clone();
        let epochs = settings.epochs.unwrap_or(settings.max_epochs);
        let mut history: Vec<Epoch> = Vec::new();
        let mut best: Option<(usize, Network)> = None;
        for index in 0..epochs {
            let epoch = index + 1;
            let trained = self.train_epoch(epoch, &|done| {
                progress((index as f64 + done) / epochs as f64)
            })?;
            if epoch == epochs || !self.validation.is_empty() {
                self.measure_statistics();
            }
            let held_out = self.validate();
            if held_out
                .as_ref()
                .is_some_and(|tally| !tally.loss().is_finite())
            {
                return Err(Error::Diverged { epoch });
            }
            history.push(Epoch {
                epoch,
                train_loss: trained.loss(),
                train_accuracy: trained.accuracy(),
                validation_loss: held_out.as_ref().map(Tally::loss),
                validation_accuracy: held_out.as_ref().map(Tally::accuracy),
                best: false,
            });
            match &mut best {
                _ if held_out.is_none() => {}
                None => best = Some((index, self.network.clone())),
                Some((at, kept)) if settings.monitor.prefers(&history[index], &history[*at]) => {
                    *at = index;
                    kept.table.copy_from_slice(&self.network.table);
                    kept.weights.copy_from_slice(&self.network.weights);
                }
                Some((at, _)) => {
                    if index - *at >= settings.patience && self.optimiser.steps() >= LEAST_STEPS {
                        break;
                    }
                }
            }
        }

        let (at, network) = best.unwrap_or((history.len() - 1, self.network));
        history[at].best = true;
        if !all_finite(&network.table) || !all_finite(&network.weights) {
            return Err(Error::Diverged { epoch: at + 1 });
        }
        report(progress, 1.0)?;
        Ok(Trained { network, history })
    }

    fn train_epoch(&mut self, epoch: usize, progress: Progress) -> Result<Tally> {
        self.random.shuffle(&mut self.training);
        let texts = self.training.len();
        let steps = texts.div_ceil(self.network.config().training.batch_size);
        let mut tally = Tally::default();
        for step in 0..steps {
            report(progress, step as f64 / steps as f64)?;
            // Equal batches: a last one of a few texts would take a full step in a noisy direction.
            let batch = &self.training[step * texts / steps..(step + 1) * texts / steps];
            let mode = Mode::Train {
                seed: self.random.u64(..),
            };
            let Network {
                plan,
                table,
                weights,
                ..
            } = &self.network;
            let lookup = Lookup::new(&plan.config, self.set.sequences, batch, mode);
            let mut pass = Pass::recording(weights, mode);
            let mut logits = pass.forward(&plan.layers, &lookup, table);
            tally.add(&mut logits, batch, self.set.labels, &self.class_weights);
            if !tally.loss().is_finite() {
                return Err(Error::Diverged { epoch });
            }
            let of_vectors = pass.backward(&logits, plan.class_count, &mut self.gradients);
            self.optimiser.step(
                &mut self.network,
                &self.gradients,
                &lookup.terms(),
                &of_vectors,
            );
        }
        Ok(tally)
    }

    /// Measures batch normalisation's statistics under the present weights. A moving average would
    /// still hold its starting values, and stale ones, after a short training.
    fn measure_statistics(&mut self) {
        let Network {
            plan,
            table,
            weights,
            ..
        } = &mut self.network;
        for layer in &plan.layers {
            let Layer::Normalisation(normalisation) = layer else {
                continue;
            };
            let sample = &self.training[..self.training.len().min(STATISTICS_TEXTS)];
            let moments = sample
                .chunks(plan.config.training.batch_size)
                .filter_map(|batch| {
                    // With dropout on, as the layers above have always seen it.
                    let mode = Mode::Train {
                        seed: self.random.u64(..),
                    };
                    let lookup = Lookup::new(&plan.config, self.set.sequences, batch, mode);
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

    fn validate(&self) -> Option<Tally> {
        if self.validation.is_empty() {
            return None;
        }
        let mut logits = self
            .network
            .logits_of(self.set.sequences, &self.validation, &[]);
        let mut tally = Tally::default();
        tally.add(
            &mut logits,
            &self.validation,
            self.set.labels,
            &self.class_weights,
        );
        Some(tally)
    }
}
