//! What the commands of the analyst's workflow share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mashair::corpus::{Format, RowReader};
use mashair::{Corpus, ReadOptions, Table};

use crate::ui;

/// Reads all rows, or those with one of `options.labels`. The options come back with a data set's own added.
pub fn read_table(file: &Path, options: &ReadOptions) -> Result<(Table, ReadOptions)> {
    let reader = RowReader::open(file, options)?;
    let options = reader.options().clone();
    let mut table = reader.into_table()?;
    if !options.labels.is_empty() {
        table = Corpus::from_table(table, &options)?.table().clone();
    }
    ui::notes(table.notes());
    Ok((table, options))
}

/// The entries given on the command line, then the lines of `file`.
pub fn entries(given: &[String], file: Option<&PathBuf>) -> Result<Vec<String>> {
    let options = ReadOptions {
        format: Some(Format::Lines),
        header: Some(false),
        ..ReadOptions::default()
    };
    let lines = file.map(|file| Table::read(file, &options)).transpose()?;
    let lines = lines.iter().flat_map(|lines| lines.cells(0));
    let all = given.iter().map(String::as_str).chain(lines).map(str::trim);
    Ok(all
        .filter(|entry| !entry.is_empty())
        .map(str::to_owned)
        .collect())
}

/// Reads a word as the library's settings spell it.
pub fn setting<T: serde::de::DeserializeOwned>(word: &str) -> serde_json::Result<T> {
    serde_json::from_value(word.to_lowercase().into())
}
