//! The satisfied share of customers: by group, by topic and over time.
//!
//! [`measure_satisfaction`] finds the labels, in the table or with a model. [`Satisfaction::new`]
//! takes labels that you have.
//!
//! ```
//! use mashair_corpus::Corpus;
//! use mashair_workflow::satisfaction::{RowLabels, Satisfaction, SatisfactionOptions};
//!
//! let corpus = Corpus::from_pairs([("ممتاز", "pos"), ("بطيء", "neg"), ("غالي", "neg"), ("متى", "neu")]);
//! let labels = [Some("positive"), Some("negative"), Some("negative"), Some("neutral")];
//! let labels = RowLabels::given("people", &labels);
//! let result = Satisfaction::new(corpus.table(), labels, &SatisfactionOptions::default())?;
//! assert_eq!(result.overall.share.satisfied, Some(1.0 / 3.0));
//! # Ok::<(), mashair_workflow::Error>(())
//! ```

mod complaints;
mod correction;
mod dates;
mod estimate;
mod evidence;
mod findings;
mod measure;
mod model_error;
mod periods;
mod significance;
mod summary;
mod survey;
mod topics;
mod trend;

use mashair_corpus::Table;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use dates::DateOrder;
pub use evidence::{LabelSource, RowLabels};
pub use findings::Finding;
pub use measure::{Sources, measure_satisfaction, read_sample};
pub use summary::{
    Complaint, Corrected, GroupSatisfaction, Period, PeriodSatisfaction, Satisfaction, Share,
    TopicShare,
};
pub use survey::Survey;
pub use trend::{TopicChange, Trend, Verdict};

use crate::explore::check_top;
use crate::groups::{By, Group};
use crate::words::Words;
use crate::{Note, Result};
use complaints::Complaints;
use estimate::{Estimate, Estimator};
use evidence::Evidence;
use periods::Calendar;

/// Larger groups are described one at a time, since counting their phrases takes much memory.
const MOST_ROWS_ABREAST: usize = 100_000;

/// How to break satisfaction down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SatisfactionOptions {
    /// The columns to group the rows by, such as the company and the branch.
    pub by: Vec<String>,
    /// A column of dates, to follow each group over time.
    pub date_column: Option<String>,
    /// The length of the periods. Months by default.
    pub period: Period,
    /// What `03/04/2024` means. Needed only when no date in the column settles it.
    pub date_order: Option<DateOrder>,
    /// How many complaint phrases to find for each group, and half as many for each of its topics:
    /// 10 by default, and at most 1,000. With none, no text is quoted either.
    pub complaints: usize,
    /// A survey's figures, to set beside the groups'.
    pub survey: Survey,
}

impl Default for SatisfactionOptions {
    fn default() -> Self {
        Self {
            by: Vec::new(),
            date_column: None,
            period: Period::Month,
            date_order: None,
            complaints: 10,
            survey: Survey::default(),
        }
    }
}

impl Satisfaction {
    /// Measures the satisfaction in `table`, with no topics.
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
        let breakdown = Breakdown::new(table, options)?;
        Ok(breakdown.measure(Evidence::of(table, labels)?))
    }
}

/// The groups and periods of a table. It is made first, so that a wrong setting stops no long work.
struct Breakdown<'a> {
    table: &'a Table,
    options: &'a SatisfactionOptions,
    by: By<'a>,
    /// The groups, and then all rows together.
    groups: Vec<Group>,
    surveyed: Vec<Option<f64>>,
    calendar: Option<Calendar>,
}

impl<'a> Breakdown<'a> {
    fn new(table: &'a Table, options: &'a SatisfactionOptions) -> Result<Self> {
        check_top(options.complaints)?;
        let by = By::new(table, &options.by)?;
        let mut groups = by.groups(0..table.len())?;
        groups.push(Group {
            name: "all".to_owned(),
            rows: (0..table.len()).collect(),
        });
        let dates = options.date_column.as_ref();
        let calendar = dates.map(|name| Calendar::new(table, table.column(name)?, options));
        Ok(Self {
            surveyed: options.survey.match_groups(groups.iter())?,
            calendar: calendar.transpose()?,
            table,
            options,
            by,
            groups,
        })
    }

    /// The text column, which a table of labels alone lacks.
    fn text_column(&self) -> Option<usize> {
        let column = self.table.text_column().ok();
        column.filter(|column| !self.by.columns.contains(column))
    }

    fn measure(self, mut evidence: Evidence) -> Satisfaction {
        let mut notes = std::mem::take(&mut evidence.notes);
        let estimator = Estimator::new(&evidence, &self.groups);
        let quoted = self.text_column().filter(|_| self.options.complaints > 0);
        let words = quoted.map(|column| Words::for_complaints(self.table, column));
        let trends = self
            .calendar
            .as_ref()
            .map(|calendar| trend::tests(calendar, &evidence, &self.groups));
        let describe = |(place, group): (usize, &Group)| {
            let estimate = estimator.of_group(place);
            let test = trends.as_ref().map(|trends| &trends[place]);
            let complaints = words
                .as_ref()
                .map(|words| Complaints::new(words, &evidence.sides, &group.rows));
            let periods = self.periods(group, &estimate);
            let wanted = self.options.complaints;
            GroupSatisfaction {
                name: group.name.clone(),
                share: estimate.share,
                corrected: estimate.corrected,
                survey: self.surveyed[place],
                trend: test.map(|test| test.describe(&periods)),
                periods,
                topics: topics::of_group(
                    &evidence,
                    &estimate,
                    group,
                    complaints.as_ref(),
                    wanted.div_ceil(2),
                ),
                complaints: complaints
                    .map_or_else(Vec::new, |complaints| complaints.of_group(wanted)),
            }
        };
        let (all, groups) = self.groups.split_last().expect("all rows make a group");
        let overall = describe((groups.len(), all));
        let large = groups.partition_point(|group| group.rows.len() > MOST_ROWS_ABREAST);
        let small = groups.par_iter().enumerate().skip(large);
        let mut groups = Vec::from_iter(groups[..large].iter().enumerate().map(describe));
        groups.par_extend(small.map(describe));
        if groups.is_empty() {
            groups.push(overall.clone());
        }
        let score = |group: &GroupSatisfaction| group.share.satisfied.unwrap_or(-1.0);
        groups.sort_by(|a, b| score(b).total_cmp(&score(a)));
        topics::compare(&mut groups, &overall);

        let undated = self.calendar.as_ref().map_or(0, Calendar::undated);
        notes.extend((undated > 0).then_some(Note::Undated { rows: undated }));
        notes.extend(estimator.notes(&overall, &groups));
        let rows_to_label = notes.iter().find_map(|note| match note {
            Note::LabelMore { rows, .. } => Some(*rows),
            _ => None,
        });
        Satisfaction {
            source: self.table.place().name.clone(),
            labels_from: evidence.source.clone(),
            by: self.by.name(),
            period: self.calendar.as_ref().map(|_| self.options.period),
            undated,
            findings: findings::find(&overall, &groups),
            notes,
            rows_to_label,
            overall,
            groups,
        }
    }

    fn periods(&self, group: &Group, estimate: &Estimate) -> Vec<PeriodSatisfaction> {
        let periods = self
            .calendar
            .as_ref()
            .map(|calendar| calendar.periods(&group.rows, estimate));
        periods.unwrap_or_default()
    }
}
