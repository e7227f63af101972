//! Finding a user's names, places and keywords in texts, however they are spelled.

use std::ops::Range;

use arabic_text::spelling::trim;
use arabic_text::{Analyzer, AnalyzerConfig, Handling, Tokens, is_arabic_letter};
use foldhash::HashMap;
use mashair_core::terminal::quote;

use crate::{Error, Result};

/// A shorter name with a letter before it is too often another word: عيد and بعيد.
const LETTERS_FOR_PREFIXES: usize = 4;

/// An analyzer that drops no words but placeholders, with mentions and links as tokens.
pub(super) fn analyzer(hashtags: Handling) -> Analyzer {
    let mut config = AnalyzerConfig::default().keep_stop_words();
    config.kinds.mentions = Handling::Keep;
    config.kinds.links = Handling::Keep;
    config.message.drop_markup = true;
    config.kinds.hashtags = hashtags;
    Analyzer::new(&config).expect("these settings are valid")
}

/// `phrase` after و, ب, ل, ف and their pairs.
fn with_prefixes(phrase: &str) -> impl Iterator<Item = String> {
    let prefixes = ["و", "ف", "ب", "ل", "وب", "ول"].into_iter();
    prefixes.map(move |prefix| match phrase.strip_prefix("ال") {
        Some(rest) if prefix.ends_with('ل') => format!("{prefix}ل{rest}"),
        _ => format!("{prefix}{phrase}"),
    })
}

/// Sequences of whole tokens, each with a number.
pub(super) struct Phrases {
    analyzer: Analyzer,
    numbers: HashMap<String, usize>,
    /// For each first token, the lengths of the phrases that start with it, longest first.
    lengths: HashMap<String, Vec<usize>>,
}

impl Phrases {
    pub(super) fn new(hashtags: Handling) -> Self {
        Self {
            analyzer: analyzer(hashtags),
            numbers: HashMap::default(),
            lengths: HashMap::default(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Adds `phrase` unless it is there already, and returns the number that it has.
    pub(super) fn insert(&mut self, phrase: &str, number: usize) -> Result<usize> {
        self.add(phrase, number).ok_or_else(|| {
            Error::InvalidOption(format!(
                "the list entry {} has no word in it",
                quote(phrase)
            ))
        })
    }

    /// Adds `phrase` as it is written after a conjunction or a preposition, if it is long enough.
    pub(super) fn insert_with_prefixes(&mut self, phrase: &str, number: usize) {
        if trim(phrase).chars().count() >= LETTERS_FOR_PREFIXES {
            self.insert_short_with_prefixes(phrase, number);
        }
    }

    /// The same, whatever its length.
    pub(super) fn insert_short_with_prefixes(&mut self, phrase: &str, number: usize) {
        if trim(phrase).starts_with(is_arabic_letter) {
            with_prefixes(trim(phrase)).for_each(|form| _ = self.add(&form, number));
        }
    }

    fn add(&mut self, phrase: &str, number: usize) -> Option<usize> {
        let tokens = self.analyzer.tokens(phrase);
        let lengths = self
            .lengths
            .entry(tokens.get(0)?.text.to_owned())
            .or_default();
        if let Err(position) = lengths.binary_search_by(|length| tokens.len().cmp(length)) {
            lengths.insert(position, tokens.len());
        }
        Some(*self.numbers.entry(tokens.to_string()).or_insert(number))
    }

    /// The number and the bytes of the longest phrase that starts at each token of `text`.
    pub(super) fn find<'a>(
        &'a self,
        text: &str,
        tokens: &'a mut Tokens,
    ) -> impl Iterator<Item = (usize, Range<usize>)> + use<'a> {
        self.analyzer
            .analyze(if self.is_empty() { "" } else { text }, tokens);
        let (tokens, mut joined) = (&*tokens, String::new());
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
