//! Topics' keywords, matched as the polarity lexicon's entries are.

use arabic_text::{Analyzer, Tokens};

use crate::lexicon::Lexicon;
use crate::{Error, Result};

#[derive(Debug)]
pub(super) struct Keywords {
    /// What a saved model keeps.
    pub source: String,
    pub names: Vec<String>,
    lexicon: Lexicon,
    /// For each keyword, its places in `names`.
    topics: Vec<Vec<usize>>,
}

impl Keywords {
    pub fn new(source: &str, analyzer: &Analyzer) -> Result<Self> {
        let mut keywords = Self {
            source: source.to_owned(),
            names: Vec::new(),
            lexicon: Lexicon::default(),
            topics: Vec::new(),
        };
        let (mut topic, mut tokens) = (None, Tokens::default());
        let lines = source.trim_start_matches('\u{feff}').lines().map(str::trim);
        for (line, text) in (1..).zip(lines).filter(|(_, text)| !text.starts_with('#')) {
            let fault = |problem| Error::Keywords { line, problem };
            let heading = text.strip_prefix('[').and_then(|text| text.split_once(']'));
            let (name, entries) = heading
                .or_else(|| text.split_once([':', '=']))
                .unwrap_or(("", text));
            if !name.trim().is_empty() {
                let known = keywords.names.iter().position(|known| known == name.trim());
                topic = known.or(Some(keywords.names.len()));
                keywords
                    .names
                    .extend(known.is_none().then(|| name.trim().to_owned()));
            }
            for entry in entries
                .split([',', '\u{60c}', ';'])
                .map(str::trim)
                .filter(|e| !e.is_empty())
            {
                let topic =
                    topic.ok_or(fault("keywords need a name, as in `price: غالي, رسوم`"))?;
                let bare = entry
                    .strip_prefix("ال")
                    .filter(|rest| rest.chars().count() > 2);
                for entry in bare.into_iter().chain([entry]) {
                    analyzer.analyze(entry, &mut tokens);
                    keywords.add(&tokens, topic).map_err(fault)?;
                }
            }
        }
        if keywords.topics.is_empty() {
            return Err(Error::NoTopics);
        }
        Ok(keywords)
    }

    fn add(&mut self, tokens: &Tokens, topic: usize) -> Result<(), &'static str> {
        let next = u16::try_from(self.topics.len()).or(Err("there are over 65,000 keywords"))?;
        if let Some(number) = self.lexicon.add_keyword(tokens, next)? {
            self.topics.extend((number == next).then(Vec::new));
            self.topics[usize::from(number)].push(topic);
        }
        Ok(())
    }

    /// Each keyword's first token, with a place in `names`.
    pub fn find(&self, tokens: &Tokens) -> Vec<(usize, usize)> {
        let topics = |(at, number): (usize, u16)| {
            self.topics[usize::from(number)]
                .iter()
                .map(move |&topic| (at, topic))
        };
        self.lexicon.keywords(tokens).flat_map(topics).collect()
    }
}
