//! Reading and writing the rows of a CSR matrix.

use sprs::CsMatI;

use super::Features;

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub columns: &'a [u32],
    pub values: &'a [f32],
}

impl Row<'_> {
    pub fn entries(self) -> impl Iterator<Item = (u32, f32)> {
        self.columns
            .iter()
            .copied()
            .zip(self.values.iter().copied())
    }
}

pub(super) fn row_of<'a>(features: &'a Features<'_>, row: usize) -> Row<'a> {
    let range = features.indptr().outer_inds_sz(row);
    Row {
        columns: &features.indices()[range.clone()],
        values: &features.data()[range],
    }
}

pub(super) struct RowWriter {
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl RowWriter {
    pub fn with_capacity(entries: usize) -> Self {
        Self {
            offsets: vec![0],
            columns: Vec::with_capacity(entries),
            values: Vec::with_capacity(entries),
        }
    }

    pub fn copy(&mut self, row: Row<'_>) {
        self.columns.extend_from_slice(row.columns);
        self.values.extend_from_slice(row.values);
        self.offsets.push(self.columns.len());
    }

    /// Writes the point that lies `step` of the way from `from` to `to`.
    pub fn blend(&mut self, from: Row<'_>, to: Row<'_>, step: f64) {
        let (mut from, mut to) = (from.entries().peekable(), to.entries().peekable());
        while let Some(column) = from
            .peek()
            .into_iter()
            .chain(to.peek())
            .map(|at| at.0)
            .min()
        {
            let [start, end] = [&mut from, &mut to].map(|row| {
                row.next_if(|at| at.0 == column)
                    .map_or(0.0, |at| f64::from(at.1))
            });
            let value = (start + step * (end - start)) as f32;
            if value != 0.0 {
                self.columns.push(column);
                self.values.push(value);
            }
        }
        self.offsets.push(self.columns.len());
    }

    pub fn finish(self, width: usize) -> CsMatI<f32, u32, usize> {
        CsMatI::new(
            (self.offsets.len() - 1, width),
            self.offsets,
            self.columns,
            self.values,
        )
    }
}
