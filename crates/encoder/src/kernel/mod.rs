//! Arithmetic on slices, for the CPU.
//!
//! A matrix product packs both operands into panels of 32-bit words, each of one `f32`, two
//! `bf16` or four bytes, so that one loop serves all three. Every sum runs over its terms in one
//! order, whatever the rows beside it, the threads or the vector width. So a text's scores do not
//! depend on its batch.

mod int8;
pub(crate) mod math;
mod pack;
mod product;
mod tile;

pub(crate) use int8::Quantised;
pub(crate) use pack::{Left, Right, Rows};
pub(crate) use product::{ByColumn, product};
use rayon::prelude::*;
pub(crate) use tile::Format;

/// The numbers that a loop must touch to be worth waking another thread.
const WORTH_A_THREAD: usize = 16 * 1024;

/// Runs `task` on each chunk with its number, on several threads if the `work` repays that.
pub(crate) fn map_chunks<T: Send, R: Send>(
    values: &mut [T],
    size: usize,
    work: usize,
    task: impl Fn((usize, &mut [T])) -> R + Sync + Send,
) -> Vec<R> {
    if work < WORTH_A_THREAD {
        values.chunks_mut(size).enumerate().map(task).collect()
    } else {
        values.par_chunks_mut(size).enumerate().map(task).collect()
    }
}
