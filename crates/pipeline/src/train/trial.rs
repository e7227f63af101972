//! Fitting recipes on the training rows of splits and predicting their test rows.

use mashair_core::progress::{Tasks, report};
use mashair_corpus::Corpus;
use mashair_eval::Split;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Checkpoints, Shared, fit};
use crate::backend::classical::LastMatrix;
use crate::backend::{Input, TrainingRows, locate};
use crate::classifier::without_failures;
use crate::featurize::distinct;
use crate::{Classifier, Epoch, Explanation, Note, Progress, Recipe, Result};

/// A wrong prediction, explained by the model that made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The row of the tested corpus.
    pub row: usize,
    /// Its text.
    pub text: String,
    /// Its label.
    pub label: String,
    /// The predicted label.
    pub predicted: String,
    /// The probability of the predicted label, if the model gives one.
    pub confidence: Option<f32>,
    /// The words that moved the prediction.
    pub explanation: Explanation,
}

impl Mistake {
    pub(crate) const KEPT: usize = 20;
}

/// What one model made of its test rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FoldOutcome {
    /// For each row: the likeliest class, its probability, and whether the text was usable.
    pub answers: Vec<(u32, Option<f32>, bool)>,
    /// The rows scored without the built-in model, because it has seen them.
    pub without_prior: usize,
    /// The rows that went to a second opinion.
    #[serde(skip)]
    pub referred: usize,
    pub mistakes: Vec<Mistake>,
    pub history: Vec<Epoch>,
    pub notes: Vec<Note>,
}

impl FoldOutcome {
    pub fn classes(&self) -> Vec<u32> {
        self.answers.iter().map(|&(class, ..)| class).collect()
    }
}

/// The corpus that test rows are numbered in.
#[derive(Clone, Copy)]
pub(crate) struct TestRows<'a> {
    pub corpus: &'a Corpus,
    pub fingerprints: &'a [u64],
}

impl TestRows<'_> {
    /// Predicts from the raw text, as a saved model would.
    pub fn predict(self, classifier: &Classifier, rows: &[usize]) -> Result<FoldOutcome> {
        let columns = locate(self.corpus.table(), classifier.columns())?;
        let builtin = classifier.parts.inner_builtin();
        let inputs = Vec::from_iter(rows.iter().map(|&row| Input {
            seen_by_builtin: builtin.is_some_and(|model| model.has_seen(self.fingerprints[row])),
            ..Input::of_corpus(self.corpus, row, &columns)
        }));
        let is_new = |at: usize| !inputs[at].seen_by_builtin;
        let predictions = without_failures(classifier.predict_inputs(&inputs))?;
        let answers = predictions.iter();
        let answers = answers.map(|p| (p.best as u32, p.leaning(), p.is_usable()));
        let confidence = |at: usize| predictions[at].leaning();
        let label = |at: usize| &self.corpus.classes()[self.corpus.labels()[rows[at]] as usize];
        let is_wrong = |&at: &usize| {
            predictions[at]
                .label()
                .is_some_and(|predicted| predicted != label(at))
        };
        let mut wrong: Vec<usize> = (0..rows.len())
            .filter(is_wrong)
            .filter(|&at| is_new(at))
            .collect();
        let sureness = |&at: &usize| confidence(at).unwrap_or(1.0);
        wrong.sort_by(|a, b| sureness(b).total_cmp(&sureness(a)));
        let mistake = |at: usize| {
            let input = Input {
                explain: true,
                ..inputs[at]
            };
            // A model that gives bare labels has nothing to explain, and is not asked again.
            let again = confidence(at).map(|_| classifier.predict_input(input).into_result());
            let explanation = again.transpose()?.and_then(|p| p.explanation().cloned());
            Ok(Mistake {
                row: rows[at],
                text: input.text.to_owned(),
                label: label(at).clone(),
                predicted: classifier.labels()[predictions[at].best].clone(),
                confidence: confidence(at),
                explanation: explanation.unwrap_or_default(),
            })
        };
        Ok(FoldOutcome {
            mistakes: wrong
                .into_iter()
                .take(Mistake::KEPT)
                .map(mistake)
                .collect::<Result<_>>()?,
            answers: answers.collect(),
            without_prior: (0..rows.len()).filter(|&at| !is_new(at)).count(),
            referred: 0,
            history: classifier.history().to_vec(),
            notes: classifier.notes().to_vec(),
        })
    }
}

pub(crate) struct Trial<'a> {
    pub shared: &'a Shared<'a>,
    /// The rows that folds inside the training rows keep together.
    pub groups: &'a [u32],
    pub test: TestRows<'a>,
    pub checkpoints: Option<Checkpoints>,
    pub progress: Progress<'a>,
}

impl<'a> Trial<'a> {
    /// A trial whose test rows are in the training corpus.
    pub fn within(shared: &'a Shared, groups: &'a [u32], progress: Progress<'a>) -> Self {
        let test = TestRows {
            corpus: shared.corpus,
            fingerprints: &shared.fingerprints,
        };
        Self {
            shared,
            groups,
            test,
            checkpoints: None,
            progress,
        }
    }

    /// Recipes by splits.
    pub fn run(&self, recipes: &[Recipe], splits: &[Split]) -> Result<Vec<Vec<FoldOutcome>>> {
        // A model with no matrix to share is better a job of its own.
        let share = |&a: &usize, &b: &usize| {
            let has_matrix =
                |at: usize| recipes[at].model.reads_tokens() && !recipes[at].is_network();
            a == b || has_matrix(a) && has_matrix(b) && recipes[a].shares_features_with(&recipes[b])
        };
        let firsts = distinct(0..recipes.len(), share);
        let jobs = firsts
            .iter()
            .flat_map(|first| (0..splits.len()).map(move |split| (first, split)));
        let tasks = Tasks::new(self.progress, recipes.len() * splits.len());
        let job = |(first, at): (&usize, usize)| -> Result<Vec<(usize, FoldOutcome)>> {
            let split = &splits[at];
            let last_matrix = LastMatrix::default();
            let run = |recipe: usize| {
                let task = recipe * splits.len() + at;
                let fit_and_predict = || {
                    let rows = TrainingRows {
                        last_matrix: Some(&last_matrix),
                        ..self
                            .shared
                            .rows(&recipes[recipe], self.groups, &split.train)
                    };
                    let classifier = fit(self.shared, &rows, &tasks.task(task))?.into();
                    self.test.predict(&classifier, &split.test)
                };
                let outcome = match &self.checkpoints {
                    Some(kept) => kept.recall_or(&recipes[recipe], split, fit_and_predict)?,
                    None => fit_and_predict()?,
                };
                report(&tasks.task(task), 1.0)?;
                Ok((task, outcome))
            };
            (0..recipes.len())
                .filter(|recipe| share(first, recipe))
                .map(run)
                .collect()
        };
        let (alone, together): (Vec<_>, Vec<_>) =
            jobs.partition(|&(&first, _)| recipes[first].model.runs_alone());
        // A bridge holds one job a thread, so that memory does not grow with the number of folds.
        let mut done: Vec<_> = together
            .into_iter()
            .par_bridge()
            .map(job)
            .collect::<Result<_>>()?;
        for one in alone {
            done.push(job(one)?);
        }
        let mut done: Vec<_> = done.into_iter().flatten().collect();
        done.sort_unstable_by_key(|&(task, _)| task);
        let mut outcomes = done.into_iter().map(|(_, outcome)| outcome);
        Ok(recipes
            .iter()
            .map(|_| outcomes.by_ref().take(splits.len()).collect())
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Folds;

    #[test]
    fn held_out_rows_leave_no_trace_in_a_folds_model() {
        let corpus = Corpus::read("sample").unwrap();
        let split = Folds::grouped(5).splits(&corpus).unwrap().swap_remove(0);
        let altered = Corpus::from_pairs((0..corpus.len()).map(|row| {
            let label = &corpus.classes()[corpus.labels()[row] as usize];
            match split.test.contains(&row) {
                true => (
                    format!("كلام غريب {row} {}", corpus.text(row / 2)),
                    "neutral",
                ),
                false => (corpus.text(row).to_owned(), label.as_str()),
            }
        }));
        let with_everything = "resampling.kind = 'smote'\nstack = { lexicon = true }\n\
            features.select = { by = 'chi-squared', keep = 500 }\nsearch.model.c = [0.1, 1]";
        let mut recipes = vec![
            Recipe::named("svm").unwrap(),
            Recipe::from_toml(with_everything).unwrap(),
        ];
        if cfg!(feature = "builtin") {
            recipes.push(Recipe::default());
        }
        if cfg!(feature = "neural") {
            recipes.push(Recipe::from_toml("base = 'rnn'\nmodel.training.max_epochs = 2").unwrap());
        }
        for recipe in recipes {
            let [original, changed] = [&corpus, &altered].map(|corpus| {
                let shared = Shared::new(corpus, std::slice::from_ref(&recipe)).unwrap();
                let rows = shared.rows(&recipe, &shared.copies, &split.train);
                Classifier::from(fit(&shared, &rows, &mashair_core::no_progress).unwrap())
                    .to_bytes()
                    .unwrap()
            });
            assert!(original == changed, "{}", recipe.name);
        }
    }
}
