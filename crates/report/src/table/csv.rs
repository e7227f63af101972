//! Tables as CSV, through the writer that keeps text from becoming a formula.

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender};

use mashair_corpus::{Format, Result, Row, RowWriter, Value};

use super::{Cell, Content, Table};

/// The writer keeps its stream, so the bytes come back through a channel.
struct Collector(Sender<Vec<u8>>);

impl Write for Collector {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn value(cell: &Cell) -> Value<'_> {
    match cell.content {
        Content::Figure(Some(number)) | Content::Detailed(number) => Value::Number(number),
        Content::Missing => Value::Null,
        _ => Value::Text(&cell.text),
    }
}

impl Table {
    /// The table as CSV, with figures unrounded. Text that a spreadsheet would run as a formula
    /// gets a leading apostrophe, and a heading that is taken gets `_2`.
    ///
    /// It fails only for a table with more columns than a spreadsheet has.
    pub fn csv(&self) -> Result<String> {
        let columns = self.written_columns();
        let headings: Vec<&str> = columns
            .iter()
            .map(|&column| &*self.headings[column].text)
            .collect();
        let (sender, chunks) = mpsc::channel();
        let mut writer = RowWriter::to_writer(Collector(sender), Format::Csv, &[], &headings)?;
        for row in &self.rows {
            let values: Vec<Value> = columns.iter().map(|&column| value(&row[column])).collect();
            writer.write(&Row::default(), &values)?;
        }
        writer.finish()?;
        let bytes: Vec<u8> = chunks.try_iter().flatten().collect();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
