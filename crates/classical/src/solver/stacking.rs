//! Multinomial logistic regression over other models' scores, pulled toward given coefficients.
//!
//! A model has one factor for all classes, so a hundred rows can fit it. The solver moves the
//! factor's logarithm, so a useless model fades out but is never turned upside down.

use std::ops::ControlFlow;

use mashair_core::log_softmax;

use super::conjugate::{add_scaled, direction, inner, search_line};
use crate::error::require_positive;
use crate::{Error, Result};

const MAX_STEPS: usize = 50;
const MAX_PRODUCTS: usize = 50;
/// A Newton step that promises under this share of the objective ends the fit.
const TOLERANCE: f64 = 1e-6;

/// A class's logit is its bias, plus each model's score for it times that model's factor, plus each
/// signal times its weight.
#[derive(Debug, Clone, PartialEq)]
pub struct Coefficients {
    /// By model; positive.
    pub factors: Vec<f32>,
    /// By class.
    pub bias: Vec<f32>,
    /// At `[signal * classes + class]`.
    pub weights: Vec<f32>,
}

/// How hard each kind of coefficient is pulled toward its start, in rows' worth of evidence: the
/// penalty is half of this times the squared distance, for factors between their logarithms.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pull {
    /// On the models' factors.
    pub factors: f32,
    /// On the biases.
    pub bias: f32,
    /// On the signals' weights.
    pub weights: f32,
}

/// The dense rows that [`Coefficients::refit`] learns from. There may be none.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    /// Each row's class.
    pub labels: Vec<u32>,
    /// How much each row counts.
    pub row_weights: Vec<f32>,
    /// Rows by models by classes. NaN puts a class, other than the row's own, out of the running.
    pub scores: Vec<f32>,
    /// Rows by signals.
    pub signals: Vec<f32>,
}

impl Evidence {
    /// Adds a row, given its class and weight, its scores, and its signals in any number of runs.
    pub fn push(&mut self, (label, weight): (u32, f32), scores: &[f32], signals: &[&[f32]]) {
        self.labels.push(label);
        self.row_weights.push(weight);
        self.scores.extend_from_slice(scores);
        self.signals.extend(signals.iter().copied().flatten());
    }
}

impl Coefficients {
    /// The coefficients that minimise the weighted log loss of `evidence` plus the pull toward these.
    ///
    /// # Errors
    /// If the lengths do not fit together, or a number is out of range.
    pub fn refit(&self, evidence: &Evidence, pull: Pull) -> Result<Self> {
        let fit = Fit::new(self, evidence, pull)?;
        let mut at = fit.start.clone();
        let (mut objective, mut shares) = fit.objective(&at);
        if !objective.is_finite() {
            return Err(Error::Shape(
                "a score, signal or start is not a number".into(),
            ));
        }
        for _ in 0..MAX_STEPS {
            let (downhill, diagonal) = fit.slope(&at, &shares);
            let mut products = 0;
            let bend = |vector: &Vec<f32>, product: &mut Vec<f32>| {
                *product = fit.bend(&at, &shares, vector);
                products += 1;
                Ok(match products {
                    MAX_PRODUCTS => ControlFlow::Break(()),
                    _ => ControlFlow::Continue(()),
                })
            };
            let step = direction(&downhill, &diagonal, || vec![0.0; at.len()], bend)?;
            let promised = inner(&downhill, &step);
            let try_length = |length| {
                let mut next = at.clone();
                add_scaled(&mut next, length as f32, &step);
                let (objective, shares) = fit.objective(&next);
                (objective, (next, shares))
            };
            if promised <= TOLERANCE * objective.max(1.0) {
                break;
            }
            let Some(found) = search_line(objective, promised, try_length) else {
                break;
            };
            (_, objective, (at, shares)) = found;
        }
        let mut factors = fit.with_factors(&at);
        let weights = factors.split_off(fit.models + fit.classes);
        let bias = factors.split_off(fit.models);
        Ok(Self {
            factors,
            bias,
            weights,
        })
    }
}

/// Its vectors hold the factors' logarithms, the biases and the weights, end to end.
struct Fit<'a> {
    evidence: &'a Evidence,
    models: usize,
    classes: usize,
    signals: usize,
    start: Vec<f32>,
    pulls: Vec<f32>,
}

impl<'a> Fit<'a> {
    fn new(start: &Coefficients, evidence: &'a Evidence, pull: Pull) -> Result<Self> {
        let (models, classes) = (start.factors.len(), start.bias.len());
        let (rows, signals) = (evidence.labels.len(), start.weights.len() / classes.max(1));
        let fits = classes > 0
            && start.weights.len() == signals * classes
            && evidence.row_weights.len() == rows
            && evidence.scores.len() == rows * models * classes
            && evidence.signals.len() == rows * signals
            && evidence.labels.iter().all(|&l| (l as usize) < classes)
            && evidence.row_weights.iter().all(|&weight| weight >= 0.0);
        if !fits {
            let problem = "the labels, row weights, scores and signals do not fit the coefficients";
            return Err(Error::Shape(problem.into()));
        }
        let pulls = [
            vec![pull.factors; models],
            vec![pull.bias; classes],
            vec![pull.weights; signals * classes],
        ]
        .concat();
        for &pull in &pulls {
            require_positive("pull", pull.into())?;
        }
        let logs: Vec<f32> = start.factors.iter().map(|factor| factor.ln()).collect();
        Ok(Self {
            evidence,
            models,
            classes,
            signals,
            start: [&logs[..], &start.bias, &start.weights].concat(),
            pulls,
        })
    }

    fn with_factors(&self, at: &[f32]) -> Vec<f32> {
        let mut coefficients = at.to_vec();
        for log in &mut coefficients[..self.models] {
            *log = log.exp();
        }
        coefficients
    }

    /// A row's scores, by model, and its signals after the 1 that the bias multiplies.
    fn row(&self, row: usize) -> (impl Iterator<Item = &[f32]>, impl Iterator<Item = &f32>) {
        let width = self.models * self.classes;
        let scores = self.evidence.scores[row * width..][..width].chunks_exact(self.classes);
        let signals = &self.evidence.signals[row * self.signals..][..self.signals];
        (scores, [&1.0].into_iter().chain(signals))
    }

    /// Every row's logits, which are NaN for a class out of the running.
    fn logits(&self, coefficients: &[f32]) -> Vec<f32> {
        let (factors, weights) = coefficients.split_at(self.models);
        let mut all = vec![0.0; self.evidence.labels.len() * self.classes];
        for (row, logits) in all.chunks_exact_mut(self.classes).enumerate() {
            let (scores, signals) = self.row(row);
            for (scores, &factor) in scores.zip(factors) {
                add_scaled(logits, factor, scores);
            }
            for (&signal, weights) in signals.zip(weights.chunks_exact(self.classes)) {
                add_scaled(logits, signal, weights);
            }
        }
        all
    }

    /// The transpose of [`Self::logits`]: for each coefficient at `at`, the weighted sum over rows
    /// and classes of `by_logit` times `map` of the logit's slope by that coefficient.
    fn gather(&self, at: &[f32], by_logit: &[f32], map: impl Fn(f32) -> f32) -> Vec<f32> {
        let (mut sums, factors) = (vec![0.0; at.len()], self.with_factors(at));
        let (of_factors, of_weights) = sums.split_at_mut(self.models);
        for (row, values) in by_logit.chunks_exact(self.classes).enumerate() {
            let ((scores, signals), weight) = (self.row(row), self.evidence.row_weights[row]);
            for ((sum, scores), factor) in of_factors.iter_mut().zip(scores).zip(&factors) {
                let known = values.iter().zip(scores).filter(|(_, s)| !s.is_nan());
                *sum += f64::from(weight * known.map(|(v, s)| v * map(factor * s)).sum::<f32>());
            }
            for (sums, &signal) in of_weights.chunks_exact_mut(self.classes).zip(signals) {
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum += f64::from(weight * map(signal) * value);
                }
            }
        }
        sums.into_iter().map(|sum| sum as f32).collect()
    }

    /// The objective, and every row's probabilities.
    fn objective(&self, at: &[f32]) -> (f64, Vec<f32>) {
        let pulled = at.iter().zip(&self.start).zip(&self.pulls);
        let penalty = pulled.map(|((at, start), pull)| f64::from(pull * (at - start).powi(2)));
        let mut objective = penalty.sum::<f64>() / 2.0;
        let mut shares = self.logits(&self.with_factors(at));
        for (row, logits) in shares.chunks_exact_mut(self.classes).enumerate() {
            // `max` turns NaN into minus infinity.
            logits
                .iter_mut()
                .for_each(|l| *l = l.max(f32::NEG_INFINITY));
            log_softmax(logits);
            let own = logits[self.evidence.labels[row] as usize];
            objective -= f64::from(self.evidence.row_weights[row] * own);
            logits.iter_mut().for_each(|log| *log = log.exp());
        }
        (objective, shares)
    }

    /// Minus the gradient, and the preconditioner.
    fn slope(&self, at: &[f32], shares: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let mut errors: Vec<f32> = shares.iter().map(|share| -share).collect();
        for (row, &label) in self.evidence.labels.iter().enumerate() {
            errors[row * self.classes + label as usize] += 1.0;
        }
        let spreads: Vec<f32> = shares.iter().map(|share| share * (1.0 - share)).collect();
        let mut downhill = self.gather(at, &errors, |slope| slope);
        let mut diagonal = self.gather(at, &spreads, |slope| slope * slope);
        for (index, pull) in self.pulls.iter().enumerate() {
            downhill[index] -= pull * (at[index] - self.start[index]);
            diagonal[index] += pull;
        }
        (downhill, diagonal)
    }

    /// The Gauss-Newton Hessian times `vector`.
    fn bend(&self, at: &[f32], shares: &[f32], vector: &[f32]) -> Vec<f32> {
        let mut change = vector.to_vec();
        for (change, log) in change.iter_mut().zip(&at[..self.models]) {
            *change *= log.exp();
        }
        let mut moves = self.logits(&change);
        let rows = moves.chunks_exact_mut(self.classes);
        for (moves, shares) in rows.zip(shares.chunks_exact(self.classes)) {
            moves
                .iter_mut()
                .filter(|m| m.is_nan())
                .for_each(|m| *m = 0.0);
            let mean = inner(moves, shares) as f32;
            for (moved, share) in moves.iter_mut().zip(shares) {
                *moved = share * (*moved - mean);
            }
        }
        let mut product = self.gather(at, &moves, |slope| slope);
        for ((product, value), pull) in product.iter_mut().zip(vector).zip(&self.pulls) {
            *product += pull * value;
        }
        product
    }
}
