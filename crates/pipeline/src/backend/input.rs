//! What a backend is given.

use std::sync::LazyLock;

use arabic_text::{Analyzer, AnalyzerConfig, Handling};
use mashair_corpus::{Corpus, Table};

use crate::Result;

/// A raw text, with its row's cells in the other columns that the backend reads.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Input<'a> {
    /// The text as it was written.
    pub text: &'a str,
    /// Whether it will be explained, so that [`Answer::with_shares`](super::Answer::with_shares)
    /// is worth the work.
    pub explain: bool,
    pub(crate) cells: Cells<'a>,
    /// The built-in model was trained on this test row, so stacks must do without it.
    pub(crate) seen_by_builtin: bool,
    /// The classes that the caller ruled out.
    pub(crate) excluded: &'a [usize],
}

#[derive(Clone, Copy)]
pub(crate) enum Cells<'a> {
    /// In the model's order; any that are missing are blank.
    Listed(&'a [&'a str]),
    /// A table, a row, and the table's number for each of the model's columns.
    InTable(&'a Table, usize, &'a [usize]),
}

impl<'a> Input<'a> {
    /// A text whose other cells are blank.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            explain: false,
            cells: Cells::Listed(&[]),
            seen_by_builtin: false,
            excluded: &[],
        }
    }

    pub(crate) fn with_cells(self, cells: Cells<'a>) -> Self {
        Self { cells, ..self }
    }

    pub(crate) fn of_corpus(corpus: &'a Corpus, row: usize, columns: &'a [usize]) -> Self {
        Self::new(corpus.text(row)).with_cells(Cells::InTable(corpus.table(), row, columns))
    }

    /// Its cell in the column at this place of [`Backend::columns`](super::Backend::columns).
    pub fn cell(self, place: usize) -> &'a str {
        match self.cells {
            Cells::Listed(cells) => cells.get(place).copied(),
            Cells::InTable(table, row, columns) => columns.get(place).map(|&c| table.cell(row, c)),
        }
        .unwrap_or_default()
    }
}

/// The table's number for each of these columns.
pub(crate) fn locate<'a>(
    table: &Table,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<usize>> {
    let find = |name| Ok(table.column(name)?);
    names.into_iter().map(find).collect()
}

/// Whether `text` has a word or an emoji, and not only links, mentions, numbers and punctuation.
pub fn says_something(text: &str) -> bool {
    static ANALYZER: LazyLock<Analyzer> = LazyLock::new(|| {
        let mut config = AnalyzerConfig::default().keep_stop_words();
        config.kinds.numbers = Handling::Drop;
        Analyzer::new(&config).unwrap_or_default()
    });
    !ANALYZER.tokens(text).is_empty()
}
