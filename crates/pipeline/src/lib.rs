#![doc = include_str!("../README.md")]

mod classifier;
mod error;
mod experiment;
mod featurize;
mod labelling;
mod lexicon;
mod mix;
#[cfg(feature = "neural")]
mod neural;
mod progress;
mod recipe;
mod satisfaction;
mod store;
mod train;

pub use classifier::{
    Classifier, Explanation, Outcome, Prediction, TermWeight, TrainingEpoch, WordWeight,
};
pub use error::{Error, Result};
pub use experiment::{Comparison, Difference, Evaluation, Experiment, Folds, Guess, Mistake};
pub use labelling::{Labelled, Labelling};
pub use progress::Progress;
pub use recipe::{Extra, Features, Grid, Method, Recipe, Stack, VectorFile};
pub use satisfaction::{MeasuredSatisfaction, measure_satisfaction};
pub use store::FORMAT_VERSION;
