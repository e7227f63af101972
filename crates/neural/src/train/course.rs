//! The epochs of a training: the rows held out, the batches, the loss and early stopping. The
//! packed trainer and the candle trainer both follow it.

use fastrand::Rng;
use mashair_core::progress::report;
use mashair_core::{Epoch, Progress, class_sizes};

use super::history::Tally;
use super::set::{check_labels, hold_out};
use crate::{Error, Result, Training};

/// On a small set an epoch is a step or two, and patience would run out before learning begins.
const LEAST_STEPS: usize = 100;

/// Labelled rows, divided into those to learn from and those that choose the epoch.
#[derive(Debug)]
pub struct Course<'a> {
    pub(crate) settings: &'a Training,
    pub(crate) seed: u64,
    pub(crate) random: Rng,
    labels: &'a [u32],
    class_weights: Vec<f32>,
    training: Vec<usize>,
    validation: Vec<usize>,
}

/// What a course trains.
pub(crate) trait Learner {
    type Weights;

    fn step(&mut self, step: Step) -> Result<()>;
    /// Readies the model to predict, after an epoch.
    fn settle(&mut self, _course: &mut Course) {}
    fn logits(&self, rows: &[usize]) -> Result<Vec<f32>>;
    fn weights(&self) -> Result<Self::Weights>;
    fn restore(&mut self, weights: Self::Weights) -> Result<()>;
}

pub(crate) struct Step<'a> {
    pub batch: &'a [usize],
    /// For dropout.
    pub seed: u64,
    /// The share of all the steps that is done, at the middle of this one.
    pub done: f64,
    course: &'a Course<'a>,
    tally: &'a mut Tally,
    epoch: usize,
}

impl Step<'_> {
    /// Counts some of the batch's rows, and turns their logits into the gradient of its mean loss.
    pub fn loss(&mut self, logits: &mut [f32], rows: &[usize]) -> Result<()> {
        self.course
            .count(self.tally, logits, rows, self.batch.len(), self.epoch)
    }
}

impl<'a> Course<'a> {
    /// `groups` has a number for each row that its copies share, and keeps them on one side.
    ///
    /// # Errors
    /// When a setting is invalid, there are no rows, or a label is not below `class_count`.
    pub fn new(
        settings: &'a Training,
        labels: &'a [u32],
        class_count: usize,
        groups: &[u32],
        seed: u64,
    ) -> Result<Self> {
        settings.check()?;
        check_labels(labels, class_count, groups)?;
        let sizes = class_sizes(labels, class_count);
        let weights = settings
            .class_weights
            .of_sizes(&sizes)
            .ok_or(Error::Count {
                what: "class weights",
                expected: class_count,
                found: settings.class_weights.listed().len(),
            })?;
        let mut random = Rng::with_seed(seed);
        let (training, validation) = match settings.epochs {
            Some(_) => ((0..labels.len()).collect(), Vec::new()),
            None => hold_out(
                labels,
                &sizes,
                groups,
                settings.validation_share,
                &mut random,
            ),
        };
        Ok(Self {
            class_weights: weights.into_iter().map(|weight| weight as f32).collect(),
            settings,
            seed,
            random,
            labels,
            training,
            validation,
        })
    }

    /// The rows to learn from.
    pub fn training(&self) -> &[usize] {
        &self.training
    }

    /// The rows that choose the epoch. There are none if too few would be, or `epochs` is set.
    pub fn validation(&self) -> &[usize] {
        &self.validation
    }

    /// Leaves `learner` with the weights of its best epoch.
    pub(crate) fn run(
        &mut self,
        learner: &mut impl Learner,
        progress: Progress,
    ) -> Result<Vec<Epoch>> {
        let settings = self.settings;
        let epochs = settings.epochs.unwrap_or(settings.max_epochs);
        let texts = self.training.len();
        let steps = texts.div_ceil(settings.batch_size);
        let (mut history, mut best, mut kept) = (Vec::<Epoch>::new(), 0, None);
        for epoch in 1..=epochs {
            self.random.shuffle(&mut self.training);
            let mut tally = Tally::default();
            for step in 0..steps {
                let before = ((epoch - 1) * steps + step) as f64;
                report(progress, before / (epochs * steps) as f64)?;
                learner.step(Step {
                    seed: self.random.u64(..),
                    // Equal batches: a last one of a few texts would take a full step in a noisy
                    // direction.
                    batch: &self.training[step * texts / steps..(step + 1) * texts / steps],
                    done: (before + 0.5) / (epochs * steps) as f64,
                    course: self,
                    tally: &mut tally,
                    epoch,
                })?;
            }
            if epoch == epochs || !self.validation.is_empty() {
                learner.settle(self);
            }
            let held_out = self.validate(learner, epoch)?;
            history.push(Epoch {
                epoch,
                train_loss: tally.loss(),
                train_accuracy: tally.accuracy(),
                validation_loss: held_out.as_ref().map(Tally::loss),
                validation_accuracy: held_out.as_ref().map(Tally::accuracy),
                best: false,
            });
            let at = epoch - 1;
            if at == 0
                || held_out.is_none()
                || settings.monitor.prefers(&history[at], &history[best])
            {
                (best, kept) = (at, None);
                if held_out.is_some() && epoch < epochs {
                    kept.replace(learner.weights()?);
                }
            } else if at - best >= settings.patience && epoch * steps >= LEAST_STEPS {
                break;
            }
        }
        history[best].best = true;
        kept.map_or(Ok(()), |weights| learner.restore(weights))?;
        report(progress, 1.0)?;
        Ok(history)
    }

    fn validate(&self, learner: &impl Learner, epoch: usize) -> Result<Option<Tally>> {
        let (rows, mut tally) = (&self.validation, Tally::default());
        if rows.is_empty() {
            return Ok(None);
        }
        self.count(
            &mut tally,
            &mut learner.logits(rows)?,
            rows,
            rows.len(),
            epoch,
        )?;
        Ok(Some(tally))
    }

    fn count(
        &self,
        tally: &mut Tally,
        logits: &mut [f32],
        rows: &[usize],
        batch: usize,
        epoch: usize,
    ) -> Result<()> {
        tally.add(logits, rows, batch, self.labels, &self.class_weights);
        let finite = tally.loss().is_finite();
        finite.then_some(()).ok_or(Error::Diverged { epoch })
    }
}
