//! Classifiers for sparse features, such as the n-grams of short texts.
//!
//! Rust's general machine-learning crates take dense matrices, and a corpus that fills 5 MB as a
//! sparse matrix fills 4 GB as a dense one. The solvers here read CSR rows as they are, advance
//! all classes in one visit to a row, and give the same model on any number of threads.
//!
//! A [`Learner`] is plain serde data. Fitting it to a [`Dataset`] gives an immutable [`Model`],
//! which is serde data too.
//!
//! ```
//! use mashair_classical::{Dataset, Learner, SvmSettings, no_progress, sprs};
//!
//! // Four rows of three features: column 0 marks class 0, and column 2 marks class 1.
//! let features = sprs::CsMatI::new((4, 3), vec![0, 1, 3, 4, 6], vec![0, 0, 1, 2, 1, 2], vec![1.0; 6]);
//! let data = Dataset::new(features.view(), &[0, 0, 1, 1], 2);
//! let learner = Learner::Svm(SvmSettings { c: 0.5, ..SvmSettings::default() });
//! let model = learner.fit(&data, 7, &no_progress)?.model;
//!
//! assert_eq!(model.predict(&features)?, [0, 0, 1, 1]);
//! let unseen = mashair_classical::ndarray::array![[0.0, 0.0, 1.0]];
//! assert!(model.probabilities(&unseen)?[[0, 1]] > 0.7);
//! # Ok::<(), mashair_classical::Error>(())
//! ```
//!
//! The Cargo feature `dense` adds the learners for dense input, and with them linfa and smartcore:
//! kernel SVMs, L-BFGS logistic regression, Gaussian Bayes and single trees, whose saved models open
//! without it. It also implements linfa's `Fit` and `PredictInplace`.

mod columns;
mod dataset;
#[cfg(feature = "dense")]
mod dense;
mod error;
mod factored;
mod forest;
mod lanes;
mod learners;
mod matrix;
mod models;
mod solver;
mod stored;

pub use dataset::Dataset;
#[cfg(feature = "dense")]
pub use dense::traits::LinfaModel;
pub use error::{Error, Result, Warning};
#[doc(hidden)]
pub use factored::{Factored, WholeRow};
pub use learners::*;
pub use mashair_core::{ClassWeights, Progress, no_progress};
pub use matrix::Matrix;
pub use models::*;
#[doc(hidden)]
pub use solver::stacking::{Coefficients, Evidence, Pull};
#[doc(hidden)]
pub use stored::{Array, Header, Stored};
/// The versions whose matrices this crate takes.
pub use {ndarray, sprs};
