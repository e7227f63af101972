//! Training rows that a model keeps, to compare new rows with.

use super::require_finite;
use crate::Result;
use crate::columns::Columns;
use crate::dataset::Row;
use crate::error::require_model;

/// Labelled rows, kept by column so that a new row meets only the entries it shares with them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Exemplars {
    pub columns: Columns,
    pub labels: Vec<u32>,
    squared_norms: Vec<f64>,
}

/// How a row stands to one exemplar.
pub(super) struct Likeness {
    pub dot: f64,
    pub own_squared_norm: f64,
    pub other_squared_norm: f64,
}

impl Likeness {
    pub fn squared_distance(&self) -> f64 {
        (self.own_squared_norm + self.other_squared_norm - 2.0 * self.dot).max(0.0)
    }
}

impl Exemplars {
    pub fn new(columns: Columns, labels: Vec<u32>, class_count: usize) -> Result<Self> {
        let Columns {
            starts,
            rows,
            values,
        } = &columns;
        let spans_all =
            starts.first() == Some(&0) && starts.last() == Some(&rows.len()) && starts.is_sorted();
        require_model(
            spans_all && rows.len() == values.len(),
            "the kept rows' arrays disagree in length",
        )?;
        require_model(
            labels.iter().all(|&label| (label as usize) < class_count),
            "a kept row's class is unknown",
        )?;
        require_finite("values", values)?;
        let mut squared_norms = vec![0.0; labels.len()];
        for feature in 0..columns.feature_count() {
            let (rows, values) = columns.column(feature);
            let ascend = rows.is_sorted_by(|a, b| a < b)
                && rows.last().is_none_or(|&row| (row as usize) < labels.len());
            require_model(ascend, "a column of the kept rows is out of order")?;
            rows.iter()
                .zip(values)
                .for_each(|(&row, &value)| squared_norms[row as usize] += f64::from(value).powi(2));
        }
        Ok(Self {
            columns,
            labels,
            squared_norms,
        })
    }

    /// The likeness of `row` to each exemplar in turn.
    pub(super) fn compare(&self, row: Row) -> impl Iterator<Item = Likeness> {
        let mut dots = vec![0.0; self.labels.len()];
        let mut own_squared_norm = 0.0;
        for (feature, value) in row.entries_below(self.columns.feature_count()) {
            let value = f64::from(value);
            own_squared_norm += value * value;
            let (rows, others) = self.columns.column(feature);
            if rows.len() == dots.len() {
                // A full column, as word vectors give, needs no indices and so vectorises.
                dots.iter_mut()
                    .zip(others)
                    .for_each(|(dot, &other)| *dot += value * f64::from(other));
            } else {
                rows.iter()
                    .zip(others)
                    .for_each(|(&row, &other)| dots[row as usize] += value * f64::from(other));
            }
        }
        let pairs = dots.into_iter().zip(&self.squared_norms);
        pairs.map(move |(dot, &other_squared_norm)| Likeness {
            dot,
            own_squared_norm,
            other_squared_norm,
        })
    }
}
