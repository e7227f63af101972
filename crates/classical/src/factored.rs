//! A large matrix whose rows share parts, as texts share the character n-grams of their words.

use sprs::CsMatViewI;

use crate::dataset::Row;
use crate::lanes::{Table, prefetch};
use crate::matrix::SparseRows;

/// Most parts are this short. Reading this many entries of each, whatever its length, leaves no
/// branch to mispredict.
const USUAL_PART: usize = 24;

/// A matrix of values that are not negative, for the learners that
/// [read one](crate::Learner::reads_factored).
#[derive(Debug, Clone, Copy)]
pub struct Factored<'a> {
    /// The features' columns, then one for each row of `parts`, whose value is the multiple of that
    /// row that is added.
    pub rows: CsMatViewI<'a, f32, u32, usize>,
    /// Rows of features.
    pub parts: CsMatViewI<'a, f32, u32, usize>,
    /// The squared length of each whole row.
    pub squared_norms: &'a [f32],
}

/// Room for a row of a [`Factored`] matrix with its parts written out. A column may then have
/// several entries, which add up.
#[derive(Debug, Clone, Default)]
pub struct WholeRow {
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl WholeRow {
    pub(crate) fn row(&self) -> Row<'_> {
        Row {
            columns: &self.columns,
            values: &self.values,
        }
    }
}

impl Factored<'_> {
    /// The columns and values of a row, as a linear model can score them.
    pub fn row<'r>(&self, number: usize, room: &'r mut WholeRow) -> (&'r [u32], &'r [f32]) {
        self.write(SparseRows(self.rows).row(number), room);
        (&room.columns, &room.values)
    }

    pub(crate) fn is_consistent(&self) -> bool {
        self.parts.is_csr()
            && self.rows.cols() == self.parts.cols() + self.parts.rows()
            && self.rows.rows() == self.squared_norms.len()
    }

    /// A stored row's own entries, and its parts with their multiples.
    #[inline]
    fn split<'r>(&self, row: Row<'r>) -> (Row<'r>, impl Iterator<Item = (usize, f32)>) {
        let width = self.parts.cols();
        let own = row
            .columns
            .iter()
            .filter(|&&column| column < width as u32)
            .count();
        let [own, parts] = [0..own, own..row.columns.len()].map(|span| Row {
            columns: &row.columns[span.clone()],
            values: &row.values[span],
        });
        (
            own,
            parts
                .entries()
                .map(move |(column, multiple)| (column - width, multiple)),
        )
    }

    pub(crate) fn write(&self, row: Row, whole: &mut WholeRow) {
        let ((own, parts), (starts, columns, values)) =
            (self.split(row), self.parts.into_raw_storage());
        own.columns.clone_into(&mut whole.columns);
        own.values.clone_into(&mut whole.values);
        for (part, multiple) in parts {
            let (start, length) = (whole.columns.len(), starts[part + 1] - starts[part]);
            let (columns, values) = (
                &columns[starts[part] - starts[0]..],
                &values[starts[part] - starts[0]..],
            );
            match columns
                .first_chunk::<USUAL_PART>()
                .zip(values.first_chunk::<USUAL_PART>())
            {
                Some((columns, values)) if length <= USUAL_PART => {
                    whole.columns.extend_from_slice(columns);
                    whole.values.extend(values.map(|value| value * multiple));
                    whole.columns.truncate(start + length);
                    whole.values.truncate(start + length);
                }
                _ => {
                    whole.columns.extend_from_slice(&columns[..length]);
                    whole
                        .values
                        .extend(values[..length].iter().map(|value| value * multiple));
                }
            }
        }
    }

    /// Asks for where the parts of a row start.
    pub(crate) fn prefetch_starts(&self, row: Row) {
        let (starts, ..) = self.parts.into_raw_storage();
        for (part, _) in self.split(row).1 {
            prefetch(&starts[part..=part]);
        }
    }

    /// Asks for the parts of a row.
    pub(crate) fn prefetch_parts(&self, row: Row) {
        let (starts, columns, values) = self.parts.into_raw_storage();
        for (part, _) in self.split(row).1 {
            let start = starts[part] - starts[0];
            if let Some(columns) = columns[start..].first_chunk::<USUAL_PART>() {
                prefetch(columns);
                prefetch(&values[start..][..USUAL_PART]);
            }
        }
    }

    /// Weights for the stored columns: those of the features, then each part's scores.
    pub(crate) fn widen(&self, weights: &Table, width: usize) -> Table {
        let mut wide = Table::zeros(self.rows.cols(), width);
        let (of_features, of_parts) = wide.split_at_mut(weights.len());
        of_features.copy_from_slice(weights);
        for (part, scores) in of_parts.chunks_exact_mut(weights.stride()).enumerate() {
            weights.dot(
                SparseRows(self.parts).row(part),
                |value| value,
                &mut scores[..width],
            );
        }
        wide
    }

    /// Turns sums over the stored columns, `width` for each, into sums over the features.
    pub(crate) fn spread(&self, sums: &mut Vec<f64>, width: usize) {
        let of_parts = sums.split_off(self.parts.cols() * width);
        for (part, of_part) in of_parts.chunks_exact(width).enumerate() {
            for (feature, value) in SparseRows(self.parts).row(part).entries() {
                for (sum, multiple) in sums[feature * width..].iter_mut().zip(of_part) {
                    *sum += multiple * f64::from(value);
                }
            }
        }
    }
}
