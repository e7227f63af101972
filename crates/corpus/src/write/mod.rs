//! Rows out, in a form that is safe to open.

pub(crate) mod formula;
mod objects;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use mashair_core::output::{Output, parent};

use crate::names::UniqueNames;
use crate::row::Kind;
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
    /// With what goes before the next row: a bracket, and then commas.
    JsonArray(Output, char),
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
        let place = match to_stdout {
            true => Place::named("standard output"),
            false => Place::of(path),
        };
        check_destination(path, inputs)?;
        let extension = path.extension();
        let is_plain = extension.is_none_or(|own| own.eq_ignore_ascii_case("txt"));
        let format = format.or(Format::from_path(path));
        let Some(format) = format.or(is_plain.then_some(Format::Csv)) else {
            return Err(unwritable(&place));
        };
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
            if is_json {
                let taken = columns.iter_mut().filter(|own| *own == name);
                taken.for_each(|taken| taken.clone_from(moved));
                columns.push(name.clone());
            } else {
                columns.push(names.claim(name));
            }
        }
        let mut guarded = guards.then_some(0);
        let encoder = match format {
            Format::JsonLines => Encoder::JsonLines(output),
            Format::Json => Encoder::JsonArray(output, '['),
            _ if columns.len() > limits::COLUMNS => return Err(place.too_many_columns()),
            Format::Csv | Format::Tsv => {
                let mut style = csv::WriterBuilder::new();
                style.delimiter(if format == Format::Csv { b',' } else { b'\t' });
                // This quotes semicolons too: Excel splits on its locale's delimiter.
                style.comment(Some(b';'));
                // Excel needs the byte-order mark to read UTF-8; the next program in a pipe does not.
                if matches!(output, Output::Staged(..)) {
                    write!(output, "\u{feff}").map_err(|error| place.io(error))?;
                    style.terminator(csv::Terminator::CRLF);
                }
                let mut csv = Box::new(style.from_writer(output));
                let names = columns.iter().map(|name| (name.as_str(), Kind::Text));
                write_record(&mut csv, names, &mut guarded).map_err(failure(&place, true))?;
                Encoder::Delimited(csv)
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
        Ok(Self {
            encoder,
            place,
            columns,
            added,
            guarded,
            may_close: true,
            broken: false,
        })
    }

    /// The names of all the columns, as they are written.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Writes `row`, then the `added` cells.
    pub fn write(&mut self, row: &Row, added: &[Value<'_>]) -> Result<()> {
        let cell = |column: usize| row.cells.typed(column);
        self.write_cells(row.cells.len(), cell, &row.json, added)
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
            let place = &self.place;
            let problem = format!("{place}: a row needs {own} cells and {more} added ones");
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
            let new = new.map(|at| (&self.columns[at], cell(at)));
            objects::write(output, object, &self.added, new)
        };
        let cells = (0..own + more).map(cell);
        let written = match &mut self.encoder {
            Encoder::Delimited(csv) => write_record(csv, cells, &mut self.guarded),
            Encoder::JsonLines(output) => write_object(output).and_then(|()| writeln!(output)),
            Encoder::JsonArray(output, before) => {
                writeln!(output, "{}", std::mem::replace(before, ','))
                    .and_then(|()| write_object(output))
            }
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(_, sheet) => Ok(sheet.write(cells)?),
        };
        written.map_err(failure(&self.place, self.may_close))?;
        self.broken = was_broken;
        Ok(())
    }

    /// Passes the rows so far to a stream's reader. A file still appears only on `finish`.
    pub fn flush(&mut self) -> Result<()> {
        let flushed = match &mut self.encoder {
            Encoder::Delimited(csv) => csv.flush(),
            Encoder::JsonLines(output) | Encoder::JsonArray(output, _) => output.flush(),
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(..) => Ok(()),
        };
        self.broken |= flushed.is_err();
        flushed.map_err(failure(&self.place, self.may_close))
    }

    /// How many cells so far got an apostrophe, so that a spreadsheet will not run them.
    pub fn guarded(&self) -> usize {
        self.guarded.unwrap_or(0)
    }

    /// Completes the output, and puts a file in place.
    pub fn finish(self) -> Result<()> {
        if self.broken {
            let problem = "the output is incomplete, because a row could not be written";
            return Err(self.place.malformed(problem));
        }
        let committed = match self.encoder {
            Encoder::Delimited(csv) => match csv.into_inner() {
                Ok(output) => output.commit(b""),
                Err(error) => Err(error.into_error()),
            },
            Encoder::JsonLines(output) => output.commit(b""),
            Encoder::JsonArray(output, '[') => output.commit(b"[]\n"),
            Encoder::JsonArray(output, _) => output.commit(b"\n]\n"),
            #[cfg(feature = "xlsx")]
            Encoder::Xlsx(output, sheet) => output.commit(&sheet.into_bytes()?),
        };
        committed.map_err(failure(&self.place, self.may_close))
    }
}

/// Fails if writing to `destination`, a path or `-`, would change one of `inputs` or has no folder
/// to go in. Call it before long work.
pub fn check_destination(destination: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<()> {
    let (mut path, mut place) = (destination.as_ref(), Place::of(destination.as_ref()));
    if path == Path::new("-") {
        (path, place) = (Path::new("/dev/stdout"), Place::named("standard output"));
    } else {
        fs::metadata(parent(path)).map_err(|error| place.io(error))?;
    }
    let folder = fs::canonicalize(parent(path)).unwrap_or_default();
    let touches = |input: &PathBuf| match input.is_file() && path.is_file() {
        true => same_file::is_same_file(input, path).unwrap_or(false),
        false => fs::canonicalize(input).is_ok_and(|input| folder.starts_with(input)),
    };
    match inputs.iter().any(touches) {
        true => Err(Error::WouldOverwrite { place }),
        false => Ok(()),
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

fn failure(place: &Place, may_close: bool) -> impl Fn(io::Error) -> Error {
    move |error| match error.kind() {
        io::ErrorKind::BrokenPipe if may_close => Error::OutputClosed,
        _ => place.io(error),
    }
}

fn unwritable(place: &Place) -> Error {
    let problem = format!("{place}: rows can be written as .csv, .tsv, .xlsx, .jsonl or .json");
    Error::InvalidOption(problem)
}

impl fmt::Debug for RowWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowWriter")
            .field("place", &self.place)
            .finish_non_exhaustive()
    }
}
