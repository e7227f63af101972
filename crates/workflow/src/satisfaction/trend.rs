//! Whether a group's satisfaction is changing.
//!
//! The test is Cochran and Armitage's, on the labels as they are counted: a model errs alike in
//! every period, so its error blunts a change but does not make one.

use std::collections::BTreeMap;

use jiff::civil::Date;
use rayon::prelude::*;
use serde::Serialize;

use super::PeriodSatisfaction;
use super::evidence::Evidence;
use super::periods::Calendar;
use super::significance::{LEVEL, adjusted, p_value};
use crate::groups::Group;
use crate::side::Side;

/// With fewer steps between days or periods, their scatter cannot be measured.
const FEWEST_STEPS: usize = 5;
const TOPICS_SHOWN: usize = 3;

/// How a group's satisfied share moved over its periods.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trend {
    /// `to` less `from`; 0 with fewer than two periods.
    pub change: f64,
    /// Adjusted by Holm's method for the number of groups.
    pub p_value: f64,
    /// What the test says.
    pub verdict: Verdict,
    /// The share in the first period, on the line fitted to all periods.
    pub from: Option<f64>,
    /// The share in the last period, on that line.
    pub to: Option<f64>,
    /// The topics whose complaints or praise moved with it, surest first. Empty when it is unclear.
    pub topics: Vec<TopicChange>,
}

/// Which way a share is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is rising.
    Up,
    /// It is falling.
    Down,
    /// Chance could explain the change.
    Unclear,
}

/// A topic that moved a trend.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TopicChange {
    /// Its name.
    pub topic: String,
    /// `negative` for complaints about it, or `positive` for praise.
    pub label: &'static str,
    /// The change in their share of the group's positive and negative rows.
    pub change: f64,
    /// Adjusted by Holm's method for the number of topics.
    pub p_value: f64,
}

/// Rows of one day or period, and the sum of their values.
#[derive(Clone, Copy, Default)]
struct Point {
    sum: f64,
    rows: f64,
}

/// A straight line through successive points, weighted by their rows.
#[derive(Clone, Copy, Default)]
struct Line {
    mean: f64,
    centre: f64,
    covariation: f64,
    variation: f64,
    steps: f64,
}

impl Line {
    fn through(points: &[Point]) -> Self {
        let total = |of: &dyn Fn(&Point, f64) -> f64| -> f64 {
            points
                .iter()
                .zip(0..)
                .map(|(point, at)| of(point, f64::from(at)))
                .sum()
        };
        let rows = total(&|point, _| point.rows).max(1.0);
        let centre = total(&|point, at| point.rows * at) / rows;
        Self {
            mean: total(&|point, _| point.sum) / rows,
            centre,
            covariation: total(&|point, at| point.sum * (at - centre)),
            variation: total(&|point, at| point.rows * (at - centre).powi(2)),
            steps: points.len().saturating_sub(1) as f64,
        }
    }

    /// Its value at the first and the last point, if there are two.
    fn ends(&self) -> Option<[f64; 2]> {
        let at = |place: f64| self.mean + self.covariation / self.variation * (place - self.centre);
        (self.steps > 0.0).then(|| [0.0, self.steps].map(|place| at(place).clamp(0.0, 1.0)))
    }

    /// The variance of `covariation` when nothing changes.
    fn variance(&self) -> f64 {
        self.mean * (1.0 - self.mean) * self.variation
    }
}

/// How many times more than chance successive points differ, as they do when opinions come in
/// bursts. The largest step is left out, since it may be the change itself.
fn scatter(points: &[Point], mean: f64) -> f64 {
    let step = |pair: &[Point]| {
        let [a, b] = [pair[0], pair[1]];
        (a.sum / a.rows - b.sum / b.rows).powi(2) / (1.0 / a.rows + 1.0 / b.rows)
    };
    let steps = Vec::from_iter(points.windows(2).map(step));
    if steps.len() < FEWEST_STEPS || mean * (1.0 - mean) == 0.0 {
        return 1.0;
    }
    let kept = steps.iter().sum::<f64>() - steps.iter().copied().fold(0.0, f64::max);
    // By chance alone, the largest of n steps is about 2 ln n - 1 times their mean.
    let count = steps.len() as f64;
    (kept / (count + 1.0 - 2.0 * count.ln()) / (mean * (1.0 - mean))).max(1.0)
}

pub(super) struct Test {
    covariation: f64,
    variance: f64,
    p_value: f64,
    topics: Vec<TopicChange>,
}

/// The test of each of `groups`, the last of which is all rows together.
pub(super) fn tests(calendar: &Calendar, evidence: &Evidence, groups: &[Group]) -> Vec<Test> {
    let mut tests: Vec<Test> = groups
        .par_iter()
        .map(|group| test(calendar, evidence, &group.rows))
        .collect();
    // A group that cannot show a trend is no chance of a false one.
    let mut open: Vec<_> = tests
        .iter_mut()
        .filter(|test| test.variance > 0.0)
        .collect();
    let p_values = adjusted(open.iter().map(|test| test.p_value));
    open.iter_mut()
        .zip(p_values)
        .for_each(|(test, p_value)| test.p_value = p_value);
    tests
}

fn test(calendar: &Calendar, evidence: &Evidence, rows: &[usize]) -> Test {
    let dated = |&row: &usize| {
        let side = evidence.sides[row].filter(|&side| side != Side::Neither)?;
        Some((row, side, calendar.date(row)?))
    };
    let (mut days, mut periods) = (
        BTreeMap::<Date, Point>::new(),
        BTreeMap::<Date, Point>::new(),
    );
    // For each period and topic, the rows that praise it and those that complain of it.
    let mut topics: BTreeMap<Date, Vec<[f64; 2]>> = BTreeMap::new();
    let names = &evidence.mentions.names;
    for (row, side, date) in rows.iter().filter_map(dated) {
        let start = calendar.start(date);
        for point in [
            days.entry(date).or_default(),
            periods.entry(start).or_default(),
        ] {
            point.sum += f64::from(side == Side::Positive);
            point.rows += 1.0;
        }
        let counts = topics
            .entry(start)
            .or_insert_with(|| vec![[0.0; 2]; names.len()]);
        for mention in evidence.mentions.behind(row, side) {
            counts[mention.topic()][side as usize] += 1.0;
        }
    }
    let (days, periods) = (
        Vec::from_iter(days.into_values()),
        Vec::from_iter(periods.into_values()),
    );
    let line = Line::through(&periods);
    let variance = line.variance() * scatter(&days, line.mean).max(scatter(&periods, line.mean));

    let series = (0..names.len())
        .flat_map(|topic| [Side::Positive, Side::Negative].map(|side| (topic, side)));
    let of_topic = |(topic, side): (usize, Side)| {
        let point = |(counts, period): (&Vec<[f64; 2]>, &Point)| Point {
            sum: counts[topic][side as usize],
            ..*period
        };
        Line::through(&Vec::from_iter(topics.values().zip(&periods).map(point)))
    };
    let lines = Vec::from_iter(series.clone().map(of_topic));
    let p_values = adjusted(
        lines
            .iter()
            .map(|line| p_value(line.covariation, line.variance())),
    );
    let mover = |(((topic, side), own), p_value): (((usize, Side), Line), f64)| {
        let ([from, to], is_praise) = (own.ends()?, side == Side::Positive);
        let moves_with_it = (own.covariation * line.covariation > 0.0) == is_praise;
        (p_value < LEVEL && moves_with_it).then(|| TopicChange {
            topic: names[topic].clone(),
            label: if is_praise { "positive" } else { "negative" },
            change: to - from,
            p_value,
        })
    };
    let mut topics = Vec::from_iter(series.zip(lines).zip(p_values).filter_map(mover));
    topics.sort_by(|a, b| {
        a.p_value
            .total_cmp(&b.p_value)
            .then(b.change.abs().total_cmp(&a.change.abs()))
    });
    topics.truncate(TOPICS_SHOWN);
    // Half the most that one row could add, so that a handful of rows proves nothing.
    let surely = (line.covariation.abs() - line.steps / 4.0).max(0.0);
    Test {
        covariation: line.covariation,
        variance,
        p_value: p_value(surely, variance),
        topics,
    }
}

impl Test {
    /// The trend, with its size taken from the `periods`' shares, which may be corrected.
    pub(super) fn describe(&self, periods: &[PeriodSatisfaction]) -> Trend {
        let point = |period: &PeriodSatisfaction| {
            let rows = (period.share.positive + period.share.negative) as f64;
            Some(Point {
                sum: period.share.satisfied? * rows,
                rows,
            })
        };
        let ends = Line::through(&Vec::from_iter(periods.iter().filter_map(point))).ends();
        let change = ends.map_or(0.0, |[from, to]| to - from);
        let verdict = match self.p_value < LEVEL && change * self.covariation > 0.0 {
            true if change > 0.0 => Verdict::Up,
            true => Verdict::Down,
            false => Verdict::Unclear,
        };
        Trend {
            change,
            p_value: self.p_value,
            verdict,
            from: ends.map(|[from, _]| from),
            to: ends.map(|[_, to]| to),
            topics: if verdict == Verdict::Unclear {
                Vec::new()
            } else {
                self.topics.clone()
            },
        }
    }
}
