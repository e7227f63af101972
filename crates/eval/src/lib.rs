//! Scores for classifiers that can be trusted: splits, metrics, intervals, paired tests,
//! resampling and agreement between raters.
//!
//! Real corpora repeat themselves, and a copy of a test row in training inflates any score. So
//! everything here knows about *groups* of rows: a group stays on one side of a split, and counts
//! as one piece of evidence in an interval or a test.
//!
//! The crate knows nothing of text or models. Classes and groups are `u32` ids and rows are
//! `usize` positions, so it evaluates any classifier:
//!
//! ```
//! use mashair_eval::{Error, cross_validate, stratified_folds};
//!
//! let classes = ["negative".to_string(), "positive".to_string()];
//! let values: Vec<f64> = (0..100).map(f64::from).collect();
//! let labels: Vec<u32> = values.iter().map(|&value| u32::from(value >= 50.0)).collect();
//!
//! let splits = stratified_folds(&labels, None, 5, 7)?;
//! let predictions = cross_validate(&splits, |split| {
//!     // The model: is a value above the mean of the training rows?
//!     let sum: f64 = split.train.iter().map(|&row| values[row]).sum();
//!     let mean = sum / split.train.len() as f64;
//!     Ok::<_, Error>(split.test.iter().map(|&row| u32::from(values[row] > mean)).collect())
//! })?;
//!
//! let metrics = predictions.metrics(&classes, &labels)?;
//! let intervals = predictions.intervals(&classes, &labels, None, 7)?;
//! assert!(intervals.accuracy.low > metrics.majority_baseline);
//! # Ok::<(), Error>(())
//! ```

mod agreement;
mod calibration;
mod error;
mod groups;
mod interval;
mod metrics;
mod out_of_fold;
mod resampling;
mod significance;
mod split;

pub use agreement::{
    Agreement, Band, CategoryShare, Majority, Missing, PairAgreement, Ratings, Undefined,
};
pub use calibration::expected_calibration_error;
pub use error::{Error, Result};
pub use groups::merge_groups;
pub use interval::{Interval, Intervals};
pub use metrics::{ClassMetrics, Confusion, Metrics};
pub use out_of_fold::{OutOfFold, cross_validate};
pub use resampling::{Resampled, Resampling, ResamplingWarning};
pub use significance::{McNemar, PairedT, corrected_paired_t, holm, mcnemar, mcnemar_grouped};
pub use split::{Holdout, Split, holdout, repeated_folds, repeated_holdout, stratified_folds};
