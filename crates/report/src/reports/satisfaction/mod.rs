//! Who is satisfied, what the others complain of, and whether that is changing.

mod topics;
mod trends;
mod wording;

use std::cmp::Reverse;

use mashair_eval::Interval;
use mashair_workflow::satisfaction::{Finding, GroupSatisfaction, Satisfaction, Share};

use super::MOST_PANELS;
use crate::chart::strip::{self, Marks};
use crate::chart::{Key, Scale, Unit};
use crate::language::{Language, say};
use crate::page::{Block, Fact, Section};
use crate::table::Columns;
use crate::writing::{MISSING, count, percent};
use crate::{Cell, Page, Report};

const ESTIMATE: &str = "series-0";
const SURVEY: &str = "series-1";

/// Shows a [`Satisfaction`] in Arabic, on a page that runs from right to left.
#[derive(Clone, Copy, Debug)]
pub struct InArabic<'a>(pub &'a Satisfaction);

impl Report for Satisfaction {
    fn page(&self) -> Page {
        Writer::new(self, Language::English).page()
    }
}

impl Report for InArabic<'_> {
    fn page(&self) -> Page {
        Writer::new(self.0, Language::Arabic).page()
    }
}

struct Writer<'a> {
    result: &'a Satisfaction,
    language: Language,
    /// The groups that get a panel or a column, in order of score.
    shown: Vec<&'a GroupSatisfaction>,
}

impl<'a> Writer<'a> {
    fn new(result: &'a Satisfaction, language: Language) -> Self {
        let is_found = |name: &String| {
            result.findings.iter().any(|finding| match finding {
                Finding::LikedLeast { group, .. }
                | Finding::SetApart { group, .. }
                | Finding::Changed {
                    group: Some(group), ..
                } => group == name,
                _ => false,
            })
        };
        let mut shown = Vec::from_iter(result.groups.iter().enumerate());
        shown.sort_by_key(|(_, group)| Reverse((is_found(&group.name), group.share.rows)));
        shown.truncate(MOST_PANELS);
        shown.sort_by_key(|&(place, _)| place);
        let shown = shown.into_iter().map(|(_, group)| group).collect();
        Self {
            result,
            language,
            shown,
        }
    }

    fn page(&self) -> Page {
        let mut page = Page::new(self.pick("Customer satisfaction", "رضا العملاء"));
        page.language = self.language;
        page.source(&self.result.source)
            .with(self.opening())
            .with(self.shares())
            .with(self.topics())
            .with(self.trends())
            .with(self.complaints())
    }

    fn pick(&self, english: &'static str, arabic: &'static str) -> &'static str {
        self.language.pick(english, arabic)
    }

    fn by(&self) -> &str {
        self.result
            .by
            .as_deref()
            .unwrap_or(self.pick("group", "المجموعة"))
    }

    fn only_the_largest(&self) -> Option<Block> {
        self.language
            .largest(self.shown.len(), self.result.groups.len())
            .map(Block::Remark)
    }

    /// Whether the intervals allow for a model's error.
    fn has_model(&self) -> bool {
        self.result
            .groups
            .iter()
            .any(|group| group.share.interval != group.share.sampling_interval)
    }

    fn opening(&self) -> Section {
        let (result, language) = (self.result, self.language);
        let all = &result.overall.share;
        let interval = match all.interval.map(|interval| language.range(interval, 1)) {
            Some(range) => say!(
                language,
                "95% interval {range}",
                "مجال الثقة 95%: من {range}"
            ),
            None => self
                .pick("no row is positive or negative", "لا نصوص إيجابية أو سلبية")
                .into(),
        };
        let (neutral, unscored) = (count(all.neutral), count(all.unscored));
        let satisfied = all.satisfied.map_or(MISSING.to_owned(), percent);
        let headlines = vec![
            Fact::new(self.pick("satisfied", "نسبة الرضا"), satisfied).detail(interval),
            Fact::new(self.pick("positive", "إيجابي"), count(all.positive)),
            Fact::new(self.pick("negative", "سلبي"), count(all.negative)),
            Fact::new(self.pick("rows", "النصوص"), count(all.rows)).detail(say!(
                language,
                "{neutral} neutral, {unscored} unscored",
                "{neutral} محايد، {unscored} بلا تصنيف"
            )),
        ];
        let mut facts = vec![Fact::new(
            self.pick("labels from", "مصدر التصنيف"),
            self.label_source(),
        )];
        if let Some(counted) = all.counted.filter(|_| all.counted != all.satisfied) {
            facts.push(Fact::new(
                self.pick("as counted", "قبل التصحيح"),
                percent(counted),
            ));
        }
        let findings = Vec::from_iter(
            result
                .findings
                .iter()
                .filter_map(|finding| self.finding(finding)),
        );
        Section::default()
            .with((!findings.is_empty()).then_some(Block::Findings(findings)))
            .with(Block::Headlines(headlines))
            .with(Block::Facts(facts))
            .notes(result.notes.iter().map(|note| self.note(note)))
    }

    fn interval(&self, interval: Option<Interval>) -> Option<Cell> {
        interval.map(|interval| Cell::range(self.language.range(interval, 1)))
    }

    fn with_share<'t, T>(
        &self,
        columns: Columns<'t, T>,
        share: impl Fn(&T) -> &Share,
    ) -> Columns<'t, T> {
        let satisfied = |item| {
            share(item)
                .satisfied
                .map(|value| Cell::percent(value).styled("strong"))
        };
        let is_corrected = self
            .result
            .groups
            .iter()
            .any(|group| group.share.counted != group.share.satisfied);
        columns
            .add(self.pick("satisfied", "الرضا"), satisfied)
            .add(
                self.pick("95% interval", "مجال الثقة 95%"),
                |item| self.interval(share(item).interval),
            )
            .add(self.pick("counted", "قبل التصحيح"), |item| {
                share(item)
                    .counted
                    .filter(|_| is_corrected)
                    .map(Cell::percent)
            })
    }

    fn with_counts<'t, T>(
        &self,
        columns: Columns<'t, T>,
        share: impl Fn(&T) -> &Share,
    ) -> Columns<'t, T> {
        columns
            .add_minor(self.pick("positive", "إيجابي"), |item| {
                share(item).positive
            })
            .add_minor(self.pick("negative", "سلبي"), |item| {
                share(item).negative
            })
            .add_minor(self.pick("rows", "النصوص"), |item| share(item).rows)
    }

    fn shares(&self) -> Section {
        let groups = &self.result.groups;
        let mut about = self
            .pick(
                "Satisfied is positive / (positive + negative).",
                "نسبة الرضا هي حصة النصوص الإيجابية من مجموع الإيجابية والسلبية.",
            )
            .to_owned();
        let mut keys = vec![Key::new(
            self.pick(
                "satisfied, with the chance of sampling",
                "الرضا، مع خطأ العينة",
            ),
            format!("dot {ESTIMATE}"),
        )];
        if self.has_model() {
            about += self.pick(
                " The interval covers the model's error too. Groups share most of that error, so compare them by the dark lines.",
                " يشمل مجال الثقة خطأ النموذج أيضًا. وتشترك المجموعات في معظم هذا الخطأ، فقارن بينها بالخطوط الداكنة.",
            );
            keys.push(Key::new(
                self.pick("with the model's error too", "مع خطأ النموذج أيضًا"),
                format!("faint {ESTIMATE}"),
            ));
        }
        if groups.iter().any(|group| group.survey.is_some()) {
            about += self.pick(
                " The gap is the share less the survey's, in points.",
                " والفرق هو نسبة الرضا ناقص نسبة الاستبيان، بالنقاط.",
            );
            keys.push(Key::new(
                self.pick("survey", "الاستبيان"),
                format!("diamond {SURVEY}"),
            ));
        }
        let ends = groups
            .iter()
            .filter_map(|group| group.share.interval)
            .flat_map(|interval| [interval.low, interval.high]);
        let scale = Scale::around(
            ends.chain(groups.iter().filter_map(|group| group.survey)),
            Unit::Percent,
        );
        let marks = |group: &GroupSatisfaction| {
            let (mut marks, share) = (Marks::on(scale), group.share);
            share
                .interval
                .filter(|_| self.has_model())
                .inspect(|&interval| marks.band(ESTIMATE, interval));
            group
                .survey
                .inspect(|&survey| marks.diamond(SURVEY, survey));
            if let Some((satisfied, interval)) = share.satisfied.zip(share.sampling_interval) {
                marks.estimate(ESTIMATE, satisfied, interval);
            }
            marks.finish()
        };
        let columns = Columns::of(groups)
            .add(self.by(), |group| self.group(&group.name))
            .draw(strip::axis(scale), marks);
        let columns = self
            .with_share(columns, |group| &group.share)
            .add(self.pick("survey", "الاستبيان"), |group| {
                group.survey.map(Cell::percent)
            })
            .add(self.pick("gap", "الفرق"), |group| {
                Some(Cell::gain(group.share.satisfied? - group.survey?))
            });
        Section::new(self.pick("Satisfied share", "نسبة الرضا"))
            .about(about)
            .with(Block::Legend(keys))
            .table(self.with_counts(columns, |group| &group.share).finish())
    }
}
