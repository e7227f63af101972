//! Classes and probabilities for whole matrices, with the input checked.

use mashair_core::best_class;
use ndarray::Array2;
use rayon::prelude::*;

use crate::dataset::Row;
use crate::{Error, Matrix, Model, Result};

impl Model {
    /// The class of each row, in rayon's current pool.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities).
    pub fn predict<'a>(&self, features: impl Into<Matrix<'a>>) -> Result<Vec<u32>> {
        let all = self.flat_probabilities(features.into())?;
        let rows = all.chunks_exact(self.class_count());
        Ok(rows.map(|row| best_class(row) as u32).collect())
    }

    /// Each row's probability of each class, in rayon's current pool.
    ///
    /// # Errors
    /// If the matrix is not as wide as the one that was fitted on, or a value is not a number.
    pub fn probabilities<'a>(&self, features: impl Into<Matrix<'a>>) -> Result<Array2<f32>> {
        let (all, classes) = (
            self.flat_probabilities(features.into())?,
            self.class_count(),
        );
        Array2::from_shape_vec((all.len() / classes, classes), all)
            .map_err(|error| Error::Shape(error.to_string()))
    }

    fn flat_probabilities(&self, features: Matrix) -> Result<Vec<f32>> {
        features.with_rows(|matrix| {
            let ((rows, columns), width) = (matrix.0.shape(), self.feature_count());
            if columns != width {
                return Err(Error::Shape(format!(
                    "the matrix has {columns} columns, but the model was fitted on {width}"
                )));
            }
            (0..rows).try_for_each(|number| matrix.row(number).require_numbers(number))?;
            let mut all = vec![0.0; rows * self.class_count()];
            let outs = all.par_chunks_mut(self.class_count()).enumerate();
            outs.with_min_len(64).for_each(|(number, out)| {
                let Row { columns, values } = matrix.row(number);
                self.scores(columns, values, out);
                self.to_probabilities(out);
            });
            Ok(all)
        })
    }
}
