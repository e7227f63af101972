#![doc = include_str!("../README.md")]

pub mod backend;
mod classifier;
mod error;
mod experiment;
mod featurize;
mod lexicon;
mod mix;
mod note;
mod polarities;
mod recipe;
mod store;
mod topics;
mod train;

pub use backend::{Runtime, TermWeight};
pub use classifier::{
    Classifier, Explanation, ModelOptions, Outcome, Prediction, SecondOpinion, WordWeight, rounded,
};
pub use error::{Error, Result};
pub use experiment::{Comparison, Difference, Evaluation, Experiment, Folds, Guess};
pub use lexicon::LexiconChanges;
pub use mashair_core::{Epoch, Progress};
#[cfg(feature = "llm")]
pub use mashair_llm as llm;
pub use note::Note;
pub use polarities::{OtherLabel, require_polarities, require_polarities_of};
pub use recipe::{Extra, Features, Grid, Recipe, Stack, VectorFile};
pub use store::{FORMAT_VERSION, Loader};
pub use topics::{Opinion, TopicComparison, TopicEvaluation, TopicRows, TopicScore, Topics};
pub use train::Mistake;
