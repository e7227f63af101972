//! What can go wrong in an analyst's job.

use mashair_core::terminal::{list, quote};
use mashair_corpus::{Place, Table, printable};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. Messages are safe to print to a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A setting makes no sense.
    #[error("{}", printable(.0))]
    InvalidOption(String),

    /// Rows are to be kept by their `place` or `time zone`, and no column has a usual name for it.
    #[error(
        "{place}: no column is evidently the {what}. The columns are {}",
        list(columns)
    )]
    NoColumnOf {
        place: Place,
        what: &'static str,
        columns: Vec<String>,
    },

    /// No date of the column says whether the day or the month comes first.
    #[error("{place}: {} can be read in more than one order", quote(cell))]
    AmbiguousDate { place: Place, cell: String },

    /// One file was given, and not which of its columns are raters.
    #[error(
        "{place}: agreement needs a file for each rater, or two or more of the columns {}",
        list(columns)
    )]
    NoRaters { place: Place, columns: Vec<String> },

    /// Raters' columns were named along with several files.
    #[error("with several files, each file is a rater and no columns are named")]
    RatersWithCopies,

    /// Satisfaction was asked of a model whose labels are not positive, negative or neutral.
    #[error(
        "satisfaction needs positive and negative, but the model's labels are {}",
        list(labels)
    )]
    ModelWithoutPolarities { labels: Vec<String> },

    /// A model would be saved over a file that is something else.
    #[error("{place}: this file is not a model, so it is not replaced. Choose another path")]
    NotAModel { place: Place },

    /// A table to be taught already has labels, of another kind than the teacher's.
    #[error(
        "{place}: the teacher gives {}, and these rows also have {}",
        list(known),
        list(labels)
    )]
    NotTheTeachersLabels {
        place: Place,
        labels: Vec<String>,
        known: Vec<String>,
    },

    /// A file could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),

    /// From reading or writing rows.
    #[error(transparent)]
    Corpus(#[from] mashair_corpus::Error),

    /// From a model.
    #[error(transparent)]
    Model(#[from] mashair_pipeline::Error),
    /// From a download.
    #[cfg(feature = "fetch")]
    #[error(transparent)]
    Net(#[from] mashair_net::Error),
}

/// Refuses a list that should have an entry for each row of `table`, but has `found`.
pub(crate) fn check_one_a_row(table: &Table, what: &str, found: usize) -> Result<()> {
    let (place, rows) = (table.place(), table.len());
    if found != rows {
        let problem = format!("{place}: {rows} rows cannot have {found} {what}");
        return Err(Error::InvalidOption(problem));
    }
    Ok(())
}
