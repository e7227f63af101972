//! Tokens, and the reusable buffer that holds them.

use std::fmt;
use std::ops::Range;

use crate::settings::choices;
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
    /// Its number from 0, counting removed stop words too, as a phrase search needs.
    pub position: usize,
}

/// What a clause does in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClauseRole {
    /// It says something.
    Statement,
    /// It asks for information or a service.
    Question,
    /// It comes before a contrast, or is granted in passing, so the rest is the conclusion.
    Conceded,
    /// A salutation, a polite request or a closing formula.
    Greeting,
    /// A blessing, or thanks for nothing in particular.
    Courtesy,
}

impl ClauseRole {
    /// Whether it is a greeting, a blessing or a sign-off.
    pub fn is_courtesy(self) -> bool {
        matches!(self, Self::Greeting | Self::Courtesy)
    }
}

/// A stretch of a message between pauses, contrasts and courtesies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clause {
    /// Its bytes in the source text.
    pub span: Range<usize>,
    /// What it does.
    pub role: ClauseRole,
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
    /// Whether punctuation, a line break or an emoji comes before it, kept or not.
    pub after_pause: bool,
    pub position: u32,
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
    pub(crate) clauses: Vec<Clause>,
    /// Where they are in the source, kept or not.
    pub(crate) question_marks: Vec<usize>,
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

    /// The text's clauses in order, if [`MessageConfig::clauses`](crate::MessageConfig) is on.
    ///
    /// ```
    /// use arabic_text::{Analyzer, AnalyzerConfig, ClauseRole::*, MessageConfig};
    ///
    /// let config = AnalyzerConfig { message: MessageConfig::all(), ..Default::default() };
    /// let tokens = Analyzer::new(&config)?.tokens("صباح الخير الأكل حلو بس الخدمة زفت وشكرا");
    /// let roles: Vec<_> = tokens.clauses().iter().map(|clause| clause.role).collect();
    /// assert_eq!(roles, [Greeting, Conceded, Statement, Courtesy]);
    /// # Ok::<(), arabic_text::Error>(())
    /// ```
    pub fn clauses(&self) -> &[Clause] {
        &self.clauses
    }

    /// The numbers of the tokens that start within these bytes of the source.
    pub fn within(&self, span: &Range<usize>) -> Range<usize> {
        let first_from = |byte| self.entries.partition_point(|e| e.span.start < byte);
        first_from(span.start)..first_from(span.end)
    }

    /// Empties the buffer of tokens, and makes room for the usual tokens of a text of this length.
    pub(crate) fn reset(&mut self, source_bytes: usize) {
        self.text.clear();
        self.entries.clear();
        self.question_marks.clear();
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
            after_pause: false,
            position: 0,
        }
    }

    #[inline]
    fn token<'a>(&self, text: &'a str) -> Token<'a> {
        Token {
            text: &text[self.text.clone()],
            kind: self.kind,
            span: self.span.clone(),
            position: self.position as usize,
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
