//! Fitting classical learners on a recipe's matrix.

use std::borrow::Cow;
use std::sync::Arc;

use mashair_classical::{Dataset, Linear, Link, Model};
use mashair_features::{SparseMatrix, SparseRows};
use rayon::prelude::*;

use super::{Learned, Rows, stack};
use crate::classifier::{Classical, Engine};
use crate::featurize::{Analysed, DenseFeatures, Featurizer, FittedExtra, Input, locate};
use crate::progress::{Tasks, step};
use crate::{Error, Progress, Recipe, Result};

/// A model of 400 MB, which takes some gigabytes to fit.
const MOST_WEIGHTS: usize = 100_000_000;

/// Features fitted on some rows, and those rows' matrix.
pub(super) struct Featurized {
    featurizer: Arc<Featurizer>,
    matrix: SparseMatrix,
}

/// A model for each of a recipe's learners.
struct Members {
    models: Vec<Classical>,
    notes: Vec<String>,
}

impl Featurized {
    pub fn new(recipe: &Recipe, rows: &Rows) -> Result<Self> {
        let (corpus, analysis) = (rows.shared.corpus, rows.shared.analysis(recipe));
        let extra = recipe.features.extra.iter();
        let extra = extra.map(|extra| FittedExtra::fit(extra, corpus, rows.numbers));
        let dense = DenseFeatures {
            vectors: analysis.vectors_for(recipe, rows.numbers),
            extra: extra.collect::<Result<_>>()?,
        };
        let (columns, width) = (locate(corpus.table(), dense.columns())?, dense.width());
        let (reader, mut analysed) = (analysis.reader(recipe), Analysed::default());
        let ngrams = analysis.fit_ngrams(recipe, rows.numbers)?;
        let matrix = ngrams.matrix(rows.numbers, width, |row, out| {
            if width > 0 {
                let input = Input::of_corpus(corpus, row, &columns);
                reader.read(input.text, &mut analysed);
                dense.write(input, &analysed, out)?;
            }
            Ok::<(), Error>(())
        })?;
        if matrix.nnz() == 0 {
            return Err(Error::NoFeatures);
        }
        let ngrams = ngrams.into_vectorizer();
        let featurizer = Arc::new(Featurizer { ngrams, dense });
        Ok(Self { featurizer, matrix })
    }

    pub fn fit(&self, recipe: &Recipe, rows: &Rows, progress: Progress) -> Result<Learned> {
        let selected = recipe
            .features
            .select
            .as_ref()
            .map_or(usize::MAX, |select| select.keep);
        let (features, labels) = (self.matrix.cols().min(selected), rows.class_count());
        if features * labels > MOST_WEIGHTS {
            return Err(Error::TooManyWeights { features, labels });
        }
        let fit_all = |progress: Progress| self.fit_members(recipe, rows, None, progress);
        let score_held_out = |train: &[usize], test: &[usize], progress: Progress| {
            let members = self.fit_members(recipe, rows, Some(train), progress)?;
            Ok(self.logits(&members.models, test, rows.class_count()))
        };
        let (mut members, stacked) = stack::fit(recipe, rows, progress, fit_all, score_held_out)?;
        let model = match &stacked {
            Some(stacked) if members.models.len() > 1 => blend(members.models, &stacked.shares)?,
            _ => members.models.swap_remove(0),
        };
        let stack = stacked.map(|stacked| {
            members.notes.extend(stacked.notes);
            stacked.stack
        });
        Ok(Learned {
            engine: Engine::Classical(self.featurizer.clone(), model.into()),
            notes: members.notes,
            history: Vec::new(),
            stack,
        })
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
        recipe: &Recipe,
        rows: &Rows,
        mut places: Option<&[usize]>,
        progress: Progress,
    ) -> Result<Members> {
        let mut matrix = Cow::Borrowed(&self.matrix);
        let mut labels = Cow::Borrowed(&rows.labels);
        let reshapes = recipe.features.select.is_some() || recipe.resampling.is_some();
        if let Some(places) = places.take_if(|_| reshapes) {
            let mut copy = SparseRows::default();
            for &place in places {
                copy.push_row(self.row(place));
            }
            matrix = Cow::Owned(copy.into_matrix(self.matrix.cols())?);
            labels = Cow::Owned(places.iter().map(|&place| rows.labels[place]).collect());
        }
        let selection = recipe.features.select.as_ref();
        let selection = selection
            .map(|select| select.fit(&matrix, &labels))
            .transpose()?;
        if let Some(selection) = &selection {
            matrix = Cow::Owned(selection.transform(&matrix)?);
        }
        let (mut notes, classes) = (Vec::new(), rows.shared.corpus.classes());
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
                    .map(|warning| warning.describe(classes)),
            );
            (matrix, labels) = (Cow::Owned(resampled.features), Cow::Owned(resampled.labels));
        }

        let data = Dataset {
            rows: places,
            ..Dataset::new(matrix.view(), &labels, classes.len())
        };
        let (learners, progress) = (
            recipe.model.learners(),
            step(progress, resampling_share..1.0),
        );
        let tasks = Tasks::new(&progress, learners.len());
        let fits = learners.par_iter().enumerate();
        let fits = fits.map(|(at, learner)| learner.fit(&data, recipe.seed, &tasks.task(at)));
        let mut models = Vec::new();
        for fitted in fits.collect::<Result<Vec<_>, _>>()? {
            notes.extend(fitted.warnings.iter().map(ToString::to_string));
            let (selection, model) = (selection.clone(), fitted.model);
            models.push(Classical { selection, model });
        }
        Ok(Members { models, notes })
    }

    /// Places by members by classes.
    fn logits(&self, members: &[Classical], places: &[usize], classes: usize) -> Vec<f32> {
        let mut logits = vec![0.0; places.len() * members.len() * classes];
        let mut selected = SparseRows::default();
        // A member at a time keeps its weights in cache.
        for (at, member) in members.iter().enumerate() {
            let slots = logits.chunks_mut(classes).skip(at).step_by(members.len());
            for (&place, out) in places.iter().zip(slots) {
                member.scores(self.row(place), &mut selected, out);
                member.to_logits(out);
            }
        }
        logits
    }
}

/// The weighted sum of linear models, which is one linear model.
fn blend(mut members: Vec<Classical>, shares: &[f32]) -> Result<Classical> {
    let (mut weights, mut bias) = (Vec::new(), Vec::new());
    for (member, share) in members.iter().zip(shares) {
        let linear = member
            .linear()
            .ok_or_else(|| Error::recipe("model.members", "must be linear"))?;
        for (sums, terms) in [(&mut weights, linear.weights()), (&mut bias, linear.bias())] {
            sums.resize(terms.len(), 0.0);
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += share * term);
        }
    }
    Ok(Classical {
        selection: members.swap_remove(0).selection,
        model: Model::Linear(Linear::new(weights, bias, Link::Softmax)?),
    })
}
