//! The model file.

mod manifest;
mod read;
mod write;

use std::path::Path;
use std::sync::Arc;

use manifest::Versioned;
pub(crate) use read::Loading;

use crate::backend::{Arrays, Backend, Runtime, Saved, hub_name};
use crate::error::in_file;
use crate::{Classifier, Result};

/// Rebuilds a backend of your own from what its [`Backend::store`] wrote.
pub type Loader<'a> = &'a dyn Fn(&Saved) -> Result<Arc<dyn Backend>>;

/// The version of the model files that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 2;

impl Classifier {
    /// Writes the model to `path`. If that fails, any file already there stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(mashair_core::output::write_atomically(
            path,
            &self.to_bytes()?,
        )?)
    }

    /// Reads a model that [`Classifier::save`] wrote, in this release or an earlier one; or a BERT
    /// or XLM-R classifier from a Hugging Face folder, or from `hf:ORG/NAME[@REVISION]`, which is
    /// downloaded unless it is in the cache.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_on(path, Runtime::default())
    }

    /// [`Classifier::load`], for a GPU or another precision.
    pub fn load_on(path: impl AsRef<Path>, runtime: Runtime) -> Result<Self> {
        let path = path.as_ref();
        let loading = Loading {
            runtime,
            ..Loading::default()
        };
        runtime.check()?;
        in_file(path, || match hub_name(path).is_some() || path.is_dir() {
            #[cfg(feature = "encoder")]
            true => crate::backend::encoder::open(path, runtime),
            #[cfg(not(feature = "encoder"))]
            true => Err(crate::Error::missing_feature(
                "encoder",
                "a Hugging Face model",
            )),
            false => loading.read(&std::fs::read(path)?),
        })
    }

    /// Whether the file at `path` begins as a saved model does, in any release. Little of it is read.
    pub fn is_saved_at(path: impl AsRef<Path>) -> bool {
        const HEADER: &[u8] = br#"{"__metadata__":{"mashair":"#;
        let mut start = [0; size_of::<u64>() + HEADER.len()];
        let read = std::fs::File::open(path)
            .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start));
        read.is_ok() && start.ends_with(HEADER)
    }

    /// The bytes of the model file. The same recipe, rows and seed give the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.serialise(false)
    }

    /// A smaller model file, with long arrays rounded to three significant digits. Its
    /// probabilities differ slightly from this model's, and it knows copies of its training rows but
    /// not all near-copies.
    pub fn to_compact_bytes(&self) -> Result<Vec<u8>> {
        self.serialise(true)
    }

    fn serialise(&self, compact: bool) -> Result<Vec<u8>> {
        let mut writer = Arrays::new(compact);
        let manifest = Versioned {
            format_version: FORMAT_VERSION,
            model: write::model(&self.parts, &mut writer)?,
        };
        writer.finish(serde_json::to_string(&manifest).map_err(std::io::Error::from)?)
    }

    /// Reads the bytes of a model file, such as those of `include_bytes!`. Truncated or altered
    /// bytes are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Loading::default().read(bytes)
    }

    /// [`Classifier::from_bytes`], for a GPU or another precision.
    pub fn from_bytes_on(bytes: &[u8], runtime: Runtime) -> Result<Self> {
        runtime.check()?;
        let loading = Loading {
            runtime,
            ..Loading::default()
        };
        loading.read(bytes)
    }

    /// [`Classifier::from_bytes`], for a model that holds a backend of your own.
    pub fn from_bytes_with(bytes: &[u8], loader: Loader) -> Result<Self> {
        let loading = Loading {
            custom: Some(loader),
            ..Loading::default()
        };
        loading.read(bytes)
    }
}
