//! Dual coordinate descent (Hsieh et al., 2008), with every class advanced in the same visit.

use mashair_core::in_huge_pages;
use mashair_core::progress::{Progress, report};

use super::loss::Tally;
use super::{Loss, Problem, Solution};
use crate::dataset::Row;
use crate::lanes::{Table, prefetch};
use crate::{Result, WholeRow};

/// The gap seen during a pass lags the true one, so it is checked once it is this near.
const NEAR: f64 = 4.0;
/// Rows set aside are looked at again at least this often.
const CHECK_EVERY: usize = 10;
/// Newton's method takes over unless the gap shrinks this many times between such looks.
const LEAST_SHRINKAGE: f64 = 2.0;

pub(super) struct Descent<'a> {
    problem: &'a Problem<'a>,
    solution: Solution,
    /// For each row and lane.
    duals: Vec<f32>,
    /// Each lane's sum of duals, which the penalty on the bias balances at the optimum.
    dual_sums: Vec<f64>,
    /// For each row and lane when features are scaled by lane; otherwise empty.
    scaled_norms: Vec<f32>,
    /// The rows that the next pass visits.
    active: Vec<u32>,
    /// Twice the weights' penalty, kept up step by step since summing it would cost a pass.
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
            duals: in_huge_pages(vec![0.0; examples.len() * width]),
            dual_sums: vec![0.0; width],
            scaled_norms,
            active: (0..examples.len() as u32).collect(),
            squared_weights: 0.0,
        }
    }

    /// Descends until the gap is within tolerance, Newton's method would do better, or `max_passes`.
    pub fn run(mut self, max_passes: usize, seed: u64, progress: Progress) -> Result<Solution> {
        let tolerance = self.problem.tolerance;
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut bound, mut earlier_gap) = (0.0_f64, LEAST_SHRINKAGE);
        for pass in 1..=max_passes {
            rng.shuffle(&mut self.active);
            self.recentre_bias();
            let seen = self.pass();
            self.solution.passes = pass;
            let seen = self.with_penalties(seen);
            let estimate = seen.gap / bound.max(seen.loss);
            report(progress, estimate.ln() / tolerance.ln())?;
            let is_due = pass % CHECK_EVERY == 0;
            if !(estimate <= NEAR * tolerance || is_due || pass == max_passes) {
                continue;
            }
            let exact = self.check();
            bound = exact.loss - exact.gap;
            // `min` also turns a NaN into "far".
            let gap = (exact.gap / bound.max(f64::MIN_POSITIVE)).min(f64::MAX);
            self.solution.gap = gap;
            let crawls =
                is_due && self.problem.loss != Loss::Hinge && gap * LEAST_SHRINKAGE > earlier_gap;
            if gap <= tolerance || crawls {
                break;
            }
            if is_due {
                earlier_gap = gap;
            }
        }
        Ok(self.solution)
    }

    /// A proximal step that makes up for the bias having moved by less than its full pace.
    fn recentre_bias(&mut self) {
        let Some(term) = self.problem.bias else {
            return;
        };
        for (bias, sum) in self.solution.bias.iter_mut().zip(&self.dual_sums) {
            *bias += (term.pace * (sum - term.stiffness * f64::from(*bias))) as f32;
        }
    }

    /// From the rows' loss and gap to the whole objective and its gap.
    fn with_penalties(&self, mut tally: Tally) -> Tally {
        tally.loss += self.squared_weights / 2.0;
        let Some(term) = self.problem.bias else {
            return tally;
        };
        for (&bias, sum) in self.solution.bias.iter().zip(&self.dual_sums) {
            let pull = term.stiffness * f64::from(bias);
            tally.loss += pull * f64::from(bias) / 2.0;
            tally.gap += (sum - pull).powi(2) / (2.0 * term.firmness);
        }
        tally
    }

    /// Visits each active row once, and tallies the rows as it found them.
    fn pass(&mut self) -> Tally {
        let problem = self.problem;
        let width = problem.width;
        let [mut scores, mut norms, mut best] = [(); 3].map(|()| vec![0.0; width]);
        let (mut steps, mut room) = (vec![0.0; self.solution.weights.stride()], Vec::new());
        let (mut scratch, mut seen, mut kept) = (Vec::new(), Tally::default(), 0);
        let pace = problem.bias.map_or(0.0, |term| term.pace as f32);
        // Each visit's row is made ready during the visit before.
        let [mut whole, mut next_whole] = [(); 2].map(|()| WholeRow::default());
        self.make_ready(0, &mut next_whole);
        for place in 0..self.active.len() {
            let row = self.active[place];
            let example = &problem.training.examples[row as usize];
            std::mem::swap(&mut whole, &mut next_whole);
            let entries = problem
                .training
                .factored
                .map_or(example.row, |_| whole.row());
            score(
                &self.solution.weights,
                &self.solution.bias,
                entries,
                &mut scores,
            );
            self.fetch_ahead(place);
            self.make_ready(place + 1, &mut next_whole);

            let lanes = row as usize * width..(row as usize + 1) * width;
            let (costs, duals) = (
                problem.costs(example, &mut room),
                &mut self.duals[lanes.clone()],
            );
            for (lane, norm) in lanes.zip(&mut norms) {
                *norm = self.scaled_norms.get(lane).unwrap_or(&example.squared_norm) + pace;
            }
            let tally = problem.loss.tally(costs, &scores, duals);
            seen += tally;
            problem
                .loss
                .step(costs, &scores, &norms, duals, &mut scratch, &mut best);
            let mut moved = false;
            for lane in 0..width {
                let (step, bias) = (best[lane] - duals[lane], &mut self.solution.bias[lane]);
                let growth = 2.0 * (scores[lane] - *bias) + step * (norms[lane] - pace);
                self.squared_weights += f64::from(step) * f64::from(growth);
                self.dual_sums[lane] += f64::from(step);
                (steps[lane], duals[lane]) = (step, best[lane]);
                *bias += step * pace;
                moved |= step != 0.0;
            }
            if moved {
                self.solution.weights.add(entries, &steps, problem.scales);
            }
            if moved || !is_settled(costs, &scores, tally) {
                self.active[kept] = row;
                kept += 1;
            }
        }
        self.active.truncate(kept);
        seen
    }

    /// A pass is bound by memory's latency, and its order is random. So each thing that a visit
    /// needs is asked for as soon as the thing that locates it has arrived.
    #[inline]
    fn fetch_ahead(&self, place: usize) {
        let Problem {
            training,
            width,
            scales,
            ..
        } = *self.problem;
        let &[_, _, nearer, near, _, soon, _, later, ..] = &self.active[place..] else {
            return;
        };
        let [nearer, near, soon, later] = [nearer, near, soon, later].map(|row| row as usize);
        prefetch(&training.examples[later..=later]);
        prefetch(&self.duals[later * width..][..width]);
        prefetch(training.examples[soon].row.columns);
        prefetch(training.examples[soon].row.values);
        if scales.is_some() {
            prefetch(&self.scaled_norms[later * width..][..width]);
        }
        if let Some(matrix) = training.factored {
            matrix.prefetch_starts(training.examples[near].row);
            matrix.prefetch_parts(training.examples[nearer].row);
        }
    }

    /// Writes out the row at `place` if it is factored, and asks for its weights.
    #[inline]
    fn make_ready(&self, place: usize, room: &mut WholeRow) {
        let Problem {
            training, scales, ..
        } = *self.problem;
        if let Some(&number) = self.active.get(place) {
            let row = training.whole(&training.examples[number as usize], room);
            self.solution.weights.prefetch(row);
            scales.inspect(|scales| scales.prefetch(row));
        }
    }

    /// The objective and gap at the current weights. Takes back the rows set aside too soon.
    fn check(&mut self) -> Tally {
        let problem = self.problem;
        let (mut scores, mut room) = (vec![0.0; problem.width], Vec::new());
        let mut total = Tally::default();
        let widened = problem
            .training
            .factored
            .map(|matrix| matrix.widen(&self.solution.weights, problem.width));
        let weights = widened.as_ref().unwrap_or(&self.solution.weights);
        self.active.clear();
        let rows = problem
            .training
            .examples
            .iter()
            .zip(self.duals.chunks_exact(problem.width));
        for (row, (example, duals)) in rows.enumerate() {
            score(weights, &self.solution.bias, example.row, &mut scores);
            let costs = problem.costs(example, &mut room);
            let tally = problem.loss.tally(costs, &scores, duals);
            total += tally;
            if !is_settled(costs, &scores, tally) {
                self.active.push(row as u32);
            }
        }
        self.with_penalties(total)
    }
}

#[inline]
fn score(weights: &Table, bias: &[f32], row: Row, out: &mut [f32]) {
    weights.dot(row, |value| value, out);
    out.iter_mut()
        .zip(bias)
        .for_each(|(score, bias)| *score += bias);
}

/// Whether a row is optimal and so far from the hinge's corner that it will likely stay so.
fn is_settled(costs: &[f32], scores: &[f32], tally: Tally) -> bool {
    tally.gap <= 1e-9 * tally.loss
        && costs
            .iter()
            .zip(scores)
            .all(|(cost, score)| (cost.signum() * score - 1.0).abs() > 0.2)
}
