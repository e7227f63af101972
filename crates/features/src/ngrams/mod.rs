//! One block of n-grams: its settings, its counts over a corpus, and its fitted vocabulary.

mod counts;
mod key_index;
mod keys;
mod settings;
mod vocabulary;

pub use counts::TermCounts;
pub use keys::token_key;
pub(crate) use keys::{char_terms, word_terms};
pub use settings::{Ngrams, Unit, Weighting};
pub use vocabulary::Vocabulary;
pub(crate) use vocabulary::{ABSENT, Tally};
