//! Several files read as one table: the parts of a data set, or a folder of classes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use arabic_text::spelling::fold;
use foldhash::HashMap;
use mashair_core::terminal::list;

use super::schema::{is_name_for, unknown_column};
use super::source::{bytes, open_stream};
use super::window::Window;
use super::{Opened, Records, Role};
use crate::names::{UniqueNames, find, unnamed};
use crate::{Format, Note, Place, ReadOptions, Result, Row, RowFilter, json};

pub(super) struct Part {
    pub(super) path: PathBuf,
    /// The label that the name of the file, or of its folder, gives its rows.
    pub(super) class: Option<String>,
    /// Whether the whole file is one text.
    pub(super) is_document: bool,
}

impl Part {
    pub(super) fn unlabelled(path: PathBuf) -> Self {
        Self {
            path,
            class: None,
            is_document: false,
        }
    }

    fn notes(&self, notes: Vec<Note>) -> Vec<Note> {
        let locate = |note| Note::InFile(Place::of(&self.path), Box::new(note));
        notes.into_iter().map(locate).collect()
    }

    fn open(&self, options: &ReadOptions) -> Result<Opened> {
        let (stream, place, mut options) = bytes(&self.path, options)?;
        if self.is_document {
            let window = Window::new(stream, place, &options)?;
            let view = Some(window.view()).filter(|view| view.is_last);
            let text = view.ok_or_else(|| window.place.record_too_large())?.text;
            let row = Row::on_line(1, [text.trim()]);
            return Ok(Opened::loaded(&["text"], vec![row]));
        }
        // In a class's text file every line is a text, whatever commas and tabs it has.
        let is_plain = Format::from_path(&self.path).is_none() && options.delimiter.is_none();
        if self.class.is_some() && is_plain {
            options.format.get_or_insert(Format::Lines);
        }
        open_stream(stream, place, &options)
    }
}

pub(super) struct Joined {
    current: Opened,
    part: Part,
    rest: std::vec::IntoIter<Part>,
    /// The columns of each file, and then the class if the parts have one.
    columns: Vec<String>,
    /// Where the current file has each column, if that differs from the first file.
    order: Option<Vec<Option<usize>>>,
    filter: Option<(usize, String)>,
    options: ReadOptions,
    notes: Vec<Note>,
}

impl Joined {
    pub(super) fn open(
        parts: Vec<Part>,
        filter: Option<&RowFilter>,
        place: &Place,
        options: &ReadOptions,
    ) -> Result<Opened> {
        let mut rest = parts.into_iter();
        let part = rest.next().ok_or_else(|| place.empty("files to read"))?;
        let current = part.open(options)?;
        let (mut columns, labels) = (current.columns.clone(), current.labels.clone());
        let locate = |filter: &RowFilter| match find(&columns, &filter.column) {
            Some(column) => Ok((column, filter.equals.clone())),
            None => Err(unknown_column(place, &filter.column, &columns)),
        };
        let filter = filter.map(locate).transpose()?;
        if part.class.is_some() {
            // Files such as train.csv and test.csv bring their own labels.
            let has_label = columns.iter().any(|name| is_name_for(Role::Label, name));
            let name = if has_label { "file" } else { "label" };
            columns.push(UniqueNames::beside(&columns).claim(name));
        }
        let records = Self {
            current,
            part,
            rest,
            columns: columns.clone(),
            order: None,
            filter,
            options: options.clone(),
            notes: Vec::new(),
        };
        let joined = Opened::new(columns, records);
        Ok(Opened { labels, ..joined })
    }

    /// Moves to the next file, or returns `false` after the last.
    fn next_part(&mut self) -> Result<bool> {
        let Some(part) = self.rest.next() else {
            return Ok(false);
        };
        let next = part.open(&self.options)?;
        let own = self.columns.len() - usize::from(part.class.is_some());
        let (found, expected) = (&next.columns, &self.columns[..own]);
        let order = align(found, expected, part.class.is_none()).ok_or_else(|| {
            let (found, expected) = (list(found), list(expected));
            Place::of(&part.path).malformed(format!(
                "its columns are {found}, but the files before it have {expected}"
            ))
        })?;
        self.notes.extend(self.part.notes(self.current.all_notes()));
        let dropped = (0..found.len()).filter(|&column| !order.contains(&Some(column)));
        let dropped = dropped.map(|column| Note::DroppedColumn(found[column].clone()));
        self.notes.extend(part.notes(dropped.collect()));
        let is_same = order.iter().copied().eq((0..found.len()).map(Some));
        (self.current, self.part, self.order) = (next, part, (!is_same).then_some(order));
        Ok(true)
    }
}

/// The position in `found` of each column of `expected`. Beside named columns, a nameless one
/// (the row numbers that pandas saves) may be in only one of the two. So may any column of a data
/// set that `is_catalogued`.
fn align(found: &[String], expected: &[String], is_catalogued: bool) -> Option<Vec<Option<usize>>> {
    let positions: HashMap<_, _> = found.iter().map(|name| fold(name)).zip(0..).collect();
    let named = |names: &[String]| {
        let named = (0..names.len()).filter(|&at| names[at] != unnamed(at));
        BTreeSet::from_iter(named.map(|at| fold(&names[at])))
    };
    let is_even = !named(found).is_empty() || found.len() == expected.len();
    let position = |name: &String| positions.get(&fold(name)).copied();
    (is_catalogued || is_even && named(found) == named(expected))
        .then(|| expected.iter().map(position).collect())
}

impl Records for Joined {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            while !self.current.records.read(row)? {
                if !self.next_part()? {
                    return Ok(false);
                }
            }
            if let Some(order) = &self.order {
                let cell = |column: &Option<usize>| row.cells.typed(column.unwrap_or(usize::MAX));
                row.cells = order.iter().map(cell).collect();
            }
            let passes = |(column, value): &(usize, String)| row.cell(*column) == value;
            if self.filter.as_ref().is_none_or(passes) {
                break;
            }
        }
        if let Some(class) = &self.part.class {
            if let Ok(object) = json::with_cell(&row.json, &self.columns[row.cells.len()], class) {
                row.json = object.get().to_owned();
            }
            row.cells.push(class);
        }
        Ok(true)
    }

    fn notes(&self) -> Vec<Note> {
        [
            self.notes.clone(),
            self.part.notes(self.current.all_notes()),
        ]
        .concat()
    }
}
