//! A row-major matrix whose memory is reused.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use super::vector::{self, LANES};
use super::{View, for_row_blocks};

/// The numbers that a thread keeps for reuse: 64 MiB.
const MOST_SPARE: usize = 16 << 20;
/// The allocator reuses smaller buffers itself.
const LEAST_SPARE: usize = 8 << 10;

thread_local! {
    /// Every step needs the same few megabytes. The allocator would hand them back to the system
    /// each time, and faulting them in again costs as much as the arithmetic. Oldest first.
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Debug)]
pub(crate) struct Matrix {
    buffer: Vec<f32>,
    /// Where the values start: at a cache line, so that no vector load straddles two.
    offset: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Matrix {
    /// A matrix of leftover values, for a caller that overwrites them all.
    pub fn scratch(rows: usize, columns: usize) -> Self {
        let needed = rows * columns + LANES;
        let buffer = if needed < LEAST_SPARE {
            vec![0.0; needed]
        } else {
            // The headroom lets the next batch, which is a little different, fit too.
            take_spare(needed).unwrap_or_else(|| vec![0.0; needed + needed / 4])
        };
        let offset = buffer.as_ptr().align_offset(LANES * size_of::<f32>()) % LANES;
        Self {
            buffer,
            offset,
            rows,
            columns,
        }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self::scratch(rows, columns);
        matrix.fill(0.0);
        matrix
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.buffer[self.offset + row * self.columns..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.buffer[self.offset + row * self.columns..][..self.columns]
    }

    pub fn view(&self) -> View<'_> {
        View::new(self, self.columns)
    }

    /// Adds every row to `sums`.
    pub fn add_rows_to(&self, sums: &mut [f32]) {
        for_row_blocks(sums, 1, self.len(), |first, sums| {
            vector::add_combination(
                sums,
                (0..self.rows).map(|row| (1.0, &self.row(row)[first..])),
            );
        });
    }

    /// A matrix of zeros to which `add(item, row)` has added each item at the row it targets.
    pub fn scatter(
        rows: usize,
        columns: usize,
        targets: &[u32],
        add: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Self {
        let mut sums = Self::scratch(rows, columns);
        for_row_blocks(&mut sums, columns, 2 * rows * columns, |first, block| {
            block.fill(0.0);
            let count = block.len() / columns;
            for (item, &target) in targets.iter().enumerate() {
                let row = (target as usize).wrapping_sub(first);
                if row < count {
                    add(item, &mut block[row * columns..][..columns]);
                }
            }
        });
        sums
    }
}

/// The buffer used last, and so likeliest to be in cache, among those of about the right size.
fn take_spare(needed: usize) -> Option<Vec<f32>> {
    let take = |spare: &RefCell<Vec<Vec<f32>>>| {
        let mut spare = spare.borrow_mut();
        let fits = |buffer: &Vec<f32>| (needed..needed * 3).contains(&buffer.len());
        spare
            .iter()
            .rposition(fits)
            .map(|index| spare.remove(index))
    };
    SPARE.try_with(take).ok().flatten()
}

impl Drop for Matrix {
    fn drop(&mut self) {
        if !(LEAST_SPARE..MOST_SPARE).contains(&self.buffer.len()) {
            return;
        }
        // This fails only while the thread ends, when the buffer is simply freed.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            spare.push(std::mem::take(&mut self.buffer));
            let mut held: usize = spare.iter().map(Vec::len).sum();
            while held > MOST_SPARE {
                held -= spare.remove(0).len();
            }
        });
    }
}

impl Clone for Matrix {
    fn clone(&self) -> Self {
        let mut copy = Self::scratch(self.rows, self.columns);
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Matrix {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.buffer[self.offset..][..self.rows * self.columns]
    }
}

impl DerefMut for Matrix {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.offset..][..self.rows * self.columns]
    }
}
