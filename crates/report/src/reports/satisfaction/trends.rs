//! Each group's satisfaction over time.

use mashair_workflow::satisfaction::{GroupSatisfaction, Period, Trend, Verdict};

use super::{ESTIMATE, Writer};
use crate::Cell;
use crate::chart::{Plot, Scale, Svg, Unit};
use crate::language::say;
use crate::page::{Block, Section};
use crate::table::Columns;

impl Writer<'_> {
    pub(super) fn trends(&self) -> Section {
        let period = match self.result.period {
            Some(Period::Day) => self.pick("day", "اليوم"),
            Some(Period::Week) => self.pick("week", "الأسبوع"),
            Some(Period::Month) => self.pick("month", "الشهر"),
            None => return Section::default(),
        };
        let trends = Vec::from_iter(
            self.result
                .groups
                .iter()
                .filter_map(|group| Some((group, group.trend.as_ref()?))),
        );
        let verdicts = Columns::of(&trends)
            .add(self.by(), |(group, _)| self.group(&group.name))
            .add(self.pick("trend", "الاتجاه"), |(_, trend)| {
                self.verdict(trend)
            })
            .add_minor(self.pick("from", "من"), |(_, trend)| {
                trend.from.map(Cell::percent)
            })
            .add_minor(self.pick("to", "إلى"), |(_, trend)| {
                trend.to.map(Cell::percent)
            })
            .add(self.pick("change", "التغير"), |(_, trend)| {
                trend.to.map(|_| Cell::gain(trend.change))
            })
            .add("p", |(_, trend)| Cell::p_value(trend.p_value))
            .add(self.pick("with", "يصاحبه"), |(_, trend)| {
                self.movers(trend)
            });

        let periods = self.shown.iter().flat_map(|group| &group.periods);
        let slots = periods.map(|period| period.index + 1).max().unwrap_or(0);
        let panel = |group: &&GroupSatisfaction| {
            let columns = Columns::of(&group.periods).add(period, |period| &period.name);
            let columns = self
                .with_counts(self.with_share(columns, |period| &period.share), |period| {
                    &period.share
                });
            Section::new(self.group(&group.name))
                .with(Block::Chart(self.chart(group, slots)))
                .with(Block::ChartedTable(columns.finish()))
        };
        Section::new(say!(self.language, "Satisfied share by {period}", "نسبة الرضا حسب {period}"))
            .about(self.pick(
                "The change is in points, along the dashed line fitted to the periods, and p allows for the number of groups. A band shows the chance of sampling. Each chart has its own axis.",
                "التغير بالنقاط، على الخط المتقطع الذي يلخص الفترات، وقيمة p تراعي عدد المجموعات. يمثل الشريط خطأ العينة، ولكل رسم محوره الخاص.",
            ))
            .table(verdicts.finish())
            .panels(self.shown.iter().filter(|group| !group.periods.is_empty()).map(panel))
            .with(self.only_the_largest())
    }

    fn verdict(&self, trend: &Trend) -> Cell {
        match trend.verdict {
            Verdict::Up => Cell::from(self.pick("up", "صاعد")).styled("verdict positive"),
            Verdict::Down => Cell::from(self.pick("down", "هابط")).styled("verdict negative"),
            Verdict::Unclear => Cell::from(self.pick("unclear", "غير واضح")).styled("quiet"),
        }
    }

    fn chart(&self, group: &GroupSatisfaction, slots: usize) -> Svg {
        let known = group.periods.iter().filter_map(|period| {
            Some((
                period.index,
                period.share.satisfied?,
                period.share.sampling_interval?,
            ))
        });
        let known = Vec::from_iter(known);
        let fitted = group
            .trend
            .as_ref()
            .and_then(|trend| trend.from.zip(trend.to));
        // A thin period's long interval is cut off, rather than let it flatten the others.
        let mut widths = Vec::from_iter(
            known
                .iter()
                .map(|(_, _, interval)| interval.high - interval.low),
        );
        widths.sort_by(f64::total_cmp);
        let reach = widths.get(widths.len() / 2).copied().unwrap_or(0.0);
        let ends = known.iter().flat_map(|&(_, value, interval)| {
            [
                interval.low.max(value - reach),
                interval.high.min(value + reach),
            ]
        });
        let scale = Scale::around(
            ends.chain(fitted.into_iter().flat_map(<[f64; 2]>::from)),
            Unit::Percent,
        );

        let title = self.pick(
            "The satisfied share in each period",
            "نسبة الرضا في كل فترة",
        );
        let mut plot = Plot::new(title, slots, scale);
        plot.name_slots(
            group
                .periods
                .iter()
                .map(|period| (period.index, period.name.clone())),
        );
        if let (Some((from, to)), [first, .., last]) = (fitted, &known[..]) {
            plot.line("reference", &[(first.0, from), (last.0, to)]);
        }
        // The line breaks where a period has no figure.
        for run in known.chunk_by(|a, b| a.0 + 1 == b.0) {
            let (values, intervals): (Vec<_>, Vec<_>) = run
                .iter()
                .map(|&(slot, value, interval)| ((slot, value), (slot, interval)))
                .unzip();
            plot.band(ESTIMATE, &intervals);
            plot.dotted_line(ESTIMATE, &values);
        }
        plot.finish()
    }
}
