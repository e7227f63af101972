//! Merging the many spellings of a word into one.

mod config;
mod fold;
mod plain;
mod stretch;

use std::borrow::Cow;

use foldhash::HashSet;

pub use self::config::{Hamza, NormalizerConfig, Stretch, TehMarbuta, Yeh};
use self::plain::PlainLetters;
use crate::chars::{
    ALEF, ALEF_MAKSURA, Class, HAMZA, HEH, LETTER_BYTES, TEH_MARBUTA, YEH, class, first_class,
};
use crate::lexicon;
use crate::tokenize::{emoji, link};

const ARTICLE: &str = "ال";

/// Rewrites text so that the spellings of a word become one.
///
/// Spaces, punctuation and links that start with a scheme or `www.` stay. Emoji lose skin tones,
/// gender signs and variation selectors.
///
/// ```
/// let normalizer = arabic_text::Normalizer::default();
/// assert_eq!(normalizer.normalize("أَهْلاً، ﺧﺪﻣﺔ راااائعة!"), "اهلا، خدمه رائعه!");
/// ```
#[derive(Clone, Debug)]
pub struct Normalizer {
    config: NormalizerConfig,
    plain: PlainLetters,
    doubled: HashSet<String>,
    /// Whether some step changes words that have no stretched letter.
    shapes_every_word: bool,
}

impl Default for Normalizer {
    fn default() -> Self {
        Self::new(&NormalizerConfig::default())
    }
}

impl Normalizer {
    /// A normaliser that takes these steps.
    pub fn new(config: &NormalizerConfig) -> Self {
        let mut scratch = String::new();
        let doubled = config
            .doubled_words
            .entries(lexicon::doubled_words())
            .map(|word| {
                let mut folded = String::new();
                config.fold(word, &mut folded, &mut scratch);
                folded
            });
        Self {
            doubled: doubled.collect(),
            plain: PlainLetters::new(config),
            shapes_every_word: config.stretch == Stretch::Single
                || config.yeh == Yeh::FinalDotless
                || config.teh_marbuta == TehMarbuta::FinalHeh
                || config.hamza == Hamza::Seat
                || config.strip_article,
            config: config.clone(),
        }
    }

    pub(crate) fn shapes_every_word(&self) -> bool {
        self.shapes_every_word
    }

    pub(crate) fn config(&self) -> &NormalizerConfig {
        &self.config
    }

    /// The normal form of `text`, borrowed if that is `text` itself.
    pub fn normalize<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut out = String::with_capacity(text.len());
        let mut scratch = String::new();
        let mut rest = text;
        while !rest.is_empty() {
            let length = if rest.starts_with(' ') {
                out.push(' ');
                1
            } else if let Some(length) = self.push_plain(rest, &mut out, &mut scratch) {
                length
            } else {
                self.push_other(rest, &mut out, &mut scratch)
            };
            rest = &rest[length..];
        }
        if out == text {
            Cow::Borrowed(text)
        } else {
            Cow::Owned(out)
        }
    }

    /// Appends the link or emoji that `text` starts with, which the steps would break, or else the
    /// normal form of the text up to one, or up to the next word. Returns the length read.
    fn push_other(&self, text: &str, out: &mut String, scratch: &mut String) -> usize {
        let link =
            |text: &str| link::prefix_length(text.as_bytes()).and_then(|_| link::length(text));
        if let Some(length) = link(text) {
            out.push_str(&text[..length]);
            return length;
        }
        if let Some(length) = emoji::length(text) {
            if self.config.remove_invisible {
                emoji::push_plain(&text[..length], out);
            } else {
                out.push_str(&text[..length]);
            }
            return length;
        }
        let ends = |&(at, c): &(usize, char)| {
            let starts_word = text.as_bytes()[at - 1].is_ascii() && class(c) == Class::Arabic;
            c == ' '
                || starts_word
                || link(&text[at..])
                    .or_else(|| emoji::length(&text[at..]))
                    .is_some()
        };
        let length = text
            .char_indices()
            .skip(1)
            .find(ends)
            .map_or(text.len(), |(at, _)| at);
        self.push(&text[..length], out, scratch);
        length
    }

    /// The fast path: if `text` starts with a word of everyday Arabic letters, appends its normal
    /// form and returns the length that it had.
    #[inline]
    pub(crate) fn push_plain(
        &self,
        text: &str,
        out: &mut String,
        scratch: &mut String,
    ) -> Option<usize> {
        let start = out.len();
        let (length, may_be_stretched) = self.plain.fold(text, out);
        let rest = &text[length..];
        let ends_here = rest.starts_with(' ') || {
            let next = first_class(rest);
            next != Class::Arabic && !next.is_attached()
        };
        if !ends_here || out.len() == start {
            out.truncate(start);
            return None;
        }
        if may_be_stretched || self.shapes_every_word {
            self.shape(out, start, scratch);
        }
        Some(length)
    }

    /// The general path: appends the normal form of text that holds no link or emoji.
    pub(crate) fn push(&self, text: &str, out: &mut String, scratch: &mut String) {
        let start = out.len();
        self.config.fold(text, out, scratch);
        // No step changes a lone ASCII character, and most punctuation is one.
        if out.len() > start + 1 {
            self.shape(out, start, scratch);
        }
    }

    /// Runs the steps that work a word at a time on `out[start..]`.
    fn shape(&self, out: &mut String, start: usize, scratch: &mut String) {
        scratch.clear();
        scratch.push_str(&out[start..]);
        out.truncate(start);
        let mut rest = scratch.as_str();
        while !rest.is_empty() {
            let script = first_class(rest);
            let length = rest.find(|c| class(c) != script && !class(c).is_attached());
            let (run, after) =
                rest.split_at(length.unwrap_or(rest.len()).max(rest.ceil_char_boundary(1)));
            match script {
                Class::Arabic | Class::Letter => self.shape_word(run, out),
                _ => out.push_str(run),
            }
            rest = after;
        }
    }

    fn shape_word(&self, word: &str, out: &mut String) {
        let config = &self.config;
        let start = out.len();
        match config.stretch {
            Stretch::Keep => out.push_str(word),
            Stretch::Collapse => stretch::collapse(word, &self.doubled, out),
            Stretch::Single => stretch::single(word, out),
        }
        let mut replace_last = |from: char, to: char| {
            if out.ends_with(from) {
                out.pop();
                out.push(to);
            }
        };
        if config.yeh == Yeh::FinalDotless {
            replace_last(YEH, ALEF_MAKSURA);
        }
        if config.teh_marbuta == TehMarbuta::FinalHeh {
            replace_last(TEH_MARBUTA, HEH);
        }
        if config.hamza == Hamza::Seat && out[start..].starts_with(HAMZA) {
            out.replace_range(start..start + LETTER_BYTES, ALEF.encode_utf8(&mut [0; 4]));
        }
        if config.strip_article
            && let Some(rest) = out[start..].strip_prefix(ARTICLE)
            && rest.len() >= 2 * LETTER_BYTES
        {
            out.replace_range(start..start + ARTICLE.len(), "");
        }
    }
}
