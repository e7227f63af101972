//! Rows and columns in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mashair_core::Strings;

use crate::names::UniqueNames;
use crate::read::{SAMPLE_ROWS, Schema, unknown_column};
use crate::row::Cells;
use crate::{Error, Note, Place, ReadOptions, Result, Role, Row, RowReader, json, limits};

/// The `items` at `indices`, in that order. Indices past the end are ignored.
pub(crate) fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    Vec::from_iter(indices.iter().filter_map(|&at| items.get(at).cloned()))
}

/// A whole source, or a chunk of one, with all its columns. Each column is one string.
///
/// Rows and columns are counted from 0. A cell outside the table is empty.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) schema: Arc<Schema>,
    pub(crate) columns: Vec<Cells>,
    lines: Vec<u64>,
    /// Each row's JSON object, so that it can be written back as it came.
    pub(crate) objects: Strings,
    pub(crate) notes: Vec<Note>,
}

impl Table {
    /// Reads all of `source`, which is anything that [`RowReader::open`] takes.
    pub fn read(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        RowReader::open(source, options)?.into_table()
    }

    /// A table of rows in memory, which messages call `name`, numbering its rows from 1. Its text
    /// and label columns are those of `options`, or else are found as a file's are.
    ///
    /// ```
    /// use mashair_corpus::{ReadOptions, Table};
    ///
    /// let (columns, rows) = (["id", "tweet"], [["7", "خدمة ممتازة"]]);
    /// let table = Table::from_rows("tweets", columns, rows, &ReadOptions::default())?;
    /// assert_eq!(table.cell(0, table.text_column()?), "خدمة ممتازة");
    /// assert!(table.label_column().is_err());
    /// # Ok::<(), mashair_corpus::Error>(())
    /// ```
    pub fn from_rows(
        name: &str,
        columns: impl IntoIterator<Item: Into<String>>,
        rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let columns = Vec::from_iter(columns.into_iter().map(Into::into));
        let (place, width) = (Place::named(name), columns.len());
        if width > limits::COLUMNS {
            return Err(place.too_many_columns());
        }
        let mut rows = rows.into_iter().zip(1..).map(|(cells, line)| {
            let row = Row::on_line(line, cells);
            let found = row.cells().len();
            match found == width {
                true => Ok(row),
                false => Err(place.at(line).malformed(format_args!(
                    "the row has {found} cells but the table has {width} columns"
                ))),
            }
        });
        let sample = (rows.by_ref().take(SAMPLE_ROWS)).collect::<Result<Vec<_>>>()?;
        let mut schema = Schema::new(place.clone(), Vec::new(), columns);
        schema.judge(&sample, &[], options)?;
        let mut table = Self::new(Arc::new(schema));
        for row in sample.into_iter().map(Ok).chain(rows) {
            table.push(&row?);
        }
        Ok(table)
    }

    pub(crate) fn new(schema: Arc<Schema>) -> Self {
        let columns = vec![Cells::default(); schema.columns.len()];
        Self {
            schema,
            columns,
            lines: Vec::new(),
            objects: Strings::default(),
            notes: Vec::new(),
        }
    }

    /// A table of `rows`, which keep their lines. Its text is the first column and its label the
    /// second.
    #[doc(hidden)]
    pub fn derived(
        place: Place,
        inputs: Vec<PathBuf>,
        columns: Vec<String>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let mut table = Self::new(Arc::new(Schema::new(place, inputs, columns)));
        rows.into_iter().for_each(|row| table.push(&row));
        table
    }

    pub(crate) fn push(&mut self, row: &Row) {
        for (index, cell) in row.cells.stored() {
            if let Some(column) = self.columns.get_mut(index) {
                column.put(self.lines.len(), cell);
            }
        }
        if !row.json.is_empty() {
            self.objects.resize(self.lines.len());
            self.objects.push(&row.json);
        }
        self.lines.push(row.line);
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Where the rows came from.
    pub fn place(&self) -> &Place {
        &self.schema.place
    }

    /// The files that the rows came from, for [`RowWriter::create`](crate::RowWriter::create).
    pub fn inputs(&self) -> &[PathBuf] {
        &self.schema.inputs
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.schema.columns
    }

    /// The column with this name in any case, or this number counted from 1.
    pub fn column(&self, name: &str) -> Result<usize> {
        self.schema.column(name)
    }

    /// The text column: the one named in the options, or else the evident one.
    pub fn text_column(&self) -> Result<usize> {
        self.schema.role(Role::Text)
    }

    /// The label column: the one named in the options, or else the evident one.
    pub fn label_column(&self) -> Result<usize> {
        self.schema.role(Role::Label)
    }

    /// The column of labels that a model last added to these rows, if one did. It is never the
    /// evident label column.
    pub fn prediction_column(&self) -> Option<usize> {
        crate::read::prediction_columns(self.columns()).last()
    }

    /// One cell, as it is in the source.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.columns.get(column).map_or("", |cells| cells.get(row))
    }

    /// The cells of `column`, from top to bottom.
    pub fn cells(&self, column: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(move |row| self.cell(row, column))
    }

    /// The line of the source on which `row` starts, counted from 1.
    pub fn line(&self, row: usize) -> u64 {
        self.lines.get(row).copied().unwrap_or(0)
    }

    /// What reading decided or left out.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// A table of `rows`, in that order. Numbers past the last row are ignored.
    pub fn subset(&self, rows: &[usize]) -> Self {
        let kept = || rows.iter().copied().filter(|&row| row < self.len());
        let cells = |column: &Cells| kept().map(|row| column.typed(row)).collect();
        let objects = (!self.objects.is_empty()).then(kept).into_iter().flatten();
        Self {
            schema: Arc::clone(&self.schema),
            columns: self.columns.iter().map(cells).collect(),
            lines: pick(&self.lines, rows),
            objects: objects.map(|row| self.objects.get(row)).collect(),
            notes: self.notes.clone(),
        }
    }

    /// A table of `columns`, in that order, with nothing of any other JSON field. Numbers past the
    /// last column are ignored.
    pub fn select(&self, columns: &[usize]) -> Self {
        let mut columns = columns.to_vec();
        columns.retain(|&at| at < self.columns.len());
        Self {
            schema: Arc::new(self.schema.select(&columns)),
            columns: pick(&self.columns, &columns),
            lines: self.lines.clone(),
            objects: Strings::default(),
            notes: self.notes.clone(),
        }
    }

    /// Adds a last column, with one cell a row, and returns its position. A name that is taken
    /// gets `_2` added.
    pub fn add_column(
        &mut self,
        name: &str,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<usize> {
        let name = UniqueNames::beside(self.columns()).claim(name);
        let cells = self.edit(&name, &Cells::default(), cells)?;
        Arc::make_mut(&mut self.schema).columns.push(name);
        self.columns.push(cells);
        Ok(self.columns.len() - 1)
    }

    /// Replaces the cells of `column`, and the fields behind them if the source was JSON.
    pub fn set_column(
        &mut self,
        column: usize,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<()> {
        let Some(path) = self.columns().get(column).cloned() else {
            let number = column.saturating_add(1).to_string();
            return Err(unknown_column(self.place(), &number, self.columns()));
        };
        self.columns[column] = self.edit(&path, &self.columns[column].clone(), cells)?;
        Ok(())
    }

    /// The column of `cells`, once those that differ from `old` are at `path` in the JSON objects.
    fn edit(
        &mut self,
        path: &str,
        old: &Cells,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Cells> {
        let (mut column, mut objects) = (Cells::default(), Strings::default());
        for (row, cell) in cells.into_iter().take(self.len() + 1).enumerate() {
            let (cell, object) = (cell.as_ref(), self.objects.get(row));
            let is_same = row < old.len() && cell == old.get(row);
            match is_same {
                true => column.put(row, old.typed(row)),
                false => column.push(cell),
            }
            if is_same || object.is_empty() {
                objects.push(object);
            } else {
                let edited = json::with_cell(object, path, cell);
                objects.push(edited.map_err(|error| self.place().malformed(error))?.get());
            }
        }
        if column.len() != self.len() {
            let problem = format!("a column of this table needs {} cells", self.len());
            return Err(Error::InvalidOption(problem));
        }
        self.objects = objects;
        Ok(column)
    }
}
