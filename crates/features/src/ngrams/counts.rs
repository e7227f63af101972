use foldhash::HashMap;
use mashair_core::{Strings, span};
use rayon::prelude::*;

use super::{Ngrams, Unit, char_terms, token_key, word_terms};
use crate::{Documents, Error};

/// The terms of every text of a corpus, found once and shared by all folds.
///
/// Nothing is learned here. Terms are numbered in the order of their keys, so a vocabulary fitted
/// on some rows is the same whatever the other rows hold.
#[derive(Clone, Debug)]
pub struct TermCounts {
    pub(crate) settings: Ngrams,
    pub(crate) keys: Vec<u64>,
    /// In order of first appearance; empty when terms are hashed.
    spellings: Strings,
    first_appearance: Vec<u32>,
    /// Each text's terms, sorted, with repeats: smaller than pairs of term and count.
    terms: Bags,
}

#[derive(Clone, Debug, Default)]
struct Bags {
    items: Vec<u32>,
    ends: Vec<usize>,
}

impl Bags {
    fn bag(&self, index: usize) -> &[u32] {
        &self.items[span(&self.ends, index)]
    }

    fn end_bag(&mut self) {
        self.ends.push(self.items.len());
    }

    fn renumber(&mut self, numbers: &[u32]) {
        for item in &mut self.items {
            *item = numbers[*item as usize];
        }
    }

    /// For each text, the bags of its words poured together.
    fn gather(&self, documents: &Documents) -> Self {
        let bags_of = |row| documents.ids(row).iter().map(|&id| self.bag(id as usize));
        let rows = 0..documents.len();
        let size = rows.clone().flat_map(bags_of).map(<[u32]>::len).sum();
        let mut texts = Self::default();
        texts.items.reserve_exact(size);
        for row in rows {
            bags_of(row).for_each(|bag| texts.items.extend_from_slice(bag));
            texts.end_bag();
        }
        texts
    }

    fn sort_each(&mut self) {
        let mut rest = self.items.as_mut_slice();
        let lengths = (0..self.ends.len()).map(|index| span(&self.ends, index).len());
        let bags: Vec<_> = lengths
            .filter_map(|length| rest.split_off_mut(..length))
            .collect();
        bags.into_par_iter().for_each(|bag| bag.sort_unstable());
    }
}

/// Numbers terms as they first appear.
#[derive(Default)]
struct Census {
    numbers: HashMap<u64, u32>,
    spellings: Strings,
    bags: Bags,
}

impl Census {
    fn note(&mut self, settings: &Ngrams, key: u64, spell: impl FnOnce(&mut String)) {
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(key).or_insert(next);
        if number == next && settings.hash_buckets.is_none() {
            self.spellings.push_with(spell);
        }
        self.bags.items.push(number);
    }

    /// A bag for each text.
    fn of_words(settings: &Ngrams, documents: &Documents) -> Self {
        let words = documents.interner().words();
        let word_keys: Vec<u64> = words.iter().map(token_key).collect();
        let mut census = Self::default();
        let mut keys = Vec::new();
        for row in 0..documents.len() {
            let ids = documents.ids(row);
            keys.clear();
            keys.extend(ids.iter().map(|&id| word_keys[id as usize]));
            word_terms(settings, &keys, |key, covered| {
                census.note(settings, key, |text| {
                    for &id in &ids[covered] {
                        text.extend([words.get(id as usize), " "]);
                    }
                    text.pop();
                });
            });
            census.bags.end_bag();
        }
        census
    }

    /// A bag for each distinct word, since its character n-grams are the same in every text.
    fn of_chars(settings: &Ngrams, documents: &Documents) -> Self {
        let mut census = Self::default();
        let mut padded = Vec::new();
        for word in documents.interner().words().iter() {
            char_terms(settings, word, &mut padded, |key, chars| {
                census.note(settings, key, |text| text.extend(chars));
            });
            census.bags.end_bag();
        }
        census
    }
}

impl TermCounts {
    /// Finds the terms of every text.
    pub fn new(settings: &Ngrams, documents: &Documents) -> Result<Self, Error> {
        settings.validate()?;
        let mut census = match settings.unit {
            Unit::Word => Census::of_words(settings, documents),
            Unit::Char => Census::of_chars(settings, documents),
        };
        let mut by_key: Vec<(u64, u32)> = census.numbers.into_iter().collect();
        by_key.par_sort_unstable_by_key(|&(key, _)| key);
        let (keys, first_appearance): (Vec<u64>, Vec<u32>) = by_key.into_iter().unzip();
        let mut ranks = vec![0; keys.len()];
        for (&number, rank) in first_appearance.iter().zip(0..) {
            ranks[number as usize] = rank;
        }
        census.bags.renumber(&ranks);
        let mut terms = match settings.unit {
            Unit::Word => census.bags,
            Unit::Char => census.bags.gather(documents),
        };
        terms.sort_each();
        Ok(Self {
            settings: settings.clone(),
            keys,
            spellings: census.spellings,
            first_appearance,
            terms,
        })
    }

    /// Whether a block with these settings can be fitted on these counts.
    pub fn serves(&self, settings: &Ngrams) -> bool {
        self.settings.finds_same_terms(settings)
    }

    pub(crate) fn rows(&self) -> usize {
        self.terms.ends.len()
    }

    pub(crate) fn row(&self, row: usize) -> &[u32] {
        self.terms.bag(row)
    }

    pub(crate) fn spelling(&self, term: usize) -> Option<&str> {
        let spelling = self.spellings.get(self.first_appearance[term] as usize);
        self.settings.hash_buckets.is_none().then_some(spelling)
    }

    /// For each term, how many of `rows` hold it.
    pub(crate) fn document_frequencies(&self, rows: &[usize]) -> Vec<u32> {
        let mut frequencies = vec![0; self.keys.len()];
        for &row in rows {
            let mut previous = u32::MAX;
            for &term in self.row(row) {
                frequencies[term as usize] += u32::from(term != previous);
                previous = term;
            }
        }
        frequencies
    }
}
