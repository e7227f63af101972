//! Exact Euclidean nearest neighbours among sparse rows, through an inverted index.

use foldhash::HashMap;

use super::rows::Row;

/// A column that one row in this many has is stored in full: adding it with vector instructions
/// is then faster than following its entries.
const DENSE_FROM_ONE_IN: usize = 4;

enum Column {
    Sparse(Vec<(u32, f32)>),
    Dense(Vec<f32>),
}

pub(super) struct NeighbourIndex<'a> {
    rows: &'a [Row<'a>],
    columns: HashMap<u32, Column>,
    /// In `f64`, or an unscaled column such as a text's length would drown the TF-IDF beside it.
    squared_norms: Vec<f64>,
}

impl<'a> NeighbourIndex<'a> {
    pub fn new(rows: &'a [Row<'a>]) -> Self {
        let mut postings = HashMap::<u32, Vec<(u32, f32)>>::default();
        for (position, row) in (0..).zip(rows) {
            for (column, value) in row.entries() {
                postings.entry(column).or_default().push((position, value));
            }
        }
        let store = |entries: Vec<(u32, f32)>| {
            if entries.len() * DENSE_FROM_ONE_IN < rows.len() {
                return Column::Sparse(entries);
            }
            let mut values = vec![0.0; rows.len()];
            entries
                .iter()
                .for_each(|&(position, value)| values[position as usize] = value);
            Column::Dense(values)
        };
        // A column that only one row has adds nothing to the product of two rows.
        let shared = postings
            .into_iter()
            .filter(|(_, entries)| entries.len() > 1);
        let squared_norm = |row: &Row| row.values.iter().map(|&x| f64::from(x).powi(2)).sum();
        Self {
            rows,
            columns: shared
                .map(|(column, entries)| (column, store(entries)))
                .collect(),
            squared_norms: rows.iter().map(squared_norm).collect(),
        }
    }

    /// The positions of the `k` other rows nearest to the one at `query`, nearest first, and the
    /// earlier first of two that are equally near. `distances` is scratch space.
    pub fn nearest(&self, query: usize, k: usize, distances: &mut Vec<f64>) -> Vec<usize> {
        // |a - b|² is |b|² - 2 a·b + |a|², and the last term is the same for every b.
        distances.clone_from(&self.squared_norms);
        let distances = distances.as_mut_slice();
        for (column, value) in self.rows[query].entries() {
            let factor = -2.0 * f64::from(value);
            match self.columns.get(&column) {
                Some(Column::Sparse(entries)) => {
                    for &(position, other) in entries {
                        distances[position as usize] += factor * f64::from(other);
                    }
                }
                Some(Column::Dense(values)) => {
                    for (distance, &other) in distances.iter_mut().zip(values) {
                        *distance += factor * f64::from(other);
                    }
                }
                None => {}
            }
        }
        distances[query] = f64::INFINITY;
        smallest(distances, k)
    }
}

fn smallest(distances: &[f64], k: usize) -> Vec<usize> {
    let mut best: Vec<usize> = Vec::with_capacity(k + 1);
    let mut bound = f64::INFINITY;
    for (position, &distance) in distances.iter().enumerate() {
        if distance < bound {
            best.insert(
                best.partition_point(|&kept| distances[kept] <= distance),
                position,
            );
            best.truncate(k);
            if best.len() == k {
                bound = distances[best[k - 1]];
            }
        }
    }
    best
}
