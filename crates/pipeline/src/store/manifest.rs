//! The JSON part of a model file. docs/model-file.md describes it.

use mashair_core::Epoch;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Note;
use crate::backend::Stored;
use crate::classifier::Rereading;
use crate::featurize::StoredReader;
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
    pub backend: Stored,
    pub stack: Option<StackManifest>,
    /// Its arrays are under `topics.`.
    pub topics: Option<Stored>,
    /// Held-out rows by true label and predicted label.
    pub errors: Option<Vec<Vec<usize>>>,
    pub history: Vec<Epoch>,
    pub notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StackManifest {
    pub lexicon: bool,
    /// Its arrays are under `stack.`.
    pub reader: Option<StoredReader>,
    pub mix: Mix,
    pub prior: Option<PriorManifest>,
    #[serde(default)]
    pub defers_on_reading: bool,
    pub rereading: Option<Rereading>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PriorManifest {
    pub mix: Mix,
    /// Its arrays are under `prior.`.
    pub model: Box<Manifest>,
    pub is_builtin: bool,
}

/// Rewrites the manifest of a format 1 model, whose arrays need no change. `None` if it is not one.
pub(super) fn upgrade_format_1(model: &mut Value) -> Option<()> {
    let fields = model.as_object_mut()?;
    let engine = fields.remove("engine")?;
    let (kind, settings) = engine.as_object()?.iter().next()?;
    let mut analyzer = fields.remove("analyzer")?;
    // The user's stop words were then ignored unless the built-in ones were removed too.
    let stop_words = analyzer.get_mut("stop_words")?.as_object_mut()?;
    if stop_words.get("remove")? == false {
        stop_words.remove("words");
    }
    let settings = json!({
        "reader": { "analyzer": analyzer, "lexicon": fields.remove("lexicon")? },
        "ngrams": fields.remove("ngrams")?,
        "vectors": fields.remove("vectors")?,
        "model": settings,
    });
    let backend = json!({ "kind": kind, "settings": settings });
    fields.insert("backend".into(), backend);
    if let Some(Value::Array(prior)) = model.pointer_mut("/stack/prior") {
        upgrade_format_1(prior.get_mut(1)?)?;
        // A struct also reads from a list of its fields, and the prior was always the built-in.
        prior.push(true.into());
    }
    Some(())
}
