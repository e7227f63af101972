//! Root extraction.

/// Finds the root of a word. Not written yet: words stay whole.
#[derive(Clone, Debug, Default)]
pub struct Khoja;
