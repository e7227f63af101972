//! Everything that a classifier holds, and how its pieces' scores combine.

use std::sync::Arc;

use mashair_core::{Epoch, Sketch, softmax};

use super::Stacked;
use crate::Note;
use crate::backend::{Answer, Backend, Input, ask, in_batches};
use crate::topics::Detector;

#[derive(Clone)]
pub(crate) struct Parts {
    pub name: String,
    /// TOML, for people. Nothing is rebuilt from it.
    pub recipe: String,
    pub classes: Arc<[String]>,
    pub backend: Arc<dyn Backend>,
    pub stack: Option<Stacked>,
    pub topics: Option<Arc<Detector>>,
    /// The fingerprints of the training rows, sorted.
    pub seen: Vec<u64>,
    /// Their sketches, for counting near-copies. Format 1 has none.
    pub sketches: Vec<Sketch>,
    /// Held-out rows by true class and predicted class.
    pub errors: Option<Vec<Vec<usize>>>,
    pub history: Vec<Epoch>,
    pub notes: Vec<Note>,
}

impl Parts {
    /// A backend alone, about whose training nothing is known.
    pub fn new(name: String, classes: Arc<[String]>, backend: Arc<dyn Backend>) -> Self {
        Self {
            name,
            recipe: String::new(),
            classes,
            backend,
            stack: None,
            topics: None,
            seen: Vec::new(),
            sketches: Vec::new(),
            errors: None,
            history: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn are_labels(labels: &[String]) -> bool {
        labels.len() > 1 && foldhash::HashSet::from_iter(labels).len() == labels.len()
    }

    /// For at most a batch of the backend's.
    pub fn answer(&self, inputs: &[Input]) -> Vec<Answer> {
        match self.stack.as_ref().and_then(|s| s.rereading.as_ref()) {
            Some(rereading) => rereading.answer(inputs, &|inputs| self.answer_once(inputs)),
            None => self.answer_once(inputs),
        }
    }

    fn answer_once(&self, inputs: &[Input]) -> Vec<Answer> {
        let mut answers = ask(&*self.backend, self.classes.len(), inputs);
        if let Some(stack) = &self.stack {
            stack.apply(&*self.backend, inputs, &mut answers);
        }
        answers
    }

    /// Answers for another model to stack on: the scores of each are logits that sum to zero.
    pub fn as_evidence(&self, inputs: &[Input], rereads: bool) -> Vec<Answer> {
        in_batches(inputs, self.backend.batch_size(), |batch| {
            let mut answers = [Self::answer_once, Self::answer][usize::from(rereads)](self, batch);
            for answer in &mut answers {
                if self.stack.is_none() {
                    self.backend.to_logits(&mut answer.scores);
                }
                centre(&mut answer.scores);
            }
            answers
        })
    }

    pub fn to_probabilities(&self, scores: &mut [f32]) {
        match self.stack {
            Some(_) => softmax(scores),
            None => self.backend.to_probabilities(scores),
        }
    }

    pub fn has_seen(&self, fingerprint: u64) -> bool {
        self.seen.binary_search(&fingerprint).is_ok()
    }

    /// The copy of the built-in model that it stacks on, however deep.
    pub fn inner_builtin(&self) -> Option<&Self> {
        let prior = self.stack.as_ref()?.prior.as_ref()?;
        let model = &*prior.model;
        (prior.is_builtin.then_some(model)).or_else(|| model.inner_builtin())
    }
}

pub(super) fn centre(values: &mut [f32]) {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
}
