//! Which personal data to mask in a text.

use arabic_text::personal::{self, Piece};
use arabic_text::{Handling, Tokens};
use foldhash::HashSet;

use super::phrases::Phrases;
use super::{CleanOptions, PersonalData};
use crate::Result;

/// The preposition that is normalised to the same letters as the name علي.
const ON: &str = "على";
const KINDS: [PersonalData; 7] = {
    use PersonalData::*;
    [Phone, Email, Handle, Link, Account, Card, Name]
};

pub(super) struct Masking {
    pub(super) kinds: Vec<PersonalData>,
    names: Phrases,
    /// The companies' own handles, in lower case and without the `@`.
    public_handles: HashSet<String>,
}

impl Masking {
    pub(super) fn new(options: &CleanOptions) -> Result<Self> {
        let mut names = Phrases::new(Handling::Split);
        for name in &options.names {
            names.insert(name, 0)?;
            names.insert_with_prefixes(name, 0);
        }
        let in_use = |kind: &PersonalData| {
            !options.unmasked.contains(kind) && (*kind != PersonalData::Name || !names.is_empty())
        };
        let handle = |(_, keyword): (_, &str)| keyword.trim_start_matches('@').to_lowercase();
        Ok(Self {
            kinds: KINDS.into_iter().filter(in_use).collect(),
            public_handles: options.company_keywords().map(handle).collect(),
            names,
        })
    }

    /// The pieces of `text` to mask.
    pub(super) fn pieces(&self, text: &str, tokens: &mut Tokens) -> Vec<Piece> {
        let mut pieces = personal::find(text);
        let names = self.names.find(text, tokens).map(|(_, span)| span);
        pieces.extend(
            names
                .filter(|span| &text[span.clone()] != ON)
                .map(|span| Piece {
                    span,
                    kind: PersonalData::Name,
                }),
        );
        pieces.retain(|Piece { span, kind }| {
            let is_public = || {
                self.public_handles
                    .contains(&text[span.clone()][1..].to_lowercase())
            };
            self.kinds.contains(kind) && !(*kind == PersonalData::Handle && is_public())
        });
        personal::merge(&mut pieces);
        pieces
    }
}
