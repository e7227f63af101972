//! Texts that differ in a word or two, found in near-linear time.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;

use crate::{in_huge_pages, number};

/// How many words stand for a text.
const WORDS: usize = 12;
/// How many of them a near-copy may lack.
const MOST_CHANGED: usize = 2;
/// How many it must share. Shorter texts differ in meaning when they differ in a word.
const FEWEST_SHARED: usize = 3;
/// Near-copies share three of their first five words, so each such triple is a key.
const TRIPLES: [[usize; FEWEST_SHARED]; 10] = [
    [0, 1, 2],
    [0, 1, 3],
    [0, 2, 3],
    [1, 2, 3],
    [0, 1, 4],
    [0, 2, 4],
    [1, 2, 4],
    [0, 3, 4],
    [1, 3, 4],
    [2, 3, 4],
];
/// How many texts under one key are compared. It bounds the work on texts of only common words.
const MOST_COMPARED: u32 = 32;

/// The smallest hashes of a text's distinct words, in order, and then zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sketch([u16; WORDS]);

impl Sketch {
    /// How many numbers [`to_numbers`](Self::to_numbers) gives.
    pub const NUMBERS: usize = WORDS / 2;

    /// The sketch of the words with these hashes.
    pub fn of(hashes: impl IntoIterator<Item = u64>) -> Self {
        let mut words = Vec::from_iter(hashes.into_iter().map(|hash| (hash as u16).max(1)));
        words.sort_unstable();
        words.dedup();
        Self(std::array::from_fn(|at| {
            words.get(at).copied().unwrap_or(0)
        }))
    }

    /// The form in which a model stores it.
    pub fn to_numbers(self) -> [u32; Self::NUMBERS] {
        std::array::from_fn(|at| u32::from(self.0[2 * at]) | u32::from(self.0[2 * at + 1]) << 16)
    }

    /// The reverse of [`to_numbers`](Self::to_numbers).
    pub fn from_numbers(numbers: [u32; Self::NUMBERS]) -> Self {
        Self(std::array::from_fn(|at| {
            (numbers[at / 2] >> (at % 2 * 16)) as u16
        }))
    }

    fn len(&self) -> usize {
        self.0.iter().filter(|&&word| word != 0).count()
    }

    fn is_near(&self, other: &Self) -> bool {
        let longer = self.len().max(other.len());
        let is_shared = |&&word: &&u16| (word != 0) & other.0.contains(&word);
        let shared = self.0.iter().filter(is_shared).count();
        shared >= FEWEST_SHARED && shared + MOST_CHANGED >= longer && shared * 10 >= longer * 7
    }

    /// A bit for each word. Near sketches differ in few, which rules most others out unread.
    fn mask(&self) -> u32 {
        let bits = self
            .0
            .iter()
            .map(|&word| u32::from(word != 0) << (word % 32));
        bits.fold(0, |mask, bit| mask | bit)
    }

    /// The slot of each of its keys, below the power of two `slots`.
    fn slots(&self, slots: usize) -> impl Iterator<Item = usize> {
        let keys = TRIPLES.iter().map(|triple| triple.map(|at| self.0[at]));
        let hash = move |key| FixedState::default().hash_one(key) as usize & (slots - 1);
        keys.take_while(|key| key[2] != 0).map(hash)
    }
}

/// Whether at most [`MOST_CHANGED`] bits are set. Counting them has no instruction on every processor.
fn are_few(bits: u32) -> bool {
    (0..MOST_CHANGED).fold(bits, |bits, _| bits & bits.wrapping_sub(1)) == 0
}

/// Sketches, indexed so that a near one is found without comparing with all.
#[derive(Debug)]
pub struct NearCopies {
    sketches: Vec<Sketch>,
    /// For each hash of a key, its part of `entries`, which has room to grow.
    slots: Vec<Range<u32>>,
    /// A sketch's mask and number.
    entries: Vec<(u32, u32)>,
}

impl NearCopies {
    /// An index of all of `sketches`.
    pub fn new(sketches: &[Sketch]) -> Self {
        let mut index = Self::with_room(sketches);
        sketches.iter().for_each(|sketch| _ = index.add(sketch));
        index
    }

    /// The number of a sketch here that shares all but two of its words, and 70% of them.
    pub fn find(&self, sketch: &Sketch) -> Option<u32> {
        // Each step is taken for all keys before the next, so that their cache misses overlap.
        let (mut lists, mask) = ([&[][..]; TRIPLES.len()], sketch.mask());
        for (list, slot) in lists.iter_mut().zip(sketch.slots(self.slots.len())) {
            let Range { start, end } = self.slots[slot];
            *list =
                &self.entries[start.max(end.saturating_sub(MOST_COMPARED)) as usize..end as usize];
        }
        let may_be_near =
            |&(other, _): &(u32, u32)| are_few(mask & !other) & are_few(other & !mask);
        let chances = lists.map(|list| {
            list.iter()
                .fold(false, |any, entry| any | may_be_near(entry))
        });
        let lists = lists.into_iter().zip(chances).filter(|&(_, chance)| chance);
        let entries =
            lists.flat_map(|(list, _)| list.iter().rev().filter(|entry| may_be_near(entry)));
        let mut numbers = entries.map(|&(_, number)| number);
        numbers.find(|&number| self.sketches[number as usize].is_near(sketch))
    }

    /// A group for each sketch, numbered by first appearance. A sketch joins a group only by being
    /// near its first member, so small differences do not chain distant texts together.
    pub fn groups(sketches: &[Sketch]) -> Vec<u32> {
        let mut firsts = Self::with_room(sketches);
        let group = |sketch| firsts.find(sketch).unwrap_or_else(|| firsts.add(sketch));
        sketches.iter().map(group).collect()
    }

    /// An empty index with room for any of `sketches`.
    fn with_room(sketches: &[Sketch]) -> Self {
        let count = (16 * sketches.len()).next_power_of_two();
        let mut index = Self {
            sketches: Vec::new(),
            slots: in_huge_pages(Vec::with_capacity(count)),
            entries: Vec::new(),
        };
        index.slots.resize(count, 0..0);
        for sketch in sketches {
            sketch
                .slots(count)
                .for_each(|slot| index.slots[slot].end += 1);
        }
        let mut size = 0;
        for slot in &mut index.slots {
            (*slot, size) = (size..size, size + slot.end);
        }
        index.entries = in_huge_pages(vec![(0, 0); size as usize]);
        index
    }

    fn add(&mut self, sketch: &Sketch) -> u32 {
        let (number, mask) = (self.sketches.len() as u32, sketch.mask());
        self.sketches.push(*sketch);
        for slot in sketch.slots(self.slots.len()) {
            self.entries[self.slots[slot].end as usize] = (mask, number);
            self.slots[slot].end += 1;
        }
        number
    }
}

/// The groups of the rows that have these fingerprints and sketches.
pub fn near_copy_groups(fingerprints: &[u64], sketches: &[Sketch]) -> Vec<u32> {
    let (copies, mut distinct) = (number(fingerprints), Vec::new());
    for (&copy, &sketch) in copies.iter().zip(sketches) {
        distinct.extend((copy as usize == distinct.len()).then_some(sketch));
    }
    let groups = NearCopies::groups(&distinct);
    copies.iter().map(|&copy| groups[copy as usize]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sketch(words: impl IntoIterator<Item = u64>) -> Sketch {
        Sketch::of(
            words
                .into_iter()
                .map(|word| FixedState::default().hash_one(word)),
        )
    }

    #[test]
    fn the_index_finds_what_comparing_with_all_finds() {
        let text = |seed: u64| {
            sketch((0..3 + seed % 20).map(|at| sketch([seed << 8 | at]).0[0] as u64 % 25))
        };
        let known = Vec::from_iter((0..60).map(text));
        let index = NearCopies::new(&known);
        let mut found = 0;
        for other in (60..3_000).map(text) {
            let is_near = known.iter().any(|sketch| sketch.is_near(&other));
            assert_eq!(index.find(&other).is_some(), is_near);
            assert_eq!(Sketch::from_numbers(other.to_numbers()), other);
            found += usize::from(is_near);
        }
        assert!((30..2_900).contains(&found), "{found}");
    }

    #[test]
    fn a_chain_of_small_changes_is_not_one_group() {
        let chain = Vec::from_iter((0..300).map(|start| sketch(start..start + 10)));
        assert!(
            NearCopies::groups(&chain)
                .into_iter()
                .eq((0..300).map(|at| at / 3))
        );
    }
}
