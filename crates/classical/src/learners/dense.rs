//! The settings of the learners for dense input. They parse in every build.

use serde::{Deserialize, Serialize};

use crate::error::{
    require, require_class_weights, require_positive, require_some, require_tolerance,
};
use crate::models::kernel::MAX_DEGREE;
use crate::{ClassWeights, Kernel, Metric, NeighbourWeights, Result};

const MEMORY_LIMIT_MB: u64 = 2000;

/// An SVM with an RBF or polynomial kernel for each pair of classes, fitted by linfa-svm.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct KernelSvmSettings {
    /// How rows are compared.
    pub kernel: Kernel,
    /// The cost of training errors. Default 1.
    #[serde(alias = "C")]
    pub c: f64,
    /// The kernel's scale. Default: one over the number of features times the variance of all values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gamma: Option<f64>,
    /// The polynomial's degree. Default 3.
    pub degree: u32,
    /// The polynomial's constant. Default 0.
    pub coef0: f64,
    /// A factor on `c` for each class.
    pub class_weights: ClassWeights,
    /// The largest violation of optimality that is let stand. Default 0.001.
    pub tolerance: f64,
    /// A fit that needs more megabytes than this is refused. Default 2,000.
    pub memory_limit_mb: u64,
}

/// Logistic regression by L-BFGS, each class against the rest with an unregularised bias,
/// fitted by linfa-logistic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DenseLogisticSettings {
    /// The cost of training errors. Default 1.
    #[serde(alias = "C")]
    pub c: f64,
    /// Stops once the mean gradient over the rows is this small. Default 0.0001.
    pub tolerance: f64,
    /// The most iterations. Default 1,000.
    pub max_passes: usize,
    /// A fit that needs more megabytes than this is refused. Default 2,000.
    pub memory_limit_mb: u64,
}

/// Gaussian naive Bayes, fitted by linfa-bayes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GaussianBayesSettings {
    /// This share of the largest feature's variance is added to every variance. Default 1e-9.
    pub smoothing: f64,
    /// A fit that needs more megabytes than this is refused. Default 2,000.
    pub memory_limit_mb: u64,
}

/// The k nearest neighbours.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct KnnSettings {
    /// How many neighbours; at most the number of training rows. Default 5.
    pub k: usize,
    /// How far apart two rows are.
    pub metric: Metric,
    /// How much each neighbour counts.
    pub weights: NeighbourWeights,
    /// A fit that needs more megabytes than this is refused. Default 2,000.
    pub memory_limit_mb: u64,
}

/// One decision tree, fitted by smartcore.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TreeSettings {
    /// What a split lowers.
    pub criterion: Impurity,
    /// The most tests on a path from the root. Default none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf. Default 1.
    pub min_leaf: usize,
    /// A fit that needs more megabytes than this is refused. Default 2,000.
    pub memory_limit_mb: u64,
}

/// A decision tree's measure of how mixed a node's classes are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Impurity {
    /// The chance that two of its rows differ in class.
    #[default]
    Gini,
    /// The entropy of its classes.
    Entropy,
}

impl Default for KernelSvmSettings {
    fn default() -> Self {
        Self {
            kernel: Kernel::Rbf,
            c: 1.0,
            gamma: None,
            degree: 3,
            coef0: 0.0,
            class_weights: ClassWeights::None,
            tolerance: 1e-3,
            memory_limit_mb: MEMORY_LIMIT_MB,
        }
    }
}

impl Default for DenseLogisticSettings {
    fn default() -> Self {
        Self {
            c: 1.0,
            tolerance: 1e-4,
            max_passes: 1000,
            memory_limit_mb: MEMORY_LIMIT_MB,
        }
    }
}

impl Default for GaussianBayesSettings {
    fn default() -> Self {
        Self {
            smoothing: 1e-9,
            memory_limit_mb: MEMORY_LIMIT_MB,
        }
    }
}

impl Default for KnnSettings {
    fn default() -> Self {
        Self {
            k: 5,
            metric: Metric::default(),
            weights: NeighbourWeights::default(),
            memory_limit_mb: MEMORY_LIMIT_MB,
        }
    }
}

impl Default for TreeSettings {
    fn default() -> Self {
        Self {
            criterion: Impurity::Gini,
            max_depth: None,
            min_leaf: 1,
            memory_limit_mb: MEMORY_LIMIT_MB,
        }
    }
}

impl KernelSvmSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_positive("c", self.c)?;
        require_positive("gamma", self.gamma.unwrap_or(1.0))?;
        require(
            (1..=MAX_DEGREE).contains(&self.degree),
            "degree",
            &format!("between 1 and {MAX_DEGREE}"),
            self.degree,
        )?;
        require(
            (0.0..=1e6).contains(&self.coef0),
            "coef0",
            "between 0 and 1e6",
            self.coef0,
        )?;
        require_tolerance(self.tolerance)?;
        require_class_weights(&self.class_weights)
    }
}

impl DenseLogisticSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_positive("c", self.c)?;
        require_tolerance(self.tolerance)?;
        require_some("max_passes", self.max_passes)
    }
}

impl GaussianBayesSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_positive("smoothing", self.smoothing)
    }
}

impl KnnSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_some("k", self.k)
    }
}

impl TreeSettings {
    pub(super) fn validate(&self) -> Result<()> {
        require_some("max_depth", self.max_depth.unwrap_or(1))?;
        require_some("min_leaf", self.min_leaf)
    }
}
