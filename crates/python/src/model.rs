//! A classifier.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mashair::workflow::check_model_destination;
use mashair::{Classifier, SecondOpinion};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;

use crate::column::{Column, Text, count_characters};
use crate::error::Result;
use crate::open::{Meter, Opening, Placement, keywords};
use crate::predictions::{Fields, Predictions, fields};
use crate::rows::Rows;
use crate::topics::Topics;
use crate::work::{Watch, briefly, watched};

#[pyclass(frozen, module = "mashair._native")]
pub struct Model {
    pub classifier: Classifier,
    /// Its own if it is a chat model, and those of its second opinions.
    meters: Vec<Arc<Meter>>,
}

impl From<Classifier> for Model {
    fn from(classifier: Classifier) -> Self {
        let meters = Vec::new();
        Self { classifier, meters }
    }
}

impl Model {
    /// The classifier, reporting its way through `rows` texts to `watch`, which can stop it.
    pub fn under(&self, watch: &Arc<Watch>, rows: usize) -> Classifier {
        self.meters.iter().for_each(|meter| meter.report_to(watch));
        let (watch, done) = (watch.clone(), AtomicUsize::new(0));
        self.classifier.clone().watched(move |texts| {
            let done = done.fetch_add(texts, Relaxed) + texts;
            watch.report(done as f64 / rows.max(1) as f64)
        })
    }

    fn changed(&self, classifier: Classifier) -> Self {
        let meters = self.meters.clone();
        Self { classifier, meters }
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn builtin(py: Python) -> PyResult<Self> {
        briefly(py, || Ok(Classifier::builtin().into()))
    }

    #[staticmethod]
    fn open(name: PathBuf, options: &str, progress: &Bound<PyAny>) -> PyResult<Self> {
        watched(progress, |watch| {
            let (opening, meter): (Opening, _) = (keywords(options)?, Arc::default());
            let classifier = opening.open(&name, Arc::clone(&meter), watch)?;
            let meters = Vec::from_iter(classifier.is_remote().then_some(meter));
            Ok(Self { classifier, meters })
        })
    }

    /// A model file does not say that it is the built-in model, whose errors are known.
    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8], placement: &str, was_builtin: bool) -> PyResult<Self> {
        briefly(py, || {
            if was_builtin && Classifier::builtin().to_bytes()? == data {
                return Ok(Classifier::builtin().into());
            }
            let placement: Placement = keywords(placement)?;
            Ok(Classifier::from_bytes_on(data, placement.runtime()?)?.into())
        })
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = briefly(py, || Ok(self.classifier.to_bytes()?))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        briefly(py, || {
            check_model_destination(&path, &[])?;
            Ok(self.classifier.save(&path)?)
        })
    }

    #[getter]
    fn name(&self) -> &str {
        self.classifier.title()
    }

    #[getter]
    fn labels(&self) -> Vec<&String> {
        self.classifier.answers().collect()
    }

    #[getter]
    fn columns(&self) -> Vec<&str> {
        self.classifier.columns().collect()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        Vec::from_iter(self.classifier.notes().iter().map(ToString::to_string))
    }

    #[getter]
    fn is_builtin(&self) -> bool {
        self.classifier.is_builtin()
    }

    #[getter]
    fn asks_chat_model(&self) -> bool {
        !self.meters.is_empty()
    }

    fn usage(&self) -> Result<String> {
        let usage = self.meters.first().map(|meter| meter.usage());
        Ok(serde_json::to_string(&usage)?)
    }

    fn topics(&self) -> Option<Topics> {
        self.classifier.topics().map(Topics)
    }

    fn among(&self, labels: Vec<String>) -> Result<Self> {
        Ok(self.changed(self.classifier.clone().among(&labels)?))
    }

    fn unsure_below(&self, threshold: f32) -> Result<Self> {
        if !(0.0..=1.0).contains(&threshold) {
            Err(mashair::Error::Threshold(threshold))?;
        }
        Ok(self.changed(self.classifier.clone().unsure_below(threshold)))
    }

    fn with_second_opinion(&self, second: &Self, share: f64, below: Option<f32>) -> Result<Self> {
        let mut opinion = SecondOpinion::new(second.classifier.clone()).share(share);
        if let Some(threshold) = below {
            opinion = opinion.below(threshold);
        }
        Ok(Self {
            classifier: self.classifier.clone().with_second_opinion(opinion)?,
            meters: [&*self.meters, &second.meters].concat(),
        })
    }

    fn predict<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        progress: &Bound<PyAny>,
    ) -> PyResult<Fields<'py>> {
        let (py, text) = (text.py(), Text::argument(text)?);
        let prediction = match self.asks_chat_model() {
            false => briefly(py, || Ok(self.classifier.try_predict(&text)?)),
            true => watched(progress, |watch| {
                Ok(self.under(watch, 1).try_predict(&text)?)
            }),
        };
        fields(py, &self.classifier, &prediction?)
    }

    fn predict_batch(
        &self,
        texts: &Bound<PyAny>,
        progress: &Bound<PyAny>,
    ) -> PyResult<Predictions> {
        let column = Column::new(texts, "texts")?;
        watched(progress, |watch| {
            let texts = column.texts();
            let predictions = self.under(watch, texts.len()).try_predict_batch(&texts)?;
            Predictions::of(&self.classifier, &predictions)
        })
    }

    fn predict_rows(&self, rows: &Rows, progress: &Bound<PyAny>) -> PyResult<Predictions> {
        watched(progress, |watch| {
            let model = self.under(watch, rows.table.len());
            Predictions::of(&model, &model.predict_table(&rows.table)?)
        })
    }

    fn explain_batch(&self, texts: &Bound<PyAny>, progress: &Bound<PyAny>) -> PyResult<String> {
        let column = Column::new(texts, "texts")?;
        watched(progress, |watch| {
            let texts = column.texts();
            let model = self.under(watch, texts.len());
            let explain = |text: &&str| {
                let mut explanation = model.explain(text);
                count_characters(
                    text,
                    explanation.words.iter_mut().map(|word| &mut word.span),
                );
                explanation
            };
            let explanations: Vec<_> = texts.par_iter().map(explain).collect();
            Ok(serde_json::to_string(&explanations)?)
        })
    }
}
