//! The part of a model file that all backends over tokens share.

use std::sync::Arc;

use arabic_text::AnalyzerConfig;
use mashair_core::Strings;
use mashair_features::{Ngrams, Vectorizer, Vocabulary};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Reader;
use crate::Result;
use crate::backend::{Arrays, Saved};
use crate::lexicon::Lexicon;

const LEXICON: &str = "lexicon";
const VECTOR_WORDS: &str = "vectors.words";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredReader {
    /// With every word list written out.
    analyzer: AnalyzerConfig,
    lexicon: bool,
}

impl StoredReader {
    pub fn store<'a>(reader: &'a Reader, out: &mut Arrays<'a>) -> Self {
        if let Some(lexicon) = &reader.lexicon {
            out.bytes(LEXICON, lexicon.source().as_bytes());
        }
        Self {
            analyzer: reader.config.frozen(),
            lexicon: reader.lexicon.is_some(),
        }
    }

    pub fn load(self, saved: &Saved) -> Result<Reader> {
        let mut reader = Reader::new(self.analyzer)?;
        if self.lexicon {
            let source = [saved.lexicon_changes, saved.text(LEXICON)?].concat();
            reader.lexicon = Some(Arc::new(Lexicon::new(source, &reader.analyzer)?));
        }
        Ok(reader)
    }
}

/// A backend's own settings, beside those of its tokens and n-grams.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WithTokens<T> {
    reader: StoredReader,
    ngrams: Vec<Ngrams>,
    vectors: Option<VectorSpelling>,
    model: T,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct VectorSpelling {
    aravec: bool,
}

pub(crate) struct LoadedTokens {
    pub reader: Reader,
    pub ngrams: Vectorizer,
    /// The words that have vectors, and whether they are spelled as AraVec's are.
    pub vectors: Option<(Strings, bool)>,
}

impl<T> WithTokens<T> {
    pub fn store<'a>(
        reader: &'a Reader,
        ngrams: &'a Vectorizer,
        vectors: Option<(&'a Strings, bool)>,
        model: T,
        out: &mut Arrays<'a>,
    ) -> Self {
        let blocks = ngrams.blocks().iter().enumerate().map(|(index, block)| {
            out.keys(&format!("ngrams.{index}.keys"), block.keys());
            out.floats(&format!("ngrams.{index}.idf"), block.idf());
            out.strings(&format!("ngrams.{index}.terms"), block.terms());
            block.settings().clone()
        });
        Self {
            ngrams: blocks.collect(),
            vectors: vectors.map(|(words, aravec)| {
                out.strings(VECTOR_WORDS, words);
                VectorSpelling { aravec }
            }),
            reader: StoredReader::store(reader, out),
            model,
        }
    }
}

impl<T: DeserializeOwned> WithTokens<T> {
    pub fn load(saved: &Saved) -> Result<(LoadedTokens, T)> {
        let all: Self = saved.settings()?;
        let block = |(index, settings)| {
            let keys = saved.keys(&format!("ngrams.{index}.keys"))?;
            let idf = saved.floats(&format!("ngrams.{index}.idf"))?;
            let terms = saved.strings(&format!("ngrams.{index}.terms"))?;
            Ok(Vocabulary::from_parts(settings, keys, idf, terms)?)
        };
        let blocks = all.ngrams.into_iter().enumerate().map(block);
        let words = |VectorSpelling { aravec }| saved.strings(VECTOR_WORDS).map(|w| (w, aravec));
        let tokens = LoadedTokens {
            ngrams: Vectorizer::from_blocks(blocks.collect::<Result<_>>()?),
            vectors: all.vectors.map(words).transpose()?,
            reader: all.reader.load(saved)?,
        };
        Ok((tokens, all.model))
    }
}
