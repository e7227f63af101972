//! The one interface between models and everything above them.
//!
//! A [`Method`] learns from rows and gives a [`Backend`], which turns raw texts into scores.
//! Stacks, experiments, explanations and the model file are written once, over these two.
//!
//! ```
//! use mashair_corpus::Corpus;
//! use mashair_pipeline::backend::{Answer, Backend, Fitted, Input, Method, TrainingRows};
//! use mashair_pipeline::{Experiment, Folds, Progress, Recipe, Result};
//!
//! /// Learns how common each label is, and reads nothing.
//! struct Counting;
//! struct Counts(Vec<f32>);
//!
//! impl Method for Counting {
//!     fn fit(&self, rows: &TrainingRows, _: Progress) -> Result<Fitted> {
//!         let mut counts = vec![1.0_f32; rows.classes().len()];
//!         rows.labels().iter().for_each(|&label| counts[label as usize] += 1.0);
//!         Ok(Fitted::new(Counts(counts.into_iter().map(f32::ln).collect())))
//!     }
//! }
//!
//! impl Backend for Counts {
//!     fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
//!         Ok(inputs.iter().map(|_| Answer::scores(self.0.clone())).collect())
//!     }
//! }
//!
//! let recipes = [Recipe::named("svm")?, Recipe::of("counts", Counting)];
//! let comparison = Experiment::new(recipes).cross_validate(&Corpus::read("sample")?, &Folds::grouped(5))?;
//! assert!(comparison.differences[0].accuracy_gain < 0.0);
//! # Ok::<(), mashair_pipeline::Error>(())
//! ```

mod answer;
pub(crate) mod arrays;
pub(crate) mod classical;
#[cfg(feature = "encoder")]
pub(crate) mod encoder;
mod input;
#[cfg(feature = "llm")]
pub(crate) mod llm;
mod method;
#[cfg(feature = "neural")]
pub(crate) mod network;
mod rows;
mod runtime;

use std::any::Any;
use std::sync::Arc;

pub use answer::Answer;
pub(crate) use answer::{Outline, Shares, State};
pub use arrays::{Arrays, Saved, Stored};
pub use classical::{Blend, TermWeight};
#[cfg(feature = "encoder")]
pub use encoder::EncoderSettings;
pub(crate) use input::{Cells, locate};
pub use input::{Input, says_something};
pub use method::{AnyMethod, Fitted, HeldOut, Method};
use rayon::prelude::*;
pub use rows::TrainingRows;
pub(crate) use rows::column_groups;
pub use runtime::Runtime;

use crate::{Error, Result};

/// A fitted model: a batch of raw texts to a score for each class.
pub trait Backend: Any + Send + Sync {
    /// One answer for each input, in order. An error fails them all; [`Answer::failed`] fails one.
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>>;

    /// The most inputs that [`answer`](Self::answer) is given at once. Batches run in parallel, so
    /// a backend that spreads or limits its own work asks for `usize::MAX`.
    fn batch_size(&self) -> usize {
        256
    }

    /// Whether texts leave this machine for it. It is then never asked for an explanation's sake.
    fn is_remote(&self) -> bool {
        false
    }

    /// The columns besides the text that it reads, as [`Input::cell`] numbers them.
    fn columns(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Turns one text's scores into probabilities. By default they are logits.
    fn to_probabilities(&self, scores: &mut [f32]) {
        mashair_core::softmax(scores);
    }

    /// Puts one text's scores on a scale that a stack can multiply and add.
    fn to_logits(&self, _scores: &mut [f32]) {}

    /// For each class, up to `count` terms that speak most for it, if it can name them.
    fn strongest_terms(&self, _count: usize) -> Option<Vec<Vec<TermWeight>>> {
        None
    }

    /// Puts its arrays in a model file, and gives the rest of what loading needs.
    fn store<'a>(&'a self, _arrays: &mut Arrays<'a>) -> Result<Stored> {
        Err(Error::CannotSave)
    }
}

/// How one kind of backend is found by name, in a recipe and in a model file.
pub(crate) struct Registration {
    /// From the whole `model` table.
    pub parse: fn(serde_json::Value) -> serde_json::Result<AnyMethod>,
    pub load: fn(&Saved) -> Result<Arc<dyn Backend>>,
}

/// The backend of this `kind`, if it is one of ours.
pub(crate) fn registration(kind: &str) -> Result<Option<Registration>> {
    Ok(Some(match kind {
        classical::KIND => classical::REGISTRATION,
        #[cfg(feature = "encoder")]
        "encoder" => encoder::REGISTRATION,
        #[cfg(not(feature = "encoder"))]
        "encoder" => return Err(Error::missing_feature("encoder", "an encoder")),
        #[cfg(feature = "neural")]
        "network" => network::REGISTRATION,
        #[cfg(not(feature = "neural"))]
        "network" => return Err(Error::missing_feature("neural", "a neural model")),
        _ => return Ok(None),
    }))
}

/// What follows `hf:`, if the model is named so.
pub fn hub_name(model: &std::path::Path) -> Option<&str> {
    model.to_str()?.strip_prefix("hf:")
}

/// Gives `work` the inputs in batches, in parallel if there are several.
pub(crate) fn in_batches<T: Send>(
    inputs: &[Input],
    size: usize,
    work: impl Fn(&[Input]) -> Vec<T> + Sync + Send,
) -> Vec<T> {
    match inputs.len() {
        0 => Vec::new(),
        count if count <= size => work(inputs),
        _ => inputs.par_chunks(size.max(1)).flat_map_iter(work).collect(),
    }
}

/// One checked answer for each input of a batch, whatever the backend does.
pub(crate) fn ask(backend: &dyn Backend, classes: usize, inputs: &[Input]) -> Vec<Answer> {
    let counted = backend.answer(inputs).and_then(|answers| {
        let fits = answers.len() == inputs.len();
        let misfit = Error::BadAnswer("more or fewer answers than texts");
        fits.then_some(answers).ok_or(misfit)
    });
    let mut answers = counted.unwrap_or_else(|error| vec![Answer::failed(error); inputs.len()]);
    for (answer, input) in answers.iter_mut().zip(inputs) {
        answer.complete(classes, input.text);
    }
    answers
}
