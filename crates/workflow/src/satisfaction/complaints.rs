//! The phrases and the texts that are typical of a group's complaints.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use arabic_text::personal::mask;
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet, HashSetExt};

use super::Complaint;
use crate::side::Side;
use crate::words::{TermCount, Words, is_word, word_count};

const MIN_ROWS: usize = 2;
const MANY_ROWS: usize = 20;
const MAX_WORDS: usize = 6;
/// A phrase takes in a neighbouring word that is there in at least this share of its rows.
const GROWTH_SHARE: f64 = 0.6;
/// How many candidates are tried for each phrase wanted. Most others are parts of earlier ones.
const TRIES: usize = 8;
/// A phrase belongs to a topic that has at least this share of the complaints that use it.
const TOPIC_SHARE: f64 = 0.6;
const EXAMPLES: usize = 3;
/// The examples are chosen among this many of the clearest texts.
const EXAMPLE_POOL: usize = 200;
/// The lengths in words at which a text says something, and is still quick to read.
const READABLE: std::ops::RangeInclusive<usize> = 4..=30;

/// A row, and a position among its words.
type Occurrence = (usize, usize);

/// One group's texts. A campaign of copies counts once.
pub(super) struct Complaints<'a> {
    words: &'a Words<'a>,
    scored: usize,
    /// The negative rows, in order.
    negative: Vec<usize>,
    /// The pairs of words, and then the words, that its texts share.
    terms: [Vec<TermCount>; 2],
}

impl<'a> Complaints<'a> {
    pub(super) fn new(words: &'a Words<'a>, sides: &[Option<Side>], rows: &[usize]) -> Self {
        let (mut seen, hasher) = (HashSet::with_capacity(rows.len()), FixedState::default());
        let scored = rows.iter().filter_map(|&row| Some((row, sides[row]?)));
        let distinct =
            scored.filter(|&(row, _)| seen.insert(hasher.hash_one(trimmed(words.ids(row)))));
        let rows = Vec::from_iter(distinct.map(|(row, side)| (row as u32, side)));
        drop(seen);
        let negative = rows.iter().filter(|(_, side)| *side == Side::Negative);
        let shared = |pairs| words.count(&rows, pairs, &|term| term.on(Side::Negative) >= MIN_ROWS);
        Self {
            words,
            scored: rows.len(),
            negative: negative.map(|&(row, _)| row as usize).collect(),
            terms: [true, false].map(shared),
        }
    }

    /// The phrases that set the negative texts apart from the others, so that what all of them
    /// say, such as the company's name, cancels out.
    pub(super) fn of_group(&self, wanted: usize) -> Vec<Complaint> {
        let counted = |kind: usize| {
            self.terms[kind]
                .iter()
                .map(|&term| (term.on(Side::Negative), term))
                .collect()
        };
        let phrases = self.phrases(&self.negative, wanted, counted);
        phrases
            .into_iter()
            .map(|(_, complaint)| complaint)
            .collect()
    }

    /// The phrases of the complaints among a topic's `rows`, and a few typical texts. Of those that
    /// would do, the ones with the most `clarity` are taken.
    pub(super) fn of_topic(
        &self,
        rows: &[usize],
        wanted: usize,
        clarity: impl Fn(usize) -> f32,
    ) -> (Vec<Complaint>, Vec<String>) {
        let is_complaint = |row: &usize| self.negative.binary_search(row).is_ok();
        let rows = Vec::from_iter(rows.iter().copied().filter(is_complaint));
        // Among many texts, two share a phrase by chance, or by one quoting the other.
        let fewest = MIN_ROWS + usize::from(rows.len() >= MANY_ROWS);
        let sided = Vec::from_iter(rows.iter().map(|&row| (row as u32, Side::Negative)));
        let counted = |kind: usize| {
            let terms = &self.terms[kind];
            let in_group = |own: TermCount| {
                let term = terms[terms.binary_search_by_key(&own.key, |term| term.key).ok()?];
                (own.total() as f64 >= TOPIC_SHARE * term.on(Side::Negative) as f64)
                    .then_some((own.total(), term))
            };
            self.words
                .count(&sided, kind == 0, &|term| term.total() >= fewest)
                .into_iter()
                .filter_map(in_group)
                .collect()
        };
        let (ids, phrases): (Vec<_>, _) = self.phrases(&rows, wanted, counted).into_iter().unzip();
        (phrases, self.examples(&rows, &ids, clarity))
    }

    /// A text for each of the first phrases, and then the clearest others.
    fn examples(
        &self,
        rows: &[usize],
        phrases: &[Vec<u32>],
        clarity: impl Fn(usize) -> f32,
    ) -> Vec<String> {
        let merit = |&row: &usize| {
            let is_readable = READABLE.contains(&word_count(self.words.ids(row)));
            (
                f32::from(is_readable) - 2.0 * f32::from(self.words.has_curse(row)) + clarity(row),
                row,
            )
        };
        let mut pool = Vec::from_iter(rows.iter().map(merit));
        pool.sort_by(|a, b| b.0.total_cmp(&a.0));
        pool.truncate(EXAMPLE_POOL);
        let mut texts = Vec::new();
        let wishes = phrases.iter().map(Some).chain([None; EXAMPLES]);
        for phrase in wishes {
            let suits = |&(merit, row): &(f32, usize)| {
                phrase.is_none_or(|phrase| merit >= 1.0 && contains(self.words.ids(row), phrase))
            };
            if texts.len() < EXAMPLES
                && let Some(place) = pool.iter().position(suits)
            {
                texts.push(mask(self.words.text(pool.remove(place).1)).into_owned());
            }
        }
        texts
    }

    /// The phrases of some negative `rows`. `counted` gives the pairs (0) or the words (1) that they
    /// share, each with its number of those rows.
    fn phrases(
        &self,
        rows: &[usize],
        wanted: usize,
        counted: impl Fn(usize) -> Vec<(usize, TermCount)>,
    ) -> Vec<(Vec<u32>, Complaint)> {
        let (mut tried, mut twins) = (Vec::<Vec<u32>>::new(), HashSet::default());
        let mut complaints = Vec::new();
        // Single words say less than phrases, so they only fill the list of a small group.
        let ranked = |kind| self.ranked(counted(kind), rows.len()).take(wanted * TRIES);
        for candidate in (0..2).flat_map(ranked) {
            if tried.iter().any(|phrase| contains(phrase, candidate.ids())) {
                continue;
            }
            let (phrase, occurrences) = self.grow(candidate.ids(), rows);
            let overlaps =
                |earlier: &Vec<u32>| phrase.windows(2).any(|pair| contains(earlier, pair));
            let is_new =
                !tried.iter().any(overlaps) && !twins.contains(&self.words.twin_key(&phrase));
            twins.extend(
                [&phrase[..]]
                    .into_iter()
                    .chain(phrase.windows(2))
                    .map(|part| self.words.twin_key(part)),
            );
            if is_new {
                let spelling = self
                    .words
                    .spelling(phrase.len(), occurrences.iter().copied());
                let complaint = Complaint {
                    phrase: mask(&spelling).into_owned(),
                    rows: occurrences.len(),
                    share: occurrences.len() as f64 / rows.len() as f64,
                };
                complaints.push((phrase.clone(), complaint));
            }
            tried.push(phrase);
            if complaints.len() == wanted {
                break;
            }
        }
        complaints
    }

    /// The terms that are commoner in `rows` texts than in the group's others, by their rows times
    /// the logarithm of how much commoner. With no other texts, that is by frequency.
    fn ranked(
        &self,
        terms: Vec<(usize, TermCount)>,
        rows: usize,
    ) -> impl Iterator<Item = TermCount> {
        let others = (self.scored - rows).max(1) as f64;
        let score = |(inside, term): (usize, TermCount)| {
            let outside = (term.total() - inside) as f64;
            // Every term gets the chance of one more row in the whole group.
            let ratio =
                (inside as f64 / rows as f64) / (outside / others + 1.0 / self.scored as f64);
            (ratio > 1.0).then(|| (inside as f64 * ratio.ln(), term))
        };
        let mut scored: Vec<_> = terms.into_iter().filter_map(score).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.key.cmp(&b.1.key)));
        scored.into_iter().map(|(_, term)| term)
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

/// `ids` without the mentions and punctuation at their ends.
fn trimmed(ids: &[u32]) -> &[u32] {
    let end = ids
        .iter()
        .rposition(|&id| is_word(id))
        .map_or(0, |last| last + 1);
    &ids[ids.iter().position(|&id| is_word(id)).unwrap_or(0)..end]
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
