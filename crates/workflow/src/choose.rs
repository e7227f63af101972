//! Choosing the rows that are worth labelling, for people or for a teacher.

use arabic_text::personal::mask;
use fastrand::Rng;
use foldhash::HashSet;
use mashair_core::sample::drawn;
use mashair_corpus::{Labels, Table, fingerprint};
use mashair_pipeline::backend::says_something;

use crate::Result;
use crate::groups::By;

/// Up to `count` rows to train on, in random order. Each says something, and none is a copy of
/// another or of a row that has one of `labels`.
///
/// A text's turn depends on it and on `seed` alone, so a larger count, or a file that has grown,
/// mostly chooses rows that are already paid for.
pub fn for_training(
    table: &Table,
    labels: Option<&Labels>,
    count: usize,
    seed: u64,
) -> Result<Vec<usize>> {
    let ids = labels.map_or(&[][..], |labels| &labels.ids);
    among_unlabelled(
        table,
        |row| ids.get(row).is_some_and(Option::is_some),
        count,
        seed,
    )
}

pub(crate) fn among_unlabelled(
    table: &Table,
    is_labelled: impl Fn(usize) -> bool,
    count: usize,
    seed: u64,
) -> Result<Vec<usize>> {
    let column = table.text_column()?;
    let (fingerprints, salt) = (table.fingerprints(column), Rng::with_seed(seed).u64(..));
    let (labelled, mut rows): (Vec<_>, Vec<_>) =
        (0..table.len()).partition(|&row| is_labelled(row));
    rows.sort_by_cached_key(|&row| Rng::with_seed(fingerprints[row] ^ salt).u64(..));
    rows.dedup_by_key(|row| fingerprints[*row]);
    // Texts that differ only in a phone number are copies too.
    let masked = |row: usize| fingerprint(&mask(table.cell(row, column)));
    let mut met = HashSet::from_iter(labelled.into_iter().map(masked));
    let is_new = |&row: &usize| says_something(table.cell(row, column)) && met.insert(masked(row));
    Ok(rows.into_iter().filter(is_new).take(count).collect())
}

/// A random `count` of all rows, in their order, to correct a model's figures by. Copies count, as
/// they do in those figures. Each group of the columns `by` gets its share of the rows.
pub fn for_correction(table: &Table, by: &[String], count: usize, seed: u64) -> Result<Vec<usize>> {
    let groups = By::new(table, by)?.groups(0..table.len())?;
    let mut groups = Vec::from_iter(groups.into_iter().map(|group| group.rows));
    if by.is_empty() {
        groups.push((0..table.len()).collect());
    }
    Ok(drawn(groups, Some(count), None, seed))
}
