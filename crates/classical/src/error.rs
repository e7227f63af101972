//! What can go wrong, and what is worth telling about a fit that went through.

use std::fmt;

use mashair_core::{Cancelled, ClassWeights};

/// Why a model could not be fitted, rebuilt or used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("the setting `{name}` must be {expected}, but is {found}")]
    Setting {
        /// The setting's key.
        name: &'static str,
        /// What it may be.
        expected: String,
        /// What it is.
        found: String,
    },
    /// The matrix, labels, weights, chosen rows or model do not fit together.
    #[error("unusable data: {0}")]
    Shape(String),
    /// A feature value that this learner cannot use.
    #[error("row {row}, column {column} holds {value}, but {reason}")]
    Value {
        /// The row of the matrix, from 0.
        row: usize,
        /// The column of the matrix, from 0.
        column: u32,
        /// The value there.
        value: f32,
        /// What the learner needs instead.
        reason: &'static str,
    },
    /// The rows have weights, which this learner cannot honour.
    #[error("`{learner}` cannot weight rows: use a linear learner, `forest` or a vote among them")]
    RowWeights {
        /// The learner's `kind`.
        learner: &'static str,
    },
    /// There is nothing to tell apart.
    #[error("training needs rows of at least two classes, but has rows of {present}")]
    TooFewClasses {
        /// How many classes have a training row.
        present: usize,
    },
    /// The fit was refused before it allocated anything large.
    #[error(
        "this fit needs about {needed_mb} MB of memory, over the limit of {limit_mb} MB: {remedy}"
    )]
    TooLarge {
        /// The estimated need, in megabytes.
        needed_mb: u64,
        /// The limit in force, in megabytes.
        limit_mb: u64,
        /// How to get under it.
        remedy: &'static str,
    },
    /// The learner was left out of this build.
    #[error("fitting `{learner}` needs the Cargo feature `dense`, which this build leaves out")]
    NeedsDenseFeature {
        /// The learner's `kind`.
        learner: &'static str,
    },
    /// The arithmetic broke down, or a library's solver gave up.
    #[error("the solver failed: {0}")]
    Solver(String),
    /// The parts given do not make a model.
    #[error("damaged model: {0}")]
    InvalidModel(String),
    /// The progress callback asked to stop.
    #[error("training was cancelled")]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Something to tell the user about a fit that still gave a usable model.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The solver ran out of passes before it met its tolerance.
    NotConverged {
        /// The learner's `kind`.
        learner: &'static str,
        /// How many passes over the rows it was allowed.
        passes: usize,
        /// The solver's measure of the distance left.
        remaining: f64,
        /// The value of that measure at which it would have stopped.
        tolerance: f64,
    },
    /// A library's solver reached its own limit before it met its tolerance.
    StepLimit {
        /// The learner's `kind`.
        learner: &'static str,
        /// The limit.
        steps: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StepLimit { learner, steps } => write!(
                f,
                "`{learner}` stopped short of convergence after {steps} steps: lower `c`, or scale the features"
            ),
            Self::NotConverged {
                learner,
                passes,
                remaining,
                tolerance,
            } => write!(
                f,
                "`{learner}` stopped short of convergence after {passes} passes ({remaining:.1e} left, \
             tolerance {tolerance:.1e}): raise `max_passes`, regularise more, or scale the features"
            ),
        }
    }
}

/// Refuses the setting `name` unless `holds`.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    expected: &str,
    found: impl fmt::Display,
) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::Setting {
        name,
        expected: expected.into(),
        found: found.to_string(),
    })
}

/// Refuses a setting that is not positive, or too extreme for single-precision weights.
pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<()> {
    require(
        (1e-12..=1e12).contains(&value),
        name,
        "between 1e-12 and 1e12",
        value,
    )
}

pub(crate) fn require_class_weights(weights: &ClassWeights) -> Result<()> {
    let mut listed = weights.listed().iter();
    listed.try_for_each(|&weight| require_positive("class_weights", weight))
}

pub(crate) fn require_tolerance(tolerance: f64) -> Result<()> {
    require(
        (1e-9..1.0).contains(&tolerance),
        "tolerance",
        "at least 1e-9 and below 1",
        tolerance,
    )
}

/// Refuses a count of zero.
pub(crate) fn require_some(name: &'static str, count: usize) -> Result<()> {
    require(count > 0, name, "at least 1", count)
}

/// Refuses a fit that needs more than `limit_mb`.
pub(crate) fn require_memory(bytes: f64, limit_mb: u64, remedy: &'static str) -> Result<()> {
    let needed_mb = (bytes / 1e6).ceil() as u64;
    if needed_mb > limit_mb {
        return Err(Error::TooLarge {
            needed_mb,
            limit_mb,
            remedy,
        });
    }
    Ok(())
}

/// Refuses a model's parts unless `holds`.
pub(crate) fn require_model(holds: bool, problem: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::InvalidModel(problem.into()))
    }
}
