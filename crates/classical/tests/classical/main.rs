//! The crate's behaviour through its public API.

mod common;
mod contract;
mod forest;
#[cfg(feature = "dense")]
mod libraries;
mod linear;
mod references;
mod refusals;
mod storage;
