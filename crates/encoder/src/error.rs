//! What can go wrong, with the cause and the place.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an encoder could not be fetched, read, run or fine-tuned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The checkpoint has none of the files that could hold one of its parts.
    #[error("the checkpoint has no {}", .0.join(" or "))]
    Missing(&'static [&'static str]),
    /// A file is cut short, altered, or does not fit the others.
    #[error("{file} is damaged or incomplete: {reason}")]
    Damaged {
        /// The file.
        file: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The checkpoint is of another kind.
    #[error("{0} is not supported: only BERT and XLM-R models that give a text one label are")]
    Unsupported(String),
    /// The checkpoint is an encoder alone.
    #[error("the model has no classification head, so it gives no labels until it is fine-tuned")]
    NoHead,
    /// The weights hold NaN or infinity, or are large enough to produce them.
    #[error("the model's scores are not finite: its weights are damaged")]
    Overflow,
    /// The tokenizer failed on a text.
    #[error("a text could not be tokenised: {0}")]
    Tokenizer(String),
    /// Bytes were asked of a device.
    #[error("int8 runs only on the CPU, not on {0}")]
    Int8Device(mashair_neural::Device),
    /// A name is not of the form `ORG/NAME[@REVISION]`.
    #[error("{0:?} is not a model's name: write ORG/NAME, or ORG/NAME@REVISION")]
    HubName(String),
    /// Downloads are forbidden, and the cache lacks the model.
    #[error("{0} is not in the Hugging Face cache, and HF_HUB_OFFLINE forbids downloading it")]
    Offline(String),
    /// The hub does not have the model, or will not give it.
    #[error(
        "{endpoint} refused {name} with status {status}: check the name and the revision, and set \
         HF_TOKEN if the model is private or gated"
    )]
    Refused {
        /// The hub's address.
        endpoint: String,
        /// The model.
        name: String,
        /// The HTTP status.
        status: u16,
    },
    /// The hub could not be reached, or a download arrived damaged.
    #[error(transparent)]
    Net(mashair_net::Error),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A device is missing, a setting is invalid, or training failed.
    #[error(transparent)]
    Neural(mashair_neural::Error),
    /// A tensor operation failed.
    #[error(transparent)]
    Candle(#[from] candle_core::Error),
}

impl Error {
    pub(crate) fn damaged(file: impl Display, reason: impl Display) -> Self {
        Self::Damaged {
            file: file.to_string(),
            reason: reason.to_string(),
        }
    }
}

impl From<mashair_net::Error> for Error {
    fn from(error: mashair_net::Error) -> Self {
        match error {
            mashair_net::Error::Cancelled(_) => Self::Cancelled,
            other => Self::Net(other),
        }
    }
}

impl From<mashair_neural::Error> for Error {
    fn from(error: mashair_neural::Error) -> Self {
        match error {
            mashair_neural::Error::Cancelled => Self::Cancelled,
            other => Self::Neural(other),
        }
    }
}

/// Names the file in an I/O error.
pub(crate) fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |source| Error::Io {
        path: path.to_owned(),
        source,
    }
}
