//! The phrases that set a group's negative texts apart.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::Complaint;
use crate::side::Side;
use crate::words::{TermCount, Words, is_word};

const MIN_ROWS: usize = 2;
const MAX_WORDS: usize = 6;
/// A phrase takes in a neighbouring word that is there in at least this share of its rows.
const GROWTH_SHARE: f64 = 0.6;
/// How many candidates are tried for each phrase wanted. Most others are parts of earlier ones.
const TRIES: usize = 8;

/// A row, and a position among its words.
type Occurrence = (usize, usize);

pub(super) struct Complaints<'a> {
    words: &'a Words<'a>,
    sides: &'a [Option<Side>],
    wanted: usize,
}

impl<'a> Complaints<'a> {
    pub(super) fn new(words: &'a Words<'a>, sides: &'a [Option<Side>], wanted: usize) -> Self {
        Self {
            words,
            sides,
            wanted,
        }
    }

    /// Compares the negative texts among `rows` with the others there, so that what all of them
    /// say, such as the company's name, cancels out.
    pub(super) fn of(&self, rows: &[usize]) -> Vec<Complaint> {
        // A campaign of copies is one complaint.
        let mut seen = HashSet::with_capacity_and_hasher(rows.len(), Default::default());
        let scored = rows.iter().filter_map(|&row| Some((row, self.sides[row]?)));
        let rows: Vec<(usize, Side)> = scored
            .filter(|&(row, _)| seen.insert(self.trimmed(row)))
            .collect();
        let negative = rows.iter().filter(|(_, side)| *side == Side::Negative);
        let negative: Vec<usize> = negative.map(|&(row, _)| row).collect();

        let mut phrases: Vec<Vec<u32>> = Vec::new();
        let mut complaints = Vec::new();
        // Single words say less than phrases, so they only fill the list of a small group.
        let candidates = [true, false]
            .into_iter()
            .flat_map(|pairs| self.candidates(&rows, negative.len(), pairs));
        for candidate in candidates {
            let is_part = |phrase: &Vec<u32>| contains(phrase, candidate.ids());
            if phrases.iter().any(is_part) {
                continue;
            }
            let (phrase, occurrences) = self.grow(candidate.ids(), &negative);
            let overlaps =
                |earlier: &Vec<u32>| phrase.windows(2).any(|pair| contains(earlier, pair));
            if !phrases.iter().any(overlaps) {
                complaints.push(Complaint {
                    phrase: self
                        .words
                        .spelling(phrase.len(), occurrences.iter().copied()),
                    rows: occurrences.len(),
                    share: occurrences.len() as f64 / negative.len() as f64,
                });
            }
            phrases.push(phrase);
            if complaints.len() == self.wanted {
                break;
            }
        }
        complaints
    }

    /// The ids of `row` without the mentions and punctuation at its ends.
    fn trimmed(&self, row: usize) -> &[u32] {
        let ids = self.words.ids(row);
        let end = ids
            .iter()
            .rposition(|&id| is_word(id))
            .map_or(0, |last| last + 1);
        &ids[ids.iter().position(|&id| is_word(id)).unwrap_or(0)..end]
    }

    /// The terms that are commoner in negative texts than in the others, by their rows times the
    /// logarithm of how much commoner. With no other texts, that is by frequency.
    fn candidates(&self, rows: &[(usize, Side)], negative: usize, pairs: bool) -> Vec<TermCount> {
        let (negative, others) = (negative as f64, (rows.len() - negative) as f64);
        let score = |term: TermCount| {
            let inside = term.rows[Side::Negative as usize];
            let outside = (term.total() - inside) as f64;
            // Every term gets the chance of one more row in the whole group.
            let ratio =
                (inside as f64 / negative) / (outside / others.max(1.0) + 1.0 / rows.len() as f64);
            (inside >= MIN_ROWS && ratio > 1.0).then(|| (inside as f64 * ratio.ln(), term))
        };
        let mut scored: Vec<_> = self
            .words
            .count(rows, pairs, MIN_ROWS)
            .into_iter()
            .filter_map(score)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored
            .into_iter()
            .take(self.wanted * TRIES)
            .map(|(_, term)| term)
            .collect()
    }

    /// The whole of the set phrase that `seed` is part of, and where it occurs in `rows`.
    fn grow(&self, seed: &[u32], rows: &[usize]) -> (Vec<u32>, Vec<Occurrence>) {
        let mut phrase = seed.to_vec();
        let mut found: Vec<Occurrence> =
            self.words.occurrences(seed, rows.iter().copied()).collect();
        let needed = MIN_ROWS.max((found.len() as f64 * GROWTH_SHARE).ceil() as usize);
        let mut best = (phrase.clone(), found.clone());
        for forwards in [true, false] {
            while phrase.len() < MAX_WORDS {
                let length = phrase.len();
                let neighbour = |&(row, start): &Occurrence| {
                    let position = if forwards {
                        start + length
                    } else {
                        start.checked_sub(1)?
                    };
                    self.words
                        .ids(row)
                        .get(position)
                        .copied()
                        .filter(|&id| is_word(id))
                };
                let Some(word) = commonest(found.iter().filter_map(neighbour), needed) else {
                    break;
                };
                found.retain(|occurrence| neighbour(occurrence) == Some(word));
                if forwards {
                    phrase.push(word);
                } else {
                    phrase.insert(0, word);
                    found.iter_mut().for_each(|(_, start)| *start -= 1);
                }
                // Stop words may join a phrase, but not end it.
                if self.words.can_end_term(word) || !forwards && self.words.is_content(word) {
                    best = (phrase.clone(), found.clone());
                }
            }
            (phrase, found) = best.clone();
        }
        best
    }
}

fn contains(phrase: &[u32], part: &[u32]) -> bool {
    phrase.windows(part.len()).any(|window| window == part)
}

/// The commonest of `ids`, if it occurs at least `needed` times.
fn commonest(ids: impl Iterator<Item = u32>, needed: usize) -> Option<u32> {
    let mut counts: HashMap<u32, usize> = HashMap::default();
    ids.for_each(|id| *counts.entry(id).or_default() += 1);
    let (id, count) = counts
        .into_iter()
        .max_by_key(|&(id, count)| (count, Reverse(id)))?;
    (count >= needed).then_some(id)
}
