//! Arithmetic on slices: matrices, their products, and vectorised loops.
//!
//! Threads only ever share out the outputs of a loop, never the terms of a sum, so every result is
//! the same on any number of threads.

mod matrix;
mod product;
mod transpose;
pub(crate) mod vector;

pub(crate) use matrix::Matrix;
pub(crate) use product::{View, add_product, product};
use rayon::prelude::*;
pub(crate) use transpose::{transpose, transposed};

/// The numbers that a thread must touch to be worth waking.
const WORTH_A_THREAD: usize = 48 * 1024;

/// How many threads should share a loop that touches this many numbers.
pub(crate) fn threads_for(work: usize) -> usize {
    match work / WORTH_A_THREAD {
        0 | 1 => 1,
        most => most.min(rayon::current_num_threads()),
    }
}

/// Shares out the rows of `values`. `task` gets the number of its first row, and its rows.
pub(crate) fn for_row_blocks(
    values: &mut [f32],
    columns: usize,
    work: usize,
    task: impl Fn(usize, &mut [f32]) + Sync,
) {
    let threads = threads_for(work);
    if threads == 1 {
        return task(0, values);
    }
    let rows = (values.len() / columns).div_ceil(threads).max(1);
    values
        .par_chunks_mut(rows * columns)
        .enumerate()
        .for_each(|(block, values)| task(block * rows, values));
}

/// Runs `task` on each row of `values` with its number.
pub(crate) fn for_rows(
    values: &mut [f32],
    columns: usize,
    work: usize,
    task: impl Fn(usize, &mut [f32]) + Sync,
) {
    for_row_blocks(values, columns, work, |first, block| {
        for (row, values) in block.chunks_exact_mut(columns).enumerate() {
            task(first + row, values);
        }
    });
}
