//! Whether a model knows enough of a text to judge it. Saved models depend on this rule.

use arabic_text::{NEGATION_MARK, Token, TokenKind, Tokens};
use mashair_features::{Scratch, Unit, Vectorizer};

/// Known letters that every text starts with, so that one rare word is given a hearing.
const BENEFIT_OF_DOUBT: f32 = 2.0;
/// The rarest known word counts this much, since another language may share it by chance.
const RAREST_WORD: f32 = 0.5;
/// What a word gains with each unit of IDF below the rarest: it counts in full at 12 times as common.
const GAIN_BY_IDF: f32 = 0.2;
/// An unknown word counts at most this much, when all its character n-grams are known.
const UNKNOWN_WORD: f32 = 0.4;
/// Normalising hides the letters of Persian and Urdu, though some Arabs type a few of them.
const FOREIGN_SPELLING: f32 = 0.5;

#[derive(Debug)]
pub(crate) struct Readable {
    /// The least share of a text's letters that must be known.
    pub least: f32,
    rarest_idf: f32,
}

fn has_foreign_letter(written: &str) -> bool {
    // U+0679 to U+06D5 by their two bytes, with no early exit, so that it is vectorised.
    let pairs = written.bytes().zip(written.bytes().skip(1));
    let is_foreign = |(a, b)| (0xD9B9..=0xDB95).contains(&u16::from_be_bytes([a, b]));
    pairs.fold(false, |found, pair| found | is_foreign(pair))
}

/// Whether every letter is from ء to ي, by its two bytes.
fn has_only_basic_letters(word: &str) -> bool {
    let (pairs, odd) = word.as_bytes().as_chunks();
    let is_basic = |&pair| (0xD8A1..=0xD98A).contains(&u16::from_be_bytes(pair));
    odd.is_empty() && pairs.iter().all(is_basic)
}

fn unmarked<'a>(token: &Token<'a>) -> &'a str {
    token.text.strip_prefix(NEGATION_MARK).unwrap_or(token.text)
}

impl Readable {
    pub fn new(least: f32, ngrams: &Vectorizer) -> Self {
        let block = ngrams.block_of(Unit::Word).filter(|_| least > 0.0);
        let idfs = block.into_iter().flat_map(|block| block.idf());
        let rarest_idf = idfs.copied().fold(0.0, f32::max);
        Self { least, rarest_idf }
    }

    pub fn holds(
        &self,
        text: &str,
        tokens: &Tokens,
        ngrams: &Vectorizer,
        scratch: &mut Scratch,
    ) -> bool {
        if self.least == 0.0 {
            return true;
        }
        let is_word =
            |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::HashtagWord);
        let words = || tokens.iter().filter(is_word);
        // Counting the bytes that start a character is quicker, for a word, than `chars`.
        let letters =
            |word: &Token| unmarked(word).bytes().filter(|&b| b as i8 >= -0x40).count() as f32;
        // Arabic has far more forms than any model has seen, and the languages that share its
        // script give themselves away by their letters.
        let is_arabic = !has_foreign_letter(text);
        let is_plain_arabic = |word: &str| is_arabic && has_only_basic_letters(word);
        let (mut all, mut plain) = (0.0, 0.0);
        for word in words() {
            let is_plain = is_plain_arabic(unmarked(&word));
            let count = if is_plain {
                (unmarked(&word).len() / 2) as f32
            } else {
                letters(&word)
            };
            all += count;
            plain += if is_plain && count > 1.0 { count } else { 0.0 };
        }
        let needed = self.least * (BENEFIT_OF_DOUBT + all);
        // Most texts pass with every word taken as the rarest, and need no look-up.
        if BENEFIT_OF_DOUBT + RAREST_WORD * plain >= needed {
            return true;
        }
        let mut known = BENEFIT_OF_DOUBT;
        // Garbled bytes fall apart into single letters.
        for word in words().filter(|word| letters(word) > 1.0) {
            if known >= needed {
                break;
            }
            let share = match ngrams.word_idf(unmarked(&word)) {
                Some(idf) => (RAREST_WORD + GAIN_BY_IDF * (self.rarest_idf - idf)).min(1.0),
                None if is_plain_arabic(unmarked(&word)) => RAREST_WORD,
                None => UNKNOWN_WORD * ngrams.known_chars(unmarked(&word), scratch).powi(2),
            };
            let is_foreign = has_foreign_letter(&text[word.span.clone()]);
            known += letters(&word) * share * if is_foreign { FOREIGN_SPELLING } else { 1.0 };
        }
        known >= needed
    }
}
