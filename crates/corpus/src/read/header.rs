//! Where a table starts, and whether its first row names the columns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use arabic_text::spelling::{fold, is_blank, trim};

use super::profile::{Profile, SHORT, has_arabic, is_numeric, resembles};
use super::schema::is_known_name;
use crate::label::polarity;
use crate::names::{UniqueNames, unnamed};
use crate::{Lines, Note, ReadOptions, Row};

/// How far down a header is looked for.
const MAX_TITLE_ROWS: usize = 30;

/// The start of the table in the first rows of a file, blank ones included.
#[derive(Clone, Copy)]
pub(super) struct Start {
    /// The header, or else the first row of data.
    pub(super) row: usize,
    pub(super) has_header: bool,
    /// Whether the header has a usual name for a text or label, or one that the user gave.
    pub(super) is_named: bool,
    pub(super) width: usize,
}

impl Start {
    pub(super) fn find(rows: &[Row], options: &ReadOptions) -> Self {
        if options.header != Some(false)
            && let Some(row) = named_header(rows, options)
        {
            return Self {
                row,
                has_header: true,
                is_named: true,
                width: rows[row].cells.len(),
            };
        }
        let width = commonest(filled_rows(rows).map(|row| row.cells.len()));
        let filled = commonest(filled_rows(rows).map(Row::filled));
        let top = &rows[..rows.len().min(MAX_TITLE_ROWS)];
        let first = top.iter().position(|row| !row.is_blank()).unwrap_or(0);
        let full = top.iter().position(|row| row.filled() * 2 > filled);
        let full = full.unwrap_or(first);
        // Export details can be as wide as a narrow table, but a blank row sets them apart.
        let after_gap = (full + 1..top.len())
            .find(|&row| width > 1 && top[row - 1].is_blank() && !top[row].is_blank());
        let mut candidates = after_gap.into_iter().chain([full]);
        let header = match options.header {
            Some(given) => given.then_some(full),
            None => candidates.find(|&row| is_header(rows, row, width)),
        };
        // With no header, a thin first row is a title only if a blank row follows it.
        let gap = top[..full].iter().rposition(Row::is_blank);
        let below_title = gap.filter(|_| options.header.is_none()).map(|gap| gap + 1);
        let names = header.and_then(|row| rows.get(row));
        Self {
            row: header.or(below_title).unwrap_or(first),
            has_header: header.is_some(),
            is_named: false,
            width: width.max(names.map_or(0, |row| row.cells.len())),
        }
    }

    pub(super) fn first_data_row(&self) -> usize {
        self.row + usize::from(self.has_header)
    }

    /// The rows of data among `rows`.
    pub(super) fn data(self, rows: &[Row]) -> impl Iterator<Item = &Row> {
        filled_rows(rows.iter().skip(self.first_data_row()))
    }

    /// Those among them that have the table's width.
    pub(super) fn even(self, rows: &[Row]) -> impl Iterator<Item = &Row> {
        let is_even = move |row: &&Row| row.cells.len() == self.width;
        self.data(rows).filter(is_even)
    }

    pub(super) fn header(self, rows: &[Row]) -> Option<&Row> {
        self.has_header.then(|| rows.get(self.row))?
    }

    pub(super) fn titles(&self, rows: &[Row]) -> Lines {
        filled_rows(&rows[..self.row]).map(Row::line).collect()
    }

    /// What was left out above the table, and which row was guessed to be the header.
    pub(super) fn notes(&self, rows: &[Row], options: &ReadOptions) -> Vec<Note> {
        let is_guess = !self.is_named && options.header.is_none();
        let guess = self.header(rows).filter(|_| is_guess);
        let mut notes = Vec::from_iter(self.titles(rows).note(Note::TitleRows));
        notes.extend(guess.map(|row| Note::Header(row.line)));
        notes
    }

    /// A distinct name for each of `width` columns.
    pub(super) fn names(&self, rows: &[Row], width: usize) -> Vec<String> {
        let (header, mut names) = (self.header(rows), UniqueNames::default());
        let name = |column| match header.map_or("", |row| trim(row.cell(column))) {
            "" if width == 1 => names.claim("text"),
            "" => names.claim(&unnamed(column)),
            name => names.claim(name),
        };
        (0..width).map(name).collect()
    }
}

fn filled_rows<'a>(rows: impl IntoIterator<Item = &'a Row>) -> impl Iterator<Item = &'a Row> {
    rows.into_iter().filter(|row| !row.is_blank())
}

/// The commonest of `counts`; the larger one in a tie.
fn commonest(counts: impl Iterator<Item = usize>) -> usize {
    let mut times = BTreeMap::new();
    counts.for_each(|count| *times.entry(count).or_insert(0) += 1);
    let commonest = times.into_iter().max_by_key(|&(_, times)| times);
    commonest.map_or(1, |(count, _)| count)
}

fn is_value(cell: &str) -> bool {
    is_numeric(cell) || polarity(cell).is_some()
}

/// Whether a row above `header` is like the rows that `profiles` describes.
fn has_data_above(rows: &[Row], header: usize, profiles: &[Profile]) -> bool {
    let is_data = |row: &&Row| {
        let mut columns = profiles.iter().zip(row.cells());
        let has_text = columns.any(|(profile, cell)| !profile.is_regular() && !is_blank(cell));
        row.cells.len() == profiles.len() && has_text && resembles(profiles, row) == Some(true)
    };
    // A detail such as `Rows,3` can look like data too; real data does not stop at a blank row.
    let above = rows[..header].iter().rev();
    let mut adjoining = above.clone().take_while(|row| !row.is_blank());
    adjoining.any(|row| is_data(&row)) || above.filter(is_data).count() > 2
}

/// The row near the top that has the most usual column names, and no data above it.
fn named_header(rows: &[Row], options: &ReadOptions) -> Option<usize> {
    let asked = options.text_column.iter().chain(&options.label_column);
    let asked = Vec::from_iter(asked.map(|name| fold(name)));
    let is_asked = |cell: &str| asked.contains(&fold(cell));
    let is_name = |cell: &str| {
        cell.len() <= SHORT && !is_numeric(cell) && (is_known_name(cell) || is_asked(cell))
    };
    let first = rows.iter().position(|row| !row.is_blank())?;
    let score = |(index, row): (usize, &Row)| {
        let below = &rows[index + 1..];
        // A value such as `tweet` in a column of kinds comes again beside other cells.
        let recurs = |column, cell| {
            let again = below.iter().filter(|other| {
                other.cell(column) == cell && !other.cells().map(trim).eq(row.cells().map(trim))
            });
            again.count() * 10 > below.len() && !is_asked(cell)
        };
        let is_heading = |&(column, cell): &(usize, _)| is_name(cell) && !recurs(column, cell);
        let names = row.cells().enumerate().take(500).filter(is_heading).count();
        if names == 0 {
            return None;
        }
        let profiles = Profile::of(below, row.cells.len());
        let has_values = row.cells().any(is_value);
        let like_data = has_values && resembles(&profiles, row) == Some(true);
        // A lone word is a header only over one column, and then not in the middle of it.
        let is_in_column = || index > first + 1 && !rows[index - 1].is_blank();
        let is_over_table =
            || below.iter().filter(|row| row.filled() > 1).count() * 2 > below.len();
        let too_narrow = row.filled() == 1 && (is_in_column() || is_over_table());
        let plausible =
            index == first || !(has_values || too_narrow || has_data_above(rows, index, &profiles));
        (plausible && !(like_data && names == 1)).then_some((names, row.filled(), Reverse(index)))
    };
    let top = rows.iter().enumerate().take(MAX_TITLE_ROWS);
    let (_, _, Reverse(index)) = top.filter_map(score).max()?;
    Some(index)
}

/// Whether the row at `index` could be names, and is unlike the rows below it.
fn is_header(rows: &[Row], index: usize, width: usize) -> bool {
    let Some(row) = rows.get(index) else {
        return false;
    };
    let profiles = Profile::of(&rows[index + 1..], width);
    let columns = profiles.iter().zip(row.cells());
    let columns = || columns.clone().filter(|(_, cell)| !is_blank(cell));
    let could_be_names = columns().all(|(profile, cell)| !is_value(cell) && !profile.fits(cell));
    // A survey's header is a long question, so length alone does not rule one out.
    let is_brief = columns().all(|(_, cell)| cell.split_whitespace().count() <= 3);
    let above_values = |(profile, _): &(&Profile, &str)| profile.mostly(profile.numbers);
    let stands_out = columns().any(|(profile, cell)| {
        let is_latin_name = cell.starts_with(|c: char| c.is_ascii_alphabetic())
            && !has_arabic(cell)
            && !cell.contains("://");
        profile.is_regular() || (is_latin_name && profile.mostly(profile.arabic))
    });
    // An Arabic text beside an English tag, over more of both, is data with a rare tag.
    let keeps_scripts =
        columns().all(|(profile, cell)| has_arabic(cell) == profile.mostly(profile.arabic));
    let mixes_scripts = row.cells().any(has_arabic) && !columns().all(|(_, cell)| has_arabic(cell));
    could_be_names
        && ((is_brief && stands_out && !(keeps_scripts && mixes_scripts))
            || columns().any(|column| above_values(&column)))
        && !has_data_above(rows, index, &profiles)
}
