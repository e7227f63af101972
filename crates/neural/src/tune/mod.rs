//! The trainer for candle models, on any device: encoders, and the networks on a GPU.
//!
//! ```
//! use mashair_neural::candle_core::{DType, Device, Result, Tensor, Var};
//! use mashair_neural::tune::{Course, Parameter, Schedule, Tunable};
//! use mashair_neural::{Mode, Training, no_progress};
//!
//! /// Learns two scores for each row by heart.
//! struct Table(Var);
//!
//! impl Tunable for Table {
//!     fn parameters(&self) -> Result<Vec<Parameter>> {
//!         Ok(vec![Parameter::new("table", &self.0)])
//!     }
//!
//!     fn logits(&self, rows: &[usize], _: Mode) -> Result<Tensor> {
//!         let rows = Tensor::from_iter(rows.iter().map(|&row| row as u32), &Device::Cpu)?;
//!         self.0.index_select(&rows, 0)
//!     }
//! }
//!
//! let model = Table(Var::zeros((3, 2), DType::F32, &Device::Cpu)?);
//! let training = Training::default();
//! let mut course = Course::new(&training, &[0, 1, 1], 2, &[0, 1, 2], 7)?;
//! let history = course.tune(&model, &Schedule::default(), &no_progress)?;
//! assert_eq!(history.last().map(|epoch| epoch.train_accuracy), Some(1.0));
//! # Ok::<(), mashair_neural::Error>(())
//! ```

mod adamw;
mod network;

use adamw::AdamW;
use candle_core::backprop::GradStore;
use candle_core::{Device, Tensor, Var};
use candle_nn::Optimizer;
use mashair_core::{Epoch, Progress};
use serde::{Deserialize, Serialize};

use crate::config::within;
pub use crate::train::Course;
use crate::train::{Learner, Step};
use crate::{Mode, Result};

/// A classifier whose weights are candle variables, with the rows that it learns from.
pub trait Tunable: Sync {
    /// Its variables, all `f32` and on one device.
    fn parameters(&self) -> candle_core::Result<Vec<Parameter>>;

    /// The scores of some of its rows, as rows by classes.
    fn logits(&self, rows: &[usize], mode: Mode) -> candle_core::Result<Tensor>;

    /// Cuts a batch into pieces that fit in memory. Their gradients are summed.
    fn pieces<'a>(&self, rows: &'a [usize]) -> Vec<&'a [usize]> {
        vec![rows]
    }
}

/// A variable, and how it learns.
#[derive(Debug, Clone)]
pub struct Parameter {
    /// For errors.
    pub name: String,
    /// The variable.
    pub variable: Var,
    /// Its multiple of the learning rate. At zero it needs no gradient; any other variable that
    /// gets none is an error.
    pub rate: f64,
    /// Whether it has Adam's momentum.
    pub momentum: bool,
    /// Whether weight decay applies to it.
    pub decays: bool,
    /// What its gradient is multiplied by, to freeze a part of it.
    pub mask: Option<Tensor>,
}

impl Parameter {
    /// At the full rate, with momentum and no decay.
    pub fn new(name: &str, variable: &Var) -> Self {
        Self {
            name: name.to_owned(),
            variable: variable.clone(),
            rate: 1.0,
            momentum: true,
            decays: false,
            mask: None,
        }
    }
}

/// What fine-tuning adds to plain Adam. The default adds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The share of the steps over which the learning rate rises from zero. It then falls in a
    /// line, to zero after the last epoch. Without it the rate is constant.
    pub warm_up: Option<f64>,
    /// The most that the length of the whole gradient may be.
    pub clip: Option<f64>,
    /// AdamW's decay of the weights.
    pub weight_decay: f64,
}

impl Schedule {
    /// Checks that each setting is in its range.
    ///
    /// # Errors
    /// When one is not.
    pub fn check(&self) -> Result<()> {
        within("warm_up", self.warm_up.unwrap_or(0.0), 0.0..=0.9)?;
        within("clip", self.clip.unwrap_or(1.0), 1e-6..=1e6)?;
        within("weight_decay", self.weight_decay, 0.0..=1.0)
    }

    /// The share of the learning rate when this share of the steps is done.
    fn rate(&self, done: f64) -> f64 {
        match self.warm_up {
            None => 1.0,
            Some(rise) if done < rise => done / rise,
            Some(rise) => (1.0 - done) / (1.0 - rise),
        }
    }
}

impl Course<'_> {
    /// Trains `model` with AdamW, and leaves it with the weights of its best epoch.
    ///
    /// # Errors
    /// When a setting is invalid, the loss stops being finite, or `progress` cancels.
    pub fn tune(
        &mut self,
        model: &impl Tunable,
        schedule: &Schedule,
        progress: Progress,
    ) -> Result<Vec<Epoch>> {
        schedule.check()?;
        let mut tuner = Tuner {
            optimiser: AdamW::with(model.parameters()?, (self.settings.optimizer, *schedule))?,
            learning_rate: self.settings.optimizer.learning_rate,
            batch_size: self.settings.batch_size,
            schedule,
            model,
        };
        let variable = tuner.optimiser.variables().next();
        if let Some(gpu) = variable
            .map(|v| v.device())
            .filter(|device| !device.is_cpu())
        {
            gpu.set_seed(self.seed)?;
        }
        // Inside the pool this thread takes its share of each loop instead of sleeping through it.
        rayon::scope(|_| self.run(&mut tuner, progress))
    }
}

struct Tuner<'a, T> {
    model: &'a T,
    optimiser: AdamW,
    schedule: &'a Schedule,
    learning_rate: f64,
    batch_size: usize,
}

impl<T: Tunable> Learner for Tuner<'_, T> {
    type Weights = Vec<Tensor>;

    fn step(&mut self, mut step: Step) -> Result<()> {
        let mut gradients = GradStore::default();
        for (number, rows) in self.model.pieces(step.batch).into_iter().enumerate() {
            let seed = step.seed.wrapping_add(number as u64);
            let logits = self.model.logits(rows, Mode::Train { seed })?;
            let mut of_logits = logits.flatten_all()?.to_vec1()?;
            step.loss(&mut of_logits, rows)?;
            let of_logits = Tensor::from_vec(of_logits, logits.shape(), logits.device())?;
            let mut found = (logits * of_logits)?.sum_all()?.backward()?;
            // One at a time, so that there are never three sets of gradients.
            for variable in self.optimiser.variables() {
                let sum = match (found.remove(variable), gradients.remove(variable)) {
                    (Some(new), Some(old)) => Some((new.detach() + old)?),
                    (new, old) => new.map(|new| new.detach()).or(old),
                };
                sum.map(|sum| gradients.insert(variable, sum));
            }
        }
        let rate = self.learning_rate * self.schedule.rate(step.done);
        self.optimiser.set_learning_rate(rate);
        Ok(self.optimiser.step(&gradients)?)
    }

    fn logits(&self, rows: &[usize]) -> Result<Vec<f32>> {
        let mut logits = Vec::new();
        let batches = rows.chunks(self.batch_size);
        for rows in batches.flat_map(|batch| self.model.pieces(batch)) {
            let scores = self.model.logits(rows, Mode::Predict)?;
            logits.extend(scores.flatten_all()?.to_vec1::<f32>()?);
        }
        Ok(logits)
    }

    fn weights(&self) -> Result<Vec<Tensor>> {
        let copy = |variable: &Var| variable.detach().copy()?.to_device(&Device::Cpu);
        let copies = self.optimiser.variables().map(copy);
        Ok(copies.collect::<candle_core::Result<_>>()?)
    }

    fn restore(&mut self, weights: Vec<Tensor>) -> Result<()> {
        for (variable, kept) in self.optimiser.variables().zip(weights) {
            variable.set(&kept.to_device(variable.device())?)?;
        }
        Ok(())
    }
}
