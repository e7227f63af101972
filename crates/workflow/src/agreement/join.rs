//! Several raters' copies of one workbook, as one table.

use std::ops::Range;
use std::path::Path;

use arabic_text::spelling::{fold, is_blank, trim};
use foldhash::HashSet;
use mashair_core::Interner;
use mashair_core::terminal::quote;
use mashair_corpus::internal::UniqueNames;
use mashair_corpus::{Place, Row, Table};

use super::column;
use crate::{Error, Result};

/// The position of the text in the joined table.
pub(super) const TEXT_COLUMN: usize = 1;

const YES: [&str; 8] = ["yes", "y", "true", "1", "x", "نعم", "ساخر", "سخريه"];

/// One rater's file, and where its columns are.
struct Sheet<'a> {
    table: &'a Table,
    id: usize,
    text: usize,
    label: usize,
    words: Option<usize>,
    service: Option<usize>,
    sarcasm: Option<usize>,
}

impl<'a> Sheet<'a> {
    fn new(table: &'a Table) -> Result<Self> {
        let optional = |name| table.column(name).ok();
        Ok(Self {
            table,
            id: table.column(column::ID)?,
            text: table.text_column()?,
            label: optional(column::LABEL).map_or_else(|| table.label_column(), Ok)?,
            words: optional(column::WORDS),
            service: optional(column::SERVICE),
            sarcasm: optional(column::SARCASM),
        })
    }

    fn place(&self, row: usize) -> Place {
        self.table.place().at(self.table.line(row))
    }

    /// The names of the columns that were only shown to the rater, such as the company.
    fn context(&self) -> impl Iterator<Item = &'a String> {
        let own = [
            Some(self.id),
            Some(self.text),
            Some(self.label),
            self.words,
            self.service,
            self.sarcasm,
        ];
        let columns = self.table.columns().iter().enumerate();
        columns
            .filter(move |(column, _)| !own.contains(&Some(*column)))
            .map(|(_, name)| name)
    }
}

/// For each distinct id, its row in each copy.
fn match_rows(copies: &[Sheet<'_>]) -> Result<Vec<Vec<Option<usize>>>> {
    let mut ids = Interner::default();
    let mut items: Vec<Vec<Option<usize>>> = Vec::new();
    for (rater, copy) in copies.iter().enumerate() {
        for (row, id) in copy.table.cells(copy.id).map(trim).enumerate() {
            if id.is_empty() {
                return Err(copy
                    .place(row)
                    .malformed("the row has no id, so it cannot be matched")
                    .into());
            }
            let position = ids.intern(id) as usize;
            items.resize_with(ids.words().len(), || vec![None; copies.len()]);
            let item = &mut items[position];
            if let Some(earlier) = item[rater] {
                let (id, line) = (quote(id), copy.table.line(earlier));
                return Err(copy
                    .place(row)
                    .malformed(format!("the id {id} is also on line {line}"))
                    .into());
            }
            if let Some((other, other_row)) = present(copies, item).next() {
                let (text, expected) = (
                    copy.table.cell(row, copy.text),
                    other.table.cell(other_row, other.text),
                );
                if text != expected && fold(text) != fold(expected) {
                    return Err(copy.place(row).malformed(format!(
                        "the text with id {} is not the one in {}. These are copies of different \
                         workbooks, or a text was edited, or one column was sorted without the others",
                        quote(id),
                        other.place(other_row)
                    )).into());
                }
            }
            item[rater] = Some(row);
        }
    }
    Ok(items)
}

fn present<'a>(
    copies: &'a [Sheet<'a>],
    item: &'a [Option<usize>],
) -> impl Iterator<Item = (&'a Sheet<'a>, usize)> {
    copies
        .iter()
        .zip(item)
        .filter_map(|(copy, row)| Some((copy, (*row)?)))
}

/// The files' names without folder or extension, or their paths if that would confuse two.
fn rater_names(tables: &[Table]) -> Result<Vec<&str>> {
    let paths = || tables.iter().map(|table| table.place().name.as_str());
    let mut seen = HashSet::default();
    for table in tables {
        let path = &table.place().name;
        if !seen.insert(std::fs::canonicalize(path).unwrap_or_else(|_| path.into())) {
            return Err(table.place().malformed("the file is given twice").into());
        }
    }
    let stems: Vec<&str> = paths()
        .map(|path| {
            Path::new(path)
                .file_stem()
                .and_then(|stem| stem.to_str())
                .unwrap_or(path)
        })
        .collect();
    let are_distinct = stems.iter().collect::<HashSet<_>>().len() == stems.len();
    Ok(if are_distinct {
        stems
    } else {
        paths().collect()
    })
}

/// The different entries of `cells`, each of which may be a list.
fn pooled<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::default();
    let entries = cells
        .flat_map(|cell| cell.split([',', '،', ';', '؛']))
        .map(trim);
    Vec::from_iter(entries.filter(|entry| !entry.is_empty() && seen.insert(fold(entry)))).join("، ")
}

/// Whether over half of those who labelled the row marked it. Unmarked means no.
fn sarcasm<'a>(rows: impl Iterator<Item = (&'a Sheet<'a>, usize)>) -> &'static str {
    let (mut voters, mut yes) = (0, 0);
    for (copy, row) in rows.filter(|(copy, row)| !is_blank(copy.table.cell(*row, copy.label))) {
        let mark = copy
            .sarcasm
            .map_or("", |column| copy.table.cell(row, column));
        voters += 1;
        yes += usize::from(YES.contains(&fold(mark).as_str()));
    }
    if 2 * yes > voters { "yes" } else { "no" }
}

pub(super) struct Joined {
    /// One row for each id.
    pub(super) table: Table,
    /// The columns that hold the raters' labels.
    pub(super) raters: Range<usize>,
    /// For each row, its row in each copy.
    pub(super) rows: Vec<Vec<Option<usize>>>,
}

pub(super) fn join(tables: &[Table]) -> Result<Joined> {
    if tables.len() < 2 {
        let advice = "agreement needs the copies of two or more raters";
        return Err(Error::InvalidOption(advice.to_owned()));
    }
    let copies = tables
        .iter()
        .map(Sheet::new)
        .collect::<Result<Vec<_>, _>>()?;
    let context: Vec<&String> = copies[0].context().collect();
    let has_extras = copies
        .iter()
        .any(|copy| copy.words.or(copy.service).or(copy.sarcasm).is_some());
    let extras = [column::WORDS, column::SERVICE, column::SARCASM]
        .into_iter()
        .filter(|_| has_extras);
    let shared = [column::ID, column::TEXT]
        .into_iter()
        .chain(context.iter().map(|name| name.as_str()));
    let mut unique = UniqueNames::default();
    unique.claim(column::LABEL);

    let columns: Vec<String> = shared
        .chain(extras)
        .chain(rater_names(tables)?)
        .map(|name| unique.claim(name))
        .collect();
    let raters = columns.len() - tables.len()..columns.len();

    let context_columns =
        |table: &Table| Vec::from_iter(context.iter().map(|name| table.column(name).ok()));
    let context_columns: Vec<_> = tables.iter().map(context_columns).collect();
    let mut rows = Vec::new();
    let items = match_rows(&copies)?;
    for item in &items {
        let Some((rater, first)) = item
            .iter()
            .enumerate()
            .find_map(|(rater, row)| Some((rater, (*row)?)))
        else {
            continue;
        };
        let Sheet {
            table, id, text, ..
        } = copies[rater];
        let mut row: Vec<String> = Vec::new();
        for &column in [Some(id), Some(text)].iter().chain(&context_columns[rater]) {
            row.push(column.map_or("", |column| table.cell(first, column)).into());
        }
        if has_extras {
            let pool = |column: fn(&Sheet<'_>) -> Option<usize>| {
                pooled(
                    present(&copies, item)
                        .filter_map(|(copy, row)| Some(copy.table.cell(row, column(copy)?))),
                )
            };
            row.push(pool(|copy| copy.words));
            row.push(pool(|copy| copy.service));
            row.push(sarcasm(present(&copies, item)).into());
        }
        for (copy, own) in copies.iter().zip(item) {
            row.push(
                own.map_or("", |own| copy.table.cell(own, copy.label))
                    .into(),
            );
        }
        rows.push(Row::on_line(table.line(first), row));
    }
    let names = Vec::from_iter(tables.iter().map(|table| table.place().name.as_str()));
    let inputs = tables.iter().flat_map(Table::inputs).cloned().collect();
    Ok(Joined {
        table: Table::derived(Place::named(names.join(", ")), inputs, columns, rows),
        raters,
        rows: items,
    })
}
