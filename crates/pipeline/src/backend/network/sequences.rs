//! A network's input.

use mashair_features::{Documents, Scratch, Vectorizer};
use mashair_neural::Sequences;

use crate::featurize::respell;

/// Tokens to bags of embedding rows: first a row for each n-gram, then one for each word vector.
#[derive(Debug)]
pub(super) struct Sequencer {
    pub ngrams: Vectorizer,
    pub pretrained: Option<PretrainedWords>,
    /// Later tokens are past the network's reach.
    pub length: usize,
}

/// The words that have a pretrained row. Their vectors are in the network.
#[derive(Debug)]
pub(super) struct PretrainedWords {
    pub words: mashair_core::Interner,
    pub aravec: bool,
}

impl Sequencer {
    pub fn rows(&self) -> usize {
        let pretrained = self.pretrained.as_ref();
        self.ngrams.width() + pretrained.map_or(0, |known| known.words.words().len())
    }

    /// Adds a text, and returns whether any token has a row.
    pub fn encode<'a>(
        &self,
        tokens: impl Iterator<Item = &'a str> + Clone,
        scratch: &mut Scratch,
        out: &mut Sequences,
    ) -> bool {
        let (first_pretrained, mut known) = (self.ngrams.width() as u32, false);
        self.ngrams
            .visit_positions(tokens.take(self.length), scratch, |token, bag| {
                let pretrained = self.pretrained.as_ref();
                let id = pretrained.and_then(|known| known.words.id(&respell(token, known.aravec)));
                // A pretrained word has that row alone, so that a frozen vector stays what it was.
                match id {
                    Some(id) => out.push_position([(first_pretrained + id, 1.0)]),
                    None => out.push_position(bag.inspect(|_| known = true)),
                }
                known |= id.is_some();
            });
        out.end_text();
        known
    }

    pub fn encode_rows(&self, documents: &Documents, rows: &[usize]) -> Sequences {
        let (mut scratch, mut sequences) = (Scratch::default(), Sequences::new());
        for &row in rows {
            self.encode(documents.tokens(row), &mut scratch, &mut sequences);
        }
        sequences
    }
}
