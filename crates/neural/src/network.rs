//! A network with its weights: prediction, storing and rebuilding.

use std::fmt;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::kernel::Matrix;
use crate::layers::embedding::Lookup;
use crate::layers::winograd::KernelCache;
use crate::layers::{Mode, Pass};
use crate::plan::Plan;
use crate::{Error, NetworkConfig, Result, Sequences};

/// A weight's name, shape and row-major values.
pub type Weight = (String, Vec<usize>, Vec<f32>);

const EMBEDDING: &str = "embedding";
/// The numbers that a prediction batch may hold. A larger batch repeats more of its words, and a
/// smaller one stays in cache.
const BATCH_NUMBERS: usize = 8 << 20;
const BATCH_TEXTS: usize = 256;

/// A network that is ready to score texts.
#[derive(Clone)]
pub struct Network {
    pub(crate) plan: Plan,
    pub(crate) table: Vec<f32>,
    pub(crate) weights: Matrix,
    /// One for each layer. Only [`logits`](Self::logits) fills them, after training has ended.
    caches: Vec<KernelCache>,
}

impl Network {
    pub(crate) fn new(plan: Plan, table: Vec<f32>, weights: Matrix) -> Self {
        let caches = vec![KernelCache::default(); plan.layers.len()];
        Self {
            plan,
            table,
            weights,
            caches,
        }
    }

    /// Rebuilds a network from what [`weights`](Self::weights) gave, in any order.
    ///
    /// # Errors
    /// When a setting is out of range, or a weight is missing, extra, misshapen or not finite. All
    /// of that is checked before anything is allocated.
    pub fn from_weights(
        config: &NetworkConfig,
        class_count: usize,
        embedding_rows: usize,
        mut weights: Vec<Weight>,
    ) -> Result<Self> {
        let plan = Plan::new(config, class_count, embedding_rows)?;
        let table = take(
            &mut weights,
            EMBEDDING,
            &[embedding_rows, config.embedding_size],
        )?;
        let parts = plan
            .entries
            .iter()
            .map(|entry| take(&mut weights, &entry.name, &entry.shape));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        if let Some((name, ..)) = weights.pop() {
            let problem = "is repeated, or no part of this network".into();
            return Err(Error::Weight { name, problem });
        }
        let mut weights = Matrix::scratch(1, plan.weight_count);
        for (entry, values) in plan.entries.iter().zip(parts) {
            entry.slot.of_mut(&mut weights).copy_from_slice(&values);
        }
        Ok(Self::new(plan, table, weights))
    }

    /// A copy of every weight, the embedding first.
    pub fn weights(&self) -> Vec<Weight> {
        let shape = vec![self.plan.embedding_rows, self.plan.config.embedding_size];
        let rest = self.plan.entries.iter().map(|entry| {
            (
                entry.name.clone(),
                entry.shape.clone(),
                entry.slot.of(&self.weights).to_vec(),
            )
        });
        std::iter::once((EMBEDDING.into(), shape, self.table.clone()))
            .chain(rest)
            .collect()
    }

    /// The settings that it was made with.
    pub fn config(&self) -> &NetworkConfig {
        &self.plan.config
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.plan.class_count
    }

    /// The rows of the embedding table.
    pub fn embedding_rows(&self) -> usize {
        self.plan.embedding_rows
    }

    /// The class scores before softmax, texts × classes. A text's scores do not depend on the texts
    /// beside it.
    ///
    /// # Errors
    /// When a text names a row outside the table, or its scores are not finite.
    pub fn logits(&self, sequences: &Sequences) -> Result<Vec<f32>> {
        sequences.check(self.plan.embedding_rows)?;
        let texts: Vec<usize> = (0..sequences.len()).collect();
        let logits = self.logits_of(sequences, &texts, &self.caches);
        match logits.iter().position(|logit| !logit.is_finite()) {
            Some(index) => Err(Error::Overflow {
                text: index / self.plan.class_count,
            }),
            None => Ok(logits),
        }
    }

    pub(crate) fn logits_of(
        &self,
        sequences: &Sequences,
        texts: &[usize],
        caches: &[KernelCache],
    ) -> Vec<f32> {
        let Plan { config, layers, .. } = &self.plan;
        let (mut batches, mut met) = (Vec::new(), HashSet::default());
        let (mut start, mut numbers) = (0, 0);
        for (index, &text) in texts.iter().enumerate() {
            let bags = sequences.text(text, config.length);
            let new_bags = bags.iter().filter(|&&bag| met.insert(bag)).count();
            numbers += self.plan.numbers_to_predict(bags.len(), new_bags);
            let end = index + 1;
            if numbers >= BATCH_NUMBERS || end - start == BATCH_TEXTS || end == texts.len() {
                batches.push(&texts[start..end]);
                (start, numbers) = (end, 0);
                met.clear();
            }
        }
        let score = |batch: &[usize]| {
            let lookup = Lookup::new(config, sequences, batch, Mode::Predict);
            Pass::predicting(&self.weights, caches).forward(layers, &lookup, &self.table)
        };
        batches
            .into_par_iter()
            .map(score)
            .collect::<Vec<_>>()
            .concat()
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network")
            .field("config", self.config())
            .field("class_count", &self.class_count())
            .field("embedding_rows", &self.embedding_rows())
            .finish_non_exhaustive()
    }
}

/// Removes a weight from `weights` and checks it.
fn take(weights: &mut Vec<Weight>, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
    let fail = |problem: String| {
        Err(Error::Weight {
            name: name.into(),
            problem,
        })
    };
    let Some(index) = weights.iter().position(|weight| weight.0 == name) else {
        return fail("is missing".into());
    };
    let (_, found, values) = weights.swap_remove(index);
    if found != shape {
        fail(format!(
            "has shape {found:?}, but this network needs {shape:?}"
        ))
    } else if values.len() != shape.iter().product::<usize>() {
        fail(format!(
            "has {} values, which do not fill its shape {shape:?}",
            values.len()
        ))
    } else if !all_finite(&values) {
        fail("holds NaN or infinity".into())
    } else if name.ends_with(".variance") && values.iter().any(|&value| value < 0.0) {
        fail("holds a negative variance".into())
    } else {
        Ok(values)
    }
}

pub(crate) fn all_finite(values: &[f32]) -> bool {
    // With no early exit, the loop vectorises.
    values
        .iter()
        .fold(true, |finite, value| finite & value.is_finite())
}
