//! Fitting a [`Stack`] on scores that no model gave to its own training rows.

use mashair_eval::Split;
use rayon::prelude::*;

use super::Rows;
use super::mixer::{Evidence, Mixer};
use crate::classifier::{Prior, Stacked};
use crate::lexicon::SIGNALS;
use crate::progress::Tasks;
use crate::{Error, Progress, Recipe, Result, Stack};

/// Before any row is seen, the built-in model's score for a label counts this much for the label
/// of the same name.
const FIRST_TRUST: f32 = 0.5;

pub(super) struct FittedStack {
    pub stack: Stacked,
    /// The factor on each member of a blend.
    pub shares: Vec<f32>,
    pub notes: Vec<String>,
}

/// Runs `fit_all` beside the inner folds, if the recipe has a stack. `score_held_out` fits on
/// some places among `rows` and scores others, as places by members by classes.
pub(super) fn fit<T: Send>(
    recipe: &Recipe,
    rows: &Rows,
    progress: Progress,
    fit_all: impl FnOnce(Progress) -> Result<T> + Send,
    score_held_out: impl Fn(&[usize], &[usize], Progress) -> Result<Vec<f32>> + Sync,
) -> Result<(T, Option<FittedStack>)> {
    let Some(settings) = &recipe.stack else {
        return Ok((fit_all(progress)?, None));
    };
    let mut splits = match rows.inner_folds(
        settings.folds,
        settings.group_column.as_deref(),
        recipe.seed,
    ) {
        Err(Error::Eval(_)) => Vec::new(),
        splits => splits?,
    };
    splits.retain(|split| {
        classes_in(rows, &split.train)
            .iter()
            .filter(|&&has| has)
            .count()
            > 1
    });
    if let Some(column) = &settings.trusted_column {
        let cells: Vec<&str> = rows.shared.corpus.column(column)?.collect();
        for split in &mut splits {
            split
                .test
                .retain(|&place| !cells[rows.numbers[place]].is_empty());
        }
    }
    let tasks = Tasks::new(progress, splits.len() + 1);
    let score =
        |(at, split): (usize, &Split)| score_held_out(&split.train, &split.test, &tasks.task(at));
    let (fitted, scores) = rayon::join(
        || fit_all(&tasks.task(splits.len())),
        || {
            splits
                .par_iter()
                .enumerate()
                .map(score)
                .collect::<Result<Vec<_>>>()
        },
    );
    let fitted = fitted?;
    let held_out = HeldOut::gather(rows, recipe.model.learners().len().max(1), &splits, scores?);
    Ok((fitted, Some(held_out.fit(recipe, settings, rows))))
}

fn classes_in(rows: &Rows, places: &[usize]) -> Vec<bool> {
    let mut present = vec![false; rows.class_count()];
    places
        .iter()
        .for_each(|&place| present[rows.labels[place] as usize] = true);
    present
}

/// Scores from the inner folds.
struct HeldOut {
    members: usize,
    /// Numbers in the corpus.
    rows: Vec<usize>,
    /// Rows by members by classes. A class that the fold never trained on is NaN.
    scores: Vec<f32>,
}

impl HeldOut {
    fn gather(rows: &Rows, members: usize, splits: &[Split], scores: Vec<Vec<f32>>) -> Self {
        let mut all = Self {
            members,
            rows: Vec::new(),
            scores: Vec::new(),
        };
        for (split, scores) in splits.iter().zip(scores) {
            let present = classes_in(rows, &split.train);
            for (&place, scores) in split
                .test
                .iter()
                .zip(scores.chunks(members * present.len()))
            {
                if present[rows.labels[place] as usize] {
                    all.rows.push(rows.numbers[place]);
                    let scores = scores.iter().zip(present.iter().cycle());
                    all.scores
                        .extend(scores.map(|(&score, &has)| if has { score } else { f32::NAN }));
                }
            }
        }
        all
    }

    fn fit(&self, recipe: &Recipe, settings: &Stack, rows: &Rows) -> FittedStack {
        let (shared, classes) = (rows.shared, rows.class_count());
        let lexicon = shared
            .analysis(recipe)
            .lexicon(recipe)
            .filter(|_| settings.lexicon);
        let lexicon_signals = |row: usize| lexicon.map_or(&[][..], |said| &said.signals[row]);
        let mixer = Mixer {
            classes,
            members: self.members,
            balanced: settings.balanced,
            start: vec![0.0; lexicon.map_or(0, |_| SIGNALS * classes)],
        };
        let scored = || {
            self.rows
                .iter()
                .zip(self.scores.chunks(self.members * classes))
        };
        let mut evidence = Evidence::default();
        for (&row, scores) in scored() {
            evidence.push(shared.corpus.labels()[row], scores, &[lexicon_signals(row)]);
        }
        let (shares, mix) = mixer.fit(evidence);

        let mut notes = Vec::new();
        if self.rows.is_empty() {
            notes.push("there are too few rows or groups for inner folds, so the probabilities are not calibrated".into());
        }
        let prior = shared.prior.as_ref().filter(|_| settings.builtin).and_then(|prior| {
            let (names, mut evidence) = (&prior.model.classes, Evidence::default());
            let is_new = |&(&row, _): &(&usize, _)| !prior.model.has_seen(shared.fingerprints[row]);
            for (&row, scores) in scored().filter(is_new) {
                let blend = |class| scores[class..].iter().step_by(classes).zip(&shares).map(|(s, w)| s * w).sum();
                let blended: Vec<f32> = (0..classes).map(blend).collect();
                let said = &prior.evidence[row * names.len()..][..names.len()];
                evidence.push(shared.corpus.labels()[row], &blended, &[lexicon_signals(row), said]);
            }
            // It then has little to add, and the rows left to judge it by are not typical.
            if 2 * evidence.len() < self.rows.len() {
                notes.push("the built-in model was trained on most of these rows, so the recipe does without it".into());
                return None;
            }
            let own_names = shared.corpus.classes();
            let same_name = names.iter().flat_map(|name| own_names.iter().map(move |own| own == name));
            let trust = same_name.map(|same| FIRST_TRUST * f32::from(same));
            let mixer = Mixer {
                members: 1,
                start: mixer.start.iter().copied().chain(trust).collect(),
                ..mixer
            };
            let (model, (_, mix)) = (prior.model.clone(), mixer.fit(evidence));
            Some(Prior { model, mix })
        });
        let lexicon = lexicon.is_some();
        FittedStack {
            stack: Stacked {
                lexicon,
                mix,
                prior,
            },
            shares,
            notes,
        }
    }
}

#[cfg(feature = "neural")]
pub(super) fn fit_network(
    recipe: &Recipe,
    config: &mashair_neural::NetworkConfig,
    rows: &Rows,
    progress: Progress,
) -> Result<super::Learned> {
    use crate::neural::Neural;

    let fit_all = |progress: Progress| Neural::fit(recipe, config, rows, progress);
    let score_held_out = |train: &[usize], test: &[usize], progress: Progress| {
        let (neural, _) = Neural::fit(recipe, config, &rows.within(&rows.pick(train)), progress)?;
        let documents = &rows.shared.analysis(recipe).documents;
        Ok(neural
            .network
            .logits(&neural.encoder.encode_rows(documents, &rows.pick(test)))?)
    };
    let ((neural, history), stacked) = fit(recipe, rows, progress, fit_all, score_held_out)?;
    let (stack, notes) = stacked.map(|fitted| (fitted.stack, fitted.notes)).unzip();
    Ok(super::Learned {
        engine: crate::classifier::Engine::Neural(neural.into()),
        notes: notes.unwrap_or_default(),
        stack,
        history,
    })
}
