//! What a measurement of satisfaction reports. Every share is a fraction from 0 to 1.

use mashair_eval::Interval;
use serde::{Deserialize, Serialize};

/// The satisfied share of each group.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Satisfaction {
    /// Where the rows came from.
    pub source: String,
    /// Where the labels came from, in words.
    pub labels_from: String,
    /// The column that makes the groups.
    pub by: Option<String>,
    /// The length of the groups' periods, when there is a date column.
    pub period: Option<Period>,
    /// The rows with a blank date. They count in their group, but in none of its periods.
    pub undated: usize,
    /// All rows together, named `all`.
    pub overall: GroupSatisfaction,
    /// The groups, largest first. Without `by`, the one group is `overall`.
    pub groups: Vec<GroupSatisfaction>,
}

/// One group's satisfaction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupSatisfaction {
    /// The group's usual spelling, or `(blank)`.
    pub name: String,
    /// Its labels, counted as they are.
    #[serde(flatten)]
    pub share: Share,
    /// The share once corrected for the classifier's errors, if enough rows have a true label.
    pub corrected: Option<Corrected>,
    /// The share that a survey found.
    pub survey: Option<f64>,
    /// The periods that have rows, earliest first.
    pub periods: Vec<PeriodSatisfaction>,
    /// The phrases that most set its negative texts apart, most distinctive first.
    pub complaints: Vec<Complaint>,
}

/// Counts of labels, and the satisfied share that they give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Share {
    /// All rows: the sum of the four counts below.
    pub rows: usize,
    /// Positive and strongly positive rows.
    pub positive: usize,
    /// Negative and strongly negative rows.
    pub negative: usize,
    /// Rows that are neutral or have any other label. They are left out of the share.
    pub neutral: usize,
    /// Rows with no usable text, or no label. They are left out of the share.
    pub unscored: usize,
    /// positive / (positive + negative), if there are any.
    pub satisfied: Option<f64>,
    /// Its 95% Wilson interval, which covers sampling but not a classifier's errors.
    pub interval: Option<Interval>,
}

/// A share estimated from predictions for all rows and true labels for some.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Corrected {
    /// The estimate of positive / (positive + negative) by true labels.
    pub satisfied: f64,
    /// Its 95% interval, which covers both sampling and the classifier's errors.
    pub interval: Interval,
    /// The group's rows that have a true label.
    pub labelled: usize,
}

/// One group's satisfaction in one period. It is never corrected.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PeriodSatisfaction {
    /// `2024-03` for a month; the first day for a week or a day.
    pub name: String,
    /// The first day, such as `2024-03-01`.
    pub start: String,
    /// The number of periods since the table's earliest, to place it on an axis.
    pub index: usize,
    /// Its labels.
    #[serde(flatten)]
    pub share: Share,
}

/// A phrase typical of a group's negative texts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Complaint {
    /// Its usual spelling in those texts.
    pub phrase: String,
    /// The negative texts that contain it. Copies count once.
    pub rows: usize,
    /// Their share of the group's negative texts.
    pub share: f64,
}

/// A length of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Period {
    /// A calendar day.
    Day,
    /// Monday to Sunday.
    Week,
    /// A Gregorian month.
    #[default]
    Month,
}
