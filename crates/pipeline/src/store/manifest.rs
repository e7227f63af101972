//! The JSON part of format version 1. docs/model-file.md describes it.

use arabic_text::AnalyzerConfig;
use mashair_features::Ngrams;
use serde::{Deserialize, Serialize};

use crate::TrainingEpoch;
use crate::featurize::StoredExtra;
use crate::mix::Mix;

#[derive(Serialize, Deserialize)]
pub(super) struct Versioned<T> {
    pub format_version: u64,
    pub model: T,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub name: String,
    pub recipe: String,
    pub labels: Vec<String>,
    /// With every word list written out.
    pub analyzer: AnalyzerConfig,
    pub lexicon: bool,
    pub ngrams: Vec<Ngrams>,
    pub vectors: Option<VectorsManifest>,
    pub engine: EngineManifest,
    pub stack: Option<StackManifest>,
    pub history: Vec<TrainingEpoch>,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VectorsManifest {
    pub aravec: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum EngineManifest {
    Classical {
        extra: Vec<StoredExtra>,
        selection: bool,
        model: mashair_classical::Header,
    },
    #[cfg(feature = "neural")]
    Network(mashair_neural::NetworkConfig),
    #[cfg(not(feature = "neural"))]
    Network(serde_json::Value),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StackManifest {
    pub lexicon: bool,
    pub mix: Mix,
    /// Its arrays are under `prior.`.
    pub prior: Option<(Mix, Box<Manifest>)>,
}
