//! Everything that a classifier holds, and how its pieces' scores combine.

use std::sync::Arc;

use mashair_classical::Link;
use serde::{Deserialize, Serialize};

use super::Engine;
use crate::Result;
use crate::featurize::{Input, Reader};
use crate::lexicon::SIGNALS;
use crate::mix::Mix;

#[derive(Clone, Debug)]
pub(crate) struct Parts {
    pub name: String,
    /// TOML, for people. Nothing is rebuilt from it.
    pub recipe: String,
    pub classes: Arc<[String]>,
    pub reader: Reader,
    pub engine: Engine,
    pub stack: Option<Stacked>,
    /// The fingerprints of the training rows, sorted.
    pub seen: Vec<u64>,
    pub history: Vec<TrainingEpoch>,
    pub notes: Vec<String>,
}

/// A fitted [`Stack`](crate::Stack).
#[derive(Clone, Debug)]
pub(crate) struct Stacked {
    /// Whether the lexicon's signals come first among those of each mix.
    pub lexicon: bool,
    /// Used where the prior may not be.
    pub mix: Mix,
    pub prior: Option<Prior>,
}

/// The built-in model inside another model.
#[derive(Clone, Debug)]
pub(crate) struct Prior {
    pub model: Arc<Parts>,
    /// Its signals end with the prior's centred scores.
    pub mix: Mix,
}

/// One pass of a network over its training rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrainingEpoch {
    /// Its number, from 1.
    pub epoch: usize,
    /// The loss over its batches.
    pub train_loss: f64,
    /// The accuracy over its batches.
    pub train_accuracy: f64,
    /// The loss on the validation part of the training rows, if one was cut.
    pub validation_loss: Option<f64>,
    /// The accuracy on that part.
    pub validation_accuracy: Option<f64>,
    /// Whether the network has this epoch's weights.
    pub best: bool,
}

pub(crate) struct Scores {
    /// Inputs by classes.
    pub values: Vec<f32>,
    pub usable: Vec<bool>,
}

impl Stacked {
    pub fn lexicon_signals(&self) -> usize {
        if self.lexicon { SIGNALS } else { 0 }
    }
}

impl Parts {
    pub fn score(&self, inputs: &[Input], may_use_prior: impl Fn(usize) -> bool) -> Result<Scores> {
        let (mut usable, mut readings) = (Vec::with_capacity(inputs.len()), Vec::new());
        let mut values = self.engine.score(&self.reader, inputs, |analysed, known| {
            usable.push((known || !analysed.reading.is_empty()) && analysed.says_something());
            if self.stack.is_some() {
                readings.push(analysed.reading.signals());
            }
        })?;
        let Some(stack) = &self.stack else {
            return Ok(Scores { values, usable });
        };
        let prior = stack.prior.as_ref();
        let prior = prior.map(|prior| prior.model.as_evidence(inputs).map(|said| (prior, said)));
        let prior = prior.transpose()?;
        let mut signals = Vec::new();
        for (at, scores) in values.chunks_mut(self.classes.len()).enumerate() {
            self.engine.to_logits(scores);
            signals.clear();
            signals.extend_from_slice(&readings[at][..stack.lexicon_signals()]);
            match &prior {
                Some((prior, said)) if may_use_prior(at) => {
                    let width = prior.model.classes.len();
                    signals.extend_from_slice(&said.values[at * width..][..width]);
                    usable[at] |= said.usable[at];
                    prior.mix.apply(scores, &signals);
                }
                _ => stack.mix.apply(scores, &signals),
            }
        }
        Ok(Scores { values, usable })
    }

    /// Scores for another model to stack on: each row's sum to zero.
    pub fn as_evidence(&self, inputs: &[Input]) -> Result<Scores> {
        let texts: Vec<Input> = inputs.iter().map(|input| Input::text(input.text)).collect();
        let mut scores = self.score(&texts, (|_| true) as fn(usize) -> bool)?;
        scores
            .values
            .chunks_mut(self.classes.len())
            .for_each(centre);
        Ok(scores)
    }

    pub fn to_probabilities(&self, scores: &mut [f32]) {
        match self.stack {
            Some(_) => Link::Softmax.to_probabilities(scores),
            None => self.engine.to_probabilities(scores),
        }
    }

    pub fn has_seen(&self, fingerprint: u64) -> bool {
        self.seen.binary_search(&fingerprint).is_ok()
    }

    pub fn prior(&self) -> Option<&Prior> {
        self.stack.as_ref()?.prior.as_ref()
    }

    /// The mix that an ordinary prediction goes through.
    pub fn mix(&self) -> Option<&Mix> {
        let own = self.stack.as_ref().map(|stack| &stack.mix);
        self.prior().map(|prior| &prior.mix).or(own)
    }
}

pub(super) fn centre(values: &mut [f32]) {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
}
