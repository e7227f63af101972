//! Satisfied shares, their trend and the complaints behind them.

use mashair_workflow::satisfaction::{GroupSatisfaction, Period, Satisfaction, Share};

use super::MOST_PANELS;
use crate::chart::strip::{self, Marks};
use crate::chart::{Key, Plot, Scale, Svg};
use crate::page::{Block, Fact, Section};
use crate::table::Columns;
use crate::writing::{MISSING, count, percent, range};
use crate::{Cell, Page, Report};

const COUNTED: &str = "series-0";
const CORRECTED: &str = "series-4";
const SURVEY: &str = "series-1";

impl Report for Satisfaction {
    fn page(&self) -> Page {
        Page::new("Customer satisfaction")
            .source(&self.source)
            .with(opening(self))
            .with(shares(self))
            .with(trends(self))
            .with(complaints(self))
    }
}

fn opening(result: &Satisfaction) -> Section {
    let all = &result.overall.share;
    let mut headlines = Vec::new();
    if let Some(corrected) = result.overall.corrected {
        let fact = Fact::new("satisfied, corrected", percent(corrected.satisfied));
        headlines.push(fact.detail(format!("95% interval {}", range(corrected.interval))));
    }
    let interval = all
        .interval
        .map(|interval| format!("95% interval {}", range(interval)));
    let left_out = format!(
        "{} neutral, {} unscored",
        count(all.neutral),
        count(all.unscored)
    );
    headlines.extend([
        Fact::new(
            "satisfied",
            all.satisfied.map_or(MISSING.to_owned(), percent),
        )
        .detail(interval.unwrap_or_else(|| "no row is positive or negative".to_owned())),
        Fact::new("positive", count(all.positive)),
        Fact::new("negative", count(all.negative)),
        Fact::new("rows", count(all.rows)).detail(left_out),
    ]);
    let mut facts = vec![Fact::new("labels from", &result.labels_from)];
    if result.undated > 0 {
        facts.push(Fact::new("rows with no date", count(result.undated)).detail("in no period"));
    }
    Section::default()
        .with(Block::Headlines(headlines))
        .with(Block::Facts(facts))
}

fn marks(group: &GroupSatisfaction) -> Svg {
    let mut marks = Marks::on(Scale::SHARES);
    let apart = if group.corrected.is_some() { 5.5 } else { 0.0 };
    if let Some(survey) = group.survey {
        marks.diamond(SURVEY, survey);
    }
    if let (Some(satisfied), Some(interval)) = (group.share.satisfied, group.share.interval) {
        marks.estimate(COUNTED, satisfied, interval, -apart);
    }
    if let Some(corrected) = group.corrected {
        marks.estimate(CORRECTED, corrected.satisfied, corrected.interval, apart);
    }
    marks.finish()
}

fn with_counts<'a, T>(columns: Columns<'a, T>, share: impl Fn(&T) -> &Share) -> Columns<'a, T> {
    columns
        .add("positive", |item| share(item).positive)
        .add("negative", |item| share(item).negative)
        .add("rows", |item| share(item).rows)
}

fn with_share<'a, T>(columns: Columns<'a, T>, share: impl Fn(&T) -> &Share) -> Columns<'a, T> {
    columns
        .add("satisfied", |item| {
            share(item)
                .satisfied
                .map(|value| Cell::percent(value).styled("strong"))
        })
        .add("95% interval", |item| {
            share(item).interval.map(Cell::interval)
        })
}

fn shares(result: &Satisfaction) -> Section {
    let groups = &result.groups;
    let mut about = "Satisfied is positive / (positive + negative). Its interval covers the chance of sampling, not wrong labels.".to_owned();
    let mut keys = vec![Key::new(
        "satisfied, with its 95% interval",
        format!("dot {COUNTED}"),
    )];
    if groups.iter().any(|group| group.corrected.is_some()) {
        about += " The corrected share uses the rows with a true label to undo the model's errors, and its interval covers those too. It assumes that those rows were drawn at random.";
        keys.push(Key::new("corrected", format!("dot {CORRECTED}")));
    }
    if groups.iter().any(|group| group.survey.is_some()) {
        about += " The gap is the share less the survey's, in points, after any correction.";
        keys.push(Key::new("survey", format!("diamond {SURVEY}")));
    }
    let columns = Columns::of(groups)
        .add(result.by.as_deref().unwrap_or("group"), |group| &group.name)
        .draw(strip::axis(Scale::SHARES), marks);
    let columns = with_share(columns, |group| &group.share)
        .add("corrected", |group| {
            group
                .corrected
                .map(|c| Cell::percent(c.satisfied).styled("strong"))
        })
        .add("95% interval", |group| {
            group.corrected.map(|c| Cell::interval(c.interval))
        })
        .add("survey", |group| group.survey.map(Cell::percent))
        .add("gap", |group| {
            let best = group
                .corrected
                .map(|c| c.satisfied)
                .or(group.share.satisfied)?;
            Some(Cell::gain(best - group.survey?))
        });
    Section::new("Satisfied share")
        .about(about)
        .with(Block::Legend(keys))
        .table(with_counts(columns, |group| &group.share).finish())
}

fn trend(group: &GroupSatisfaction, slots: usize) -> Svg {
    let mut plot = Plot::new("The satisfied share in each period", slots, Scale::SHARES);
    plot.name_slots(
        group
            .periods
            .iter()
            .map(|period| (period.index, period.name.clone())),
    );
    group
        .share
        .satisfied
        .into_iter()
        .for_each(|level| plot.reference(level));
    let known = group.periods.iter().filter_map(|period| {
        Some((
            period.index,
            period.share.satisfied?,
            period.share.interval?,
        ))
    });
    // The line breaks where a period has no figure.
    for run in known.collect::<Vec<_>>().chunk_by(|a, b| a.0 + 1 == b.0) {
        let (values, intervals): (Vec<_>, Vec<_>) = run
            .iter()
            .map(|&(slot, value, interval)| ((slot, value), (slot, interval)))
            .unzip();
        plot.band(COUNTED, &intervals);
        plot.dotted_line(COUNTED, &values);
    }
    plot.finish()
}

fn trends(result: &Satisfaction) -> Section {
    let period = match result.period {
        Some(Period::Day) => "day",
        Some(Period::Week) => "week",
        Some(Period::Month) => "month",
        None => return Section::default(),
    };
    let periods = result.groups.iter().flat_map(|group| &group.periods);
    let slots = periods.map(|period| period.index + 1).max().unwrap_or(0);
    let panel = |group: &GroupSatisfaction| {
        let columns = Columns::of(&group.periods).add(period, |period| &period.name);
        let columns = with_counts(with_share(columns, |period| &period.share), |period| {
            &period.share
        });
        Section::new(&group.name)
            .with(Block::Chart(trend(group, slots)))
            .with(Block::ChartedTable(columns.finish()))
    };
    let groups = result.groups.iter().take(MOST_PANELS);
    Section::new(format!("Satisfied share by {period}"))
        .about("Labels are counted as they are. The band is the 95% interval, and the dashed line is the group's share over all its rows.")
        .panels(groups.filter(|group| !group.periods.is_empty()).map(panel))
        .showing(MOST_PANELS, result.groups.len(), "groups")
}

fn complaints(result: &Satisfaction) -> Section {
    let groups = result.groups.iter().take(MOST_PANELS);
    let all = groups.clone().flat_map(|group| &group.complaints);
    let longest = all.map(|complaint| complaint.share).fold(0.0, f64::max);
    let panel = |group: &GroupSatisfaction| {
        let columns = Columns::of(&group.complaints)
            .add("phrase", |complaint| &complaint.phrase)
            .draw(strip::blank(), |complaint| {
                strip::bar("negative", complaint.share / longest)
            })
            .add("texts", |complaint| complaint.rows)
            .add("share", |complaint| Cell::percent(complaint.share));
        Section::new(&group.name).table(columns.finish())
    };
    Section::new("Complaints")
        .about("The phrases that most set each group's negative texts apart, with the share of those texts that use them.")
        .panels(groups.map(panel))
        .showing(MOST_PANELS, result.groups.len(), "groups")
}
