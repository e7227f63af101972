//! A recipe and some rows to a classifier.

mod checkpoints;
mod shared;
mod stack;
mod trial;

pub(crate) use checkpoints::Checkpoints;
use mashair_core::no_progress;
use mashair_core::progress::{report, step};
use mashair_corpus::Corpus;
use mashair_eval::Split;
use rayon::prelude::*;
pub(crate) use shared::Shared;
pub use trial::Mistake;
pub(crate) use trial::{FoldOutcome, TestRows, Trial};

use crate::backend::TrainingRows;
use crate::classifier::Parts;
use crate::{Classifier, Note, Progress, Recipe, Result};

/// The folds over which a search compares its candidates.
const SEARCH_FOLDS: usize = 3;

impl Recipe {
    /// Trains on every row of `corpus`.
    pub fn fit(&self, corpus: &Corpus) -> Result<Classifier> {
        self.fit_with_progress(corpus, &no_progress)
    }

    /// [`Recipe::fit`], reporting to a callback that can cancel it.
    pub fn fit_with_progress(&self, corpus: &Corpus, progress: Progress) -> Result<Classifier> {
        report(progress, 0.0)?;
        let shared = Shared::new(corpus, std::slice::from_ref(self))?;
        let all = Vec::from_iter(0..corpus.len());
        let rows = shared.rows(self, &shared.copies, &all);
        let mut parts = fit(&shared, &rows, &step(progress, 0.1..1.0))?;
        parts.notes.extend(shared.analyses.notes());
        parts.sketches.clone_from(&shared.sketches);
        parts.sketches.par_sort_unstable();
        parts.sketches.dedup();
        Ok(parts.into())
    }
}

fn fit(shared: &Shared, rows: &TrainingRows, progress: Progress) -> Result<Parts> {
    let recipe = rows.recipe;
    rows.require_two_classes()?;
    if !recipe.search.is_empty() {
        let best = search(shared, rows, &step(progress, 0.0..0.9))?;
        let mut parts = fit(shared, &rows.for_recipe(&best), &step(progress, 0.9..1.0))?;
        let chosen = parts.name.trim_start_matches(&recipe.name);
        let chosen = chosen.trim_start_matches(" / ").to_owned();
        parts.notes.push(Note::SearchChose(chosen));
        parts.name.clone_from(&recipe.name);
        return Ok(parts);
    }
    let (fitted, held_out) = match recipe.stack {
        Some(_) => (recipe.model).fit_for_stack(rows, &step(progress, 0.0..0.95))?,
        None => (recipe.model.fit(rows, progress)?, Vec::new()),
    };
    let mut seen = Vec::from_iter(rows.numbers.iter().map(|&row| shared.fingerprints[row]));
    seen.sort_unstable();
    seen.dedup();
    let mut parts = Parts {
        recipe: recipe.to_toml()?,
        history: fitted.history,
        notes: fitted.notes,
        seen,
        ..Parts::new(recipe.name.clone(), rows.classes().into(), fitted.backend)
    };
    if let Some(settings) = &recipe.stack {
        let progress = step(progress, 0.95..1.0);
        stack::add(&mut parts, settings, shared, rows, &held_out, &progress)?;
    }
    report(progress, 1.0)?;
    Ok(parts)
}

/// The candidate with the best macro F1 inside the training rows; the first of equals.
fn search(shared: &Shared, rows: &TrainingRows, progress: Progress) -> Result<Recipe> {
    let mut candidates = rows.recipe.candidates()?;
    let in_corpus = |split: Split| Split {
        train: rows.pick(&split.train),
        test: rows.pick(&split.test),
    };
    let splits = rows.inner_folds(SEARCH_FOLDS, None)?;
    let splits: Vec<Split> = splits.into_iter().map(in_corpus).collect();
    let trial = Trial::within(shared, rows.all_groups, progress);
    let mut best = (0, f64::NEG_INFINITY);
    for (candidate, outcomes) in trial.run(&candidates, &splits)?.into_iter().enumerate() {
        let classes = outcomes.iter().map(FoldOutcome::classes).collect();
        let predicted = mashair_eval::OutOfFold::gather(&splits, classes)?;
        let metrics = predicted.metrics(rows.classes(), shared.corpus.labels())?;
        if metrics.macro_f1 > best.1 {
            best = (candidate, metrics.macro_f1);
        }
    }
    Ok(candidates.swap_remove(best.0))
}
