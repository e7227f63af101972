//! Overrides for what reading otherwise finds by itself.

use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, LabelMap, Result};

/// How to read a source. The default finds everything from the file.
///
/// ```
/// let mut options = mashair_corpus::ReadOptions::default();
/// options.text_column = Some("review".into());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The text column: a name in any case, a dotted JSON path, or a number counted from 1.
    pub text_column: Option<String>,
    /// The label column, given in the same way.
    pub label_column: Option<String>,
    /// The labels that a [`Corpus`](crate::Corpus) keeps, after mapping. Empty keeps all.
    pub labels: Vec<String>,
    /// Labels that a [`Corpus`](crate::Corpus) renames.
    pub label_map: LabelMap,
    /// The labels of a model, or a training corpus's [`spellings`](crate::Corpus::spellings). They
    /// settle what numbers mean and how names are spelled, so that two files agree.
    #[serde(skip)]
    pub known_labels: Vec<String>,
    /// The encoding of a file with no byte-order mark, such as `windows-1256`. UTF-8 by default.
    pub encoding: Option<String>,
    /// The format, whatever the extension says.
    pub format: Option<Format>,
    /// The ASCII character between cells.
    pub delimiter: Option<char>,
    /// Whether the table has a row of column names.
    pub header: Option<bool>,
    /// What double quotes mean in delimited text.
    pub quotes: Quotes,
    /// The worksheet: a name in any case, or a number counted from 1.
    pub sheet: Option<String>,
    /// Hand out a pipe's rows as they arrive. Its layout is then that of what came within 0.3
    /// seconds of its first line.
    #[serde(skip)]
    pub live: bool,
}

/// What double quotes mean in delimited text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quotes {
    /// They enclose cells, except where that would be malformed or would swallow rows.
    #[default]
    Auto,
    /// They enclose cells as in RFC 4180, and an unclosed one is an error.
    Strict,
    /// They are text, and every line is a row.
    Literal,
}

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// Delimited text. Reading finds the delimiter; writing uses commas.
    Csv,
    /// Delimited text. Reading finds the delimiter; writing uses tabs.
    Tsv,
    /// A workbook. Reading also takes xls and ods.
    Xlsx,
    /// One JSON value a line.
    #[serde(rename = "jsonl", alias = "ndjson")]
    JsonLines,
    /// One JSON array.
    Json,
    /// Weka's format. Read only.
    Arff,
    /// One text a line. Read only.
    Lines,
}

impl Format {
    /// The format that the extension of `path` names, in any case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        path.as_ref().extension()?.to_str()?.parse().ok()
    }
}

fn parse_word<T: serde::de::DeserializeOwned>(word: &str) -> Result<T> {
    serde_json::from_value(word.trim().to_lowercase().into())
        .map_err(|error| Error::InvalidOption(error.to_string()))
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        parse_word(word)
    }
}

impl FromStr for Quotes {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        parse_word(word)
    }
}
