//! Cells packed into one string.

/// A sequence of strings in two allocations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.ends.as_slice())
    }

    /// The cell at `index`; empty past the end.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else {
            return "";
        };
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Starts or continues a cell, which `push` completes.
    #[inline]
    pub(crate) fn push_part(&mut self, part: &str) {
        self.text.push_str(part);
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    /// Drops cells, or adds empty ones, to have `len`.
    pub(crate) fn resize(&mut self, len: usize) {
        self.ends.resize(len, self.text.len());
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }

    /// How many cells there are up to the last that is not blank.
    pub(crate) fn used(&self) -> usize {
        (0..self.len())
            .rfind(|&index| !is_blank(self.get(index)))
            .map_or(0, |last| last + 1)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut cells = Self::default();
        items.into_iter().for_each(|cell| cells.push(cell.as_ref()));
        cells
    }
}

/// Whether `cell` has only spaces and invisible marks.
pub fn is_blank(cell: &str) -> bool {
    crate::spelling::trim(cell).is_empty()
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
        self.cells.iter()
    }

    /// The line of the source on which the row starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub(crate) fn on_line(line: u64, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self {
            line,
            ..Self::from_iter(cells)
        }
    }

    pub(crate) fn start(&mut self, line: u64) {
        self.cells.resize(0);
        self.json.clear();
        self.line = line;
    }

    pub(crate) fn is_blank(&self) -> bool {
        is_blank(&self.cells.text)
    }

    /// How many cells are not blank.
    pub(crate) fn filled(&self) -> usize {
        self.cells().filter(|cell| !is_blank(cell)).count()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Row {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        Self {
            cells: cells.into_iter().collect(),
            ..Self::default()
        }
    }
}
