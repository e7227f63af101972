//! What the solvers need to know of each loss, for one row at a time.
//!
//! The weights are `sum(dual[row] * row)`. At the optimum a row's duals are minus the slope of
//! its loss, and the duality gap is a sum over rows of how far they are from that.

use std::ops::AddAssign;

use super::entropy::{binary_step, log_sum_exp, sigmoid, softmax_step, softplus, x_log_x};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    SquaredHinge,
    Hinge,
    Logistic,
    /// The only loss that ties a row's lanes together.
    Softmax,
}

/// A sum of rows' losses and of their shares of the duality gap.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub loss: f64,
    pub gap: f64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.loss += other.loss;
        self.gap += other.gap;
    }
}

/// A row's cost in each lane: positive in the lane of its own class, negative in the others.
pub(super) type Costs<'a> = &'a [f32];

impl Loss {
    /// The row's loss, and its share of the gap.
    #[inline]
    pub(super) fn tally(self, costs: Costs, scores: &[f32], duals: &[f32]) -> Tally {
        let mut sum = Tally::default();
        if self == Self::Softmax {
            let cost = f64::from(costs[0].abs());
            sum.loss = cost * log_sum_exp(scores);
            for ((&own, &score), &dual) in costs.iter().zip(scores).zip(duals) {
                let (own, score, dual) =
                    (f64::from(own.max(0.0)), f64::from(score), f64::from(dual));
                sum.loss -= own * score;
                sum.gap += cost * x_log_x((own - dual) / cost) + dual * score;
            }
        } else {
            for ((&cost, &score), &dual) in costs.iter().zip(scores).zip(duals) {
                let margin = f64::from(cost.signum() * score);
                let (cost, dual) = (f64::from(cost.abs()), f64::from(dual.abs()));
                let slack = (1.0 - margin).max(0.0);
                let (loss, conjugate) = match self {
                    Self::SquaredHinge => {
                        (cost * slack * slack, dual * (dual / (4.0 * cost) - 1.0))
                    }
                    Self::Hinge => (cost * slack, -dual),
                    _ => (
                        cost * softplus(-margin),
                        cost * (x_log_x(dual / cost) + x_log_x(1.0 - dual / cost)),
                    ),
                };
                sum.loss += loss;
                sum.gap += conjugate + dual * margin;
            }
        }
        sum.gap += sum.loss;
        sum
    }

    /// Writes the row's best duals, the other rows' being fixed. `norms` is how far each score
    /// moves for a unit of its dual.
    #[inline]
    pub(super) fn step(
        self,
        costs: Costs,
        scores: &[f32],
        norms: &[f32],
        duals: &[f32],
        scratch: &mut Vec<f64>,
        best: &mut [f32],
    ) {
        if self == Self::Softmax {
            return softmax_step(costs, scores, norms[0], duals, scratch, best);
        }
        for (lane, &cost) in costs.iter().enumerate() {
            let (sign, cost, norm) = (cost.signum(), cost.abs(), norms[lane]);
            let (margin, dual) = (sign * scores[lane], duals[lane].abs());
            best[lane] = sign
                * match self {
                    Self::SquaredHinge => {
                        ((dual * norm + 1.0 - margin) / (norm + 0.5 / cost)).max(0.0)
                    }
                    Self::Hinge => {
                        (dual + (1.0 - margin) / norm.max(f32::MIN_POSITIVE)).clamp(0.0, cost)
                    }
                    _ => {
                        cost * binary_step(
                            (dual / cost).into(),
                            margin.into(),
                            f64::from(norm) * f64::from(cost),
                        ) as f32
                    }
                };
        }
    }

    /// Writes minus the loss's slope, and its curvature, by each score. For the softmax the
    /// curvature is `diag(c) - c * c / cost`, and `c` is written. Not for the hinge, which has none.
    pub(super) fn derivatives(
        self,
        costs: Costs,
        scores: &[f32],
        duals: &mut [f32],
        curvatures: &mut [f32],
    ) {
        let total = if self == Self::Softmax {
            log_sum_exp(scores)
        } else {
            0.0
        };
        for (lane, &cost) in costs.iter().enumerate() {
            let margin = cost.signum() * scores[lane];
            (duals[lane], curvatures[lane]) = match self {
                Self::Softmax => {
                    let share = f64::from(cost.abs()) * (f64::from(scores[lane]) - total).exp();
                    ((f64::from(cost.max(0.0)) - share) as f32, share as f32)
                }
                Self::Logistic => {
                    let wrong = sigmoid(-f64::from(margin));
                    (
                        cost * wrong as f32,
                        cost.abs() * (wrong * (1.0 - wrong)) as f32,
                    )
                }
                _ if margin < 1.0 => (2.0 * cost * (1.0 - margin), 2.0 * cost.abs()),
                _ => (0.0, 0.0),
            };
        }
    }
}
