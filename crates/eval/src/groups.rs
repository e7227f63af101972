//! Groups of rows that belong together, such as the copies of a text or the posts of an author.

use foldhash::HashMap;
use mashair_core::number;

use crate::error::{Result, check_length, check_limit};

/// Arbitrary ids renumbered `0..count` in order of first appearance, so that they can index an
/// array and no result depends on how the caller numbered them.
pub(crate) struct DenseIds {
    pub ids: Vec<u32>,
    pub count: usize,
}

impl DenseIds {
    /// The group of each of `rows` rows. Without groups, each row is its own.
    pub fn groups(groups: Option<&[u32]>, rows: usize) -> Result<Self> {
        check_limit("rows", rows, u32::MAX as usize)?;
        let Some(groups) = groups else {
            return Ok(Self {
                ids: (0..rows as u32).collect(),
                count: rows,
            });
        };
        check_length("group ids", rows, groups.len())?;
        let ids = number(groups);
        let count = ids.iter().max().map_or(0, |&last| last as usize + 1);
        Ok(Self { ids, count })
    }
}

/// Joins two groupings of the same rows: rows linked through either, however indirectly, share a
/// group. The new ids count from 0 in order of first appearance.
///
/// Where one list is shorter, the rows past its end are grouped by the other alone.
///
/// ```
/// let authors = [7, 7, 8, 9];
/// let copies = [0, 1, 1, 2];
/// assert_eq!(mashair_eval::merge_groups(&authors, &copies), [0, 0, 0, 1]);
/// ```
pub fn merge_groups(a: &[u32], b: &[u32]) -> Vec<u32> {
    let rows = a.len().max(b.len()) as u32;
    let mut parents: Vec<u32> = (0..rows).collect();
    for grouping in [a, b] {
        let mut first_rows = HashMap::default();
        for (row, &group) in (0..rows).zip(grouping) {
            let first = *first_rows.entry(group).or_insert(row);
            let (one, other) = (root(&mut parents, first), root(&mut parents, row));
            parents[one.max(other) as usize] = one.min(other);
        }
    }
    number((0..rows).map(|row| root(&mut parents, row)))
}

/// The union-find root of `row`, halving the path on the way.
fn root(parents: &mut [u32], mut row: u32) -> u32 {
    while parents[row as usize] != row {
        parents[row as usize] = parents[parents[row as usize] as usize];
        row = parents[row as usize];
    }
    row
}
