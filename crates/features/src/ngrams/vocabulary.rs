use std::cmp::Reverse;

use mashair_core::Strings;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::key_index::KeyIndex;
use super::{Ngrams, TermCounts};
use crate::{Error, SparseRows};

/// The column of a term that has none.
pub(crate) const ABSENT: u32 = u32::MAX;

/// A fitted block of n-grams: the terms that have a column, and their weights.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    settings: Ngrams,
    index: KeyIndex,
    idf: Vec<f32>,
    terms: Strings,
    /// [`Ngrams::frequency`] of the small counts, to spare a logarithm an entry.
    frequencies: [f32; 32],
}

/// Counts one text's terms by column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// By column; all zero between texts.
    counts: Vec<u16>,
    distinct: Vec<u32>,
}

impl Tally {
    /// The distinct `columns` below `width`, in order of first appearance, and the counts by column,
    /// which the caller must take.
    #[inline]
    fn count(&mut self, columns: &[u32], width: usize) -> (&[u32], &mut [u16]) {
        let Self { counts, distinct } = self;
        if counts.len() <= width {
            counts.resize(width + 1, 0);
        }
        // Absent terms share a spare slot that never reads as new, so the loop has no branch.
        counts[width] = 1;
        distinct.resize(columns.len(), 0);
        let mut found = 0;
        for &column in columns {
            let count = &mut counts[width.min(column as usize)];
            distinct[found] = column;
            found += usize::from(*count == 0);
            *count = count.saturating_add(1);
        }
        counts[width] = 0;
        (&distinct[..found], counts)
    }
}

impl Vocabulary {
    /// Rebuilds a vocabulary from what its accessors returned.
    pub fn from_parts(
        settings: Ngrams,
        keys: Vec<u64>,
        idf: Vec<f32>,
        terms: Strings,
    ) -> Result<Self, Error> {
        settings.validate()?;
        if idf.len() != keys.len() || !(terms.is_empty() || terms.len() == keys.len()) {
            return Err(Error::Damaged("a vocabulary's arrays differ in length"));
        }
        if !keys.is_sorted_by(|a, b| a < b) || !idf.iter().all(|idf| (1.0..64.0).contains(idf)) {
            return Err(Error::Damaged("a vocabulary holds impossible values"));
        }
        Ok(Self {
            index: KeyIndex::new(keys),
            frequencies: std::array::from_fn(|count| settings.frequency(count as u16)),
            settings,
            idf,
            terms,
        })
    }

    /// Fits on `rows`, and gives the column of each counted term.
    pub(crate) fn fit(
        settings: &Ngrams,
        counts: &TermCounts,
        rows: &[usize],
    ) -> Result<(Self, Vec<u32>), Error> {
        settings.validate()?;
        if !counts.serves(settings) || rows.iter().any(|&row| row >= counts.rows()) {
            return Err(Error::Mismatch("the counts are of other terms or rows"));
        }
        let frequencies = counts.document_frequencies(rows);
        let allowed = settings.min_df.max(1)..=(settings.max_df * rows.len() as f64) as u32;
        let mut kept: Vec<usize> = (0..frequencies.len())
            .filter(|&term| allowed.contains(&frequencies[term]))
            .collect();
        if let Some(most) = settings.max_terms {
            kept.sort_by_key(|&term| Reverse(frequencies[term]));
            kept.truncate(most as usize);
            kept.sort_unstable();
        }

        let mut columns = vec![ABSENT; frequencies.len()];
        let mut terms = Strings::default();
        for (&term, column) in kept.iter().zip(0..) {
            columns[term] = column;
            if let Some(spelling) = counts.spelling(term) {
                terms.push(spelling);
            }
        }
        let idf_of = |&term: &usize| {
            if !settings.uses_idf() {
                return 1.0;
            }
            1.0 + ((1 + rows.len()) as f32 / (1 + frequencies[term]) as f32).ln()
        };
        let keys = kept.iter().map(|&term| counts.keys[term]).collect();
        let idf = kept.iter().map(idf_of).collect();
        let vocabulary = Self::from_parts(settings.clone(), keys, idf, terms)?;
        Ok((vocabulary, columns))
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Ngrams {
        &self.settings
    }

    /// Each column's key, rising. With hashing, a key is a bucket.
    pub fn keys(&self) -> &[u64] {
        self.index.keys()
    }

    /// Each column's inverse document frequency; 1 where the weighting has none.
    pub fn idf(&self) -> &[f32] {
        &self.idf
    }

    /// Each column's term; empty with hashing.
    pub fn terms(&self) -> &Strings {
        &self.terms
    }

    /// How many columns it fills.
    pub fn width(&self) -> usize {
        self.idf.len()
    }

    /// The column of a key, or [`ABSENT`].
    #[inline]
    pub(crate) fn column(&self, key: u64) -> u32 {
        self.index.find_from(self.index.start(key) as usize, key)
    }

    /// Replaces `columns` with the column of each key, or [`ABSENT`].
    pub(crate) fn look_up(&self, keys: &[u64], columns: &mut Vec<u32>) {
        self.index.find_all(keys, columns);
    }

    /// Writes the block for a text whose terms, repeats and all, fall in `columns`. Entries keep
    /// the order of first appearance. Gives the factor that they all share.
    pub(crate) fn write(&self, columns: &[u32], tally: &mut Tally, out: &mut SparseRows) -> f32 {
        let width = self.width();
        let (distinct, counts) = tally.count(columns, width);

        let (start, first_column) = (out.values.len(), out.cursor);
        out.columns
            .extend(distinct.iter().map(|column| first_column + column));
        out.values.extend(distinct.iter().map(|&column| {
            let count = std::mem::take(&mut counts[column as usize]);
            self.frequency(count) * self.idf[column as usize]
        }));
        let values = &mut out.values[start..];
        let mut factor = self.settings.scale;
        if self.settings.normalize {
            factor /= euclidean_length(values);
        }
        values.iter_mut().for_each(|value| *value *= factor);
        out.cursor += width as u32;
        factor
    }

    /// Visits each place in `columns` that is not absent, with the text's value in that column and
    /// the number of places that make it. `room` is overwritten.
    #[inline]
    pub(crate) fn visit_values(
        &self,
        columns: &[u32],
        tally: &mut Tally,
        room: &mut SparseRows,
        mut visit: impl FnMut(usize, f32, u16),
    ) {
        room.clear();
        let factor = self.write(columns, tally, room);
        let (distinct, counts) = tally.count(columns, self.width());
        for (place, &column) in columns.iter().enumerate() {
            if let Some(idf) = self.idf.get(column as usize) {
                let count = counts[column as usize];
                visit(place, self.frequency(count) * idf * factor, count);
            }
        }
        distinct
            .iter()
            .for_each(|&column| counts[column as usize] = 0);
    }

    /// As [`Self::write`], less a factor times each column's IDF for each of its occurrences, which
    /// leaves only the terms that repeat. Gives that factor, and the whole block's squared length.
    pub(crate) fn write_excess(
        &self,
        columns: &[u32],
        tally: &mut Tally,
        out: &mut SparseRows,
    ) -> (f32, f32) {
        let (distinct, counts) = tally.count(columns, self.width());
        let (start, mut squares) = (out.values.len(), 0.0);
        for &column in distinct {
            let (count, idf) = (
                std::mem::take(&mut counts[column as usize]),
                self.idf[column as usize],
            );
            squares += (self.frequency(count) * idf).powi(2);
            if count > 1 {
                out.columns.push(out.cursor + column);
                out.values
                    .push((self.frequency(count) - f32::from(count)) * idf);
            }
        }
        let mut factor = self.settings.scale;
        if self.settings.normalize && squares > 0.0 {
            factor /= squares.sqrt();
        }
        out.values[start..]
            .iter_mut()
            .for_each(|value| *value *= factor);
        out.cursor += self.width() as u32;
        (factor, squares * factor * factor)
    }

    #[inline]
    fn frequency(&self, count: u16) -> f32 {
        let tabled = self.frequencies.get(usize::from(count)).copied();
        tabled.unwrap_or_else(|| self.settings.frequency(count))
    }
}

impl Serialize for Vocabulary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let terms: Vec<&str> = self.terms.iter().collect();
        (&self.settings, self.keys(), &self.idf, terms).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (settings, keys, idf, terms): (_, _, _, Vec<String>) =
            Deserialize::deserialize(deserializer)?;
        Self::from_parts(settings, keys, idf, terms.iter().collect()).map_err(de::Error::custom)
    }
}

fn euclidean_length(values: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions.
    let (blocks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for block in blocks {
        sums = std::array::from_fn(|lane| sums[lane] + block[lane] * block[lane]);
    }
    let rest = rest.iter().map(|value| value * value);
    sums.into_iter().chain(rest).sum::<f32>().sqrt()
}
