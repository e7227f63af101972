use std::sync::Arc;

use foldhash::HashMap;
use mashair_core::Strings;
use rayon::prelude::*;

use super::{Ngrams, Unit, char_terms, token_key, word_terms};
use crate::bags::Bags;
use crate::{Documents, Error};

/// With more character n-grams than this, about those of 100,000 tweets, a corpus keeps them by word.
const MOST_BY_TEXT: usize = if cfg!(test) { 100 } else { 20_000_000 };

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
    /// Sorted, with repeats: smaller than pairs of term and count. There is a bag for each text,
    /// or for each word if `words` is set.
    pub(crate) terms: Bags,
    /// Each text's words.
    pub(crate) words: Option<Arc<Bags>>,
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
        let census = match settings.unit {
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
        let (mut terms, mut words) = (census.bags, None);
        terms
            .items
            .par_iter_mut()
            .for_each(|term| *term = ranks[*term as usize]);
        if settings.unit == Unit::Char {
            let size = terms.size_of(&documents.texts.items);
            if size > MOST_BY_TEXT {
                words = Some(documents.texts.clone());
            } else {
                let by_word = std::mem::take(&mut terms);
                terms.items.reserve_exact(size);
                for words in documents.texts.iter() {
                    by_word.pour(words, &mut terms.items);
                    terms.end_bag();
                }
            }
        }
        terms.sort_each();
        Ok(Self {
            settings: settings.clone(),
            keys,
            spellings: census.spellings,
            first_appearance,
            terms,
            words,
        })
    }

    /// Whether a block with these settings can be fitted on these counts.
    pub fn serves(&self, settings: &Ngrams) -> bool {
        self.settings.finds_same_terms(settings)
    }

    pub(crate) fn rows(&self) -> usize {
        self.words.as_deref().unwrap_or(&self.terms).len()
    }

    /// How many terms a text has, with repeats.
    pub(crate) fn size_of(&self, row: usize) -> usize {
        match &self.words {
            Some(words) => self.terms.size_of(words.get(row)),
            None => self.terms.get(row).len(),
        }
    }

    /// Replaces `out` with a text's terms, sorted, with repeats.
    pub(crate) fn row(&self, row: usize, out: &mut Vec<u32>) {
        out.clear();
        match &self.words {
            Some(words) => {
                self.terms.pour(words.get(row), out);
                out.sort_unstable();
            }
            None => out.extend_from_slice(self.terms.get(row)),
        }
    }

    pub(crate) fn spelling(&self, term: usize) -> Option<&str> {
        let spelling = self.spellings.get(self.first_appearance[term] as usize);
        self.settings.hash_buckets.is_none().then_some(spelling)
    }

    /// For each term, how many of `rows` hold it.
    pub(crate) fn document_frequencies(&self, rows: &[usize]) -> Vec<u32> {
        let mut frequencies = vec![0; self.keys.len()];
        let Some(words) = &self.words else {
            for &row in rows {
                let mut previous = u32::MAX;
                for &term in self.terms.get(row) {
                    frequencies[term as usize] += u32::from(term != previous);
                    previous = term;
                }
            }
            return frequencies;
        };
        let count = |rows: &[usize]| {
            // For each term, the texts that hold it and the last of them.
            let (mut seen, mut terms) = (vec![[0, 0]; self.keys.len()], Vec::new());
            for (&row, text) in rows.iter().zip(1..) {
                terms.clear();
                self.terms.pour(words.get(row), &mut terms);
                for &term in &terms {
                    let [texts, last] = &mut seen[term as usize];
                    (*texts, *last) = (*texts + u32::from(*last != text), text);
                }
            }
            seen
        };
        let share = rows
            .len()
            .div_ceil(rayon::current_num_threads().min(8))
            .max(1);
        for seen in rows.par_chunks(share).map(count).collect::<Vec<_>>() {
            frequencies
                .iter_mut()
                .zip(seen)
                .for_each(|(sum, [texts, _])| *sum += texts);
        }
        frequencies
    }
}
