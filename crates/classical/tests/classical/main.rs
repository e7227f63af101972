//! The crate's behaviour through its public API.

mod common;
mod contract;
mod factored;
mod forest;
#[cfg(feature = "dense")]
mod libraries;
mod linear;
mod predict;
mod references;
mod refusals;
mod stacking;
mod storage;
mod weights;
