//! Every word list of an analyzer in one table, so that a token costs one look-up.

use foldhash::HashMap;

use super::{NEGATIVE_TOKEN, POSITIVE_TOKEN};
use crate::lexicon::{self, Polarity};
use crate::{AnalyzerConfig, Error, Normalizer, Stemmer};

/// What the lists say about one token.
#[derive(Clone, Debug, Default)]
pub(super) struct Roles {
    pub stop: bool,
    /// The spellings in which it is a name, and so no stop word.
    pub names: Vec<String>,
    pub protected: bool,
    pub negator: bool,
    pub ends_scope: bool,
    pub negation_lookalike: bool,
    pub polarity: Option<&'static str>,
    /// Normalised words with spaces between them.
    pub replacement: Option<String>,
}

pub(super) static NO_ROLES: Roles = Roles {
    stop: false,
    names: Vec::new(),
    protected: false,
    negator: false,
    ends_scope: false,
    negation_lookalike: false,
    polarity: None,
    replacement: None,
};

const FILTER_BITS: u32 = 14;

/// A cheap hash of a token's length and its first, middle and last letters.
#[inline]
fn filter_slot(token: &[u8]) -> usize {
    let (Some(&[a, b]), Some(&[c, d])) = (token.first_chunk(), token.last_chunk()) else {
        return 0;
    };
    let middle = token[((token.len() - 1) / 2) | 1];
    let key = u64::from_le_bytes([a, b, c, d, middle, token.len() as u8, 0, 0]);
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)) as usize
}

#[derive(Clone, Debug)]
pub(super) struct Vocabulary {
    /// Set for every listed token, so that most others are turned away without a look-up.
    filter: Box<[bool; 1 << FILTER_BITS]>,
    roles: HashMap<Box<str>, Roles>,
    /// Whether some token is replaced, in which case dropped kinds must be looked up too.
    pub replaces: bool,
}

impl Vocabulary {
    pub(super) fn new(config: &AnalyzerConfig, normalizer: &Normalizer) -> Result<Self, Error> {
        let emoticons = config.emoticons.entries(lexicon::all_emoticons()).collect();
        let mut builder = Builder {
            normalizer,
            emoticons,
            roles: HashMap::default(),
        };
        builder.add("stop_words", config.stop_words.entries(), |r| r.stop = true)?;
        for name in config.stop_words.kept_names() {
            builder
                .entry("stop_words.names", name)?
                .names
                .push(name.to_owned());
        }
        if config.stemmer != Stemmer::None {
            let words = config
                .protected_words
                .entries(lexicon::protected_words(config.stemmer == Stemmer::Khoja));
            builder.add("protected_words", words, |r| r.protected = true)?;
        }
        let negation = &config.negation;
        if negation.mark {
            let words = negation.negators.entries(lexicon::negators());
            builder.add("negation.negators", words, |r| r.negator = true)?;
            let words = negation.scope_enders.entries(lexicon::scope_enders());
            builder.add("negation.scope_enders", words, |r| r.ends_scope = true)?;
            let words = negation.lookalikes.entries(lexicon::negation_lookalikes());
            builder.add("negation.lookalikes", words, |r| {
                r.negation_lookalike = true
            })?;
        }
        let polarity = &config.polarity;
        if polarity.replace {
            let words = polarity
                .positive
                .entries(lexicon::polar(Polarity::Positive));
            builder.add("polarity.positive", words, |r| {
                r.polarity = Some(POSITIVE_TOKEN)
            })?;
            let words = polarity
                .negative
                .entries(lexicon::polar(Polarity::Negative));
            builder.add("polarity.negative", words, |r| {
                r.polarity = Some(NEGATIVE_TOKEN)
            })?;
        }
        for (entry, replacement) in &config.replacements {
            builder.add_replacement(entry, replacement)?;
        }
        let replaces = polarity.replace || !config.replacements.is_empty();
        let mut filter = Box::new([false; 1 << FILTER_BITS]);
        for token in builder.roles.keys() {
            filter[filter_slot(token.as_bytes())] = true;
        }
        Ok(Self {
            filter,
            roles: builder.roles,
            replaces,
        })
    }

    #[inline(always)]
    pub(super) fn roles(&self, token: &str) -> &Roles {
        if !self.filter[filter_slot(token.as_bytes())] {
            return &NO_ROLES;
        }
        self.roles.get(token).unwrap_or(&NO_ROLES)
    }
}

struct Builder<'a> {
    normalizer: &'a Normalizer,
    emoticons: foldhash::HashSet<&'a str>,
    roles: HashMap<Box<str>, Roles>,
}

impl Builder<'_> {
    /// The roles of the token that `entry` would be in a text.
    fn entry(&mut self, list: &'static str, entry: &str) -> Result<&mut Roles, Error> {
        let normal = match self.emoticons.contains(entry) {
            true => entry.into(),
            false => self.normalizer.normalize(entry),
        };
        let token = normal.trim();
        if token.contains(char::is_whitespace) {
            return Err(Error::SeveralWords {
                list,
                entry: entry.to_owned(),
            });
        }
        Ok(self.roles.entry(token.into()).or_default())
    }

    fn add<'w>(
        &mut self,
        list: &'static str,
        mut entries: impl Iterator<Item = &'w str>,
        assign: impl Fn(&mut Roles),
    ) -> Result<(), Error> {
        entries.try_for_each(|entry| self.entry(list, entry).map(&assign))
    }

    fn add_replacement(&mut self, entry: &str, replacement: &str) -> Result<(), Error> {
        let normal = self.normalizer.normalize(replacement);
        let words = normal.split_whitespace().collect::<Vec<_>>().join(" ");
        let roles = self.entry("replacements", entry.trim())?;
        if roles.replacement.get_or_insert_with(|| words.clone()) != &words {
            return Err(Error::ConflictingReplacements {
                entry: entry.to_owned(),
            });
        }
        Ok(())
    }
}
