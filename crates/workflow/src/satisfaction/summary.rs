//! What a measurement of satisfaction reports. Every share is a fraction from 0 to 1.

use mashair_eval::Interval;
use serde::{Deserialize, Serialize};

use super::significance::LEVEL;
use super::{Finding, LabelSource, Trend};
use crate::Note;

/// The satisfied share of each group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Satisfaction {
    /// Where the rows came from.
    pub source: String,
    /// Where the labels came from.
    pub labels_from: LabelSource,
    /// The columns that make the groups, with ` / ` between them.
    pub by: Option<String>,
    /// The length of the groups' periods, when there is a date column.
    pub period: Option<Period>,
    /// The rows with a blank date. They count in their group, but in none of its periods.
    pub undated: usize,
    /// What the tests support, most important first.
    pub findings: Vec<Finding>,
    /// What the figures depend on.
    pub notes: Vec<Note>,
    /// How many random rows of each group to label to narrow a model's intervals, if that would.
    pub rows_to_label: Option<usize>,
    /// All rows together, named `all`.
    pub overall: GroupSatisfaction,
    /// The groups, most satisfied first. Without `by`, the one group is `overall`.
    pub groups: Vec<GroupSatisfaction>,
}

/// One group's satisfaction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupSatisfaction {
    /// The group's usual spelling, or `(blank)`.
    pub name: String,
    /// Its labels and its share.
    #[serde(flatten)]
    pub share: Share,
    /// Set when enough rows have a true label to correct the share, which it then repeats.
    pub corrected: Option<Corrected>,
    /// The share that a survey found.
    pub survey: Option<f64>,
    /// How its share moved, when there is a date column.
    pub trend: Option<Trend>,
    /// The periods that have rows, earliest first.
    pub periods: Vec<PeriodSatisfaction>,
    /// The phrases that most set its negative texts apart, most distinctive first.
    pub complaints: Vec<Complaint>,
    /// Every topic, the most complained of first.
    pub topics: Vec<TopicShare>,
}

impl GroupSatisfaction {
    /// The topic of this name.
    pub fn topic(&self, name: &str) -> Option<&TopicShare> {
        self.topics.iter().find(|topic| topic.topic == name)
    }
}

/// One topic in one group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TopicShare {
    /// Its name.
    pub topic: String,
    /// The rows that speak of it, with any opinion.
    pub rows: usize,
    /// The negative rows that complain of it. A row may complain of several topics, or of none.
    pub complaints: usize,
    /// Their share of the group's negative rows, corrected by a labelled sample if there is one.
    pub share: Option<f64>,
    /// Its 95% interval, which does not cover mistakes in finding topics.
    pub interval: Option<Interval>,
    /// Its share of the other groups' negative rows.
    pub others: Option<f64>,
    /// Of the difference from the other groups, adjusted for the number of groups and topics.
    pub p_value: Option<f64>,
    /// The phrases that most set these complaints apart.
    pub phrases: Vec<Complaint>,
    /// A few typical complaints, with personal data masked.
    pub examples: Vec<String>,
}

impl TopicShare {
    /// Whether the group clearly complains of it more than the other groups do.
    pub fn stands_out(&self) -> bool {
        self.p_value.is_some_and(|p_value| p_value < LEVEL) && self.share > self.others
    }
}

/// Counts of labels, and the satisfied share that they give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// All rows: the sum of the four counts below.
    pub rows: usize,
    /// Positive and strongly positive rows.
    pub positive: usize,
    /// Negative and strongly negative rows.
    pub negative: usize,
    /// Neutral rows. They are left out of the share.
    pub neutral: usize,
    /// Rows with no usable text, or no label. They are left out of the share.
    pub unscored: usize,
    /// The best estimate of positive / (positive + negative) by true labels, if there are any.
    pub satisfied: Option<f64>,
    /// Its 95% interval, which covers sampling and, if the labels are a model's, the model's error.
    pub interval: Option<Interval>,
    /// positive / (positive + negative), as they are counted above.
    pub counted: Option<f64>,
    /// The interval for sampling alone. It suits comparisons within one table, whose groups and
    /// periods share most of a model's error.
    pub sampling_interval: Option<Interval>,
}

/// A share estimated from predictions for all rows and true labels for some.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Corrected {
    /// The estimate of positive / (positive + negative) by true labels.
    pub satisfied: f64,
    /// Its 95% interval, which covers both sampling and the classifier's errors.
    pub interval: Interval,
    /// The group's rows that have a true label.
    pub labelled: usize,
}

/// One group's satisfaction in one period.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Complaint {
    /// Its usual spelling in those texts.
    pub phrase: String,
    /// The negative texts that contain it. Copies count once.
    pub rows: usize,
    /// Their share of the negative texts of the group, or of its topic.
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
