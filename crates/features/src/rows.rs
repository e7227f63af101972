use std::sync::{Mutex, PoisonError};

use mashair_core::in_huge_pages;
use rayon::prelude::*;

use crate::Error;

/// The rows that a thread writes at a time.
const CHUNK_ROWS: usize = 256;

/// A CSR matrix with a row for each text.
pub type SparseMatrix = sprs::CsMatI<f32, u32, usize>;

/// Sparse rows under construction. A row is written block by block, left to right.
#[derive(Clone, Debug, Default)]
pub struct SparseRows {
    pub(crate) columns: Vec<u32>,
    pub(crate) values: Vec<f32>,
    /// The first column of the next block in the open row.
    pub(crate) cursor: u32,
    ends: Vec<usize>,
}

impl SparseRows {
    pub(crate) fn with_room(entries: usize) -> Self {
        Self {
            columns: in_huge_pages(Vec::with_capacity(entries)),
            values: in_huge_pages(Vec::with_capacity(entries)),
            ..Self::default()
        }
    }

    /// Writes a row for each of `rows`, in parallel. Room for `entries` is set aside first, so that
    /// a large matrix is never copied while it grows.
    pub(crate) fn written<S: Default + Send, E: Send>(
        rows: &[usize],
        entries: usize,
        write: impl Fn(usize, &mut S, &mut Self) -> Result<(), E> + Sync,
    ) -> Result<Self, E> {
        let mut all = Self::with_room(entries);
        let chunks = 4 * rayon::current_num_threads();
        let idle = || Vec::from_iter((0..chunks).map(|_| Self::default()));
        let (mut filling, mut filled) = (idle(), idle());
        let states = Mutex::new(Vec::new());
        let states = || states.lock().unwrap_or_else(PoisonError::into_inner);
        let fill = |(rows, out): (&[usize], &mut Self)| {
            let mut state = states().pop().unwrap_or_default();
            let mut rows = rows.iter();
            let outcome =
                rows.try_for_each(|&row| write(row, &mut state, out).map(|()| out.end_row()));
            states().push(state);
            outcome
        };
        // Each wave of rows is copied in while the next is written.
        for wave in rows.chunks(CHUNK_ROWS * chunks).chain([&[][..]]) {
            let ((), outcomes) = rayon::join(
                || filled.iter_mut().for_each(|out| all.take_rows(out)),
                || {
                    wave.par_chunks(CHUNK_ROWS)
                        .zip(&mut filling)
                        .map(fill)
                        .collect::<Vec<_>>()
                },
            );
            outcomes.into_iter().collect::<Result<(), E>>()?;
            std::mem::swap(&mut filling, &mut filled);
        }
        Ok(all)
    }

    fn take_rows(&mut self, other: &mut Self) {
        self.ends
            .extend(other.ends.iter().map(|end| self.columns.len() + end));
        self.columns.append(&mut other.columns);
        self.values.append(&mut other.values);
        other.clear();
    }

    /// Puts the open row's entries from `start` on in order of column, summing those of one column.
    pub(crate) fn sort_from(&mut self, start: usize, room: &mut Vec<(u32, f32)>) {
        room.clear();
        room.extend(self.columns.drain(start..).zip(self.values.drain(start..)));
        room.sort_unstable_by_key(|&(column, _)| column);
        for same in room.chunk_by(|a, b| a.0 == b.0) {
            self.columns.push(same[0].0);
            self.values.push(same.iter().map(|entry| entry.1).sum());
        }
    }

    /// Adds a block with a column for each value.
    pub fn push_dense(&mut self, values: impl IntoIterator<Item = f32>) {
        for value in values {
            if value != 0.0 {
                self.columns.push(self.cursor);
                self.values.push(value);
            }
            self.cursor += 1;
        }
    }

    /// Adds a whole row, given as columns and values, and closes it.
    pub fn push_row(&mut self, (columns, values): (&[u32], &[f32])) {
        let length = columns.len().min(values.len());
        self.columns.extend_from_slice(&columns[..length]);
        self.values.extend_from_slice(&values[..length]);
        self.end_row();
    }

    /// The columns and values of the row being written.
    pub fn open_row(&self) -> (&[u32], &[f32]) {
        let start = self.open_start();
        (&self.columns[start..], &self.values[start..])
    }

    pub(crate) fn open_start(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Closes the row being written.
    pub fn end_row(&mut self) {
        self.ends.push(self.columns.len());
        self.cursor = 0;
    }

    /// Forgets every row and keeps the memory.
    pub fn clear(&mut self) {
        self.columns.clear();
        self.values.clear();
        self.ends.clear();
        self.cursor = 0;
    }

    /// The closed rows as a matrix of `width` columns.
    pub fn into_matrix(mut self, width: usize) -> Result<SparseMatrix, Error> {
        let entries = self.open_start();
        self.columns.truncate(entries);
        self.values.truncate(entries);
        let shape = (self.ends.len(), width);
        self.ends.insert(0, 0);
        SparseMatrix::try_new(shape, self.ends, self.columns, self.values)
            .or_else(|(ends, columns, values, _)| {
                SparseMatrix::new_from_unsorted(shape, ends, columns, values)
            })
            .map_err(|_| Error::Mismatch("a row is wider than its matrix"))
    }
}
