//! Newton's method with conjugate gradients, for smooth losses where dual descent crawls:
//! features of very different sizes, few features, or weak regularisation.

use super::{Loss, Problem, Solution};
use crate::Result;
use crate::dataset::Row;
use crate::lanes::Table;
use crate::progress::{Progress, report};

/// Conjugate gradients stop once their last step adds this little to the gain so far.
const FORCING: f64 = 0.1;
/// The whole diagonal is a poor preconditioner when features outnumber rows, since it spreads the
/// many equal eigenvalues of the penalty. So, as in liblinear, the loss adds only a share of its own.
const DIAGONAL_SHARE: f32 = 0.01;
/// A penalty so stiff that the weight stays at zero.
const FROZEN: f32 = 1e20;
/// A Newton step that promises under this share of the tolerance ends the fit.
const NEGLIGIBLE: f64 = 0.01;
const MAX_HALVINGS: i32 = 30;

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
        let gap = newton.gap(downhill.cells());
        solution.gap = (gap / (objective - gap).max(f64::MIN_POSITIVE)).min(f64::MAX);
        if solution.gap <= problem.tolerance || newton.passes >= max_passes {
            break;
        }
        let done = solution.gap.ln() / problem.tolerance.ln();
        let direction =
            newton.direction(&downhill, &diagonal, max_passes, &|| report(progress, done))?;
        let promised = inner(downhill.cells(), direction.cells());
        objective = newton.advance(&mut weights, &direction, objective, promised);
        // With large features, rounding in the slope keeps the gap from closing; by then a whole
        // Newton step promises next to nothing.
        if promised <= NEGLIGIBLE * problem.tolerance * objective && newton.passes < max_passes {
            solution.gap = promised / objective;
            break;
        }
    }
    let (features, bias) = weights.cells().split_at(solution.weights.cells().len());
    solution.weights.cells_mut().copy_from_slice(features);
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
                .cells()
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

    fn zeros(&self) -> Table {
        Table::zeros(self.problem.training.feature_count + 1, self.problem.width)
    }

    /// The dual solver's weights, unless zero is better, and their objective.
    fn start(&mut self, solution: &Solution) -> (Table, f64) {
        let at_zero = self.loss(&self.scores);
        let mut weights = self.zeros();
        let given = solution.weights.cells().iter().chain(&solution.bias);
        weights
            .cells_mut()
            .iter_mut()
            .zip(given)
            .for_each(|(weight, given)| *weight = *given);
        let scores = self.all_scores(&weights);
        let objective = self.loss(&scores) + self.penalty(&weights, &weights) / 2.0;
        if objective < at_zero {
            self.scores = scores;
            return (weights, objective);
        }
        (self.zeros(), at_zero)
    }

    fn all_scores(&self, weights: &Table) -> Vec<f32> {
        let mut scores = vec![0.0; self.scores.len()];
        let rows = self
            .problem
            .training
            .examples
            .iter()
            .zip(scores.chunks_exact_mut(self.problem.width));
        rows.for_each(|(example, scores)| weights.dot_with_bias(example.row, scores));
        scores
    }

    fn loss(&self, scores: &[f32]) -> f64 {
        let problem = self.problem;
        let no_duals = vec![0.0; problem.width];
        let rows = problem
            .training
            .examples
            .iter()
            .zip(scores.chunks_exact(problem.width));
        rows.map(|(example, scores)| {
            problem
                .loss
                .tally(problem.costs(example), scores, &no_duals)
                .loss
        })
        .sum()
    }

    fn penalty(&self, a: &Table, b: &Table) -> f64 {
        let terms = a.cells().iter().zip(b.cells()).zip(&self.stiffness);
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
        let (mut downhill, mut diagonal) = (self.zeros(), self.zeros());
        let [mut duals, mut bends] = [(); 2].map(|()| vec![0.0; weights.stride()]);
        let mut squares = Vec::new();
        let lanes = self
            .scores
            .chunks_exact(width)
            .zip(self.curvatures.chunks_exact_mut(width));
        for (example, (scores, curvatures)) in problem.training.examples.iter().zip(lanes) {
            problem
                .loss
                .derivatives(problem.costs(example), scores, &mut duals, curvatures);
            bends[..width].copy_from_slice(curvatures);
            squares.clear();
            squares.extend(example.row.values.iter().map(|value| value * value));
            downhill.add_with_bias(example.row, &duals);
            diagonal.add_with_bias(
                Row {
                    values: &squares,
                    ..example.row
                },
                &bends,
            );
        }
        let cells = downhill.cells_mut().iter_mut().zip(diagonal.cells_mut());
        for ((downhill, diagonal), (weight, stiffness)) in
            cells.zip(weights.cells().iter().zip(&self.stiffness))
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
        for ((product, value), stiffness) in product
            .cells_mut()
            .iter_mut()
            .zip(vector.cells())
            .zip(&self.stiffness)
        {
            *product = value * stiffness;
        }
        let mut moves = vec![0.0; vector.stride()];
        for (example, curvatures) in problem
            .training
            .examples
            .iter()
            .zip(self.curvatures.chunks_exact(width))
        {
            if curvatures.iter().all(|&curvature| curvature == 0.0) {
                continue;
            }
            vector.dot_with_bias(example.row, &mut moves[..width]);
            let mean = match problem.loss {
                Loss::Softmax => {
                    inner(&moves[..width], curvatures) as f32 / problem.costs(example)[0].abs()
                }
                _ => 0.0,
            };
            moves
                .iter_mut()
                .zip(curvatures)
                .for_each(|(moved, curvature)| *moved = curvature * (*moved - mean));
            product.add_with_bias(example.row, &moves);
        }
        self.passes += 1;
    }

    /// The Newton step, by conjugate gradients .
    fn direction(
        &mut self,
        downhill: &Table,
        diagonal: &Table,
        max_passes: usize,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<Table> {
        let [mut direction, mut search, mut bent] = [(); 3].map(|()| self.zeros());
        let mut residual = downhill.cells().to_vec();
        let mut scaled = vec![0.0; residual.len()];
        let (mut last_size, mut gain) = (f64::INFINITY, 0.0);
        for step in 1.. {
            go_on()?;
            for ((scaled, residual), diagonal) in
                scaled.iter_mut().zip(&residual).zip(diagonal.cells())
            {
                *scaled = residual / diagonal;
            }
            let size = inner(&residual, &scaled);
            let keep = (size / last_size) as f32;
            search
                .cells_mut()
                .iter_mut()
                .zip(&scaled)
                .for_each(|(search, scaled)| *search = scaled + keep * *search);
            self.bend(&search, &mut bent);
            let length = size / inner(search.cells(), bent.cells());
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            add_scaled(direction.cells_mut(), length as f32, search.cells());
            add_scaled(&mut residual, -length as f32, bent.cells());
            (last_size, gain) = (size, gain + length * size);
            if f64::from(step) * length * size <= FORCING * gain || self.passes + 1 >= max_passes {
                break;
            }
        }
        Ok(direction)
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
        for length in (0..MAX_HALVINGS).map(|halvings| 0.5_f64.powi(halvings)) {
            let mut scores = self.scores.clone();
            add_scaled(&mut scores, length as f32, &moves);
            let trial = self.loss(&scores) + here / 2.0 + length * (across + length * ahead / 2.0);
            if trial <= objective - 0.01 * length * promised {
                add_scaled(weights.cells_mut(), length as f32, direction.cells());
                self.scores = scores;
                return trial;
            }
        }
        objective
    }
}

fn add_scaled(to: &mut [f32], factor: f32, from: &[f32]) {
    to.iter_mut()
        .zip(from)
        .for_each(|(to, from)| *to += factor * from);
}

fn inner(a: &[f32], b: &[f32]) -> f64 {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        sums.iter_mut()
            .zip(a.iter().zip(b))
            .for_each(|(sum, pair)| *sum += product(pair));
    }
    sums.into_iter()
        .chain(a_rest.iter().zip(b_rest).map(product))
        .sum()
}
