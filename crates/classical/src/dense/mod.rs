//! Fitting on dense input through linfa and smartcore.
//!
//! Each fit copies the library's result into a model of ours, so scoring and storage never depend
//! on the libraries.

mod gaussian;
mod kernel_svm;
mod logistic;
pub(crate) mod traits;
mod tree;

use ndarray::Array2;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::dataset::{Example, Training};
use crate::error::require_memory;
use crate::{Error, Result};

const REMEDY: &str = "select fewer features, use mean word vectors or a sparse learner such as `svm`, \
                      or raise `memory_limit_mb`";

/// Refuses a fit that keeps `bytes` for each row and feature, and `extra` besides, over the limit.
fn require_cells(training: &Training, bytes: f64, extra: f64, limit_mb: u64) -> Result<()> {
    let cells = training.examples.len() as f64 * training.feature_count as f64;
    require_memory(cells * bytes + extra, limit_mb, REMEDY)
}

fn densify(examples: &[Example], feature_count: usize) -> Array2<f64> {
    let mut records = Array2::zeros((examples.len(), feature_count));
    for (example, mut record) in examples.iter().zip(records.rows_mut()) {
        example
            .row
            .entries()
            .for_each(|(feature, value)| record[feature] = value.into());
    }
    records
}

/// Reads the fields that a library shows only through serde.
fn reveal<T: DeserializeOwned>(model: &impl Serialize) -> Result<T> {
    serde_json::to_vec(model)
        .and_then(|json| serde_json::from_slice(&json))
        .map_err(failed)
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Solver(error.to_string())
}
