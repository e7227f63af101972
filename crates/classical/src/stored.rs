//! A model as a small header and flat arrays, ready for any container such as safetensors.

use serde::{Deserialize, Serialize};

use crate::{Error, Linear, Link, Model, Result};

/// A model taken apart for saving. docs/classical.md gives the layout, which later releases keep.
#[derive(Debug, Clone, PartialEq)]
pub struct Stored {
    /// The kind of model and its few scalars.
    pub header: Header,
    /// Its numbers, by name, in any order.
    pub arrays: Vec<(String, Array)>,
}

/// A flat array of a [`Stored`] model.
#[derive(Debug, Clone, PartialEq)]
pub enum Array {
    /// Finite numbers.
    F32(Vec<f32>),
    /// Indices.
    U32(Vec<u32>),
}

/// The part of a [`Stored`] model that is kept through serde, as JSON for example.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Header(Layout);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum Layout {
    Linear { link: Link, presence: bool },
}

impl Model {
    /// Takes a copy of the model apart for saving.
    pub fn to_stored(&self) -> Stored {
        let mut arrays = Vec::new();
        let header = Header(store(self, "", &mut arrays));
        Stored { header, arrays }
    }

    /// Rebuilds a model, checking everything that scoring relies on.
    ///
    /// # Errors
    /// [`Error::InvalidModel`] if an array is missing, left over, or inconsistent with the rest.
    pub fn from_stored(stored: Stored) -> Result<Self> {
        let Stored { header, mut arrays } = stored;
        let model = rebuild(header.0, "", &mut arrays)?;
        match arrays.first() {
            None => Ok(model),
            Some((name, _)) => Err(Error::InvalidModel(format!(
                "the array {name:?} is not part of it"
            ))),
        }
    }
}

fn store(model: &Model, prefix: &str, arrays: &mut Vec<(String, Array)>) -> Layout {
    let mut put = |name: &str, array| arrays.push((format!("{prefix}{name}"), array));
    match model {
        Model::Linear(model) => {
            put("weights", Array::F32(model.weights().to_vec()));
            put("bias", Array::F32(model.bias().to_vec()));
            Layout::Linear {
                link: model.link(),
                presence: model.presence(),
            }
        }
    }
}

fn rebuild(layout: Layout, prefix: &str, arrays: &mut Vec<(String, Array)>) -> Result<Model> {
    let mut source = Source { prefix, arrays };
    Ok(match layout {
        Layout::Linear { link, presence } => {
            let model = Linear::new(source.floats("weights")?, source.floats("bias")?, link)?;
            Model::Linear(model.with_presence(presence))
        }
    })
}

/// The arrays not yet used, as one model of a vote sees them.
struct Source<'a> {
    prefix: &'a str,
    arrays: &'a mut Vec<(String, Array)>,
}

impl Source<'_> {
    fn take(&mut self, name: &str) -> Option<Array> {
        let place = self
            .arrays
            .iter()
            .position(|(key, _)| key.strip_prefix(self.prefix) == Some(name))?;
        Some(self.arrays.swap_remove(place).1)
    }

    fn missing(&self, name: &str, kind: &str) -> Error {
        Error::InvalidModel(format!("it has no {kind} array \"{}{name}\"", self.prefix))
    }

    fn floats(&mut self, name: &str) -> Result<Vec<f32>> {
        match self.take(name) {
            Some(Array::F32(values)) => Ok(values),
            _ => Err(self.missing(name, "f32")),
        }
    }
}
