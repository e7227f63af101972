//! The companies that a text is about.

use arabic_text::{Handling, Tokens};
use mashair_core::terminal::quote;

use super::CleanOptions;
use super::phrases::Phrases;
use crate::{Error, Result};

pub(super) struct Companies<'a> {
    names: Vec<&'a str>,
    /// Plain keywords, which also match inside a hashtag.
    words: Phrases,
    /// Whole mentions and hashtags, since #زين is a company and زين is also "good".
    tags: Phrases,
}

impl<'a> Companies<'a> {
    pub(super) fn new(options: &'a CleanOptions) -> Result<Self> {
        let names: Vec<&str> = options.companies.keys().map(String::as_str).collect();
        let (mut words, mut tags) = (Phrases::new(Handling::Split), Phrases::new(Handling::Keep));
        let is_tag = |keyword: &str| keyword.starts_with(['@', '#']);
        for (company, keyword) in options.company_keywords() {
            let phrases = if is_tag(keyword) {
                &mut tags
            } else {
                &mut words
            };
            let owner = phrases.insert(keyword, company)?;
            if owner != company {
                let [keyword, first, second] = [keyword, names[owner], names[company]].map(quote);
                let problem = format!("{keyword} stands for both {first} and {second}");
                return Err(Error::InvalidOption(problem));
            }
        }
        // These forms come last, so that they give way to another company's own keyword.
        for (company, keyword) in options.company_keywords().filter(|(_, word)| !is_tag(word)) {
            words.insert_short_with_prefixes(keyword, company);
            words.insert(&keyword.replace(' ', ""), company)?;
            if keyword.is_ascii() {
                words.insert(&format!("@{}", keyword.replace(' ', "_")), company)?;
            }
        }
        Ok(Self { names, words, tags })
    }

    /// The company that `text` names. Several are joined by ` + `, and none is an empty string.
    pub(super) fn of(&self, text: &str, tokens: &mut Tokens) -> String {
        let mut found = Vec::new();
        for phrases in [&self.words, &self.tags] {
            found.extend(
                phrases
                    .find(text, tokens)
                    .map(|(company, _)| self.names[company]),
            );
        }
        found.sort_unstable();
        found.dedup();
        found.join(" + ")
    }
}
