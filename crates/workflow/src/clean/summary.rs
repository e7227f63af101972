//! What cleaning reports.

use std::collections::BTreeMap;
use std::fmt;

use mashair_core::terminal::{list, quote};
use mashair_corpus::printable;
use serde::Serialize;

use super::PersonalData;

/// What each rule of cleaning removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CleanSummary {
    /// The rows read: `kept` plus all of `dropped`.
    pub rows: usize,
    /// The rows kept.
    pub kept: usize,
    /// The rows that each rule in use dropped. A row counts under the first rule that drops it.
    pub dropped: BTreeMap<DropRule, usize>,
    /// The pieces of personal data of each kind in use that were masked in the kept rows.
    pub redacted: BTreeMap<PersonalData, usize>,
    /// The columns that are not written.
    pub left_out_columns: Vec<String>,
    /// The column by which an author's own repeats were found.
    pub author_column: Option<String>,
    /// The kept rows of each company or group, when there are any.
    pub groups: BTreeMap<String, usize>,
}

impl fmt::Display for CleanSummary {
    /// One count a line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>9}  rows read", self.rows)?;
        for (rule, rows) in &self.dropped {
            let author = self
                .author_column
                .as_deref()
                .filter(|_| *rule == DropRule::Duplicate);
            let author = author.map(|name| format!(", with authors from {}", quote(name)));
            writeln!(
                f,
                "{rows:>9}  dropped: {rule}{}",
                author.unwrap_or_default()
            )?;
        }
        writeln!(f, "{:>9}  rows kept", self.kept)?;
        for (group, rows) in &self.groups {
            writeln!(f, "{rows:>9}  kept of {}", printable(group))?;
        }
        for (kind, pieces) in &self.redacted {
            writeln!(f, "{pieces:>9}  {} masked", plural(*kind))?;
        }
        if !self.left_out_columns.is_empty() {
            let (count, names) = (self.left_out_columns.len(), list(&self.left_out_columns));
            writeln!(f, "{count:>9}  columns left out: {names}")?;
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
    /// An earlier row of its group has the same text, which is long or by the same author.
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

fn plural(kind: PersonalData) -> &'static str {
    match kind {
        PersonalData::Phone => "phone numbers",
        PersonalData::Email => "e-mail addresses",
        PersonalData::Handle => "handles",
        PersonalData::Link => "links",
        PersonalData::Account => "account numbers",
        PersonalData::Card => "card numbers",
        _ => "names",
    }
}
