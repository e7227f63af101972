use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ngrams::{Tally, char_terms, word_terms};
use crate::{
    CountedVectorizer, Documents, Error, Ngrams, SparseMatrix, SparseRows, TermCounts, Unit,
    Vocabulary, token_key,
};

/// Fitted blocks of n-grams, side by side. Through serde it is saved whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vectorizer {
    blocks: Vec<Vocabulary>,
}

/// Working memory for a [`Vectorizer`]. Reuse one, and a text costs no allocation.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    terms: Terms,
    tally: Tally,
    row: SparseRows,
    /// The tokens of each term.
    covered: Vec<Range<usize>>,
}

/// One appearance of a term in a text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The term's column.
    pub column: u32,
    /// The tokens that it covers.
    pub tokens: Range<usize>,
    /// The text's value in that column, which all its occurrences make together.
    pub value: f32,
    /// How many occurrences the column has in the text.
    pub count: u32,
}

/// The terms of one text in one block.
#[derive(Clone, Debug, Default)]
struct Terms {
    token_keys: Vec<u64>,
    padded: Vec<char>,
    keys: Vec<u64>,
    columns: Vec<u32>,
}

impl Terms {
    /// Gives each term's column, after telling `note` the tokens that each covers.
    #[inline]
    fn columns<'a>(
        &mut self,
        block: &Vocabulary,
        tokens: impl Iterator<Item = &'a str>,
        mut note: impl FnMut(Range<usize>),
    ) -> &[u32] {
        self.keys.clear();
        let mut visit = |key, covered| {
            self.keys.push(key);
            note(covered);
        };
        match block.settings().unit {
            Unit::Word => {
                self.token_keys.clear();
                self.token_keys.extend(tokens.map(token_key));
                word_terms(block.settings(), &self.token_keys, visit);
            }
            Unit::Char => tokens.enumerate().for_each(|(index, token)| {
                let visit = |key, _: &[char]| visit(key, index..index + 1);
                char_terms(block.settings(), token, &mut self.padded, visit);
            }),
        }
        block.look_up(&self.keys, &mut self.columns);
        &self.columns
    }
}

impl Vectorizer {
    /// Fits on every text and gives their matrix. For folds, see [`CountedVectorizer`].
    pub fn fit(blocks: &[Ngrams], documents: &Documents) -> Result<(Self, SparseMatrix), Error> {
        let counts = blocks.par_iter().map(|b| TermCounts::new(b, documents));
        let counts = counts.collect::<Result<Vec<_>, _>>()?;
        let rows: Vec<usize> = (0..documents.len()).collect();
        let fitted = CountedVectorizer::fit(blocks.iter().zip(&counts), &rows)?;
        let matrix = fitted.matrix(&rows, 0, |_, _| Ok::<(), Error>(()))?;
        Ok((fitted.into_vectorizer(), matrix))
    }

    /// Joins vocabularies that were fitted or stored earlier.
    #[doc(hidden)]
    pub fn from_blocks(blocks: Vec<Vocabulary>) -> Self {
        Self { blocks }
    }

    /// The blocks, left to right.
    #[doc(hidden)]
    pub fn blocks(&self) -> &[Vocabulary] {
        &self.blocks
    }

    /// How many columns the blocks fill.
    pub fn width(&self) -> usize {
        self.blocks.iter().map(Vocabulary::width).sum()
    }

    /// The matrix of new texts.
    pub fn transform(&self, documents: &Documents) -> Result<SparseMatrix, Error> {
        let (mut scratch, mut rows) = (Scratch::default(), SparseRows::default());
        for row in 0..documents.len() {
            self.write(documents.tokens(row), &mut scratch, &mut rows);
            rows.end_row();
        }
        rows.into_matrix(self.width())
    }

    /// Writes one text into the open row of `out`. Its columns are distinct but not sorted.
    #[doc(hidden)]
    pub fn write<'a>(
        &self,
        tokens: impl Iterator<Item = &'a str> + Clone,
        scratch: &mut Scratch,
        out: &mut SparseRows,
    ) {
        for block in &self.blocks {
            let columns = scratch.terms.columns(block, tokens.clone(), drop);
            block.write(columns, &mut scratch.tally, out);
        }
    }

    /// Visits every occurrence of a known term.
    #[doc(hidden)]
    pub fn visit_occurrences<'a>(
        &self,
        tokens: impl Iterator<Item = &'a str> + Clone,
        scratch: &mut Scratch,
        mut visit: impl FnMut(Occurrence),
    ) {
        let Scratch {
            terms,
            tally,
            row,
            covered,
        } = scratch;
        let mut first_column = 0;
        for block in &self.blocks {
            covered.clear();
            let columns = terms.columns(block, tokens.clone(), |tokens| covered.push(tokens));
            block.visit_values(columns, tally, row, |place, value, count| {
                visit(Occurrence {
                    column: first_column + columns[place],
                    tokens: covered[place].clone(),
                    value,
                    count: count.into(),
                });
            });
            first_column += block.width() as u32;
        }
    }

    /// Gives a network's input: for each token, the columns whose embeddings sum to its vector,
    /// with their weights. A word n-gram has its weight in the text and goes to its first token;
    /// character n-grams are weighted as if the token were the whole text.
    #[doc(hidden)]
    pub fn visit_positions<'a>(
        &self,
        tokens: impl Iterator<Item = &'a str> + Clone,
        scratch: &mut Scratch,
        mut visit: impl FnMut(&'a str, &mut dyn Iterator<Item = (u32, f32)>),
    ) {
        let Scratch {
            terms, tally, row, ..
        } = scratch;
        let mut entries: Vec<(usize, u32, f32)> = Vec::new();
        let (mut starts, mut first_column) = (Vec::new(), 0);
        for block in &self.blocks {
            starts.clear();
            let mut rest =
                terms.columns(block, tokens.clone(), |covered| starts.push(covered.start));
            let is_word = block.settings().unit == Unit::Word;
            for starts in starts.chunk_by(|a, b| is_word || a == b) {
                let columns = rest.split_off(..starts.len()).unwrap_or_default();
                if is_word {
                    block.visit_values(columns, tally, row, |place, weight, _| {
                        entries.push((starts[place], first_column + columns[place], weight));
                    });
                } else {
                    row.clear();
                    block.write(columns, tally, row);
                    let weights = row.columns.iter().zip(&row.values);
                    entries
                        .extend(weights.map(|(column, &w)| (starts[0], first_column + column, w)));
                }
            }
            first_column += block.width() as u32;
        }
        entries.sort_by_key(|&(position, ..)| position);
        let mut rest = entries.as_slice();
        for (position, token) in tokens.enumerate() {
            let size = rest.partition_point(|entry| entry.0 == position);
            let bag = rest.split_off(..size).unwrap_or_default();
            visit(token, &mut bag.iter().map(|&(_, column, w)| (column, w)));
        }
    }

    /// The IDF of a token that has a column as a whole word.
    pub fn word_idf(&self, token: &str) -> Option<f32> {
        let block = self.block_of(Unit::Word)?;
        let mut idf = None;
        word_terms(block.settings(), &[token_key(token)], |key, _| {
            idf = block.idf().get(block.column(key) as usize).copied();
        });
        idf
    }

    /// The share of a token's character n-grams that have a column.
    pub fn known_chars(&self, token: &str, scratch: &mut Scratch) -> f32 {
        self.block_of(Unit::Char).map_or(0.0, |block| {
            let columns = scratch.terms.columns(block, [token].into_iter(), drop);
            let known = columns.iter().filter(|&&c| (c as usize) < block.width());
            known.count() as f32 / columns.len().max(1) as f32
        })
    }

    /// The first block of this unit.
    pub fn block_of(&self, unit: Unit) -> Option<&Vocabulary> {
        self.blocks
            .iter()
            .find(|block| block.settings().unit == unit)
    }

    /// The term in a column and what it is made of; `None` if it is hashed or past the end.
    pub fn term(&self, mut column: usize) -> Option<(Unit, &str)> {
        for block in &self.blocks {
            if column < block.width() {
                let term = (block.settings().unit, block.terms().get(column));
                return (!block.terms().is_empty()).then_some(term);
            }
            column -= block.width();
        }
        None
    }
}
