//! What each group complains of.

use mashair_eval::Interval;
use mashair_workflow::satisfaction::{Complaint, GroupSatisfaction, TopicShare};

use super::Writer;
use crate::Cell;
use crate::chart::strip;
use crate::language::say;
use crate::page::{Block, Section};
use crate::table::Columns;
use crate::writing::{count, percent};

/// A group's other topics are folded away.
const OPEN_TOPICS: usize = 4;

impl Writer<'_> {
    /// The table of topics by group.
    pub(super) fn topics(&self) -> Section {
        let topics = self
            .result
            .overall
            .topics
            .iter()
            .filter(|topic| topic.complaints > 0);
        let cells = self.shown.iter().flat_map(|group| &group.topics);
        let largest = cells
            .clone()
            .filter_map(|topic| topic.share)
            .fold(0.0, f64::max);
        let cell = |topic: &TopicShare| {
            let (share, interval) = topic.share.zip(topic.interval)?;
            // Whole points, rounded outwards.
            let (low, high) = (
                (100.0 * interval.low).floor() / 100.0,
                (100.0 * interval.high).ceil() / 100.0,
            );
            let interval = Interval { low, high };
            let mark = if topic.stands_out() { "▲ " } else { "" };
            let shade = format!("shade-{}", (3.0 * share / largest).round());
            Some(
                Cell::detailed(
                    format!("{mark}{}", percent(share)),
                    share,
                    &self.language.range(interval, 0),
                )
                .styled(shade),
            )
        };
        let mut columns = Columns::of(topics).add(self.pick("topic", "الموضوع"), |topic| {
            self.topic(&topic.topic)
        });
        for group in &self.shown {
            columns = columns.add(self.group(&group.name), |topic| {
                group.topic(&topic.topic).and_then(cell)
            });
        }
        let table = columns.finish();
        if table.rows.is_empty() {
            return Section::default();
        }
        let mark = self.pick(
            "▲ Clearly more than in the other groups together.",
            "▲ أعلى بوضوح منها في بقية المجموعات مجتمعة.",
        );
        Section::new(self.pick("What the complaints are about", "موضوعات الشكاوى"))
            .about(self.pick(
                "Each topic's share of a group's negative texts, with its 95% interval. A text may have several topics, or none.",
                "حصة كل موضوع من النصوص السلبية في المجموعة، مع مجال الثقة 95%. قد يتناول النص أكثر من موضوع، أو لا يتناول أيًا منها.",
            ))
            .table(table)
            .with(cells.into_iter().any(TopicShare::stands_out).then(|| Block::Remark(mark.into())))
            .with(self.only_the_largest())
    }

    /// Each group's phrases and typical texts, topic by topic.
    pub(super) fn complaints(&self) -> Section {
        let has_texts = |topic: &&TopicShare| !topic.examples.is_empty();
        let section = Section::new(self.pick("Complaints", "الشكاوى"));
        if !self
            .shown
            .iter()
            .any(|group| group.topics.iter().any(|topic| has_texts(&topic)))
        {
            return self.phrases_alone(section);
        }
        let part = |group: &&GroupSatisfaction| {
            let mut topics = Vec::from_iter(group.topics.iter().filter(has_texts));
            topics.sort_by_key(|topic| !topic.stands_out());
            let (open, folded) = topics.split_at(topics.len().min(OPEN_TOPICS));
            let panels = |topics: &[&TopicShare]| {
                Vec::from_iter(topics.iter().map(|topic| self.panel(topic)))
            };
            let phrases = Columns::of(
                topics
                    .iter()
                    .copied()
                    .filter(|topic| !topic.phrases.is_empty()),
            )
            .add(self.pick("topic", "الموضوع"), |topic| {
                self.topic(&topic.topic)
            })
            .add(self.pick("phrases", "العبارات"), |topic| {
                Vec::from_iter(topic.phrases.iter().map(|found| &*found.phrase)).join("، ")
            })
            .finish();
            let more = self.pick("Other topics", "موضوعات أخرى");
            Section::new(self.group(&group.name))
                .with((!phrases.rows.is_empty()).then_some(Block::PlainTable(phrases)))
                .panels(panels(open))
                .with(
                    (!folded.is_empty())
                        .then(|| Block::Folded(more, Section::default().panels(panels(folded)))),
                )
        };
        let parts = self.shown.iter().map(part).filter(|part| !part.is_empty());
        section
            .about(self.pick(
                "For each topic, the phrases that set its complaints apart, with the number of texts that use them, and a few typical texts. Numbers, addresses and handles are masked.",
                "لكل موضوع العبارات التي تميز شكاواه مع عدد النصوص التي وردت فيها، ونصوص نموذجية منه. الأرقام والعناوين وأسماء الحسابات محجوبة.",
            ))
            .with(Block::Parts(parts.collect()))
            .with(self.only_the_largest())
    }

    fn panel(&self, topic: &TopicShare) -> Section {
        let (name, rows) = (self.topic(&topic.topic), count(topic.complaints));
        let share = topic.share.map(percent).unwrap_or_default();
        let phrases = topic
            .phrases
            .iter()
            .map(|found| (found.phrase.clone(), count(found.rows)));
        Section::new(name)
            .about(say!(
                self.language,
                "{share} of complaints ({rows})",
                "{share} من الشكاوى ({rows})"
            ))
            .page_only(true)
            .with(Block::Phrases(phrases.collect()))
            .with(Block::Quotes(
                topic
                    .examples
                    .iter()
                    .map(|text| Cell::quote(text).text)
                    .collect(),
            ))
    }

    /// For complaints that have no topics.
    fn phrases_alone(&self, section: Section) -> Section {
        let all = self.shown.iter().flat_map(|group| &group.complaints);
        let longest = all
            .clone()
            .map(|complaint| complaint.share)
            .fold(0.0, f64::max);
        let panel = |group: &&GroupSatisfaction| {
            let columns = Columns::of(&group.complaints)
                .add(
                    self.pick("phrase", "العبارة"),
                    |complaint: &Complaint| &complaint.phrase,
                )
                .draw(strip::blank(), |complaint| {
                    strip::bar("negative", complaint.share / longest)
                })
                .add(self.pick("texts", "النصوص"), |complaint| {
                    complaint.rows
                })
                .add(self.pick("share", "الحصة"), |complaint| {
                    Cell::percent(complaint.share)
                });
            Section::new(self.group(&group.name)).table(columns.finish())
        };
        section
            .about(self.pick(
                "The phrases that most set each group's negative texts apart, with the share of those texts that use them.",
                "العبارات الأكثر تمييزًا للنصوص السلبية في كل مجموعة، مع حصة النصوص التي وردت فيها.",
            ))
            .panels(self.shown.iter().map(panel))
            .with(self.only_the_largest().filter(|_| longest > 0.0))
    }
}
