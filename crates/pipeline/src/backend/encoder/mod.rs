//! BERT and XLM-R as a backend: a Hugging Face classifier, or an encoder that a recipe trained.

mod frozen;
mod method;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use frozen::Encodings;
use frozen::Head;
use mashair_core::no_progress;
use mashair_corpus::normalize_label;
use mashair_encoder::{Array, Checkpoint, Encoder, Hub};
pub use method::EncoderSettings;
pub(crate) use method::named;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::method::parse_without_kind;
use super::{
    Answer, Arrays, Backend, Input, Registration, Runtime, Saved, State, Stored, says_something,
};
use crate::classifier::Parts;
use crate::{Classifier, Error, Result};

const KIND: &str = "encoder";

pub(crate) const REGISTRATION: Registration = Registration {
    parse: parse_without_kind::<EncoderSettings>,
    load,
};

/// An encoder that is ready to run, with the checkpoint that saving needs.
struct Loaded {
    checkpoint: Checkpoint,
    encoder: Encoder,
}

impl Loaded {
    fn new(checkpoint: Checkpoint, runtime: Runtime) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            encoder: Encoder::new(&checkpoint, runtime.device, runtime.precision)?,
            checkpoint,
        }))
    }
}

struct Transformer {
    loaded: Arc<Loaded>,
    /// What a frozen encoder has in place of a head of its own.
    frozen: Option<Head>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    frozen: bool,
}

impl Backend for Transformer {
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
        let texts = Vec::from_iter(inputs.iter().map(|input| input.text));
        let scores = match &self.frozen {
            Some(head) => head.scores(&self.loaded.encoder, &texts)?,
            None => self.loaded.encoder.logits(&texts)?,
        };
        let answer = |(scores, text): (&[f32], _)| Answer {
            state: if says_something(text) {
                State::Scored
            } else {
                State::NoText
            },
            ..Answer::scores(scores.to_vec())
        };
        let classes = (scores.len() / texts.len().max(1)).max(1);
        Ok(scores.chunks(classes).zip(texts).map(answer).collect())
    }

    fn batch_size(&self) -> usize {
        usize::MAX
    }

    fn store<'a>(&'a self, out: &mut Arrays<'a>) -> Result<Stored> {
        for (name, bytes) in self.loaded.checkpoint.files() {
            out.bytes(&format!("files.{name}"), &bytes[..]);
        }
        for (name, array) in self.loaded.checkpoint.weights() {
            out.shaped(
                &format!("model.{name}"),
                array.shape().to_vec(),
                array.values(),
            );
        }
        let frozen = self
            .frozen
            .as_ref()
            .inspect(|head| head.store(out))
            .is_some();
        Stored::new(KIND, &Settings { frozen })
    }
}

fn load(saved: &Saved) -> Result<Arc<dyn Backend>> {
    let file = |name: &str| {
        Ok((
            name.to_owned(),
            saved.bytes(&format!("files.{name}"))?.into(),
        ))
    };
    let weight = |short: &str| {
        let name = format!("model.{short}");
        Ok((
            short.to_owned(),
            Array::new(saved.shape(&name)?, saved.floats(&name)?),
        ))
    };
    let files = saved.names("files.").into_iter().map(file);
    let weights = saved.names("model.").into_par_iter().map(weight);
    let checkpoint = Checkpoint::from_parts(
        files.collect::<Result<_>>()?,
        weights.collect::<Result<_>>()?,
    )?;
    let Settings { frozen } = saved.settings()?;
    if !frozen && checkpoint.labels()?.len() != saved.class_count() {
        return Err(Error::damaged("its head does not match its labels"));
    }
    Ok(Arc::new(Transformer {
        frozen: frozen
            .then(|| Head::load(saved, checkpoint.width()))
            .transpose()?,
        loaded: Loaded::new(checkpoint, saved.runtime)?,
    }))
}

/// The folder of `hf:ORG/NAME`, downloaded if need be, or else the path itself.
fn folder_of(name: &Path) -> Result<PathBuf> {
    match super::hub_name(name) {
        Some(model) => Ok(Hub::from_env().find(model)?.download(&no_progress)?),
        None => Ok(name.to_owned()),
    }
}

/// A Hugging Face classifier, under its own labels.
pub(crate) fn open(name: &Path, runtime: Runtime) -> Result<Classifier> {
    let checkpoint = Checkpoint::open(folder_of(name)?)?;
    let own = checkpoint.labels()?;
    // As a file's labels are read, so that `POSITIVE` meets `pos`, unless that would join two.
    let usual = Vec::from_iter(own.iter().filter_map(|label| normalize_label(label)));
    let stays_distinct = usual.len() == own.len() && Parts::are_labels(&usual);
    let backend = Transformer {
        loaded: Loaded::new(checkpoint, runtime)?,
        frozen: None,
    };
    Classifier::new(
        name.to_string_lossy(),
        if stays_distinct { usual } else { own },
        backend,
    )
}

impl Classifier {
    /// Its encoder, without the rest of its stack. [`Checkpoint::save`] writes that as a folder
    /// for transformers. A frozen encoder has no head there.
    pub fn checkpoint(&self) -> Result<&Checkpoint> {
        let backend = self.backend::<Transformer>().ok_or(Error::NoEncoder)?;
        Ok(&backend.loaded.checkpoint)
    }
}
