//! Detecting prayers and supplications.

use foldhash::HashMap;

use crate::chars::{FEH, WAW};
use crate::{Analyzer, AnalyzerConfig, WordList, lexicon};

/// Detects prayers, blessings and curses, such as جزاك الله خير and حسبي الله.
///
/// A phrase matches whole words in any spelling, in hashtags too, and may follow و or ف.
///
/// ```
/// let prayers = arabic_text::Prayers::default();
/// assert!(prayers.occurs_in("النت مقطوع وحسبيَ اللّه"));
/// assert!(!prayers.occurs_in("والله النت مقطوع"));
/// ```
#[derive(Clone, Debug)]
pub struct Prayers {
    analyzer: Analyzer,
    /// For each first word, the ways that a phrase goes on.
    continuations: HashMap<String, Vec<Vec<String>>>,
}

impl Default for Prayers {
    fn default() -> Self {
        Self::new(lexicon::prayers())
    }
}

impl Prayers {
    /// A detector of these phrases. One with no word in it never matches.
    pub fn new(phrases: impl IntoIterator<Item: AsRef<str>>) -> Self {
        // With no built-in list in use, stored phrases match the same texts in later releases.
        let mut config = AnalyzerConfig::default().keep_stop_words();
        config.emoticons = WordList::empty();
        config.normalize.doubled_words = WordList::empty();
        let analyzer = Analyzer::new(&config).expect("settings with no lists are valid");

        let mut continuations = HashMap::<String, Vec<Vec<String>>>::default();
        for phrase in phrases {
            let tokens = analyzer.tokens(phrase.as_ref());
            let words: Vec<String> = tokens.iter().map(|token| token.text.to_owned()).collect();
            if let Some((first, rest)) = words.split_first() {
                for first in [
                    first.clone(),
                    format!("{WAW}{first}"),
                    format!("{FEH}{first}"),
                ] {
                    continuations.entry(first).or_default().push(rest.to_vec());
                }
            }
        }
        Self {
            analyzer,
            continuations,
        }
    }

    /// The phrases of [`Prayers::default`], to store beside a model.
    pub fn builtin_phrases() -> Vec<String> {
        lexicon::prayers().map(str::to_owned).collect()
    }

    /// Whether one of the phrases occurs in `raw_text`.
    pub fn occurs_in(&self, raw_text: &str) -> bool {
        let tokens = self.analyzer.tokens(raw_text);
        let mut words = tokens.iter().map(|token| token.text);
        while let Some(word) = words.next() {
            let follows = |rest: &Vec<String>| words.clone().take(rest.len()).eq(rest);
            if self
                .continuations
                .get(word)
                .is_some_and(|ways| ways.iter().any(follows))
            {
                return true;
            }
        }
        false
    }
}
