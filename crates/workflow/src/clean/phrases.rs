//! Finding a user's names, places and keywords in texts, however they are spelled.

use std::ops::Range;

use arabic_text::{Analyzer, AnalyzerConfig, Handling, Tokens};
use foldhash::HashMap;
use mashair_corpus::internal::quote;

use crate::{Error, Result};

/// An analyzer that drops no words, with mentions and links as tokens.
pub(super) fn analyzer(hashtags: Handling) -> Analyzer {
    let mut config = AnalyzerConfig::default().keep_stop_words();
    config.kinds.mentions = Handling::Keep;
    config.kinds.links = Handling::Keep;
    config.kinds.hashtags = hashtags;
    Analyzer::new(&config).expect("these settings are valid")
}

/// Sequences of whole tokens, each with a number.
#[derive(Default)]
pub(super) struct Phrases {
    numbers: HashMap<String, usize>,
    /// For each first token, the lengths of the phrases that start with it, longest first.
    lengths: HashMap<String, Vec<usize>>,
}

impl Phrases {
    pub(super) fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Adds `phrase`, and returns the number that it had if it was there already.
    pub(super) fn insert(
        &mut self,
        analyzer: &Analyzer,
        phrase: &str,
        number: usize,
    ) -> Result<Option<usize>> {
        let tokens = analyzer.tokens(phrase);
        let no_word = || {
            Error::InvalidOption(format!(
                "the list entry {} has no word in it",
                quote(phrase)
            ))
        };
        let first = tokens.get(0).ok_or_else(no_word)?;
        let lengths = self.lengths.entry(first.text.to_owned()).or_default();
        if let Err(position) = lengths.binary_search_by(|length| tokens.len().cmp(length)) {
            lengths.insert(position, tokens.len());
        }
        Ok(self.numbers.insert(tokens.to_string(), number))
    }

    /// The number and the source bytes of the longest phrase that starts at each token.
    pub(super) fn find<'a>(
        &'a self,
        tokens: &'a Tokens,
    ) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
        let mut joined = String::new();
        tokens.iter().enumerate().filter_map(move |(start, first)| {
            self.lengths.get(first.text)?.iter().find_map(|&length| {
                let last = tokens.get(start + length - 1)?;
                joined.clear();
                for token in (start..start + length).filter_map(|index| tokens.get(index)) {
                    joined.extend([token.text, " "]);
                }
                Some((
                    *self.numbers.get(joined.trim_end())?,
                    first.span.start..last.span.end,
                ))
            })
        })
    }
}
