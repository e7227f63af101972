//! What can stop a chat model from answering.

use std::io;
use std::path::PathBuf;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a chat model could not be asked. No variant holds the key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in the messages")]
pub enum Error {
    /// [`Settings::url`](crate::Settings::url) is not set.
    #[error("a chat model needs the address of its endpoint, and there is no default")]
    NoAddress,

    /// A setting makes no sense.
    #[error("a chat model needs {0}")]
    Needs(&'static str),

    /// The texts would pass [`Settings::budget`](crate::Settings::budget), so none of them was sent.
    #[error("this would send {rows} rows to the chat model, and the budget is {budget}")]
    OverBudget { rows: usize, budget: usize },

    /// The endpoint refused the key, or wants one. Its own words, which may quote the key, are left out.
    #[error("{address}: the key is missing or wrong (status 401)")]
    Unauthorized { address: String },

    /// The endpoint answered with an error, or with something other than a chat completion.
    #[error("{address}: status {status}: {message}")]
    Refused {
        address: String,
        status: u16,
        message: String,
    },

    /// Every answer so far was invalid, so asking on would only cost.
    #[error(
        "the chat model gave no valid answer: it may not follow JSON schemas, or its context may be too short"
    )]
    NoValidAnswer,

    /// The cache could not be read or written.
    #[error("the cache of answers, {}: {cause}", path.display())]
    Cache { path: PathBuf, cause: io::Error },

    /// The [`Watcher`](crate::Watcher) asked to stop.
    #[error("cancelled")]
    Cancelled,

    /// The endpoint could not be reached.
    #[error(transparent)]
    Net(#[from] mashair_net::Error),
}

impl Error {
    /// Whether asking again is useless until a setting changes.
    pub fn is_refusal(&self) -> bool {
        match self {
            Self::Refused { status, .. } => !matches!(status, 408 | 429 | 500..),
            Self::Net(mashair_net::Error::Connection { .. }) | Self::NoValidAnswer => false,
            _ => true,
        }
    }
}
