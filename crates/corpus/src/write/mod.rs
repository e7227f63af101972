//! Rows out, in a form that is safe to open.

pub(crate) mod formula;
mod objects;
mod output;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use output::Output;
pub use output::{check_destination, write_atomically};

use crate::row::Kind;
use crate::spelling::UniqueNames;
use crate::{Error, Format, Place, Result, Row, Table, limits};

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

impl<'a> Value<'a> {
    fn cell(&self) -> (Cow<'a, str>, Kind) {
        match *self {
            Self::Text(text) => (text.into(), Kind::Unknown),
            Self::Number(number) if number.is_finite() => (number.to_string().into(), Kind::Number),
            Self::Number(_) | Self::Null => ("".into(), Kind::Json),
            Self::Json(json) => (json.get().into(), Kind::Json),
        }
    }
}

enum Encoder {
    Delimited(Box<csv::Writer<Output>>),
    JsonLines(Output),
    JsonArray {
        output: Output,
        has_rows: bool,
    },
    #[cfg(feature = "xlsx")]
    Xlsx(Output, Box<xlsx::Sheet>),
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
    place: Place,
    /// The source's columns, then the added ones.
    columns: Vec<String>,
    /// Each added name, with the one that a JSON field of that name moves to.
    added: Vec<(String, String)>,
    /// How many cells were kept from being formulas; `None` where they go as they came.
    guarded: Option<usize>,
    /// Whether the reader may leave, as it may from standard output.
    may_close: bool,
    /// Set while a row is being written, so that a failed one cannot be committed.
    broken: bool,
}

impl RowWriter {
    /// Starts writing to `destination`: a path, or `-` for standard output.
    ///
    /// With no `format`, the extension tells it; standard output and `.txt` or no extension get
    /// CSV. Each row has `columns` and then `added`, where a name that is taken gets `_2`. It is an
    /// error for the destination to be one of `inputs`. Delimited text is guarded against formulas
    /// unless it goes to a pipe or a terminal.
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
            .is_none_or(|own| own.eq_ignore_ascii_case("txt"));
        let format = format
            .or(Format::from_path(path))
            .or(is_plain.then_some(Format::Csv));
        let format = format.ok_or_else(|| unwritable(&place))?;
        let output = match to_stdout {
            true => Output::device(io::stdout()),
            false => Output::file(path).map_err(|error| place.io(error))?,
        };
        let guards = matches!(output, Output::Staged(..))
            || to_stdout && crate::read::is_file(same_file::Handle::stdout());
        let mut writer = Self::new(output, place, format, columns, added, guards)?;
        writer.may_close = to_stdout;
        Ok(writer)
    }

    /// Starts writing to any stream. It may be a file, so delimited text is guarded.
    pub fn to_writer(
        stream: impl Write + Send + 'static,
        format: Format,
        columns: &[String],
        added: &[&str],
    ) -> Result<Self> {
        let (output, place) = (Output::stream(stream), Place::named("the output"));
        Self::new(output, place, format, columns, added, true)
    }

    fn new(
        mut output: Output,
        place: Place,
        format: Format,
        source: &[String],
        added: &[&str],
        guards: bool,
    ) -> Result<Self> {
        let is_json = matches!(format, Format::Json | Format::JsonLines);
        let (mut names, mut columns) = (UniqueNames::beside(source), source.to_vec());
        let moved = |&name: &&str| (name.to_owned(), names.claim(&format!("input_{name}")));
        let added = Vec::from_iter(added.iter().map(moved));
        for (name, moved) in &added {
            for taken in columns.iter_mut().filter(|own| is_json && *own == name) {
                taken.clone_from(moved);
            }
            columns.push(if is_json {
                name.clone()
            } else {
                names.claim(name)
            });
        }
        let encoder = match format {
            Format::JsonLines => Encoder::JsonLines(output),
            Format::Json => Encoder::JsonArray {
                output,
                has_rows: false,
            },
            _ if columns.len() > limits::COLUMNS => return Err(place.too_many_columns()),
            Format::Csv | Format::Tsv => {
                let mut style = csv::WriterBuilder::new();
                // This quotes semicolons too: Excel splits on its locale's delimiter.
                style
                    .delimiter(if format == Format::Csv { b',' } else { b'\t' })
                    .comment(Some(b';'));
                // Excel needs the byte-order mark to read UTF-8; the next program in a pipe does not.
                if matches!(output, Output::Staged(..)) {
                    write!(output, "\u{feff}").map_err(|error| place.io(error))?;
                    style.terminator(csv::Terminator::CRLF);
                }
                Encoder::Delimited(Box::new(style.from_writer(output)))
            }
            Format::Xlsx if matches!(output, Output::Terminal(..)) => {
                return Err(place.malformed("a workbook cannot go to a terminal: give a path"));
            }
            #[cfg(feature = "xlsx")]
            Format::Xlsx => Encoder::Xlsx(output, Box::new(xlsx::Sheet::new(&columns, &place)?)),
            #[cfg(not(feature = "xlsx"))]
            Format::Xlsx => return Err(Error::XlsxDisabled { place }),
            Format::Arff | Format::Lines => return Err(unwritable(&place)),
        };
        let mut writer = Self {
            encoder,
            place,
            columns,
            added,
            guarded: guards.then_some(0),
            may_close: true,
            broken: false,
        };
        if let Encoder::Delimited(csv) = &mut writer.encoder {
            let names = writer
                .columns
                .iter()
                .map(|name| (name.as_str(), Kind::Text));
            write_record(csv, names, &mut writer.guarded).map_err(|error| writer.failure(error))?;
        }
        Ok(writer)
    }

    /// The names of all the columns, as they are written.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Writes `row`, then the `added` cells.
    pub fn write(&mut self, row: &Row, added: &[Value<'_>]) -> Result<()> {
        self.write_cells(
            row.cells.len(),
            |column| row.cells.typed(column),
            &row.json,
            added,
        )
    }

    /// Writes one row of `table`, then the `added` cells.
    pub fn write_table_row(
        &mut self,
        table: &Table,
        row: usize,
        added: &[Value<'_>],
    ) -> Result<()> {
        let cell = |column: usize| table.columns[column].typed(row);
        self.write_cells(table.columns.len(), cell, table.objects.get(row), added)
    }

    /// Writes every row of `table`, when no columns are added.
    pub fn write_table(&mut self, table: &Table) -> Result<()> {
        (0..table.len()).try_for_each(|row| self.write_table_row(table, row, &[]))
    }

    fn write_cells<'a>(
        &mut self,
        width: usize,
        cell: impl Fn(usize) -> (&'a str, Kind),
        object: &str,
        added: &[Value<'a>],
    ) -> Result<()> {
        let (own, more) = (self.columns.len() - self.added.len(), self.added.len());
        if (width, added.len()) != (own, more) {
            let problem = format!(
                "{}: a row needs {own} cells and {more} added ones",
                self.place
            );
            return Err(Error::InvalidOption(problem));
        }
        let was_broken = std::mem::replace(&mut self.broken, true);
        let added = Vec::from_iter(added.iter().map(Value::cell));
        let cell = |column: usize| match column.checked_sub(own) {
            Some(at) => (&*added[at].0, added[at].1),
            None => cell(column),
        };
        let write_object = |output: &mut Output| {
            // A row that came from JSON is written as it came, and only the added cells are new.
            let new = if object.is_empty() { 0 } else { own }..own + more;
            objects::write(
                output,
                object,
                &self.added,
                new.map(|at| (&self.columns[at], cell(at))),
            )
        };
        let cells = (0..own + more).map(cell);
        let written = match &mut self.encoder {
            Encoder::Delimited(csv) => write_record(csv, cells, &mut self.guarded),
            Encoder::JsonLines(output) => write_object(output).and_then(|()| writeln!(output)),
            Encoder::JsonArray { output, has_rows } => {
                let before = if std::mem::replace(has_rows, true) {
                    ','
                } else {
                    '['
                };
                writeln!(output, "{before}").and_then(|()| write_object(output))
            }
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(_, sheet) => Ok(sheet.write(cells)?),
        };
        written.map_err(|error| self.failure(error))?;
        self.broken = was_broken;
        Ok(())
    }

    fn failure(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::BrokenPipe if self.may_close => Error::OutputClosed,
            _ => self.place.io(error),
        }
    }

    /// Passes the rows so far to a stream's reader. A file still appears only on `finish`.
    pub fn flush(&mut self) -> Result<()> {
        let flushed = match &mut self.encoder {
            Encoder::Delimited(csv) => csv.flush(),
            Encoder::JsonLines(output) | Encoder::JsonArray { output, .. } => output.flush(),
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(..) => Ok(()),
        };
        self.broken |= flushed.is_err();
        flushed.map_err(|error| self.failure(error))
    }

    /// How many cells so far got an apostrophe, so that a spreadsheet will not run them.
    pub fn guarded(&self) -> usize {
        self.guarded.unwrap_or(0)
    }

    /// Completes the output, and puts a file in place.
    pub fn finish(mut self) -> Result<()> {
        if self.broken {
            return Err(self
                .place
                .malformed("the output is incomplete, because a row could not be written"));
        }
        let spent = Encoder::JsonLines(Output::stream(io::sink()));
        let (mut output, end) = match std::mem::replace(&mut self.encoder, spent) {
            Encoder::Delimited(csv) => (
                csv.into_inner()
                    .map_err(|error| self.failure(error.into_error()))?,
                Vec::new(),
            ),
            Encoder::JsonLines(output) => (output, Vec::new()),
            Encoder::JsonArray { output, has_rows } => {
                (output, if has_rows { "\n]\n" } else { "[]\n" }.into())
            }
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(output, sheet) => (output, sheet.into_bytes()?),
        };
        let committed = output.write_all(&end).and_then(|()| output.commit());
        committed.map_err(|error| self.failure(error))
    }
}

fn write_record<'a>(
    csv: &mut csv::Writer<Output>,
    cells: impl Iterator<Item = (&'a str, Kind)>,
    guarded: &mut Option<usize>,
) -> io::Result<()> {
    let field = |(cell, kind): (&'a str, Kind)| -> Cow<'a, [u8]> {
        match guarded {
            Some(count) if formula::needs_guard(cell) => *count += 1,
            None if kind == Kind::Guarded => {}
            _ => return cell.as_bytes().into(),
        }
        format!("'{cell}").into_bytes().into()
    };
    csv.write_record(cells.map(field))
        .map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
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
