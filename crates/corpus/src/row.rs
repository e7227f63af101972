//! Rows, and the cells of a row or a column.

use arabic_text::spelling::is_blank;
use mashair_core::Strings;

/// What a cell was in its source, so that it can be the same on the way out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
pub(crate) enum Kind {
    /// The format has no types.
    #[default]
    Unknown,
    /// Delimited text that had an apostrophe before a formula.
    Guarded,
    Text,
    Number,
    Boolean,
    /// A date, a time or both, in ISO 8601.
    Date,
    /// JSON text, or nothing for null.
    Json,
}

/// The cells of a row or a column. Gaps take no memory, so rows may each have fields of their own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cells {
    stored: Strings,
    /// The kinds of the stored cells, up to the last that has one.
    kinds: Vec<Kind>,
    /// The index of each stored cell; empty while there is no gap.
    indices: Vec<usize>,
    len: usize,
}

impl Cells {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bytes(&self) -> usize {
        self.stored.bytes()
    }

    /// The cell at `index`; empty past the end.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> &str {
        self.typed(index).0
    }

    #[inline]
    pub(crate) fn typed(&self, index: usize) -> (&str, Kind) {
        match self.indices.is_empty() {
            true => self.slot(index),
            false => self.slot(self.indices.binary_search(&index).unwrap_or(self.len)),
        }
    }

    #[inline]
    fn slot(&self, slot: usize) -> (&str, Kind) {
        let kind = self.kinds.get(slot).copied();
        (self.stored.get(slot), kind.unwrap_or_default())
    }

    /// The cells that are not gaps, with their indices.
    pub(crate) fn stored(&self) -> impl DoubleEndedIterator<Item = (usize, (&str, Kind))> {
        let index = |slot| self.indices.get(slot).copied().unwrap_or(slot);
        (0..self.stored.len()).map(move |slot| (index(slot), self.slot(slot)))
    }

    /// Starts or continues a cell, which `push` or `put` completes.
    pub(crate) fn push_part(&mut self, part: &str) {
        self.stored.push_part(part);
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: &str) {
        self.put(self.len, (cell, Kind::Unknown));
    }

    /// Adds a cell at `index`, which is past the end.
    #[inline]
    pub(crate) fn put(&mut self, index: usize, (cell, kind): (&str, Kind)) {
        let slot = self.stored.len();
        if index != slot {
            self.indices.extend(self.indices.len()..slot);
            self.indices.push(index);
        }
        if kind != Kind::Unknown {
            self.kinds.resize(slot, Kind::Unknown);
            self.kinds.push(kind);
        }
        self.stored.push(cell);
        self.len = index + 1;
    }

    pub(crate) fn replace(&mut self, index: usize, cell: (&str, Kind)) {
        let before = self.stored().filter(|&(other, _)| other < index);
        let after = self.stored().filter(|&(other, _)| other > index);
        let mut cells = Self::default();
        for (index, cell) in before.chain([(index, cell)]).chain(after) {
            cells.put(index, cell);
        }
        cells.len = cells.len.max(self.len);
        *self = cells;
    }

    /// Drops cells, or adds a gap, to have `len`.
    pub(crate) fn resize(&mut self, len: usize) {
        let kept = match self.indices.is_empty() {
            true => len.min(self.stored.len()),
            false => self.indices.partition_point(|&index| index < len),
        };
        self.stored.resize(kept);
        self.kinds.truncate(kept);
        self.indices.truncate(kept);
        self.len = len;
    }

    /// How many cells there are up to the last that is not blank.
    pub(crate) fn used(&self) -> usize {
        let last = self.stored().rfind(|(_, (cell, _))| !is_blank(cell));
        last.map_or(0, |(index, _)| index + 1)
    }
}

impl<'a> FromIterator<(&'a str, Kind)> for Cells {
    fn from_iter<I: IntoIterator<Item = (&'a str, Kind)>>(items: I) -> Self {
        let mut cells = Self::default();
        for cell in items {
            match cell {
                ("", Kind::Unknown) => cells.len += 1,
                _ => cells.put(cells.len, cell),
            }
        }
        cells
    }
}

/// One row of a source. Reading into the same `Row` again reuses its memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub(crate) cells: Cells,
    pub(crate) line: u64,
    /// The object that the cells were flattened from; empty unless the source is JSON.
    pub(crate) json: String,
}

impl Row {
    /// An empty row, to read into.
    pub fn new() -> Self {
        Self::default()
    }

    /// The cell in `column`, counted from 0. It is empty past the last column.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column)
    }

    /// One cell for each column.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.cells.len).map(|column| self.cell(column))
    }

    /// The line of the source on which the row starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    #[doc(hidden)]
    pub fn on_line(line: u64, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut row = Self::new();
        row.line = line;
        for cell in cells {
            row.cells.push(cell.as_ref());
        }
        row
    }

    pub(crate) fn start(&mut self, line: u64) {
        self.cells.resize(0);
        self.json.clear();
        self.line = line;
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.cells.used() == 0
    }

    /// How many cells are not blank.
    pub(crate) fn filled(&self) -> usize {
        self.cells().filter(|cell| !is_blank(cell)).count()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Row {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        Self::on_line(0, cells)
    }
}
