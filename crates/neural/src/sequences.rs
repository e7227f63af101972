//! The networks' input: texts as lists of weighted embedding rows.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use mashair_core::Ends;

use crate::{Error, Result};

/// Texts for a network. A text is a list of positions, and a position is a bag of
/// `(embedding row, weight)` pairs whose weighted sum is its vector.
///
/// | Embedding | A word's bag |
/// |---|---|
/// | learned or pretrained | its row, with weight 1 |
/// | TF-IDF-scaled | its row, with its TF-IDF |
/// | character n-grams | its row and those of its n-grams |
/// | unknown word | empty: the zero vector |
///
/// Rows start at 0; none is reserved for padding. Equal bags are stored, and computed, once.
#[derive(Debug, Clone, Default)]
pub struct Sequences {
    pairs: Vec<(u32, f32)>,
    bag_ends: Ends,
    known_bags: HashTable<usize>,
    positions: Vec<usize>,
    text_ends: Ends,
}

impl Sequences {
    /// No texts.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of finished texts.
    pub fn len(&self) -> usize {
        self.text_ends.len()
    }

    /// Whether there are no finished texts.
    pub fn is_empty(&self) -> bool {
        self.text_ends.is_empty()
    }

    /// Adds a position to the text being built, which [`end_text`](Self::end_text) finishes.
    pub fn push_position(&mut self, bag: impl IntoIterator<Item = (u32, f32)>) {
        let start = self.pairs.len();
        self.pairs.extend(bag);
        let stored = |&id: &usize| &self.pairs[self.bag_ends.span(id)];
        let bag = &self.pairs[start..];
        let hash = hash_bag(bag);
        let same = |id: &usize| stored(id).iter().map(bits).eq(bag.iter().map(bits));
        if let Some(&id) = self.known_bags.find(hash, same) {
            self.pairs.truncate(start);
            self.positions.push(id);
        } else {
            let id = self.bag_ends.len();
            self.known_bags
                .insert_unique(hash, id, |id| hash_bag(stored(id)));
            self.bag_ends.push(self.pairs.len());
            self.positions.push(id);
        }
    }

    /// Finishes a text of the positions pushed since the last one. It may have none.
    pub fn end_text(&mut self) {
        self.text_ends.push(self.positions.len());
    }

    /// Adds a text with one row, of weight 1, at each position.
    pub fn push_ids(&mut self, ids: impl IntoIterator<Item = u32>) {
        for id in ids {
            self.push_position([(id, 1.0)]);
        }
        self.end_text();
    }

    /// Adds the finished texts of `other`.
    pub fn append(&mut self, other: &Self) {
        for text in 0..other.len() {
            for &bag in other.text(text, usize::MAX) {
                self.push_position(other.bag(bag).iter().copied());
            }
            self.end_text();
        }
    }

    /// The bag ids of a text, cut to `length`.
    pub(crate) fn text(&self, text: usize, length: usize) -> &[usize] {
        let bags = &self.positions[self.text_ends.span(text)];
        &bags[..bags.len().min(length)]
    }

    pub(crate) fn bag(&self, id: usize) -> &[(u32, f32)] {
        &self.pairs[self.bag_ends.span(id)]
    }

    /// Every pair of a text, cut to `length`.
    pub(crate) fn pairs(&self, text: usize, length: usize) -> impl Iterator<Item = &(u32, f32)> {
        self.text(text, length).iter().flat_map(|&id| self.bag(id))
    }

    pub(crate) fn check(&self, rows: usize) -> Result<()> {
        let bad = |pair: &&(u32, f32)| pair.0 as usize >= rows || !pair.1.is_finite();
        if self.pairs.iter().find(bad).is_none() {
            return Ok(());
        }
        for text in 0..self.len() {
            if let Some(&(row, weight)) = self.pairs(text, usize::MAX).find(bad) {
                return Err(Error::Token {
                    text,
                    row,
                    weight,
                    rows,
                });
            }
        }
        Ok(())
    }
}

fn bits(&(row, weight): &(u32, f32)) -> u64 {
    u64::from(row) << 32 | u64::from(weight.to_bits())
}

fn hash_bag(bag: &[(u32, f32)]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    bag.iter().for_each(|pair| hasher.write_u64(bits(pair)));
    hasher.finish()
}
