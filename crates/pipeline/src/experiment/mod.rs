//! Scoring recipes and saved models on rows that they were not trained on.

mod folds;
mod results;
mod scoring;
mod second_opinion;

use std::path::PathBuf;

use foldhash::HashSet;
pub use folds::Folds;
use mashair_core::progress::report;
use mashair_core::{NearCopies, near_copy_groups, no_progress};
use mashair_corpus::Note::{InFile, Mapped};
use mashair_corpus::internal::polarity;
use mashair_corpus::{Corpus, LabelMap};
use mashair_eval::Split;
pub use results::{Comparison, Difference, Evaluation, Guess};
use scoring::{Scoring, reading_notes};

use crate::train::{Checkpoints, FoldOutcome, Shared, TestRows, Trial};
use crate::{Classifier, Error, Note, Progress, Recipe, Result, SecondOpinion};

/// Compares recipes on the same rows, doing once the work that they share.
///
/// ```
/// use mashair_corpus::Corpus;
/// use mashair_pipeline::{Experiment, Folds, Recipe};
///
/// let recipes = [Recipe::named("svm")?, Recipe::named("nb")?];
/// let comparison = Experiment::new(recipes).cross_validate(&Corpus::read("sample")?, &Folds::grouped(5))?;
/// assert_eq!(comparison.test_rows_in_training, 0);
/// println!("p = {:.2}", comparison.differences[0].p_value);
/// # Ok::<(), mashair_pipeline::Error>(())
/// ```
pub struct Experiment<'a> {
    recipes: Vec<Recipe>,
    progress: Progress<'a>,
    checkpoints: Option<PathBuf>,
    second: Option<SecondOpinion>,
}

impl<'a> Experiment<'a> {
    /// An experiment on these recipes, or on a [`Grid`](crate::Grid). The first is the baseline.
    pub fn new(recipes: impl IntoIterator<Item = Recipe>) -> Self {
        Self {
            recipes: recipes.into_iter().collect(),
            progress: &no_progress,
            checkpoints: None,
            second: None,
        }
    }

    /// Reports to a callback that can cancel the work.
    #[must_use]
    pub fn progress(self, progress: Progress<'a>) -> Self {
        Self { progress, ..self }
    }

    /// Keeps each finished fold's predictions in `folder`, and reuses those of the same release,
    /// recipe and rows, so that an interrupted run goes on where it stopped.
    #[must_use]
    pub fn checkpoints(mut self, folder: impl Into<PathBuf>) -> Self {
        self.checkpoints = Some(folder.into());
        self
    }

    /// Also scores each recipe with a second opinion, at each share up to that opinion's.
    #[must_use]
    pub fn second_opinion(mut self, opinion: SecondOpinion) -> Self {
        self.second = Some(opinion);
        self
    }

    fn second_for(&self, corpus: &Corpus) -> Result<Option<SecondOpinion>> {
        let among = |opinion: &SecondOpinion| opinion.among(corpus.classes());
        self.second.as_ref().map(among).transpose()
    }

    /// Fits every recipe anew for every split, and scores the rows held out.
    pub fn cross_validate(&self, corpus: &Corpus, folds: &Folds) -> Result<Comparison> {
        let (shared, second) = (self.prepare(corpus)?, self.second_for(corpus)?);
        let copies = &shared.copies;
        let (splits, groups) = folds.divide(corpus, copies)?;
        let outcomes = self.run(Trial::within(&shared, &groups, self.progress), &splits)?;
        let scoring = Scoring {
            protocol: folds.to_string(),
            corpus,
            splits: &splits,
            groups: &groups,
            model_classes: corpus.classes(),
            test_rows_in_training: splits.iter().map(|split| split.overlap(copies)).sum(),
            notes: shared.analyses.notes().collect(),
            seed: folds.seed,
            second,
        };
        scoring.compare(outcomes)
    }

    /// Fits every recipe on `train`, and scores all of `test`.
    pub fn test(&self, train: &Corpus, test: &Corpus) -> Result<Comparison> {
        let (shared, second) = (self.prepare(train)?, self.second_for(train)?);
        let (fingerprints, sketches) = test.fingerprints_and_sketches();
        let splits = [Split {
            train: (0..train.len()).collect(),
            test: rows_to_score(test, |_| true, "the test file is empty")?,
        }];
        let trial = Trial {
            test: TestRows {
                corpus: test,
                fingerprints: &fingerprints,
            },
            ..Trial::within(&shared, &shared.copies, self.progress)
        };
        let outcomes = self.run(trial, &splits)?;
        let seen: HashSet<&u64> = shared.fingerprints.iter().collect();
        let near = NearCopies::new(&shared.sketches);
        let is_seen =
            |&row: &usize| seen.contains(&fingerprints[row]) || near.find(&sketches[row]).is_some();
        let copies = near_copy_groups(&fingerprints, &sketches);
        let in_training = |note| InFile(train.table().place().clone(), Box::new(note));
        let of_training = reading_notes(train).map(in_training).map(Note::Reading);
        let scoring = Scoring {
            protocol: format!(
                "a separate test file, after training on {} rows",
                train.len()
            ),
            test_rows_in_training: (0..test.len()).filter(is_seen).count(),
            notes: of_training.chain(shared.analyses.notes()).collect(),
            second,
            ..Scoring::of_one_split(test, &splits, &copies, train.classes())
        };
        scoring.compare(outcomes)
    }

    fn prepare<'c>(&self, corpus: &'c Corpus) -> Result<Shared<'c>> {
        report(self.progress, 0.0)?;
        if self.recipes.is_empty() {
            return Err(Error::NothingToScore("the experiment has no recipe"));
        }
        let shared = Shared::new(corpus, &self.recipes)?;
        let all = Vec::from_iter(0..corpus.len());
        (shared.rows(&self.recipes[0], &[], &all)).require_two_classes()?;
        Ok(shared)
    }

    fn run(&self, mut trial: Trial, splits: &[Split]) -> Result<Vec<(String, Vec<FoldOutcome>)>> {
        if let Some(folder) = &self.checkpoints {
            let corpora = [trial.shared.corpus, trial.test.corpus];
            trial.checkpoints = Some(Checkpoints::new(folder, corpora, trial.groups)?);
        }
        let names = self.recipes.iter().map(|recipe| recipe.name.clone());
        Ok(names.zip(trial.run(&self.recipes, splits)?).collect())
    }
}

fn rows_to_score(
    corpus: &Corpus,
    keep: impl Fn(&usize) -> bool,
    why_none: &'static str,
) -> Result<Vec<usize>> {
    let rows: Vec<usize> = (0..corpus.len()).filter(keep).collect();
    (!rows.is_empty())
        .then_some(rows)
        .ok_or(Error::NothingToScore(why_none))
}

impl Recipe {
    /// Fits anew for every fold and scores the rows held out. To compare recipes, use an
    /// [`Experiment`].
    pub fn cross_validate(&self, corpus: &Corpus, folds: &Folds) -> Result<Evaluation> {
        let mut comparison = Experiment::new([self.clone()]).cross_validate(corpus, folds)?;
        Ok(comparison.results.remove(0))
    }
}

impl Classifier {
    /// Scores this model on a labelled corpus. The result counts the rows that the model was
    /// trained on. The built-in model leaves those out, and rows whose label is no polarity. With
    /// a second opinion, there is a result for each share up to its own.
    pub fn evaluate(&self, corpus: &Corpus) -> Result<Comparison> {
        let (mut sides, mut merged) = (corpus.classes().to_vec(), LabelMap::default());
        for class in sides.iter_mut().filter(|_| self.is_builtin) {
            if let Some(side) = class.strip_prefix("strongly ").and_then(polarity) {
                merged.insert(class, side);
                *class = side.to_owned();
            }
        }
        if merged.is_empty() {
            return self.score(corpus);
        }
        let mut comparison = self.score(&corpus.keep_labels(&sides)?)?;
        comparison.notes.push(Note::Reading(Mapped(merged)));
        Ok(comparison)
    }

    fn score(&self, corpus: &Corpus) -> Result<Comparison> {
        let classes = corpus.classes().iter().cloned();
        let (known, labels): (Vec<_>, Vec<_>) = classes.partition(|c| self.labels().contains(c));
        if known.is_empty() {
            self.require_named_labels()?;
        }
        if known.is_empty() && self.labels().iter().all(|own| polarity(own).is_some()) {
            crate::require_polarities(corpus)?;
        }
        let (fingerprints, sketches) = corpus.fingerprints_and_sketches();
        let near = NearCopies::new(&self.parts.sketches);
        let is_near = |row: &usize| near.find(&sketches[*row]).is_some();
        let is_seen = |row: &usize| self.parts.has_seen(fingerprints[*row]);
        let why_none = "the file is empty, or the built-in model was trained on all of it";
        let leaves_out = self.is_builtin && !known.is_empty();
        let label = |row: usize| &corpus.classes()[corpus.labels()[row] as usize];
        let is_stray = |row: &usize| leaves_out && !known.contains(label(*row));
        let is_fair = |row: &usize| !(is_stray(row) || self.is_builtin && is_seen(row));
        let mut test = rows_to_score(corpus, is_fair, why_none)?;
        let mut notes = Vec::new();
        let strays = (0..corpus.len()).filter(is_stray).count();
        if let rows @ 1.. = strays {
            notes.push(Note::LeftOutForLabel { rows, labels });
        }
        if let rows @ 1.. = corpus.len() - test.len() - strays {
            notes.push(Note::LeftOutAsSeen { rows });
        }
        let surplus = Vec::from_iter(self.answers().filter(|l| !known.contains(l)).cloned());
        if !surplus.is_empty() && self.answers().count() > 2 {
            notes.push(Note::SurplusLabels(surplus));
        }
        let rows = TestRows {
            corpus,
            fingerprints: &fingerprints,
        };
        let mut outcome = FoldOutcome {
            notes: Vec::new(),
            ..rows.predict(&self.alone(), &test)?
        };
        // With no scores, a model leans to no label for a row that it did not answer.
        let asked = test.len();
        let answers = test.into_iter().zip(outcome.answers);
        (test, outcome.answers) = answers
            .filter(|(_, (_, leaning, usable))| *usable || leaning.is_some())
            .unzip();
        match asked - test.len() {
            0 => {}
            rows if rows == asked => return Err(Error::NothingToScore("the model answered none")),
            rows => notes.push(Note::LeftOutUnanswered { rows }),
        }
        let second = self
            .second
            .as_ref()
            .map(|opinion| opinion.among(self.answers()));
        let (copies, splits) = (
            near_copy_groups(&fingerprints, &sketches),
            [Split {
                train: Vec::new(),
                test,
            }],
        );
        let scoring = Scoring {
            protocol: "a trained model".into(),
            test_rows_in_training: splits[0]
                .test
                .iter()
                .filter(|row| is_seen(row) || is_near(row))
                .count(),
            notes,
            second: second.transpose()?,
            ..Scoring::of_one_split(corpus, &splits, &copies, self.labels())
        };
        scoring.compare([(self.name().to_owned(), vec![outcome])])
    }
}
