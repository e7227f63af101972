//! What cleaning reports.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use mashair_corpus::{internal::list, printable};

/// What each rule of cleaning removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct CleanSummary {
    /// The rows read: `kept` plus all of `dropped`.
    pub rows: usize,
    /// The rows kept.
    pub kept: usize,
    /// The rows that each rule in use dropped. A row counts under the first rule that drops it.
    pub dropped: BTreeMap<DropRule, usize>,
    /// The pieces of personal data of each kind in use that were taken out of the kept rows.
    pub redacted: BTreeMap<PersonalData, usize>,
    /// The columns that were emptied, because their names say that they identify a person.
    pub emptied_columns: Vec<String>,
    /// The kept rows of each company or group, when there are any.
    pub groups: BTreeMap<String, usize>,
}

impl fmt::Display for CleanSummary {
    /// One count a line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>9}  rows read", self.rows)?;
        for (rule, rows) in &self.dropped {
            writeln!(f, "{rows:>9}  dropped: {rule}")?;
        }
        writeln!(f, "{:>9}  rows kept", self.kept)?;
        for (group, rows) in &self.groups {
            writeln!(f, "{rows:>9}  kept of {}", printable(group))?;
        }
        for (kind, pieces) in &self.redacted {
            writeln!(f, "{pieces:>9}  {kind} taken out")?;
        }
        if !self.emptied_columns.is_empty() {
            let (count, names) = (self.emptied_columns.len(), list(&self.emptied_columns));
            writeln!(f, "{count:>9}  columns of personal data emptied: {names}")?;
        }
        Ok(())
    }
}

/// A reason to drop a row. The rules apply in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DropRule {
    /// The text is blank, or is once personal data is gone.
    Empty,
    /// It is a retweet.
    Retweet,
    /// It has a web address.
    Link,
    /// Fewer than a third of its words are in Arabic letters.
    NotArabic,
    /// Neither its place nor its time zone is among those to keep.
    Elsewhere,
    /// It names none of the companies.
    NoCompany,
    /// An earlier row of its group has the same text.
    Duplicate,
    /// The sample left it out.
    NotSampled,
}

impl fmt::Display for DropRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Empty => "empty",
            Self::Retweet => "retweets",
            Self::Link => "with a link",
            Self::NotArabic => "not Arabic",
            Self::Elsewhere => "from elsewhere",
            Self::NoCompany => "no company",
            Self::Duplicate => "duplicates",
            Self::NotSampled => "not sampled",
        })
    }
}

/// A kind of personal data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PersonalData {
    /// A phone number, or another long number that is no price or date.
    Phone,
    /// An e-mail address.
    Email,
    /// An `@name` that is not a company's.
    Handle,
    /// A name from the user's list.
    Name,
}

impl fmt::Display for PersonalData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Phone => "phone numbers",
            Self::Email => "e-mail addresses",
            Self::Handle => "handles",
            Self::Name => "names",
        })
    }
}
