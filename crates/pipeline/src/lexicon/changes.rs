//! The user's own entries.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lines;
use crate::error::in_file;
use crate::{Error, Result};

/// Entries that are added to a polarity lexicon, and override its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LexiconChanges {
    /// A file in the lexicon's format.
    pub file: Option<PathBuf>,
    /// Words and phrases with their weights, which override the file's. 0 cancels an entry.
    pub words: BTreeMap<String, i8>,
}

impl LexiconChanges {
    /// These words and phrases, with their weights.
    pub fn words(words: impl IntoIterator<Item = (impl Into<String>, i8)>) -> Self {
        let words = words
            .into_iter()
            .map(|(word, weight)| (word.into(), weight));
        Self {
            words: words.collect(),
            file: None,
        }
    }

    /// The entries of a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            file: Some(path.into()),
            ..Self::default()
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Lines that go before a lexicon's own, and so win.
    pub(crate) fn source(&self) -> Result<String> {
        let mut source = String::new();
        for (entry, weight) in &self.words {
            if entry.trim().is_empty() || entry.contains([',', '\u{60c}', '\n', '\r']) {
                let problem = format!("{entry:?} is not one word or phrase");
                return Err(Error::recipe("add_lexicon.words", problem));
            }
            // The comma keeps an entry from being taken for a comment or a heading.
            let _ = writeln!(source, "[{weight}]\n,{entry}");
        }
        source.extend(self.file.as_deref().map(last_entry_first).transpose()?);
        Ok(source)
    }
}

/// The user's file, reordered so that a later entry overrides an earlier one: saved models let the
/// first stand.
pub(super) fn last_entry_first(path: &Path) -> Result<String> {
    in_file(path, || {
        let (text, mut reversed) = (std::fs::read_to_string(path)?, Vec::new());
        for line in lines(&text) {
            let line = line?;
            reversed.push(format!("[{}]\n{}\n", line.heading, line.entries));
        }
        Ok(reversed.into_iter().rev().collect())
    })
}
