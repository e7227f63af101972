//! Newton's method with conjugate gradients, for smooth losses where dual descent crawls:
//! features of very different sizes, few features, or weak regularisation.

use std::ops::ControlFlow;

use mashair_core::progress::{Progress, report};

use super::conjugate::{add_scaled, direction, inner, search_line};
use super::{Loss, Problem, Solution};
use crate::dataset::Row;
use crate::lanes::Table;
use crate::{Result, WholeRow};

/// The whole diagonal is a poor preconditioner when features outnumber rows, since it spreads the
/// many equal eigenvalues of the penalty. So, as in liblinear, the loss adds only a share of its own.
const DIAGONAL_SHARE: f32 = 0.01;
/// A penalty so stiff that the weight stays at zero.
const FROZEN: f32 = 1e20;
/// A Newton step that promises under this share of the tolerance ends the fit.
const NEGLIGIBLE: f64 = 0.01;

/// Every vector here is a [`Table`] whose last row is the bias.
struct Newton<'a> {
    problem: &'a Problem<'a>,
    /// The penalty's curvature by each weight.
    stiffness: Vec<f32>,
    /// For each row and lane.
    scores: Vec<f32>,
    curvatures: Vec<f32>,
    passes: usize,
}

/// Carries `solution` on until it is within tolerance or has had `max_passes` in all.
pub(super) fn finish(
    problem: &Problem,
    solution: &mut Solution,
    max_passes: usize,
    progress: Progress,
) -> Result<()> {
    let mut newton = Newton::new(problem, solution.passes);
    let (mut weights, mut objective) = newton.start(solution);
    loop {
        let (downhill, diagonal) = newton.slope(&weights);
        let gap = newton.gap(&downhill);
        solution.gap = (gap / (objective - gap).max(f64::MIN_POSITIVE)).min(f64::MAX);
        if solution.gap <= problem.tolerance || newton.passes >= max_passes {
            break;
        }
        let done = solution.gap.ln() / problem.tolerance.ln();
        let bend = |vector: &Table, product: &mut Table| {
            report(progress, done)?;
            newton.bend(vector, product);
            Ok(match newton.passes + 1 < max_passes {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            })
        };
        let direction = direction(&downhill, &diagonal, || zeros(problem), bend)?;
        let promised = inner(&downhill, &direction);
        objective = newton.advance(&mut weights, &direction, objective, promised);
        // With large features, rounding in the slope keeps the gap from closing; by then a whole
        // Newton step promises next to nothing.
        if promised <= NEGLIGIBLE * problem.tolerance * objective && newton.passes < max_passes {
            solution.gap = promised / objective;
            break;
        }
    }
    let (features, bias) = weights.split_at(solution.weights.len());
    solution.weights.copy_from_slice(features);
    if problem.bias.is_some() {
        solution.bias.copy_from_slice(&bias[..problem.width]);
    }
    solution.passes = newton.passes;
    Ok(())
}

impl<'a> Newton<'a> {
    fn new(problem: &'a Problem<'a>, passes: usize) -> Self {
        let cells = problem.training.examples.len() * problem.width;
        let stride = Table::stride_for(problem.width);
        let mut stiffness = match problem.scales {
            Some(scales) => scales
                .iter()
                .map(|scale| scale.recip().min(FROZEN))
                .collect(),
            None => vec![1.0; problem.training.feature_count * stride],
        };
        let on_bias = problem.bias.map_or(FROZEN, |term| term.stiffness as f32);
        stiffness.resize(stiffness.len() + stride, on_bias);
        Self {
            problem,
            stiffness,
            scores: vec![0.0; cells],
            curvatures: vec![0.0; cells],
            passes,
        }
    }

    /// The dual solver's weights, unless zero is better, and their objective.
    fn start(&mut self, solution: &Solution) -> (Table, f64) {
        let at_zero = self.loss(&self.scores);
        let mut weights = zeros(self.problem);
        let given = solution.weights.iter().chain(&solution.bias);
        weights
            .iter_mut()
            .zip(given)
            .for_each(|(weight, given)| *weight = *given);
        let scores = self.all_scores(&weights);
        let objective = self.loss(&scores) + self.penalty(&weights, &weights) / 2.0;
        if objective < at_zero {
            self.scores = scores;
            return (weights, objective);
        }
        (zeros(self.problem), at_zero)
    }

    fn all_scores(&self, weights: &Table) -> Vec<f32> {
        let mut scores = vec![0.0; self.scores.len()];
        let rows = self
            .problem
            .training
            .examples
            .iter()
            .zip(scores.chunks_exact_mut(self.problem.width));
        let mut whole = WholeRow::default();
        for (example, scores) in rows {
            weights.dot_with_bias(self.problem.training.whole(example, &mut whole), scores);
        }
        scores
    }

    fn loss(&self, scores: &[f32]) -> f64 {
        let problem = self.problem;
        let (no_duals, mut room) = (vec![0.0; problem.width], Vec::new());
        let rows = problem
            .training
            .examples
            .iter()
            .zip(scores.chunks_exact(problem.width));
        rows.map(|(example, scores)| {
            problem
                .loss
                .tally(problem.costs(example, &mut room), scores, &no_duals)
                .loss
        })
        .sum()
    }

    fn penalty(&self, a: &Table, b: &Table) -> f64 {
        let terms = a.iter().zip(b.iter()).zip(&self.stiffness);
        terms
            .map(|((a, b), stiffness)| f64::from(a * stiffness) * f64::from(*b))
            .sum()
    }

    /// The duality gap at the duals that the current scores imply.
    fn gap(&self, downhill: &[f32]) -> f64 {
        let term = |(slope, &stiffness): (&f32, &f32)| {
            let firmness = match self.problem.bias {
                Some(term) if stiffness == 0.0 => term.firmness,
                _ => stiffness.into(),
            };
            f64::from(*slope).powi(2) / firmness
        };
        downhill.iter().zip(&self.stiffness).map(term).sum::<f64>() / 2.0
    }

    /// Minus the gradient, and the preconditioner.
    fn slope(&mut self, weights: &Table) -> (Table, Table) {
        let (problem, width) = (self.problem, self.problem.width);
        let (mut downhill, mut diagonal) = (zeros(self.problem), zeros(self.problem));
        let [mut duals, mut bends] = [(); 2].map(|()| vec![0.0; weights.stride()]);
        let (mut squares, mut room, mut whole) = (Vec::new(), Vec::new(), WholeRow::default());
        let lanes = self
            .scores
            .chunks_exact(width)
            .zip(self.curvatures.chunks_exact_mut(width));
        for (example, (scores, curvatures)) in problem.training.examples.iter().zip(lanes) {
            problem.loss.derivatives(
                problem.costs(example, &mut room),
                scores,
                &mut duals,
                curvatures,
            );
            bends[..width].copy_from_slice(curvatures);
            let row = problem.training.whole(example, &mut whole);
            squares.clear();
            squares.extend(row.values.iter().map(|value| value * value));
            downhill.add_with_bias(row, &duals);
            diagonal.add_with_bias(
                Row {
                    values: &squares,
                    ..row
                },
                &bends,
            );
        }
        let cells = downhill.iter_mut().zip(diagonal.iter_mut());
        for ((downhill, diagonal), (weight, stiffness)) in
            cells.zip(weights.iter().zip(&self.stiffness))
        {
            *downhill -= weight * stiffness;
            *diagonal = (DIAGONAL_SHARE * *diagonal + stiffness).max(1e-20);
        }
        self.passes += 1;
        (downhill, diagonal)
    }

    /// Sets `product` to the Hessian times `vector`.
    fn bend(&mut self, vector: &Table, product: &mut Table) {
        let (problem, width) = (self.problem, self.problem.width);
        for ((product, value), stiffness) in
            product.iter_mut().zip(vector.iter()).zip(&self.stiffness)
        {
            *product = value * stiffness;
        }
        let (mut moves, mut room) = (vec![0.0; vector.stride()], Vec::new());
        let mut whole = WholeRow::default();
        for (example, curvatures) in problem
            .training
            .examples
            .iter()
            .zip(self.curvatures.chunks_exact(width))
        {
            if curvatures.iter().all(|&curvature| curvature == 0.0) {
                continue;
            }
            let row = problem.training.whole(example, &mut whole);
            vector.dot_with_bias(row, &mut moves[..width]);
            let mean = match problem.loss {
                Loss::Softmax => {
                    inner(&moves[..width], curvatures) as f32
                        / problem.costs(example, &mut room)[0].abs()
                }
                _ => 0.0,
            };
            moves
                .iter_mut()
                .zip(curvatures)
                .for_each(|(moved, curvature)| *moved = curvature * (*moved - mean));
            product.add_with_bias(row, &moves);
        }
        self.passes += 1;
    }

    /// Moves along `direction` as far as keeps a share of the `promised` fall, and returns the
    /// new objective.
    fn advance(
        &mut self,
        weights: &mut Table,
        direction: &Table,
        objective: f64,
        promised: f64,
    ) -> f64 {
        let moves = self.all_scores(direction);
        let [here, across, ahead] = [
            (&*weights, &*weights),
            (weights, direction),
            (direction, direction),
        ]
        .map(|(a, b)| self.penalty(a, b));
        let try_length = |length: f64| {
            let mut scores = self.scores.clone();
            add_scaled(&mut scores, length as f32, &moves);
            let trial = self.loss(&scores) + here / 2.0 + length * (across + length * ahead / 2.0);
            (trial, scores)
        };
        let Some((length, trial, scores)) = search_line(objective, promised, try_length) else {
            return objective;
        };
        add_scaled(weights, length as f32, direction);
        self.scores = scores;
        trial
    }
}

fn zeros(problem: &Problem) -> Table {
    Table::zeros(problem.training.feature_count + 1, problem.width)
}
