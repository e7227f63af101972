//! A classical model in the model file.

use std::sync::Arc;

use mashair_classical::{Array, Header, Model};
use mashair_features::{SelectedColumns, WordVectors};
use serde::{Deserialize, Serialize};

use super::{Classical, KIND, Scorer};
use crate::backend::{Arrays, Backend, Saved, Stored};
use crate::featurize::{DenseFeatures, Featurizer, StoredExtra, Vectors, WithTokens};
use crate::{Error, Result};

const VECTORS: &str = "vectors.values";
const SELECTION: &str = "selection";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    extra: Vec<StoredExtra>,
    selection: bool,
    #[serde(default)]
    least_known: f32,
    model: Header,
}

pub(super) fn store<'a>(classical: &'a Classical, out: &mut Arrays<'a>) -> Result<Stored> {
    let (
        Featurizer {
            ngrams,
            dense,
            readable,
        },
        scorer,
    ) = (&*classical.featurizer, &classical.scorer);
    let vectors = dense.vectors.as_ref().map(|Vectors { table, aravec }| {
        let words = table.interner().words();
        let shape = vec![words.len(), table.dimensions()];
        out.shaped(VECTORS, shape, table.values());
        (words, *aravec)
    });
    if let Some(selection) = &scorer.selection {
        out.numbers(SELECTION, selection.kept());
    }
    let stored = scorer.model.to_stored();
    for (name, array) in stored.arrays {
        match array {
            Array::F32(values) => out.floats(&format!("model.{name}"), values),
            Array::U32(values) => out.numbers(&format!("model.{name}"), values),
        }
    }
    let settings = Settings {
        extra: dense.extra.iter().map(|e| e.stored.clone()).collect(),
        selection: scorer.selection.is_some(),
        least_known: readable.least,
        model: stored.header,
    };
    let all = WithTokens::store(&classical.reader, ngrams, vectors, settings, out);
    Stored::new(KIND, &all)
}

pub(super) fn load(saved: &Saved) -> Result<Arc<dyn Backend>> {
    let (tokens, settings) = WithTokens::<Settings>::load(saved)?;
    let vectors = tokens.vectors.map(|(words, aravec)| {
        let dimensions = saved.shape(VECTORS)?.pop().unwrap_or(0);
        let table = WordVectors::from_parts(&words, saved.floats(VECTORS)?, dimensions)?;
        Ok::<_, Error>(Vectors { table, aravec })
    });
    let dense = DenseFeatures {
        vectors: vectors.transpose()?,
        extra: settings.extra.into_iter().map(Into::into).collect(),
    };
    let featurizer = Featurizer::new(tokens.ngrams, dense, settings.least_known);
    let kept = settings.selection.then(|| saved.numbers(SELECTION));
    let kept = kept.transpose()?;
    let width = kept.as_ref().map_or(featurizer.width(), Vec::len);
    let selection = kept.map(|kept| SelectedColumns::new(kept, featurizer.width()));
    let array = |short: &str| {
        let name = format!("model.{short}");
        let numbers = saved.numbers(&name).map(Array::U32);
        let array = numbers.or_else(|_| saved.floats(&name).map(Array::F32))?;
        Ok((short.to_owned(), array))
    };
    let arrays = saved.names("model.").into_iter().map(array);
    let model = Model::from_stored(mashair_classical::Stored {
        header: settings.model,
        arrays: arrays.collect::<Result<_>>()?,
    })?;
    if (model.feature_count(), model.class_count()) != (width, saved.class_count()) {
        let problem = "its weights do not match its features and labels";
        return Err(Error::damaged(problem));
    }
    let selection = selection.transpose()?;
    Ok(Arc::new(Classical {
        reader: tokens.reader,
        featurizer: Arc::new(featurizer),
        scorer: Scorer { selection, model },
    }))
}
