//! A source as bare texts, one after another.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::source::file_stream;
use super::window::{Stream, decode};
use crate::limits::RECORD_BYTES;
use crate::{Error, Format, Place, ReadOptions, Result, Row, RowReader};

/// Streams every line of a text file, blank ones too, as soon as it arrives. A table gives the
/// cells of its text column instead: a file whose extension names a table's format, a catalogue
/// name, or any source when the options name a text column or a format.
pub struct TextLines(Source);

enum Source {
    Lines(BufReader<Stream>, Vec<u8>, Place),
    Column(Box<RowReader>, Row, usize),
}

impl TextLines {
    /// Opens a path, `-` for standard input, or a name in the catalogue.
    pub fn open(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = source.as_ref();
        let is_stdin = path == Path::new("-");
        let format = options.format.or_else(|| Format::from_path(path));
        let is_table = format.is_some_and(|format| format != Format::Lines);
        if is_table
            || options.text_column.is_some()
            || !is_stdin && (path.is_dir() || !path.exists())
        {
            let reader = RowReader::open(path, options)?;
            let column = reader.text_column()?;
            return Ok(Self(Source::Column(Box::new(reader), Row::new(), column)));
        }
        let (stream, place): (Stream, _) = match is_stdin {
            true => (Box::new(io::stdin()), Place::named("standard input")),
            false => (file_stream(path)?, Place::of(path)),
        };
        let lines =
            BufReader::with_capacity(128 << 10, decode(stream, options.encoding.as_deref())?);
        Ok(Self(Source::Lines(lines, Vec::new(), place.at(0))))
    }

    /// The next text, or `None` at the end.
    pub fn next_text(&mut self) -> Result<Option<&str>> {
        let (lines, line, place) = match &mut self.0 {
            Source::Column(reader, row, column) => {
                return Ok(reader.read(row)?.then(|| row.cell(*column)));
            }
            Source::Lines(lines, line, place) => (lines, line, place),
        };
        place.line = place.line.map(|line| line + 1);
        line.clear();
        let read = lines.take(RECORD_BYTES as u64 + 1).read_until(b'\n', line);
        match read.map_err(|error| place.io(error))? {
            0 => return Ok(None),
            1..=RECORD_BYTES => {}
            _ => return Err(place.malformed("this line is over the limit of 4 MiB")),
        }
        let text = simdutf8::basic::from_utf8(line).map_err(|_| Error::NotUtf8 {
            place: place.clone(),
        })?;
        Ok(Some(text.trim_end_matches(['\r', '\n'])))
    }

    /// Whether the next text may have to wait for the source, which makes now the time to flush
    /// any output.
    pub fn may_wait(&self) -> bool {
        matches!(&self.0, Source::Lines(lines, ..) if !lines.buffer().contains(&b'\n'))
    }
}
