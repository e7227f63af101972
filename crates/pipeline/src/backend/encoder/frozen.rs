//! An encoder left as it is, under logistic regression.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;
use mashair_classical::ndarray::Array2;
use mashair_classical::{Dataset, Learner, Linear, Link, Model};
use mashair_core::Interner;
use mashair_core::progress::report;
use mashair_encoder::Encoder;

use super::{EncoderSettings, Loaded};
use crate::backend::{Arrays, Runtime, Saved, TrainingRows};
use crate::{Error, Progress, Result};

/// The texts between two reports of progress.
const CHUNK_TEXTS: usize = 256;

/// A corpus under each base. Encoding learns nothing, so all folds and recipes share it.
#[derive(Default)]
pub(crate) struct Encodings(Mutex<Vec<(PathBuf, Runtime, Arc<Encoded>)>>);

pub(super) struct Encoded {
    pub loaded: Arc<Loaded>,
    texts: Interner,
    /// Distinct texts by the encoder's width.
    vectors: Vec<f32>,
}

impl Encodings {
    pub(super) fn of(
        &self,
        settings: &EncoderSettings,
        rows: &TrainingRows,
        progress: Progress,
    ) -> Result<Arc<Encoded>> {
        // Not held while encoding, where this thread may take up another fit.
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let runtime = rows.recipe.runtime;
        if let Some((.., known)) = all()
            .iter()
            .find(|(base, on, _)| *base == settings.base && *on == runtime)
        {
            return Ok(known.clone());
        }
        let loaded = Loaded::new(settings.open_base()?.without_head(), runtime)?;
        let texts: Interner = rows.corpus.texts().collect();
        let (distinct, mut vectors) = (Vec::from_iter(texts.words().iter()), Vec::new());
        for (at, chunk) in distinct.chunks(CHUNK_TEXTS).enumerate() {
            report(progress, (at * CHUNK_TEXTS) as f64 / distinct.len() as f64)?;
            vectors.extend(loaded.encoder.embed(chunk)?);
        }
        let encoded = Arc::new(Encoded {
            loaded,
            texts,
            vectors,
        });
        all().push((settings.base.clone(), runtime, encoded.clone()));
        Ok(encoded)
    }
}

impl Encoded {
    fn get(&self, text: &str) -> Option<&[f32]> {
        let width = self.loaded.checkpoint.width();
        Some(&self.vectors[self.texts.id(text)? as usize * width..][..width])
    }
}

pub(super) struct Head {
    /// What gives each number of a vector a mean of zero, and the vector a length of about one.
    means: Vec<f32>,
    scales: Vec<f32>,
    linear: Linear,
    /// The vectors of the corpus, for as long as its folds are being scored.
    known: Weak<Encoded>,
}

impl Head {
    pub fn fit(
        learner: &Learner,
        encoded: &Arc<Encoded>,
        rows: &TrainingRows,
        progress: Progress,
    ) -> Result<Self> {
        let vectors = Vec::from_iter(
            rows.texts()
                .into_iter()
                .filter_map(|text| encoded.get(text)),
        );
        let shape = (vectors.len(), encoded.loaded.checkpoint.width());
        let mut matrix = Array2::from_shape_fn(shape, |(row, column)| vectors[row][column]);
        let (mut means, mut scales) = (Vec::new(), Vec::new());
        for mut column in matrix.columns_mut() {
            let mean = column.mean().unwrap_or(0.0);
            let scale = 1.0 / (column.std(0.0).max(1e-6) * (shape.1 as f32).sqrt());
            column.mapv_inplace(|value| (value - mean) * scale);
            means.push(mean);
            scales.push(scale);
        }
        let labels = rows.labels();
        let data = Dataset::new(&matrix, &labels, rows.classes().len());
        let Model::Linear(linear) = learner.fit(&data, rows.recipe.seed, progress)?.model else {
            return Err(Error::BadAnswer("a regression that is not linear"));
        };
        let known = Arc::downgrade(encoded);
        Ok(Self {
            means,
            scales,
            linear,
            known,
        })
    }

    /// Texts by classes.
    pub fn scores(&self, encoder: &Encoder, texts: &[&str]) -> Result<Vec<f32>> {
        let (known, width) = (self.known.upgrade(), self.means.len());
        let known = |text: &str| known.as_ref()?.get(text);
        let new = Vec::from_iter(texts.iter().copied().filter(|text| known(text).is_none()));
        let vectors = encoder.embed(&new)?;
        let new: HashMap<&str, &[f32]> = new.into_iter().zip(vectors.chunks(width)).collect();
        let (columns, classes) = (Vec::from_iter(0..width as u32), self.linear.class_count());
        let mut scores = vec![0.0; texts.len() * classes];
        for (&text, scores) in texts.iter().zip(scores.chunks_mut(classes)) {
            let vector = known(text).unwrap_or_else(|| new[text]).iter();
            let standard = vector.zip(&self.means).zip(&self.scales);
            let standard =
                Vec::from_iter(standard.map(|((value, mean), scale)| (value - mean) * scale));
            self.linear.scores(&columns, &standard, scores);
        }
        Ok(scores)
    }

    pub fn store<'a>(&'a self, out: &mut Arrays<'a>) {
        out.floats("head.means", &self.means);
        out.floats("head.scales", &self.scales);
        out.floats("head.weights", self.linear.weights());
        out.floats("head.bias", self.linear.bias());
    }

    pub fn load(saved: &Saved, width: usize) -> Result<Self> {
        let floats = |name| saved.floats(&format!("head.{name}"));
        let (means, scales) = (floats("means")?, floats("scales")?);
        let linear = Linear::new(floats("weights")?, floats("bias")?, Link::Softmax)?;
        if [means.len(), scales.len(), linear.feature_count()] != [width; 3]
            || linear.class_count() != saved.class_count()
        {
            return Err(Error::damaged(
                "its head does not match its encoder and labels",
            ));
        }
        let known = Weak::new();
        Ok(Self {
            means,
            scales,
            linear,
            known,
        })
    }
}
