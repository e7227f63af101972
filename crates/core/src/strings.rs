//! Many short strings in one allocation.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::Ends;

/// A list of strings stored end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    ends: Ends,
}

impl Strings {
    /// Cuts `text` into strings of the given byte lengths, if they fit it.
    pub fn from_lengths(text: String, lengths: &[u32]) -> Option<Self> {
        let (mut ends, mut end) = (Ends::default(), 0usize);
        for &length in lengths {
            end = end.saturating_add(length as usize);
            ends.push(text.is_char_boundary(end).then_some(end)?);
        }
        (end == text.len()).then_some(Self { text, ends })
    }

    /// The joined text and the lengths that [`Strings::from_lengths`] takes.
    pub fn to_lengths(&self) -> (&str, Vec<u32>) {
        let lengths = self.iter().map(|string| string.len() as u32);
        (&self.text, lengths.collect())
    }

    /// Adds a string.
    #[inline]
    pub fn push(&mut self, string: &str) {
        self.push_with(|text| text.push_str(string));
    }

    /// Starts or continues a string, which [`push`](Self::push) completes.
    #[inline]
    pub fn push_part(&mut self, part: &str) {
        self.text.push_str(part);
    }

    /// Adds the string that `write` appends.
    #[inline]
    pub fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
    }

    /// Drops strings, or adds empty ones, to have `len`. The memory is kept.
    pub fn resize(&mut self, len: usize) {
        (self.len()..len).for_each(|_| self.ends.push(self.text.len()));
        self.ends.truncate(len);
        self.text.truncate(self.ends.span(len.wrapping_sub(1)).end);
    }

    /// The string at `index`; empty past the end.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.ends.span(index)]
    }

    /// The most memory in use.
    pub fn bytes(&self) -> usize {
        self.text.len() + self.len() * size_of::<usize>()
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// How many strings there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut all = Self::default();
        items.into_iter().for_each(|item| all.push(item.as_ref()));
        all
    }
}

/// Distinct words, numbered in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    words: Strings,
    ids: HashTable<u32>,
    hasher: RandomState,
}

impl Interner {
    /// The word's number, which is new if the word is.
    #[inline]
    pub fn intern(&mut self, word: &str) -> u32 {
        let Self { words, ids, hasher } = self;
        let is_word = |&id: &u32| words.get(id as usize) == word;
        let rehash = |&id: &u32| hasher.hash_one(words.get(id as usize));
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
    #[inline]
    pub fn id(&self, word: &str) -> Option<u32> {
        let is_word = |&id: &u32| self.words.get(id as usize) == word;
        self.ids.find(self.hasher.hash_one(word), is_word).copied()
    }

    /// The words, by number.
    pub fn words(&self) -> &Strings {
        &self.words
    }
}

impl<'a> FromIterator<&'a str> for Interner {
    fn from_iter<I: IntoIterator<Item = &'a str>>(words: I) -> Self {
        let mut interner = Self::default();
        for word in words {
            interner.intern(word);
        }
        interner
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interned_words_survive_being_stored() {
        let interner: Interner = ["نت", "", "net", "نت"].into_iter().collect();
        assert_eq!([interner.id("net"), interner.id("ن")], [Some(2), None]);
        let (text, lengths) = interner.words().to_lengths();
        let read = Strings::from_lengths(text.to_owned(), &lengths).unwrap();
        assert!(read.iter().eq(["نت", "", "net"]));
        assert_eq!(read.get(3), "");
        // Too short, and through the middle of a letter.
        for lengths in [[4, 2], [1, 6]] {
            assert_eq!(Strings::from_lengths(text.to_owned(), &lengths), None);
        }
    }
}
