//! The k nearest neighbours.

use serde::{Deserialize, Serialize};

use super::exemplars::{Exemplars, Likeness};
use super::require_classes;
use crate::Result;
use crate::dataset::Row;
use crate::error::require_model;

/// How far apart two rows are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The length of their difference.
    #[default]
    Euclidean,
    /// One less the cosine of their angle; an empty row is at 1 from every row.
    Cosine,
}

/// How much each of the nearest rows counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NeighbourWeights {
    /// All alike.
    #[default]
    Uniform,
    /// By one over its distance, so that an exact match decides alone.
    Distance,
}

/// The training rows. A class's score is its share of the `k` nearest; of equally near rows, the
/// earlier are taken.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbours {
    pub(crate) exemplars: Exemplars,
    pub(crate) class_count: usize,
    pub(crate) k: usize,
    pub(crate) metric: Metric,
    pub(crate) weights: NeighbourWeights,
}

impl Neighbours {
    pub(crate) fn validated(self) -> Result<Self> {
        require_classes(self.class_count)?;
        require_model(
            (1..=self.exemplars.labels.len()).contains(&self.k),
            "it keeps fewer rows than its `k`",
        )?;
        Ok(self)
    }

    pub(super) fn scores(&self, row: Row, out: &mut [f32]) {
        let mut ranked: Vec<(f64, usize)> = self
            .exemplars
            .compare(row)
            .map(|pair| self.distance(&pair))
            .zip(0..)
            .collect();
        ranked.select_nth_unstable_by(self.k - 1, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        out.fill(0.0);
        for &(distance, neighbour) in &ranked[..self.k] {
            out[self.exemplars.labels[neighbour] as usize] += match self.weights {
                NeighbourWeights::Uniform => 1.0,
                NeighbourWeights::Distance => distance.clamp(1e-20, 1e30).recip() as f32,
            };
        }
        let total: f32 = out.iter().sum();
        out.iter_mut().for_each(|share| *share /= total);
    }

    fn distance(&self, pair: &Likeness) -> f64 {
        match self.metric {
            Metric::Euclidean => pair.squared_distance().sqrt(),
            Metric::Cosine => {
                1.0 - pair.dot
                    / (pair.own_squared_norm * pair.other_squared_norm)
                        .sqrt()
                        .max(f64::MIN_POSITIVE)
            }
        }
    }
}
