//! Rows sorted into groups by a column, such as the company.

use std::cmp::Reverse;

use foldhash::HashMap;
use mashair_corpus::internal::{fold, trim};
use mashair_corpus::{Place, Table};

use crate::Result;

/// Past this, the column is surely an id or a text.
const MAX_GROUPS: usize = 10_000;
const BLANK: &str = "(blank)";

/// The rows whose cells differ only in case, spacing or Arabic spelling.
pub(crate) struct Group {
    /// The commonest spelling.
    pub(crate) name: String,
    pub(crate) rows: Vec<usize>,
}

/// The groups in `column`, largest first.
pub(crate) fn by_column(table: &Table, column: usize) -> Result<Vec<Group>> {
    by_cell(table.place(), table.cells(column).enumerate())
}

/// The groups of `(row, cell)` pairs, largest first.
pub(crate) fn by_cell<'a>(
    place: &Place,
    cells: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<Group>> {
    let mut ids: HashMap<String, usize> = HashMap::default();
    let mut spellings: HashMap<&str, (usize, usize)> = HashMap::default();
    let mut rows: Vec<Vec<usize>> = Vec::new();
    for (row, cell) in cells {
        let (id, count) = spellings.entry(trim(cell)).or_insert_with(|| {
            let next = ids.len();
            (*ids.entry(fold(cell)).or_insert(next), 0)
        });
        if ids.len() > MAX_GROUPS {
            let what = "groups (is this the column to group by?)";
            return Err(place.too_large(what, MAX_GROUPS as u64).into());
        }
        *count += 1;
        rows.resize_with(ids.len(), Vec::new);
        rows[*id].push(row);
    }
    let mut names = vec![(0, Reverse("")); rows.len()];
    for (spelling, (id, count)) in spellings {
        names[id] = names[id].max((count, Reverse(spelling)));
    }
    let group = |((_, Reverse(name)), rows): ((usize, Reverse<&str>), _)| Group {
        name: if name.is_empty() { BLANK } else { name }.to_owned(),
        rows,
    };
    let mut groups: Vec<Group> = names.into_iter().zip(rows).map(group).collect();
    groups.sort_by(|a, b| (b.rows.len(), &a.name).cmp(&(a.rows.len(), &b.name)));
    Ok(groups)
}
