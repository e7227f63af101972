//! Topics.

use std::path::PathBuf;

use mashair::Opinion;
use pyo3::prelude::*;

use crate::column::{Column, Text, count_characters};
use crate::error::Failure;
use crate::work::{briefly, in_parts};

/// How many texts are read between looks at Ctrl-C.
const PART: usize = 2_048;

#[pyclass(frozen, module = "mashair._native")]
pub struct Topics(pub mashair::Topics);

fn in_characters(text: &str, mut opinions: Vec<Opinion>) -> Vec<Opinion> {
    count_characters(text, opinions.iter_mut().map(|one| &mut one.span));
    opinions
}

#[pymethods]
impl Topics {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        briefly(py, || Ok(Self(mashair::Topics::open(path)?)))
    }

    #[staticmethod]
    fn from_keywords(py: Python, keywords: &str) -> PyResult<Self> {
        briefly(py, || Ok(Self(mashair::Topics::from_keywords(keywords)?)))
    }

    #[getter]
    fn names(&self) -> Vec<String> {
        self.0.names().to_vec()
    }

    fn find(&self, text: &Bound<PyAny>) -> PyResult<String> {
        let (py, text) = (text.py(), Text::argument(text)?);
        briefly(py, || {
            let opinions = in_characters(&text, self.0.find(&text));
            Ok(serde_json::to_string(&opinions)?)
        })
    }

    fn find_batch(&self, texts: &Bound<PyAny>, progress: &Bound<PyAny>) -> PyResult<String> {
        let column = Column::new(texts, "texts")?;
        let found = in_parts(progress, &column.texts(), PART, |texts| {
            let found = texts.iter().zip(self.0.find_batch(texts));
            Vec::from_iter(found.map(|(text, opinions)| in_characters(text, opinions)))
        })?;
        Ok(serde_json::to_string(&found).map_err(Failure::from)?)
    }
}
