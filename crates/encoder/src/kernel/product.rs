//! A matrix product, shared out by blocks of the result.
//!
//! The blocks are strips of columns, which no safe slice can describe.
#![allow(unsafe_code)]

use mashair_neural::simd::vectorised;
use rayon::prelude::*;

use super::tile::{COLUMNS, ROWS, Tile, prefetch};
use super::{Left, Right};

/// The left panels that share one reading of a right panel.
const PANELS_A_BLOCK: usize = 64;
/// The products of words that are worth waking another thread for.
const WORTH_A_THREAD: usize = 1 << 18;

struct Output(*mut f32);

// SAFETY: the threads that share the pointer write to disjoint blocks.
unsafe impl Sync for Output {}

/// `left × right`, row-major. `finish` may alter each run of sums, given its row and first column,
/// while it is still in the cache. Mark it `#[inline(always)]`, so that it is vectorised.
pub(crate) fn product(
    left: &Left,
    right: &Right,
    finish: impl Fn(usize, usize, &mut [f32; COLUMNS]) + Sync,
) -> Vec<f32> {
    assert!(left.depth == right.depth && left.format == right.format);
    let (rows, columns, kernel) = (left.lanes, right.lanes, left.format.kernel());
    let (panels, strips) = (rows.div_ceil(ROWS), columns.div_ceil(COLUMNS));
    let blocks = panels.div_ceil(PANELS_A_BLOCK);
    let mut result = Vec::<f32>::with_capacity(rows * columns);
    let (out, finish) = (&Output(result.as_mut_ptr()), &finish);

    let task = |task: usize| {
        let (block, strip) = (task / strips, task % strips);
        let (right, start) = (right.panel(strip), strip * COLUMNS);
        let width = COLUMNS.min(columns - start);
        let mut sums = [[0.0; COLUMNS]; ROWS];
        for (turn, panel) in (block * panels / blocks..(block + 1) * panels / blocks).enumerate() {
            // The first three turns fetch the next strip, which lies just after this one.
            let next = right.as_ptr_range().end.cast::<u32>();
            let (top, sums) = (panel * ROWS, &mut sums);
            let tile = Tile {
                left: left.panel(panel),
                right,
                rows: ROWS.min(rows - top),
                columns: width,
                ahead: next.wrapping_add(turn.min(2) * right.len() * 16),
            };
            // Otherwise each store of the result would wait for its line.
            for row in top..top + tile.rows {
                let run = out.0.wrapping_add(row * columns + start);
                for at in [0, 16, 32, COLUMNS - 1] {
                    prefetch(run.wrapping_add(at).cast());
                }
            }
            kernel(&tile, sums);
            vectorised(
                #[inline(always)]
                move || {
                    for (row, sums) in (top..rows).zip(sums) {
                        finish(row, start, sums);
                        // SAFETY: the run lies inside `rows * columns`, and is this task's alone.
                        unsafe {
                            let out = out.0.add(row * columns + start);
                            if width == COLUMNS {
                                out.cast::<[f32; COLUMNS]>().write(*sums);
                            } else {
                                out.copy_from_nonoverlapping(sums.as_ptr(), width);
                            }
                        }
                    }
                },
            );
        }
    };
    if rows.next_multiple_of(ROWS) * columns * left.depth < WORTH_A_THREAD {
        (0..blocks * strips).for_each(task);
    } else {
        (0..blocks * strips).into_par_iter().for_each(task);
    }
    // SAFETY: the tasks cover every row of every strip.
    unsafe { result.set_len(rows * columns) };
    result
}

/// A number for each column, in the runs that `finish` is given.
pub(crate) struct ByColumn(Vec<[f32; COLUMNS]>);

impl ByColumn {
    pub fn new(values: impl IntoIterator<Item = f32>) -> Self {
        let mut values: Vec<f32> = values.into_iter().collect();
        values.resize(values.len().next_multiple_of(COLUMNS), 0.0);
        Self(values.as_chunks().0.to_vec())
    }

    #[inline(always)]
    pub fn from(&self, start: usize) -> [f32; COLUMNS] {
        self.0[start / COLUMNS]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Format, Rows};

    #[test]
    fn products_of_any_shape_and_layout_match_a_plain_sum() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..40 {
            let [rows, depth, columns] = [600, 40, 120].map(|most| random.usize(1..most));
            // Small integers, which both formats hold and sum exactly.
            let mut matrix = |size| Vec::from_iter((0..size).map(|_| f32::from(random.i8(-9..9))));
            let (a, b) = (matrix(rows * depth), matrix(depth * columns));
            let turned = |values: &[f32], width: usize| -> Vec<f32> {
                let column = |column| values.iter().skip(column).step_by(width).copied();
                (0..width).flat_map(column).collect()
            };
            let sum = |at: usize| -> f32 {
                let term = |k| a[at / columns * depth + k] * b[k * columns + at % columns];
                (0..depth).map(term).sum()
            };
            let expected: Vec<f32> = (0..rows * columns).map(sum).collect();
            for format in [Format::F32, Format::Bf16] {
                let left = Left::of_rows(format, Rows::new(&a, depth));
                let right = Right::of_columns(format, Rows::new(&b, columns));
                assert_eq!(product(&left, &right, |_, _, _| ()), expected);
                let left = Left::of_columns(format, Rows::new(&turned(&a, depth), rows));
                let right = Right::of_rows(format, Rows::new(&turned(&b, columns), depth));
                assert_eq!(product(&left, &right, |_, _, _| ()), expected);
            }
        }
    }
}
