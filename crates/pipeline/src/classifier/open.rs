//! Any name of a model to a [`Classifier`].

use std::path::Path;

use super::Classifier;
use crate::Result;

/// What [`Classifier::open`] needs besides a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The labels to choose among, or none for all of a model's own. A chat model takes any
    /// names, and its own are the polarities.
    pub labels: Vec<String>,
    /// Where a network or an encoder runs.
    pub runtime: crate::Runtime,
    /// How to reach a chat model. By default, as the environment says.
    #[cfg(feature = "llm")]
    pub chat: mashair_llm::Settings,
}

#[allow(clippy::derivable_impls, reason = "that depends on the Cargo features")]
impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            labels: Vec::new(),
            runtime: crate::Runtime::default(),
            #[cfg(feature = "llm")]
            chat: mashair_llm::Settings::from_env(),
        }
    }
}

impl Classifier {
    /// The model that `name` means: `builtin`, anything that [`load`](Self::load) takes, or `llm:NAME` for a
    /// model at a chat endpoint.
    pub fn open(name: impl AsRef<Path>, options: &ModelOptions) -> Result<Self> {
        let (path, name) = (name.as_ref(), name.as_ref().to_string_lossy());
        let model = match name.split_once(':') {
            #[cfg(feature = "llm")]
            Some(("llm", model)) => {
                crate::backend::llm::open(model, &options.labels, &options.chat)
            }
            #[cfg(not(feature = "llm"))]
            Some(("llm", _)) => Err(crate::Error::missing_feature("llm", "a chat model")),
            #[cfg(feature = "builtin")]
            None if name == "builtin" => Ok(Self::builtin()),
            #[cfg(not(feature = "builtin"))]
            None if name == "builtin" => Err(crate::Error::missing_feature(
                "builtin",
                "the built-in model",
            )),
            _ => Self::load_on(path, options.runtime),
        }?;
        let title = Some(name.into());
        Self { title, ..model }.among(&options.labels)
    }

    /// The name that it was [opened](Self::open) by, or else its [`name`](Self::name).
    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.name())
    }
}
