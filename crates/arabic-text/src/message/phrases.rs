//! Finding listed phrases among tokens.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::chars::{LETTER_BYTES, WAW};
use crate::{Error, Normalizer};

/// The most phrases that one entry's braces may spell.
const MOST_EXPANSIONS: usize = 10_000;
const FILTER_BITS: u32 = 16;

/// The lists that a phrase is in, as bits.
pub(super) type Lists = u16;

/// Visits every phrase that `pattern` spells: `{a,b}c` is `ac` and `bc`.
pub(super) fn expand(pattern: &str, mut visit: impl FnMut(&str)) -> Result<(), Error> {
    let (mut slots, mut rest, mut count) = (Vec::new(), pattern, 1_usize);
    while let Some((before, (inside, after))) = rest
        .split_once('{')
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        let choices = Vec::from_iter(inside.split(','));
        (rest, count) = (after, count.saturating_mul(choices.len()));
        slots.push((before, choices));
    }
    if count > MOST_EXPANSIONS {
        let entry = pattern.to_owned();
        return Err(Error::TooManyPhrases { entry });
    }
    let mut phrase = String::new();
    for mut number in 0..count {
        phrase.clear();
        for (before, choices) in &slots {
            phrase.extend([before, choices[number % choices.len()]]);
            number /= choices.len();
        }
        phrase.push_str(rest);
        visit(&phrase);
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// Of the phrase that ends here.
    lists: Lists,
    continues: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Phrases {
    /// By [`path`].
    nodes: HashMap<u64, Node>,
    /// Bits set by the last letters of every first word, which no prefix changes. Most tokens are
    /// turned away here.
    endings: Vec<u64>,
}

fn path(before: u64, word: &str) -> u64 {
    FixedState::with_seed(before).hash_one(word)
}

#[inline]
fn ending(word: &str) -> (usize, u64) {
    let key = match word.as_bytes().last_chunk::<{ 3 * LETTER_BYTES }>() {
        Some(&[a, b, c, d, e, f]) => u64::from_le_bytes([a, b, c, d, e, f, 0, 0]),
        None => word.bytes().fold(0, |key, byte| key << 8 | u64::from(byte)),
    };
    let slot = key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS);
    (slot as usize / 64, 1 << (slot % 64))
}

impl Phrases {
    pub fn new() -> Self {
        Self {
            nodes: HashMap::with_capacity_and_hasher(1 << 13, Default::default()),
            endings: vec![0; (1 << FILTER_BITS) / 64],
        }
    }

    pub fn add(
        &mut self,
        pattern: &str,
        list: Lists,
        normalizer: &Normalizer,
    ) -> Result<(), Error> {
        // Normalising a pattern once is much quicker, where no step looks at a word's ends.
        let is_early = !normalizer.shapes_every_word();
        let early = is_early.then(|| normalizer.normalize(pattern));
        expand(early.as_deref().unwrap_or(pattern), |phrase| {
            let phrase = if is_early {
                phrase.into()
            } else {
                normalizer.normalize(phrase)
            };
            let (mut words, mut at) = (phrase.split_ascii_whitespace().peekable(), 0);
            if let Some(&first) = words.peek() {
                // The conjunction is among the last letters of a short word.
                let joined = (first.len() < 3 * LETTER_BYTES).then(|| format!("{WAW}{first}"));
                for (index, bit) in joined.as_deref().into_iter().chain([first]).map(ending) {
                    self.endings[index] |= bit;
                }
            }
            while let Some(word) = words.next() {
                at = path(at, word);
                let node = self.nodes.entry(at).or_default();
                match words.peek() {
                    Some(_) => node.continues = true,
                    None => node.lists |= list,
                }
            }
        })
    }

    /// The length and the lists of the longest phrase that `words` start with. Any phrase may
    /// follow و, and one in the lists `after_preposition` may also follow ب or ل.
    #[inline]
    pub fn longest<'a>(
        &self,
        mut words: impl Iterator<Item = &'a str> + Clone,
        after_preposition: Lists,
    ) -> Option<(usize, Lists)> {
        let first = words.next()?;
        let (index, bit) = ending(first);
        if self.endings[index] & bit == 0 {
            return None;
        }
        let from = |first: &str| self.longest_from(first, words.clone());
        let bare = first.strip_prefix(WAW);
        from(first).or_else(|| from(bare?)).or_else(|| {
            let noun = bare.unwrap_or(first).strip_prefix(['ب', 'ل'])?;
            let with_article = || from(&format!("ا{noun}"));
            let (length, lists) =
                from(noun).or_else(|| noun.starts_with('ل').then(with_article)?)?;
            Some((length, lists & after_preposition)).filter(|&(_, lists)| lists != 0)
        })
    }

    fn longest_from<'a>(
        &self,
        first: &str,
        mut rest: impl Iterator<Item = &'a str>,
    ) -> Option<(usize, Lists)> {
        let (mut at, mut length, mut longest) = (path(0, first), 1, None);
        while let Some(node) = self.nodes.get(&at) {
            if node.lists != 0 {
                longest = Some((length, node.lists));
            }
            let Some(word) = rest.next().filter(|_| node.continues) else {
                break;
            };
            (at, length) = (path(at, word), length + 1);
        }
        longest
    }
}
