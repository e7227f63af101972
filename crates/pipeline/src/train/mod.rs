//! A recipe and some rows to a classifier.

mod classical;
mod mixer;
mod rows;
mod shared;
mod stack;
mod trial;

use std::sync::Arc;

use classical::Featurized;
use mashair_corpus::Corpus;
use mashair_eval::Split;
pub(crate) use rows::{Rows, column_groups, number};
pub(crate) use shared::Shared;
pub(crate) use trial::{FoldOutcome, TestRows, Trial};

use crate::classifier::{Engine, Parts, Stacked};
use crate::progress::{report, step};
use crate::{Classifier, Progress, Recipe, Result, TrainingEpoch};

/// The folds over which a search compares its candidates.
const SEARCH_FOLDS: usize = 3;

/// A way to the built-in model, if this build has one.
fn builtin() -> Option<fn() -> Arc<Parts>> {
    #[cfg(feature = "builtin")]
    return Some(|| Classifier::builtin().parts);
    #[cfg(not(feature = "builtin"))]
    None
}

pub(crate) fn fit_all_rows(
    recipe: &Recipe,
    corpus: &Corpus,
    progress: Progress,
) -> Result<Classifier> {
    report(progress, 0.0)?;
    let shared = Shared::new(corpus, std::slice::from_ref(recipe))?;
    let (groups, all): (_, Vec<usize>) =
        (number(&shared.fingerprints), (0..corpus.len()).collect());
    let mut trainer = Trainer::new(Rows::new(&shared, &groups, &all));
    let mut parts = trainer.fit(recipe, &step(progress, 0.1..1.0))?;
    parts.notes.extend(shared.notes());
    Ok(parts.into())
}

/// What a recipe's model and stack learned.
struct Learned {
    engine: Engine,
    stack: Option<Stacked>,
    history: Vec<TrainingEpoch>,
    notes: Vec<String>,
}

/// Fits recipes on the same rows. A matrix is kept for as long as the next recipe can use it.
struct Trainer<'a> {
    rows: Rows<'a>,
    last: Option<(Recipe, Featurized)>,
}

impl<'a> Trainer<'a> {
    fn new(rows: Rows<'a>) -> Self {
        Self { rows, last: None }
    }

    fn fit(&mut self, recipe: &Recipe, progress: Progress) -> Result<Parts> {
        self.rows.require_two_classes()?;
        if !recipe.search.is_empty() {
            let best = self.search(recipe, &step(progress, 0.0..0.9))?;
            let mut parts = self.fit(&best, &step(progress, 0.9..1.0))?;
            let chosen = parts
                .name
                .trim_start_matches(&recipe.name)
                .trim_start_matches(" / ");
            parts.notes.push(format!("the search chose {chosen}"));
            parts.name.clone_from(&recipe.name);
            return Ok(parts);
        }
        let learned = match &recipe.model {
            #[cfg(feature = "neural")]
            crate::Method::Network(config) => {
                stack::fit_network(recipe, config, &self.rows, progress)?
            }
            _ => {
                let kept = self
                    .last
                    .take()
                    .filter(|(last, _)| last.shares_features_with(recipe));
                let featurized = match kept {
                    Some((_, featurized)) => featurized,
                    None => Featurized::new(recipe, &self.rows)?,
                };
                let (_, featurized) = self.last.insert((recipe.clone(), featurized));
                featurized.fit(recipe, &self.rows, progress)?
            }
        };
        report(progress, 1.0)?;
        let shared = self.rows.shared;
        let mut seen: Vec<u64> = self
            .rows
            .numbers
            .iter()
            .map(|&row| shared.fingerprints[row])
            .collect();
        seen.sort_unstable();
        seen.dedup();
        Ok(Parts {
            name: recipe.name.clone(),
            recipe: recipe.to_toml()?,
            classes: shared.corpus.classes().into(),
            reader: shared.analysis(recipe).reader(recipe).clone(),
            engine: learned.engine,
            stack: learned.stack,
            history: learned.history,
            notes: learned.notes,
            seen,
        })
    }

    /// The candidate with the best macro F1 inside the training rows; the first of equals.
    fn search(&self, recipe: &Recipe, progress: Progress) -> Result<Recipe> {
        let (rows, mut candidates) = (&self.rows, recipe.candidates()?);
        let in_corpus = |split: Split| Split {
            train: rows.pick(&split.train),
            test: rows.pick(&split.test),
        };
        let splits = rows.inner_folds(SEARCH_FOLDS, None, recipe.seed)?;
        let splits: Vec<Split> = splits.into_iter().map(in_corpus).collect();
        let trial = Trial::within(rows.shared, rows.all_groups, progress);
        let corpus = rows.shared.corpus;
        let mut best = (0, f64::NEG_INFINITY);
        for (candidate, outcomes) in trial.run(&candidates, &splits)?.into_iter().enumerate() {
            let classes = outcomes.iter().map(FoldOutcome::classes).collect();
            let predicted = mashair_eval::OutOfFold::gather(&splits, classes)?;
            let score = predicted
                .metrics(corpus.classes(), corpus.labels())?
                .macro_f1;
            if score > best.1 {
                best = (candidate, score);
            }
        }
        Ok(candidates.swap_remove(best.0))
    }
}
