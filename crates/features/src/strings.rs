//! Many short strings in one allocation.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::Error;

/// A list of strings stored end to end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    /// Cuts `text` into strings of the given byte lengths.
    pub fn from_lengths(text: String, lengths: &[u32]) -> Result<Self, Error> {
        let mut end = 0usize;
        let advance = |&length| {
            end = end.saturating_add(length as usize);
            end
        };
        let ends: Vec<usize> = lengths.iter().map(advance).collect();
        if end != text.len() || !ends.iter().all(|&end| text.is_char_boundary(end)) {
            return Err(Error::Damaged("string lengths do not fit their text"));
        }
        Ok(Self { text, ends })
    }

    /// The joined text and the lengths that [`Strings::from_lengths`] takes.
    pub fn to_lengths(&self) -> (&str, Vec<u32>) {
        let lengths = self.iter().map(|string| string.len() as u32);
        (&self.text, lengths.collect())
    }

    /// Adds a string.
    pub fn push(&mut self, string: &str) {
        self.push_with(|text| text.push_str(string));
    }

    pub(crate) fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
    }

    /// The string at `index`.
    pub fn get(&self, index: usize) -> Option<&str> {
        (index < self.len()).then(|| self.at(index))
    }

    pub(crate) fn at(&self, index: usize) -> &str {
        &self.text[span(&self.ends, index)]
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    /// How many strings there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}

/// The range of item `index` in a list that records where each item ends.
pub(crate) fn span(ends: &[usize], index: usize) -> std::ops::Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]
}

/// Distinct words, numbered in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Lexis {
    words: Strings,
    ids: HashTable<u32>,
    hasher: RandomState,
}

impl Lexis {
    /// The word's number, which is new if the word is.
    pub fn intern(&mut self, word: &str) -> u32 {
        let Self { words, ids, hasher } = self;
        let is_word = |&id: &u32| words.at(id as usize) == word;
        let rehash = |&id: &u32| hasher.hash_one(words.at(id as usize));
        match ids.entry(hasher.hash_one(word), is_word, rehash) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                let id = words.len() as u32;
                slot.insert(id);
                words.push(word);
                id
            }
        }
    }

    /// The word's number, if it is here.
    pub fn id(&self, word: &str) -> Option<u32> {
        let is_word = |&id: &u32| self.words.at(id as usize) == word;
        self.ids.find(self.hasher.hash_one(word), is_word).copied()
    }

    /// The words, by number.
    pub fn words(&self) -> &Strings {
        &self.words
    }
}

impl<'a> FromIterator<&'a str> for Lexis {
    fn from_iter<I: IntoIterator<Item = &'a str>>(words: I) -> Self {
        let mut lexis = Self::default();
        for word in words {
            lexis.intern(word);
        }
        lexis
    }
}
