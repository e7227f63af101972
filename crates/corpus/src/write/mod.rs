//! Rows out, in a form that is safe to open.

pub(crate) mod formula;
mod output;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use output::Output;
pub use output::{check_destination, write_atomically};

use crate::spelling::UniqueNames;
use crate::terminal::printable_lines;
use crate::{Error, Format, Place, Result, Row, Table, limits};

const BUFFER_BYTES: usize = 128 << 10;

/// A cell that is added to a row.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// Text, which never becomes a formula.
    Text(&'a str),
    /// A number. One that is not finite is written as null.
    Number(f64),
    /// An empty cell, or JSON's null.
    Null,
    /// Nested in JSON output, and JSON text in other formats.
    Json(&'a serde_json::value::RawValue),
}

enum Encoder {
    Delimited {
        delimiter: u8,
        line_end: &'static [u8],
    },
    JsonLines,
    JsonArray {
        has_rows: bool,
    },
    #[cfg(feature = "xlsx")]
    Xlsx(Box<xlsx::Sheet>),
}

/// Writes the rows of a source with cells added. A file appears only on [`finish`](Self::finish).
///
/// ```
/// use mashair_corpus::{ReadOptions, RowWriter, Table, Value};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("lengths.csv");
/// let table = Table::read("sample", &ReadOptions::default())?;
/// let mut writer = RowWriter::create(&path, None, table.columns(), &["bytes"], table.inputs())?;
/// for (row, text) in table.cells(table.text_column()?).enumerate() {
///     writer.write_table_row(&table, row, &[Value::Number(text.len() as f64)])?;
/// }
/// writer.finish()?;
/// # Ok::<(), mashair_corpus::Error>(())
/// ```
pub struct RowWriter {
    encoder: Encoder,
    output: Output,
    buffer: Vec<u8>,
    place: Place,
    /// The source's columns, then the added ones.
    columns: Vec<String>,
    source_columns: usize,
    /// The JSON fields that an added one displaces, with their new names.
    displaced: Vec<(String, String)>,
    /// Set while a row is being written, so that a failed one cannot be committed.
    broken: bool,
}

impl RowWriter {
    /// Starts writing to `destination`: a path, or `-` for standard output.
    ///
    /// With no `format`, the extension tells it; standard output and `.txt` or no extension get
    /// CSV. Each row has `columns` and then `added`, where a name that is taken gets `_2`. It is an
    /// error for the destination to be one of `inputs`.
    pub fn create(
        destination: impl AsRef<Path>,
        format: Option<Format>,
        columns: &[String],
        added: &[&str],
        inputs: &[PathBuf],
    ) -> Result<Self> {
        let path = destination.as_ref();
        let to_stdout = path == Path::new("-") || path == Path::new("/dev/stdout");
        let place = if to_stdout {
            Place::named("standard output")
        } else {
            Place::of(path)
        };
        check_destination(path, inputs)?;
        let is_plain = path
            .extension()
            .is_none_or(|extension| extension.eq_ignore_ascii_case("txt"));
        let format = format
            .or_else(|| Format::from_path(path))
            .or(is_plain.then_some(Format::Csv));
        let format = format.ok_or_else(|| unwritable(&place))?;
        let output = if to_stdout {
            Output::stream(io::stdout())
        } else {
            Output::file(path).map_err(|error| place.io(error))?
        };
        Self::new(output, place, format, columns, added)
    }

    /// Starts writing to any stream, as to a pipe.
    pub fn to_writer(
        stream: impl Write + Send + 'static,
        format: Format,
        columns: &[String],
        added: &[&str],
    ) -> Result<Self> {
        Self::new(
            Output::Stream(Box::new(stream)),
            Place::named("the output"),
            format,
            columns,
            added,
        )
    }

    fn new(
        output: Output,
        place: Place,
        format: Format,
        source: &[String],
        added: &[&str],
    ) -> Result<Self> {
        let mut names = UniqueNames::beside(source);
        let mut columns = source.to_vec();
        let mut displaced = Vec::new();
        for &name in added {
            let unique = names.claim(name);
            // Programs find JSON fields by name, so there the added one keeps its own.
            if unique != name && matches!(format, Format::Json | Format::JsonLines) {
                let moved = names.claim(&format!("input_{name}"));
                for column in columns.iter_mut().filter(|column| *column == name) {
                    column.clone_from(&moved);
                }
                displaced.push((name.to_owned(), moved));
                columns.push(name.to_owned());
            } else {
                columns.push(unique);
            }
        }
        if columns.len() > limits::COLUMNS {
            return Err(place.too_many_columns());
        }
        let mut buffer = Vec::with_capacity(2 * BUFFER_BYTES);
        let encoder = match format {
            Format::Csv | Format::Tsv => {
                let delimiter = if format == Format::Csv { b',' } else { b'\t' };
                // Excel needs the byte-order mark to read UTF-8; the next program in a pipe does not.
                let for_excel = matches!(output, Output::Staged(..));
                let (mark, line_end): (&str, &[u8]) = if for_excel {
                    ("\u{feff}", b"\r\n")
                } else {
                    ("", b"\n")
                };
                buffer.extend_from_slice(mark.as_bytes());
                text::delimited(
                    &mut buffer,
                    delimiter,
                    columns.iter().map(|name| Value::Text(name)),
                )
                .map_err(|error| place.io(error))?;
                buffer.extend_from_slice(line_end);
                Encoder::Delimited {
                    delimiter,
                    line_end,
                }
            }
            Format::JsonLines => Encoder::JsonLines,
            Format::Json => Encoder::JsonArray { has_rows: false },
            Format::Xlsx if matches!(output, Output::Terminal(_)) => {
                return Err(Error::InvalidOption(
                    "a workbook cannot go to a terminal: give a path".to_owned(),
                ));
            }
            #[cfg(feature = "xlsx")]
            Format::Xlsx => Encoder::Xlsx(Box::new(xlsx::Sheet::new(&columns, &place)?)),
            #[cfg(not(feature = "xlsx"))]
            Format::Xlsx => return Err(Error::XlsxDisabled { place }),
            Format::Arff | Format::Lines => return Err(unwritable(&place)),
        };
        Ok(Self {
            encoder,
            output,
            buffer,
            place,
            columns,
            source_columns: source.len(),
            displaced,
            broken: false,
        })
    }

    /// The names of all the columns, as they are written.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Writes `row`, then the `added` cells.
    pub fn write(&mut self, row: &Row, added: &[Value<'_>]) -> Result<()> {
        self.write_cells(row.cells(), &row.json, added)
    }

    /// Writes one row of `table`, then the `added` cells.
    pub fn write_table_row(
        &mut self,
        table: &Table,
        row: usize,
        added: &[Value<'_>],
    ) -> Result<()> {
        let cells = (0..table.columns().len()).map(|column| table.cell(row, column));
        self.write_cells(cells, table.object(row), added)
    }

    /// Writes every row of `table`, when no columns are added.
    pub fn write_table(&mut self, table: &Table) -> Result<()> {
        (0..table.len()).try_for_each(|row| self.write_table_row(table, row, &[]))
    }

    fn write_cells<'a>(
        &mut self,
        cells: impl ExactSizeIterator<Item = &'a str>,
        object: &str,
        added: &[Value<'a>],
    ) -> Result<()> {
        let expected = (
            self.source_columns,
            self.columns.len() - self.source_columns,
        );
        if (cells.len(), added.len()) != expected {
            let (own, more) = expected;
            return Err(Error::InvalidOption(format!(
                "{}: a row needs {own} cells and {more} added ones",
                self.place
            )));
        }
        let was_broken = std::mem::replace(&mut self.broken, true);
        let values = cells.map(Value::Text).chain(added.iter().copied());
        // A row that came from JSON is written as it came, and only the added cells are new.
        let skipped = if object.is_empty() {
            0
        } else {
            self.source_columns
        };
        let object = &*crate::json::renamed(object, &self.displaced);
        let (out, columns) = (&mut self.buffer, &self.columns);
        let encoded = match &mut self.encoder {
            Encoder::Delimited {
                delimiter,
                line_end,
            } => text::delimited(out, *delimiter, values).and_then(|()| out.write_all(line_end)),
            Encoder::JsonLines => {
                text::object(out, object, columns.iter().zip(values).skip(skipped))
                    .map(|()| out.push(b'\n'))
            }
            Encoder::JsonArray { has_rows } => {
                out.extend_from_slice(if std::mem::replace(has_rows, true) {
                    b",\n"
                } else {
                    b"[\n"
                });
                text::object(out, object, columns.iter().zip(values).skip(skipped))
            }
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(sheet) => sheet.write(values).map(Ok)?,
        };
        encoded.map_err(|error| self.place.io(error))?;
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush()?;
        }
        self.broken = was_broken;
        Ok(())
    }

    /// Passes the rows so far to a stream's reader. A file still appears only on `finish`.
    pub fn flush(&mut self) -> Result<()> {
        let written = match self.output {
            Output::Terminal(_) => self
                .output
                .write_all(printable_lines(&String::from_utf8_lossy(&self.buffer)).as_bytes()),
            _ => self.output.write_all(&self.buffer),
        };
        self.buffer.clear();
        self.broken |= written.is_err();
        written
            .and_then(|()| self.output.flush())
            .map_err(|error| match error.kind() {
                io::ErrorKind::BrokenPipe => Error::OutputClosed,
                _ => self.place.io(error),
            })
    }

    /// Completes the output, and puts a file in place.
    pub fn finish(mut self) -> Result<()> {
        if self.broken {
            return Err(self
                .place
                .malformed("the output is incomplete, because a row could not be written"));
        }
        match std::mem::replace(&mut self.encoder, Encoder::JsonLines) {
            Encoder::JsonArray { has_rows } => {
                self.buffer
                    .extend_from_slice(if has_rows { b"\n]\n" } else { b"[]\n" })
            }
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(sheet) => self.buffer = sheet.into_bytes()?,
            Encoder::Delimited { .. } | Encoder::JsonLines => {}
        }
        self.flush()?;
        self.output.commit().map_err(|error| self.place.io(error))
    }
}

fn unwritable(place: &Place) -> Error {
    Error::InvalidOption(format!(
        "{place}: rows can be written as .csv, .tsv, .xlsx, .jsonl or .json"
    ))
}

impl fmt::Debug for RowWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowWriter")
            .field("place", &self.place)
            .finish_non_exhaustive()
    }
}
