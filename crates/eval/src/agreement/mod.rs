//! How far raters agree, and the labels that they settle on.

mod coefficients;
mod ratings;
mod summary;

pub use ratings::{Majority, Ratings};
pub use summary::{Agreement, Band, CategoryShare, Missing, PairAgreement, Undefined};
