//! Fitting recipes on the training rows of splits and predicting their test rows.

use mashair_corpus::Corpus;
use mashair_eval::Split;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::shared::distinct;
use super::{Rows, Shared, Trainer};
use crate::experiment::Checkpoints;
use crate::featurize::{Input, locate};
use crate::progress::{Tasks, report};
use crate::{Classifier, Mistake, Progress, Recipe, Result, TrainingEpoch};

/// What one model made of its test rows.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FoldOutcome {
    /// For each row: the likeliest class, its probability, and whether the text was usable.
    pub answers: Vec<(u32, f32, bool)>,
    /// The rows scored without the built-in model, because it has seen them.
    pub without_prior: usize,
    pub mistakes: Vec<Mistake>,
    pub history: Vec<TrainingEpoch>,
    pub notes: Vec<String>,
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
        let prior = classifier.parts.prior();
        let is_new =
            |at: usize| prior.is_none_or(|p| !p.model.has_seen(self.fingerprints[rows[at]]));
        let input = |at: usize| Input::of_corpus(self.corpus, rows[at], &columns);
        let predictions = classifier.predict_inputs(rows.len(), input, is_new)?;
        let answers = predictions
            .iter()
            .map(|p| (p.best as u32, p.probabilities[p.best], p.is_usable()));
        let confidence = |at: usize| predictions[at].probabilities[predictions[at].best];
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
        wrong.sort_by(|&a, &b| confidence(b).total_cmp(&confidence(a)));
        let mistake = |at: usize| {
            let explanation = classifier.explain_input(input(at))?;
            Ok(Mistake {
                row: rows[at],
                text: input(at).text.to_owned(),
                label: label(at).clone(),
                predicted: explanation.label.clone(),
                confidence: confidence(at),
                explanation,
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
        // A network has no matrix to share, and is better a job of its own.
        let share = |&a: &usize, &b: &usize| {
            let has_matrix = |at: usize| !recipes[at].is_network();
            a == b || has_matrix(a) && has_matrix(b) && recipes[a].shares_features_with(&recipes[b])
        };
        let firsts = distinct(0..recipes.len(), share);
        let jobs = firsts
            .iter()
            .flat_map(|first| (0..splits.len()).map(move |split| (first, split)));
        let tasks = Tasks::new(self.progress, recipes.len() * splits.len());
        // A bridge holds one job a thread, so that memory does not grow with the number of folds.
        let done = jobs.par_bridge().map(|(first, at)| {
            let split = &splits[at];
            let mut trainer = Trainer::new(Rows::new(self.shared, self.groups, &split.train));
            let run = |recipe: usize| {
                let task = recipe * splits.len() + at;
                let mut fit_and_predict = || {
                    let classifier = trainer.fit(&recipes[recipe], &tasks.task(task))?.into();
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
        });
        let done: Vec<Vec<(usize, FoldOutcome)>> = done.collect::<Result<_>>()?;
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
    use crate::progress::SILENT;
    use crate::train::number;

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
                let groups = number(&shared.fingerprints);
                let mut trainer = Trainer::new(Rows::new(&shared, &groups, &split.train));
                Classifier::from(trainer.fit(&recipe, SILENT).unwrap())
                    .to_bytes()
                    .unwrap()
            });
            assert!(original == changed, "{}", recipe.name);
        }
    }
}
