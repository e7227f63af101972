//! The satisfied share of customers, by group and over time.
//!
//! The labels come from the caller, so they can be people's or any model's. Counting a model's
//! labels is biased by its errors; with true labels for some rows, that is corrected.
//!
//! ```
//! use mashair_corpus::Corpus;
//! use mashair_workflow::satisfaction::{RowLabels, Satisfaction, SatisfactionOptions};
//!
//! let corpus = Corpus::from_pairs([("ممتاز", "pos"), ("بطيء", "neg"), ("غالي", "neg"), ("متى", "neu")]);
//! let labels = [Some("positive"), Some("negative"), Some("negative"), Some("neutral")];
//! let labels = RowLabels { origin: "people", labels: &labels, truth: None };
//! let result = Satisfaction::new(corpus.table(), labels, &SatisfactionOptions::default())?;
//! assert_eq!(result.overall.share.satisfied, Some(1.0 / 3.0));
//! # Ok::<(), mashair_workflow::Error>(())
//! ```

mod complaints;
mod correction;
mod dates;
mod measure;
mod periods;
mod summary;
mod survey;

use std::collections::BTreeSet;

use foldhash::HashMap;
use mashair_corpus::internal::list;
use mashair_corpus::{Table, normalize_label};
use mashair_eval::Interval;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use dates::DateOrder;
pub use measure::{MeasuredSatisfaction, corrected_satisfaction, measure_satisfaction};
pub use summary::{
    Complaint, Corrected, GroupSatisfaction, Period, PeriodSatisfaction, Satisfaction, Share,
};
pub use survey::Survey;

use crate::Result;
use crate::explore::check_top;
use crate::groups::{self, Group};
use crate::side::{Side, fraction};
use crate::words::Words;
use complaints::Complaints;
use correction::Correction;
use periods::Calendar;

/// How to break satisfaction down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SatisfactionOptions {
    /// A column to group the rows by, such as the company.
    pub by: Option<String>,
    /// A column of dates, to follow each group over time.
    pub date_column: Option<String>,
    /// The length of the periods. Months by default.
    pub period: Period,
    /// What `03/04/2024` means. Needed only when no date in the column settles it.
    pub date_order: Option<DateOrder>,
    /// How many complaint phrases to find for each group: 10 by default, and at most 1,000.
    pub complaints: usize,
    /// A survey's figures, to set beside the groups'.
    pub survey: Survey,
}

impl Default for SatisfactionOptions {
    fn default() -> Self {
        Self {
            by: None,
            date_column: None,
            period: Period::Month,
            date_order: None,
            complaints: 10,
            survey: Survey::default(),
        }
    }
}

/// The label of each row of a table, in any spelling that [`normalize_label`] knows.
#[derive(Clone, Copy, Debug)]
pub struct RowLabels<'a> {
    /// Where they came from, for the report: "the built-in model", say.
    pub origin: &'a str,
    /// The labels to count. `None` is a row with no usable text or no label.
    pub labels: &'a [Option<&'a str>],
    /// When `labels` are predictions, the true labels of some rows, to correct for the errors.
    ///
    /// These rows must be a random sample within each group and predicted label, and the model
    /// must not have been trained on them.
    pub truth: Option<&'a [Option<&'a str>]>,
}

impl Satisfaction {
    /// Measures the satisfaction in `table`.
    ///
    /// # Errors
    ///
    /// If a column or a group of the survey is unknown, a date is unreadable or ambiguous, or the
    /// labels are not one a row or not polarities.
    pub fn new(
        table: &Table,
        labels: RowLabels<'_>,
        options: &SatisfactionOptions,
    ) -> Result<Self> {
        check_top(options.complaints)?;
        let column =
            |name: &Option<String>| name.as_deref().map(|name| table.column(name)).transpose();
        let (by, date_column) = (column(&options.by)?, column(&options.date_column)?);
        let sides = read_sides(table, labels.labels)?;
        let truth = labels
            .truth
            .map(|truth| read_sides(table, truth))
            .transpose()?;
        let all = Group {
            name: "all".to_owned(),
            rows: (0..table.len()).collect(),
        };
        let groups = by
            .map(|by| groups::by_column(table, by))
            .transpose()?
            .unwrap_or_default();
        let surveyed = options.survey.match_groups(groups.iter().chain([&all]))?;
        let calendar = date_column
            .map(|column| Calendar::new(table, column, options))
            .transpose()?;
        let correction = truth
            .as_deref()
            .map(|truth| Correction::new(&sides, truth, &all.rows));
        // A table of labels alone still has a satisfied share.
        let text_column = table
            .text_column()
            .ok()
            .filter(|&column| options.complaints > 0 && Some(column) != by);
        let words = text_column.map(|column| Words::new(table, column));
        let complaints = words
            .as_ref()
            .map(|words| Complaints::new(words, &sides, options.complaints));

        let measure = |(group, survey): (&Group, Option<f64>)| GroupSatisfaction {
            name: group.name.clone(),
            share: share(&sides, &group.rows),
            corrected: correction
                .as_ref()
                .and_then(|correction| correction.of(&group.rows)),
            survey,
            periods: calendar
                .as_ref()
                .map_or_else(Vec::new, |calendar| calendar.periods(&sides, &group.rows)),
            complaints: complaints
                .as_ref()
                .map_or_else(Vec::new, |complaints| complaints.of(&group.rows)),
        };
        let mut measured: Vec<_> = groups
            .par_iter()
            .chain([&all])
            .zip(surveyed)
            .map(measure)
            .collect();
        let mut overall = measured.remove(groups.len());
        if by.is_none() {
            measured.push(overall.clone());
        } else if let Some(correction) = &correction {
            overall.corrected = correction.of_all(&groups);
        }
        Ok(Self {
            source: table.place().name.clone(),
            labels_from: labels.origin.to_owned(),
            by: by.map(|by| table.columns()[by].clone()),
            period: calendar.as_ref().map(|_| options.period),
            undated: calendar.as_ref().map_or(0, Calendar::undated),
            overall,
            groups: measured,
        })
    }
}

fn read_sides(table: &Table, labels: &[Option<&str>]) -> Result<Vec<Option<Side>>> {
    crate::error::check_one_a_row(table, "labels", labels.len())?;
    let mut known: HashMap<&str, Option<Side>> = HashMap::default();
    let mut names = BTreeSet::new();
    let mut read = |label: &str| {
        let name = normalize_label(label)?;
        let side = Side::of(&name);
        names.insert(name);
        Some(side)
    };
    let side = |&label: &Option<_>| *known.entry(label?).or_insert_with_key(|label| read(label));
    let sides = labels.iter().map(side).collect();
    let is_polarity = |name: &String| name == "neutral" || Side::of(name) != Side::Neither;
    if !names.is_empty() && !names.iter().any(is_polarity) {
        return Err(table.place().malformed(format!(
            "satisfaction needs positive and negative labels, but these are {}. Rename them, as in \
             `--map-label \"1,2=negative; 3=neutral; 4,5=positive\"`, or give `--model`",
            list(&Vec::from_iter(names))
        )).into());
    }
    Ok(sides)
}

fn share(sides: &[Option<Side>], rows: &[usize]) -> Share {
    let mut counts = [0; 3];
    rows.iter()
        .filter_map(|&row| sides[row])
        .for_each(|side| counts[side as usize] += 1);
    let [positive, negative, neutral] = counts;
    let satisfied = fraction(positive, positive + negative);
    Share {
        rows: rows.len(),
        positive,
        negative,
        neutral,
        unscored: rows.len() - positive - negative - neutral,
        satisfied,
        interval: satisfied.map(|_| Interval::wilson(positive, positive + negative)),
    }
}
