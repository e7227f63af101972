#![doc = include_str!("../README.md")]

mod client;
mod download;
mod error;
#[cfg(feature = "mock")]
pub mod mock;
mod proxy;
mod request;
mod response;
mod retry;

pub use client::Client;
pub use download::sha256;
pub use error::{Error, Result};
pub use mashair_core::{Progress, no_progress};
pub use request::Request;
pub use response::Response;
