//! Dates as exports and people write them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use arabic_text::spelling::fold;
use foldhash::HashMap;
use jiff::civil::{Date, date};
use jiff::fmt::temporal::Pieces;
use jiff::{Span, Timestamp, tz::Offset};
use mashair_core::terminal::quote;
use mashair_corpus::{Table, normalize_label};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Leaves out Hijri years, which would otherwise pass for Gregorian ones.
const YEARS: RangeInclusive<i64> = 1900..=2200;

/// In English, and in the Arabic of Egypt and the Gulf, the Levant and the Maghreb. Of a name in
/// two words, such as تشرين الأول, the two are written together.
const MONTHS: [&str; 12] = [
    "january jan يناير كانونالثاني جانفي",
    "february feb فبراير شباط فيفري",
    "march mar مارس آذار",
    "april apr أبريل نيسان أفريل",
    "may مايو أيار ماي",
    "june jun يونيو يونيه حزيران جوان",
    "july jul يوليو يوليه تموز جويلية يوليوز",
    "august aug أغسطس آب أوت غشت",
    "september sep sept سبتمبر أيلول شتنبر",
    "october oct أكتوبر تشرينالأول",
    "november nov نوفمبر تشرينالثاني نونبر",
    "december dec ديسمبر كانونالأول دجنبر",
];

/// The order of the day and the month in a date such as `03/04/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 3 April.
    DayFirst,
    /// March 4.
    MonthFirst,
}

/// What a cell means in each order. Only numbers that end in the year can mean two dates.
#[derive(Clone, Copy, Default)]
struct Reading {
    day_first: Option<Date>,
    month_first: Option<Date>,
    /// With a year of two digits, `24/03/04` might also start with the year.
    is_evidence: bool,
}

impl Reading {
    fn certain(date: Date) -> Self {
        Self {
            day_first: Some(date),
            month_first: Some(date),
            is_evidence: true,
        }
    }

    fn only_order(&self) -> Option<DateOrder> {
        match (self.day_first, self.month_first, self.is_evidence) {
            (Some(_), None, true) => Some(DateOrder::DayFirst),
            (None, Some(_), true) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

/// The date in each cell of `column`, as written: the time and its zone are ignored.
pub(super) fn read(
    table: &Table,
    column: usize,
    order: Option<DateOrder>,
) -> Result<Vec<Option<Date>>> {
    let rows = (0..table.len()).into_par_iter();
    let readings: Vec<_> = rows.map(|row| reading(table.cell(row, column))).collect();
    let order = order.or_else(|| readings.iter().flatten().find_map(Reading::only_order));
    let settle = |row: usize, reading: Reading| {
        let (place, cell) = (
            || table.place().at(table.line(row)),
            table.cell(row, column),
        );
        let date = match (reading.day_first, reading.month_first, order) {
            (None, None, _) => {
                Err("is not a Gregorian date. Write it as 2024-03-31, or leave it blank")
            }
            (date, _, Some(DateOrder::DayFirst)) => {
                date.ok_or("does not have the day first, as this column's dates should")
            }
            (_, date, Some(DateOrder::MonthFirst)) => {
                date.ok_or("does not have the month first, as this column's dates should")
            }
            (Some(date), Some(other), None) if date == other && reading.is_evidence => Ok(date),
            (_, _, None) => {
                let (place, cell) = (place(), cell.to_owned());
                return Err(Error::AmbiguousDate { place, cell });
            }
        };
        Ok(date.map_err(|problem| place().malformed(format!("{} {problem}", quote(cell))))?)
    };
    let settled = |(row, own): (usize, Option<_>)| own.map(|own| settle(row, own)).transpose();
    readings.into_iter().enumerate().map(settled).collect()
}

/// `None` for a blank cell. One that cannot be read has no date in either order.
fn reading(cell: &str) -> Option<Reading> {
    if let Some(date) = standard(cell.trim()).filter(|date| YEARS.contains(&date.year().into())) {
        return Some(Reading::certain(date));
    }
    let text = if cell.is_ascii() {
        cell.to_ascii_lowercase()
    } else {
        fold(cell)
    };
    let text = text.trim();
    let reading = from_number(text).map(Reading::certain);
    // "NaT" is pandas' missing date.
    let unreadable = || (text != "nat" && normalize_label(text).is_some()).then(Reading::default);
    reading.or_else(|| from_parts(text)).or_else(unreadable)
}

/// ISO 8601, with any time and zone. It is what most exports write, and the quickest to read.
fn standard(text: &str) -> Option<Date> {
    text.starts_with(['1', '2'])
        .then(|| Some(Pieces::parse(text).ok()?.date()))?
}

fn civil(year: i64, month: i64, day: i64) -> Option<Date> {
    let year = YEARS.contains(&year).then_some(year as i16)?;
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// Excel's day number, `20240331`, or Unix time in seconds or milliseconds.
fn from_number(text: &str) -> Option<Date> {
    let (whole, decimals) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let number: i64 = whole
        .parse()
        .ok()
        .filter(|_| decimals.bytes().all(|byte| byte.is_ascii_digit()))?;
    let in_utc = |time: Result<Timestamp, _>| Some(Offset::UTC.to_datetime(time.ok()?).date());
    match number {
        20_000..80_000 => date(1899, 12, 30)
            .checked_add(Span::new().days(number))
            .ok(),
        1_000_000_000..4_000_000_000 => in_utc(Timestamp::from_second(number)),
        1_000_000_000_000..4_000_000_000_000 => in_utc(Timestamp::from_millisecond(number)),
        10_000_000..100_000_000 => civil(number / 10_000, number / 100 % 100, number % 100),
        _ => None,
    }
}

fn month_named(word: &str) -> Option<i64> {
    static NUMBERS: LazyLock<HashMap<String, i64>> = LazyLock::new(|| {
        let each = |(names, number): (&'static str, i64)| {
            names.split(' ').map(move |name| (fold(name), number))
        };
        MONTHS.into_iter().zip(1..).flat_map(each).collect()
    });
    NUMBERS.get(word).copied()
}

/// `piece` without the time of day in it: `2024-03-31t22:10:05+03:00` gives `2024-03-31t`.
fn without_time(piece: &str) -> &str {
    match piece.split_once(':') {
        Some((start, _)) => start.trim_end_matches(|c: char| c.is_ascii_digit()),
        None => piece,
    }
}

/// A date in three parts. Other words, such as weekdays, are passed over.
fn from_parts(text: &str) -> Option<Reading> {
    // As in -0500, GMT+3, (UTC-05:00) and غرينتش-5; but Mar-31-2024 is a date.
    let is_zone = |piece: &&str| {
        let piece = piece.trim_start_matches('(');
        let offset = piece.trim_start_matches(char::is_alphabetic);
        let name = &piece[..piece.len() - offset.len()];
        offset.starts_with('+')
            || (offset.starts_with('-') && ["", "gmt", "utc", "ut", "غرينتش"].contains(&name))
    };
    let pieces = text
        .split_whitespace()
        .filter(|piece| !is_zone(piece))
        .map(without_time);
    let (mut numbers, mut month, mut previous) = (Vec::with_capacity(3), None, "");
    for part in pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric())) {
        // Letters after digits are an ordinal's ending, the T of ISO 8601, or the م of an era.
        let digits = part.trim_end_matches(char::is_alphabetic);
        if !digits.is_empty() {
            numbers.push((digits.parse::<i64>().ok()?, digits.len()));
        } else if month.is_none() {
            let in_two_words =
                || (!previous.is_ascii()).then(|| month_named(&format!("{previous}{part}")))?;
            month = month_named(part).or_else(in_two_words);
            previous = part;
        }
    }
    let certain = |year, month, day| civil(year, month, day).map(Reading::certain);
    match (month, &numbers[..]) {
        (Some(month), &[(day, ..=2), (year, 4)] | &[(year, 4), (day, ..=2)]) => {
            certain(year, month, day)
        }
        // Excel's 31-Mar-24.
        (Some(month), &[(day, ..=2), (year, 2)]) => certain(2_000 + year, month, day),
        (None, &[(year, 4), (month, ..=2), (day, ..=2)]) => certain(year, month, day),
        (None, &[(first, ..=2), (second, ..=2), (year, digits @ (2 | 4))]) => {
            let year = if digits == 2 { 2_000 + year } else { year };
            Some(Reading {
                day_first: civil(year, second, first),
                month_first: civil(year, first, second),
                is_evidence: digits == 4,
            })
        }
        _ => None,
    }
}
