//! A term is known by a 64-bit key: its size in the top four bits, then a hash.
//!
//! Sorting by key puts the short, frequent terms together, where they stay in cache. Two terms of
//! ten million share a key about once in 20,000 corpora. Saved vocabularies hold these keys, so
//! the functions here must never change.

use std::ops::Range;

use super::Ngrams;

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const SEED: u64 = 0x243f_6a88_85a3_08d3;

/// A stable 64-bit hash of a token.
#[inline]
pub fn token_key(token: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(token.as_bytes())
}

#[inline]
fn extend(hash: u64, unit: u64) -> u64 {
    let product = u128::from(hash ^ unit) * u128::from(MULTIPLIER);
    (product >> 64) as u64 ^ product as u64
}

#[inline]
fn key(settings: &Ngrams, hash: u64, size: usize) -> u64 {
    match settings.hash_buckets {
        Some(buckets) => ((hash >> 32) * u64::from(buckets)) >> 32,
        None => (size as u64) << 60 | hash >> 4,
    }
}

#[inline]
fn windows<T: Copy + Into<u64>>(
    settings: &Ngrams,
    seed: u64,
    shortest: usize,
    units: &[T],
    mut visit: impl FnMut(u64, Range<usize>),
) {
    let longest = usize::from(settings.sizes[1]);
    for start in 0..units.len() {
        let mut hash = seed;
        for (&unit, size) in units[start..].iter().take(longest).zip(1..) {
            hash = extend(hash, unit.into());
            if size >= shortest {
                visit(key(settings, hash, size), start..start + size);
            }
        }
    }
}

/// Visits each word n-gram of a text, given its tokens' keys, with the tokens that it covers.
#[inline]
pub(crate) fn word_terms(settings: &Ngrams, tokens: &[u64], visit: impl FnMut(u64, Range<usize>)) {
    windows(settings, SEED, settings.sizes[0].into(), tokens, visit);
}

/// Visits each character n-gram of a word. A word shorter than every n-gram counts once, whole.
#[inline]
pub(crate) fn char_terms(
    settings: &Ngrams,
    word: &str,
    padded: &mut Vec<char>,
    mut visit: impl FnMut(u64, &[char]),
) {
    let unmarked = settings.mark.and_then(|mark| word.strip_prefix(mark));
    let (word, seed) = unmarked.map_or((word, SEED), |word| (word, !SEED));
    padded.clear();
    padded.push(' ');
    padded.extend(word.chars());
    padded.push(' ');
    let shortest = padded.len().min(settings.sizes[0].into());
    windows(settings, seed, shortest, padded, |key, range| {
        visit(key, &padded[range]);
    });
}
