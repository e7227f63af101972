//! Several files read as one table: the parts of a data set, or a folder of classes.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::schema::is_name_for;
use super::source::{bytes, is_workbook, open_stream};
use super::window::Window;
use super::{Loaded, Records, Role};
use crate::label::polarity;
use crate::spelling::{UniqueNames, find, fold, unnamed};
use crate::terminal::list;
use crate::{Error, Format, Note, Place, ReadOptions, Result, Row, RowFilter, json};

/// Files that people and systems leave beside data, by folded stem.
const NOT_DATA: [&str; 5] = ["readme", "license", "licence", "desktop", "thumbs"];

pub(super) struct Part {
    path: PathBuf,
    /// The label that the name of the file, or of its folder, gives its rows.
    class: Option<String>,
    /// Whether the whole file is one text.
    is_document: bool,
}

impl Part {
    pub(super) fn plain(path: PathBuf) -> Self {
        Self {
            path,
            class: None,
            is_document: false,
        }
    }

    fn open(&self, options: &ReadOptions) -> Result<Box<dyn Records>> {
        let (stream, place, mut options) = bytes(&self.path, options)?;
        if self.is_document {
            let window = Window::new(stream, place, &options)?;
            let view = Some(window.view()).filter(|view| view.is_last);
            let text = view.ok_or_else(|| window.place.record_too_large())?.text;
            return Ok(Box::new(Loaded::new(
                ["text"],
                vec![Row::on_line(1, [text.trim()])],
            )));
        }
        // In a class's text file every line is a text, whatever commas and tabs it has.
        if self.class.is_some()
            && Format::from_path(&self.path).is_none()
            && options.delimiter.is_none()
        {
            options.format.get_or_insert(Format::Lines);
        }
        open_stream(stream, place, &options)
    }

    /// Whether the file starts as UTF-8; `None` if its encoding cannot matter or is marked.
    fn is_utf8(&self) -> Option<bool> {
        let mut head = Vec::new();
        std::fs::File::open(&self.path)
            .ok()?
            .take(1 << 16)
            .read_to_end(&mut head)
            .ok()?;
        let is_plain = head.is_ascii()
            || is_workbook(&head)
            || encoding_rs::Encoding::for_bom(&head).is_some();
        (!is_plain).then(|| {
            str::from_utf8(&head)
                .err()
                .and_then(|error| error.error_len())
                .is_none()
        })
    }
}

/// The label that a file or folder called `name` gives: `train_neg` is negative.
fn class_of(name: &str, options: &ReadOptions) -> String {
    let words = Vec::from_iter(name.split(|c: char| !c.is_alphabetic()));
    let sides = |length| {
        Vec::from_iter(
            words
                .windows(length)
                .filter_map(|run| polarity(&run.join(" "))),
        )
    };
    let is_negated = words
        .iter()
        .any(|word| ["no", "non", "not", "غير"].contains(&&*fold(word)));
    match (sides(2).as_slice(), sides(1).as_slice()) {
        _ if options.label_map.get(name).is_some() || is_negated => name.to_owned(),
        ([side, ..], [_]) | ([], [side]) => (*side).to_owned(),
        _ => name.to_owned(),
    }
}

pub(super) struct Joined {
    current: Box<dyn Records>,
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
    pub(super) fn new(
        parts: Vec<Part>,
        filter: Option<&RowFilter>,
        place: &Place,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut rest = parts.into_iter();
        let part = rest.next().ok_or_else(|| place.empty("files to read"))?;
        let current = part.open(options)?;
        let mut columns = current.columns().to_vec();
        let locate = |filter: &RowFilter| match find(&columns, &filter.column) {
            Some(column) => Ok((column, filter.equals.clone())),
            None => Err(Error::UnknownColumn {
                place: place.clone(),
                name: filter.column.clone(),
                columns: columns.clone(),
            }),
        };
        let filter = filter.map(locate).transpose()?;
        if part.class.is_some() {
            // Files such as train.csv and test.csv bring their own labels.
            let has_label = columns.iter().any(|name| is_name_for(Role::Label, name));
            columns.push(UniqueNames::beside(&columns).claim(if has_label {
                "file"
            } else {
                "label"
            }));
        }
        Ok(Self {
            current,
            part,
            rest,
            columns,
            order: None,
            filter,
            options: options.clone(),
            notes: Vec::new(),
        })
    }

    /// Each file of `folder` is a class with one text a row; each subfolder, one with a text a file.
    pub(super) fn folder(folder: &Path, options: &ReadOptions) -> Result<Self> {
        let (mut parts, mut skipped) = (Vec::new(), Vec::new());
        for path in entries(folder, &mut skipped)? {
            let is_document = path.is_dir();
            let name = if is_document {
                path.file_name()
            } else {
                path.file_stem()
            };
            let class = name.map(|name| class_of(&name.to_string_lossy(), options));
            let paths = if is_document {
                entries(&path, &mut skipped)?
            } else {
                vec![path]
            };
            parts.extend(paths.into_iter().map(|path| Part {
                path,
                class: class.clone(),
                is_document,
            }));
        }
        let (utf8, others): (Vec<_>, Vec<_>) = (parts
            .iter()
            .filter_map(|part| Some((part.is_utf8()?, &part.path))))
        .partition(|file| file.0);
        if !utf8.is_empty() && !others.is_empty() {
            let name = |(_, path): (_, &PathBuf)| {
                path.strip_prefix(folder)
                    .unwrap_or(path)
                    .display()
                    .to_string()
            };
            let (place, files) = (Place::of(folder), others.into_iter().map(name).collect());
            return Err(Error::MixedEncodings { place, files });
        }
        let mut joined = Self::new(parts, None, &Place::of(folder), options)?;
        joined
            .notes
            .extend((!skipped.is_empty()).then_some(Note::SkippedFiles(skipped)));
        Ok(joined)
    }

    /// Moves to the next file, or returns `false` after the last.
    fn next_part(&mut self) -> Result<bool> {
        let Some(part) = self.rest.next() else {
            return Ok(false);
        };
        let next = part.open(&self.options)?;
        let own = self.columns.len() - usize::from(part.class.is_some());
        let (found, expected) = (next.columns(), &self.columns[..own]);
        let order = align(found, expected, part.class.is_none()).ok_or_else(|| {
            let (found, expected) = (list(found), list(expected));
            Place::of(&part.path).malformed(format!(
                "its columns are {found}, but the files before it have {expected}"
            ))
        })?;
        self.notes.extend(self.current_notes());
        let dropped = (0..found.len()).filter(|&column| !order.contains(&Some(column)));
        let locate = |column: usize| {
            Note::InFile(
                Place::of(&part.path),
                Box::new(Note::DroppedColumn(found[column].clone())),
            )
        };
        self.notes.extend(dropped.map(locate));
        let is_same = order.iter().copied().eq((0..found.len()).map(Some));
        (self.current, self.part, self.order) = (next, part, (!is_same).then_some(order));
        Ok(true)
    }

    fn current_notes(&self) -> Vec<Note> {
        let locate = |note| Note::InFile(Place::of(&self.part.path), Box::new(note));
        self.current.notes().into_iter().map(locate).collect()
    }
}

/// The position in `found` of each column of `expected`. Beside named columns, a nameless one
/// (the row numbers that pandas saves) may be in only one of the two. So may any column of a data
/// set that `is_catalogued`.
fn align(found: &[String], expected: &[String], is_catalogued: bool) -> Option<Vec<Option<usize>>> {
    let positions: HashMap<_, _> = found.iter().map(|name| fold(name)).zip(0..).collect();
    let named = |names: &[String]| {
        let named = names
            .iter()
            .zip(0..)
            .filter(|&(name, at)| *name != unnamed(at));
        BTreeSet::from_iter(named.map(|(name, _)| fold(name)))
    };
    let is_even = !named(found).is_empty() || found.len() == expected.len();
    let position = |name: &String| positions.get(&fold(name)).copied();
    (is_catalogued || is_even && named(found) == named(expected))
        .then(|| expected.iter().map(position).collect())
}

/// The entries of `folder` that may be data, sorted. The visible others go to `skipped`.
fn entries(folder: &Path, skipped: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(|error| Place::of(folder).io(error))? {
        let entry = entry.map_err(|error| Place::of(folder).io(error))?;
        let stem = fold(
            &entry
                .path()
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy(),
        );
        // `~$` starts the lock file of a workbook that is open.
        let is_hidden = stem.starts_with('.') || stem.starts_with("~$") || stem == "__macosx";
        if NOT_DATA.contains(&stem.as_str()) {
            skipped.push(entry.file_name().to_string_lossy().into_owned());
        } else if !is_hidden {
            paths.push(entry.path());
        }
    }
    paths.sort_unstable();
    Ok(paths)
}

impl Records for Joined {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            if !self.current.read(row)? {
                if self.next_part()? {
                    continue;
                }
                return Ok(false);
            }
            if let Some(order) = &self.order {
                let cell = |column: &Option<usize>| row.cells.typed(column.unwrap_or(usize::MAX));
                row.cells = order.iter().map(cell).collect();
            }
            if self
                .filter
                .as_ref()
                .is_some_and(|(column, value)| row.cell(*column) != value)
            {
                continue;
            }
            if let Some(class) = &self.part.class {
                if let Ok(object) =
                    json::with_cell(&row.json, &self.columns[row.cells.len()], class)
                {
                    row.json = object.get().to_owned();
                }
                row.cells.push(class);
            }
            return Ok(true);
        }
    }

    fn notes(&self) -> Vec<Note> {
        self.notes
            .iter()
            .cloned()
            .chain(self.current_notes())
            .collect()
    }

    fn declared_labels(&self) -> Vec<usize> {
        self.current.declared_labels()
    }
}
