//! The crate's tests, through its public API.

mod builder;
mod common;
mod errors;
mod gradients;
mod pooling;
mod prediction;
mod pytorch;
mod settings;
mod training;
mod tuning;
