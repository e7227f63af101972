//! From a source to rows.
//!
//! `source` turns a path or name into files, and each format's module turns a file into
//! [`Records`]. `header` finds where the table starts, and `schema` what its columns are for; both
//! judge by the `profile` of the first rows.

mod annotations;
mod arff;
mod chat;
mod delimited;
mod dialect;
mod folder;
mod frames;
mod header;
mod joined;
mod json;
mod layouts;
mod lines;
mod opinions;
mod profile;
mod schema;
mod source;
mod split;
mod window;
#[cfg(feature = "xlsx")]
mod workbook;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use layouts::FullText;
pub use lines::TextLines;
pub use schema::Role;
#[cfg(feature = "xlsx")]
pub(crate) use schema::is_name_for;
pub(crate) use schema::{Schema, prediction_columns, unknown_column};
pub(crate) use source::is_file;

use crate::{Corpus, Note, Place, ReadOptions, Result, Row, Table, limits};

/// How many rows are looked at to find the layout of a file.
pub(crate) const SAMPLE_ROWS: usize = 1_000;

/// The rows of one format.
trait Records: Send {
    /// Fills `row` with one cell a column, or returns `false` when no more rows have arrived.
    fn read(&mut self, row: &mut Row) -> Result<bool>;

    /// Waits for more of a live stream, or returns `false` at the end.
    fn wait(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// What has been met among the rows so far.
    fn notes(&self) -> Vec<Note> {
        Vec::new()
    }
}

impl<F: FnMut(&mut Row) -> Result<bool> + Send> Records for F {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        self(row)
    }
}

/// A source whose columns are known, ready for its first row.
struct Opened {
    columns: Vec<String>,
    /// The columns that the format itself says are labels.
    labels: Vec<usize>,
    /// What opening decided or left out.
    notes: Vec<Note>,
    records: Box<dyn Records>,
}

impl Opened {
    fn new(columns: Vec<String>, records: impl Records + 'static) -> Self {
        let (labels, notes, records) = (Vec::new(), Vec::new(), Box::new(records));
        Self {
            columns,
            labels,
            notes,
            records,
        }
    }

    /// For a format that is read whole.
    fn loaded(columns: &[impl ToString], rows: Vec<Row>) -> Self {
        let mut rows = rows.into_iter();
        let read = move |row: &mut Row| Ok(rows.next().map(|next| *row = next).is_some());
        Self::new(columns.iter().map(ToString::to_string).collect(), read)
    }

    fn all_notes(&self) -> Vec<Note> {
        [self.notes.clone(), self.records.notes()].concat()
    }
}

/// Streams the rows of a source, with all their columns. It needs no label.
///
/// ```
/// use mashair_corpus::{ReadOptions, Row, RowReader};
///
/// let file = "id;Tweet\n7;النت سريع\n".as_bytes();
/// let mut reader = RowReader::from_reader(file, "tweets.csv", &ReadOptions::default())?;
/// let text = reader.text_column()?;
/// let mut row = Row::new();
/// while reader.read(&mut row)? {
///     assert_eq!((row.line(), row.cell(text)), (2, "النت سريع"));
/// }
/// # Ok::<(), mashair_corpus::Error>(())
/// ```
pub struct RowReader {
    source: Opened,
    /// Rows that were read to judge the columns, and are not yet handed out.
    ahead: VecDeque<Row>,
    schema: Arc<Schema>,
    full_text: Option<FullText>,
    options: ReadOptions,
    notes: Vec<Note>,
}

impl RowReader {
    /// Opens `source`: a file, `-` for standard input, a folder with one file for each class, or a
    /// name in the [`Catalogue`](crate::Catalogue). An existing file wins over a name.
    pub fn open(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        source::open(source.as_ref(), options)
    }

    /// Reads from any stream. `name` appears in messages, and its extension tells the format.
    pub fn from_reader(
        bytes: impl io::Read + Send + 'static,
        name: &str,
        options: &ReadOptions,
    ) -> Result<Self> {
        let source = source::open_stream(Box::new(bytes), Place::named(name), options)?;
        Self::new(source, Place::named(name), Vec::new(), options)
    }

    /// Reads texts that are already in memory, as rows with the one column `text`.
    pub fn from_texts(texts: &[impl AsRef<str>]) -> Result<Self> {
        let row = |(text, line)| Row::on_line(line, [text]);
        let source = Opened::loaded(&["text"], texts.iter().zip(1..).map(row).collect());
        let place = Place::named("the texts");
        Self::new(source, place, Vec::new(), &ReadOptions::default())
    }

    fn new(
        mut source: Opened,
        place: Place,
        inputs: Vec<PathBuf>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut sample = Vec::new();
        let (mut row, mut bytes) = (Row::new(), 0);
        while sample.len() < SAMPLE_ROWS
            && bytes < limits::RECORD_BYTES
            && source.records.read(&mut row)?
        {
            bytes += row.cells.bytes();
            sample.push(row.clone());
        }
        let mut schema = Schema::new(place, inputs, source.columns.clone());
        schema.judge(&sample, &source.labels, options)?;
        let mut notes = Vec::from_iter(schema.note_on(Role::Text));
        notes.extend(schema.note_on_script(&sample));
        let is_given = options.text_column.is_some();
        let full_text = |column| FullText::new(&schema.columns, column, is_given, options.live);
        Ok(Self {
            source,
            full_text: schema.role(Role::Text).ok().map(full_text),
            ahead: sample.into(),
            schema: Arc::new(schema),
            options: options.clone(),
            notes,
        })
    }

    /// The names of the columns. One that the file does not name is `column 1`, `column 2`, ….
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

    /// The files being read, for [`RowWriter::create`](crate::RowWriter::create).
    pub fn inputs(&self) -> &[PathBuf] {
        &self.schema.inputs
    }

    /// The options in force: those given, completed by a catalogue data set's layout.
    pub fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// What reading has decided or left out so far. Ask again after the last row.
    pub fn notes(&self) -> Vec<Note> {
        [self.source.all_notes(), self.notes.clone()].concat()
    }

    /// Reads the next row into `row`, or returns `false` at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        while !self.read_arrived(row)? {
            if !self.source.records.wait()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_arrived(&mut self, row: &mut Row) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(next) => *row = next,
            None if self.source.records.read(row)? => {}
            None => return Ok(false),
        }
        self.full_text.iter().for_each(|text| text.apply(row));
        Ok(true)
    }

    /// The next `rows` rows, or `None` at the end. There is at least one, and there are fewer if
    /// they pass 32 MiB or a [`live`](ReadOptions::live) stream pauses.
    pub fn read_chunk(&mut self, rows: usize) -> Result<Option<Table>> {
        let chunk = self.read_table(rows.max(1), 32 << 20)?;
        Ok((!chunk.is_empty()).then_some(chunk))
    }

    /// All the remaining rows as one chunk, or `None` at the end.
    pub fn read_rest(&mut self) -> Result<Option<Table>> {
        let rest = self.read_table(usize::MAX, usize::MAX)?;
        Ok((!rest.is_empty()).then_some(rest))
    }

    /// All the remaining rows.
    pub fn into_table(mut self) -> Result<Table> {
        self.read_table(usize::MAX, usize::MAX)
    }

    /// All the remaining rows that have a label.
    pub fn into_corpus(self) -> Result<Corpus> {
        // Fail before reading the rest of a long file.
        self.text_column()?;
        self.label_column()?;
        let options = self.options.clone();
        Corpus::from_table(self.into_table()?, &options)
    }

    fn read_table(&mut self, max_rows: usize, max_bytes: usize) -> Result<Table> {
        let mut table = Table::new(Arc::clone(&self.schema));
        let (mut row, mut bytes) = (Row::new(), 0);
        while table.len() < max_rows && bytes < max_bytes {
            // A chunk waits only for its first row.
            let may_wait = table.is_empty() || max_bytes == usize::MAX;
            if !(self.read_arrived(&mut row)? || may_wait && self.read(&mut row)?) {
                break;
            }
            bytes += row.cells.bytes() + row.json.len();
            table.push(&row);
        }
        table.notes = self.notes();
        Ok(table)
    }
}

impl fmt::Debug for RowReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowReader")
            .field("schema", &self.schema)
            .finish_non_exhaustive()
    }
}
