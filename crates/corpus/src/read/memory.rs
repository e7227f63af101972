//! Rows that a program already holds.

use std::sync::Arc;

use super::{SAMPLE_ROWS, Schema};
use crate::{Place, ReadOptions, Result, Row, Table, limits};

impl Table {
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
}
