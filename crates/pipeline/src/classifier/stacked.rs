//! A fitted [`Stack`](crate::Stack).

use std::sync::Arc;

use super::parts::centre;
use super::{Parts, Rereading};
use crate::backend::{Answer, Backend, Input, Shares, State};
use crate::featurize::{Reader, Workspace};
use crate::lexicon::SIGNALS;
use crate::mix::Mix;

#[derive(Clone)]
pub(crate) struct Stacked {
    /// Whether the lexicon's signals come first among those of each mix.
    pub lexicon: bool,
    /// Gives those signals when the backend reads no tokens, and so does not.
    pub reader: Option<Reader>,
    /// Used where the prior may not be.
    pub mix: Mix,
    pub prior: Option<Prior>,
    /// Whether only the prior can make a text unreadable.
    pub defers_on_reading: bool,
    /// Set if the analyzer finds clauses.
    pub rereading: Option<Rereading>,
}

/// One model inside another.
#[derive(Clone)]
pub(crate) struct Prior {
    pub model: Arc<Parts>,
    pub is_builtin: bool,
    /// Its signals end with the prior's centred scores.
    pub mix: Mix,
}

impl Stacked {
    pub fn lexicon_signals(&self) -> usize {
        if self.lexicon { SIGNALS } else { 0 }
    }

    /// Turns the backend's answers into the whole model's.
    pub(super) fn apply(&self, backend: &dyn Backend, inputs: &[Input], answers: &mut [Answer]) {
        // The prior need not weigh the clauses if the whole model is going to.
        let (prior, rereads) = (self.prior.as_ref(), self.rereading.is_none());
        let said = prior.map(|prior| prior.model.as_evidence(inputs, rereads));
        let mut said = said.into_iter().flatten();
        for (answer, input) in answers.iter_mut().zip(inputs) {
            if let Some(reader) = &self.reader {
                answer.shares = None;
                answer.lexicon = Workspace::with(|Workspace { analysed, .. }| {
                    reader.read(input.text, analysed);
                    analysed.reading.signals()
                });
            }
            if let State::Bare(_) = answer.state {
                answer.state = State::Scored;
            } else {
                backend.to_logits(&mut answer.scores);
            }
            let prior = self.prior.as_ref().zip(said.next());
            let prior = prior.filter(|(prior, _)| !(prior.is_builtin && input.seen_by_builtin));
            let mix = prior.as_ref().map_or(&self.mix, |(prior, _)| &prior.mix);
            if self.defers_on_reading
                && prior.is_none()
                && matches!(answer.state, State::Unreadable)
            {
                answer.state = State::Scored;
            }
            let signals = self.lexicon_signals();
            mix.apply(&mut answer.scores, &answer.lexicon[..signals]);
            if let Some(shares) = &mut answer.shares {
                let lexicon = std::mem::take(&mut shares.lexicon);
                let words = shares.scores.chunks_mut(mix.bias.len());
                for (at, word) in words.enumerate() {
                    word.iter_mut().for_each(|score| *score *= mix.scale);
                    mix.add_signals(word, 0, lexicon.get(at).map_or(&[], |s| &s[..signals]));
                }
            }
            if let Some((_, said)) = prior {
                add_prior(answer, said, mix, signals);
            }
        }
    }
}

/// `first` is the number of the prior's first signal.
fn add_prior(answer: &mut Answer, said: Answer, mix: &Mix, first: usize) {
    mix.add_signals(&mut answer.scores, first, &said.scores);
    match (&answer.state, said.state) {
        (State::Failed(_), _) | (_, State::NoText) | (State::Scored, State::Unreadable) => {}
        (_, State::Bare(_)) => answer.state = State::Scored,
        (_, state) => answer.state = state,
    }
    let (classes, width) = (answer.scores.len(), said.scores.len());
    let join = |(mut own, mut theirs): (Box<Shares>, Box<Shares>)| {
        let start = own.scores.len();
        own.scores.resize(start + theirs.spans.len() * classes, 0.0);
        let added = own.scores[start..].chunks_mut(classes);
        for (word, signals) in added.zip(theirs.scores.chunks_mut(width)) {
            centre(signals);
            mix.add_signals(word, first, signals);
        }
        own.spans.append(&mut theirs.spans);
        own
    };
    answer.shares = answer.shares.take().zip(said.shares).map(join);
}
