//! Arabic text to tokens, for classifiers and search engines.
//!
//! One Arabic word reaches a program in many spellings: with vowel marks, stretched, in Persian
//! letters, as shaped glyphs pasted from a PDF. The usual clean-up merges them but also deletes
//! what carries the meaning: negators go with the stop words, emoji with the punctuation, and الله
//! is stemmed to له. An [`Analyzer`] merges the spellings and keeps those.
//!
//! ```
//! use arabic_text::{Analyzer, AnalyzerConfig, Stemmer, Tokens};
//!
//! let analyzer = Analyzer::new(&AnalyzerConfig::default().with_stemmer(Stemmer::Light10))?;
//! let mut tokens = Tokens::default(); // reuse it, and analysis allocates nothing per token
//!
//! let text = "@shop الخِدْمَة في الفرع مش حلووووة 👎🏽";
//! analyzer.analyze(text, &mut tokens);
//! assert_eq!(tokens.to_string(), "خدم فرع مش حلو 👎");
//! assert_eq!(&text[tokens.get(3).unwrap().span], "حلووووة");
//! # Ok::<(), arabic_text::Error>(())
//! ```
//!
//! [`Normalizer`], [`Light10`], [`Khoja`], [`Prayers`] and the lists in [`lexicon`] also work
//! alone. The `serde` feature makes [`AnalyzerConfig`] serialisable.

mod analyze;
mod chars;
mod config;
mod error;
pub mod lexicon;
mod message;
mod normalize;
pub mod personal;
mod prayers;
mod preset;
mod settings;
#[doc(hidden)]
pub mod spelling;
mod stem;
mod tokenize;

pub use analyze::{Analyzer, NEGATION_MARK, NEGATIVE_TOKEN, POSITIVE_TOKEN, Step};
pub use chars::is_arabic_letter;
pub use config::{
    AnalyzerConfig, Handling, KindsConfig, NegationConfig, PolarityConfig, StopWordsConfig,
};
pub use error::Error;
pub use lexicon::StopList;
pub use message::{MessageConfig, NAME_TOKEN};
pub use normalize::{Hamza, Normalizer, NormalizerConfig, Stretch, TehMarbuta, Yeh};
pub use prayers::Prayers;
pub use preset::Preset;
pub use settings::WordList;
pub use stem::{Khoja, Light10, RootRules, Stemmer};
pub use tokenize::{Clause, ClauseRole, Token, TokenIter, TokenKind, Tokens};
