//! A source as bare texts, one after another.

use std::path::Path;

use super::source::bytes;
use super::window::Window;
use crate::{Format, ReadOptions, Result, Row, RowReader};

/// Streams every line of a text file, blank ones too. A table gives the cells of its text column
/// instead: a file whose extension names a table's format, a catalogue name, or any source when the
/// options name a text column or a format.
pub struct TextLines(Source);

enum Source {
    Lines(Window),
    Column(Box<RowReader>, Row, usize),
}

impl TextLines {
    /// Opens a path, `-` for standard input, or a name in the catalogue.
    pub fn open(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = source.as_ref();
        let format = options.format.or_else(|| Format::from_path(path));
        let is_stream = path == Path::new("-") || (path.exists() && !path.is_dir());
        let is_table =
            options.text_column.is_some() || !matches!(format, None | Some(Format::Lines));
        if is_stream && !is_table {
            let (stream, place, options) = bytes(path, options)?;
            return Ok(Self(Source::Lines(Window::new(stream, place, &options)?)));
        }
        let reader = RowReader::open(path, options)?;
        let column = reader.text_column()?;
        Ok(Self(Source::Column(Box::new(reader), Row::new(), column)))
    }

    /// The next text that has arrived. After `None`, [`wait`](Self::wait) says if more may come.
    pub fn next_text(&mut self) -> Result<Option<&str>> {
        Ok(match &mut self.0 {
            Source::Lines(window) => window.next_line()?.map(|(_, text)| text),
            Source::Column(reader, row, column) => {
                reader.read_arrived(row)?.then(|| row.cell(*column))
            }
        })
    }

    /// Waits for more of a [`live`](ReadOptions::live) stream, or returns `false` at its end.
    pub fn wait(&mut self) -> Result<bool> {
        match &mut self.0 {
            Source::Lines(window) => window.wait(None),
            Source::Column(reader, ..) => reader.source.records.wait(),
        }
    }
}
