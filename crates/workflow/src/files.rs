//! The files of a job.

use std::path::{Path, PathBuf};

use mashair_corpus::{Corpus, Format, Place, ReadOptions, RowReader, Table, check_destination};
use mashair_pipeline::Classifier;

use crate::{Error, Result};

/// All the rows of `source`, and `options` with a data set's own added.
pub fn read_rows(source: impl AsRef<Path>, options: &ReadOptions) -> Result<(Table, ReadOptions)> {
    let reader = RowReader::open(source, options)?;
    let options = reader.options().clone();
    Ok((reader.into_table()?, options))
}

/// The rows with one of `options.labels`, or all if it names none.
pub fn keep_labels(table: Table, options: &ReadOptions) -> Result<Table> {
    if options.labels.is_empty() {
        return Ok(table);
    }
    Ok(Corpus::from_table(table, options)?.table().clone())
}

/// The lines of a file that holds a list, such as of names, without the blank ones.
pub fn read_list(source: impl AsRef<Path>) -> Result<Vec<String>> {
    let mut options = ReadOptions::default();
    (options.format, options.header) = (Some(Format::Lines), Some(false));
    let table = Table::read(source, &options)?;
    let entries = table
        .cells(0)
        .map(str::trim)
        .filter(|line| !line.is_empty());
    Ok(entries.map(str::to_owned).collect())
}

/// Refuses, before any training, a `path` that a model cannot be saved at: one of the `inputs`, or
/// any other file that holds something and is not a model.
pub fn check_model_destination(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    check_destination(path, inputs)?;
    let is_taken = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() > 0);
    if is_taken && !Classifier::is_saved_at(path) {
        return Err(Error::NotAModel {
            place: Place::of(path),
        });
    }
    Ok(())
}
