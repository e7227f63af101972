//! The Light10 stemmer of Larkey, Ballesteros and Connell.

use std::ops::Range;

use foldhash::HashSet;

use crate::chars::LETTER_BYTES;
use crate::{Normalizer, Stemmer, lexicon};

/// At most one is removed. The conjunction alone comes last and must leave three letters.
const ARTICLES: [&str; 6] = ["ال", "وال", "بال", "كال", "فال", "لل"];
const CONJUNCTION: &str = "و";
/// Each is tried once, in this order.
const SUFFIXES: [&str; 10] = ["ها", "ان", "ات", "ون", "ين", "يه", "ية", "ه", "ة", "ي"];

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
        Self::protecting(lexicon::protected_words(Stemmer::Light10))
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
    let mut stem = word;
    let article = ARTICLES
        .iter()
        .find_map(|a| stem.strip_prefix(a).filter(|s| has_letters(s, 2)));
    let prefixed = article.or_else(|| stem.strip_prefix(CONJUNCTION).filter(|s| has_letters(s, 3)));
    stem = prefixed.unwrap_or(stem);
    let start = word.len() - stem.len();
    for suffix in SUFFIXES {
        stem = stem
            .strip_suffix(suffix)
            .filter(|s| has_letters(s, 2))
            .unwrap_or(stem);
    }
    start..start + stem.len()
}

#[inline]
fn has_letters(text: &str, count: usize) -> bool {
    text.len() >= count * LETTER_BYTES
}
