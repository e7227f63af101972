//! Tokens, and the reusable buffer that holds them.

use std::fmt;
use std::ops::Range;

use crate::config::choices;
use crate::stem::Batch;

choices! {
    /// What a token is.
    pub enum TokenKind {
        /// A word in any script.
        Word,
        /// Digits, with any decimal point and thousands separators.
        Number,
        /// One emoji, flag or joined sequence.
        Emoji,
        /// A face made of characters, such as `:)`.
        Emoticon,
        /// A word from a hashtag, or the whole tag when hashtags are kept.
        HashtagWord,
        /// An `@name`.
        Mention,
        /// A web or e-mail address.
        Link,
        /// A punctuation mark or symbol. A run of the same mark is one token.
        Punctuation,
    }
}

/// One token, borrowed from [`Tokens`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Its text after every step. Never empty, and never holds white space.
    pub text: &'a str,
    /// What it is.
    pub kind: TokenKind,
    /// The bytes of the source text that it came from. Tokens that came from one ligature or one
    /// replaced word share a span.
    pub span: Range<usize>,
}

/// A token whose text is in the buffer.
#[derive(Clone)]
pub(crate) struct Entry {
    pub text: Range<usize>,
    pub span: Range<usize>,
    pub kind: TokenKind,
    /// Whether the stemmer may change it.
    pub stemmable: bool,
    pub negated: bool,
}

/// The tokens of one text. Reuse it from text to text to avoid allocating.
///
/// It is displayed as the tokens with spaces between them.
#[derive(Clone, Default)]
pub struct Tokens {
    /// Holds the text of every token, and bytes that no token uses, such as stripped affixes.
    pub(crate) text: String,
    pub(crate) scratch: String,
    pub(crate) entries: Vec<Entry>,
    pub(crate) batch: Batch,
}

impl Tokens {
    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The token at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Token<'_>> {
        self.entries.get(index).map(|entry| entry.token(&self.text))
    }

    /// The tokens in order.
    #[inline]
    pub fn iter(&self) -> TokenIter<'_> {
        TokenIter {
            text: &self.text,
            entries: self.entries.iter(),
        }
    }

    /// Empties the buffer, and makes room for the usual tokens of a text of this length.
    pub(crate) fn reset(&mut self, source_bytes: usize) {
        self.text.clear();
        self.entries.clear();
        self.text.reserve(source_bytes);
        self.entries.reserve((source_bytes / 8).min(1024));
    }
}

impl Entry {
    #[inline]
    pub(crate) fn new(text: Range<usize>, kind: TokenKind, span: Range<usize>) -> Self {
        Self {
            text,
            span,
            kind,
            stemmable: false,
            negated: false,
        }
    }

    #[inline]
    fn token<'a>(&self, text: &'a str) -> Token<'a> {
        Token {
            text: &text[self.text.clone()],
            kind: self.kind,
            span: self.span.clone(),
        }
    }
}

impl AsRef<str> for Token<'_> {
    fn as_ref(&self) -> &str {
        self.text
    }
}

/// Gives each token's text, since a [`Token`] cannot outlive its buffer.
impl IntoIterator for Tokens {
    type Item = String;
    type IntoIter = std::vec::IntoIter<String>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.iter().map(|token| token.text.to_owned())).into_iter()
    }
}

impl PartialEq for Tokens {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl Eq for Tokens {}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, token) in self.iter().enumerate() {
            if index > 0 {
                f.write_str(" ")?;
            }
            f.write_str(token.text)?;
        }
        Ok(())
    }
}

impl<'a> IntoIterator for &'a Tokens {
    type Item = Token<'a>;
    type IntoIter = TokenIter<'a>;

    fn into_iter(self) -> TokenIter<'a> {
        self.iter()
    }
}

/// The iterator of [`Tokens::iter`].
#[derive(Clone)]
pub struct TokenIter<'a> {
    text: &'a str,
    entries: std::slice::Iter<'a, Entry>,
}

impl<'a> Iterator for TokenIter<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        self.entries.next().map(|entry| entry.token(self.text))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.entries.size_hint()
    }
}

impl DoubleEndedIterator for TokenIter<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.entries.next_back().map(|entry| entry.token(self.text))
    }
}

impl ExactSizeIterator for TokenIter<'_> {}
