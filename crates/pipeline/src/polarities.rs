//! The demand of some work that labels be positive, negative or neutral.

use mashair_core::terminal::quote;
use mashair_corpus::internal::polarity;
use mashair_corpus::{Corpus, Lines, Table};

use crate::{Error, Result};

/// A label that is not a polarity, where only polarities will do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OtherLabel {
    /// The label.
    pub label: String,
    /// The rows that have it.
    pub lines: Lines,
    /// The texts of the first fifty.
    pub texts: Vec<String>,
}

pub(crate) fn describe(labels: &[OtherLabel]) -> String {
    let describe = |other: &OtherLabel| {
        let text = other.texts.first();
        let text = text.map_or(String::new(), |text| format!(", such as {}", quote(text)));
        format!("\n  {} in {}{text}", quote(&other.label), other.lines)
    };
    labels.iter().take(20).map(describe).collect()
}

/// Fails with [`Error::NotPolarities`] if any label of `corpus` is not a polarity.
///
/// ```
/// # use mashair_corpus::Corpus;
/// # use mashair_pipeline::require_polarities;
/// assert!(require_polarities(&Corpus::from_pairs([("رائع", "1"), ("سيئ", "-1")])).is_ok());
/// assert!(require_polarities(&Corpus::from_pairs([("رائع", "1"), ("سيئ", "0")])).is_err());
/// ```
pub fn require_polarities(corpus: &Corpus) -> Result<()> {
    let ids = corpus.labels().iter().copied().map(Some);
    require_polarities_of(corpus.classes(), ids, corpus.table())
}

/// As [`require_polarities`], where each row of `table` has one of `classes` or none.
#[doc(hidden)]
pub fn require_polarities_of(
    classes: &[String],
    ids: impl Iterator<Item = Option<u32>>,
    table: &Table,
) -> Result<()> {
    let other = |label: &String| {
        polarity(label).is_none().then(|| OtherLabel {
            label: label.clone(),
            lines: Lines::default(),
            texts: Vec::new(),
        })
    };
    let mut others: Vec<_> = classes.iter().map(other).collect();
    let text_column = table.text_column().ok();
    for (row, id) in ids.enumerate() {
        if let Some(Some(other)) = id.and_then(|id| others.get_mut(id as usize)) {
            other.lines.push(table.line(row));
            let text = text_column.map(|column| table.cell(row, column));
            let text = text.filter(|text| !text.is_empty() && other.texts.len() < 50);
            other.texts.extend(text.map(str::to_owned));
        }
    }
    let occurs = |other: &OtherLabel| other.lines.count > 0;
    let labels = Vec::from_iter(others.into_iter().flatten().filter(occurs));
    if labels.is_empty() {
        return Ok(());
    }
    let place = table.place().clone();
    Err(Error::NotPolarities { place, labels })
}
