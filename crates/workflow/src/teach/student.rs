//! Fitting a student to a lesson, and checking it against its teacher.

use std::fmt;

use mashair_core::Progress;
use mashair_core::progress::step;
use mashair_corpus::{Corpus, ReadOptions};
use mashair_eval::Interval;
use mashair_pipeline::{Classifier, Prediction, Recipe};

use super::Lesson;
use crate::Result;

/// One in this many of the teacher's rows is kept aside.
pub(super) const KEPT_ASIDE: usize = 10;

/// A taught model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Student {
    /// The model, fitted on the whole lesson.
    pub model: Classifier,
    /// How it follows its teacher. `None` if the teacher labelled too few rows to keep any aside.
    pub agreement: Option<Agreement>,
}

/// How often a student gave its teacher's label to random rows that it had not learned from. It is
/// not an accuracy: the two may be wrong together. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The rows that were kept aside.
    pub rows: usize,
    /// The share of them on which the two agree.
    pub share: f64,
    /// Its 95% interval.
    pub interval: Interval,
}

impl Lesson<'_> {
    /// Fits `recipe` twice: without a tenth of the teacher's rows, to measure agreement on those,
    /// and then on every row, so that no label is wasted. Rare labels count for more, if the
    /// recipe takes row weights.
    pub fn train(&self, recipe: &Recipe, progress: Progress) -> Result<Student> {
        if self.is_of_topics {
            return self.train_topics(recipe, progress);
        }
        let mut corpus = self.corpus()?;
        if recipe.model.takes_weights() && recipe.resampling.is_none() {
            corpus = favouring_rare_labels(corpus)?;
        }
        let agreement = agreement(
            recipe,
            &corpus,
            self.taught.len() / KEPT_ASIDE,
            &step(progress, 0.0..0.5),
        )?;
        let mut model = recipe.fit_with_progress(&corpus, &step(progress, 0.5..1.0))?;
        if !self.taught.is_empty() {
            model = model.with_unknown_errors();
        }
        Ok(Student { model, agreement })
    }

    /// The teacher's rows and then the table's own, with the other columns that a recipe may read.
    fn corpus(&self) -> Result<Corpus> {
        let (source, text) = (self.table, self.table.text_column()?);
        let rows = || self.taught.iter().chain(&self.own);
        let pairs = Corpus::from_pairs(rows().map(|(row, label)| (source.cell(*row, text), label)));
        let mut table = pairs.table().clone();
        for (column, name) in source
            .columns()
            .iter()
            .enumerate()
            .filter(|&(at, _)| at != text)
        {
            table.add_column(name, rows().map(|&(row, _)| source.cell(row, column)))?;
        }
        Ok(Corpus::from_table(table, &ReadOptions::default())?)
    }
}

/// Weighs each label by the square root of its rarity. On a few thousand rows, that gives a higher
/// macro F1 than either no weights or full balance.
fn favouring_rare_labels(corpus: Corpus) -> Result<Corpus> {
    let roots = Vec::from_iter(
        corpus
            .class_counts()
            .into_iter()
            .map(|rows| (rows as f32).sqrt()),
    );
    let scale = corpus.len() as f32 / roots.iter().sum::<f32>();
    let weights = Vec::from_iter(
        corpus
            .labels()
            .iter()
            .map(|&class| scale / roots[class as usize]),
    );
    Ok(corpus.with_weights(weights)?)
}

/// How a model that was fitted without the first `rows` of `corpus` labels them.
fn agreement(
    recipe: &Recipe,
    corpus: &Corpus,
    rows: usize,
    progress: Progress,
) -> Result<Option<Agreement>> {
    let [aside, rest] =
        [0..rows, rows..corpus.len()].map(|part| corpus.subset(&Vec::from_iter(part)));
    if aside.is_empty() || rest.class_counts().contains(&rest.len()) {
        return Ok(None);
    }
    let predictions = recipe
        .fit_with_progress(&rest, progress)?
        .predict_table(aside.table())?;
    let taught = aside
        .labels()
        .iter()
        .map(|&class| &*aside.classes()[class as usize]);
    let both = predictions.iter().map(Prediction::label).zip(taught);
    let agreed = both.filter(|&(own, taught)| own == Some(taught)).count();
    Ok(Some(Agreement::of(agreed, rows)))
}

impl Agreement {
    pub(super) fn of(agreed: usize, rows: usize) -> Self {
        Self {
            rows,
            share: agreed as f64 / rows as f64,
            interval: Interval::wilson(agreed, rows),
        }
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [share, low, high] =
            [self.share, self.interval.low, self.interval.high].map(|share| 100.0 * share);
        write!(
            f,
            "agreement with the teacher: {share:.1}% (95% interval {low:.1} to {high:.1}) on {} rows kept aside",
            self.rows
        )
    }
}
