//! What can go wrong, with the cause and the place.

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a network could not be built, trained or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("the network setting `{name}` is {value}, but must be {expected}")]
    Setting {
        /// The setting's key.
        name: &'static str,
        /// What was given.
        value: String,
        /// What is allowed.
        expected: String,
    },
    /// The convolutions and pooling would leave no position.
    #[error(
        "a length of {length} is too short for these kernels and pooling, which need {needed}: \
         raise `length` or narrow them"
    )]
    TooShort {
        /// The configured length.
        length: usize,
        /// The least length that works.
        needed: usize,
    },
    /// The settings are each in range, but together need too much memory.
    #[error("{what} would hold {count} numbers, and the limit is {limit}")]
    TooLarge {
        /// What is too large.
        what: &'static str,
        /// Its size.
        count: u64,
        /// The largest size allowed.
        limit: u64,
    },
    /// There is nothing to train on.
    #[error("there are no texts to train on")]
    NoTexts,
    /// A list has the wrong number of items.
    #[error("expected {expected} {what}, but found {found}")]
    Count {
        /// What was counted.
        what: &'static str,
        /// The number needed.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A label is not a class id.
    #[error("text {text} has label {label}, but there are only {class_count} classes")]
    Label {
        /// The text's number, from 0.
        text: usize,
        /// Its label.
        label: u32,
        /// The number of classes.
        class_count: usize,
    },
    /// A text names a row that the embedding table lacks, or weights it by NaN or infinity.
    #[error(
        "text {text} has embedding row {row} with weight {weight}, but rows must be below {rows} \
         and weights finite"
    )]
    Token {
        /// The text's number, from 0.
        text: usize,
        /// The row it names.
        row: u32,
        /// The weight it gives that row.
        weight: f32,
        /// The rows in the table.
        rows: usize,
    },
    /// A pretrained vector is for a row that the table lacks, or is not finite.
    #[error("the pretrained vector for row {row} must be finite and its row below {rows}")]
    Pretrained {
        /// The row it is for.
        row: u32,
        /// The rows in the table.
        rows: usize,
    },
    /// A stored weight is missing, has the wrong shape or holds impossible values.
    #[error("the weight `{name}` {problem}")]
    Weight {
        /// The weight's name.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// Training produced NaN or infinity.
    #[error("the loss stopped being finite in epoch {epoch}: lower the learning rate")]
    Diverged {
        /// The epoch, from 1.
        epoch: usize,
    },
    /// A text's scores are NaN or infinite.
    #[error("the scores of text {text} overflowed: its weights or the network's are too large")]
    Overflow {
        /// The text's number, from 0.
        text: usize,
    },
    /// The progress callback asked to stop.
    #[error("training was cancelled")]
    Cancelled,
    /// This build or this machine lacks a device.
    #[error("the device `{device}` is not available: {reason}")]
    Device {
        /// The device that was asked for.
        device: crate::Device,
        /// Why not.
        reason: String,
    },
    /// A tensor operation failed.
    #[error(transparent)]
    Candle(#[from] candle_core::Error),
}

impl From<mashair_core::Cancelled> for Error {
    fn from(_: mashair_core::Cancelled) -> Self {
        Self::Cancelled
    }
}
