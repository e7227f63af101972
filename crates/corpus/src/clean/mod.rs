//! Results.

mod summary;

pub use summary::*;
