//! Fitting a [`Mix`] on held-out scores.

use mashair_classical::{Coefficients, Evidence, Pull};
use mashair_core::ClassWeights;

use super::Mix;
use crate::Result;

/// More rows would hardly change a handful of parameters.
pub(crate) const MOST_ROWS: usize = 50_000;

const LOOSE: Pull = Pull {
    factors: 1.0,
    bias: 1.0,
    weights: 1.0,
};
/// Holds a mix near a start that is already a good model, until some hundred rows say otherwise.
const FIRM: Pull = Pull {
    factors: 3.0,
    bias: 6.0,
    weights: 20.0,
};
/// The factor that the rows' own model has beside such a start.
const OWN_FACTOR: f32 = 0.25;
/// A few rows cannot show a rare label's words, only that it is rare, and it would never be given.
/// So the labels count alike at first, and halfway to their true shares at this many rows.
const HALF_BALANCED_ROWS: f32 = 500.0;

/// Evenly spaced rows, up to [`MOST_ROWS`], of `values` that hold `rows`.
fn thin<T: Copy>(values: &[T], rows: usize) -> Vec<T> {
    let all = values.chunks((values.len() / rows.max(1)).max(1));
    Vec::from_iter(all.step_by(rows / MOST_ROWS + 1).flatten().copied())
}

pub(crate) struct Mixer {
    pub classes: usize,
    pub members: usize,
    pub balanced: bool,
    /// The signals' weights before any row is seen, laid out as [`Mix::weights`].
    pub start: Vec<f32>,
    /// Whether those weights alone are a good model.
    pub trusts_start: bool,
}

impl Mixer {
    pub fn new(classes: usize, members: usize, signals: usize, balanced: bool) -> Self {
        Self {
            classes,
            members,
            balanced,
            start: vec![0.0; signals * classes],
            trusts_start: false,
        }
    }

    /// Gives each member's share, and the mix of their weighted sum.
    pub fn fit(&self, evidence: Evidence) -> Result<(Vec<f32>, Mix)> {
        let rows = evidence.labels.len();
        let mut evidence = Evidence {
            labels: thin(&evidence.labels, rows),
            row_weights: thin(&evidence.row_weights, rows),
            scores: thin(&evidence.scores, rows),
            signals: thin(&evidence.signals, rows),
        };
        let spreads = self.standardise(&mut evidence.scores);
        let (pull, factor) = [(LOOSE, 1.0), (FIRM, OWN_FACTOR)][usize::from(self.trusts_start)];
        let fading = 1.0 / (1.0 + (evidence.labels.len() as f32 / HALF_BALANCED_ROWS).powi(2));
        let balance = f32::from(self.balanced).max(fading * f32::from(self.trusts_start));
        let rows = || evidence.labels.iter().zip(&evidence.row_weights);
        let mut sizes = vec![0.0; self.classes];
        rows().for_each(|(&label, &weight)| sizes[label as usize] += f64::from(weight));
        let of_class = ClassWeights::Balanced
            .of_sizes(&sizes)
            .into_iter()
            .flatten();
        let of_class = Vec::from_iter(of_class.map(|weight| (weight as f32).powf(balance)));
        let row_weights = rows().map(|(&label, weight)| of_class[label as usize] * weight);
        evidence.row_weights = row_weights.collect();
        let start = Coefficients {
            factors: vec![factor / self.members as f32; self.members],
            bias: vec![0.0; self.classes],
            weights: self.start.clone(),
        };
        let fitted = start.refit(&evidence, pull)?;
        let factors = || fitted.factors.iter().zip(&spreads).map(|(f, s)| f / s);
        let scale: f32 = factors().sum();
        let shares = factors().map(|factor| factor / scale).collect();
        let mix = Mix {
            scale,
            bias: fitted.bias,
            weights: fitted.weights,
        };
        Ok((shares, mix))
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
                (label, 1.0),
                &[0.0, useful, f32::NAN, 0.0, perverse, f32::NAN],
                &[&[signal]],
            );
        }
        let mixer = Mixer::new(3, 2, 1, false);
        let (shares, mix) = mixer.fit(evidence).unwrap();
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
