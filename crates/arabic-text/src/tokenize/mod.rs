//! Cutting raw text into pieces, before any normalisation, so that spans point into the source.

pub(crate) mod emoji;
mod emoticon;
pub(crate) mod link;
mod markup;
mod tokens;

pub(crate) use self::emoticon::Emoticons;
pub(crate) use self::markup::Markup;
pub(crate) use self::tokens::Entry;
pub use self::tokens::{Clause, ClauseRole, Token, TokenIter, TokenKind, Tokens};
use crate::chars::{Class, LETTER_BYTES, class, first_class};

/// Tweet exports escape these characters as in HTML.
const ENTITIES: [(&str, char); 5] = [
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&quot;", '"'),
    ("&#39;", '\''),
];

/// A stretch of raw text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    /// Space, or a mark with no letter to sit on.
    Gap,
    LineBreak,
    ArabicWord,
    OtherWord,
    Number,
    Emoji,
    /// With its length short of any repeated last character.
    Emoticon(usize),
    Hashtag,
    Mention,
    Link,
    Punctuation(char),
}

impl Piece {
    #[inline]
    pub fn is_pause(self) -> bool {
        const MARKS: [char; 13] = [
            '.', ',', ';', ':', '!', '?', '…', '(', ')', '|', '،', '؛', '؟',
        ];
        match self {
            Self::Punctuation(mark) => MARKS.contains(&mark),
            other => other == Self::LineBreak,
        }
    }
}

/// The piece that starts at `text[at..]`, and its length.
pub(crate) fn piece(text: &str, at: usize, emoticons: &Emoticons) -> (Piece, usize) {
    let rest = &text[at..];
    if rest.starts_with(|c: char| c.is_ascii_alphanumeric())
        && let Some(length) = link::length(rest)
    {
        return (Piece::Link, length);
    }
    if let Some((core, length)) = emoticons.find(text, at) {
        return (Piece::Emoticon(core), length);
    }
    if let Some(length) = emoji::length(rest) {
        return (Piece::Emoji, length);
    }
    let special = match rest.as_bytes().first() {
        Some(b'#') => name_length(&rest[1..]).map(|length| (Piece::Hashtag, 1 + length)),
        Some(b'@') => handle_length(&rest[1..]).map(|length| (Piece::Mention, 1 + length)),
        Some(b'&') => ENTITIES
            .iter()
            .find(|(entity, _)| rest.starts_with(entity))
            .map(|&(entity, c)| (Piece::Punctuation(c), entity.len())),
        _ => None,
    };
    special.unwrap_or_else(|| simple_piece(rest))
}

/// The word, number, gap or punctuation that `text` starts with, and its length.
pub(crate) fn simple_piece(text: &str) -> (Piece, usize) {
    let first = text.chars().next().unwrap_or(' ');
    match class(first) {
        Class::Arabic => (
            Piece::ArabicWord,
            run_length(text, |class| class == Class::Arabic),
        ),
        Class::Phrase => (Piece::ArabicWord, first.len_utf8()),
        Class::Letter => (Piece::OtherWord, other_word_length(text)),
        Class::Digit => number_or_arabizi(text),
        Class::Space if matches!(first, '\n' | '\r' | '\u{2028}' | '\u{2029}') => {
            (Piece::LineBreak, first.len_utf8())
        }
        Class::Other => (Piece::Punctuation(first), first.len_utf8()),
        _ => (Piece::Gap, first.len_utf8()),
    }
}

/// The length of the leading characters that `belongs` accepts, and of what is attached to them.
/// A link ends the run, since people paste one straight after a word.
#[inline]
fn run_length(text: &str, belongs: impl Fn(Class) -> bool) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        let class = class(c);
        !(belongs(class) || class.is_attached())
            || (c == 'h' && at > 0 && link::prefix_length(&text.as_bytes()[at..]).is_some())
    };
    text.char_indices()
        .find(ends)
        .map_or(text.len(), |(at, _)| at)
}

/// Digits are letters in Arabizi (`7elo`, `za3lan`), and an apostrophe joins `don't`.
fn other_word_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += run_length(&text[length..], |class| {
            matches!(class, Class::Letter | Class::Digit)
        });
        match text[length..].strip_prefix(['\'', '’']) {
            Some(rest) if first_class(rest) == Class::Letter => length = text.len() - rest.len(),
            _ => return length,
        }
    }
}

fn number_or_arabizi(text: &str) -> (Piece, usize) {
    let digits = |text| run_length(text, |class| class == Class::Digit);
    let mut length = digits(text);
    let rest = &text[length..];
    if first_class(rest) == Class::Letter && link::prefix_length(rest.as_bytes()).is_none() {
        return (Piece::OtherWord, other_word_length(text));
    }
    while let Some(rest) = text[length..].strip_prefix(['.', ',', '٫', '٬'])
        && first_class(rest) == Class::Digit
    {
        length = text.len() - rest.len() + digits(rest);
    }
    (Piece::Number, length)
}

/// The length of a hashtag's name: letters of any script, digits and underscores.
fn name_length(text: &str) -> Option<usize> {
    let mut length = 0;
    loop {
        length += basic_letters_length(&text[length..]);
        if link::prefix_length(&text.as_bytes()[length..]).is_some() {
            return (length > 0).then_some(length);
        }
        length += run_length(&text[length..], |class| {
            class.is_alphanumeric() || class == Class::Phrase
        });
        if !text[length..].starts_with('_') {
            return (length > 0).then_some(length);
        }
        length += 1;
    }
}

/// A quick start on [`run_length`], which would accept all of these.
fn basic_letters_length(text: &str) -> usize {
    let is_basic = |pair: &&[u8; 2]| matches!(u16::from_be_bytes(**pair), 0xD8A1..=0xD992);
    LETTER_BYTES
        * text
            .as_bytes()
            .as_chunks()
            .0
            .iter()
            .take_while(is_basic)
            .count()
}

/// A Latin handle ends where Latin does, since an Arabic word often follows it with no space.
pub(crate) fn handle_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let ends = |&at: &usize| {
        !(bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_')
            || (bytes[at] == b'h' && link::prefix_length(&bytes[at..]).is_some())
    };
    match (0..bytes.len()).find(ends).unwrap_or(bytes.len()) {
        0 if first_class(text) == Class::Arabic => name_length(text),
        0 => None,
        length => Some(length),
    }
}
