//! How the solvers treat the bias.

use crate::dataset::Training;

/// The bias's pace on many rows, as a share of their mean squared norm.
const LEAST_PACE: f64 = 0.03;
/// On few rows the share is this over their number, so that a pass still moves the bias enough.
const PACE_ROWS: f64 = 50.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct BiasTerm {
    /// The curvature of its penalty; zero if it is not regularised.
    pub stiffness: f64,
    /// A low estimate of the objective's curvature by it, which turns its slope into a gap.
    pub firmness: f64,
    /// How far it moves for a unit of a dual. Every row shares the bias, so at the full pace of a
    /// constant feature each visit jolts all the other rows, which costs passes.
    pub pace: f64,
}

impl BiasTerm {
    /// `constant` is the value of the constant feature, if the bias is regularised as its weight.
    /// `lightest_class` is the least sum of costs over a class's rows.
    pub fn new(training: &Training, constant: Option<f64>, lightest_class: f64) -> Self {
        let rows = training.examples.len() as f64;
        let norm = training
            .examples
            .iter()
            .map(|example| f64::from(example.squared_norm))
            .sum::<f64>()
            / rows;
        // The loss of the lightest class resists the bias, unless the weights can cheaply undo it.
        let resistance = lightest_class / 4.0;
        let pace = (norm * LEAST_PACE.max(PACE_ROWS / rows).min(1.0)).max(resistance.recip());
        match constant.map(|constant| constant * constant) {
            Some(square) => Self {
                stiffness: square.recip(),
                firmness: square.recip(),
                pace: pace.min(square),
            },
            None => Self {
                stiffness: 0.0,
                firmness: resistance.min(norm.recip()),
                pace,
            },
        }
    }
}
