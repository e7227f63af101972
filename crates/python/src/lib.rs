//! `mashair._native`: conversions between Python's values and the facade's.
//!
//! Settings and results cross as JSON, in their serde shapes, and columns as Arrow or as lists.
//! The package in `python/mashair` gives them their keywords and their classes.

mod arrow;
mod column;
mod error;
mod jobs;
mod model;
mod open;
mod predictions;
mod rows;
mod stem;
mod text;
mod topics;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        jobs::{agreement, cross_validate, evaluate, satisfaction, teach, train, train_topics},
        model::Model,
        predictions::Predictions,
        rows::{Rows, label_names},
        stem::{Khoja, Light10},
        text::Analyzer,
        topics::Topics,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `mashair` command, and gives its exit status.
    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| mashair_cli::run(arguments))
    }
}
