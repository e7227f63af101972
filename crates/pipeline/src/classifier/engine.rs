//! The learned part of a classifier: tokens to raw scores.

use std::cell::Cell;
use std::sync::Arc;

use mashair_classical::{Linear, Link, Model};
use mashair_features::{Scratch, SelectedColumns, SparseRows};

use crate::Result;
use crate::featurize::{Analysed, Featurizer, Input, Reader};

/// The least probability that counts as a score, since a forest may give a class no vote at all.
const LEAST_PROBABILITY: f32 = 0.005;

#[derive(Clone, Debug)]
pub(crate) enum Engine {
    Classical(Arc<Featurizer>, Arc<Classical>),
    #[cfg(feature = "neural")]
    Neural(Arc<crate::neural::Neural>),
}

/// A model over the columns of a feature matrix.
#[derive(Debug)]
pub(crate) struct Classical {
    pub selection: Option<SelectedColumns>,
    pub model: Model,
}

impl Classical {
    pub fn scores(&self, row: (&[u32], &[f32]), selected: &mut SparseRows, out: &mut [f32]) {
        let (columns, values) = self.selection.as_ref().map_or(row, |selection| {
            selected.clear();
            selection.write(row.0, row.1, selected);
            selected.open_row()
        });
        self.model.scores(columns, values, out);
    }

    pub fn linear(&self) -> Option<&Linear> {
        match &self.model {
            Model::Linear(linear) => Some(linear),
            _ => None,
        }
    }

    /// Puts scores on a scale that a stack can multiply and add.
    pub fn to_logits(&self, scores: &mut [f32]) {
        if self.linear().is_none() {
            self.model.to_probabilities(scores);
            scores
                .iter_mut()
                .for_each(|p| *p = (*p + LEAST_PROBABILITY).ln());
        }
    }
}

/// Buffers that a thread keeps from text to text.
#[derive(Default)]
pub(super) struct Workspace {
    pub analysed: Analysed,
    pub scratch: Scratch,
    row: SparseRows,
    selected: SparseRows,
}

thread_local! {
    // Taken out while in use, since a thread that waits on rayon may start another batch.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Workspace {
    pub fn borrow() -> Box<Self> {
        WORKSPACE.take().unwrap_or_default()
    }

    pub fn give_back(self: Box<Self>) {
        WORKSPACE.set(Some(self));
    }
}

impl Engine {
    /// Scores each input, and tells `observe` its tokens and whether training saw any of them.
    pub fn score(
        &self,
        reader: &Reader,
        inputs: &[Input],
        mut observe: impl FnMut(&Analysed, bool),
    ) -> Result<Vec<f32>> {
        let mut workspace = Workspace::borrow();
        let Workspace {
            analysed,
            scratch,
            row,
            selected,
        } = &mut *workspace;
        let scores = match self {
            Self::Classical(featurizer, classical) => {
                let classes = classical.model.class_count();
                let mut scores = vec![0.0; inputs.len() * classes];
                for (&input, out) in inputs.iter().zip(scores.chunks_mut(classes)) {
                    reader.read(input.text, analysed);
                    observe(analysed, featurizer.write(input, analysed, scratch, row)?);
                    classical.scores(row.open_row(), selected, out);
                }
                scores
            }
            #[cfg(feature = "neural")]
            Self::Neural(neural) => {
                let mut sequences = mashair_neural::Sequences::new();
                for input in inputs {
                    reader.read(input.text, analysed);
                    let known = neural
                        .encoder
                        .encode(analysed.words(), scratch, &mut sequences);
                    observe(analysed, known);
                }
                neural.network.logits(&sequences)?
            }
        };
        workspace.give_back();
        Ok(scores)
    }

    pub fn classical(&self) -> Option<(&Featurizer, &Classical)> {
        match self {
            Self::Classical(featurizer, classical) => Some((featurizer, classical)),
            #[cfg(feature = "neural")]
            Self::Neural(_) => None,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let featurizer = self.classical().into_iter();
        featurizer.flat_map(|(featurizer, _)| featurizer.dense.columns())
    }

    pub fn to_logits(&self, scores: &mut [f32]) {
        if let Some((_, classical)) = self.classical() {
            classical.to_logits(scores);
        }
    }

    pub fn to_probabilities(&self, scores: &mut [f32]) {
        match self.classical() {
            Some((_, classical)) => classical.model.to_probabilities(scores),
            None => Link::Softmax.to_probabilities(scores),
        }
    }
}
