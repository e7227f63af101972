//! Fitted models: immutable, and independent of the solver that made them.

pub(crate) mod exemplars;
pub(crate) mod forest;
pub(crate) mod gaussian;
pub(crate) mod kernel;
pub(crate) mod linear;
pub(crate) mod link;
pub(crate) mod neighbours;
mod predict;
pub(crate) mod vote;

pub use forest::Forest;
pub use gaussian::GaussianBayes;
pub use kernel::{Kernel, KernelSvm};
pub use linear::Linear;
pub use link::Link;
pub use neighbours::{Metric, NeighbourWeights, Neighbours};
pub use vote::{Vote, Voting};

use crate::Result;
use crate::dataset::{MAX_CLASSES, Row};
use crate::error::require_model;

/// The score of a class that had no training rows: finite, and below any real score.
pub(crate) const ABSENT_SCORE: f32 = -1e9;

/// A fitted classifier of any kind. Through serde it is saved whole, and checked when it is read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Model {
    /// From the SVMs, logistic regression, naive Bayes and maximum entropy.
    Linear(Linear),
    /// From a random forest or a single tree.
    Forest(Forest),
    /// From a vote.
    Vote(Vote),
    /// From a kernel SVM.
    KernelSvm(KernelSvm),
    /// From Gaussian naive Bayes.
    GaussianBayes(GaussianBayes),
    /// From the k nearest neighbours.
    Neighbours(Neighbours),
}

impl Model {
    /// How many classes it scores.
    pub fn class_count(&self) -> usize {
        match self {
            Self::Linear(model) => model.class_count(),
            Self::Forest(model) => model.class_count,
            Self::Vote(model) => model.members()[0].class_count(),
            Self::KernelSvm(model) => model.class_count,
            Self::GaussianBayes(model) => model.priors.len(),
            Self::Neighbours(model) => model.class_count,
        }
    }

    /// How many columns its training matrix had.
    pub fn feature_count(&self) -> usize {
        match self {
            Self::Linear(model) => model.feature_count(),
            Self::Forest(model) => model.feature_count,
            Self::Vote(model) => model.members()[0].feature_count(),
            Self::KernelSvm(model) => model.exemplars.columns.feature_count(),
            Self::GaussianBayes(model) => model.feature_count(),
            Self::Neighbours(model) => model.exemplars.columns.feature_count(),
        }
    }

    /// Writes one row's score for each class into `out`; the first of the highest is the prediction.
    ///
    /// `columns` are distinct and in any order; those past [`Self::feature_count`] are ignored.
    /// `out` is filled with NaN unless it is [`Self::class_count`] long and there is a value for each
    /// column; [`Self::predict`] and [`Self::probabilities`] give an error instead.
    pub fn scores(&self, columns: &[u32], values: &[f32], out: &mut [f32]) {
        if out.len() != self.class_count() || columns.len() != values.len() {
            return out.fill(f32::NAN);
        }
        let row = Row { columns, values };
        match self {
            Self::Linear(model) => model.scores(columns, values, out),
            Self::Forest(model) => model.scores(row, out),
            Self::Vote(model) => model.scores(row, out),
            Self::KernelSvm(model) => model.scores(row, out),
            Self::GaussianBayes(model) => model.scores(row, out),
            Self::Neighbours(model) => model.scores(row, out),
        }
    }

    /// Turns the output of [`Self::scores`] into probabilities, keeping the best class first.
    pub fn to_probabilities(&self, scores: &mut [f32]) {
        match self {
            Self::Linear(model) => model.link().to_probabilities(scores),
            Self::KernelSvm(_) => Link::Margin.to_probabilities(scores),
            Self::GaussianBayes(_) => Link::Softmax.to_probabilities(scores),
            Self::Forest(_) | Self::Vote(_) | Self::Neighbours(_) => {}
        }
    }
}

fn require_classes(count: usize) -> Result<()> {
    require_model(
        (2..=MAX_CLASSES).contains(&count),
        &format!("it has {count} classes, not 2 to {MAX_CLASSES}"),
    )
}

fn require_finite(name: &str, values: &[f32]) -> Result<()> {
    // Without an early exit, the loop vectorises.
    let finite = values
        .iter()
        .fold(true, |finite, value| finite & value.is_finite());
    require_model(
        finite,
        &format!("`{name}` holds a number that is not finite"),
    )
}
