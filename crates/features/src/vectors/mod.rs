//! Pretrained word vectors.

mod aravec;
mod read;

use std::io::Read;

pub use aravec::aravec_spelling;
use mashair_core::{Interner, Strings};
use serde::Serialize;

use crate::{Documents, Error};

/// The most dimensions that a vector may have.
const MOST_DIMENSIONS: usize = 4_096;

/// A vector for each of some words.
#[derive(Clone, Debug)]
pub struct WordVectors {
    interner: Interner,
    values: Vec<f32>,
    dimensions: usize,
    damaged_words: usize,
}

/// How much of a corpus has a vector.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Coverage {
    /// The share of running tokens.
    pub tokens: f64,
    /// The share of distinct tokens.
    pub words: f64,
}

impl WordVectors {
    /// Reads word2vec text or binary, or fastText `.vec`, gzipped or not.
    pub fn read(source: impl Read) -> Result<Self, Error> {
        Self::read_where(source, |word, _| Some(word.to_owned()))
    }

    /// Streams a file as [`WordVectors::read`] does, keeping only some of it. `keep` gets each
    /// word and its place in the file, and returns the spelling to file it under. Of two words
    /// with one spelling the first stays, as these files list frequent words first.
    pub fn read_where(
        source: impl Read,
        mut keep: impl FnMut(&str, usize) -> Option<String>,
    ) -> Result<Self, Error> {
        let mut entries = read::Entries::open(source)?;
        let mut vectors = Self::empty(entries.dimensions());
        let mut place = 0;
        while let Some(word) = entries.next_word()? {
            let word = str::from_utf8(word);
            vectors.damaged_words += usize::from(word.is_err());
            let spelling = word.ok().and_then(|word| keep(word, place));
            if let Some(spelling) = spelling.filter(|word| vectors.interner.id(word).is_none()) {
                vectors.interner.intern(&spelling);
                entries.parse_vector(&mut vectors.values)?;
            }
            place += 1;
        }
        Ok(vectors)
    }

    fn empty(dimensions: usize) -> Self {
        Self {
            interner: Interner::default(),
            values: Vec::new(),
            dimensions,
            damaged_words: 0,
        }
    }

    /// Rebuilds vectors from what the accessors returned.
    #[doc(hidden)]
    pub fn from_parts(words: &Strings, values: Vec<f32>, dimensions: usize) -> Result<Self, Error> {
        let interner: Interner = words.iter().collect();
        let shaped = (1..=MOST_DIMENSIONS).contains(&dimensions)
            && interner.words().len() == words.len()
            && values.len() == words.len() * dimensions;
        if !shaped || !values.iter().all(|value| value.is_finite()) {
            return Err(Error::Damaged("word vectors do not match their words"));
        }
        Ok(Self {
            interner,
            values,
            ..Self::empty(dimensions)
        })
    }

    /// The vectors whose numbers `keep` accepts.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::empty(self.dimensions);
        let vectors = self.values.chunks_exact(self.dimensions);
        for (number, (word, vector)) in self.interner.words().iter().zip(vectors).enumerate() {
            if keep(number) {
                kept.interner.intern(word);
                kept.values.extend_from_slice(vector);
            }
        }
        kept
    }

    /// The words, numbered as their vectors are.
    #[doc(hidden)]
    pub fn interner(&self) -> &Interner {
        &self.interner
    }

    /// All vectors, end to end.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The length of a vector, at most 4,096.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// How many words were skipped because they were not UTF-8. The word2vec tool cuts long words
    /// in the middle of a letter.
    pub fn damaged_words(&self) -> usize {
        self.damaged_words
    }

    /// A word's vector.
    pub fn get(&self, word: &str) -> Option<&[f32]> {
        let start = self.interner.id(word)? as usize * self.dimensions;
        Some(&self.values[start..start + self.dimensions])
    }

    /// The mean vector of the tokens that have one; zeros if none has.
    pub fn mean(&self, tokens: impl Iterator<Item = impl AsRef<str>>) -> Vec<f32> {
        let (mut sums, mut found) = (vec![0.0; self.dimensions], 0);
        for vector in tokens.filter_map(|token| self.get(token.as_ref())) {
            sums.iter_mut().zip(vector).for_each(|(sum, v)| *sum += v);
            found += 1;
        }
        sums.iter_mut().for_each(|sum| *sum /= found.max(1) as f32);
        sums
    }

    /// How much of `documents` has a vector, when each token is looked up as `respell` gives it.
    pub fn coverage(&self, documents: &Documents, respell: impl Fn(&str) -> String) -> Coverage {
        let words = documents.interner().words().iter();
        let known: Vec<bool> = words.map(|w| self.get(&respell(w)).is_some()).collect();
        let tokens = (0..documents.len()).flat_map(|row| documents.ids(row));
        Coverage {
            tokens: share(tokens.map(|&id| known[id as usize])),
            words: share(known.iter().copied()),
        }
    }
}

fn share(flags: impl Iterator<Item = bool>) -> f64 {
    let (set, all) = flags.fold((0, 0), |(set, all), flag| (set + u64::from(flag), all + 1));
    set as f64 / u64::max(all, 1) as f64
}
