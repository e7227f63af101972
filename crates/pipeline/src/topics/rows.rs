//! Texts with the topics that someone found in them.

use std::collections::BTreeSet;
use std::path::Path;

use mashair_core::number;
use mashair_corpus::{Corpus, ReadOptions, Table, normalize_label};
use mashair_eval::merge_groups;

use crate::{Error, Result};

/// The usual names of the column, the fullest first. Raters' workbooks have `service`.
const COLUMNS: [&str; 6] = [
    "opinions",
    "topics",
    "topic",
    "service",
    "categories",
    "category",
];
/// Its rows are one text's sentences.
const REVIEW: &str = "review";
const SEPARATORS: [char; 6] = [';', ',', '|', '\n', '\u{60c}', '\u{61b}'];
/// More are surely a column of something else.
const MOST_TOPICS: usize = 500;

#[derive(Clone, Debug)]
pub(super) struct Row {
    pub text: String,
    /// The text's own label, if it has one.
    pub label: Option<String>,
    /// Topics, each with its polarity if that is known. One may be repeated.
    pub opinions: Vec<(String, Option<String>)>,
    pub group: u32,
}

/// Texts with their topics, to [learn](crate::Recipe::fit_topics) from or to score on.
///
/// A cell lists topics, such as `price:negative; app`, and may be blank. A topic with no polarity
/// of its own has its row's label.
#[derive(Clone, Debug)]
pub struct TopicRows {
    pub(super) rows: Vec<Row>,
    pub(super) keywords: Option<String>,
}

fn opinions(cell: &str, label: Option<&String>) -> Vec<(String, Option<String>)> {
    // A list as JSON or Python writes it.
    let trim = |text: &str| {
        text.trim_matches(|c: char| c.is_whitespace() || "[]\"'".contains(c))
            .to_owned()
    };
    let opinion = |item: &str| {
        let parts = item
            .rsplit_once(':')
            .map(|(topic, label)| (topic, normalize_label(&trim(label))));
        match parts {
            Some((topic, Some(own))) => (trim(topic), Some(own)),
            _ => (trim(item), label.cloned()),
        }
    };
    let is_topic =
        |(topic, _): &(String, _)| !topic.is_empty() && !topic.eq_ignore_ascii_case("none");
    cell.split(SEPARATORS)
        .map(opinion)
        .filter(is_topic)
        .collect()
}

impl TopicRows {
    /// Reads a file or a data set. See [`TopicRows::from_table`].
    pub fn read(source: impl AsRef<Path>) -> Result<Self> {
        let options = ReadOptions::default();
        Self::from_table(&Table::read(source, &options)?, None, &options)
    }

    /// Takes the topics from `column`, or else from the one called `topics`, `service` or the like.
    pub fn from_table(table: &Table, column: Option<&str>, options: &ReadOptions) -> Result<Self> {
        let usual = || COLUMNS.iter().find_map(|name| table.column(name).ok());
        let missing = || Error::NoTopicColumn(table.columns().to_vec());
        let topics = match column {
            Some(name) => table.column(name)?,
            None => usual().ok_or_else(missing)?,
        };
        let (text, mut labels) = (table.text_column()?, vec![None; table.len()]);
        let label_column = table.label_column().ok().filter(|&column| column != topics);
        let is_filled = |cell: &str| !cell.trim().is_empty();
        if label_column.is_some_and(|column| table.cells(column).any(is_filled)) {
            // Reading leaves out the rows that have no label, so they are numbered first.
            let mut numbered = table.clone();
            let numbers = Vec::from_iter((0..table.len()).map(|row| row.to_string()));
            numbered.add_column("topic row", numbers.iter().map(String::as_str))?;
            let corpus = Corpus::from_table(numbered, options)?;
            for (row, &label) in corpus.column("topic row")?.zip(corpus.labels()) {
                labels[row.parse().unwrap_or(0)] = Some(corpus.classes()[label as usize].clone());
            }
        }
        let cells = table.cells(text).zip(table.cells(topics)).zip(labels);
        let mut all = Self::new(cells.map(|((text, topics), label)| (text, topics, label)))?;
        if let Some(review) = table.column(REVIEW).ok().filter(|&column| column != text) {
            let cells = table.cells(review).enumerate();
            let reviews = number(cells.map(|(row, id)| (id, id.is_empty().then_some(row))));
            all.group_by(&reviews);
        }
        Ok(all)
    }

    /// From each text with its cell of topics.
    pub fn from_pairs(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        Self::new(pairs.into_iter().map(|(text, topics)| (text, topics, None)))
    }

    fn new(
        rows: impl Iterator<Item = (impl AsRef<str>, impl AsRef<str>, Option<String>)>,
    ) -> Result<Self> {
        let mut rows = Vec::from_iter(rows.map(|(text, topics, label)| Row {
            text: text.as_ref().to_owned(),
            opinions: opinions(topics.as_ref(), label.as_ref()),
            label,
            group: 0,
        }));
        let texts = Corpus::from_pairs(rows.iter().map(|row| (&row.text, "row")));
        rows.iter_mut()
            .zip(texts.near_copy_groups())
            .for_each(|(row, group)| row.group = group);
        let all = Self {
            rows,
            keywords: None,
        };
        match all.names().len() {
            0 => Err(Error::NoTopics),
            1..=MOST_TOPICS => Ok(all),
            topics => Err(Error::TooManyTopics(topics)),
        }
    }

    /// Also keeps together the rows that have the same number here.
    pub(super) fn group_by(&mut self, groups: &[u32]) {
        let own = Vec::from_iter(self.rows.iter().map(|row| row.group));
        let merged = self.rows.iter_mut().zip(merge_groups(&own, groups));
        merged.for_each(|(row, group)| row.group = group);
    }

    /// The same rows, with [keywords](super::Topics::from_keywords) that count beside what is learned.
    #[must_use]
    pub fn with_keywords(mut self, keywords: impl Into<String>) -> Self {
        self.keywords = Some(keywords.into());
        self
    }

    /// The topics that occur, sorted.
    pub fn names(&self) -> Vec<String> {
        let opinions = self.rows.iter().flat_map(|row| &row.opinions);
        let names = BTreeSet::from_iter(opinions.map(|(topic, _)| topic));
        names.into_iter().cloned().collect()
    }

    /// The number of texts.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(super) fn subset(&self, rows: &[usize]) -> Self {
        Self {
            rows: rows.iter().map(|&row| self.rows[row].clone()).collect(),
            keywords: self.keywords.clone(),
        }
    }
}
