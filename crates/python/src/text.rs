//! Normalising, tokenising and stemming.

use std::borrow::Cow;

use mashair::text::{self, Tokens};
use mashair::{AnalyzerConfig, Recipe};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use rayon::prelude::*;

use crate::column::{Column, Text, count_characters};
use crate::error::Result;
use crate::open::{choice, keywords};
use crate::work::in_parts;

/// How many texts are read between looks at Ctrl-C.
const PART: usize = 32_768;

/// A preset with JSON pairs of dotted keys and values applied, as a recipe's are.
fn config(preset: &str, settings: &str) -> Result<AnalyzerConfig> {
    let preset = AnalyzerConfig::preset(choice("preset", preset)?);
    let mut recipe = Recipe::named("svm")?.with_analyzer(preset);
    for (key, value) in keywords::<Vec<(String, serde_json::Value)>>(settings)? {
        recipe = recipe.with(&format!("analyzer.{key}"), value)?;
    }
    Ok(recipe.analyzer)
}

/// Does `work` on each text that is not missing, in parallel.
fn on_each<'a, T: Send>(
    column: &'a Column,
    progress: &Bound<PyAny>,
    work: impl Fn(&mut Tokens, &'a str) -> T + Sync,
) -> PyResult<Vec<Option<T>>> {
    in_parts(progress, &column.cells(), PART, |cells| {
        let cells = cells.par_iter().with_min_len(256);
        let each = |buffer: &mut Tokens, cell: &Option<&'a str>| Some(work(buffer, (*cell)?));
        cells.map_init(Tokens::default, each).collect()
    })
}

#[pyclass(frozen, module = "mashair._native")]
pub struct Analyzer {
    analyzer: text::Analyzer,
    normalizer: text::Normalizer,
}

#[pymethods]
impl Analyzer {
    #[new]
    fn new(preset: &str, settings: &str) -> Result<Self> {
        let config = config(preset, settings)?;
        Ok(Self {
            analyzer: text::Analyzer::new(&config)?,
            normalizer: text::Normalizer::new(&config.normalize),
        })
    }

    fn normalize<'py>(&self, text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        let normal = |own: Text| PyString::new(text.py(), &self.normalizer.normalize(&own));
        Text::argument(text).map(normal)
    }

    fn normalize_batch<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        progress: &Bound<PyAny>,
    ) -> PyResult<Bound<'py, PyList>> {
        let column = Column::new(texts, "texts")?;
        let normal: Vec<Option<Cow<str>>> =
            on_each(&column, progress, |_, text| self.normalizer.normalize(text))?;
        PyList::new(texts.py(), normal)
    }

    fn tokenize<'py>(&self, text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let tokens = self.analyzer.tokens(&Text::argument(text)?);
        PyList::new(text.py(), Vec::from_iter(tokens.iter().map(|one| one.text)))
    }

    /// Each token's text, kind and span, as JSON.
    fn analyze(&self, text: &Bound<PyAny>) -> Result<String> {
        let text = Text::argument(text)?;
        let tokens = self.analyzer.tokens(&text);
        let mut tokens = Vec::from_iter(tokens.iter());
        count_characters(&text, tokens.iter_mut().map(|one| &mut one.span));
        let fields = tokens.into_iter().map(|one| (one.text, one.kind, one.span));
        Ok(serde_json::to_string(&Vec::from_iter(fields))?)
    }

    fn tokenize_batch<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        progress: &Bound<PyAny>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (py, column) = (texts.py(), Column::new(texts, "texts")?);
        // No token holds a space, so one string a text is enough.
        let joined = on_each(&column, progress, |tokens, text| {
            self.analyzer.analyze(text, tokens);
            tokens.to_string()
        })?;
        let lists = PyList::empty(py);
        for line in joined {
            py.check_signals()?;
            let tokens = line.as_deref().map(|line| line.split_terminator(' '));
            lists.append(tokens.map(Vec::from_iter))?;
        }
        Ok(lists)
    }
}
