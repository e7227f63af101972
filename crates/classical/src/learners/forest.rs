//! The random forest.

use mashair_core::progress::{Tasks, report};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::columns::Columns;
use crate::dataset::Training;
use crate::error::{require, require_class_weights, require_some};
use crate::forest::Plan;
use crate::{ClassWeights, Forest, Progress, Result};

const MAX_TREES: usize = 100_000;

/// A random forest of Gini trees, with scikit-learn's defaults.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ForestSettings {
    /// How many trees. Default 100.
    pub trees: usize,
    /// How many features each split chooses among.
    pub max_features: MaxFeatures,
    /// The most tests on a path from the root. Default none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_depth: Option<usize>,
    /// The fewest distinct rows in a leaf. Default 1.
    pub min_leaf: usize,
    /// Whether each tree gets its own sample of the rows, with replacement. Default true.
    pub bootstrap: bool,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

/// How many features a split chooses among: `"sqrt"`, `"log2"`, `"all"` or a count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "\"sqrt\", \"log2\", \"all\" or a whole number"
)]
pub enum MaxFeatures {
    /// The square root of the number of features.
    #[default]
    Sqrt,
    /// Its logarithm to base 2.
    Log2,
    /// Every feature.
    All,
    /// This many, or all if there are fewer.
    #[serde(untagged)]
    Count(usize),
}

impl Default for ForestSettings {
    fn default() -> Self {
        Self {
            trees: 100,
            max_features: MaxFeatures::Sqrt,
            max_depth: None,
            min_leaf: 1,
            bootstrap: true,
            class_weights: ClassWeights::None,
        }
    }
}

impl ForestSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require(
            (1..=MAX_TREES).contains(&self.trees),
            "trees",
            &format!("between 1 and {MAX_TREES}"),
            self.trees,
        )?;
        require(
            self.max_features != MaxFeatures::Count(0),
            "max_features",
            "at least 1",
            0,
        )?;
        require_some("max_depth", self.max_depth.unwrap_or(1))?;
        require_some("min_leaf", self.min_leaf)?;
        require_class_weights(&self.class_weights)
    }

    pub(super) fn fit(&self, training: &Training, seed: u64, progress: Progress) -> Result<Forest> {
        let features = training.feature_count;
        training.require_per_feature(32)?;
        let plan = Plan {
            training,
            class_weights: training.class_weights(&self.class_weights)?,
            columns: Columns::new(
                training.examples.iter().map(|example| example.row),
                features,
            ),
            features_per_split: match self.max_features {
                MaxFeatures::Sqrt => features.isqrt(),
                MaxFeatures::Log2 => features.ilog2() as usize,
                MaxFeatures::All => features,
                MaxFeatures::Count(count) => count,
            }
            .clamp(1, features),
            max_depth: self.max_depth.unwrap_or(usize::MAX),
            min_leaf: self.min_leaf.try_into().unwrap_or(u32::MAX),
            bootstrap: self.bootstrap,
        };
        let mut rng = fastrand::Rng::with_seed(seed);
        let seeds: Vec<u64> = (0..self.trees).map(|_| rng.u64(..)).collect();
        let tasks = Tasks::new(progress, self.trees);
        let trees = seeds
            .into_par_iter()
            .with_max_len(1)
            .enumerate()
            .map(|(part, seed)| {
                let tree = plan.grow(seed);
                report(&tasks.task(part), 1.0)?;
                Ok(tree)
            });
        Forest::new(
            trees.collect::<Result<_>>()?,
            training.class_count,
            features,
        )
    }
}
