#![doc = include_str!("../README.md")]

pub mod agreement;
#[cfg(feature = "xlsx")]
pub mod annotate;
pub mod choose;
pub mod clean;
mod columns;
mod error;
pub mod explore;
#[cfg(feature = "fetch")]
pub mod fetch;
mod files;
mod groups;
mod labelling;
mod mapping;
mod note;
pub mod satisfaction;
mod side;
pub mod teach;
mod words;

pub use error::{Error, Result};
pub use files::{check_model_destination, keep_labels, read_list, read_rows};
pub use labelling::{Labelled, Labelling, label_rows};
pub use mapping::likely_mapping;
pub use note::Note;

/// How many rows are worked on at once, where all at once would take much memory.
const CHUNK_ROWS: usize = 8_192;
