//! Rows turned on their side, for the work that goes feature by feature.

use crate::dataset::Row;

/// A sparse matrix by column, without its zeros. Each column's rows ascend.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Columns {
    /// Where each column starts, then the end of the last.
    pub starts: Vec<usize>,
    pub rows: Vec<u32>,
    pub values: Vec<f32>,
}

impl Columns {
    pub fn new<'a>(source: impl Iterator<Item = Row<'a>> + Clone, feature_count: usize) -> Self {
        let entries = |row: Row<'a>| row.entries().filter(|&(_, value)| value != 0.0);
        let mut starts = vec![0; feature_count + 1];
        source
            .clone()
            .flat_map(entries)
            .for_each(|(column, _)| starts[column + 1] += 1);
        for column in 0..feature_count {
            starts[column + 1] += starts[column];
        }
        let mut next = starts.clone();
        let (mut rows, mut values) = (
            vec![0; starts[feature_count]],
            vec![0.0; starts[feature_count]],
        );
        for (number, row) in source.enumerate() {
            for (column, value) in entries(row) {
                (rows[next[column]], values[next[column]]) = (number as u32, value);
                next[column] += 1;
            }
        }
        Self {
            starts,
            rows,
            values,
        }
    }

    pub fn feature_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The rows that have this feature, and their values.
    #[inline]
    pub fn column(&self, feature: usize) -> (&[u32], &[f32]) {
        let span = self.starts[feature]..self.starts[feature + 1];
        (&self.rows[span.clone()], &self.values[span])
    }
}
