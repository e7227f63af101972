//! What a report can claim.

use serde::Serialize;

use super::significance::{LEVEL, Z, adjusted, p_value, two_proportions};
use super::{GroupSatisfaction, Trend, Verdict};

/// The most findings of one kind.
const MOST: usize = 3;
/// A smaller group cannot be told from any other, so it is no rival for the last place.
const FEWEST_ROWS: usize = 30;

/// A claim that a test supports, or the lack of one. Shares are fractions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Finding {
    /// The group is less `satisfied` than the `others` together. If `alone`, it is also clearly
    /// below each of them.
    LikedLeast {
        group: String,
        satisfied: f64,
        others: f64,
        alone: bool,
        p_value: f64,
    },
    /// No group is clearly liked less than the others.
    NoClearDifference,
    /// The topic has a larger `share` of the group's complaints than of the `others`'.
    SetApart {
        group: String,
        topic: String,
        share: f64,
        others: f64,
        p_value: f64,
    },
    /// The topic has the largest `share` of all complaints, clearly above the next.
    MainComplaint {
        topic: String,
        share: f64,
        p_value: f64,
    },
    /// The satisfaction of a group, or with `None` of all rows, is changing.
    Changed { group: Option<String>, trend: Trend },
    /// There are dates, and no clear change.
    NoClearChange,
}

/// `groups` are in order of score, highest first.
pub(super) fn find(overall: &GroupSatisfaction, groups: &[GroupSatisfaction]) -> Vec<Finding> {
    let mut findings = Vec::from_iter(liked_least(groups));
    let least = match findings.first() {
        Some(Finding::LikedLeast { group, .. }) => Some(group.clone()),
        _ => None,
    };
    findings.extend(set_apart(groups, least.as_deref()));
    findings.extend(main_complaint(overall));
    findings.extend(changes(overall, groups));
    findings
}

/// A share to compare.
struct Score<'a> {
    name: &'a str,
    rows: f64,
    share: f64,
    variance: f64,
}

fn liked_least(groups: &[GroupSatisfaction]) -> Option<Finding> {
    // One model errs much alike in all groups, but each sample corrects with an error of its own.
    let is_sampled = groups.iter().any(|group| group.corrected.is_some());
    let score = |group: &'_ GroupSatisfaction| {
        let share = group.share;
        let interval = if is_sampled {
            share.interval
        } else {
            share.sampling_interval
        }?;
        let reach = (interval.high - share.satisfied?).max(share.satisfied? - interval.low);
        Some((
            (share.positive + share.negative) as f64,
            share.satisfied?,
            (reach / Z).powi(2),
        ))
    };
    let scores = groups.iter().rev().filter_map(|group| {
        let (rows, share, variance) = score(group).filter(|score| score.0 > 0.0)?;
        Some(Score {
            name: &group.name,
            rows,
            share,
            variance,
        })
    });
    let scores = Some(Vec::from_iter(scores)).filter(|scores| scores.len() > 1)?;
    let sums = |score: &Score| {
        [
            score.rows,
            score.rows * score.share,
            score.rows.powi(2) * score.variance,
        ]
    };
    let totals: [f64; 3] =
        std::array::from_fn(|sum| scores.iter().map(|score| sums(score)[sum]).sum());
    let against_the_rest = |score: &Score| {
        let [rows, satisfied, variance] = std::array::from_fn(|sum| totals[sum] - sums(score)[sum]);
        let others = satisfied / rows;
        (
            others,
            p_value(
                others - score.share,
                score.variance + variance / (rows * rows),
            ),
        )
    };
    let (others, p_values): (Vec<f64>, Vec<f64>) = scores.iter().map(against_the_rest).unzip();
    let p_values = adjusted(p_values);
    let is_lower = |&place: &usize| p_values[place] < LEVEL && scores[place].share < others[place];
    let Some(place) = (0..scores.len()).find(is_lower) else {
        return Some(Finding::NoClearDifference);
    };
    let own = &scores[place];
    let is_above = |other: &Score| {
        other.share > own.share
            && p_value(other.share - own.share, other.variance + own.variance) < LEVEL
    };
    let mut rivals = scores[1..]
        .iter()
        .filter(|other| other.rows >= FEWEST_ROWS as f64);
    Some(Finding::LikedLeast {
        group: own.name.to_owned(),
        satisfied: own.share,
        others: others[place],
        alone: place == 0 && rivals.all(is_above),
        p_value: p_values[place],
    })
}

/// The topic that most sets each group apart, starting with the group that is liked `least`.
fn set_apart(groups: &[GroupSatisfaction], least: Option<&str>) -> Vec<Finding> {
    let strongest = |group: &GroupSatisfaction| {
        let apart = group.topics.iter().filter(|topic| topic.stands_out());
        let gaps = apart.filter_map(|topic| Some((topic.share? - topic.others?, topic)));
        let (gap, topic) = gaps.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let finding = Finding::SetApart {
            group: group.name.clone(),
            topic: topic.topic.clone(),
            share: topic.share?,
            others: topic.others?,
            p_value: topic.p_value?,
        };
        Some((gap + f64::from(least == Some(&group.name)), finding))
    };
    largest(groups.iter().filter_map(strongest))
}

fn main_complaint(overall: &GroupSatisfaction) -> Option<Finding> {
    let ([first, second, ..], all) = (&overall.topics[..], overall.share.negative) else {
        return None;
    };
    let p_value = two_proportions((first.complaints, all), (second.complaints, all));
    (p_value < LEVEL && first.complaints > second.complaints).then_some(Finding::MainComplaint {
        topic: first.topic.clone(),
        share: first.share?,
        p_value,
    })
}

fn changes(overall: &GroupSatisfaction, groups: &[GroupSatisfaction]) -> Vec<Finding> {
    let change = |group: &GroupSatisfaction, name: Option<&String>| {
        let trend = group
            .trend
            .clone()
            .filter(|trend| trend.verdict != Verdict::Unclear)?;
        Some((
            trend.change.abs(),
            Finding::Changed {
                group: name.cloned(),
                trend,
            },
        ))
    };
    let named = groups.iter().filter(|_| groups.len() > 1);
    let mut changes = largest(named.filter_map(|group| change(group, Some(&group.name))));
    if changes.is_empty() && overall.trend.is_some() {
        changes.push(change(overall, None).map_or(Finding::NoClearChange, |(_, finding)| finding));
    }
    changes
}

fn largest(sized: impl Iterator<Item = (f64, Finding)>) -> Vec<Finding> {
    let mut sized = Vec::from_iter(sized);
    sized.sort_by(|a, b| b.0.total_cmp(&a.0));
    sized
        .into_iter()
        .take(MOST)
        .map(|(_, finding)| finding)
        .collect()
}
