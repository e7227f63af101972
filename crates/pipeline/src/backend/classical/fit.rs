//! Fitting classical learners on a recipe's matrix.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use mashair_classical::{Dataset, Factored, Learner, Linear, Link, Matrix, Model, WholeRow};
use mashair_core::progress::{Tasks, step};
use mashair_eval::Split;
use mashair_features::{FactoredMatrix, SparseMatrix, SparseRows};
use rayon::prelude::*;

use super::{Classical, Scorer};
use crate::backend::{Fitted, HeldOut, Input, TrainingRows, locate};
use crate::featurize::{Analysed, DenseFeatures, Featurizer, FittedExtra};
use crate::mix::{Evidence, Mixer};
use crate::{Error, Note, Progress, Recipe, Result};

/// A model of 400 MB, which takes some gigabytes to fit.
const MOST_WEIGHTS: usize = 100_000_000;

/// Features fitted on some rows, and those rows' matrix.
struct Featurized {
    featurizer: Arc<Featurizer>,
    /// If there are `parts`, its last columns stand for them.
    matrix: SparseMatrix,
    /// The rest of a factored matrix: its parts, and its rows' squared lengths.
    parts: Option<(SparseMatrix, Vec<f32>)>,
    labels: Vec<u32>,
}

/// Keeps the matrix of some rows for as long as the next recipe can use it.
#[derive(Default)]
pub(crate) struct LastMatrix(Mutex<Option<(Recipe, Arc<Featurized>)>>);

/// A model for each of a recipe's learners.
struct Members {
    models: Vec<Scorer>,
    notes: Vec<Note>,
}

pub(super) fn alone(learner: &Learner, rows: &TrainingRows, progress: Progress) -> Result<Fitted> {
    let learners = std::slice::from_ref(learner);
    let featurized = Featurized::of(learners, rows)?;
    let mut members = featurized.fit_members(learners, rows, None, progress)?;
    Ok(featurized.fitted(rows, members.models.swap_remove(0), members.notes))
}

/// The folds share the matrix, and weigh the learners if there are several.
pub(super) fn with_folds(
    learners: &[Learner],
    rows: &TrainingRows,
    progress: Progress,
) -> Result<(Fitted, HeldOut)> {
    let (featurized, classes) = (Featurized::of(learners, rows)?, rows.classes().len());
    let fit_all = |progress: Progress| featurized.fit_members(learners, rows, None, progress);
    let score = |split: &Split, progress: Progress| {
        let members = featurized.fit_members(learners, rows, Some(&split.train), progress)?;
        Ok(featurized.logits(&members.models, &split.test, classes))
    };
    let (mut members, mut held_out) = rows.beside_folds(progress, fit_all, score)?;
    let scorer = if learners.len() > 1 {
        let shares = weigh_members(learners.len(), rows, &held_out)?;
        for (_, scores) in &mut held_out {
            let by_row = scores.chunks(shares.len() * classes);
            *scores = by_row
                .flat_map(|row| sum(row.chunks(classes), &shares))
                .collect();
        }
        blend(members.models, &shares)?
    } else {
        members.models.swap_remove(0)
    };
    Ok((featurized.fitted(rows, scorer, members.notes), held_out))
}

/// Each member's share, given what the lexicon will add.
fn weigh_members(members: usize, rows: &TrainingRows, held_out: &HeldOut) -> Result<Vec<f32>> {
    let scored = rows.scored(held_out);
    let lexicon = rows
        .analyses
        .stack_signals(rows.recipe, rows.corpus, &scored);
    let mut evidence = Evidence::default();
    for (row, scores) in scored {
        evidence.push(rows.target(row), &scores, &[lexicon.of(row)]);
    }
    let balanced = rows.recipe.stack.as_ref().is_some_and(|s| s.balanced);
    let mixer = Mixer::new(rows.classes().len(), members, lexicon.width(), balanced);
    Ok(mixer.fit(evidence)?.0)
}

impl Featurized {
    fn of(learners: &[Learner], rows: &TrainingRows) -> Result<Arc<Self>> {
        let (recipe, unshared) = (rows.recipe, LastMatrix::default());
        let last = rows.last_matrix.unwrap_or(&unshared);
        let last = || last.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last().take();
        let may_factor = learners.iter().all(Learner::reads_factored) && !reshapes(recipe);
        let serves = |(last, kept): &(Recipe, Arc<Self>)| {
            last.shares_features_with(recipe) && (may_factor || kept.parts.is_none())
        };
        let featurized = match kept.filter(serves) {
            Some((_, featurized)) => featurized,
            None => Arc::new(Self::new(rows, may_factor)?),
        };
        *last() = Some((recipe.clone(), featurized.clone()));
        let selected = recipe.features.select.as_ref();
        let selected = selected.map_or(usize::MAX, |select| select.keep);
        let (features, labels) = (featurized.width().min(selected), rows.classes().len());
        if features * labels > MOST_WEIGHTS {
            return Err(Error::TooManyWeights { features, labels });
        }
        Ok(featurized)
    }

    fn new(rows: &TrainingRows, may_factor: bool) -> Result<Self> {
        let (recipe, corpus, analysis) = (rows.recipe, rows.corpus, rows.analysis());
        let extra = recipe.features.extra.iter();
        let extra = extra.map(|extra| FittedExtra::fit(extra, corpus, &rows.numbers));
        let dense = DenseFeatures {
            vectors: analysis.vectors_for(recipe, &rows.numbers),
            extra: extra.collect::<Result<_>>()?,
        };
        let (columns, width) = (locate(corpus.table(), dense.columns())?, dense.width());
        let ngrams = analysis.fit_ngrams(recipe, &rows.numbers)?;
        let append = |row, out: &mut SparseRows| {
            if width == 0 {
                return Ok(());
            }
            let (input, mut analysed) =
                (Input::of_corpus(corpus, row, &columns), Analysed::default());
            analysis.reader(recipe).read(input.text, &mut analysed);
            dense.write(input, &analysed, out).map(drop)
        };
        let factored = (may_factor && width == 0).then(|| ngrams.factored(&rows.numbers));
        let (matrix, parts) = match factored.transpose()?.flatten() {
            Some(FactoredMatrix {
                rows,
                parts,
                squared_norms,
            }) => (rows, Some((parts, squared_norms))),
            None => (ngrams.matrix(&rows.numbers, width, append)?, None),
        };
        if matrix.nnz() == 0 {
            return Err(Error::NoFeatures);
        }
        let ngrams = ngrams.into_vectorizer();
        Ok(Self {
            featurizer: Arc::new(Featurizer::new(ngrams, dense, recipe.least_known())),
            labels: rows.labels(),
            matrix,
            parts,
        })
    }

    fn width(&self) -> usize {
        self.factored()
            .map_or(self.matrix.cols(), |matrix| matrix.parts.cols())
    }

    fn factored(&self) -> Option<Factored<'_>> {
        self.parts.as_ref().map(|(parts, squared_norms)| Factored {
            rows: self.matrix.view(),
            parts: parts.view(),
            squared_norms,
        })
    }

    fn fitted(&self, rows: &TrainingRows, scorer: Scorer, notes: Vec<Note>) -> Fitted {
        let backend = Classical {
            reader: rows.analysis().reader(rows.recipe).clone(),
            featurizer: self.featurizer.clone(),
            scorer,
        };
        Fitted {
            notes,
            ..Fitted::new(backend)
        }
    }

    fn row(&self, place: usize) -> (&[u32], &[f32]) {
        let entries = self.matrix.indptr().outer_inds_sz(place);
        (
            &self.matrix.indices()[entries.clone()],
            &self.matrix.data()[entries],
        )
    }

    /// Fits on some places of the matrix, or all. Selection and resampling read labels, so they
    /// happen here, where an inner fold's held-out rows are already gone.
    fn fit_members(
        &self,
        learners: &[Learner],
        rows: &TrainingRows,
        mut places: Option<&[usize]>,
        progress: Progress,
    ) -> Result<Members> {
        let recipe = rows.recipe;
        let mut matrix = Cow::Borrowed(&self.matrix);
        let mut labels = Cow::Borrowed(&self.labels);
        let mut weights = rows.weights();
        if let Some(places) = places.take_if(|_| reshapes(recipe)) {
            let mut copy = SparseRows::default();
            for &place in places {
                copy.push_row(self.row(place));
            }
            matrix = Cow::Owned(copy.into_matrix(self.matrix.cols())?);
            labels = Cow::Owned(places.iter().map(|&place| self.labels[place]).collect());
            weights = weights.map(|all| places.iter().map(|&place| all[place]).collect());
        }
        let selection = recipe.features.select.as_ref();
        let selection = selection
            .map(|select| select.fit(&matrix, &labels))
            .transpose()?;
        if let Some(selection) = &selection {
            matrix = Cow::Owned(selection.transform(&matrix)?);
        }
        let (mut notes, classes) = (Vec::new(), rows.classes());
        let resampling_share = if recipe.resampling.is_some() {
            0.5
        } else {
            0.0
        };
        if let Some(resampling) = &recipe.resampling {
            let progress = step(progress, 0.0..resampling_share);
            let resampled = resampling.apply_with_progress(
                matrix.view(),
                &labels,
                classes.len(),
                recipe.seed,
                &progress,
            )?;
            notes.extend(
                resampled
                    .warnings
                    .iter()
                    .map(|warning| Note::Fit(warning.describe(classes))),
            );
            (matrix, labels) = (Cow::Owned(resampled.features), Cow::Owned(resampled.labels));
        }

        let factored = self.factored();
        let features = factored
            .as_ref()
            .map_or(matrix.view().into(), Matrix::Factored);
        let data = Dataset::new(features, &labels, classes.len());
        let data = weights.as_ref().map_or(data, |own| data.with_weights(own));
        let data = places.map_or(data, |places| data.with_rows(places));
        let progress = step(progress, resampling_share..1.0);
        let tasks = Tasks::new(&progress, learners.len());
        let fits = learners.par_iter().enumerate();
        let fits = fits.map(|(at, learner)| learner.fit(&data, recipe.seed, &tasks.task(at)));
        let mut models = Vec::new();
        for fitted in fits.collect::<Result<Vec<_>, _>>()? {
            notes.extend(fitted.warnings.iter().map(|w| Note::Fit(w.to_string())));
            let (selection, model) = (selection.clone(), fitted.model);
            models.push(Scorer { selection, model });
        }
        Ok(Members { models, notes })
    }

    /// Places by members by classes.
    fn logits(&self, members: &[Scorer], places: &[usize], classes: usize) -> Vec<f32> {
        let mut logits = vec![0.0; places.len() * members.len() * classes];
        let (mut selected, mut whole) = (SparseRows::default(), WholeRow::default());
        // A member at a time keeps its weights in cache.
        for (at, member) in members.iter().enumerate() {
            let slots = logits.chunks_mut(classes).skip(at).step_by(members.len());
            for (&place, out) in places.iter().zip(slots) {
                let factored = self.factored().map(|matrix| matrix.row(place, &mut whole));
                member.scores(factored.unwrap_or(self.row(place)), &mut selected, out);
                member.to_logits(out);
            }
        }
        logits
    }
}

/// Whether the learners get another matrix than the features'.
fn reshapes(recipe: &Recipe) -> bool {
    recipe.features.select.is_some() || recipe.resampling.is_some()
}

fn sum<'a>(terms: impl Iterator<Item = &'a [f32]>, shares: &[f32]) -> Vec<f32> {
    let mut sums = Vec::new();
    for (terms, share) in terms.zip(shares) {
        sums.resize(terms.len(), 0.0);
        let pairs = sums.iter_mut().zip(terms);
        pairs.for_each(|(sum, term)| *sum += share * term);
    }
    sums
}

/// The weighted sum of linear models, which is one linear model.
fn blend(mut members: Vec<Scorer>, shares: &[f32]) -> Result<Scorer> {
    let linears: Option<Vec<&Linear>> = members.iter().map(Scorer::linear).collect();
    let linears = linears.ok_or_else(|| Error::recipe("model.members", "must be linear"))?;
    let weights = sum(linears.iter().map(|linear| linear.weights()), shares);
    let bias = sum(linears.iter().map(|linear| linear.bias()), shares);
    Ok(Scorer {
        selection: members.swap_remove(0).selection,
        model: Model::Linear(Linear::new(weights, bias, Link::Softmax)?),
    })
}
