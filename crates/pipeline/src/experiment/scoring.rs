//! Folds' predictions to a [`Comparison`].

use std::collections::BTreeSet;

use mashair_corpus::Corpus;
use mashair_eval::{OutOfFold, Split, expected_calibration_error, holm};

use super::{Comparison, Evaluation, Guess, Mistake};
use crate::train::FoldOutcome;
use crate::{Error, Result};

pub(super) struct Scoring<'a> {
    pub protocol: String,
    /// The corpus that the splits' test rows are in.
    pub corpus: &'a Corpus,
    pub splits: &'a [Split],
    /// For each row, the group that it is not independent of.
    pub groups: &'a [u32],
    /// The labels that the models number their answers by.
    pub model_classes: &'a [String],
    pub test_rows_in_training: usize,
    pub notes: Vec<String>,
    pub seed: u64,
}

impl<'a> Scoring<'a> {
    pub fn of_one_split(
        corpus: &'a Corpus,
        splits: &'a [Split; 1],
        copies: &'a [u32],
        model_classes: &'a [String],
    ) -> Self {
        Self {
            protocol: String::new(),
            corpus,
            splits,
            groups: copies,
            model_classes,
            test_rows_in_training: 0,
            notes: Vec::new(),
            seed: 0,
        }
    }

    /// `outcomes` has each recipe's name and its outcome on each split.
    pub fn compare(
        mut self,
        outcomes: impl IntoIterator<Item = (String, Vec<FoldOutcome>)>,
    ) -> Result<Comparison> {
        let known = self.model_classes;
        let unknown: Vec<&String> = self
            .corpus
            .classes()
            .iter()
            .filter(|c| !known.contains(c))
            .collect();
        if let Some(&label) = unknown.first() {
            if unknown.len() == self.corpus.classes().len() {
                let (label, known) = (label.clone(), known.to_vec());
                return Err(Error::UnknownLabel { label, known });
            }
            self.notes.push(format!(
                "the labels {unknown:?} were not in training, so their rows count as wrong"
            ));
        }
        if self.test_rows_in_training > 0 {
            self.notes.push(format!(
                "{} test rows also occur in training, so the scores partly measure memory",
                self.test_rows_in_training
            ));
        }
        let evaluate = |(recipe, outcomes): (String, Vec<_>)| self.evaluate(recipe, &outcomes);
        let results = outcomes
            .into_iter()
            .map(evaluate)
            .collect::<Result<Vec<_>>>()?;
        let duplicates = self.corpus.duplicates();
        let size = |part: fn(&Split) -> usize| self.splits.iter().map(part).sum::<usize>() as f64;
        let tested = self.splits.iter().flat_map(|split| &split.test);
        let mut comparison = Comparison {
            groups: tested.map(|&row| self.groups[row]).collect(),
            test_to_train_ratio: size(|split| split.test.len()) / size(|split| split.train.len()),
            protocol: self.protocol,
            rows: self.corpus.len(),
            repeated_rows: duplicates.repeated_rows,
            conflicting_texts: duplicates.conflicting.len(),
            test_rows_in_training: self.test_rows_in_training,
            differences: Vec::new(),
            notes: self.notes,
            results,
        };
        let differences = (1..comparison.results.len()).map(|at| comparison.difference(at, 0));
        comparison.differences = differences.collect::<Result<_>>()?;
        let p_values: Vec<f64> = comparison.differences.iter().map(|d| d.p_value).collect();
        for (difference, adjusted) in comparison.differences.iter_mut().zip(holm(&p_values)?) {
            difference.p_value = adjusted;
        }
        Ok(comparison)
    }

    fn evaluate(&self, recipe: String, outcomes: &[FoldOutcome]) -> Result<Evaluation> {
        let answers = || outcomes.iter().flat_map(|outcome| &outcome.answers);
        let answered = answers()
            .map(|&(class, ..)| class)
            .collect::<BTreeSet<u32>>();
        let answered = answered
            .into_iter()
            .map(|class| &self.model_classes[class as usize]);
        let classes: BTreeSet<&String> = self.corpus.classes().iter().chain(answered).collect();
        let classes: Vec<String> = classes.into_iter().cloned().collect();
        let renumber = |names: &[String]| -> Vec<u32> {
            names
                .iter()
                .map(|name| classes.partition_point(|c| c < name) as u32)
                .collect()
        };
        let (of_corpus, of_model) = (
            renumber(self.corpus.classes()),
            renumber(self.model_classes),
        );
        let labels: Vec<u32> = self
            .corpus
            .labels()
            .iter()
            .map(|&l| of_corpus[l as usize])
            .collect();
        let predicted = OutOfFold::gather(
            self.splits,
            outcomes.iter().map(FoldOutcome::classes).collect(),
        )?;
        let predicted = predicted.map(|&class| of_model[class as usize]);
        let guess = |(&row, &(class, confidence, _)): (&usize, &(u32, f32, bool))| Guess {
            row,
            truth: labels[row],
            predicted: of_model[class as usize],
            confidence,
        };
        let guesses: Vec<Guess> = predicted.rows().iter().zip(answers()).map(guess).collect();
        let confidences: Vec<f32> = guesses.iter().map(|guess| guess.confidence).collect();

        let notes = outcomes
            .iter()
            .flat_map(|outcome| outcome.notes.iter().cloned());
        let mut notes: Vec<String> = notes.collect::<BTreeSet<_>>().into_iter().collect();
        let without_prior: usize = outcomes.iter().map(|outcome| outcome.without_prior).sum();
        if without_prior > 0 {
            notes.push(format!("{without_prior} test rows were scored without the built-in model, which was trained on them"));
        }
        let rows_without_text = answers().filter(|&&(.., usable)| !usable).count();
        if rows_without_text > 0 {
            notes.push(format!("{rows_without_text} test rows have no usable text, and count with the label that the model leans to"));
        }
        let mut mistakes: Vec<&Mistake> = outcomes.iter().flat_map(|o| &o.mistakes).collect();
        mistakes.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let mut shown = BTreeSet::new();
        mistakes.retain(|mistake| shown.insert(self.groups[mistake.row]));
        let by_split = predicted.split_metrics(&classes, &labels)?;
        let histories = outcomes.iter().map(|outcome| outcome.history.clone());
        Ok(Evaluation {
            metrics: predicted.metrics(&classes, &labels)?,
            intervals: predicted.intervals(&classes, &labels, Some(self.groups), self.seed)?,
            calibration_error: expected_calibration_error(
                &confidences,
                &predicted.correct(&labels)?,
            )?,
            fold_accuracies: by_split.iter().map(|metrics| metrics.accuracy).collect(),
            histories: histories.filter(|history| !history.is_empty()).collect(),
            mistakes: mistakes.into_iter().take(Mistake::KEPT).cloned().collect(),
            recipe,
            rows_without_text,
            notes,
            guesses,
        })
    }
}
