//! Running a checkpoint on texts.

use candle_core::{DType, Tensor};
use candle_nn::VarBuilder;
use mashair_neural::{Device, Mode};
use rayon::prelude::*;

use crate::config::WORDS;
use crate::kernel::Format;
use crate::layers::{Noise, Products};
use crate::model::{Batch, Model, Wanted};
use crate::{Array, Checkpoint, Error, Precision, Result, Tokenizer};

/// Enough tokens to repay reading the weights, and few enough to stay in a core's cache.
const CPU_TOKENS: usize = 384;
const DEVICE_TOKENS: usize = 16_384;

/// What int8's scales are measured on: model-written messages, in several dialects and moods.
const SAMPLE: [&str; 8] = [
    "الخدمة ممتازة والموظفين محترمين، شكرا لكم 😍",
    "التطبيق ما يفتح من امس وخدمة العملاء ما ترد!!",
    "متى يفتح الفرع يوم السبت؟",
    "الاكل كان وحش اوي والاوردر اتأخر ساعتين",
    "أعلنت الشركة عن أسعارها الجديدة لعام 2020 #اقتصاد",
    "@user والله مش بطال بس غالي شوي 😂",
    "service top, bravo بزاف",
    "حسبي الله",
];

/// A checkpoint that is ready to read texts. It works in rayon's current pool.
///
/// A text that is longer than the model reads at once is read in equal windows, whose results are
/// averaged. On the CPU, a text's result does not depend on the texts beside it, to the last bit.
pub struct Encoder {
    tokenizer: Tokenizer,
    model: Model,
    words: Array,
    labels: Option<usize>,
    device: candle_core::Device,
    precision: Precision,
}

impl Encoder {
    /// Puts a checkpoint on a device. With no `precision`, it is [`Precision::best`].
    ///
    /// # Errors
    /// When the device is missing or lacks the precision, or the tokenizer is damaged.
    pub fn new(
        checkpoint: &Checkpoint,
        device: Device,
        precision: Option<Precision>,
    ) -> Result<Self> {
        let precision = precision.unwrap_or_else(|| Precision::best(device));
        precision.check(device)?;
        let products = match (device, precision) {
            (Device::Cpu, Precision::F32) => Products::Fixed(Format::F32),
            (Device::Cpu, Precision::Int8) => Products::Fixed(Format::Int8),
            _ => Products::Plain,
        };
        let (device, labels) = (device.open()?, checkpoint.outputs());
        let model = || -> Result<Model> {
            let weights =
                VarBuilder::from_tensors(checkpoint.tensors(&device)?, DType::F32, &device);
            Ok(Model::new(&checkpoint.config, labels, products, weights)?)
        };
        let (tokenizer, model) = rayon::join(|| checkpoint.tokenizer(), model);
        let encoder = Self {
            tokenizer: tokenizer?,
            model: model?,
            words: checkpoint.weights[WORDS].clone(),
            labels,
            device,
            precision,
        };
        rayon::scope(|_| encoder.pack())?;
        Ok(encoder)
    }

    /// Gives every layer its first input, at which it packs its weights.
    fn pack(&self) -> Result<()> {
        let sample = if self.precision == Precision::Int8 {
            &SAMPLE[..]
        } else {
            &[""]
        };
        let windows = sample.iter().map(|text| self.tokenizer.windows(text));
        let windows = windows.collect::<Result<Vec<_>>>()?.concat();
        let ids: Vec<&[u32]> = windows.iter().map(Vec::as_slice).collect();
        let result = match self.labels {
            Some(_) => self.model.logits(&self.batch(&ids)?, Mode::Predict)?,
            None => self.means(&self.batch(&ids)?)?,
        };
        finite(result.flatten_all()?.to_vec1()?).map(drop)
    }

    /// The precision that it runs in.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Its tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// The head's scores, as texts by [`Checkpoint::labels`]. Their softmax is the probabilities.
    ///
    /// # Errors
    /// When there is no head, or the weights are damaged.
    pub fn logits(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<f32>> {
        let labels = self.labels.ok_or(Error::NoHead)?;
        self.read(texts, labels, |batch| {
            self.model.logits(batch, Mode::Predict)
        })
    }

    /// The mean of each text's token vectors, as texts by [`Checkpoint::width`].
    ///
    /// # Errors
    /// When the weights are damaged.
    pub fn embed(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<f32>> {
        self.read(texts, self.words.shape()[1], |batch| self.means(batch))
    }

    fn means(&self, batch: &Batch) -> candle_core::Result<Tensor> {
        let tokens = self
            .model
            .vectors(batch, Wanted::All, &mut Noise::new(Mode::Predict))?;
        run_means(&tokens, batch.ids.iter().map(|ids| ids.len()))
    }

    fn batch<'a>(&self, ids: &'a [&'a [u32]]) -> Result<Batch<'a>> {
        let all = ids.concat();
        let words = Tensor::from_vec(self.words.rows(&all), (all.len(), ()), &self.device)?;
        Ok(Batch { ids, words })
    }

    /// Averages over each text's windows the `width` numbers that `run` gives a window.
    fn read(
        &self,
        texts: &[impl AsRef<str> + Sync],
        width: usize,
        run: impl Fn(&Batch) -> candle_core::Result<Tensor> + Sync,
    ) -> Result<Vec<f32>> {
        // Inside the pool this thread takes its share of each loop instead of sleeping through it.
        rayon::scope(|_| {
            let windows = texts
                .par_iter()
                .map(|text| self.tokenizer.windows(text.as_ref()));
            let windows: Vec<Vec<Vec<u32>>> = windows.collect::<Result<_>>()?;
            let mut all: Vec<(usize, &[u32])> = Vec::new();
            for (text, windows) in windows.iter().enumerate() {
                all.extend(windows.iter().map(|ids| (text, &ids[..])));
            }
            // A device pads a batch to its longest text.
            all.sort_by_key(|(_, ids)| ids.len());
            let ids: Vec<&[u32]> = all.iter().map(|&(_, ids)| ids).collect();
            let run = |ids| Ok(run(&self.batch(ids)?)?.flatten_all()?.to_vec1::<f32>()?);
            let results: Result<Vec<_>> = if self.device.is_cpu() {
                within(&ids, CPU_TOKENS, |ids| ids.len())
                    .into_par_iter()
                    .map(run)
                    .collect()
            } else {
                within(&ids, DEVICE_TOKENS, |ids| ids.len())
                    .into_iter()
                    .map(run)
                    .collect()
            };
            let mut means = vec![0.0; texts.len() * width];
            for (&(text, _), result) in all.iter().zip(results?.concat().chunks(width)) {
                for (mean, value) in means[text * width..].iter_mut().zip(result) {
                    *mean += value / windows[text].len() as f32;
                }
            }
            finite(means)
        })
    }
}

pub(crate) fn finite(values: Vec<f32>) -> Result<Vec<f32>> {
    let all_finite = values.iter().all(|value| value.is_finite());
    all_finite.then_some(values).ok_or(Error::Overflow)
}

/// The mean of each run of rows, on the CPU.
pub(crate) fn run_means(
    rows: &Tensor,
    lengths: impl Iterator<Item = usize>,
) -> candle_core::Result<Tensor> {
    let (mut rows, width, mut means) =
        (rows.to_vec2::<f32>()?.into_iter(), rows.dim(1)?, Vec::new());
    for length in lengths {
        let start = means.len();
        means.resize(start + width, 0.0);
        for row in rows.by_ref().take(length) {
            means[start..]
                .iter_mut()
                .zip(row)
                .for_each(|(mean, x)| *mean += x / length as f32);
        }
    }
    Tensor::from_vec(means, ((), width), &candle_core::Device::Cpu)
}

/// Cuts `items` into runs whose sizes sum to at most `most`, or that hold one item.
pub(crate) fn within<T>(mut items: &[T], most: usize, size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut runs = Vec::new();
    while !items.is_empty() {
        let mut sum = 0;
        let fitting = items.iter().take_while(|item| {
            sum += size(item);
            sum <= most
        });
        let (run, rest) = items.split_at(fitting.count().max(1));
        runs.push(run);
        items = rest;
    }
    runs
}

impl std::fmt::Debug for Encoder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Encoder")
            .field("device", &self.device)
            .field("precision", &self.precision)
            .finish_non_exhaustive()
    }
}
