//! Matrix products, through gemm.
//!
//! This is the crate's only `unsafe` code. gemm takes raw pointers, and candle's safe wrapper
//! allocates every result and takes its thread count from the environment.
#![allow(unsafe_code)]

use rayon::prelude::*;

use super::threads_for;

/// gemm cuts deeper sums in a way that depends on the other two sizes. Cutting them here makes a
/// row's result independent of the rows beside it, and so a text's of its batch.
const DEPTH: usize = 512;
/// The columns of gemm's widest register tile.
const TILE: usize = 64;
/// The multiplications that take as long as a simple loop takes over one number.
const SPEED: usize = 24;

/// A matrix to read. Its sizes and strides never reach beyond `values`.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> View<'a> {
    /// The whole rows of row-major `values`.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            rows: values.len() / columns,
            columns,
            row_stride: columns,
            column_stride: 1,
        }
    }

    pub fn transposed(self) -> Self {
        Self {
            values: self.values,
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
        }
    }

    fn at(&self, row: usize, column: usize) -> *const f32 {
        self.values[row * self.row_stride + column * self.column_stride..].as_ptr()
    }
}

/// `out = left × right`, with `out` row-major.
pub(crate) fn product(out: &mut [f32], left: View, right: View) {
    if left.columns == 0 {
        out.fill(0.0);
    }
    multiply(out, left, right, false);
}

/// `out += left × right`, with `out` row-major.
pub(crate) fn add_product(out: &mut [f32], left: View, right: View) {
    multiply(out, left, right, true);
}

struct Output(*mut f32);

// SAFETY: the threads that share the pointer write to disjoint blocks.
unsafe impl Sync for Output {}

fn multiply(out: &mut [f32], left: View, right: View, keep: bool) {
    let (rows, depth, columns) = (left.rows, left.columns, right.columns);
    assert!(right.rows == depth && out.len() == rows * columns);
    if out.is_empty() {
        return;
    }
    if rows == 1 {
        // gemm sums a lone row in another order, so give it the row twice.
        let mut twice = out.repeat(2);
        multiply(
            &mut twice,
            View {
                rows: 2,
                row_stride: 0,
                ..left
            },
            right,
            keep,
        );
        return out.copy_from_slice(&twice[..columns]);
    }

    let out = &Output(out.as_mut_ptr());
    let block = |top: usize, height: usize, start: usize, width: usize| {
        for inner in (0..depth).step_by(DEPTH) {
            // SAFETY: the block lies inside `out`, whose size is asserted above, and no other call
            // is given any of it. The views hold every element that their sizes and strides name.
            unsafe {
                gemm::gemm(
                    height,
                    width,
                    DEPTH.min(depth - inner),
                    out.0.add(top * columns + start),
                    1,
                    columns as isize,
                    keep || inner > 0,
                    left.at(top, inner),
                    left.column_stride as isize,
                    left.row_stride as isize,
                    right.at(inner, start),
                    right.column_stride as isize,
                    right.row_stride as isize,
                    1.0,
                    1.0,
                    false,
                    false,
                    false,
                    // Its own threading holds a thread-local buffer while it waits in rayon, where
                    // the same thread may start another product.
                    gemm::Parallelism::None,
                );
            }
        }
    };

    let threads = threads_for(rows * columns * depth / SPEED);
    let tiles = columns / TILE;
    if threads == 1 {
        block(0, rows, 0, columns);
    } else if tiles >= 2 * threads || (tiles >= threads && tiles.is_multiple_of(threads)) {
        // Split by columns, no two threads repack the same part of `right`.
        let edge = |part: usize| {
            if part == threads {
                columns
            } else {
                tiles * part / threads * TILE
            }
        };
        (0..threads)
            .into_par_iter()
            .for_each(|part| block(0, rows, edge(part), edge(part + 1) - edge(part)));
    } else {
        let parts = threads.min(rows.div_ceil(32));
        let edge = |part: usize| rows * part / parts;
        (0..parts)
            .into_par_iter()
            .for_each(|part| block(edge(part), edge(part + 1) - edge(part), 0, columns));
    }
}
