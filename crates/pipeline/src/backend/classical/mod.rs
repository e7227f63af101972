//! Classical models over n-grams and other features.

mod fit;
mod methods;
mod store;
mod terms;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use fit::LastMatrix;
use mashair_classical::{Linear, Model};
use mashair_features::{SelectedColumns, SparseRows};
pub use methods::Blend;
pub use terms::TermWeight;

use super::{Answer, Arrays, Backend, Input, Registration, Shares, State, Stored};
use crate::Result;
use crate::featurize::{Featurizer, Reader, Workspace};
use crate::lexicon::SIGNALS;

pub(crate) const KIND: &str = "classical";
pub(crate) const REGISTRATION: Registration = Registration {
    parse: methods::parse,
    load: store::load,
};

/// The least probability that counts as a score, since a forest may give a class no vote at all.
const LEAST_PROBABILITY: f32 = 0.005;

pub(crate) struct Classical {
    reader: Reader,
    featurizer: Arc<Featurizer>,
    scorer: Scorer,
}

/// A model over the columns of a feature matrix.
struct Scorer {
    selection: Option<SelectedColumns>,
    model: Model,
}

impl Scorer {
    fn scores(&self, row: (&[u32], &[f32]), selected: &mut SparseRows, out: &mut [f32]) {
        let (columns, values) = self.selection.as_ref().map_or(row, |selection| {
            selected.clear();
            selection.write(row.0, row.1, selected);
            selected.open_row()
        });
        self.model.scores(columns, values, out);
    }

    fn linear(&self) -> Option<&Linear> {
        match &self.model {
            Model::Linear(linear) => Some(linear),
            _ => None,
        }
    }

    fn to_logits(&self, scores: &mut [f32]) {
        if self.linear().is_none() {
            self.model.to_probabilities(scores);
            scores
                .iter_mut()
                .for_each(|p| *p = (*p + LEAST_PROBABILITY).ln());
        }
    }
}

impl Classical {
    fn answer_one(&self, input: Input, workspace: &mut Workspace) -> Result<Answer> {
        let Workspace {
            analysed,
            scratch,
            row,
            selected,
        } = workspace;
        self.reader.read(input.text, analysed);
        let known = self.featurizer.write(input, analysed, scratch, row)?;
        let mut scores = vec![0.0; self.scorer.model.class_count()];
        self.scorer.scores(row.open_row(), selected, &mut scores);
        let mut answer = analysed.answer(scores, known);
        let Featurizer {
            ngrams, readable, ..
        } = &*self.featurizer;
        if !readable.holds(input.text, &analysed.tokens, ngrams, scratch) {
            answer.state = State::Unreadable;
        }
        if input.explain {
            answer.shares = self.shares(workspace).map(Box::new);
        }
        Ok(answer)
    }

    /// Each token's part in the scores of the text last read, if the model is linear in them.
    fn shares(&self, workspace: &mut Workspace) -> Option<Shares> {
        let Workspace {
            analysed, scratch, ..
        } = workspace;
        let has_vectors = self.featurizer.dense.vectors.is_some();
        let linear = self.scorer.linear().filter(|_| !has_vectors)?;
        let (classes, tokens) = (linear.class_count(), analysed.tokens.len());
        let mut scores = vec![0.0; tokens * classes];
        let ngrams = &self.featurizer.ngrams;
        ngrams.visit_occurrences(analysed.words(), scratch, |term| {
            let feature = match &self.scorer.selection {
                Some(selection) => selection.kept().binary_search(&term.column).ok(),
                None => Some(term.column as usize),
            };
            let Some(feature) = feature else { return };
            let value = if linear.presence() { 1.0 } else { term.value };
            let weights = &linear.weights()[feature * classes..][..classes];
            spread(&mut scores, term.tokens, value / term.count as f32, weights);
        });
        let mut lexicon = vec![[0.0; SIGNALS]; tokens];
        for (tokens, signals) in analysed.reading.shares() {
            spread(lexicon.as_flattened_mut(), tokens, 1.0, &signals);
        }
        Some(Shares {
            spans: analysed.tokens.iter().map(|token| token.span).collect(),
            scores,
            lexicon,
        })
    }
}

/// Shares `factor * values` equally among these rows of a table.
fn spread(table: &mut [f32], rows: Range<usize>, factor: f32, values: &[f32]) {
    let each = factor / rows.len() as f32;
    for row in rows {
        for (sum, value) in table[row * values.len()..].iter_mut().zip(values) {
            *sum += each * value;
        }
    }
}

impl Backend for Classical {
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
        Workspace::with(|workspace| {
            let answers = inputs.iter().map(|&one| self.answer_one(one, workspace));
            Ok(answers.map(|a| a.unwrap_or_else(Answer::failed)).collect())
        })
    }

    fn columns(&self) -> Vec<&str> {
        self.featurizer.dense.columns().collect()
    }

    fn to_probabilities(&self, scores: &mut [f32]) {
        self.scorer.model.to_probabilities(scores);
    }

    fn to_logits(&self, scores: &mut [f32]) {
        self.scorer.to_logits(scores);
    }

    fn strongest_terms(&self, count: usize) -> Option<Vec<Vec<TermWeight>>> {
        terms::strongest(self, count)
    }

    fn store<'a>(&'a self, arrays: &mut Arrays<'a>) -> Result<Stored> {
        store::store(self, arrays)
    }
}
