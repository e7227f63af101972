#![doc = include_str!("../README.md")]

mod column;
mod counted;
mod documents;
mod error;
mod ngrams;
mod rows;
mod selection;
mod strings;
mod vectorizer;
mod vectors;

pub use column::ColumnEncoder;
pub use counted::CountedVectorizer;
pub use documents::Documents;
pub use error::Error;
pub use ngrams::{Ngrams, TermCounts, Unit, Vocabulary, Weighting, token_key};
pub use rows::{SparseMatrix, SparseRows};
pub use selection::{Criterion, SelectedColumns, Selection};
pub use strings::{Lexis, Strings};
pub use vectorizer::{Occurrence, Scratch, Vectorizer};
pub use vectors::{Coverage, WordVectors, aravec_spelling};
