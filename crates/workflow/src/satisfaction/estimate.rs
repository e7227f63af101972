//! From counts of labels to a share and an interval that can be believed.

use mashair_eval::Interval;

use super::correction::{Correction, MIN_LABELLED};
use super::evidence::{Errors, Evidence};
use super::model_error::SPREAD;
use super::significance::Z;
use super::{Corrected, GroupSatisfaction, LabelSource, Share};
use crate::Note;
use crate::groups::Group;
use crate::side::{Side, satisfied, tally};

/// The half-width that more labels are advised for.
const ADVISED_MARGIN: f64 = 0.05;
/// The share of a sample's variance that is left once a model's labels explain their part.
const UNEXPLAINED: f64 = 0.6;
/// A small sample cannot show that a model hides more than two thirds of a change.
const STEEPEST: f64 = 3.0;

pub(super) struct Estimator<'a> {
    evidence: &'a Evidence,
    /// The groups, and then all rows together.
    groups: &'a [Group],
    correction: Option<Correction<'a>>,
}

/// One group's share, and how to carry its correction over to a part of the group.
pub(super) struct Estimate<'a> {
    pub(super) share: Share,
    pub(super) corrected: Option<Corrected>,
    /// Set when a labelled sample corrects this group.
    pub(super) correction: Option<&'a Correction<'a>>,
    evidence: &'a Evidence,
    /// How far below and above the share the model's error reaches.
    margins: [f64; 2],
    /// How far the true share moves when the counted one does.
    slope: f64,
}

impl<'a> Estimator<'a> {
    pub(super) fn new(evidence: &'a Evidence, groups: &'a [Group]) -> Self {
        let correction = evidence
            .truth
            .as_deref()
            .map(|truth| Correction::new(&evidence.sides, truth));
        Self {
            evidence,
            groups,
            correction,
        }
    }

    pub(super) fn of_group(&self, place: usize) -> Estimate<'_> {
        let (rows, is_all) = (&self.groups[place].rows, place + 1 == self.groups.len());
        let corrected = self
            .correction
            .as_ref()
            .and_then(|correction| match is_all && place > 0 {
                true => correction.of_all(&self.groups[..place]),
                false => correction.of(rows),
            });
        let correction = self.correction.as_ref().filter(|_| corrected.is_some());
        let mut share = count(&self.evidence.sides, rows);
        let (mut margins, mut slope) = ([0.0; 2], 1.0);
        match (
            corrected.zip(correction),
            &self.evidence.errors,
            share.counted,
        ) {
            (Some((corrected, correction)), ..) => {
                let Corrected {
                    satisfied,
                    interval,
                    ..
                } = corrected;
                margins = [satisfied - interval.low, interval.high - satisfied];
                slope = correction.confusion.separation().recip().min(STEEPEST);
                share = share.at(satisfied, 1.0, margins);
                share.interval = Some(interval);
            }
            (None, Errors::Spread, Some(counted)) => {
                margins = [SPREAD; 2];
                share = share.at(counted, 1.0, margins);
            }
            (None, Errors::Own(errors), Some(counted)) => {
                let adjusted = errors.adjust(rows, counted, share.positive + share.negative);
                (margins, slope) = ([adjusted.margin; 2], adjusted.slope);
                // The margin already covers what undoing the errors adds to chance.
                let interval = share.at(adjusted.satisfied, 1.0, margins).interval;
                share = Share {
                    interval,
                    ..share.at(adjusted.satisfied, slope, margins)
                };
            }
            _ => {}
        }
        Estimate {
            share,
            corrected,
            correction,
            evidence: self.evidence,
            margins,
            slope,
        }
    }

    /// How the figures allow for a model's errors, and what would narrow them.
    pub(super) fn notes(
        &self,
        overall: &GroupSatisfaction,
        groups: &[GroupSatisfaction],
    ) -> Vec<Note> {
        let is_rough =
            |group: &&GroupSatisfaction| group.corrected.is_none() && group.share.counted.is_some();
        let rough: Vec<_> = groups.iter().filter(is_rough).collect();
        let mut notes = Vec::new();
        if let Some(corrected) = overall.corrected {
            notes.push(Note::Corrected {
                rows: corrected.labelled,
            });
        }
        if rough.is_empty() {
            return notes;
        }
        notes.extend(self.correction.as_ref().map(|_| Note::ThinGroups {
            groups: rough.len(),
        }));
        let in_points = |fraction: f64| (100.0 * fraction).round() as usize;
        let points = in_points(SPREAD);
        notes.push(match &self.evidence.errors {
            Errors::None => return notes,
            Errors::Spread if self.evidence.source == LabelSource::Builtin => {
                Note::BuiltinSpread { points }
            }
            Errors::Spread => Note::UnknownErrors { points },
            Errors::Own(errors) => Note::OwnErrors {
                rows: errors.held_out_rows(),
            },
        });
        let rows = rough.iter().map(|group| rows_to_label(&group.share)).max();
        let rows = rows.filter(|&rows| rows >= MIN_LABELLED);
        notes.extend(rows.map(|rows| Note::LabelMore {
            rows,
            points: in_points(ADVISED_MARGIN),
        }));
        notes
    }
}

/// The random rows to label for a margin of [`ADVISED_MARGIN`], in fifties.
fn rows_to_label(share: &Share) -> usize {
    let satisfied = share.satisfied.unwrap_or(0.5).clamp(0.2, 0.8);
    let polar = UNEXPLAINED * satisfied * (1.0 - satisfied) * (Z / ADVISED_MARGIN).powi(2);
    let rows = polar * share.rows as f64 / (share.positive + share.negative) as f64;
    (rows as usize).next_multiple_of(50).min(share.rows)
}

impl Estimate<'_> {
    /// The share among some of the group's rows, such as a period's. It lies as far from the
    /// group's as its count does, with the model's blunting of differences undone.
    pub(super) fn of_part(&self, rows: &[usize]) -> Share {
        let share = count(&self.evidence.sides, rows);
        let of_group = self.share.satisfied.zip(self.share.counted);
        let inferred = of_group
            .zip(share.counted)
            .map(|((group, counted), own)| group + self.slope * (own - counted));
        let Some(inferred) = inferred.filter(|_| !matches!(self.evidence.errors, Errors::None))
        else {
            return share;
        };
        // Its own labelled rows count as what they are.
        let (known, truth) = self
            .correction
            .map_or((0.0, None), |correction| correction.known(rows));
        let inferred = inferred.clamp(0.0, 1.0);
        let satisfied = inferred + known * (truth.unwrap_or(inferred) - inferred);
        let slope = self.slope + known * (1.0 - self.slope);
        share.at(
            satisfied,
            slope,
            self.margins.map(|margin| margin * (1.0 - known)),
        )
    }
}

/// The labels of `rows`, taken as true.
fn count(sides: &[Option<Side>], rows: &[usize]) -> Share {
    let counts @ [positive, negative, neutral] = tally(rows.iter().map(|&row| sides[row]));
    let counted = satisfied(counts);
    let interval = counted.map(|_| Interval::wilson(positive, positive + negative));
    Share {
        rows: rows.len(),
        positive,
        negative,
        neutral,
        unscored: rows.len() - positive - negative - neutral,
        satisfied: counted,
        interval,
        counted,
        sampling_interval: interval,
    }
}

impl Share {
    /// The same counts with another estimate. Their sampling error is stretched by `slope`, and
    /// joined to the model's `margins` as independent errors are.
    fn at(self, satisfied: f64, slope: f64, [below, above]: [f64; 2]) -> Self {
        let counted = self.counted.unwrap_or(satisfied);
        let chance = Interval::wilson(self.positive, self.positive + self.negative);
        let (down, up) = (
            slope * (counted - chance.low),
            slope * (chance.high - counted),
        );
        let reach = |down: f64, up: f64| Interval {
            low: (satisfied - down).max(0.0),
            high: (satisfied + up).min(1.0),
        };
        Self {
            satisfied: Some(satisfied),
            interval: Some(reach(down.hypot(below), up.hypot(above))),
            sampling_interval: Some(reach(down, up)),
            ..self
        }
    }
}
