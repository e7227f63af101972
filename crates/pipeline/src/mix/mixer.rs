//! A small logistic regression over models' scores and outside signals.
//!
//! A member has one factor for all classes, so a hundred rows can fit it, and that factor is
//! `exp` of its parameter, so a useless member fades out but is never turned upside down.

use std::collections::VecDeque;

use super::Mix;

/// The pull of every parameter towards its start, in rows' worth of evidence.
const PRIOR_STRENGTH: f64 = 1.0;
/// More rows would hardly change a handful of parameters.
const MOST_ROWS: usize = 50_000;
const MOST_STEPS: usize = 60;
const REMEMBERED_STEPS: usize = 12;

#[derive(Default)]
pub(crate) struct Evidence {
    labels: Vec<u32>,
    /// Rows by members by classes. NaN is a class out of the running.
    scores: Vec<f32>,
    signals: Vec<f32>,
}

impl Evidence {
    pub fn push(&mut self, label: u32, scores: &[f32], signals: &[&[f32]]) {
        self.labels.push(label);
        self.scores.extend_from_slice(scores);
        self.signals.extend(signals.iter().copied().flatten());
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }
}

pub(crate) struct Mixer {
    pub classes: usize,
    pub members: usize,
    pub balanced: bool,
    /// The signals' weights before any row is seen, laid out as [`Mix::weights`].
    pub start: Vec<f32>,
}

impl Mixer {
    pub fn new(classes: usize, members: usize, signals: usize, balanced: bool) -> Self {
        Self {
            classes,
            members,
            balanced,
            start: vec![0.0; signals * classes],
        }
    }

    /// Gives each member's share, and the mix of their weighted sum.
    pub fn fit(&self, mut evidence: Evidence) -> (Vec<f32>, Mix) {
        let spreads = self.standardise(&mut evidence.scores);
        let mut start = vec![-(self.members as f64).ln(); self.members];
        start.resize(self.members + self.classes, 0.0);
        start.extend(self.start.iter().map(|&weight| f64::from(weight)));
        let row_weights = self.class_weights(&evidence.labels);
        let fitted = minimise(start.clone(), |at, gradient| {
            let mut loss = self.log_loss(&evidence, &row_weights, at, gradient);
            for ((gradient, at), start) in gradient.iter_mut().zip(at).zip(&start) {
                *gradient += PRIOR_STRENGTH * (at - start);
                loss += 0.5 * PRIOR_STRENGTH * (at - start).powi(2);
            }
            loss
        });
        let fitted: Vec<f32> = fitted.into_iter().map(|value| value as f32).collect();
        let factors = || {
            fitted
                .iter()
                .zip(&spreads)
                .map(|(log, spread)| log.exp() / spread)
        };
        let (bias, weights) = fitted[self.members..].split_at(self.classes);
        let mix = Mix {
            scale: factors().sum(),
            bias: bias.to_vec(),
            weights: weights.to_vec(),
        };
        (factors().map(|factor| factor / mix.scale).collect(), mix)
    }

    /// Centres each row of scores and scales each member's to unit spread, which it returns.
    fn standardise(&self, scores: &mut [f32]) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.members];
        for (row, member) in scores
            .chunks_mut(self.classes)
            .zip((0..self.members).cycle())
        {
            let known = || row.iter().filter(|score| !score.is_nan());
            let count = known().count() as f32;
            let mean = known().sum::<f32>() / count;
            sums[member].0 += known().map(|s| f64::from(s - mean).powi(2)).sum::<f64>();
            sums[member].1 += f64::from(count);
            row.iter_mut().for_each(|score| *score -= mean);
        }
        let spread = |&(squares, count): &(f64, f64)| {
            if squares > 1e-12 * count {
                (squares / count).sqrt() as f32
            } else {
                1.0
            }
        };
        let spreads: Vec<f32> = sums.iter().map(spread).collect();
        for (row, spread) in scores.chunks_mut(self.classes).zip(spreads.iter().cycle()) {
            row.iter_mut().for_each(|score| *score /= spread);
        }
        spreads
    }

    fn class_weights(&self, labels: &[u32]) -> Vec<f32> {
        let mut sizes = vec![0.0; self.classes];
        labels
            .iter()
            .for_each(|&label| sizes[label as usize] += 1.0);
        let even = labels.len() as f32 / self.classes as f32;
        let weight = |size: f32| {
            if self.balanced {
                even / size.max(1.0)
            } else {
                1.0
            }
        };
        sizes.into_iter().map(weight).collect()
    }

    /// The loss at `parameters` (log factors, biases, signal weights), and its gradient.
    fn log_loss(
        &self,
        evidence: &Evidence,
        class_weights: &[f32],
        parameters: &[f64],
        gradient: &mut [f64],
    ) -> f64 {
        let Self {
            classes, members, ..
        } = *self;
        let width = self.start.len() / classes;
        let parameters: Vec<f32> = parameters.iter().map(|&value| value as f32).collect();
        let factors: Vec<f32> = parameters[..members].iter().map(|log| log.exp()).collect();
        let (bias, weights) = parameters[members..].split_at(classes);
        gradient.fill(0.0);
        let (of_factors, rest) = gradient.split_at_mut(members);
        let (of_bias, of_weights) = rest.split_at_mut(classes);
        let (mut loss, mut logits) = (0.0, vec![0.0; classes]);
        for row in (0..evidence.len()).step_by(evidence.len() / MOST_ROWS + 1) {
            let scores = &evidence.scores[row * members * classes..][..members * classes];
            let signals = &evidence.signals[row * width..][..width];
            let label = evidence.labels[row] as usize;
            for (class, logit) in logits.iter_mut().enumerate() {
                let own = (0..members).map(|m| factors[m] * scores[m * classes + class]);
                let outside = (0..width).map(|s| signals[s] * weights[s * classes + class]);
                *logit = bias[class] + own.sum::<f32>() + outside.sum::<f32>();
            }
            let top = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            let behind = top - logits[label];
            // `max` turns the NaN of a class out of the running into a probability of zero.
            logits
                .iter_mut()
                .for_each(|logit| *logit = (*logit - top).exp().max(0.0));
            let total: f32 = logits.iter().sum();
            loss += f64::from(class_weights[label] * (behind + total.ln()));
            for class in (0..classes).filter(|&class| !scores[class].is_nan()) {
                let error =
                    class_weights[label] * (logits[class] / total - f32::from(class == label));
                of_bias[class] += f64::from(error);
                for (m, sum) in of_factors.iter_mut().enumerate() {
                    *sum += f64::from(error * factors[m] * scores[m * classes + class]);
                }
                for (s, signal) in signals.iter().enumerate() {
                    of_weights[s * classes + class] += f64::from(error * signal);
                }
            }
        }
        loss
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// L-BFGS with backtracking. `objective` writes the gradient and returns the value.
fn minimise(mut at: Vec<f64>, objective: impl Fn(&[f64], &mut [f64]) -> f64) -> Vec<f64> {
    let mut gradient = vec![0.0; at.len()];
    let mut value = objective(&at, &mut gradient);
    // Recent steps, each with the change of gradient that it brought.
    let mut memory: VecDeque<(Vec<f64>, Vec<f64>)> = VecDeque::new();
    for _ in 0..MOST_STEPS {
        let (mut uphill, mut shares) = (gradient.clone(), Vec::new());
        for (step, change) in memory.iter().rev() {
            let share = dot(step, &uphill) / dot(step, change);
            uphill = plus(&uphill, -share, change);
            shares.push(share);
        }
        let scale = match memory.back() {
            Some((step, change)) => dot(step, change) / dot(change, change),
            None => 1.0 / dot(&gradient, &gradient).sqrt().max(1.0),
        };
        uphill.iter_mut().for_each(|part| *part *= scale);
        for ((step, change), share) in memory.iter().zip(shares.into_iter().rev()) {
            uphill = plus(
                &uphill,
                share - dot(change, &uphill) / dot(step, change),
                step,
            );
        }
        let promise = dot(&gradient, &uphill);
        if promise < 1e-5 * value.max(1.0) {
            break;
        }
        let mut next_gradient = gradient.clone();
        let accepted = (0..20)
            .map(|halvings| 0.5f64.powi(halvings))
            .find_map(|length| {
                let next = plus(&at, -length, &uphill);
                let next_value = objective(&next, &mut next_gradient);
                (next_value <= value - 1e-4 * length * promise).then_some((next, next_value))
            });
        let Some((next, next_value)) = accepted else {
            break;
        };
        let (step, change) = (
            plus(&next, -1.0, &at),
            plus(&next_gradient, -1.0, &gradient),
        );
        if dot(&step, &change) > 0.0 {
            memory.drain(..memory.len().saturating_sub(REMEMBERED_STEPS - 1));
            memory.push_back((step, change));
        }
        (at, value, gradient) = (next, next_value, next_gradient);
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_recovers_the_weights_that_drew_the_labels() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut evidence = Evidence::default();
        for _ in 0..40_000 {
            let [useful, perverse, signal] = [(); 3].map(|()| 4.0 * rng.f32() - 2.0);
            let log_odds = 1.5 * useful - 0.1 * perverse + 0.7 * signal - 0.4;
            let label = u32::from(rng.f32() < 1.0 / (1.0 + (-log_odds).exp()));
            evidence.push(
                label,
                &[0.0, useful, f32::NAN, 0.0, perverse, f32::NAN],
                &[&[signal]],
            );
        }
        let mixer = Mixer {
            classes: 3,
            members: 2,
            balanced: false,
            start: vec![0.0; 3],
        };
        let (shares, mix) = mixer.fit(evidence);
        let found = [
            shares[0] * mix.scale,
            shares[1] * mix.scale,
            mix.weights[1] - mix.weights[0],
            mix.bias[1] - mix.bias[0],
        ];
        for (found, drawn) in found.into_iter().zip([1.5, 0.0, 0.7, -0.4]) {
            assert!((found - drawn).abs() < 0.05, "{found} against {drawn}");
        }
    }
}
