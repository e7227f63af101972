use serde::{Deserialize, Serialize};

use crate::error::{Error, require};
use crate::ngrams::ABSENT;
use crate::{SparseMatrix, SparseRows};

/// How a column's bearing on the labels is scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Criterion {
    /// Chi-squared of the column's sum in each class against the classes' shares of the rows.
    ChiSquared,
    /// Mutual information, in nats, of the label and whether the column is non-zero.
    InformationGain,
}

impl Criterion {
    /// The score of every column.
    pub fn scores(self, matrix: &SparseMatrix, labels: &[u32]) -> Result<Vec<f64>, Error> {
        if labels.len() != matrix.rows() || !matrix.is_csr() {
            return Err(Error::Mismatch("selection needs a label a CSR row"));
        }
        let mut rows: Vec<usize> = (0..labels.len()).collect();
        rows.sort_by_key(|&row| labels[row]);
        let all_rows = rows.len() as f64;
        let totals = self.column_sums(matrix, &rows);
        let mut scores = vec![0.0; matrix.cols()];
        // One class at a time, so that memory does not grow with the number of classes.
        for class in rows.chunk_by(|&a, &b| labels[a] == labels[b]) {
            let class_rows = class.len() as f64;
            let share = class_rows / all_rows;
            let sums = self.column_sums(matrix, class);
            for ((score, sum), &total) in scores.iter_mut().zip(sums).zip(&totals) {
                let expected = total * share;
                *score += match self {
                    Self::ChiSquared if expected > 0.0 => (sum - expected).powi(2) / expected,
                    Self::ChiSquared => 0.0,
                    Self::InformationGain => {
                        let without = surprise(class_rows - sum, class_rows - expected);
                        (surprise(sum, expected) + without) / all_rows
                    }
                };
            }
        }
        Ok(scores)
    }

    fn column_sums(self, matrix: &SparseMatrix, rows: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; matrix.cols()];
        for row in rows.iter().filter_map(|&row| matrix.outer_view(row)) {
            for (column, value) in row.iter() {
                sums[column] += match self {
                    Self::ChiSquared => f64::from(value.abs()),
                    Self::InformationGain => f64::from(*value != 0.0),
                };
            }
        }
        sums
    }
}

fn surprise(observed: f64, expected: f64) -> f64 {
    if observed > 0.0 {
        observed * (observed / expected).ln()
    } else {
        0.0
    }
}

/// Keeps the columns that bear most on the labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// How columns are scored.
    pub by: Criterion,
    /// How many are kept.
    pub keep: usize,
}

impl Selection {
    /// Chooses columns from training rows. Of equal scores, the leftmost wins.
    pub fn fit(&self, matrix: &SparseMatrix, labels: &[u32]) -> Result<SelectedColumns, Error> {
        require(self.keep > 0, "keep", "must be above 0")?;
        let scores = self.by.scores(matrix, labels)?;
        let mut kept: Vec<u32> = (0..matrix.cols() as u32).collect();
        if self.keep < kept.len() {
            kept.select_nth_unstable_by(self.keep, |a, b| {
                let by_score = scores[*b as usize].total_cmp(&scores[*a as usize]);
                by_score.then(a.cmp(b))
            });
            kept.truncate(self.keep);
            kept.sort_unstable();
        }
        SelectedColumns::new(kept, matrix.cols())
    }
}

/// A fitted [`Selection`].
#[derive(Clone, Debug)]
pub struct SelectedColumns {
    kept: Vec<u32>,
    new_columns: Vec<u32>,
}

impl SelectedColumns {
    /// Keeps these rising columns out of `width`.
    pub fn new(kept: Vec<u32>, width: usize) -> Result<Self, Error> {
        if !kept.is_sorted_by(|a, b| a < b) || kept.last().is_some_and(|&c| c as usize >= width) {
            return Err(Error::Damaged("selected columns are out of order or range"));
        }
        let mut new_columns = vec![ABSENT; width];
        for (&old, new) in kept.iter().zip(0..) {
            new_columns[old as usize] = new;
        }
        Ok(Self { kept, new_columns })
    }

    /// The old column behind each new one.
    pub fn kept(&self) -> &[u32] {
        &self.kept
    }

    /// Writes the kept entries of one row into the open row of `out`.
    pub fn write(&self, columns: &[u32], values: &[f32], out: &mut SparseRows) {
        for (&old, &value) in columns.iter().zip(values) {
            let new = self.new_columns.get(old as usize);
            if let Some(new) = new.filter(|&&new| new != ABSENT) {
                out.columns.push(out.cursor + new);
                out.values.push(value);
            }
        }
        out.cursor += self.kept.len() as u32;
    }

    /// The kept columns of a matrix.
    pub fn transform(&self, matrix: &SparseMatrix) -> Result<SparseMatrix, Error> {
        let mut out = SparseRows::default();
        for row in matrix.outer_iterator() {
            self.write(row.indices(), row.data(), &mut out);
            out.end_row();
        }
        out.into_matrix(self.kept.len())
    }
}
