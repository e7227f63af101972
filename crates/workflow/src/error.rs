//! What can go wrong in an analyst's job.

use mashair_corpus::{Table, printable};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. Messages are safe to print to a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting makes no sense.
    #[error("{}", printable(.0))]
    InvalidOption(String),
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
