#![doc = include_str!("../README.md")]

mod cache;
mod chat;
mod endpoint;
mod error;
#[cfg(feature = "mock")]
pub mod mock;
mod question;
mod reply;
mod run;
mod settings;

pub use cache::Cache;
pub use chat::{Answers, Chat};
pub use error::{Error, Result};
pub use question::Question;
pub use settings::{Event, Settings, Usage, Watcher};

/// A text's labels, as places in [`Question::labels`].
pub type Choice = Vec<usize>;
