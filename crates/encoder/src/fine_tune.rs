//! Fine-tuning a checkpoint on labelled texts.

use std::collections::BTreeSet;

use candle_core::{DType, Tensor, Var};
use candle_nn::VarBuilder;
use mashair_core::{ClassWeights, Epoch, Progress, number};
use mashair_neural::tune::{Course, Parameter, Schedule, Tunable};
use mashair_neural::{Device, Mode, Monitor, Training};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::config::WORDS;
use crate::encoder::{finite, run_means, within};
use crate::kernel::Format;
use crate::layers::Products;
use crate::model::{Batch, Model};
use crate::{Array, Checkpoint, Result};

/// The tokens whose activations are held at once: about 0.7 GB for a base model on the CPU.
const CPU_TOKENS: usize = 1280;
const DEVICE_TOKENS: usize = 4096;

/// With fewer steps than this, a model is still learning when its rate reaches zero.
const ENOUGH_STEPS: usize = 250;

/// How to fine-tune. Dropout is the checkpoint's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FineTuning {
    /// The most passes over the rows. By default 3, or up to 10 on few rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epochs: Option<usize>,
    /// The most texts in one step.
    pub batch_size: usize,
    /// The highest learning rate. By default it is 0.03 over the model's width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learning_rate: Option<f64>,
    /// The share of the steps over which the learning rate rises. It then falls to zero.
    pub warm_up: f64,
    /// The most that the length of the gradient may be.
    pub clip: f64,
    /// AdamW's decay of the linear layers' weights.
    pub weight_decay: f64,
    /// The share of the rows that is held out to choose the epoch.
    pub validation_share: f64,
    /// Stop after this many epochs that are no better than the best.
    pub patience: usize,
    /// What makes an epoch the best.
    pub monitor: Monitor,
    /// How much each class counts in the loss.
    pub class_weights: ClassWeights,
    /// Whether the products run in bf16 on a processor that has it, which is twice as fast.
    /// Weights and sums are always f32.
    pub bf16: bool,
}

impl Default for FineTuning {
    fn default() -> Self {
        Self {
            epochs: None,
            batch_size: 32,
            learning_rate: None,
            warm_up: 0.1,
            clip: 1.0,
            weight_decay: 0.01,
            validation_share: 0.1,
            patience: 2,
            monitor: Monitor::Accuracy,
            class_weights: ClassWeights::None,
            bf16: true,
        }
    }
}

/// Labelled texts.
#[derive(Debug, Clone, Copy)]
pub struct Examples<'a> {
    /// The texts.
    pub texts: &'a [&'a str],
    /// Each text's class, as a place in `classes`.
    pub labels: &'a [u32],
    /// The names of the classes.
    pub classes: &'a [String],
    /// A number for each text that its copies share, so that they are held out together. Without
    /// it, equal texts count as copies.
    pub groups: Option<&'a [u32]>,
}

/// What fine-tuning gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FineTuned {
    /// The model, with the best epoch's weights.
    pub checkpoint: Checkpoint,
    /// Every epoch that ran.
    pub history: Vec<Epoch>,
    /// The texts that chose the epoch, and that the weights never learned from.
    pub held_out: Vec<usize>,
}

impl FineTuning {
    /// Checks that each setting is in its range.
    ///
    /// # Errors
    /// When one is not.
    pub fn check(&self) -> Result<()> {
        // The trainer would name it `max_epochs`.
        if let Some(epochs @ (0 | 1001..)) = self.epochs {
            let (name, value, expected) = ("epochs", epochs.to_string(), "from 1 to 1000".into());
            return Err(mashair_neural::Error::Setting {
                name,
                value,
                expected,
            }
            .into());
        }
        self.training(1, 1).check()?;
        Ok(self.schedule().check()?)
    }

    /// Trains every weight of `base` under a new head, in rayon's current pool. On one machine's
    /// CPU, a seed gives the same weights on any number of threads.
    ///
    /// The model's tokenizer also drops Arabic vowel signs and tatweel. A text longer than the
    /// model reads at once gives one of its windows at each step.
    ///
    /// # Errors
    /// When a setting or an example is invalid, the device is missing, the loss stops being
    /// finite, or `progress` cancels.
    pub fn fit(
        &self,
        base: &Checkpoint,
        examples: &Examples,
        device: Device,
        seed: u64,
        progress: Progress,
    ) -> Result<FineTuned> {
        self.check()?;
        let products = match device {
            Device::Cpu if self.bf16 && Format::Bf16.is_fast() => Products::Learning(Format::Bf16),
            Device::Cpu => Products::Learning(Format::F32),
            _ => Products::Plain,
        };
        let (device, training) = (
            device.open()?,
            self.training(base.width(), examples.texts.len()),
        );
        let (
            Examples {
                texts,
                labels,
                classes,
                ..
            },
            schedule,
        ) = (*examples, self.schedule());
        if texts.len() != labels.len() {
            let (what, expected, found) = ("labels", texts.len(), labels.len());
            return Err(mashair_neural::Error::Count {
                what,
                expected,
                found,
            }
            .into());
        }
        let groups = examples
            .groups
            .map_or_else(|| number(texts), <[u32]>::to_vec);
        let mut course = Course::new(&training, labels, classes.len(), &groups, seed)?;

        let mut checkpoint = base.with_head(classes, seed)?;
        let mut tokenizer = base.tokenizer()?;
        tokenizer.drop_marks()?;
        tokenizer.store(&mut checkpoint.files)?;
        let windows = texts.par_iter().map(|text| tokenizer.windows(text));
        let windows = windows.collect::<Result<_>>()?;
        drop(tokenizer);
        let student = Student::new(&checkpoint, windows, products, &device)?;
        let history = course.tune(&student, &schedule, progress)?;
        student.store(&mut checkpoint)?;
        Ok(FineTuned {
            checkpoint,
            history,
            held_out: course.validation().to_vec(),
        })
    }

    fn training(&self, width: usize, texts: usize) -> Training {
        let enough = ENOUGH_STEPS
            .saturating_mul(self.batch_size)
            .div_ceil(texts.max(1));
        let epochs = self.epochs.unwrap_or(enough.clamp(3, 10));
        let mut training = Training::default();
        (training.batch_size, training.max_epochs) = (self.batch_size, epochs);
        (training.patience, training.monitor) = (self.patience, self.monitor);
        training.validation_share = self.validation_share;
        training.class_weights = self.class_weights.clone();
        training.optimizer.learning_rate = self.learning_rate.unwrap_or(0.03 / width as f64);
        training.optimizer.epsilon = 1e-8;
        training
    }

    fn schedule(&self) -> Schedule {
        Schedule {
            warm_up: Some(self.warm_up),
            clip: Some(self.clip),
            weight_decay: self.weight_decay,
        }
    }
}

/// The model in training, with its texts.
struct Student {
    model: Model,
    /// By name. The word embeddings are only the rows of `used`: the others would get no gradient,
    /// and do not decay.
    variables: Vec<(String, Var)>,
    words: Var,
    used: Vec<u32>,
    /// Each text's windows.
    texts: Vec<Vec<Vec<u32>>>,
}

impl Student {
    fn new(
        checkpoint: &Checkpoint,
        texts: Vec<Vec<Vec<u32>>>,
        products: Products,
        device: &candle_core::Device,
    ) -> Result<Self> {
        let used = Vec::from_iter(BTreeSet::from_iter(
            texts.iter().flatten().flatten().copied(),
        ));
        let rows = checkpoint.weights[WORDS].rows(&used);
        let words = Var::from_vec(rows, (used.len(), checkpoint.width()), device)?;
        let mut variables = vec![(WORDS.to_owned(), words.clone())];
        for (name, tensor) in checkpoint.tensors(device)? {
            variables.push((name, Var::from_tensor(&tensor)?));
        }
        variables.sort_by(|a, b| a.0.cmp(&b.0));
        let tensor =
            |(name, variable): &(String, Var)| (name.clone(), variable.as_tensor().clone());
        let weights =
            VarBuilder::from_tensors(variables.iter().map(tensor).collect(), DType::F32, device);
        Ok(Self {
            model: Model::new(&checkpoint.config, checkpoint.outputs(), products, weights)?,
            variables,
            words,
            used,
            texts,
        })
    }

    /// Puts the weights that it learned in `checkpoint`.
    fn store(self, checkpoint: &mut Checkpoint) -> Result<()> {
        drop(self.model);
        for (name, variable) in self.variables {
            let start = &checkpoint.weights[&name];
            let mut values = finite(variable.flatten_all()?.to_vec1()?)?;
            if name == WORDS {
                let (mut table, width) = (start.values().into_owned(), checkpoint.width());
                for (&id, row) in self.used.iter().zip(values.chunks(width)) {
                    table[id as usize * width..][..width].copy_from_slice(row);
                }
                values = table;
            }
            let array = Array::new(start.shape().to_vec(), values);
            checkpoint.weights.insert(name, array);
        }
        Ok(())
    }

    fn run(&self, ids: &[&[u32]], mode: Mode) -> candle_core::Result<Tensor> {
        let row = |id| self.used.partition_point(|&used| used < id) as u32;
        let rows = Tensor::from_iter(ids.concat().into_iter().map(row), self.words.device())?;
        let words = self.words.index_select(&rows, 0)?;
        self.model.logits(&Batch { ids, words }, mode)
    }

    fn most_tokens(&self) -> usize {
        if self.words.device().is_cpu() {
            CPU_TOKENS
        } else {
            DEVICE_TOKENS
        }
    }
}

impl Tunable for Student {
    fn parameters(&self) -> candle_core::Result<Vec<Parameter>> {
        let parameter = |(name, variable): &(String, Var)| Parameter {
            decays: variable.rank() == 2 && !name.starts_with("embeddings."),
            ..Parameter::new(name, variable)
        };
        Ok(self.variables.iter().map(parameter).collect())
    }

    fn logits(&self, rows: &[usize], mode: Mode) -> candle_core::Result<Tensor> {
        let texts = || rows.iter().map(|&row| &self.texts[row]);
        if let Mode::Train { seed } = mode {
            let mut random = fastrand::Rng::with_seed(!seed);
            let ids = texts().map(|windows| &windows[random.usize(..windows.len())][..]);
            return self.run(&ids.collect::<Vec<_>>(), mode);
        }
        let ids: Vec<&[u32]> = texts().flatten().map(Vec::as_slice).collect();
        let runs = within(&ids, self.most_tokens(), |ids| ids.len());
        let scores = runs
            .into_iter()
            .map(|ids| Ok(self.run(ids, mode)?.detach()));
        let scores = Tensor::cat(&scores.collect::<candle_core::Result<Vec<_>>>()?, 0)?;
        run_means(&scores, texts().map(Vec::len))
    }

    fn pieces<'a>(&self, rows: &'a [usize]) -> Vec<&'a [usize]> {
        within(rows, self.most_tokens(), |&row| self.texts[row][0].len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `record_pytorch.py` made these, with transformers.
    const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recorded");

    #[test]
    fn every_gradient_matches_pytorchs() -> Result<()> {
        let cpu = &candle_core::Device::Cpu;
        for family in ["bert", "xlm-roberta"] {
            let checkpoint = Checkpoint::open(format!("{RECORDED}/{family}"))?;
            let recorded = std::path::PathBuf::from(format!("{RECORDED}/{family}.gradients"));
            let expected = crate::weights::read_safetensors(&recorded)?;
            let texts = std::fs::read_to_string(format!("{RECORDED}/texts.txt")).unwrap();
            let tokenizer = checkpoint.tokenizer()?;
            let texts = texts.lines().map(|text| tokenizer.windows(text));
            let texts = texts.collect::<Result<Vec<_>>>()?;
            let rows: Vec<usize> = (0..texts.len()).collect();
            let labels = Tensor::from_iter(rows.iter().map(|&row| row as u32 % 3), cpu)?;
            for (products, tolerance) in [
                (Products::Learning(Format::F32), 1e-4),
                (Products::Plain, 1e-4),
                (Products::Learning(Format::Bf16), 0.05),
            ] {
                let student = Student::new(&checkpoint, texts.clone(), products, cpu)?;
                let ids: Vec<&[u32]> = texts.iter().map(|windows| &windows[0][..]).collect();
                let logits = student.run(&ids, Mode::Predict)?;
                let gradients = candle_nn::loss::cross_entropy(&logits, &labels)?.backward()?;
                assert_eq!(student.variables.len(), expected.len());
                for (name, variable) in &student.variables {
                    let theirs = match name.as_str() {
                        WORDS => expected[name].rows(&student.used),
                        _ => expected[name].values().into_owned(),
                    };
                    let ours = gradients
                        .get(variable)
                        .expect(name)
                        .flatten_all()?
                        .to_vec1::<f32>()?;
                    // Relative to the largest. That of the keys' bias is truly zero.
                    let size = theirs.iter().fold(0.01, |most: f32, x| most.max(x.abs()));
                    let gaps = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs());
                    let gap = gaps.fold(0.0, f32::max);
                    assert!(
                        gap < tolerance * size.min(1.0),
                        "{family} {products:?} {name}: {gap} of {size}"
                    );
                }
            }
        }
        Ok(())
    }

    #[test]
    fn gradients_under_dropout_match_finite_differences() -> Result<()> {
        let texts = ["الخدمة ممتازة جدا", "سيء", "لا يعمل التطبيق من امس"];
        let checkpoint = crate::Seeded::default()
            .checkpoint(&texts)?
            .with_head(&["a", "b"], 1)?;
        let tokenizer = checkpoint.tokenizer()?;
        let texts = texts.map(|text| tokenizer.windows(text).unwrap()).into();
        let products = Products::Learning(Format::F32);
        let student = Student::new(&checkpoint, texts, products, &candle_core::Device::Cpu)?;
        let loss = |seed| student.logits(&[0, 1, 2], Mode::Train { seed })?.sum_all();
        assert_ne!(loss(1)?.to_scalar::<f32>()?, loss(2)?.to_scalar::<f32>()?);
        let gradients = loss(1)?.backward()?;
        for (name, variable) in student.variables.iter().filter(|(_, v)| v.rank() == 2) {
            // Along the gradient, the slope is its length.
            let gradient = gradients.get(variable).expect(name);
            let length = f64::from(gradient.sqr()?.sum_all()?.to_scalar::<f32>()?).sqrt();
            let (start, mut ends) = (variable.detach().copy()?, Vec::new());
            for by in [0.02, -0.02, 0.0] {
                variable.set(&(&start + (gradient * (by / length))?)?)?;
                ends.push(f64::from(loss(1)?.to_scalar::<f32>()?));
            }
            let slope = (ends[0] - ends[1]) / 0.04;
            assert!(
                (slope / length - 1.0).abs() < 0.01,
                "{name}: {slope} and {length}"
            );
        }
        Ok(())
    }
}
