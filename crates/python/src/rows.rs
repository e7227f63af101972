//! Files and data frames as tables.

use std::path::PathBuf;

use mashair::corpus::{LabelMap, Labels, Note};
use mashair::workflow::read_rows;
use mashair::{Corpus, ReadOptions, Table};
use pyo3::prelude::*;

use crate::column::Column;
use crate::error::{Result, invalid, sentence};
use crate::open::keywords;
use crate::work::briefly;

#[pyclass(frozen, module = "mashair._native")]
pub struct Rows {
    pub table: Table,
    pub options: ReadOptions,
}

#[pymethods]
impl Rows {
    #[staticmethod]
    fn read(py: Python, source: PathBuf, options: &str) -> PyResult<Self> {
        briefly(py, || {
            let (table, options) = read_rows(source, &keywords(options)?)?;
            Ok(Self { table, options })
        })
    }

    #[staticmethod]
    fn of(py: Python, columns: Vec<(String, Bound<PyAny>)>, options: &str) -> PyResult<Self> {
        let convert = |(name, cells): &(String, _)| Column::new(cells, name);
        let cells = columns.iter().map(convert).collect::<PyResult<Vec<_>>>()?;
        let names = Vec::from_iter(columns.into_iter().map(|(name, _)| name));
        briefly(py, || {
            let columns = Vec::from_iter(cells.iter().map(Column::texts));
            let count = columns.first().map_or(0, Vec::len);
            if let Some(odd) = columns.iter().position(|cells| cells.len() != count) {
                let (first, other, found) = (&names[0], &names[odd], columns[odd].len());
                Err(invalid(format_args!(
                    "there are {count} values of `{first}`, but {found} of `{other}`"
                )))?;
            }
            let rows = (0..count).map(|row| columns.iter().map(move |cells| cells[row]));
            let options = keywords(options)?;
            let table = Table::from_rows("the data", names, rows, &options)?;
            Ok(Self { table, options })
        })
    }
}

impl Rows {
    /// The labelled rows, whose labels are spelled as the `known` ones where they match.
    pub fn corpus(&self, known: &[String]) -> Result<Corpus> {
        let mut options = self.options.clone();
        options.known_labels = known.to_vec();
        Ok(Corpus::from_table(self.table.clone(), &options)?)
    }
}

/// The notes that deserve a warning, which taking the label from a column `label` does not.
pub fn notes(table: &Table) -> Vec<String> {
    let is_news =
        |note: &&Note| !matches!(note, Note::Column(role, name) if role.to_string() == *name);
    table.notes().iter().filter(is_news).map(sentence).collect()
}

/// The name that a model would give each of these labels, or `None` where it counts as missing.
#[pyfunction]
pub fn label_names(labels: &Bound<PyAny>) -> Result<Vec<Option<String>>> {
    let labels = Labels::read(Column::new(labels, "y")?.texts(), &LabelMap::default())?;
    Ok(labels.names().map(|name| name.map(Into::into)).collect())
}
