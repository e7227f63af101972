//! Predictions as Arrow columns, which become Python's objects only when asked for.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float32Type;
use arrow_array::{ArrayRef, Float32Array, LargeStringArray, RecordBatch};
use mashair::{Classifier, Prediction};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyList, PyString};

use crate::error::{Result, invalid};

/// The label, confidence, outcome, probabilities and answering model of one prediction.
pub type Fields<'py> = (
    Option<Bound<'py, PyString>>,
    Option<f32>,
    &'static str,
    Bound<'py, PyDict>,
    Option<String>,
);

pub fn fields<'py>(py: Python<'py>, model: &Classifier, one: &Prediction) -> PyResult<Fields<'py>> {
    let probabilities = PyDict::new(py);
    for (label, probability) in one.probabilities() {
        if model.answers().any(|answer| answer == label) {
            probabilities.set_item(label, probability)?;
        }
    }
    let label = one.label().map(|label| PyString::new(py, label));
    let (outcome, by) = (one.outcome().as_str(), one.answered_by().map(Into::into));
    Ok((label, one.confidence(), outcome, probabilities, by))
}

#[pyclass(frozen, module = "mashair._native")]
pub struct Predictions(RecordBatch);

fn strings(cells: impl Iterator<Item = Option<impl AsRef<str>>>) -> ArrayRef {
    Arc::new(LargeStringArray::from_iter(cells))
}

fn numbers(cells: impl Iterator<Item = Option<f32>>) -> ArrayRef {
    Arc::new(Float32Array::from_iter(cells))
}

impl Predictions {
    pub fn of(model: &Classifier, predictions: &[Prediction]) -> Result<Self> {
        let all = || predictions.iter();
        let outcomes = all().map(|one| Some(one.outcome().as_str()));
        let mut columns = vec![
            ("label".to_owned(), strings(all().map(Prediction::label))),
            (
                "confidence".into(),
                numbers(all().map(Prediction::confidence)),
            ),
            ("outcome".into(), strings(outcomes)),
        ];
        for (class, label) in model.labels().iter().enumerate() {
            if !model.is_remote() && model.answers().any(|answer| answer == label) {
                let cells = all().map(|one| Some(one.probabilities().nth(class)?.1));
                columns.push((format!("p_{label}"), numbers(cells)));
            }
        }
        if model.second_model().is_some() {
            let models = strings(all().map(Prediction::answered_by));
            columns.push(("answered_by".into(), models));
        }
        Self::of_columns(columns)
    }

    fn of_columns(columns: impl IntoIterator<Item = (String, ArrayRef)>) -> Result<Self> {
        let nullable = columns.into_iter().map(|(name, cells)| (name, cells, true));
        let batch = RecordBatch::try_from_iter_with_nullable(nullable);
        Ok(Self(batch.map_err(invalid)?))
    }
}

#[pymethods]
impl Predictions {
    /// From lists of cells. `numeric` says which columns hold numbers, as an empty one cannot.
    #[new]
    fn new(columns: &Bound<PyDict>, numeric: Vec<String>) -> PyResult<Self> {
        let mut arrays = Vec::new();
        for (name, cells) in columns {
            let name: String = name.extract()?;
            let array = match numeric.contains(&name) {
                true => numbers(cells.extract::<Vec<_>>()?.into_iter()),
                false => strings(cells.extract::<Vec<Option<String>>>()?.into_iter()),
            };
            arrays.push((name, array));
        }
        Ok(Self::of_columns(arrays)?)
    }

    fn __len__(&self) -> usize {
        self.0.num_rows()
    }

    #[getter]
    fn names(&self) -> Vec<&String> {
        Vec::from_iter(
            self.0
                .schema_ref()
                .fields()
                .iter()
                .map(|field| field.name()),
        )
    }

    /// The cells of a column from `start` to `stop`.
    fn cells<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        start: usize,
        stop: usize,
    ) -> PyResult<Bound<'py, PyList>> {
        let column = self.0.column_by_name(name).ok_or_else(|| invalid(name))?;
        let stop = stop.min(column.len());
        let column = column.slice(start.min(stop), stop.saturating_sub(start));
        if let Some(numbers) = column.as_primitive_opt::<Float32Type>() {
            return PyList::new(py, numbers);
        }
        // There are only a few different strings, so the rows share them.
        let mut known: Vec<(&str, Bound<PyString>)> = Vec::new();
        let mut share = |text| {
            let place = known.iter().position(|(other, _)| *other == text);
            let place = place.unwrap_or_else(|| {
                known.push((text, PyString::new(py, text)));
                known.len() - 1
            });
            known[place].1.clone()
        };
        let cells = column.as_string::<i64>().iter();
        PyList::new(py, cells.map(|cell| cell.map(&mut share)))
    }

    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        crate::arrow::export(py, &self.0)
    }
}
