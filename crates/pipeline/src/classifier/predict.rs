//! Texts to predictions.

use std::convert::identity;
use std::sync::Arc;

use mashair_core::best_class;
use mashair_corpus::Table;

use super::{Classifier, Outcome, Prediction};
use crate::backend::{Answer, Cells, Input, State, in_batches, locate};
use crate::{Error, Result};

impl Classifier {
    /// Classifies one text. Any other columns that the model uses count as blank. If the model
    /// fails, the outcome is [`Outcome::Failed`].
    pub fn predict(&self, text: &str) -> Prediction {
        self.predict_input(self.input(text))
    }

    /// [`predict`](Self::predict), with a failure as an error.
    pub fn try_predict(&self, text: &str) -> Result<Prediction> {
        self.predict(text).into_result()
    }

    /// Classifies texts in parallel, and gives the predictions in their order.
    pub fn predict_batch(&self, texts: &[impl AsRef<str> + Sync]) -> Vec<Prediction> {
        let inputs = texts.iter().map(|text| self.input(text.as_ref()));
        self.predict_inputs(&Vec::from_iter(inputs))
    }

    /// [`predict_batch`](Self::predict_batch), with the first failure as an error.
    pub fn try_predict_batch(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Prediction>> {
        without_failures(self.predict_batch(texts))
    }

    /// Classifies a text along with its row's other [`columns`](Self::columns), given as
    /// `(name, cell)`. Cells that the model does not use are ignored.
    pub fn predict_row(&self, text: &str, row: &[(&str, &str)]) -> Result<Prediction> {
        let cell = |column: &str| {
            let mut cells = row.iter();
            let found = cells.find(|(name, _)| name.eq_ignore_ascii_case(column));
            let missing = || Error::MissingColumn(column.to_owned());
            found.map(|&(_, cell)| cell).ok_or_else(missing)
        };
        let cells = self.columns().map(cell).collect::<Result<Vec<_>>>()?;
        let input = self.input(text).with_cells(Cells::Listed(&cells));
        self.predict_input(input).into_result()
    }

    /// Classifies every row of a table in parallel, with the other columns that the model uses.
    /// The first failure is an error.
    pub fn predict_table(&self, table: &Table) -> Result<Vec<Prediction>> {
        without_failures(self.predict_each_row(table, identity)?)
    }

    /// [`predict_table`](Self::predict_table), where a row that fails has [`Outcome::Failed`] and
    /// the others keep their predictions. Each goes through `finish` as its batch ends, so that a
    /// whole table's explanations need not be held.
    pub fn predict_each_row<T: Send>(
        &self,
        table: &Table,
        finish: impl Fn(Prediction) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (text, columns) = (table.text_column()?, locate(table, self.columns())?);
        let inputs = (0..table.len()).map(|row| {
            let cells = Cells::InTable(table, row, &columns);
            self.input(table.cell(row, text)).with_cells(cells)
        });
        let inputs = Vec::from_iter(inputs);
        Ok(match self.second {
            Some(_) => Vec::from_iter(self.predict_inputs(&inputs).into_iter().map(finish)),
            None => self.own_predictions(&inputs, finish),
        })
    }

    fn input<'a>(&self, text: &'a str) -> Input<'a> {
        Input {
            explain: self.explains,
            ..Input::new(text)
        }
    }

    pub(crate) fn predict_input(&self, input: Input) -> Prediction {
        let mut predictions = match self.second {
            Some(_) => self.for_stream().predict_inputs(&[input]),
            None => self.own_predictions(&[input], identity),
        };
        predictions.swap_remove(0)
    }

    pub(crate) fn predict_inputs(&self, inputs: &[Input]) -> Vec<Prediction> {
        let mut predictions = self.own_predictions(inputs, identity);
        if let Some(opinion) = &self.second
            && let Err(cause) = self.refer(opinion, inputs, &mut predictions)
        {
            let answered_by = Some(self.title().into());
            predictions.fill(Prediction {
                answered_by,
                ..self.failed(cause.into())
            });
        }
        predictions
    }

    fn own_predictions<T: Send>(
        &self,
        inputs: &[Input],
        finish: impl Fn(Prediction) -> T + Sync,
    ) -> Vec<T> {
        let finish = |predictions: Vec<_>| Vec::from_iter(predictions.into_iter().map(&finish));
        if !(0.0..=1.0).contains(&self.unsure_below) {
            let failed = self.failed(Error::Threshold(self.unsure_below).into());
            return finish(vec![failed; inputs.len()]);
        }
        let answer = |batch: &[Input]| {
            let excluded = &self.excluded;
            let batch = Vec::from_iter(batch.iter().map(|&input| Input { excluded, ..input }));
            let answers = self.parts.answer(&batch).into_iter().zip(&batch);
            let decided = answers.map(|(answer, &input)| self.decide(input, answer));
            Vec::from_iter(decided.map(|one| one.unwrap_or_else(|cause| self.failed(cause))))
        };
        let size = self.parts.backend.batch_size();
        in_batches(inputs, size, |batch| {
            finish(self.under_watch(batch, answer))
        })
    }

    fn bare(&self, best: usize, outcome: Outcome) -> Prediction {
        Prediction {
            classes: self.parts.classes.clone(),
            probabilities: Vec::new(),
            best,
            outcome,
            error: None,
            explanation: None,
            answered_by: None,
        }
    }

    pub(super) fn failed(&self, cause: Arc<Error>) -> Prediction {
        Prediction {
            error: Some(cause),
            ..self.bare(0, Outcome::Failed)
        }
    }

    fn decide(&self, input: Input, mut answer: Answer) -> Result<Prediction, Arc<Error>> {
        let outcome = match answer.state {
            State::Failed(cause) => return Err(cause),
            // With no scores there is no next best.
            State::Bare(class) if self.excluded.contains(&class) => {
                return Ok(self.bare(class, Outcome::Unsure));
            }
            State::Bare(class) => return Ok(self.bare(class, Outcome::Labelled)),
            State::Unanswered => return Ok(self.bare(0, Outcome::Unanswered)),
            State::NoText if self.is_remote() => return Ok(self.bare(0, Outcome::NoUsableText)),
            _ if !answer.scores.iter().all(|score| score.is_finite()) => {
                return Err(Error::Overflow.into());
            }
            State::Scored => Outcome::Labelled,
            State::NoText => Outcome::NoUsableText,
            State::Unreadable => Outcome::Unreadable,
        };
        let explains = input.explain && outcome == Outcome::Labelled && !self.is_remote();
        let explanation = explains.then(|| self.explanation(input, &mut answer));
        let mut probabilities = answer.scores;
        self.parts.to_probabilities(&mut probabilities);
        if !self.excluded.is_empty() {
            for (class, p) in probabilities.iter_mut().enumerate() {
                *p = p.max(f32::MIN_POSITIVE) * f32::from(!self.excluded.contains(&class));
            }
            let total: f32 = probabilities.iter().sum();
            probabilities.iter_mut().for_each(|p| *p /= total);
        }
        let best = best_class(&probabilities);
        let is_unsure = outcome == Outcome::Labelled && probabilities[best] < self.unsure_below;
        Ok(Prediction {
            probabilities,
            explanation: explanation.transpose()?.map(Box::new),
            ..self.bare(best, if is_unsure { Outcome::Unsure } else { outcome })
        })
    }
}

pub(crate) fn without_failures(mut predictions: Vec<Prediction>) -> Result<Vec<Prediction>> {
    let Some(cause) = predictions.iter_mut().find_map(|one| one.error.take()) else {
        return Ok(predictions);
    };
    // The other rows let go of the cause, so that the caller gets the error itself.
    drop(predictions);
    Err(Error::unshared(cause))
}
