//! The crate's error, and the checks that several modules share.

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an evaluation could not be done. Positions count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to score.
    #[error("there are no rows to score")]
    NoRows,
    /// Two lists that describe the same rows differ in length.
    #[error("expected {expected} {what}, but got {found}")]
    Length {
        /// What the list holds.
        what: &'static str,
        /// The length it should have.
        expected: usize,
        /// The length it has.
        found: usize,
    },
    /// A setting is outside its range.
    #[error("{name} must be {expected}, not {found}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// The values it may take.
        expected: &'static str,
        /// The value it has.
        found: String,
    },
    /// One value in a list is outside its range.
    #[error("the {what} at index {index} must be {expected}, not {found}")]
    Value {
        /// What the list holds.
        what: &'static str,
        /// Where the value is.
        index: usize,
        /// The values it may take.
        expected: &'static str,
        /// The value.
        found: f64,
    },
    /// Some fold or part would be empty.
    #[error("{rows} rows are too few to split into {parts} parts")]
    TooFewRows {
        /// The rows given.
        rows: usize,
        /// The folds or parts asked for.
        parts: usize,
    },
    /// Some fold or part would be empty, because a group cannot be divided.
    #[error(
        "{rows} rows in {groups} groups that must stay whole cannot fill {parts} parts: use fewer folds"
    )]
    TooFewGroups {
        /// The rows given.
        rows: usize,
        /// The distinct groups among them.
        groups: usize,
        /// The folds or parts asked for.
        parts: usize,
    },
    /// The input is past a stated limit.
    #[error("too many {what}: {found}, and the limit is {limit}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: usize,
        /// The most that is accepted.
        limit: usize,
    },
    /// A class id is not below the number of classes.
    #[error("the row at index {row} has class {class}, but there are only {class_count} classes")]
    UnknownClass {
        /// The row that has it.
        row: usize,
        /// The id.
        class: u32,
        /// The number of classes.
        class_count: usize,
    },
    /// A split names a row that the data does not have.
    #[error("a split names the row at index {row}, but there are only {rows} rows")]
    UnknownRow {
        /// The row named.
        row: usize,
        /// The rows given.
        rows: usize,
    },
    /// A model did not give one prediction for each test row.
    #[error("the split at index {split} has {expected} test rows, but got {found} predictions")]
    Predictions {
        /// The split's position.
        split: usize,
        /// Its test rows.
        expected: usize,
        /// The predictions given.
        found: usize,
    },
    /// The feature matrix is stored by column.
    #[error("the features must be stored by row (CSR), not by column")]
    NotCsr,
    /// SMOTE was asked for where only whole rows can be chosen.
    #[error("SMOTE needs a feature matrix, and this model has none: use `oversample` instead")]
    SmoteNeedsFeatures,
    /// Two raters have the same name, which would compare a column with itself.
    #[error("the rater {0:?} is named twice")]
    DuplicateRater(String),
    /// An item does not have one cell for each rater.
    #[error("the item at index {item} has {found} ratings, but there are {raters} raters")]
    RatingCount {
        /// The item's position.
        item: usize,
        /// The number of raters.
        raters: usize,
        /// The cells it has.
        found: usize,
    },
    /// A label cannot be merged into positive and negative.
    #[error("the label {0:?} is not on the scale from strongly negative to strongly positive")]
    NotOnScale(String),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn setting(
        name: &'static str,
        expected: &'static str,
        found: impl ToString,
    ) -> Self {
        let found = found.to_string();
        Self::Setting {
            name,
            expected,
            found,
        }
    }
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::Length {
        what,
        expected,
        found,
    })
}

pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found <= limit {
        return Ok(());
    }
    Err(Error::TooMany { what, found, limit })
}

pub(crate) fn check_class(row: usize, class: u32, class_count: usize) -> Result<()> {
    if (class as usize) < class_count {
        return Ok(());
    }
    Err(Error::UnknownClass {
        row,
        class,
        class_count,
    })
}

pub(crate) fn check_values(
    what: &'static str,
    values: &[f64],
    expected: &'static str,
    valid: impl Fn(f64) -> bool,
) -> Result<()> {
    match values.iter().position(|&value| !valid(value)) {
        None => Ok(()),
        Some(index) => Err(Error::Value {
            what,
            index,
            expected,
            found: values[index],
        }),
    }
}

pub(crate) fn check_probabilities(what: &'static str, values: &[f64]) -> Result<()> {
    check_values(what, values, "between 0 and 1", |value| {
        (0.0..=1.0).contains(&value)
    })
}
