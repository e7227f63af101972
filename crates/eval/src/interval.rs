//! 95% confidence intervals.

use fastrand::Rng;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::Result;
use crate::groups::DenseIds;
use crate::metrics::{Headline, Tally, check_predictions, polar_classes, ratio};

/// The 97.5th percentile of the standard normal distribution.
const Z: f64 = 1.959_963_984_540_054;
const REPLICATES: usize = 1_000;
/// With more groups than this, random bundles of them are resampled instead. The bundles are
/// still independent and alike, and this many estimate an interval's width to about 2%.
const MAX_BUNDLES: usize = 1_000;

/// A 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Wilson's score interval for a proportion. No trials give the whole range from 0 to 1, and
    /// `successes` is capped at `trials`.
    pub fn wilson(successes: usize, trials: usize) -> Self {
        Self::around(ratio(successes.min(trials), trials), trials)
    }

    /// Whether `value` lies in the interval, ends included.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    fn around(share: f64, trials: usize) -> Self {
        let trials = trials as f64;
        let centre = share * trials + Z * Z / 2.0;
        let margin = Z * (trials * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        // Rounding must not push an end past the share itself, or out of range.
        Self {
            low: ((centre - margin) / (trials + Z * Z)).clamp(0.0, share),
            high: ((centre + margin) / (trials + Z * Z)).clamp(share, 1.0),
        }
    }

    /// The middle 95% of bootstrap `scores`, drawn from `groups` groups that scored `observed`.
    fn of_replicates(
        scores: impl Iterator<Item = f64>,
        observed: f64,
        groups: usize,
    ) -> Option<Self> {
        let mut scores: Vec<f64> = scores.collect();
        scores.sort_unstable_by(f64::total_cmp);
        let tail = scores.len() / 40;
        // Many tiny classes, which drop out of replicates, can shift an average past the score.
        let low = scores.get(tail)?.min(observed);
        let high = scores[scores.len() - 1 - tail].max(observed);
        // Resampling sees no variation in these cases, which is not the same as certainty.
        let blind = groups == 1 || low == 1.0 || high == 0.0;
        Some(if blind {
            Self::around(low, groups)
        } else {
            Self { low, high }
        })
    }
}

/// Confidence intervals for the headline scores of [`Metrics`](crate::Metrics).
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Intervals {
    /// For the accuracy.
    pub accuracy: Interval,
    /// For the balanced accuracy.
    pub balanced_accuracy: Interval,
    /// For the macro F1.
    pub macro_f1: Interval,
    /// For the F1 of positive and negative, where there is one.
    pub f1_pn: Option<Interval>,
}

impl Intervals {
    /// A percentile bootstrap of 1,000 replicates, the same for a seed on any number of threads.
    ///
    /// Rows with the same id in `groups` are drawn together, so that the copies of a text, or the
    /// repeats of a row in repeated k-fold, do not pass for more evidence.
    ///
    /// # Errors
    ///
    /// As [`Metrics::new`](crate::Metrics::new), and if `groups` is of another length.
    pub fn bootstrap(
        classes: &[String],
        truth: &[u32],
        predicted: &[Option<u32>],
        groups: Option<&[u32]>,
        seed: u64,
    ) -> Result<Self> {
        check_predictions(classes, truth, predicted)?;
        let groups = DenseIds::groups(groups, truth.len())?;
        let mut rng = Rng::with_seed(seed);
        let bundles = Bundles::new(classes.len(), truth, predicted, &groups, &mut rng);
        let polar = polar_classes(classes);
        let observed = Headline::new(&bundles.sum(&vec![1; bundles.count]), polar);
        let seeds: Vec<u64> = (0..REPLICATES).map(|_| rng.u64(..)).collect();
        let replicates: Vec<Headline> = seeds
            .into_par_iter()
            .map(|seed| Headline::new(&bundles.draw(Rng::with_seed(seed)), polar))
            .collect();

        let interval = |score: fn(&Headline) -> Option<f64>| {
            let scores = replicates.iter().filter_map(score);
            Interval::of_replicates(scores, score(&observed)?, groups.count)
        };
        let unknown = Interval::wilson(0, 0);
        Ok(Self {
            accuracy: interval(|scores| Some(scores.accuracy)).unwrap_or(unknown),
            balanced_accuracy: interval(|scores| Some(scores.balanced_accuracy)).unwrap_or(unknown),
            macro_f1: interval(|scores| Some(scores.macro_f1)).unwrap_or(unknown),
            f1_pn: interval(|scores| scores.f1_pn),
        })
    }
}

/// The units that the bootstrap draws, each reduced to its counts.
struct Bundles {
    count: usize,
    /// For each class, the bundles in which it occurs and its counts there.
    by_class: Vec<Vec<(usize, Tally)>>,
}

impl Bundles {
    fn new(
        class_count: usize,
        truth: &[u32],
        predicted: &[Option<u32>],
        groups: &DenseIds,
        rng: &mut Rng,
    ) -> Self {
        let count = groups.count.min(MAX_BUNDLES);
        let mut bundle_of_group: Vec<u16> = (0..count as u16).cycle().take(groups.count).collect();
        rng.shuffle(&mut bundle_of_group);
        let mut tallies = vec![vec![Tally::default(); class_count]; count];
        for ((&actual, &answer), &group) in truth.iter().zip(predicted).zip(&groups.ids) {
            let bundle = usize::from(bundle_of_group[group as usize]);
            Tally::record(&mut tallies[bundle], actual, answer);
        }
        let occurrences = |class: usize| {
            let column = tallies.iter().map(|bundle| bundle[class]).enumerate();
            column.filter(|(_, tally)| tally.occurs()).collect()
        };
        Self {
            count,
            by_class: (0..class_count).map(occurrences).collect(),
        }
    }

    /// The counts of each class in one sample, drawn with replacement.
    fn draw(&self, mut rng: Rng) -> Vec<Tally> {
        let mut times = vec![0; self.count];
        for _ in 0..self.count {
            times[rng.usize(..self.count)] += 1;
        }
        self.sum(&times)
    }

    /// The counts of each class, with each bundle taken the given number of times.
    fn sum(&self, times: &[usize]) -> Vec<Tally> {
        let sum = |occurrences: &Vec<(usize, Tally)>| {
            occurrences
                .iter()
                .fold(Tally::default(), |sum, &(bundle, tally)| Tally {
                    support: sum.support + times[bundle] * tally.support,
                    predicted: sum.predicted + times[bundle] * tally.predicted,
                    correct: sum.correct + times[bundle] * tally.correct,
                })
        };
        self.by_class.iter().map(sum).collect()
    }
}
