//! Folds' predictions to a [`Comparison`].

use std::collections::{BTreeMap, BTreeSet};

use mashair_corpus::Corpus;
use mashair_eval::{OutOfFold, Split, expected_calibration_error, holm};

use super::{Comparison, Evaluation, Guess};
use crate::train::FoldOutcome;
use crate::{Error, Mistake, Note, Result, SecondOpinion};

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
    pub notes: Vec<Note>,
    pub seed: u64,
    pub second: Option<SecondOpinion>,
}

/// What reading `corpus` did that changes its scores, and its data set's caution.
pub(super) fn reading_notes(corpus: &Corpus) -> impl Iterator<Item = mashair_corpus::Note> {
    let notes = corpus.notes().iter().cloned();
    notes.filter(mashair_corpus::Note::changes_figures)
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
            second: None,
        }
    }

    fn tested_classes(&self) -> BTreeSet<&'a String> {
        let (corpus, rows) = (
            self.corpus,
            self.splits.iter().flat_map(|split| &split.test),
        );
        let labels = BTreeSet::from_iter(rows.map(|&row| corpus.labels()[row] as usize));
        labels.into_iter().map(|l| &corpus.classes()[l]).collect()
    }

    /// `outcomes` has each recipe's name and its outcome on each split.
    pub fn compare(
        mut self,
        outcomes: impl IntoIterator<Item = (String, Vec<FoldOutcome>)>,
    ) -> Result<Comparison> {
        let known = self.model_classes;
        let tested = self.tested_classes();
        let unknown = Vec::from_iter(tested.iter().copied().filter(|c| !known.contains(c)));
        if let Some(&label) = unknown.first() {
            if unknown.len() == tested.len() {
                let (label, known) = (label.clone(), known.to_vec());
                return Err(Error::UnknownLabel { label, known });
            }
            let unknown = unknown.into_iter().cloned().collect();
            self.notes.push(Note::UnlearnedLabels(unknown));
        }
        if let rows @ 1.. = self.test_rows_in_training {
            self.notes.push(Note::SeenInTraining { rows });
        }
        let evaluate = |(recipe, outcomes): (String, Vec<_>)| self.evaluate(recipe, &outcomes);
        let mut all = Vec::new();
        for alone in outcomes {
            match &self.second {
                Some(opinion) => all.extend(self.at_each_share(opinion, alone)?),
                None => all.push(alone),
            }
        }
        let results = all.into_iter().map(evaluate).collect::<Result<Vec<_>>>()?;
        self.notes
            .splice(..0, reading_notes(self.corpus).map(Note::Reading));
        let rows = match self.splits {
            [only] if only.train.is_empty() => only.test.len(),
            _ => self.corpus.len(),
        };
        let unread = self.corpus.notes().iter().map(|note| note.rows_left_out());
        let duplicates = self.corpus.duplicates();
        let size = |part: fn(&Split) -> usize| self.splits.iter().map(part).sum::<usize>() as f64;
        let tested = self.splits.iter().flat_map(|split| &split.test);
        let mut comparison = Comparison {
            groups: tested.map(|&row| self.groups[row]).collect(),
            test_to_train_ratio: size(|split| split.test.len()) / size(|split| split.train.len()),
            protocol: self.protocol,
            rows,
            rows_left_out: self.corpus.len() - rows + unread.sum::<usize>(),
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
        let classes: BTreeSet<&String> =
            self.tested_classes().into_iter().chain(answered).collect();
        let classes: Vec<String> = classes.into_iter().cloned().collect();
        let renumber = |names: &[String]| -> Vec<u32> {
            // A label that is neither tested nor answered is never looked up.
            let place = |name| classes.binary_search(name).unwrap_or(0) as u32;
            names.iter().map(place).collect()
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
        let guess = |(&row, &(class, confidence, _)): (&usize, &(u32, Option<f32>, bool))| Guess {
            row,
            truth: labels[row],
            predicted: of_model[class as usize],
            confidence,
        };
        let guesses: Vec<Guess> = predicted.rows().iter().zip(answers()).map(guess).collect();
        let confidences: Option<Vec<f32>> = guesses.iter().map(|guess| guess.confidence).collect();
        let correct = predicted.correct(&labels)?;
        let calibration_error = confidences.map(|sure| expected_calibration_error(&sure, &correct));

        let notes = outcomes.iter().flat_map(|outcome| &outcome.notes);
        let notes = BTreeMap::from_iter(notes.map(|note| (note.to_string(), note.clone())));
        let mut notes: Vec<Note> = notes.into_values().collect();
        if let rows @ 1.. = outcomes.iter().map(|outcome| outcome.without_prior).sum() {
            notes.push(Note::ScoredWithoutBuiltin { rows });
        }
        let rows_without_text = answers().filter(|&&(.., usable)| !usable).count();
        if let rows @ 1.. = rows_without_text {
            notes.push(Note::WithoutText { rows });
        }
        let mut mistakes: Vec<&Mistake> = outcomes.iter().flat_map(|o| &o.mistakes).collect();
        let sureness = |mistake: &Mistake| mistake.confidence.unwrap_or(1.0);
        mistakes.sort_by(|a, b| sureness(b).total_cmp(&sureness(a)));
        let mut shown = BTreeSet::new();
        mistakes.retain(|mistake| shown.insert(self.groups[mistake.row]));
        let by_split = predicted.split_metrics(&classes, &labels)?;
        let histories = outcomes.iter().map(|outcome| outcome.history.clone());
        let referred: usize = outcomes.iter().map(|outcome| outcome.referred).sum();
        Ok(Evaluation {
            second_opinion_share: (referred > 0).then(|| referred as f64 / guesses.len() as f64),
            metrics: predicted.metrics(&classes, &labels)?,
            intervals: predicted.intervals(&classes, &labels, Some(self.groups), self.seed)?,
            calibration_error: calibration_error.transpose()?.unwrap_or(f64::NAN),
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
