//! A fitted recipe.

#[cfg(feature = "builtin")]
mod builtin;
mod engine;
mod explain;
mod parts;
mod prediction;
mod terms;

use std::sync::Arc;

pub(crate) use engine::{Classical, Engine};
pub use explain::{Explanation, WordWeight};
use mashair_corpus::{Table, normalize_label};
pub use parts::TrainingEpoch;
pub(crate) use parts::{Parts, Prior, Stacked};
pub use prediction::{Outcome, Prediction};
use rayon::prelude::*;
pub use terms::TermWeight;

use crate::featurize::{Cells, Input, locate};
use crate::{Error, Result};

/// How many texts a thread takes at a time.
const BATCH: usize = 256;

/// Gives texts a label and a probability. It never changes, so threads can share one, and a clone
/// costs nothing.
#[derive(Clone)]
pub struct Classifier {
    pub(crate) parts: Arc<Parts>,
    pub(crate) is_builtin: bool,
    unsure_below: f32,
    /// The classes that [`Classifier::among`] ruled out.
    excluded: Vec<usize>,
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
        Self {
            parts: Arc::new(parts),
            is_builtin: false,
            unsure_below: 0.0,
            excluded: Vec::new(),
        }
    }
}

impl Classifier {
    /// Whether this is the built-in model.
    pub fn is_builtin(&self) -> bool {
        self.is_builtin
    }

    /// Classifies one text. Any other columns that the model uses count as blank.
    pub fn predict(&self, text: &str) -> Prediction {
        // With no cells to refuse, only an overflow can fail.
        self.predict_one(Input::text(text)).unwrap_or_else(|_| {
            let even = vec![1.0 / self.labels().len() as f32; self.labels().len()];
            Prediction::new(self.parts.classes.clone(), even, true, f32::INFINITY)
        })
    }

    /// Classifies texts in parallel, and gives the predictions in their order.
    pub fn predict_batch(&self, texts: &[impl AsRef<str> + Sync]) -> Vec<Prediction> {
        let input = |row: usize| Input::text(texts[row].as_ref());
        let one_by_one = |_| texts.iter().map(|t| self.predict(t.as_ref())).collect();
        self.predict_inputs(texts.len(), input, |_| true)
            .unwrap_or_else(one_by_one)
    }

    /// Classifies a text along with its row's other [`columns`](Self::columns), given as
    /// `(name, cell)`. Cells that the model does not use are ignored.
    pub fn predict_row(&self, text: &str, row: &[(&str, &str)]) -> Result<Prediction> {
        let cell = |column: &str| {
            let found = row
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(column));
            let missing = || Error::MissingColumn(column.to_owned());
            found.map(|&(_, cell)| cell).ok_or_else(missing)
        };
        let cells = self.columns().map(cell).collect::<Result<Vec<_>>>()?;
        let cells = Cells::Listed(&cells);
        self.predict_one(Input { text, cells })
    }

    /// Classifies every row of a table in parallel, with the other columns that the model uses.
    pub fn predict_table(&self, table: &Table) -> Result<Vec<Prediction>> {
        self.with_inputs(table, |input| {
            self.predict_inputs(table.len(), input, |_| true)
        })
    }

    /// The same model, answering [`Outcome::Unsure`] when its confidence is below `threshold`.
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

    /// The labels that it learned, sorted.
    pub fn labels(&self) -> &[String] {
        &self.parts.classes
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
        self.parts.engine.columns()
    }

    /// What its training should tell the user, such as a solver that stopped short.
    pub fn notes(&self) -> &[String] {
        &self.parts.notes
    }

    /// A network's figures by epoch; empty for other models.
    pub fn history(&self) -> &[TrainingEpoch] {
        &self.parts.history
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

    /// The labels that it may answer with.
    pub(crate) fn answers(&self) -> impl Iterator<Item = &String> {
        let classes = self.labels().iter().enumerate();
        classes.filter_map(|(class, name)| (!self.excluded.contains(&class)).then_some(name))
    }

    fn with_inputs<T>(
        &self,
        table: &Table,
        work: impl for<'a> FnOnce(&'a (dyn Fn(usize) -> Input<'a> + Sync)) -> Result<T>,
    ) -> Result<T> {
        let (text, columns) = (table.text_column()?, locate(table, self.columns())?);
        work(&|row| Input {
            text: table.cell(row, text),
            cells: Cells::InTable(table, row, &columns),
        })
    }

    fn predict_one(&self, input: Input) -> Result<Prediction> {
        let scores = self.parts.score(&[input], |_| true)?;
        self.decide(scores.values, scores.usable[0])
    }

    /// `may_use_prior` says for which rows the built-in model's scores count.
    pub(crate) fn predict_inputs<'a>(
        &self,
        count: usize,
        input: impl Fn(usize) -> Input<'a> + Sync,
        may_use_prior: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<Prediction>> {
        let batches = (0..count).into_par_iter().step_by(BATCH).map(|start| {
            let inputs: Vec<Input> = (start..count.min(start + BATCH)).map(&input).collect();
            let scores = self.parts.score(&inputs, |at| may_use_prior(start + at))?;
            let rows = scores.values.chunks(self.labels().len()).zip(scores.usable);
            rows.map(|(row, usable)| self.decide(row.to_vec(), usable))
                .collect()
        });
        let batches: Vec<Vec<Prediction>> = batches.collect::<Result<_>>()?;
        Ok(batches.into_iter().flatten().collect())
    }

    fn decide(&self, mut scores: Vec<f32>, usable: bool) -> Result<Prediction> {
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::Overflow);
        }
        self.parts.to_probabilities(&mut scores);
        if !self.excluded.is_empty() {
            scores
                .iter_mut()
                .for_each(|p| *p = p.max(f32::MIN_POSITIVE));
            self.excluded.iter().for_each(|&class| scores[class] = 0.0);
            let total: f32 = scores.iter().sum();
            scores.iter_mut().for_each(|p| *p /= total);
        }
        let classes = self.parts.classes.clone();
        Ok(Prediction::new(classes, scores, usable, self.unsure_below))
    }
}
