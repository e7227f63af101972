//! A model as Hugging Face lays it out: settings, a tokenizer and weights.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use candle_core::{Device, Tensor};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::config::{CONFIG, Config, WORDS};
use crate::error::at;
use crate::weights::{Weights, read_pytorch, read_safetensors};
use crate::{Array, Error, Result, Tokenizer, tokenizer};

const SAFETENSORS: &str = "model.safetensors";
/// The files that may hold the weights, the best first.
pub(crate) const WEIGHT_FILES: &[&str] = &[SAFETENSORS, "pytorch_model.bin"];

/// The files other than the weights, by name.
pub type Files = BTreeMap<String, Arc<[u8]>>;

/// A BERT or XLM-R model at rest, with or without a classification head. Clones are cheap.
#[derive(Clone)]
pub struct Checkpoint {
    pub(crate) config: Config,
    pub(crate) files: Files,
    pub(crate) weights: Weights,
}

impl Checkpoint {
    /// Reads a Hugging Face folder. No code in it is run.
    ///
    /// # Errors
    /// When a file is missing or damaged, or the model is of another architecture.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        std::fs::metadata(folder).map_err(at(folder))?;
        let is_there = |name: &&&str| folder.join(name).exists();
        let mut files = Files::new();
        let small = [CONFIG].iter().chain(tokenizer::SETTINGS_FILES);
        for name in small
            .filter(is_there)
            .chain(tokenizer::FILES.iter().find(is_there))
        {
            let path = folder.join(name);
            files.insert(
                (*name).into(),
                std::fs::read(&path).map_err(at(&path))?.into(),
            );
        }
        // Another architecture is the better thing to report, and the quicker.
        config_in(&files)?;
        let weights = match WEIGHT_FILES.iter().find(is_there) {
            Some(&SAFETENSORS) => read_safetensors(&folder.join(SAFETENSORS))?,
            Some(name) => read_pytorch(&folder.join(name))?,
            None => return Err(Error::Missing(WEIGHT_FILES)),
        };
        Self::from_parts(files, weights)
    }

    /// Joins what [`files`](Self::files) and [`weights`](Self::weights) gave.
    ///
    /// # Errors
    /// When they do not fit each other.
    pub fn from_parts(files: Files, weights: BTreeMap<String, Array>) -> Result<Self> {
        let checkpoint = Self {
            config: config_in(&files)?,
            files,
            weights,
        };
        let head = checkpoint
            .outputs()
            .map(|n| checkpoint.config.head_shapes(n));
        for (name, shape) in checkpoint
            .config
            .shapes()
            .into_iter()
            .chain(head.into_iter().flatten())
        {
            let problem = match checkpoint.weights.get(&name) {
                Some(array) if array.fills(&shape) && !shape.contains(&0) => continue,
                Some(array) => format!("{name} is {:?}, not {shape:?}", array.shape()),
                None => format!("{name} is missing"),
            };
            return Err(Error::damaged("the checkpoint", problem));
        }
        Ok(checkpoint)
    }

    /// `config.json` and the tokenizer's files.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The weights, named as in transformers but without `bert.` or `roberta.`.
    pub fn weights(&self) -> &BTreeMap<String, Array> {
        &self.weights
    }

    /// The numbers in the vector of a token or a text.
    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// The head's labels, in the order of its scores. Unnamed ones are `LABEL_0` and so on.
    ///
    /// # Errors
    /// When there is no head, or it is for another task.
    pub fn labels(&self) -> Result<Vec<String>> {
        if let Some(class) = self.other_task() {
            return Err(Error::Unsupported(format!("the architecture {class:?}")));
        }
        let count = self.outputs().ok_or(Error::NoHead)?;
        match self.config.problem_type.as_deref() {
            None | Some("single_label_classification") if count > 1 => {}
            task => {
                return Err(Error::Unsupported(
                    task.unwrap_or("regression").replace('_', " "),
                ));
            }
        }
        let Some(names) = &self.config.id2label else {
            return Ok((0..count).map(|id| format!("LABEL_{id}")).collect());
        };
        if !names.keys().copied().eq(0..count) {
            let problem = format!("id2label does not name the head's {count} labels");
            return Err(Error::damaged(CONFIG, problem));
        }
        Ok(names.values().cloned().collect())
    }

    /// Builds its tokenizer.
    ///
    /// # Errors
    /// When that is missing or damaged.
    pub fn tokenizer(&self) -> Result<Tokenizer> {
        Tokenizer::new(&self.files, &self.config)
    }

    /// Writes a folder that transformers loads, and [`open`](Self::open) too.
    ///
    /// # Errors
    /// When the folder is not empty, or a file cannot be written.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        std::fs::create_dir_all(folder).map_err(at(folder))?;
        if std::fs::read_dir(folder)
            .map_err(at(folder))?
            .next()
            .is_some()
        {
            return Err(at(folder)(std::io::ErrorKind::DirectoryNotEmpty.into()));
        }
        let known = [&[CONFIG], tokenizer::FILES, tokenizer::SETTINGS_FILES].concat();
        for (name, bytes) in known
            .iter()
            .filter_map(|&name| self.files.get_key_value(name))
        {
            let path = folder.join(name);
            std::fs::write(&path, bytes).map_err(at(&path))?;
        }
        let prefix = |name: &str| match self.outputs() {
            Some(_) if !name.starts_with("classifier.") => self.config.family.prefix(),
            _ => "",
        };
        let named = self
            .weights
            .iter()
            .map(|(name, array)| (format!("{}{name}", prefix(name)), array));
        let (path, format) = (folder.join(SAFETENSORS), [("format".into(), "pt".into())]);
        safetensors::serialize_to_file(named, Some(format.into()), &path)
            .map_err(|error| at(&path)(std::io::Error::other(error)))?;
        // It was written as a temporary file, which only its owner may read.
        let usual = std::fs::metadata(folder.join(CONFIG)).map_err(at(folder))?;
        std::fs::set_permissions(&path, usual.permissions()).map_err(at(&path))
    }

    /// The same encoder under a new head for these labels, whose weights are drawn from `seed`.
    /// BERT's pooler is kept, where there is one.
    ///
    /// # Errors
    /// When there are no labels.
    pub fn with_head(&self, labels: &[impl AsRef<str>], seed: u64) -> Result<Self> {
        let Self { mut weights, .. } = self.without_head();
        let mut random = fastrand::Rng::with_seed(seed);
        for (name, shape) in self.config.head_shapes(labels.len()) {
            let drawn = || crate::seeded::draw(&name, shape, 0.02, &mut random);
            weights.entry(name.clone()).or_insert_with(drawn);
        }
        let names = || labels.iter().map(AsRef::as_ref).enumerate();
        let class = format!("{}ForSequenceClassification", self.config.family.class());
        let mut settings: Map<String, Value> = serde_json::from_slice(&self.files[CONFIG])
            .map_err(|error| Error::damaged(CONFIG, error))?;
        // These describe the base's own head, files or tokenizer, or name someone's folder.
        for key in [
            "_name_or_path",
            "_num_labels",
            "num_labels",
            "dtype",
            "torch_dtype",
            "auto_map",
        ] {
            settings.remove(key);
        }
        let changes = [
            ("model_type", json!(self.config.family.model_type())),
            ("architectures", json!([class])),
            ("problem_type", json!("single_label_classification")),
            ("id2label", json!(BTreeMap::from_iter(names()))),
            (
                "label2id",
                json!(BTreeMap::from_iter(names().map(|(id, name)| (name, id)))),
            ),
        ];
        settings.extend(changes.map(|(key, value)| (key.to_owned(), value)));
        let mut files = self.files.clone();
        files.insert(CONFIG.into(), json_file(&settings.into()));
        Self::from_parts(files, weights)
    }

    /// The encoder alone.
    pub fn without_head(&self) -> Self {
        let mut bare = self.clone();
        let [hidden, _] = self.config.family.head();
        let is_head = |name: &str| {
            name.starts_with("classifier.")
                || name.starts_with("pooler.") && !name.starts_with(hidden)
        };
        bare.weights.retain(|name, _| !is_head(name));
        bare
    }

    /// The class of a model whose `classifier` labels something other than a text.
    fn other_task(&self) -> Option<&String> {
        let tasks = ["ForTokenClassification", "ForMultipleChoice"];
        let mut classes = self.config.architectures.iter().flatten();
        classes.find(|class| tasks.iter().any(|task| class.ends_with(task)))
    }

    /// The scores that the head gives, if there is one.
    pub(crate) fn outputs(&self) -> Option<usize> {
        let [_, last] = self.config.family.head();
        let weight = self.weights.get(&format!("{last}.weight"))?;
        let outputs = *weight.shape().first()?;
        self.other_task().is_none().then_some(outputs)
    }

    /// Copies every weight but the word embeddings to a device.
    pub(crate) fn tensors(&self, device: &Device) -> Result<HashMap<String, Tensor>> {
        let mut shapes = self.config.shapes();
        shapes.extend(
            self.outputs()
                .into_iter()
                .flat_map(|n| self.config.head_shapes(n)),
        );
        shapes.retain(|(name, _)| name != WORDS);
        let read = |name: &str| self.weights[name].values().into_owned();
        let values: Vec<_> = shapes.par_iter().map(|(name, _)| read(name)).collect();
        let copy = |((name, shape), values)| Ok((name, Tensor::from_vec(values, shape, device)?));
        shapes.into_iter().zip(values).map(copy).collect()
    }
}

fn config_in(files: &Files) -> Result<Config> {
    Config::parse(files.get(CONFIG).ok_or(Error::Missing(&[CONFIG]))?)
}

pub(crate) fn json_file(value: &Value) -> Arc<[u8]> {
    format!("{value:#}\n").into_bytes().into()
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkpoint")
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}
