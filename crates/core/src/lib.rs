#![doc = include_str!("../README.md")]

mod class_weights;
mod deal;
mod ends;
mod epoch;
mod groups;
mod near_copies;
#[cfg(feature = "output")]
pub mod output;
mod pages;
pub mod progress;
pub mod sample;
mod softmax;
mod strings;
pub mod terminal;

pub use class_weights::{ClassWeights, class_sizes};
pub use deal::Dealer;
pub use ends::Ends;
pub use epoch::Epoch;
pub use groups::number;
pub use near_copies::{NearCopies, Sketch, near_copy_groups};
pub use pages::in_huge_pages;
pub use progress::{Cancelled, Progress, no_progress};
pub use softmax::{best_class, log_softmax, softmax, to_shares};
pub use strings::{Interner, Strings};
