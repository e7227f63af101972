#![doc = include_str!("../README.md")]

mod bags;
mod column;
mod counted;
mod documents;
mod error;
mod ngrams;
mod rows;
mod selection;
mod vectorizer;
mod vectors;

pub use counted::CountedVectorizer;
pub use documents::Documents;
pub use error::Error;
pub use ngrams::{Ngrams, TermCounts, Unit, Weighting};
pub use rows::SparseMatrix;
pub use selection::{Criterion, SelectedColumns, Selection};
/// The version whose matrices this crate gives.
pub use sprs;
pub use vectorizer::Vectorizer;
pub use vectors::{Coverage, WordVectors, aravec_spelling};
// What mashair's pipeline needs to score one text at a time and to store models.
#[doc(hidden)]
pub use {
    column::ColumnEncoder,
    counted::FactoredMatrix,
    ngrams::{Vocabulary, token_key},
    rows::SparseRows,
    vectorizer::{Occurrence, Scratch},
};
