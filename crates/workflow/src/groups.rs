//! Rows sorted into groups by some columns, such as the company.

use std::cmp::Reverse;

use arabic_text::spelling::{fold, trim};
use foldhash::HashMap;
use mashair_core::Interner;
use mashair_corpus::{Place, Table};

use crate::Result;

/// Past this, the column is surely an id or a text.
const MAX_GROUPS: usize = 10_000;
const BLANK: &str = "(blank)";
const JOIN: &str = " / ";

/// The rows whose cells differ only in case, spacing or Arabic spelling.
pub(crate) struct Group {
    /// The commonest spelling.
    pub(crate) name: String,
    pub(crate) rows: Vec<usize>,
}

/// The columns that rows are grouped by.
pub(crate) struct By<'a> {
    table: &'a Table,
    pub(crate) columns: Vec<usize>,
}

impl<'a> By<'a> {
    /// Each of `names` is a column, or else several with commas between them.
    pub(crate) fn new(table: &'a Table, names: &[String]) -> Result<Self> {
        let mut columns = Vec::new();
        for name in names {
            match table.column(name) {
                Ok(column) => columns.push(column),
                Err(_) => {
                    for part in name.split([',', '،']) {
                        columns.push(table.column(part)?);
                    }
                }
            }
        }
        Ok(Self { table, columns })
    }

    /// The columns' names together, if there are any.
    pub(crate) fn name(&self) -> Option<String> {
        let names = self
            .columns
            .iter()
            .map(|&column| &*self.table.columns()[column]);
        (!self.columns.is_empty()).then(|| Vec::from_iter(names).join(JOIN))
    }

    /// Equal for the rows of one group, in any table with these columns.
    pub(crate) fn key(&self, row: usize) -> Vec<String> {
        let cell = |&column| fold(self.table.cell(row, column));
        self.columns.iter().map(cell).collect()
    }

    /// The groups among `rows`, largest first. With no columns there are none.
    pub(crate) fn groups(&self, rows: impl Iterator<Item = usize>) -> Result<Vec<Group>> {
        let Some((&first, others)) = self.columns.split_first() else {
            return Ok(Vec::new());
        };
        let (table, place) = (self.table, self.table.place());
        let mut groups = by_cell(place, rows.map(|row| (row, table.cell(row, first))))?;
        for &column in others {
            let mut finer = Vec::new();
            for group in groups {
                let cells = group.rows.iter().map(|&row| (row, table.cell(row, column)));
                finer.extend(by_cell(place, cells)?.into_iter().map(|part| Group {
                    name: [&*group.name, &part.name].join(JOIN),
                    ..part
                }));
                check_count(place, finer.len())?;
            }
            groups = largest_first(finer);
        }
        Ok(groups)
    }
}

fn check_count(place: &Place, groups: usize) -> Result<()> {
    if groups > MAX_GROUPS {
        let what = "groups (is this the column to group by?)";
        return Err(place.too_large(what, MAX_GROUPS as u64).into());
    }
    Ok(())
}

fn largest_first(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by(|a, b| (b.rows.len(), &a.name).cmp(&(a.rows.len(), &b.name)));
    groups
}

/// The groups of `(row, cell)` pairs, largest first.
pub(crate) fn by_cell<'a>(
    place: &Place,
    cells: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<Group>> {
    let mut ids = Interner::default();
    let mut spellings: HashMap<&str, (usize, usize)> = HashMap::default();
    let mut rows: Vec<Vec<usize>> = Vec::new();
    for (row, cell) in cells {
        let first = || (ids.intern(&fold(cell)) as usize, 0);
        let (id, count) = spellings.entry(trim(cell)).or_insert_with(first);
        check_count(place, ids.words().len())?;
        *count += 1;
        rows.resize_with(ids.words().len(), Vec::new);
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
    Ok(largest_first(
        names.into_iter().zip(rows).map(group).collect(),
    ))
}
