//! What each group's complaints are about.

use mashair_core::Ends;
use mashair_corpus::Table;
use mashair_eval::Interval;
use mashair_pipeline::{Opinion, Topics};

use super::complaints::Complaints;
use super::estimate::Estimate;
use super::evidence::Evidence;
use super::significance::{Z, adjusted, two_proportions};
use super::{GroupSatisfaction, TopicShare};
use crate::CHUNK_ROWS;
use crate::groups::Group;
use crate::side::{Side, fraction, tally};

/// A topic that a row speaks of.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    topic: u32,
    side: Option<Side>,
    confidence: f32,
}

impl Mention {
    /// Its place among the names.
    pub(super) fn topic(&self) -> usize {
        self.topic as usize
    }
}

/// The topics of every row.
#[derive(Default)]
pub(super) struct Mentions {
    pub(super) names: Vec<String>,
    all: Vec<Mention>,
    row_ends: Ends,
}

impl Mentions {
    pub(super) fn find(topics: &Topics, table: &Table, column: usize) -> Self {
        let names = topics.names().to_vec();
        let (mut all, mut row_ends) = (Vec::new(), Ends::default());
        let mention = |opinion: &Opinion| {
            Some(Mention {
                topic: names.iter().position(|name| *name == opinion.topic)? as u32,
                side: Side::of(&opinion.label),
                confidence: opinion.confidence,
            })
        };
        for first in (0..table.len()).step_by(CHUNK_ROWS) {
            let rows = first..table.len().min(first + CHUNK_ROWS);
            for opinions in
                topics.find_batch(&Vec::from_iter(rows.map(|row| table.cell(row, column))))
            {
                all.extend(opinions.iter().filter_map(mention));
                row_ends.push(all.len());
            }
        }
        Self {
            names,
            all,
            row_ends,
        }
    }

    fn of(&self, row: usize) -> &[Mention] {
        &self.all[self.row_ends.span(row)]
    }

    /// The topics that would be the reason, were `row` on `side`: those with that opinion if it has
    /// any, and otherwise all. A row's label is surer than a topic's.
    pub(super) fn behind(&self, row: usize, side: Side) -> impl Iterator<Item = &Mention> {
        let agrees = move |mention: &&Mention| mention.side == Some(side);
        let has_reason = self.of(row).iter().any(|mention| agrees(&mention));
        self.of(row)
            .iter()
            .filter(move |mention| !has_reason || agrees(mention))
    }
}

/// Every topic's share of the complaints of `group`, largest first.
pub(super) fn of_group(
    evidence: &Evidence,
    estimate: &Estimate,
    group: &Group,
    complaints: Option<&Complaints>,
    phrases: usize,
) -> Vec<TopicShare> {
    let (mentions, sides) = (&evidence.mentions, &evidence.sides);
    let (mut cells, mut spoken) = (
        vec![Vec::new(); mentions.names.len()],
        vec![0; mentions.names.len()],
    );
    for &row in &group.rows {
        mentions
            .of(row)
            .iter()
            .for_each(|mention| spoken[mention.topic()] += 1);
        mentions
            .behind(row, Side::Negative)
            .for_each(|mention| cells[mention.topic()].push(row));
    }
    let all = estimate.share.negative;
    let corrected = estimate
        .correction
        .map(|correction| correction.negatives(&group.rows));
    let describe = |(topic, rows): (usize, &Vec<usize>)| {
        let negative = tally(rows.iter().map(|&row| sides[row]))[Side::Negative as usize];
        let mut share = fraction(negative, all);
        let mut interval = share.map(|_| Interval::wilson(negative, all));
        if let Some((corrected, (counted, chance))) = corrected.as_ref().zip(share.zip(interval)) {
            let (own, deviation) = corrected.share_of(rows);
            share = Some(own);
            interval = Some(Interval {
                low: (own - (counted - chance.low).hypot(Z * deviation)).max(0.0),
                high: (own + (chance.high - counted).hypot(Z * deviation)).min(1.0),
            });
        }
        // A text about this topic alone, and surely against it, shows it best.
        let clarity = |row| {
            let own = mentions
                .of(row)
                .iter()
                .find(|mention| mention.topic() == topic);
            let sureness = own
                .filter(|own| own.side == Some(Side::Negative))
                .map_or(0.0, |own| own.confidence);
            sureness / mentions.of(row).len() as f32
        };
        let found = complaints.map(|complaints| complaints.of_topic(rows, phrases, clarity));
        let (phrases, examples) = found.unwrap_or_default();
        TopicShare {
            topic: mentions.names[topic].clone(),
            rows: spoken[topic],
            complaints: negative,
            share,
            interval,
            others: None,
            p_value: None,
            phrases,
            examples,
        }
    };
    let mut topics: Vec<_> = cells.iter().enumerate().map(describe).collect();
    topics.sort_by(|a, b| b.share.unwrap_or(0.0).total_cmp(&a.share.unwrap_or(0.0)));
    topics
}

/// Tests each group's share of each topic against that of the other groups together.
pub(super) fn compare(groups: &mut [GroupSatisfaction], overall: &GroupSatisfaction) {
    let mut tested = Vec::new();
    for group in groups {
        let own = group.share.negative;
        let others = overall.share.negative - own;
        for topic in group.topics.iter_mut().filter(|_| own > 0 && others > 0) {
            let in_all = overall.topic(&topic.topic).map_or(0, |all| all.complaints);
            let elsewhere = in_all - topic.complaints;
            topic.others = fraction(elsewhere, others);
            tested.push((
                two_proportions((topic.complaints, own), (elsewhere, others)),
                topic,
            ));
        }
    }
    let p_values = adjusted(tested.iter().map(|&(p_value, _)| p_value));
    for ((_, topic), p_value) in tested.into_iter().zip(p_values) {
        topic.p_value = Some(p_value);
    }
}
