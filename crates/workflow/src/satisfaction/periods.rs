//! The day, week or month of each row.

use std::collections::BTreeMap;

use jiff::Span;
use jiff::civil::Date;
use mashair_corpus::Table;

use super::{Period, PeriodSatisfaction, SatisfactionOptions, dates, share};
use crate::Result;
use crate::side::Side;

pub(super) struct Calendar {
    period: Period,
    /// The first day of each row's period.
    starts: Vec<Option<Date>>,
    earliest: Date,
}

impl Calendar {
    pub(super) fn new(table: &Table, column: usize, options: &SatisfactionOptions) -> Result<Self> {
        let start = |date: Date| match options.period {
            Period::Day => date,
            Period::Week => {
                date.saturating_sub(Span::new().days(date.weekday().to_monday_zero_offset()))
            }
            Period::Month => date.first_of_month(),
        };
        let dates = dates::read(table, column, options.date_order)?;
        let starts: Vec<_> = dates.into_iter().map(|date| date.map(start)).collect();
        let earliest = starts.iter().flatten().min().copied().unwrap_or(Date::ZERO);
        Ok(Self {
            period: options.period,
            starts,
            earliest,
        })
    }

    pub(super) fn undated(&self) -> usize {
        self.starts.iter().filter(|start| start.is_none()).count()
    }

    pub(super) fn periods(
        &self,
        sides: &[Option<Side>],
        rows: &[usize],
    ) -> Vec<PeriodSatisfaction> {
        let mut periods: BTreeMap<Date, Vec<usize>> = BTreeMap::new();
        for &row in rows {
            if let Some(start) = self.starts[row] {
                periods.entry(start).or_default().push(row);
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
                share: share(sides, &rows),
            }
        };
        periods.into_iter().map(describe).collect()
    }
}
