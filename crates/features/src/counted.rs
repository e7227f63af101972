use rayon::prelude::*;

use crate::ngrams::Tally;
use crate::{Error, Ngrams, SparseMatrix, SparseRows, TermCounts, Vectorizer, Vocabulary};

/// A [`Vectorizer`] fitted on some rows of a counted corpus, which weights that corpus's rows
/// without reading their tokens again.
#[derive(Debug)]
pub struct CountedVectorizer<'a> {
    vectorizer: Vectorizer,
    /// For each block, its counts and the column of each counted term.
    sources: Vec<(&'a TermCounts, Vec<u32>)>,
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

    /// The matrix of `rows`. After a row's n-grams, `append` adds `extra_width` more columns.
    pub fn matrix<E: From<Error>>(
        &self,
        rows: &[usize],
        extra_width: usize,
        mut append: impl FnMut(usize, &mut SparseRows) -> Result<(), E>,
    ) -> Result<SparseMatrix, E> {
        let mut most_entries = rows.len() * extra_width;
        for (counts, _) in &self.sources {
            if rows.iter().any(|&row| row >= counts.rows()) {
                return Err(Error::Mismatch("a row is past the end of the counts").into());
            }
            most_entries += rows.iter().map(|&row| counts.row(row).len()).sum::<usize>();
        }
        let mut out = SparseRows::with_capacity(most_entries);
        let (mut columns, mut tally) = (Vec::new(), Tally::default());
        for &row in rows {
            for (block, (counts, column_of)) in self.vectorizer.blocks().iter().zip(&self.sources) {
                columns.clear();
                columns.extend(counts.row(row).iter().map(|&term| column_of[term as usize]));
                block.write(&columns, &mut tally, &mut out);
            }
            append(row, &mut out)?;
            out.end_row();
        }
        Ok(out.into_matrix(self.vectorizer.width() + extra_width)?)
    }

    /// The vectorizer, which no longer needs the counts.
    pub fn into_vectorizer(self) -> Vectorizer {
        self.vectorizer
    }
}
