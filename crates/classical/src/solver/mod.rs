//! Minimises `|weights|² / 2 + sum(cost * loss)`, the objective of the SVM and logistic regression.
//!
//! A lane is one class's weights, or the only weights of a two-class problem. Solvers stop on the
//! duality gap, which proves how near the objective is to its minimum.

mod bias;
mod conjugate;
mod dual;
mod entropy;
mod loss;
mod newton;
pub(crate) mod stacking;

use std::ops::Range;

use mashair_core::progress::{Progress, Tasks};
use rayon::prelude::*;

use bias::BiasTerm;
pub(crate) use loss::Loss;

use crate::dataset::{Example, Training};
use crate::error::{
    require, require_class_weights, require_positive, require_some, require_tolerance,
};
use crate::lanes::{MAX_LANES, Table};
use crate::{ClassWeights, Error, Fitted, Linear, Link, Model, Result, Warning, WholeRow};

/// A regularised linear fit, as its learner's settings describe it.
pub(crate) struct Solver<'a> {
    pub learner: &'static str,
    pub loss: Loss,
    pub c: f64,
    pub class_weights: &'a ClassWeights,
    pub bias: f64,
    pub tolerance: f64,
    pub max_passes: usize,
}

/// Some lanes of a fit, which are solved together.
pub(crate) struct Problem<'a> {
    training: &'a Training<'a>,
    loss: Loss,
    width: usize,
    /// For each class and lane; see [`loss::Costs`].
    costs: Vec<f32>,
    bias: Option<BiasTerm>,
    /// The square of a factor on each feature in each lane, which the weights then include.
    scales: Option<&'a Table>,
    tolerance: f64,
}

/// The weights of a [`Problem`].
pub(crate) struct Solution {
    pub weights: Table,
    pub bias: Vec<f32>,
    /// The duality gap over the objective.
    gap: f64,
    passes: usize,
}

impl Problem<'_> {
    /// A row's costs: its class's, times its weight, for which `room` is needed.
    #[inline]
    fn costs<'a>(&'a self, example: &Example, room: &'a mut Vec<f32>) -> &'a [f32] {
        let of_class = &self.costs[example.class * self.width..][..self.width];
        if example.weight == 1.0 {
            return of_class;
        }
        room.clear();
        room.extend(of_class.iter().map(|cost| cost * example.weight));
        room
    }
}

impl Solution {
    fn start(problem: &Problem) -> Self {
        Self {
            weights: Table::zeros(problem.training.feature_count, problem.width),
            bias: vec![0.0; problem.width],
            gap: f64::INFINITY,
            passes: 0,
        }
    }
}

impl Solver<'_> {
    pub fn validate(&self) -> Result<()> {
        require_positive("c", self.c)?;
        require(
            self.bias == 0.0 || (1e-6..=1e6).contains(&self.bias),
            "bias",
            "0, or between 1e-6 and 1e6",
            self.bias,
        )?;
        require_tolerance(self.tolerance)?;
        require_some("max_passes", self.max_passes)?;
        require_class_weights(self.class_weights)
    }

    /// Fits with no scaling of the features.
    pub fn fit(&self, training: &Training, seed: u64, progress: Progress) -> Result<Fitted> {
        self.fit_by(training, progress, |lanes, progress| {
            self.solve(training, lanes, None, seed, progress)
        })
    }

    /// Fits by calling `solve` for each group of lanes, given as the classes that they stand for.
    pub fn fit_by(
        &self,
        training: &Training,
        progress: Progress,
        solve: impl Fn(Range<usize>, Progress) -> Result<Solution> + Sync,
    ) -> Result<Fitted> {
        training.require_table(8)?;
        let groups = self.groups(training);
        let tasks = Tasks::new(progress, groups.len());
        let solve = |(part, lanes): (usize, &Range<usize>)| solve(lanes.clone(), &tasks.task(part));
        let solutions: Vec<Solution> = match &groups[..] {
            [only] => vec![solve((0, only))?],
            _ => groups
                .par_iter()
                .enumerate()
                .map(solve)
                .collect::<Result<_>>()?,
        };

        let worst = solutions
            .iter()
            .filter(|part| part.gap > self.tolerance)
            .max_by(|a, b| a.gap.total_cmp(&b.gap));
        let warning = worst.map(|part| Warning::NotConverged {
            learner: self.learner,
            passes: part.passes,
            remaining: part.gap.min(1.0),
            tolerance: self.tolerance,
        });
        let model = Model::Linear(self.assemble(training, &groups, &solutions)?);
        Ok(Fitted {
            model,
            warnings: warning.into_iter().collect(),
        })
    }

    pub fn solve(
        &self,
        training: &Training,
        lanes: Range<usize>,
        scales: Option<&Table>,
        seed: u64,
        progress: Progress,
    ) -> Result<Solution> {
        let problem = self.problem(training, lanes, scales)?;
        let mut solution = dual::Descent::new(&problem).run(self.max_passes, seed, progress)?;
        if solution.gap > self.tolerance && solution.passes < self.max_passes {
            newton::finish(&problem, &mut solution, self.max_passes, progress)?;
        }
        Ok(solution)
    }

    /// The objective at `model`, summed over the lanes, in double precision.
    pub fn objective(&self, training: &Training, model: &Linear) -> Result<f64> {
        if (model.class_count(), model.feature_count())
            != (training.class_count, training.feature_count)
        {
            return Err(Error::Shape(
                "the model has other classes or features than the data".into(),
            ));
        }
        let binary = training.classes.len() == 2;
        let problem = self.problem(training, usize::from(binary)..training.classes.len(), None)?;
        let to_lanes = |by_class: &[f32], lanes: &mut [f32]| match training.classes[..] {
            [first, second] => {
                lanes[0] = (by_class[second] - by_class[first]) / (2.0 * self.binary_share())
            }
            _ => lanes
                .iter_mut()
                .zip(&training.classes)
                .for_each(|(lane, &class)| *lane = by_class[class]),
        };
        let [mut lanes, no_duals] = [(); 2].map(|()| vec![0.0; problem.width]);
        let mut squares = |by_class: &[f32]| {
            to_lanes(by_class, &mut lanes);
            lanes
                .iter()
                .map(|&weight| f64::from(weight).powi(2))
                .sum::<f64>()
        };
        let mut total = model
            .weights()
            .chunks_exact(training.class_count)
            .map(&mut squares)
            .sum::<f64>()
            / 2.0;
        if let Some(term) = problem.bias {
            total += squares(model.bias()) * term.stiffness / 2.0;
        }
        let (mut scores, mut room) = (vec![0.0; training.class_count], Vec::new());
        let mut whole = WholeRow::default();
        for example in &training.examples {
            let row = training.whole(example, &mut whole);
            model.scores(row.columns, row.values, &mut scores);
            to_lanes(&scores, &mut lanes);
            total += problem
                .loss
                .tally(problem.costs(example, &mut room), &lanes, &no_duals)
                .loss;
        }
        Ok(total)
    }

    fn groups(&self, training: &Training) -> Vec<Range<usize>> {
        let classes = training.classes.len();
        let size = if self.loss == Loss::Softmax {
            classes
        } else {
            MAX_LANES
        };
        let first = usize::from(classes == 2);
        (first..classes)
            .step_by(size)
            .map(|start| start..classes.min(start + size))
            .collect()
    }

    fn problem<'a>(
        &self,
        training: &'a Training,
        lanes: Range<usize>,
        scales: Option<&'a Table>,
    ) -> Result<Problem<'a>> {
        let binary = training.classes.len() == 2;
        let mut costs = Vec::new();
        let mut lightest_class = f64::INFINITY;
        for (class, weight) in training
            .class_weights(self.class_weights)?
            .into_iter()
            .enumerate()
        {
            lightest_class = lightest_class.min(self.c * weight * training.class_sizes[class]);
            // As in liblinear, the rows that make up "the rest" of several classes are unweighted.
            let as_rest = if binary || self.loss == Loss::Softmax {
                weight
            } else {
                1.0
            };
            costs.extend(
                lanes
                    .clone()
                    .map(|lane| (self.c * if lane == class { weight } else { -as_rest }) as f32),
            );
        }
        let constant = (self.loss != Loss::Softmax).then_some(self.bias);
        Ok(Problem {
            training,
            loss: if binary && self.loss == Loss::Softmax {
                Loss::Logistic
            } else {
                self.loss
            },
            width: lanes.len(),
            costs,
            bias: (self.bias > 0.0).then(|| BiasTerm::new(training, constant, lightest_class)),
            scales,
            tolerance: self.tolerance,
        })
    }

    /// How much of a two-class problem's one score each class gets, with opposite signs.
    fn binary_share(&self) -> f32 {
        if self.loss == Loss::Softmax { 0.5 } else { 1.0 }
    }

    fn assemble(
        &self,
        training: &Training,
        groups: &[Range<usize>],
        solutions: &[Solution],
    ) -> Result<Linear> {
        let width = training.classes.len();
        let mut weights = Vec::with_capacity(training.feature_count * width + MAX_LANES);
        let mut bias: Vec<f32> = solutions
            .iter()
            .flat_map(|part| part.bias.iter().copied())
            .collect();
        if width == 2 {
            let share = self.binary_share();
            let both = |&score: &f32| [-share * score, share * score];
            weights.extend(solutions[0].weights.iter().flat_map(both));
            bias = both(&bias[0]).into();
        } else {
            weights.resize(training.feature_count * width, 0.0);
            for (lanes, part) in groups.iter().zip(solutions) {
                let solved = part.weights.chunks_exact(part.weights.stride());
                for (to, from) in weights.chunks_exact_mut(width).zip(solved) {
                    to[lanes.clone()].copy_from_slice(&from[..lanes.len()]);
                }
            }
        }
        let link = match self.loss {
            Loss::SquaredHinge | Loss::Hinge => Link::Margin,
            Loss::Logistic => Link::OneVsRest,
            Loss::Softmax => Link::Softmax,
        };
        Linear::fitted(training, weights, bias, link)
    }
}
