//! What the commands of the analyst's workflow share.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mashair::corpus::{check_destination, write_atomically};
use mashair::report::{Report, Text, html};
use mashair::workflow::{keep_labels, read_list, read_rows};
use mashair::{ReadOptions, Table};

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
    /// Writes the report, and prints `report` or its `result` as JSON.
    pub fn show(&self, result: &impl serde::Serialize, report: &impl Report) -> Result<()> {
        if let Some(path) = &self.report {
            write_atomically(path, html(report).as_bytes())?;
            ui::note(format_args!("wrote {}", path.display()));
        }
        Ok(if self.json {
            ui::print_json(result)
        } else {
            ui::print(Text(report))
        }?)
    }
}

/// Refuses `outputs` that cannot be written, or that are among the `inputs` or each other, before
/// any long work. Standard output is taken by the result.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: &[PathBuf],
) -> Result<()> {
    let mut earlier = Vec::new();
    for output in outputs {
        ensure!(
            output != Path::new("-"),
            "the result goes to standard output, so give other outputs a file"
        );
        check_destination(output, inputs)?;
        let whole = std::path::absolute(output)?;
        ensure!(
            !earlier.contains(&whole),
            "{}: the outputs need different paths",
            output.display()
        );
        check_destination(output, &earlier)?;
        earlier.push(whole);
    }
    Ok(())
}

/// Reads all rows, or those with one of `options.labels`. The options come back with a data set's own added.
pub fn read_table(file: &Path, options: &ReadOptions) -> Result<(Table, ReadOptions)> {
    let (table, options) = read_rows(file, options)?;
    let table = keep_labels(table, &options)?;
    ui::read_notes(table.notes());
    Ok((table, options))
}

/// The entries given on the command line, then the lines of `file`.
pub fn entries(given: &[String], file: Option<&PathBuf>) -> Result<Vec<String>> {
    let given = given
        .iter()
        .flat_map(|list| list.split([',', '،']))
        .map(str::trim);
    let given = given.filter(|entry| !entry.is_empty()).map(str::to_owned);
    Ok(given
        .chain(file.map(read_list).transpose()?.into_iter().flatten())
        .collect())
}

/// Reads a word as the library's settings spell it.
pub fn setting<T: serde::de::DeserializeOwned>(word: &str) -> serde_json::Result<T> {
    serde_json::from_value(word.to_lowercase().into())
}
