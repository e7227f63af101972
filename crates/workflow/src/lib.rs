#![doc = include_str!("../README.md")]

pub mod agreement;
#[cfg(feature = "xlsx")]
pub mod annotate;
pub mod clean;
mod error;
pub mod explore;
#[cfg(feature = "fetch")]
pub mod fetch;
mod groups;
mod labelling;
mod mapping;
pub mod satisfaction;
mod side;
mod words;

pub use error::{Error, Result};
pub use labelling::{Labelled, Labelling, label_rows};
pub use mapping::likely_mapping;
