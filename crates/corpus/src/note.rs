//! What reading decided or left out, for the user to see.

use std::fmt;

use mashair_core::terminal::{list, printable, quote};
use serde::Serialize;

use crate::{LabelMap, Place, Role};

/// A number of rows, with the lines of the first few.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Lines {
    /// How many rows there are in all.
    pub count: usize,
    /// The source lines of the first ten.
    pub first: Vec<u64>,
}

impl Lines {
    /// Counts the row on `line`.
    pub fn push(&mut self, line: u64) {
        self.count += 1;
        if self.first.len() < 10 {
            self.first.push(line);
        }
    }

    /// The note about these rows, if there are any.
    pub(crate) fn note(&self, kind: fn(Lines) -> Note) -> Option<Note> {
        (self.count > 0).then(|| kind(self.clone()))
    }
}

impl FromIterator<u64> for Lines {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        let mut lines = Self::default();
        numbers.into_iter().for_each(|line| lines.push(line));
        lines
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first: Vec<_> = self.first.iter().map(u64::to_string).collect();
        let plural = if self.count == 1 { "" } else { "s" };
        let more = if self.count > first.len() {
            ", …"
        } else {
            ""
        };
        let (count, first) = (self.count, first.join(", "));
        write!(f, "{count} row{plural} (line{plural} {first}{more})")
    }
}

/// Something that reading decided or left out. It displays as one line, safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "details", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Note {
    /// The column that was taken for a role, when none was named.
    Column(Role, String),
    /// The worksheet that was read, and the others.
    Sheet(String, Vec<String>),
    /// The field whose array held the rows of a JSON object.
    JsonWrapper(String),
    /// A row with no usual column name that was taken for the header.
    Header(u64),
    /// A column that the files read before this one lack, left out.
    DroppedColumn(String),
    /// A last row of totals, left out.
    TotalRow(u64),
    /// Titles above the table, left out.
    TitleRows(Lines),
    /// Copies of the header among the rows, left out.
    RepeatedHeaders(Lines),
    /// Blank lines in a source of one column, left out.
    BlankLines(Lines),
    /// Rows with fewer cells than columns. The missing cells are empty.
    ShortRows(Lines),
    /// Rows in which an opening quote was kept as part of the text.
    StrayQuotes(Lines),
    /// Quoted cells whose lines could also have been rows. Each was read as one cell.
    DoubtfulQuotes(Lines),
    /// Entries of a folder that are not data, left out.
    SkippedFiles(Vec<String>),
    /// The text column has no Arabic in its first rows.
    NoArabic(String),
    /// Rows with no label, left out.
    Unlabelled(Lines),
    /// Labelled rows with an empty text. They are kept.
    EmptyTexts(Lines),
    /// How many rows were left out because their labels were not among those to keep.
    FilteredOut(usize),
    /// The rules of a mapping that renamed or removed some label.
    Mapped(LabelMap),
    /// A chat's notices, which no one sent, left out.
    Notices(Lines),
    /// JSON fields that came after a live stream's columns were fixed.
    LateFields(Vec<String>),
    /// Labels beside the polarities that are not polarities, and may be misspellings.
    OtherLabels(Vec<String>),
    /// A caution from the catalogue.
    Dataset(String),
    /// A note about one of several files that were read together.
    InFile(Place, Box<Note>),
}

impl Note {
    /// Whether a figure computed from the rows depends on this: labels were renamed, rows that could
    /// have counted were left out, or the data set has a caution. Such a note belongs beside it.
    pub fn changes_figures(&self) -> bool {
        matches!(self, Self::Mapped(_) | Self::TotalRow(_) | Self::Dataset(_))
            || self.rows_left_out() > 0
    }

    /// How many rows this says were left out for their labels.
    pub fn rows_left_out(&self) -> usize {
        match self {
            Self::Unlabelled(lines) => lines.count,
            Self::FilteredOut(rows) => *rows,
            _ => 0,
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column(role, name) => write!(f, "took the {role} from column {}", quote(name)),
            Self::Sheet(name, others) => {
                write!(f, "read sheet {}, not {}", quote(name), list(others))
            }
            Self::JsonWrapper(field) => write!(f, "read only the rows in {}", quote(field)),
            Self::Header(line) => write!(f, "took line {line} for the header"),
            Self::DroppedColumn(name) => {
                write!(f, "left out {}, which the first file lacks", quote(name))
            }
            Self::TotalRow(line) => write!(f, "left out the row of totals on line {line}"),
            Self::TitleRows(lines) => write!(f, "left out {lines} above the table"),
            Self::RepeatedHeaders(lines) => write!(f, "left out {lines} repeating the header"),
            Self::BlankLines(lines) => write!(f, "left out {lines} with nothing on them"),
            Self::ShortRows(lines) => write!(f, "read the missing cells of {lines} as empty"),
            Self::StrayQuotes(lines) => write!(f, "kept a stray quote as text in {lines}"),
            Self::DoubtfulQuotes(lines) => {
                write!(f, "in {lines} a quoted text has lines that look like rows")
            }
            Self::SkippedFiles(names) => write!(f, "did not read {}", list(names)),
            Self::NoArabic(name) => write!(
                f,
                "column {} has no Arabic. If it shows question marks, the text was probably \
                 destroyed on saving: export it again as UTF-8",
                quote(name)
            ),
            Self::Unlabelled(lines) => write!(f, "left out {lines} with no label"),
            Self::EmptyTexts(lines) => write!(f, "the text is empty in {lines}"),
            Self::FilteredOut(rows) => write!(f, "rows left out for having other labels: {rows}"),
            Self::Mapped(map) => write!(f, "mapped the labels: {}", printable(&map.to_string())),
            Self::Notices(lines) => write!(f, "left out {lines} that the app wrote"),
            Self::LateFields(names) => write!(f, "only JSON keeps the late {}", list(names)),
            Self::OtherLabels(labels) => write!(f, "kept {} beside the polarities", list(labels)),
            Self::Dataset(caution) => f.write_str(caution),
            Self::InFile(place, note) => write!(f, "{place}: {note}"),
        }
    }
}
