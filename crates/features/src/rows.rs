use crate::Error;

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
    /// Makes room for this many entries, so that a large matrix is never copied while it grows.
    pub fn with_capacity(entries: usize) -> Self {
        Self {
            columns: Vec::with_capacity(entries),
            values: Vec::with_capacity(entries),
            ..Self::default()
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
