//! The prefixes and suffixes, which kinds of stem each goes with, and how unlikely each is.

use super::letters::{CODES, code};
use super::{Costs, IMPERFECT, IMPOSSIBLE, NOUN, PAST, PAST_SHORT};

/// Affixes with their costs. A cost grows by about two as a reading becomes a third as likely.
pub(super) type Slot = &'static [(&'static str, u32)];

pub(super) const NONE: Slot = &[("", 0)];
const CONJUNCTIONS: Slot = &[("", 0), ("و", 3), ("ف", 6)];
const PREPOSITIONS: Slot = &[("", 0), ("ب", 5), ("ل", 5), ("ك", 9)];
const ARTICLES: Slot = &[("ال", 0), ("بال", 1), ("لل", 1), ("كال", 4), ("هال", 7), ("عال", 9)];
/// The future, purpose, and the dialects' present and future.
pub(super) const TENSES: Slot = &[("", 0), ("س", 4), ("ل", 4), ("ب", 5), ("ح", 10), ("ه", 10), ("ك", 10)];
const PERSONS: Slot = &[("ي", 1), ("ت", 3), ("ن", 5), ("ا", 5)];

/// ه stands for ة too.
const NOUN_ENDINGS: Slot = &[
    ("", 0), ("ه", 1), ("ات", 2), ("ين", 4), ("ون", 5), ("ان", 6), ("ي", 4), ("يه", 3), ("يات", 5),
    ("يين", 5), ("يون", 6), ("تين", 6), ("تان", 7), ("يتين", 8), ("اني", 9), ("انيه", 8),
];
const TANWEEN: Slot = &[("ا", 4), ("يا", 6), ("و", 10)];
const BEFORE_POSSESSIVE: Slot =
    &[("", 0), ("ت", 2), ("ات", 2), ("ي", 6), ("يت", 5), ("يات", 6), ("تي", 8), ("و", 9), ("ا", 10)];
const POSSESSIVES: Slot = &[
    ("ه", 2), ("ها", 2), ("هم", 3), ("ي", 4), ("ك", 4), ("نا", 4), ("كم", 4), ("هما", 4), ("هن", 7),
    ("كما", 8), ("كن", 9),
];

const PAST_ENDINGS: Slot = &[("", 0), ("ت", 2), ("وا", 2), ("و", 6), ("ا", 7), ("ي", 7), ("تا", 8)];
/// These start with a consonant, which shortens a hollow stem: قال but قلنا.
const SHORT_PAST_ENDINGS: Slot = &[
    ("ت", 2), ("نا", 3), ("تم", 4), ("تي", 7), ("تو", 7), ("توا", 6), ("تمو", 7), ("تما", 8), ("ن", 9),
];
const IMPERFECT_ENDINGS: Slot =
    &[("", 0), ("ون", 2), ("وا", 2), ("ين", 5), ("ان", 6), ("و", 5), ("ي", 6), ("ا", 8), ("ن", 8)];
/// With the indirect objects that the dialects attach.
const OBJECTS: Slot = &[
    ("", 0), ("ه", 3), ("ها", 3), ("هم", 3), ("ني", 4), ("ك", 4), ("نا", 4), ("كم", 4), ("هما", 5),
    ("هن", 7), ("لي", 8), ("لك", 8), ("له", 9), ("لها", 9), ("لهم", 8), ("لكم", 8), ("لنا", 8),
];

pub(super) struct Affixes {
    pub prefixes: Trie,
    /// Read from the end of the word.
    pub suffixes: Trie,
}

impl Affixes {
    pub(super) fn original() -> Self {
        let (mut prefixes, mut suffixes) = (Trie::new(false), Trie::new(true));
        prefixes.add([CONJUNCTIONS, PREPOSITIONS, NONE], NOUN, false);
        prefixes.add([CONJUNCTIONS, ARTICLES, NONE], NOUN, true);
        prefixes.add([CONJUNCTIONS, NONE, NONE], PAST, false);
        prefixes.add([CONJUNCTIONS, NONE, NONE], PAST_SHORT, false);
        prefixes.add([CONJUNCTIONS, TENSES, PERSONS], IMPERFECT, false);
        suffixes.add([NOUN_ENDINGS, NONE, NONE], NOUN, true);
        suffixes.add([NOUN_ENDINGS, NONE, NONE], NOUN, false);
        suffixes.add([TANWEEN, NONE, NONE], NOUN, false);
        suffixes.add([BEFORE_POSSESSIVE, POSSESSIVES, NONE], NOUN, false);
        suffixes.add([PAST_ENDINGS, OBJECTS, NONE], PAST, false);
        suffixes.add([SHORT_PAST_ENDINGS, OBJECTS, NONE], PAST_SHORT, false);
        suffixes.add([IMPERFECT_ENDINGS, OBJECTS, NONE], IMPERFECT, false);
        Self { prefixes, suffixes }
    }
}

#[derive(Clone)]
pub(super) struct Node {
    /// The cost of this affix with each kind of stem, in a word without the article and with it.
    pub costs: [Costs; 2],
    /// Whether the letters so far are a whole affix.
    pub is_affix: bool,
    /// Whether they are one in a word with the article.
    pub is_definite: bool,
    next: [u16; CODES],
}

const EMPTY: Node =
    Node { costs: [[IMPOSSIBLE; 4]; 2], is_affix: false, is_definite: false, next: [0; CODES] };

/// Affixes, a letter to a level.
pub(super) struct Trie {
    nodes: Vec<Node>,
    backwards: bool,
}

impl Trie {
    fn new(backwards: bool) -> Self {
        Self { nodes: vec![EMPTY], backwards }
    }

    /// Adds every way to fill the slots.
    pub(super) fn add(&mut self, [first, second, third]: [Slot; 3], kind: usize, definite: bool) {
        for a in first {
            for b in second {
                for c in third {
                    let node = self.node([a.0, b.0, c.0].concat());
                    let cost = &mut node.costs[usize::from(definite)][kind];
                    *cost = super::scaled(a.1 + b.1 + c.1).min(*cost);
                    node.is_affix = true;
                    node.is_definite |= definite;
                }
            }
        }
    }

    fn node(&mut self, affix: String) -> &mut Node {
        let mut letters: Vec<usize> = affix.chars().map(|c| code(c).into()).collect();
        if self.backwards {
            letters.reverse();
        }
        let mut at = 0;
        for letter in letters {
            if self.nodes[at].next[letter] == 0 {
                self.nodes[at].next[letter] = self.nodes.len() as u16;
                self.nodes.push(EMPTY);
            }
            at = self.nodes[at].next[letter].into();
        }
        &mut self.nodes[at]
    }

    /// Each affix, the empty one included, that is spelled by the first `limit` letters or fewer.
    #[inline(always)]
    pub(super) fn matches(&self, limit: usize, letter: impl Fn(usize) -> usize) -> Matches<'_> {
        let mut node = &self.nodes[0];
        let mut matches = Matches { found: [(0, node); MOST_MATCHES], len: 1 };
        for depth in 0..limit.min(MOST_MATCHES - 1) {
            match node.next[letter(depth)] {
                0 => break,
                next => node = &self.nodes[usize::from(next)],
            }
            matches.found[matches.len] = (depth + 1, node);
            matches.len += usize::from(node.is_affix);
        }
        matches
    }
}

/// One more than the letters of the longest affix.
const MOST_MATCHES: usize = 7;

/// Affixes of one word with their lengths, shortest first.
pub(super) struct Matches<'a> {
    found: [(usize, &'a Node); MOST_MATCHES],
    len: usize,
}

impl<'a> Matches<'a> {
    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[(usize, &'a Node)] {
        &self.found[..self.len]
    }
}
