//! What can go wrong, and where.

use std::path::Path;
use std::{fmt, io};

use mashair_core::terminal::{list, printable, quote};

use crate::{Role, limits};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file or stream, and a line of it when one is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Place {
    /// The path, or a name such as "standard input".
    pub name: String,
    /// The line, or the row of a worksheet, counted from 1.
    pub line: Option<u64>,
}

impl Place {
    #[doc(hidden)]
    pub fn named(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { name, line: None }
    }

    #[doc(hidden)]
    pub fn of(path: &Path) -> Self {
        Self::named(path.display().to_string())
    }

    #[doc(hidden)]
    pub fn at(&self, line: u64) -> Self {
        let (name, line) = (self.name.clone(), Some(line));
        Self { name, line }
    }

    pub(crate) fn io(&self, cause: io::Error) -> Error {
        let place = self.clone();
        Error::Io { place, cause }
    }

    #[doc(hidden)]
    pub fn malformed(&self, reason: impl ToString) -> Error {
        let (place, reason) = (self.clone(), reason.to_string());
        Error::Malformed { place, reason }
    }

    #[doc(hidden)]
    pub fn too_large(&self, what: &'static str, limit: u64) -> Error {
        let place = self.clone();
        Error::TooLarge { place, what, limit }
    }

    pub(crate) fn empty(&self, what: &'static str) -> Error {
        let place = self.clone();
        Error::Empty { place, what }
    }

    pub(crate) fn record_too_large(&self) -> Error {
        self.too_large("bytes in a record", limits::RECORD_BYTES as u64)
    }

    pub(crate) fn too_many_columns(&self) -> Error {
        self.too_large("columns", limits::COLUMNS as u64)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.name))?;
        self.line.map_or(Ok(()), |line| write!(f, ", line {line}"))
    }
}

/// Why a file could not be read or written. Messages are safe to print to a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The operating system refused, or a download failed.
    #[error("{place}: {}", printable(&cause.to_string()))]
    Io { place: Place, cause: io::Error },

    /// The reader of standard output, or of the stream given to a writer, went away.
    #[error("the output was closed")]
    OutputClosed,

    /// The source is neither a path nor a catalogue name.
    #[error("{place}: no such file, folder or data set")]
    NotFound { place: Place },

    /// The bytes are not UTF-8. If the text before them is, the file `is_mixed`.
    #[error("{place}: this is not UTF-8 text{}", if *is_mixed { ", though what precedes it is: the line is damaged" } else { "" })]
    NotUtf8 { place: Place, is_mixed: bool },

    /// Some files of a folder are UTF-8 and some are not, so no one encoding reads them all.
    #[error(
        "{place}: these files are not UTF-8, and the others are: {}. Save them again as UTF-8",
        list(files)
    )]
    MixedEncodings { place: Place, files: Vec<String> },

    /// The bytes are mostly control characters.
    #[error("{place}: this is not text, or it is UTF-16 with no byte-order mark")]
    NotText { place: Place },

    /// The file does not follow its format.
    #[error("{place}: {}", printable(reason))]
    Malformed { place: Place, reason: String },

    /// The source has no rows, or none with a label.
    #[error("{place}: there are no {what}")]
    Empty { place: Place, what: &'static str },

    /// A row has more cells than the table has columns.
    #[error(
        "{place}: the row has {found} cells but the table has {expected} columns. Put a text that \
         contains {delimiter:?} in double quotes, and double the quotes inside it"
    )]
    TooManyCells {
        place: Place,
        found: usize,
        expected: usize,
        delimiter: char,
    },

    /// A quote opens a cell, and the rows around it make no sense with or without it.
    #[error(
        "{place}: a quote opens a cell and is not closed properly (within {} bytes). Close it, and \
         double the quotes inside the text",
        limits::RECORD_BYTES
    )]
    UnclosedQuote { place: Place },

    /// Two quotes enclose either one text of several lines or several rows.
    #[error(
        "{place}: a quote opens here and closes on line {last_line}, but these lines look like \
         separate rows"
    )]
    AmbiguousQuote { place: Place, last_line: u64 },

    /// One of the [`limits`], or of Excel's, was passed.
    #[error("{place}: there are more than {limit} {what}, which is the limit")]
    TooLarge {
        place: Place,
        what: &'static str,
        limit: u64,
    },

    /// No column has the given name or number.
    #[error(
        "{place}: there is no column {}. The columns are {}",
        quote(name),
        list(columns)
    )]
    UnknownColumn {
        place: Place,
        name: String,
        columns: Vec<String>,
    },

    /// No column looks like the text, or like the label.
    #[error(
        "{place}: no column is evidently the {role}. The columns are {}",
        list(columns)
    )]
    NoColumn {
        place: Place,
        role: Role,
        columns: Vec<String>,
    },

    /// Several columns look like the text, or like the label.
    #[error("{place}: the {role} could be in any of {}", list(candidates))]
    AmbiguousColumn {
        place: Place,
        role: Role,
        candidates: Vec<String>,
    },

    /// A label to keep does not occur.
    #[error(
        "{place}: no row has the label {}. The labels are {}",
        quote(label),
        list(labels)
    )]
    UnknownLabel {
        place: Place,
        label: String,
        labels: Vec<String>,
    },

    /// An option or argument makes no sense.
    #[error("{}", printable(.0))]
    InvalidOption(String),

    /// A workbook was met in a build without workbook support.
    #[error("{place}: workbooks need the `xlsx` feature of mashair-corpus, which this build lacks")]
    XlsxDisabled { place: Place },

    /// The output is one of the inputs.
    #[error(
        "{place}: the output would overwrite the input, or land inside it. Choose another path"
    )]
    WouldOverwrite { place: Place },

    /// A catalogue data set has not been fetched.
    #[error("{place}: the data set {name} is not installed")]
    NotInstalled { place: Place, name: String },

    /// A catalogue data set cannot be fetched, and the user's copy is missing.
    #[error("{place}: the data set {name} cannot be fetched. Put your own copy at this path")]
    NotSupplied { place: Place, name: String },
}

impl Error {
    /// Whether the reader of the output went away, as `head` does. A command should then end quietly.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::OutputClosed)
    }
}
