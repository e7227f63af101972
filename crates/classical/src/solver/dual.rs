//! Dual coordinate descent (Hsieh et al., 2008), with every class advanced in the same visit.

use super::loss::Tally;
use super::{Loss, Problem, Solution};
use crate::Result;
use crate::progress::{Progress, report};

/// The gap seen during a pass lags the true one, so it is checked once it is this near.
const NEAR: f64 = 8.0;
/// Rows set aside are looked at again at least this often.
const CHECK_EVERY: usize = 10;
/// Newton's method takes over unless the gap shrinks this many times between such looks.
const LEAST_SHRINKAGE: f64 = 3.0;

pub(super) struct Descent<'a> {
    problem: &'a Problem<'a>,
    solution: Solution,
    /// For each row and lane.
    duals: Vec<f32>,
    /// For each row and lane when features are scaled by lane; otherwise empty.
    scaled_norms: Vec<f32>,
    /// The rows that the next pass visits.
    active: Vec<u32>,
    /// Twice the penalty, kept up step by step since summing the weights would cost a pass.
    squared_weights: f64,
}

impl<'a> Descent<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let (examples, width) = (&problem.training.examples, problem.width);
        let mut scaled_norms = Vec::new();
        if let Some(scales) = problem.scales {
            scaled_norms.resize(examples.len() * width, 0.0);
            for (example, norms) in examples.iter().zip(scaled_norms.chunks_exact_mut(width)) {
                scales.dot(example.row, |value| value * value, norms);
            }
        }
        Self {
            problem,
            solution: Solution::start(problem),
            duals: vec![0.0; examples.len() * width],
            scaled_norms,
            active: (0..examples.len() as u32).collect(),
            squared_weights: 0.0,
        }
    }

    pub fn into_solution(self) -> Solution {
        self.solution
    }

    /// Descends until the gap is within tolerance, Newton's method would do better, or `max_passes`.
    pub fn run(&mut self, max_passes: usize, seed: u64, progress: Progress) -> Result<()> {
        let tolerance = self.problem.tolerance;
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut bound, mut earlier_gap) = (0.0_f64, LEAST_SHRINKAGE);
        for pass in 1..=max_passes {
            rng.shuffle(&mut self.active);
            let seen = self.pass();
            self.solution.passes = pass;
            let estimate = seen.gap / bound.max(seen.loss + self.squared_weights / 2.0);
            report(progress, estimate.ln() / tolerance.ln())?;
            if estimate <= NEAR * tolerance || pass % CHECK_EVERY == 0 || pass == max_passes {
                let exact = self.check();
                bound = exact.loss + self.squared_weights / 2.0 - exact.gap;
                let [gap, on_bias] = [exact.gap, self.bias_shortfall()]
                    .map(|part| part / bound.max(f64::MIN_POSITIVE));
                self.solution.gap = gap + on_bias;
                if gap + on_bias <= tolerance || (gap <= tolerance && on_bias > tolerance / 2.0) {
                    break;
                }
                if pass % CHECK_EVERY == 0 && self.problem.loss != Loss::Hinge {
                    if gap * LEAST_SHRINKAGE > earlier_gap {
                        break;
                    }
                    earlier_gap = gap;
                }
            }
        }
        Ok(())
    }

    /// Dual descent always regularises the bias. This is about the most that freeing it would gain.
    fn bias_shortfall(&self) -> f64 {
        let Some(firmness) = self.problem.bias_firmness else {
            return 0.0;
        };
        let stiffness = f64::from(self.problem.bias).powi(-2);
        let squares: f64 = self
            .solution
            .bias
            .iter()
            .map(|&bias| f64::from(bias).powi(2))
            .sum();
        stiffness * squares / 2.0 * (1.0 + stiffness / firmness)
    }

    /// Visits each active row once, and tallies the rows as it found them.
    fn pass(&mut self) -> Tally {
        let Self {
            problem,
            solution,
            duals,
            scaled_norms,
            active,
            squared_weights,
        } = self;
        let width = problem.width;
        let [mut scores, mut norms, mut best] = [(); 3].map(|()| vec![0.0; width]);
        let mut steps = vec![0.0; solution.weights.stride()];
        let mut scratch = Vec::new();
        let mut seen = Tally::default();
        let bias_norm = problem.bias * problem.bias;
        active.retain(|&row| {
            let example = &problem.training.examples[row as usize];
            let lanes = row as usize * width..(row as usize + 1) * width;
            let (costs, duals) = (problem.costs(example), &mut duals[lanes.clone()]);
            for (lane, norm) in lanes.zip(&mut norms) {
                *norm = scaled_norms.get(lane).unwrap_or(&example.squared_norm) + bias_norm;
            }
            solution.scores(example.row, &mut scores);
            let tally = problem.loss.tally(costs, &scores, duals);
            seen.loss += tally.loss;
            seen.gap += tally.gap;
            problem
                .loss
                .step(costs, &scores, &norms, duals, &mut scratch, &mut best);
            let mut moved = false;
            for lane in 0..width {
                let step = best[lane] - duals[lane];
                (steps[lane], duals[lane]) = (step, best[lane]);
                solution.bias[lane] += step * bias_norm;
                *squared_weights +=
                    f64::from(step) * f64::from(2.0 * scores[lane] + step * norms[lane]);
                moved |= step != 0.0;
            }
            if moved {
                solution.weights.add(example.row, &steps, problem.scales);
            }
            moved || !is_settled(costs, &scores, tally)
        });
        seen
    }

    /// Tallies every row at the current weights, and takes back those set aside too soon.
    fn check(&mut self) -> Tally {
        let problem = self.problem;
        let mut scores = vec![0.0; problem.width];
        let mut total = Tally::default();
        self.active.clear();
        let rows = problem
            .training
            .examples
            .iter()
            .zip(self.duals.chunks_exact(problem.width));
        for (row, (example, duals)) in rows.enumerate() {
            self.solution.scores(example.row, &mut scores);
            let costs = problem.costs(example);
            let tally = problem.loss.tally(costs, &scores, duals);
            total.loss += tally.loss;
            total.gap += tally.gap;
            if !is_settled(costs, &scores, tally) {
                self.active.push(row as u32);
            }
        }
        total
    }
}

/// Whether a row is optimal and so far from the hinge's corner that it will likely stay so.
fn is_settled(costs: &[f32], scores: &[f32], tally: Tally) -> bool {
    tally.gap <= 1e-9 * tally.loss
        && costs
            .iter()
            .zip(scores)
            .all(|(cost, score)| (cost.signum() * score - 1.0).abs() > 0.2)
}
