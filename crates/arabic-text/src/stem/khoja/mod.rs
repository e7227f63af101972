//! The root extractor of Khoja and Garside.
//!
//! As in their description, a word loses its conjunction, article, prefixes and suffixes, what is
//! left is matched against patterns, weak, doubled and hamzated letters are restored, and a root
//! counts only if the dictionary has it. Their program stops at the first root that it finds. This
//! one gives every reading a cost and takes the cheapest, so that a root's own و, ب or ن is not
//! mistaken for an affix.

#[rustfmt::skip]
mod affixes;
mod letters;
mod memo;
#[rustfmt::skip]
mod patterns;
#[rustfmt::skip]
mod revised;
mod stems;

use std::array::from_fn;
use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::affixes::Affixes;
use self::letters::{LETTER_BITS, Letters};
use self::memo::Memo;
use self::stems::{Root, root_letters};
use crate::{Error, RootRules, lexicon};

// The kinds of stem, which take different affixes.
const NOUN: usize = 0;
const PAST: usize = 1;
/// A past before an ending that starts with a consonant.
const PAST_SHORT: usize = 2;
const IMPERFECT: usize = 3;

/// A cost for each kind of stem. Costs sit above a root's index, so the least sum names its root.
type Costs = [u32; 4];

/// Enough for every sequence of three or four letters.
const ROOT_BITS: u32 = 20;
/// No rules accept a reading this costly.
const TOO_COSTLY: u32 = scaled(23);
const IMPOSSIBLE: u32 = scaled(1000);
const SHORTEST_STEM: usize = 2;
const LONGEST_STEM: usize = 7;

const fn scaled(cost: u32) -> u32 {
    cost << ROOT_BITS
}

/// Finds the three- or four-letter root of a word.
///
/// Short vowels and the spellings of alef, ى and ة make no difference, so words may be normalised
/// or not. Building one takes some milliseconds; clones share its tables.
///
/// ```
/// let khoja = arabic_text::Khoja::default();
/// assert_eq!(khoja.root("وسيكتبونها"), Some("كتب"));
/// assert_eq!(khoja.root("الاستقامة"), Some("قوم"));
/// assert_eq!(khoja.stem("الإنترنت"), "الإنترنت");
/// ```
#[derive(Clone)]
pub struct Khoja(Arc<Tables>);

struct Tables {
    roots: Vec<String>,
    stems: HashMap<u64, Costs>,
    rootless: HashSet<u64>,
    affixes: Affixes,
    /// A reading this costly is more likely a name or a loan word.
    too_costly: u32,
}

/// One way to cut a word.
#[derive(Clone)]
struct Split {
    stem: u64,
    affixes: Costs,
}

impl Split {
    /// Whether the affixes go together, and leave a stem no longer than the longest pattern.
    #[inline(always)]
    fn is_possible(&self) -> bool {
        let affixes_agree = self
            .affixes
            .iter()
            .fold(false, |any, &cost| any | (cost < TOO_COSTLY));
        affixes_agree & (self.stem >> (LONGEST_STEM * LETTER_BITS) == 0)
    }
}

/// Reusable space for [`Khoja::find_roots`].
#[derive(Clone, Default)]
pub(crate) struct Batch {
    /// Each with the index of its word in `best`.
    splits: Vec<(usize, Split)>,
    /// Each word's position and cheapest reading.
    best: Vec<(usize, u32)>,
    /// The index in `best` and the letters of each word that `memo` lacked.
    new_words: Vec<(usize, u64)>,
    memo: Memo,
}

impl Default for Khoja {
    fn default() -> Self {
        Self::new(lexicon::roots()).expect("the built-in roots are valid")
    }
}

impl fmt::Debug for Khoja {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Khoja")
            .field("roots", &self.0.roots.len())
            .finish_non_exhaustive()
    }
}

impl Khoja {
    /// A stemmer with this dictionary, in which a doubled root has both its letters (مدد).
    /// Particles, negators and common names are left whole.
    ///
    /// # Errors
    ///
    /// If an entry is not three or four Arabic letters.
    pub fn new(roots: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let rootless = lexicon::rootless_words().chain(lexicon::protected_words(true));
        let (rules, common) = (RootRules::Revised, lexicon::common_roots());
        Self::with_lists(rules, roots, common, rootless, |letter| letter)
    }

    /// `spell` gives each letter of a root the form that it has in tokens.
    pub(crate) fn with_lists<'a>(
        rules: RootRules,
        roots: impl IntoIterator<Item: AsRef<str>>,
        common_roots: impl Iterator<Item = &'a str>,
        rootless_words: impl Iterator<Item: AsRef<str>>,
        spell: impl Fn(char) -> char,
    ) -> Result<Self, Error> {
        let parse = |root: &str| {
            root_letters(root).ok_or_else(|| Error::InvalidRoot {
                root: root.to_owned(),
            })
        };
        let common: HashSet<Vec<u8>> = common_roots.map(parse).collect::<Result<_, _>>()?;
        let mut dictionary = Vec::new();
        for root in roots {
            let root = root.as_ref().trim();
            if !root.is_empty() {
                let letters = parse(root)?;
                let text = root
                    .chars()
                    .filter(|&c| crate::is_arabic_letter(c))
                    .map(&spell)
                    .collect();
                dictionary.push(Root {
                    is_common: common.contains(&letters),
                    letters,
                    text,
                });
            }
        }
        // Ties go to the earlier root, and must not depend on the order of the list.
        dictionary.sort_unstable();
        dictionary.dedup_by(|a, b| a.letters == b.letters);

        let mut rootless = HashSet::default();
        for word in rootless_words {
            let word = word.as_ref();
            // After a preposition, a short particle would be mistaken for a word: ب + دا.
            let prefixes: &[&str] = match word.chars().count() {
                ..4 => &["", "و", "ف"],
                _ => &["", "و", "ف", "ب", "ل", "ال", "وال", "بال", "لل"],
            };
            let forms = prefixes
                .iter()
                .filter_map(|prefix| Letters::new(&[prefix, word].concat()));
            rootless.extend(forms.map(|letters| letters.bits));
        }
        let (affixes, too_costly) = match rules {
            RootRules::Original => (Affixes::original(), scaled(20)),
            RootRules::Revised => (revised::affixes(), TOO_COSTLY),
        };
        Ok(Self(Arc::new(Tables {
            affixes,
            too_costly,
            stems: stems::all(&dictionary, rules),
            roots: dictionary.iter().map(|root| root.text.clone()).collect(),
            rootless,
        })))
    }

    /// The root of `word`, if it has one that the dictionary knows.
    pub fn root(&self, word: &str) -> Option<&str> {
        let mut best = IMPOSSIBLE;
        self.splits(Letters::new(word)?, |split| {
            best = best.min(self.best_reading(&split))
        });
        self.root_of(best)
    }

    /// Seeks the roots of `words`, each given with its position, for [`Khoja::found_roots`].
    ///
    /// Quicker than a word at a time, since all the stems are fetched from memory together.
    #[inline]
    pub(crate) fn find_roots<'w>(
        &self,
        words: impl Iterator<Item = (usize, &'w str)>,
        batch: &mut Batch,
    ) {
        let Batch {
            splits,
            best,
            new_words,
            memo,
        } = batch;
        splits.clear();
        best.clear();
        new_words.clear();
        memo.serve(&self.0);
        for (position, word) in words {
            let Some(word) = Letters::new(word) else {
                continue;
            };
            if let Some(reading) = memo.get(word.bits) {
                best.push((position, reading));
                continue;
            }
            new_words.push((best.len(), word.bits));
            self.splits(word, |split| {
                // Pushing and taking back spares an unpredictable branch.
                let kept = splits.len() + usize::from(split.is_possible());
                splits.push((best.len(), split));
                splits.truncate(kept);
            });
            best.push((position, IMPOSSIBLE));
        }
        for (word, split) in &*splits {
            best[*word].1 = best[*word].1.min(self.best_reading(split));
        }
        for &(word, letters) in &*new_words {
            memo.insert(letters, best[word].1);
        }
    }

    /// The position and root of each word of the batch that has one.
    #[inline]
    pub(crate) fn found_roots(&self, batch: &Batch) -> impl Iterator<Item = (usize, &str)> {
        batch
            .best
            .iter()
            .filter_map(|&(position, best)| Some((position, self.root_of(best)?)))
    }

    /// Sends each way to cut `word` into a prefix, a stem and a suffix.
    #[inline(always)]
    fn splits(&self, word: Letters, mut send: impl FnMut(Split)) {
        if word.len < SHORTEST_STEM || self.0.rootless.contains(&word.bits) {
            return;
        }
        let room = word.len - SHORTEST_STEM;
        let Affixes { prefixes, suffixes } = &self.0.affixes;
        let prefixes = prefixes.matches(room, |depth| word.nth_back(word.len - 1 - depth));
        let suffixes = suffixes.matches(room, |depth| word.nth_back(depth));
        for &(prefix_len, prefix) in prefixes.as_slice() {
            let article = usize::from(prefix.is_definite);
            for &(suffix_len, suffix) in suffixes.as_slice() {
                send(Split {
                    stem: word.between(prefix_len, suffix_len),
                    affixes: from_fn(|kind| {
                        prefix.costs[article][kind] + suffix.costs[article][kind]
                    }),
                });
            }
        }
    }

    #[inline(always)]
    fn best_reading(&self, split: &Split) -> u32 {
        let stem = self.0.stems.get(&split.stem).unwrap_or(&[IMPOSSIBLE; 4]);
        stem.iter()
            .zip(split.affixes)
            .fold(IMPOSSIBLE, |best, (stem, affixes)| best.min(stem + affixes))
    }

    #[inline(always)]
    fn root_of(&self, reading: u32) -> Option<&str> {
        (reading < self.0.too_costly)
            .then(|| self.0.roots[reading as usize % (1 << ROOT_BITS)].as_str())
    }

    /// The root of `word`, or the word itself if it has none.
    pub fn stem<'a>(&'a self, word: &'a str) -> &'a str {
        self.root(word).unwrap_or(word)
    }
}
