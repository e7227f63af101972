//! How far a count of a model's labels may be from the truth, when no row has a true label.

use mashair_corpus::{LabelMap, Labels, Table};
use mashair_pipeline::{Classifier, Prediction};
use rayon::prelude::*;

use super::measure::builtin;
use super::significance::Z;
use crate::side::{Side, satisfied, tally};
use crate::{CHUNK_ROWS, Error, Result};

/// How far the built-in model's count is from the true share, for about nine corpora in ten.
/// docs/workflow.md has the measurement.
pub(super) const SPREAD: f64 = 0.13;
/// The deviation of a corrected share that comes of the rows differing from the training rows, for
/// a model that tells the sides apart half the time. It is less for a better one.
const DRIFT: f64 = 0.1;
/// The part of the spread that a trained model shares with the built-in one, so that weighing the
/// two does not shrink it.
const SHARED_SPREAD: f64 = 0.1;
/// How much the built-in model's count weighs against a trained model's own.
const BUILTIN_WEIGHT: f64 = 2.0 / 3.0;
/// How many rows the built-in model labels too.
const CHECKED_ROWS: usize = 50_000;
/// A group with fewer checked rows takes the whole table's comparison.
const FEWEST_CHECKED: usize = 30;
/// If the built-in model tells the model's sides apart less well than this, the two are not about
/// the same thing.
const LEAST_ACCORD: f64 = 0.3;

/// A model's answers as sides.
pub(super) struct PredictedSides<'a> {
    model: &'a Classifier,
    /// For each of its labels.
    sides: Vec<Option<Side>>,
    pub(super) notes: Vec<mashair_corpus::Note>,
}

impl<'a> PredictedSides<'a> {
    pub(super) fn new(model: &'a Classifier, map: &LabelMap) -> Result<Self> {
        let labels = Labels::read(model.labels().iter().map(String::as_str), map)?;
        let is_other = |(own, name): &(&String, Option<&str>)| {
            name.is_some_and(|name| Side::of(name).is_none())
                && model.answers().any(|answer| answer == *own)
        };
        if model
            .labels()
            .iter()
            .zip(labels.names())
            .any(|pair| is_other(&pair))
        {
            let labels = model.labels().to_vec();
            return Err(Error::ModelWithoutPolarities { labels });
        }
        let sides = labels.names().map(|name| Side::of(name?)).collect();
        Ok(Self {
            model,
            sides,
            notes: labels.notes,
        })
    }

    pub(super) fn of(&self, table: &Table, rows: &[usize]) -> Result<Vec<Option<Side>>> {
        let side = |prediction: &Prediction| {
            let label = prediction.label()?;
            self.sides[self.model.labels().iter().position(|own| own == label)?]
        };
        let mut sides = Vec::with_capacity(rows.len());
        let chunk = if self.model.wants_all_rows() {
            usize::MAX
        } else {
            CHUNK_ROWS
        };
        for rows in rows.chunks(chunk) {
            sides.extend(
                self.model
                    .predict_table(&table.subset(rows))?
                    .iter()
                    .map(side),
            );
        }
        Ok(sides)
    }
}

/// How rows of each true side are labelled, as `[true][predicted]`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Confusion(pub(super) [[f64; 3]; 3]);

impl Confusion {
    /// How often a positive row, and then a negative one, brings a positive and a negative
    /// prediction. Each is given its part of the neutral rows that are mistaken for those.
    fn response(&self) -> [[f64; 2]; 2] {
        let rows = self.0.map(|row| row.iter().sum::<f64>());
        let rate = |truth: usize, said: usize| (self.0[truth][said] + 0.5) / (rows[truth] + 1.5);
        let neutrals = rows[2] / (rows[0] + rows[1]).max(1.0);
        [0, 1].map(|truth| [0, 1].map(|said| rate(truth, said) + neutrals * rate(2, said)))
    }

    /// The counted share when the true one is 1, and when it is 0.
    fn ends(&self) -> [f64; 2] {
        self.response()
            .map(|[positive, negative]| positive / (positive + negative))
    }

    /// How far the counted share moves with the true one: 1 for a perfect model.
    pub(super) fn separation(&self) -> f64 {
        let [high, low] = self.ends();
        (high - low).max(0.05)
    }

    /// The true share that would give `counted`, and its variance from the few rows behind the rates.
    fn invert(&self, counted: f64) -> (f64, f64) {
        let [high, low] = self
            .response()
            .map(|[positive, negative]| positive - counted * (positive + negative));
        let (above, below) = ((-low).max(0.0), high.max(0.0));
        let share = if above + below > 0.0 {
            above / (above + below)
        } else {
            counted
        };
        let weight = share.clamp(0.05, 0.95);
        let part = |truth: usize, weight: f64| {
            let (rate, [positive, negative, _]) = (self.ends()[truth], self.0[truth]);
            weight * weight * rate * (1.0 - rate) / (positive + negative + 1.0)
        };
        (
            share,
            (part(0, weight) + part(1, 1.0 - weight)) / self.separation().powi(2),
        )
    }
}

/// What one row says of a trained model.
#[derive(Clone, Copy)]
struct Check {
    own: Option<Side>,
    builtin: Option<Side>,
    trained_it: bool,
}

/// How some rows' count by a trained model compares.
#[derive(Clone, Copy)]
struct Compared {
    /// The built-in model's share less the model's own.
    gap: f64,
    /// The fraction of the rows that trained it.
    seen: f64,
}

/// A trained model's errors on held-out rows.
pub(super) struct OwnErrors {
    confusion: Confusion,
    /// Of every `stride`th row.
    checks: Vec<Check>,
    stride: usize,
    of_table: Compared,
}

/// A counted share, corrected.
pub(super) struct Adjusted {
    pub(super) satisfied: f64,
    /// The half-width that covers the model's error.
    pub(super) margin: f64,
    /// How far the estimate moves with the count.
    pub(super) slope: f64,
}

impl OwnErrors {
    /// `None` if the model has no held-out rows of both sides, or now chooses among fewer labels.
    pub(super) fn new(
        table: &Table,
        predicted: &PredictedSides,
        sides: &[Option<Side>],
    ) -> Result<Option<Self>> {
        let model = predicted.model;
        let counts = model
            .errors()
            .filter(|_| model.answers().count() == model.labels().len());
        let mut confusion = Confusion::default();
        for (truth, counts) in predicted.sides.iter().zip(counts.unwrap_or_default()) {
            for (said, &rows) in predicted.sides.iter().zip(counts) {
                if let Some((truth, said)) = truth.zip(*said) {
                    confusion.0[truth as usize][said as usize] += rows as f64;
                }
            }
        }
        if confusion.0[..2].contains(&[0.0; 3]) {
            return Ok(None);
        }

        let stride = table.len().div_ceil(CHECKED_ROWS) | 1;
        let (rows, column) = (
            Vec::from_iter((0..table.len()).step_by(stride)),
            table.text_column()?,
        );
        let by_builtin = builtin()
            .ok()
            .map(|builtin| PredictedSides::new(&builtin, &LabelMap::default())?.of(table, &rows));
        let by_builtin = by_builtin.transpose()?.filter(|theirs| {
            let share = |side| {
                let among = rows
                    .iter()
                    .zip(theirs)
                    .filter(|&(&row, _)| sides[row] == Some(side));
                satisfied(tally(among.map(|(_, &side)| side)))
            };
            let shares = share(Side::Positive).zip(share(Side::Negative));
            shares.is_some_and(|(high, low)| high - low >= LEAST_ACCORD)
        });
        let check = |(place, &row): (usize, &usize)| Check {
            own: sides[row],
            builtin: by_builtin
                .as_ref()
                .map_or(sides[row], |theirs| theirs[place]),
            trained_it: model.has_seen(table.cell(row, column)),
        };
        let checks: Vec<Check> = rows.par_iter().enumerate().map(check).collect();
        let of_table = compare(&checks);
        Ok(Some(Self {
            confusion,
            checks,
            stride,
            of_table,
        }))
    }

    pub(super) fn held_out_rows(&self) -> usize {
        self.confusion.0.as_flattened().iter().sum::<f64>() as usize
    }

    /// Weighs two estimates of the share among `rows`, each by its precision: `counted` with the
    /// model's errors undone, and a mean of the two models' counts. The first alone is far off when the
    /// model is weak or the rows are unlike its training rows.
    pub(super) fn adjust(&self, rows: &[usize], counted: f64, polar: usize) -> Adjusted {
        let checked = rows.iter().filter(|&row| row % self.stride == 0);
        let checks = Vec::from_iter(checked.map(|row| self.checks[row / self.stride]));
        let Compared { gap, seen } = if checks.len() < FEWEST_CHECKED {
            self.of_table
        } else {
            compare(&checks)
        };
        let anchor = (counted + BUILTIN_WEIGHT * gap).clamp(0.0, 1.0);

        let separation = self.confusion.separation();
        let (undone, variance) = self.confusion.invert(counted);
        let noise = counted * (1.0 - counted) / polar as f64 * (separation.powi(-2) - 1.0);
        let variance = variance + noise + (DRIFT * (1.0 / separation - 1.0)).powi(2);
        let weight = 1.0 / (1.0 + variance / (SPREAD / Z).powi(2));
        let weighed = anchor + weight * (undone - anchor);
        Adjusted {
            // On its own training rows a model makes few errors, so there is little to undo.
            satisfied: weighed + seen * (counted - weighed),
            margin: (Z * (weight * variance).sqrt())
                .hypot(SHARED_SPREAD)
                .min(SPREAD),
            slope: 1.0 + (1.0 - seen) * weight * (1.0 / separation - 1.0),
        }
    }
}

fn compare(checks: &[Check]) -> Compared {
    let share = |side: fn(&Check) -> Option<Side>| satisfied(tally(checks.iter().map(side)));
    let shares = share(|check| check.builtin).zip(share(|check| check.own));
    Compared {
        gap: shares.map_or(0.0, |(builtin, own)| builtin - own),
        seen: checks.iter().filter(|check| check.trained_it).count() as f64
            / checks.len().max(1) as f64,
    }
}
