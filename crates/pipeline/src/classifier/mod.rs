//! A fitted recipe.

#[cfg(feature = "builtin")]
pub(crate) mod builtin;
mod explain;
mod open;
mod parts;
mod predict;
mod prediction;
mod reread;
mod second_opinion;
mod stacked;
mod watched;

use std::any::Any;
use std::sync::Arc;

pub use explain::{Explanation, WordWeight};
use mashair_core::Epoch;
use mashair_corpus::normalize_label;
pub use open::ModelOptions;
pub(crate) use parts::Parts;
pub(crate) use predict::without_failures;
pub use prediction::{Outcome, Prediction, rounded};
pub(crate) use reread::Rereading;
pub use second_opinion::SecondOpinion;
pub(crate) use stacked::{Prior, Stacked};

use crate::backend::{Backend, TermWeight};
use crate::{Error, Note, Result};

/// Gives texts a label and a probability. It never changes, so threads can share one, and a clone
/// costs nothing.
#[derive(Clone)]
pub struct Classifier {
    pub(crate) parts: Arc<Parts>,
    pub(crate) is_builtin: bool,
    unsure_below: f32,
    explains: bool,
    /// The classes that [`Classifier::among`] ruled out.
    excluded: Vec<usize>,
    title: Option<Arc<str>>,
    watcher: Option<watched::Watcher>,
    pub(crate) second: Option<Arc<SecondOpinion>>,
}

impl std::fmt::Debug for Classifier {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = f.debug_struct("Classifier");
        fields
            .field("name", &self.name())
            .field("labels", &self.labels());
        fields.finish_non_exhaustive()
    }
}

impl From<Parts> for Classifier {
    fn from(parts: Parts) -> Self {
        Self::from_parts(Arc::new(parts))
    }
}

impl Classifier {
    pub(crate) fn from_parts(parts: Arc<Parts>) -> Self {
        Self {
            parts,
            is_builtin: false,
            unsure_below: 0.0,
            explains: false,
            excluded: Vec::new(),
            title: None,
            watcher: None,
            second: None,
        }
    }

    /// Whether this is the built-in model.
    pub fn is_builtin(&self) -> bool {
        self.is_builtin
    }

    /// Whether it sends every text away, as a chat model does.
    pub fn is_remote(&self) -> bool {
        self.parts.backend.is_remote()
    }

    /// A model of your own, whose backend scores these labels in this order.
    pub fn new(
        name: impl Into<String>,
        labels: impl IntoIterator<Item: Into<String>>,
        backend: impl Backend,
    ) -> Result<Self> {
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        match labels.as_slice() {
            [] | [_] => Err(Error::OneClass(labels.first().cloned())),
            _ if !Parts::are_labels(&labels) => Err(Error::BadAnswer("one label twice")),
            _ => Ok(Parts::new(name.into(), labels.into(), Arc::new(backend)).into()),
        }
    }

    /// Its backend, if that is a `T`.
    pub fn backend<T: Backend>(&self) -> Option<&T> {
        (&*self.parts.backend as &dyn Any).downcast_ref()
    }

    /// The same model, answering [`Outcome::Unsure`] when its confidence is below `threshold`.
    /// A threshold that is not from 0 to 1 fails every prediction with [`Error::Threshold`].
    #[must_use]
    pub fn unsure_below(mut self, threshold: f32) -> Self {
        self.unsure_below = threshold;
        self
    }

    /// The same model, choosing among these labels only. None at all leaves it as it is,
    /// and one alone is no choice, so an error.
    pub fn among(mut self, labels: &[impl AsRef<str>]) -> Result<Self> {
        let find = |label: &str| {
            let name = normalize_label(label);
            let is_it = |class: &String| class == label || Some(class) == name.as_ref();
            self.labels()
                .iter()
                .position(is_it)
                .ok_or_else(|| Error::UnknownLabel {
                    label: label.to_owned(),
                    known: self.labels().to_vec(),
                })
        };
        let kept = labels.iter().map(|label| find(label.as_ref()));
        let kept = kept.collect::<Result<Vec<_>>>()?;
        if let Some(first) = kept.first() {
            if kept.iter().all(|class| class == first) {
                return Err(Error::OneClass(Some(self.labels()[*first].clone())));
            }
            let classes = 0..self.labels().len();
            self.excluded = classes.filter(|class| !kept.contains(class)).collect();
        }
        Ok(self)
    }

    /// Its labels; sorted, if a recipe learned them.
    pub fn labels(&self) -> &[String] {
        &self.parts.classes
    }

    /// Fails if its labels are only `LABEL_0`, `LABEL_1` and so on, as those of a Hugging Face
    /// model whose author did not name them are.
    pub(crate) fn require_named_labels(&self) -> Result<()> {
        let is_unnamed = |(at, label): (usize, &String)| *label == format!("LABEL_{at}");
        match self.labels().iter().enumerate().all(is_unnamed) {
            true => Err(Error::UnnamedLabels(self.labels().to_vec())),
            false => Ok(()),
        }
    }

    /// The name of its recipe.
    pub fn name(&self) -> &str {
        &self.parts.name
    }

    /// Its recipe as TOML, with the values that a search chose.
    pub fn recipe_toml(&self) -> &str {
        &self.parts.recipe
    }

    /// The columns besides the text that it reads.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.parts.backend.columns().into_iter()
    }

    /// What its training should tell the user, such as a solver that stopped short.
    pub fn notes(&self) -> &[Note] {
        &self.parts.notes
    }

    /// A network's figures by epoch; empty for other models.
    pub fn history(&self) -> &[Epoch] {
        &self.parts.history
    }

    /// How it labelled training rows that were held out from it, counted as `[true][predicted]`
    /// over its [`labels`](Self::labels). Only a recipe with a stack, such as the default, holds
    /// rows out. They do not describe a model with a second opinion, which has none.
    pub fn errors(&self) -> Option<&[Vec<usize>]> {
        self.parts
            .errors
            .as_deref()
            .filter(|_| self.second.is_none())
    }

    /// The same model with no [`errors`](Self::errors). It is for one that learned from another
    /// model's labels, whose own errors those counts would hide.
    #[must_use]
    pub fn with_unknown_errors(mut self) -> Self {
        Arc::make_mut(&mut self.parts).errors = None;
        self
    }

    /// For each of [`labels`](Self::labels), up to `count` terms that speak most for it: word
    /// n-grams, or character n-grams if the model has only those. The lists are empty for a model
    /// that is not linear, or whose terms are hashed.
    pub fn strongest_terms(&self, count: usize) -> Vec<Vec<TermWeight>> {
        let mut terms = self
            .parts
            .backend
            .strongest_terms(count)
            .unwrap_or_default();
        terms.resize(self.labels().len(), Vec::new());
        terms
    }

    /// Whether a copy of `text` was among its training rows.
    pub fn has_seen(&self, text: &str) -> bool {
        self.parts.has_seen(mashair_corpus::fingerprint(text))
    }

    /// The same model, counting these texts too as seen in training. It is for the originals of
    /// training rows that were rewritten, so that evaluation still knows them.
    #[must_use]
    pub fn having_seen<'a>(mut self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let seen = &mut Arc::make_mut(&mut self.parts).seen;
        seen.extend(texts.into_iter().map(mashair_corpus::fingerprint));
        seen.sort_unstable();
        seen.dedup();
        self
    }

    /// The labels that it may answer with, after [`among`](Self::among).
    pub fn answers(&self) -> impl Iterator<Item = &String> {
        let classes = self.labels().iter().enumerate();
        classes.filter_map(|(class, name)| (!self.excluded.contains(&class)).then_some(name))
    }
}
