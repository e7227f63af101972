//! Cross-validation of any model, and the predictions that it gathers.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::{Error, Result, check_length};
use crate::{Intervals, Metrics, Split};

/// Calls `fit_and_predict` for every split, in parallel on rayon's current pool. It fits on
/// `split.train` and returns one prediction for each row of `split.test`, in that order.
///
/// # Errors
///
/// The error of the first split that failed, or [`Error::Predictions`].
pub fn cross_validate<P, E>(
    splits: &[Split],
    fit_and_predict: impl Fn(&Split) -> Result<Vec<P>, E> + Sync,
) -> Result<OutOfFold<P>, E>
where
    P: Send,
    E: Send + From<Error>,
{
    // Gathered before any is inspected, so that the error does not depend on timing.
    let outcomes: Vec<_> = splits
        .par_iter()
        .with_max_len(1)
        .map(&fit_and_predict)
        .collect();
    let predictions = outcomes.into_iter().collect::<Result<_, E>>()?;
    Ok(OutOfFold::gather(splits, predictions)?)
}

/// Predictions for test rows, split after split. With repeated folds a row occurs once a repeat.
///
/// A prediction can be anything. Class ids (`u32`, or `Option<u32>` for a model that may abstain)
/// can be scored directly, and anything else after [`map`](Self::map).
#[derive(Debug, Clone, PartialEq)]
pub struct OutOfFold<P> {
    rows: Vec<usize>,
    predictions: Vec<P>,
    splits: Vec<Range<usize>>,
}

impl<P> OutOfFold<P> {
    /// Joins predictions made elsewhere: one list for each split, in the order of its test rows.
    ///
    /// # Errors
    ///
    /// If a list is missing or of the wrong length.
    pub fn gather(splits: &[Split], predictions: Vec<Vec<P>>) -> Result<Self> {
        check_length("lists of predictions", splits.len(), predictions.len())?;
        let mut all = Self {
            rows: Vec::new(),
            predictions: Vec::new(),
            splits: Vec::new(),
        };
        for (index, (split, predictions)) in splits.iter().zip(predictions).enumerate() {
            let (expected, found) = (split.test.len(), predictions.len());
            if expected != found {
                return Err(Error::Predictions {
                    split: index,
                    expected,
                    found,
                });
            }
            all.splits.push(all.rows.len()..all.rows.len() + found);
            all.rows.extend(&split.test);
            all.predictions.extend(predictions);
        }
        Ok(all)
    }

    /// The row of each prediction.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// The predictions, in the order of [`rows`](Self::rows).
    pub fn predictions(&self) -> &[P] {
        &self.predictions
    }

    /// The test rows and the predictions of each split.
    pub fn by_split(&self) -> impl ExactSizeIterator<Item = (&[usize], &[P])> {
        self.splits
            .iter()
            .map(|range| (&self.rows[range.clone()], &self.predictions[range.clone()]))
    }

    /// Converts every prediction, for example from probabilities to a class id.
    pub fn map<Q>(&self, convert: impl FnMut(&P) -> Q) -> OutOfFold<Q> {
        OutOfFold {
            rows: self.rows.clone(),
            predictions: self.predictions.iter().map(convert).collect(),
            splits: self.splits.clone(),
        }
    }

    /// Lines up `column`, which has a value for each row of the data, with the predictions.
    ///
    /// # Errors
    ///
    /// If a test row is past the end of `column`.
    pub fn align<T: Clone>(&self, column: &[T]) -> Result<Vec<T>> {
        let rows = column.len();
        let value = |&row: &usize| {
            column
                .get(row)
                .cloned()
                .ok_or(Error::UnknownRow { row, rows })
        };
        self.rows.iter().map(value).collect()
    }
}

/// Scoring. `labels` and `groups` have one id for each row of the data, as when it was split.
///
/// # Errors
///
/// As [`align`](Self::align) and [`Metrics::new`].
impl<P: Copy + Into<Option<u32>>> OutOfFold<P> {
    /// The scores of all predictions together.
    pub fn metrics(&self, classes: &[String], labels: &[u32]) -> Result<Metrics> {
        Metrics::new(classes, &self.align(labels)?, &self.answers())
    }

    /// The scores of each split, as [`corrected_paired_t`](crate::corrected_paired_t) needs them.
    pub fn split_metrics(&self, classes: &[String], labels: &[u32]) -> Result<Vec<Metrics>> {
        let (truth, answers) = (self.align(labels)?, self.answers());
        let score =
            |at: &Range<usize>| Metrics::new(classes, &truth[at.clone()], &answers[at.clone()]);
        self.splits.iter().map(score).collect()
    }

    /// Intervals for [`metrics`](Self::metrics). The repeats of a row count as one piece of
    /// evidence, with or without `groups`.
    pub fn intervals(
        &self,
        classes: &[String],
        labels: &[u32],
        groups: Option<&[u32]>,
        seed: u64,
    ) -> Result<Intervals> {
        let groups = match groups {
            Some(groups) => self.align(groups)?,
            None => self.rows.iter().map(|&row| row as u32).collect(),
        };
        Intervals::bootstrap(
            classes,
            &self.align(labels)?,
            &self.answers(),
            Some(&groups),
            seed,
        )
    }

    /// Whether each prediction is right, as [`mcnemar_grouped`](crate::mcnemar_grouped) needs it.
    pub fn correct(&self, labels: &[u32]) -> Result<Vec<bool>> {
        let pairs = self.align(labels)?.into_iter().zip(self.answers());
        Ok(pairs
            .map(|(actual, answer)| answer == Some(actual))
            .collect())
    }

    fn answers(&self) -> Vec<Option<u32>> {
        self.predictions
            .iter()
            .map(|&prediction| prediction.into())
            .collect()
    }
}
