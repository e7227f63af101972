#![doc = include_str!("../README.md")]

pub use arabic_text as text;
pub use arabic_text::{Analyzer, AnalyzerConfig, Preset, Stemmer};
pub use mashair_classical as classical;
pub use mashair_corpus as corpus;
pub use mashair_corpus::{Corpus, ReadOptions, Table};
#[cfg(feature = "encoder")]
pub use mashair_encoder as encoder;
pub use mashair_eval as eval;
pub use mashair_features as features;
#[cfg(feature = "neural")]
pub use mashair_neural as neural;
pub use mashair_pipeline::*;
#[cfg(feature = "report")]
pub use mashair_report as report;
pub use mashair_workflow as workflow;
