//! The day, week or month of each row.

use std::collections::BTreeMap;

use jiff::Span;
use jiff::civil::Date;
use mashair_corpus::Table;

use super::estimate::Estimate;
use super::{Period, PeriodSatisfaction, SatisfactionOptions, dates};
use crate::Result;

pub(super) struct Calendar {
    period: Period,
    dates: Vec<Option<Date>>,
    /// The first day of the earliest period.
    earliest: Date,
}

impl Calendar {
    pub(super) fn new(table: &Table, column: usize, options: &SatisfactionOptions) -> Result<Self> {
        let dates = dates::read(table, column, options.date_order)?;
        let earliest = dates.iter().flatten().min().copied().unwrap_or(Date::ZERO);
        let mut calendar = Self {
            period: options.period,
            dates,
            earliest,
        };
        calendar.earliest = calendar.start(earliest);
        Ok(calendar)
    }

    pub(super) fn date(&self, row: usize) -> Option<Date> {
        self.dates[row]
    }

    /// The first day of the period that `date` is in.
    pub(super) fn start(&self, date: Date) -> Date {
        match self.period {
            Period::Day => date,
            Period::Week => {
                date.saturating_sub(Span::new().days(date.weekday().to_monday_zero_offset()))
            }
            Period::Month => date.first_of_month(),
        }
    }

    pub(super) fn undated(&self) -> usize {
        self.dates.iter().filter(|date| date.is_none()).count()
    }

    /// The periods of a group's `rows`.
    pub(super) fn periods(&self, rows: &[usize], estimate: &Estimate) -> Vec<PeriodSatisfaction> {
        let mut periods: BTreeMap<Date, Vec<usize>> = BTreeMap::new();
        for &row in rows {
            if let Some(date) = self.dates[row] {
                periods.entry(self.start(date)).or_default().push(row);
            }
        }
        let months = |date: Date| i64::from(date.year()) * 12 + i64::from(date.month());
        let describe = |(start, rows): (Date, Vec<usize>)| {
            let days = start.duration_since(self.earliest).as_hours() / 24;
            let (name, index) = match self.period {
                Period::Day => (start.to_string(), days),
                Period::Week => (start.to_string(), days / 7),
                Period::Month => (
                    start.strftime("%Y-%m").to_string(),
                    months(start) - months(self.earliest),
                ),
            };
            PeriodSatisfaction {
                name,
                start: start.to_string(),
                index: index as usize,
                share: estimate.of_part(&rows),
            }
        };
        periods.into_iter().map(describe).collect()
    }
}
