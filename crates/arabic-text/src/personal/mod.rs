//! Personal data in a text, and placeholders to stand for it.
//!
//! ```
//! use arabic_text::personal::mask;
//!
//! let text = "@care دفعت 350 ريال، كلموني على ٠٥٠ ١٢٣ ٤٥٦٧";
//! assert_eq!(mask(text), "[مستخدم] دفعت 350 ريال، كلموني على [هاتف]");
//! ```
//!
//! People's names have no shape to be found by, so they stay unless the caller finds them.

mod iban;
mod numbers;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use crate::tokenize::{handle_length, link};

/// One for each [`Kind`], in its order.
const PLACEHOLDERS: &str = include_str!("../../data/placeholders.txt");

/// A kind of personal data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Kind {
    /// A phone number, or another number of 8 to 12 digits that is no price or date.
    Phone,
    /// An e-mail address.
    Email,
    /// An `@name`.
    Handle,
    /// A web address, which may lead to a person or hold a number.
    Link,
    /// An IBAN, or another number of 13 digits or more.
    Account,
    /// The number of a payment card.
    Card,
    /// A person's name. [`find`] never gives one.
    Name,
}

impl Kind {
    /// What stands for it in a masked text, such as `[هاتف]`.
    pub fn placeholder(self) -> &'static str {
        PLACEHOLDERS.lines().nth(self as usize).unwrap_or_default()
    }
}

/// One piece of personal data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// What it is.
    pub kind: Kind,
}

/// `text` with a placeholder for each piece of personal data.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, &find(text))
}

/// The personal data in `text`, in order and without overlaps.
pub fn find(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let bytes = text.as_bytes();
    let mut at = 0;
    let may_start = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'@';
    while let Some(gap) = bytes[at..].iter().position(may_start) {
        at += gap;
        let is_in_word = at > 0 && bytes[at - 1].is_ascii_alphanumeric();
        let (kind, length) = starting(&text[at..], is_in_word).unzip();
        let span = at..at + length.unwrap_or(1);
        at = span.end;
        pieces.extend(kind.map(|kind| Piece { span, kind }));
    }
    numbers::find(text, &mut pieces);
    merge(&mut pieces);
    pieces
}

/// The address, handle or IBAN that `text` starts with, and its length.
fn starting(text: &str, is_in_word: bool) -> Option<(Kind, usize)> {
    if let Some(name) = text.strip_prefix('@') {
        // Instagram's names have dots in them.
        let mut length = 1 + handle_length(name)?;
        while let [b'.', b'a'..=b'z' | b'0'..=b'9' | b'_', ..] = text.as_bytes()[length..]
            && let Some(more) = handle_length(&text[length + 1..])
        {
            length += 1 + more;
        }
        return Some((Kind::Handle, length));
    }
    if is_in_word && link::prefix_length(text.as_bytes()).is_none() {
        return None;
    }
    let Some(length) = link::length(text) else {
        return Some((Kind::Account, iban::length(text)?));
    };
    let host = text[..length].split('/').next()?;
    let kind = if host.contains('@') {
        Kind::Email
    } else {
        Kind::Link
    };
    Some((kind, length))
}

/// Sorts `pieces`, and joins each that starts inside another to that one.
pub fn merge(pieces: &mut Vec<Piece>) {
    pieces.sort_by_key(|piece| (piece.span.start, Reverse(piece.span.end)));
    pieces.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
}

/// `text` with a placeholder for each of `pieces`, which are as [`merge`] leaves them.
pub fn replace<'a>(text: &'a str, pieces: &[Piece]) -> Cow<'a, str> {
    if pieces.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut end) = (String::with_capacity(text.len()), 0);
    for Piece { span, kind } in pieces {
        masked.extend([text.get(end..span.start).unwrap_or(""), kind.placeholder()]);
        end = end.max(span.end);
    }
    Cow::Owned(masked + text.get(end..).unwrap_or(""))
}
