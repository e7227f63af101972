//! Several files read as one table: the parts of a data set, or a folder of classes.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::schema::is_name_for;
use super::source::{file_stream, open_file};
use super::window::Window;
use super::{Records, Role};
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
        if self.is_document {
            let window = Window::new(
                file_stream(&self.path)?,
                Place::of(&self.path),
                options.encoding.as_deref(),
            )?;
            let view = window.view();
            if !view.is_last {
                return Err(window.place.record_too_large());
            }
            return Ok(Box::new(Document(
                ["text".to_owned()],
                Some(view.text.trim().to_owned()),
            )));
        }
        // In a class's text file every line is a text, whatever commas and tabs it has.
        let is_text = self.class.is_some()
            && Format::from_path(&self.path).is_none()
            && options.delimiter.is_none();
        let format = options.format.or(is_text.then_some(Format::Lines));
        open_file(
            &self.path,
            &ReadOptions {
                format,
                ..options.clone()
            },
        )
    }
}

struct Document([String; 1], Option<String>);

impl Records for Document {
    fn columns(&self) -> &[String] {
        &self.0
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        row.start(1);
        Ok(self.1.take().map(|text| row.cells.push(&text)).is_some())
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
        let part = rest.next().ok_or_else(|| Error::Empty {
            place: place.clone(),
            what: "files to read",
        })?;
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
            if path.is_dir() {
                let class = path
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned());
                let documents = entries(&path, &mut skipped)?.into_iter();
                parts.extend(documents.map(|path| Part {
                    path,
                    class: class.clone(),
                    is_document: true,
                }));
            } else {
                let class = path
                    .file_stem()
                    .map(|stem| stem.to_string_lossy().into_owned());
                parts.push(Part {
                    path,
                    class,
                    is_document: false,
                });
            }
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
/// (the row numbers that pandas saves) may be in only one of the two.
fn align(found: &[String], expected: &[String], is_catalogued: bool) -> Option<Vec<Option<usize>>> {
    let positions: HashMap<_, _> = found.iter().map(|name| fold(name)).zip(0..).collect();
    let order: Vec<_> = expected
        .iter()
        .map(|name| positions.get(&fold(name)).copied())
        .collect();
    let is_named = |names: &[String], column: usize| names[column] != unnamed(column);
    let kept = (0..expected.len()).filter(|&column| order[column].is_some());
    let has_all = |names: &[String]| {
        (0..names.len())
            .filter(|&column| is_named(names, column))
            .count()
    };
    let shared = kept.filter(|&column| is_named(expected, column)).count();
    let is_same = shared == has_all(found) && shared == has_all(expected);
    let fits = match is_catalogued {
        true => true,
        false => is_same && (shared > 0 || found.len() == expected.len()),
    };
    fits.then_some(order)
}

/// The entries of `folder` that may be data, sorted. The visible others go to `skipped`.
fn entries(folder: &Path, skipped: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|error| Place::of(folder).io(error))?;
    paths.sort_unstable();
    paths.retain(|path| {
        let stem = fold(&path.file_stem().unwrap_or_default().to_string_lossy());
        // `~$` starts the lock file of a workbook that is open.
        if stem.starts_with('.') || stem.starts_with("~$") || stem == "__macosx" {
            return false;
        }
        let is_data = !NOT_DATA.contains(&stem.as_str());
        if !is_data {
            skipped.push(
                path.file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned(),
            );
        }
        is_data
    });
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
                row.cells = order
                    .iter()
                    .map(|column| column.map_or("", |column| row.cell(column)))
                    .collect();
            }
            if self
                .filter
                .as_ref()
                .is_none_or(|(column, value)| row.cell(*column) == value)
            {
                if let Some(class) = &self.part.class {
                    if !row.json.is_empty() {
                        row.json =
                            json::with_field(&row.json, &self.columns[row.cells.len()], class);
                    }
                    row.cells.push(class);
                }
                return Ok(true);
            }
        }
    }

    fn notes(&self) -> Vec<Note> {
        self.notes
            .iter()
            .cloned()
            .chain(self.current_notes())
            .collect()
    }

    fn declared_label(&self) -> Option<usize> {
        self.current.declared_label()
    }
}
