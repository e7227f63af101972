//! Correcting a count of predictions for the classifier's errors.
//!
//! This is post-stratification. The rows with one predicted side form a stratum. Its labelled rows
//! count as what they truly are, and its other rows are shared out in the same proportions. The
//! classifier need not be good or calibrated: a better one only narrows the interval.

use mashair_eval::Interval;

use super::Corrected;
use super::model_error::Confusion;
use super::significance::Z;
use crate::groups::Group;
use crate::side::{Side, satisfied, tally};

/// A group with fewer labelled rows would mostly get other groups' error rates.
pub(super) const MIN_LABELLED: usize = 10;
const NEGATIVE: usize = Side::Negative as usize;
/// The whole table's proportions count as this many rows of a stratum, to steady a thin one.
const PRIOR_ROWS: f64 = 5.0;
/// A group's proportions count as this many rows of a topic's stratum, which is thinner still.
const TOPIC_PRIOR_ROWS: f64 = 20.0;

/// The rows of one group that have one predicted side.
#[derive(Clone, Copy, Default)]
struct Stratum {
    /// By true side.
    labelled: [f64; 3],
    unlabelled: f64,
}

impl Stratum {
    fn sample(&self) -> f64 {
        self.labelled.iter().sum()
    }

    /// The proportion of each true side, with `prior` rows of each added.
    fn proportions(&self, prior: [f64; 3]) -> [f64; 3] {
        let total = self.sample() + prior.iter().sum::<f64>();
        std::array::from_fn(|side| (self.labelled[side] + prior[side]) / total)
    }

    /// Its rows of each true side, with the unlabelled ones shared out in these `proportions`.
    fn expected(&self, proportions: [f64; 3]) -> [f64; 3] {
        std::array::from_fn(|side| self.labelled[side] + self.unlabelled * proportions[side])
    }
}

pub(super) struct Correction<'a> {
    predicted: &'a [Option<Side>],
    truth: &'a [Option<Side>],
    /// For each predicted side, the rows of each true side to add to a stratum.
    priors: [[f64; 3]; 3],
    /// The model's errors on the whole table.
    pub(super) confusion: Confusion,
}

impl<'a> Correction<'a> {
    pub(super) fn new(predicted: &'a [Option<Side>], truth: &'a [Option<Side>]) -> Self {
        let mut correction = Self {
            predicted,
            truth,
            priors: Default::default(),
            confusion: Confusion::default(),
        };
        let prior = |stratum: Stratum| {
            stratum
                .proportions([1.0 / 3.0; 3])
                .map(|share| share * PRIOR_ROWS)
        };
        let strata = correction.strata(&Vec::from_iter(0..predicted.len()));
        correction.priors = strata.map(prior);
        let count = |truth: usize, stratum: Stratum| {
            stratum.expected(stratum.proportions([1.0 / 3.0; 3]))[truth]
        };
        correction.confusion =
            Confusion([0, 1, 2].map(|truth| strata.map(|stratum| count(truth, stratum))));
        correction
    }

    fn strata(&self, rows: &[usize]) -> [Stratum; 3] {
        let mut strata = [Stratum::default(); 3];
        for &row in rows {
            let Some(predicted) = self.predicted[row] else {
                continue;
            };
            let stratum = &mut strata[predicted as usize];
            match self.truth[row] {
                Some(side) => stratum.labelled[side as usize] += 1.0,
                None => stratum.unlabelled += 1.0,
            }
        }
        strata
    }

    /// The fraction of the scored `rows` that have a true label, and the satisfied share of those.
    pub(super) fn known(&self, rows: &[usize]) -> (f64, Option<f64>) {
        let scored = rows.iter().filter(|&&row| self.predicted[row].is_some());
        let counts = tally(scored.clone().map(|&row| self.truth[row]));
        (
            counts.iter().sum::<usize>() as f64 / scored.count().max(1) as f64,
            satisfied(counts),
        )
    }

    /// The rows of one group that are truly negative.
    pub(super) fn negatives(&self, rows: &[usize]) -> Negatives<'_> {
        let strata = self.strata(rows);
        let proportions = [0, 1, 2].map(|side| strata[side].proportions(self.priors[side]));
        let each = strata
            .iter()
            .zip(proportions)
            .map(|(stratum, own)| stratum.expected(own)[NEGATIVE]);
        Negatives {
            correction: self,
            proportions,
            rows: each.sum(),
        }
    }

    /// The corrected share of one group.
    pub(super) fn of(&self, rows: &[usize]) -> Option<Corrected> {
        self.estimate(&self.strata(rows))
    }

    /// The corrected share of all groups together, which may have been sampled at different rates.
    pub(super) fn of_all(&self, groups: &[Group]) -> Option<Corrected> {
        let (mut strata, mut thin_groups) = (Vec::new(), Vec::new());
        for group in groups {
            let own = self.strata(&group.rows);
            if labelled(&own) >= MIN_LABELLED {
                strata.extend(own);
            } else {
                thin_groups.extend(&group.rows);
            }
        }
        strata.extend(self.strata(&thin_groups));
        self.estimate(&strata)
    }

    /// `strata` comes in threes, each in the order of the predicted sides.
    fn estimate(&self, strata: &[Stratum]) -> Option<Corrected> {
        let labelled = labelled(strata);
        let with_priors = || strata.iter().zip(self.priors.into_iter().cycle());
        let expected = |side: Side, prior_weight: f64| -> f64 {
            let in_stratum = |(stratum, prior): (&Stratum, [f64; 3])| {
                let prior = prior.map(|rows| rows * prior_weight);
                stratum.expected(stratum.proportions(prior))[side as usize]
            };
            with_priors().map(in_stratum).sum()
        };
        let (positive, negative) = (expected(Side::Positive, 1.0), expected(Side::Negative, 1.0));
        let polar = positive + negative;
        if labelled < MIN_LABELLED || polar == 0.0 {
            return None;
        }
        let satisfied = positive / polar;
        if strata.iter().all(|stratum| stratum.unlabelled == 0.0) {
            let interval = Interval::wilson(positive as usize, polar as usize);
            return Some(Corrected {
                satisfied,
                interval,
                labelled,
            });
        }

        // The delta method: a positive row moves the share by 1 - s and a negative one by -s.
        let uncertainty = |(stratum, prior): (&Stratum, [f64; 3])| {
            // Half a row more of each side, since an error that the sample lacks is still possible.
            let [up, down, _] = stratum.proportions(prior.map(|rows| rows + 0.5));
            let (gain, loss) = (1.0 - satisfied, satisfied);
            let variance =
                up * gain * gain + down * loss * loss - (up * gain - down * loss).powi(2);
            variance * stratum.unlabelled * (stratum.unlabelled / (stratum.sample() + 1.0) + 1.0)
        };
        let spread = satisfied * (1.0 - satisfied);
        let variance =
            spread / polar + with_priors().map(uncertainty).sum::<f64>() / (polar * polar);
        // On the logit scale, the interval stays within 0 and 1.
        let factor = (Z * variance.sqrt() / spread).exp();
        // Other groups' proportions may not suit this one, so the interval also reaches as much
        // further as they moved the estimate.
        let [own_positive, own_negative] =
            [Side::Positive, Side::Negative].map(|side| expected(side, 1e-9));
        let moved = own_positive / (own_positive + own_negative) - satisfied;
        let interval = Interval {
            low: (positive / (positive + negative * factor) + moved.min(0.0)).max(0.0),
            high: (positive / (positive + negative / factor) + moved.max(0.0)).min(1.0),
        };
        Some(Corrected {
            satisfied,
            interval,
            labelled,
        })
    }
}

pub(super) struct Negatives<'a> {
    correction: &'a Correction<'a>,
    /// The group's true sides, for each predicted side.
    proportions: [[f64; 3]; 3],
    rows: f64,
}

impl Negatives<'_> {
    /// The share of them that are among `part` of the group's rows, and its standard deviation.
    pub(super) fn share_of(&self, part: &[usize]) -> (f64, f64) {
        let (mut rows, mut variance) = (0.0, 0.0);
        for (stratum, prior) in self.correction.strata(part).iter().zip(self.proportions) {
            let own = stratum.proportions(prior.map(|share| share * TOPIC_PRIOR_ROWS));
            rows += stratum.expected(own)[NEGATIVE];
            let spread = own[NEGATIVE] * (1.0 - own[NEGATIVE]);
            variance += stratum.unlabelled.powi(2) * spread / (stratum.sample() + TOPIC_PRIOR_ROWS);
        }
        let all = self.rows.max(rows).max(1.0);
        (rows / all, variance.sqrt() / all)
    }
}

fn labelled(strata: &[Stratum]) -> usize {
    strata.iter().map(Stratum::sample).sum::<f64>() as usize
}
