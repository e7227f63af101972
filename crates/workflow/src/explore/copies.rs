//! The texts that occur more than once.

use std::cmp::Reverse;

use mashair_corpus::Table;

use super::{DuplicateStatistics, RepeatedText, count_labels};

pub(super) fn describe(
    table: &Table,
    column: usize,
    labels: &[Option<&str>],
    top: usize,
) -> DuplicateStatistics {
    let ids = table.copy_groups(column);
    let mut rows: Vec<usize> = (0..table.len()).collect();
    rows.sort_by_key(|&row| ids[row]);
    let texts = || rows.chunk_by(|&a, &b| ids[a] == ids[b]);
    let mut repeated: Vec<&[usize]> = texts().filter(|copies| copies.len() > 1).collect();
    repeated.sort_by_key(|copies| Reverse(copies.len()));
    let conflicts = repeated.iter().filter(|copies| {
        let mut given = copies.iter().filter_map(|&row| labels[row]);
        given
            .next()
            .is_some_and(|first| given.any(|label| label != first))
    });
    let example = |copies: &&[usize]| RepeatedText {
        text: table.cell(copies[0], column).to_owned(),
        rows: copies.len(),
        lines: copies.iter().take(10).map(|&row| table.line(row)).collect(),
        labels: count_labels(labels, copies),
    };
    let distinct_texts = texts().count();
    DuplicateStatistics {
        distinct_texts,
        repeated_rows: table.len() - distinct_texts,
        repeated_texts: repeated.len(),
        conflicting_texts: conflicts.clone().count(),
        most_repeated: repeated.iter().take(top).map(example).collect(),
        conflicts: conflicts.take(top).map(example).collect(),
    }
}
