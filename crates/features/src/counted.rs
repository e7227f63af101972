use std::sync::atomic::{AtomicU32, Ordering};

use rayon::prelude::*;

use crate::bags::Bags;
use crate::ngrams::{ABSENT, Tally};
use crate::{Error, Ngrams, SparseMatrix, SparseRows, TermCounts, Vectorizer, Vocabulary};

/// A [`Vectorizer`] fitted on some rows of a counted corpus, which weights that corpus's rows
/// without reading their tokens again.
#[derive(Debug)]
pub struct CountedVectorizer<'a> {
    vectorizer: Vectorizer,
    /// For each block, its counts and the column of each counted term.
    sources: Vec<(&'a TermCounts, Vec<u32>)>,
}

/// A matrix in about a quarter of the memory. A word has the same character n-grams in every text,
/// so they are stored once, and a text has one entry for the word.
#[derive(Debug)]
pub struct FactoredMatrix {
    /// A row for each text: the features' columns, then one for each row of `parts`, whose value
    /// is the multiple of that row that is added.
    pub rows: SparseMatrix,
    /// A row of features for each word.
    pub parts: SparseMatrix,
    /// The squared length of each text's whole row.
    pub squared_norms: Vec<f32>,
}

/// One thread's working memory.
#[derive(Default)]
struct Room {
    columns: Vec<u32>,
    tally: Tally,
    factors: Vec<f32>,
    entries: Vec<(u32, f32)>,
}

impl<'a> CountedVectorizer<'a> {
    /// Fits each block on `rows` alone.
    pub fn fit<'s>(
        blocks: impl IntoIterator<Item = (&'s Ngrams, &'a TermCounts)>,
        rows: &[usize],
    ) -> Result<Self, Error> {
        let blocks: Vec<_> = blocks.into_iter().collect();
        let fitted = blocks.into_par_iter().map(|(settings, counts)| {
            let (vocabulary, columns) = Vocabulary::fit(settings, counts, rows)?;
            Ok((vocabulary, (counts, columns)))
        });
        let (blocks, sources) = fitted.collect::<Result<_, Error>>()?;
        Ok(Self {
            vectorizer: Vectorizer::from_blocks(blocks),
            sources,
        })
    }

    /// The matrix of `rows`, built in parallel. After a row's n-grams, `append` adds `extra_width`
    /// more columns.
    pub fn matrix<E: From<Error> + Send>(
        &self,
        rows: &[usize],
        extra_width: usize,
        append: impl Fn(usize, &mut SparseRows) -> Result<(), E> + Sync,
    ) -> Result<SparseMatrix, E> {
        let most_entries = self.count_terms(rows)? + rows.len() * extra_width;
        let out = SparseRows::written(rows, most_entries, |row, room, out| {
            (0..self.sources.len()).for_each(|block| self.write_block(block, row, room, out));
            append(row, out)
        })?;
        Ok(out.into_matrix(self.vectorizer.width() + extra_width)?)
    }

    /// The matrix of `rows` in factored form, if the corpus is large and has character n-grams.
    #[doc(hidden)]
    pub fn factored(&self, rows: &[usize]) -> Result<Option<FactoredMatrix>, Error> {
        if self
            .sources
            .iter()
            .all(|(counts, _)| counts.words.is_none())
        {
            return Ok(None);
        }
        let (by_word, parts) = self.parts()?;
        let norms: Vec<AtomicU32> = rows.iter().map(|_| AtomicU32::default()).collect();
        let places: Vec<usize> = (0..rows.len()).collect();
        let most_entries = self.count_terms(rows)? / 2;
        let out = SparseRows::written(&places, most_entries, |place, room, out| {
            let norm = self.write_factored(&by_word, rows[place], room, out);
            norms[place].store(norm.to_bits(), Ordering::Relaxed);
            Ok::<(), Error>(())
        })?;
        Ok(Some(FactoredMatrix {
            rows: out.into_matrix(parts.cols() + parts.rows())?,
            squared_norms: norms
                .into_iter()
                .map(|bits| f32::from_bits(bits.into_inner()))
                .collect(),
            parts,
        }))
    }

    fn count_terms(&self, rows: &[usize]) -> Result<usize, Error> {
        let count = |(counts, _): &(&TermCounts, _)| {
            if rows.iter().any(|&row| row >= counts.rows()) {
                return Err(Error::Mismatch("a row is past the end of the counts"));
            }
            Ok(rows.iter().map(|&row| counts.size_of(row)).sum::<usize>())
        };
        self.sources.iter().map(count).sum()
    }

    fn write_block(&self, block: usize, row: usize, room: &mut Room, out: &mut SparseRows) {
        let ((counts, column_of), columns) = (&self.sources[block], &mut room.columns);
        counts.row(row, columns);
        columns
            .iter_mut()
            .for_each(|term| *term = column_of[*term as usize]);
        self.vectorizer.blocks()[block].write(columns, &mut room.tally, out);
    }

    /// For each block that is counted by word, each word's columns; and those as rows of IDFs.
    fn parts(&self) -> Result<(Vec<Bags>, SparseMatrix), Error> {
        let by_word = self
            .sources
            .iter()
            .filter(|(counts, _)| counts.words.is_some());
        let mut parts =
            SparseRows::with_room(by_word.map(|(counts, _)| counts.terms.items.len()).sum());
        let (mut by_block, mut first) = (Vec::new(), 0);
        for (block, (counts, column_of)) in self.vectorizer.blocks().iter().zip(&self.sources) {
            let mut by_word = Bags::default();
            for terms in counts.terms.iter().take_while(|_| counts.words.is_some()) {
                let columns = terms.iter().map(|&term| column_of[term as usize]);
                by_word.push(columns.filter(|&column| column != ABSENT));
                for same in by_word.get(by_word.len() - 1).chunk_by(|a, b| a == b) {
                    parts.columns.push(first + same[0]);
                    parts
                        .values
                        .push(same.len() as f32 * block.idf()[same[0] as usize]);
                }
                parts.end_row();
            }
            by_block.push(by_word);
            first += block.width() as u32;
        }
        Ok((by_block, parts.into_matrix(first as usize)?))
    }

    /// Writes one row of a [`FactoredMatrix`], and gives its squared length.
    fn write_factored(
        &self,
        by_word: &[Bags],
        row: usize,
        room: &mut Room,
        out: &mut SparseRows,
    ) -> f32 {
        let mut squared_norm = 0.0;
        room.factors.clear();
        for (at, block) in self.vectorizer.blocks().iter().enumerate() {
            let start = out.values.len();
            if let Some(words) = &self.sources[at].0.words {
                room.columns.clear();
                by_word[at].pour(words.get(row), &mut room.columns);
                let (factor, squares) = block.write_excess(&room.columns, &mut room.tally, out);
                out.sort_from(start, &mut room.entries);
                room.factors.push(factor);
                squared_norm += squares;
            } else {
                self.write_block(at, row, room, out);
                squared_norm += out.values[start..].iter().map(|v| v * v).sum::<f32>();
            }
        }
        let sources = self.sources.iter().zip(by_word);
        let factored =
            sources.filter_map(|((counts, _), bags)| Some((counts.words.as_ref()?, bags)));
        for ((words, bags), &factor) in factored.zip(&room.factors) {
            let start = out.values.len();
            out.columns
                .extend(words.get(row).iter().map(|word| out.cursor + word));
            out.values.resize(out.columns.len(), factor);
            out.sort_from(start, &mut room.entries);
            out.cursor += bags.len() as u32;
        }
        squared_norm
    }

    /// The vectorizer, which no longer needs the counts.
    pub fn into_vectorizer(self) -> Vectorizer {
        self.vectorizer
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Documents, Weighting};

    #[test]
    fn counts_by_word_give_the_same_matrix_plain_or_factored() -> Result<(), Error> {
        let texts = [
            "abab ab abab ba",
            "",
            "bab aab ca",
            "cab abc abc",
            "zz",
            "aaaaaa ab",
            "ca ca b",
        ];
        let documents: Documents = texts.iter().map(|text| text.split_whitespace()).collect();
        let mut pruned = Ngrams::chars(1, 3).weighted(Weighting::Presence);
        pruned.min_df = 2;
        let blocks = [Ngrams::chars(2, 5), Ngrams::words(1, 2), pruned];
        let counts = blocks
            .each_ref()
            .map(|block| TermCounts::new(block, &documents).unwrap());
        assert_eq!(
            counts.each_ref().map(|counts| counts.words.is_some()),
            [true, false, true]
        );
        let rows = [0, 1, 2, 3, 4, 5, 6];
        let fitted = CountedVectorizer::fit(blocks.iter().zip(&counts), &rows)?;
        let plain = fitted
            .matrix(&rows, 0, |_, _| Ok::<(), Error>(()))?
            .to_dense();
        let factored = fitted.factored(&rows)?.unwrap();
        let vectorizer = fitted.into_vectorizer();
        let ab = (0..vectorizer.width()).position(|at| vectorizer.term(at).unwrap().1 == "ab");
        assert_eq!(
            vectorizer.blocks()[0].idf()[ab.unwrap()],
            1.0 + (8.0f32 / 5.0).ln()
        );

        let expected = vectorizer.transform(&documents)?.to_dense();
        let (width, parts) = (vectorizer.width(), factored.parts.to_dense());
        for (row, stored) in factored.rows.to_dense().rows().into_iter().enumerate() {
            let mut squares = 0.0;
            for (column, &expected) in expected.row(row).iter().enumerate() {
                let added = stored.iter().skip(width).zip(parts.column(column));
                let found = stored[column] + added.map(|(a, b)| a * b).sum::<f32>();
                assert!((found - expected).abs() + (plain[[row, column]] - expected).abs() < 1e-5);
                squares += expected * expected;
            }
            assert!((factored.squared_norms[row] - squares).abs() < 1e-4);
        }
        Ok(())
    }
}
