//! The `MODEL` argument.

use std::path::Path;

use mashair::{Classifier, Result};

/// The model in a file, or the built-in one for `builtin` or no name at all.
pub fn open(name: Option<&Path>) -> Result<Classifier> {
    match name {
        Some(path) if path != Path::new("builtin") => Classifier::load(path),
        _ => Ok(Classifier::builtin()),
    }
}
