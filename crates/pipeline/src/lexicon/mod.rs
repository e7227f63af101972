//! A polarity lexicon: weighted words and phrases, and the words that change their weight.

mod affixes;
mod changes;
mod matching;
mod score;

use std::fmt::Write;
use std::path::Path;

use arabic_text::lexicon::{self as lists, Polarity};
use arabic_text::{Analyzer, Tokens};
pub use changes::LexiconChanges;
use foldhash::HashMap;
pub(crate) use score::{Reading, SIGNALS};

use crate::{Error, Result};

const BUILT_IN: [&str; 12] = [
    include_str!("../../data/lexicon/modifiers.txt"),
    include_str!("../../data/lexicon/standard.txt"),
    include_str!("../../data/lexicon/prayers.txt"),
    include_str!("../../data/lexicon/services.txt"),
    include_str!("../../data/lexicon/products.txt"),
    include_str!("../../data/lexicon/gulf.txt"),
    include_str!("../../data/lexicon/egyptian.txt"),
    include_str!("../../data/lexicon/levantine.txt"),
    include_str!("../../data/lexicon/sudanese.txt"),
    include_str!("../../data/lexicon/maghrebi.txt"),
    include_str!("../../data/lexicon/latin.txt"),
    include_str!("../../data/lexicon/english.txt"),
];

/// The most words in an entry, which bounds the work of matching at one token.
const LONGEST_PHRASE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Polar(i8),
    /// A topic's keyword, by its number.
    Keyword(u16),
    Negator,
    Intensifier,
    Diminisher,
    Contrast,
    Wish,
}

impl Role {
    fn keyword(self) -> Option<u16> {
        match self {
            Self::Keyword(number) => Some(number),
            _ => None,
        }
    }

    fn of_heading(heading: &str) -> Option<Self> {
        Some(match heading {
            "negator" => Self::Negator,
            "intensifier" => Self::Intensifier,
            "diminisher" => Self::Diminisher,
            "contrast" => Self::Contrast,
            "wish" => Self::Wish,
            weight => Self::Polar(weight.parse().ok()?),
        })
    }
}

/// The start of one or more entries.
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// Set if an entry ends here.
    role: Option<Role>,
    continues: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    /// What a saved model keeps.
    source: String,
    /// By [`matching::path`].
    nodes: HashMap<u64, Node>,
}

/// A line of entries.
struct Line<'a> {
    number: usize,
    heading: &'a str,
    role: Role,
    entries: &'a str,
}

fn lines(source: &str) -> impl Iterator<Item = Result<Line<'_>>> {
    let mut above = None;
    let lines = source.trim_start_matches('\u{feff}').lines().map(str::trim);
    (1..).zip(lines).filter_map(move |(line, entries)| {
        let fault = |problem| Some(Err(Error::Lexicon { line, problem }));
        if entries.is_empty() || entries.starts_with('#') {
            return None;
        }
        if let Some(heading) = entries.strip_prefix('[').and_then(|t| t.strip_suffix(']')) {
            let problem = "a heading is a whole-number weight, negator, intensifier, \
                           diminisher, contrast or wish";
            above = Role::of_heading(heading.trim()).map(|role| (heading, role));
            return above.map_or(fault(problem), |_| None);
        }
        let Some((heading, role)) = above else {
            return fault("entries need a heading such as [+2] above them");
        };
        Some(Ok(Line {
            number: line,
            heading,
            role,
            entries,
        }))
    })
}

impl Lexicon {
    /// The text of a lexicon: the changes, then the user's `file` or else the built-in entries.
    pub fn source_of(file: Option<&Path>, changes: &LexiconChanges) -> Result<String> {
        let rest = file.map_or_else(|| Ok(Self::built_in_source()), changes::last_entry_first)?;
        Ok(changes.source()? + &rest)
    }

    fn built_in_source() -> String {
        let mut source = BUILT_IN.join("\n");
        for (polarity, weight) in [(Polarity::Positive, 2), (Polarity::Negative, -2)] {
            let marks = lists::emoji(polarity).chain(lists::emoticons(polarity));
            let marks: Vec<&str> = marks.filter(|mark| !mark.contains(',')).collect();
            let _ = write!(source, "\n[{weight}]\n{}", marks.join(", "));
        }
        source
    }

    /// Spells the entries as `analyzer` spells texts. Of two with one spelling, the first stays.
    pub fn new(source: String, analyzer: &Analyzer) -> Result<Self> {
        let mut lexicon = Self::default();
        lexicon.nodes.reserve(source.len() / 16);
        let mut tokens = Tokens::default();
        for line in lines(&source) {
            let Line {
                number: line,
                role,
                entries,
                ..
            } = line?;
            for entry in entries.split([',', '\u{60c}']) {
                analyzer.analyze(entry, &mut tokens);
                // What is left of a phrase, once stop words are gone, may mean its opposite.
                if tokens.len() < entry.split_whitespace().count() {
                    continue;
                }
                let added = lexicon.add(&tokens, role);
                added.map_err(|problem| Error::Lexicon { line, problem })?;
            }
        }
        Ok(Self { source, ..lexicon })
    }

    /// Gives the role that the entry then has, which is an earlier one's if it spells the same.
    fn add(&mut self, tokens: &Tokens, role: Role) -> Result<Option<Role>, &'static str> {
        if tokens.len() > LONGEST_PHRASE {
            return Err("an entry has over 12 words; commas separate entries");
        }
        let mut path = None;
        for (index, token) in tokens.iter().enumerate() {
            // A first word is marked only if the entry is wrapped in ما…ش, and must stay
            // apart from the bare verb.
            let word = if index == 0 {
                token.text
            } else {
                matching::word(token.text)
            };
            let next = matching::path(path, word);
            let node = self.nodes.entry(next).or_default();
            if index + 1 == tokens.len() {
                return Ok(Some(*node.role.get_or_insert(role)));
            }
            node.continues = true;
            path = Some(next);
        }
        Ok(None)
    }

    /// Gives the keyword's number: `next`, or that of an earlier one that spells the same.
    pub fn add_keyword(&mut self, tokens: &Tokens, next: u16) -> Result<Option<u16>, &'static str> {
        Ok(self
            .add(tokens, Role::Keyword(next))?
            .and_then(Role::keyword))
    }

    /// Each keyword's first token and its number. The longest phrase wins.
    pub fn keywords(&self, tokens: &Tokens) -> impl Iterator<Item = (usize, u16)> {
        let mut next = 0;
        (0..tokens.len()).filter_map(move |at| {
            let found = (at >= next).then(|| self.find(tokens, at))??;
            next = at + found.length;
            Some((at, found.role.keyword()?))
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }
}
