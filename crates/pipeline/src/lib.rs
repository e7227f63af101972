#![doc = include_str!("../README.md")]

mod classifier;
mod error;
mod experiment;
mod featurize;
mod lexicon;
mod mix;
#[cfg(feature = "neural")]
mod neural;
mod progress;
mod recipe;
mod store;
mod train;

pub use classifier::{
    Classifier, Explanation, Outcome, Prediction, TermWeight, TrainingEpoch, WordWeight,
};
pub use error::{Error, Result};
pub use experiment::{Comparison, Difference, Evaluation, Experiment, Folds, Guess, Mistake};
pub use progress::Progress;
pub use recipe::{Extra, Features, Grid, Method, Recipe, Stack, VectorFile};
pub use store::FORMAT_VERSION;
