//! Labelled Arabic text, in and out of the files that people really have.
//!
//! General CSV readers lose rows of published Arabic corpora without a word, because tweets are
//! full of unbalanced quotes. This crate reads delimited text, workbooks, JSON, ARFF and chats,
//! finds the header and the text and label columns, and accounts for every row: what it decides or
//! leaves out is a [`Note`], and what it cannot decide is an [`Error`] that names the line.
//!
//! ```
//! use mashair_corpus::Corpus;
//!
//! let corpus = Corpus::read("sample")?; // or a path, `-`, a folder or a catalogue name
//! assert!(corpus.classes().iter().any(|class| class == "positive"));
//! for note in corpus.notes() {
//!     eprintln!("{note}");
//! }
//! # Ok::<(), mashair_corpus::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | stream rows in constant memory | [`RowReader`] |
//! | hold a file with all its columns | [`Table`] |
//! | train or evaluate on labelled texts | [`Corpus`] |
//! | find copies of a text | [`fingerprint`], [`Corpus::duplicates`], [`Corpus::near_copy_groups`] |
//! | write rows that a spreadsheet can open safely | [`RowWriter`] |
//! | list public corpora | [`Catalogue`] |
//!
//! Workbooks need the `xlsx` feature.

mod catalogue;
mod copies;
mod corpus;
mod error;
mod json;
mod label;
pub mod limits;
mod names;
mod note;
mod options;
mod read;
mod row;
mod table;
mod write;

pub use catalogue::{Catalogue, CatalogueEntry, DataFile, Layout, RowFilter, Supply, data_folder};
pub use copies::{Duplicates, fingerprint};
pub use corpus::Corpus;
pub use error::{Error, Place, Result};
pub use label::{LabelMap, Labels, normalize_label};
pub use note::{Lines, Note};
pub use options::{Format, Quotes, ReadOptions};
pub use read::{Role, RowReader, TextLines};
pub use row::Row;
pub use table::Table;
pub use write::{RowWriter, Value};
#[doc(hidden)]
pub use {
    mashair_core::{output::write_atomically, terminal::printable},
    write::check_destination,
};

/// What the other crates of mashair share with this one. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::label::polarity;
    pub use crate::names::UniqueNames;
}
