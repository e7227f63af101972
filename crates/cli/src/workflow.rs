//! What the commands of the analyst's workflow share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mashair::corpus::{Format, RowReader, check_destination, write_atomically};
use mashair::report::{Report, Text, html};
use mashair::{Corpus, ReadOptions, Table};

use crate::ui;

/// How a result is shown.
#[derive(clap::Args)]
pub struct Presentation {
    /// Also write a self-contained page with charts
    #[arg(long, value_name = "X.html")]
    pub report: Option<PathBuf>,
    /// Print JSON, with shares as fractions
    #[arg(long)]
    json: bool,
}

impl Presentation {
    /// Writes the report, which may not be one of the `protected` files, and prints the result.
    pub fn show(
        &self,
        result: &(impl Report + serde::Serialize),
        protected: &[PathBuf],
    ) -> Result<()> {
        if let Some(path) = &self.report {
            check_destination(path, protected)?;
            write_atomically(path, html(result).as_bytes())?;
            ui::note(format_args!("wrote {}", path.display()));
        }
        Ok(if self.json {
            ui::print_json(result)
        } else {
            ui::print(Text(result))
        }?)
    }
}

/// Reads all rows, or those with one of `options.labels`. The options come back with a data set's own added.
pub fn read_table(file: &Path, options: &ReadOptions) -> Result<(Table, ReadOptions)> {
    let reader = RowReader::open(file, options)?;
    let options = reader.options().clone();
    let table = reader.into_table()?;
    ui::read_notes(table.notes());
    Ok((keep_labels(table, &options)?, options))
}

/// The rows with one of `options.labels`, or all if it names none.
pub fn keep_labels(table: Table, options: &ReadOptions) -> Result<Table> {
    if options.labels.is_empty() {
        return Ok(table);
    }
    let noted = table.notes().len();
    let table = Corpus::from_table(table, options)?.table().clone();
    ui::read_notes(table.notes().iter().skip(noted));
    Ok(table)
}

/// The entries given on the command line, then the lines of `file`.
pub fn entries(given: &[String], file: Option<&PathBuf>) -> Result<Vec<String>> {
    let mut options = ReadOptions::default();
    (options.format, options.header) = (Some(Format::Lines), Some(false));
    let lines = file.map(|file| Table::read(file, &options)).transpose()?;
    let lines = lines.iter().flat_map(|lines| lines.cells(0));
    let all = given
        .iter()
        .flat_map(|list| list.split([',', '،']))
        .chain(lines)
        .map(str::trim);
    Ok(all
        .filter(|entry| !entry.is_empty())
        .map(str::to_owned)
        .collect())
}

/// Reads a word as the library's settings spell it.
pub fn setting<T: serde::de::DeserializeOwned>(word: &str) -> serde_json::Result<T> {
    serde_json::from_value(word.to_lowercase().into())
}
