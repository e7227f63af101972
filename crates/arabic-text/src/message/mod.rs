//! Reading a text as a customer's message: its clauses, its courtesies and the groups that it names.
//! Saved models depend on these rules.

mod config;
mod outline;
mod phrases;

use std::ops::Range;

pub use self::config::MessageConfig;
use self::phrases::{Phrases, expand};
use crate::lexicon::lines;
use crate::tokenize::Markup;
use crate::{Clause, Error, Normalizer, Tokens};

/// What masking makes of the name of a country, a people, a religion or a sect.
pub const NAME_TOKEN: &str = "NAME";

/// Bytes of the source that the analyzer passes over, and the token that stands for them, if any.
pub(crate) type Edit = (Range<usize>, Option<&'static str>);

#[derive(Clone, Debug)]
pub(crate) struct Messages {
    pub markup: Option<Markup>,
    phrases: Option<Phrases>,
    clauses: bool,
}

impl Messages {
    pub fn new(config: &MessageConfig, normalizer: &Normalizer) -> Result<Self, Error> {
        let markup = config.drop_markup.then(|| {
            let mut spelled = Vec::new();
            for pattern in config.placeholders.entries(config::placeholders()) {
                expand(pattern, |placeholder| spelled.push(placeholder.to_owned()))?;
            }
            Ok(Markup::new(spelled))
        });
        let mut phrases = None;
        for (bit, list, file) in config.clone().phrase_lists() {
            let phrases = phrases.get_or_insert_with(Phrases::new);
            for pattern in list.entries(lines(file)) {
                phrases.add(pattern, bit, normalizer)?;
            }
        }
        Ok(Self {
            markup: markup.transpose()?,
            phrases,
            clauses: config.clauses,
        })
    }

    pub fn reads_phrases(&self) -> bool {
        self.phrases.is_some()
    }

    /// Finds the clauses of `tokens`, whose words must all be there, unstemmed. Gives what a
    /// second reading should change, in order.
    pub fn read(&self, tokens: &mut Tokens) -> Vec<Edit> {
        let Some(phrases) = &self.phrases else {
            return Vec::new();
        };
        let mut clauses: Vec<Clause> = std::mem::take(&mut tokens.clauses);
        let edits = outline::read(phrases, tokens, &mut clauses);
        clauses.retain(|_| self.clauses);
        tokens.clauses = clauses;
        edits
    }
}
