#![doc = include_str!("../README.md")]

mod checkpoint;
mod config;
mod encoder;
mod error;
mod fine_tune;
mod hub;
mod kernel;
mod layers;
mod model;
mod precision;
mod seeded;
mod tokenizer;
mod weights;

pub use checkpoint::{Checkpoint, Files};
pub use config::Family;
pub use encoder::Encoder;
pub use error::{Error, Result};
pub use fine_tune::{Examples, FineTuned, FineTuning};
pub use hub::{Hub, Snapshot};
pub use mashair_core::no_progress;
pub use mashair_neural::Device;
pub use precision::Precision;
pub use seeded::Seeded;
pub use tokenizer::Tokenizer;
pub use weights::Array;
