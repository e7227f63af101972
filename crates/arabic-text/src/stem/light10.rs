//! The Light10 stemmer of Larkey, Ballesteros and Connell.

use std::ops::Range;

use foldhash::HashSet;

use crate::chars::LETTER_BYTES;
use crate::{Normalizer, lexicon};

/// At most one is removed.
static PREFIXES: Affixes<6> = Affixes::new(
    &["ال", "وال", "بال", "كال", "فال", "لل", CONJUNCTION],
    false,
);
/// Each is tried once, in this order.
static SUFFIXES: Affixes<4> = Affixes::new(
    &["ها", "ان", "ات", "ون", "ين", "يه", "ية", "ه", "ة", "ي"],
    true,
);
/// This must leave three letters. Every other affix must leave two.
const CONJUNCTION: &str = "و";

/// Up to sixteen affixes of up to `N` bytes, all tested at once, since which of them a word has is
/// a branch that no processor can predict. A set of affixes is a bit for each.
struct Affixes<const N: usize> {
    /// For each place and byte, the affixes that allow that byte there.
    allowing: [[u16; 256]; N],
    /// For each length of word in bytes, up to 15, the affixes that would leave enough of it.
    fitting: [u16; 16],
    /// Each affix's length in bytes, then zero for none.
    lengths: [usize; 17],
}

impl<const N: usize> Affixes<N> {
    const fn new(affixes: &[&str], at_end: bool) -> Self {
        let mut this = Self {
            allowing: [[0; 256]; N],
            fitting: [0; 16],
            lengths: [0; 17],
        };
        let mut index = 0;
        while index < affixes.len() {
            let (affix, bit) = (affixes[index].as_bytes(), 1 << index);
            let offset = if at_end { N - affix.len() } else { 0 };
            let mut cell = 0;
            while cell < N * 256 {
                let (place, byte) = (cell / 256, cell % 256);
                if place < offset
                    || place >= offset + affix.len()
                    || affix[place - offset] == byte as u8
                {
                    this.allowing[place][byte] |= bit;
                }
                cell += 1;
            }
            let is_conjunction = !at_end && affix.len() == CONJUNCTION.len();
            let mut length = affix.len() + LETTER_BYTES * if is_conjunction { 3 } else { 2 };
            while length < this.fitting.len() {
                this.fitting[length] |= bit;
                length += 1;
            }
            this.lengths[index] = affix.len();
            index += 1;
        }
        this
    }

    /// The affixes that a word of this length, with these bytes at its edge, can lose.
    #[inline(always)]
    fn found(&self, edge: &[u8; N], word_len: usize) -> u16 {
        let fitting = self.fitting[word_len.min(15)];
        (0..N).fold(fitting, |set, place| {
            set & self.allowing[place][usize::from(edge[place])]
        })
    }

    #[inline(always)]
    fn first_length(&self, set: u16) -> usize {
        self.lengths[set.trailing_zeros() as usize]
    }
}

/// Strips the commonest prefixes and suffixes from a normalised word.
///
/// ```
/// use arabic_text::Light10;
///
/// assert_eq!(Light10::default().stem("والخدمات"), "خدم");
/// assert_eq!(Light10::default().stem("والله"), "والله");
/// assert_eq!(Light10::strict().stem("والله"), "له");
/// ```
#[derive(Clone, Debug)]
pub struct Light10 {
    protected: HashSet<String>,
}

/// Protects the forms of الله, negators and laughter.
impl Default for Light10 {
    fn default() -> Self {
        Self::protecting(lexicon::protected_words(false))
    }
}

impl Light10 {
    /// Protects no word, and so equals Lucene's `ArabicStemmer`.
    pub fn strict() -> Self {
        Self {
            protected: HashSet::default(),
        }
    }

    /// Leaves these words whole, as given and as the default [`Normalizer`] spells them.
    pub fn protecting(words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let normalizer = Normalizer::default();
        let spellings = |word: &str| [word.to_owned(), normalizer.normalize(word).into_owned()];
        Self {
            protected: words
                .into_iter()
                .flat_map(|word| spellings(word.as_ref()))
                .collect(),
        }
    }

    /// The stem of `word`, which is never empty unless the word is.
    pub fn stem<'a>(&self, word: &'a str) -> &'a str {
        if self.protected.contains(word) {
            word
        } else {
            &word[stem_range(word)]
        }
    }
}

/// Where the stem lies in `word`.
#[inline]
pub(crate) fn stem_range(word: &str) -> Range<usize> {
    let word = word.as_bytes();
    let Some(head) = word.first_chunk() else {
        return 0..word.len();
    };
    let start = PREFIXES.first_length(PREFIXES.found(head, word.len()));
    let mut end = word.len();
    let mut untried = u16::MAX;
    // Two rounds run even if there is nothing to strip, and few words need a third.
    for round in 0.. {
        let found = word[..end]
            .last_chunk()
            .map_or(0, |tail| SUFFIXES.found(tail, end - start))
            & untried;
        end -= SUFFIXES.first_length(found);
        untried = !(found ^ found.wrapping_sub(1));
        if round > 0 && found == 0 {
            break;
        }
    }
    start..end
}
