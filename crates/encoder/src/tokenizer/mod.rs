//! Text to token ids, as transformers does it.

mod sentencepiece;
mod settings;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use settings::Settings;
use tokenizers::models::unigram::Unigram;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::replace::ReplacePattern;
use tokenizers::normalizers::{Precompiled, Replace, Sequence};
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::pre_tokenizers::metaspace::{Metaspace, PrependScheme};
use tokenizers::pre_tokenizers::whitespace::WhitespaceSplit;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{
    DecoderWrapper, ModelWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper,
};

use crate::checkpoint::json_file;
use crate::config::{CONFIG, Config};
use crate::{Error, Family, Files, Result};

const SAVED: &str = "tokenizer.json";
pub(crate) const WORD_PIECES: &str = "vocab.txt";
const SENTENCEPIECE: &str = "sentencepiece.bpe.model";
/// The files that may hold the vocabulary, the best first.
pub(crate) const FILES: &[&str] = &[SAVED, WORD_PIECES, SENTENCEPIECE];

pub(crate) const SETTINGS: &str = "tokenizer_config.json";
const SPECIAL_TOKENS: &str = "special_tokens_map.json";
const ADDED_TOKENS: &str = "added_tokens.json";
/// Each of these may be missing.
pub(crate) const SETTINGS_FILES: &[&str] = &[SETTINGS, SPECIAL_TOKENS, ADDED_TOKENS];

/// Arabic's vowel signs, the stroke that stretches a word, and the marks of writing direction.
const MARKS: &str = "[\u{64b}-\u{652}\u{670}\u{640}\u{200e}\u{200f}]";

/// A checkpoint's tokenizer.
#[derive(Debug)]
pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// The ids that open and close a text.
    ends: [u32; 2],
    /// The most ids that the model reads at once.
    length: usize,
    vocabulary: usize,
    named: [(&'static str, String); 5],
}

/// `tokenizer.json`. The library's own reader copies the vocabulary three times to find its type,
/// which for XLM-R takes longer than loading the weights.
#[derive(Default, Deserialize)]
struct Saved<'a> {
    #[serde(default)]
    added_tokens: Vec<Value>,
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: Option<PreTokenizerWrapper>,
    post_processor: Option<PostProcessorWrapper>,
    decoder: Option<DecoderWrapper>,
    #[serde(borrow)]
    model: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct SavedUnigram {
    vocab: Vec<(String, f64)>,
    unk_id: Option<usize>,
    #[serde(default)]
    byte_fallback: bool,
}

type Attempt<T> = tokenizers::Result<T>;

/// The library trusts its files. It panics on a damaged map of characters or template, among others,
/// and may do so only at the first text that needs the damaged part.
fn guarded<T>(work: impl FnOnce() -> Attempt<T>) -> Attempt<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("one of its tables is broken".into()))
}

impl Tokenizer {
    pub(crate) fn new(files: &Files, config: &Config) -> Result<Self> {
        let settings = Settings::read(files)?;
        let mut found = FILES
            .iter()
            .filter_map(|&name| Some((name, files.get(name)?)));
        let (name, bytes) = found.next().ok_or(Error::Missing(FILES))?;
        let pieces = (name == SENTENCEPIECE).then(|| sentencepiece::read(bytes));
        let pieces = pieces.transpose()?;
        let build = || {
            let mut saved = Saved::default();
            let model = match pieces {
                Some((pieces, characters)) => {
                    if !characters.is_empty() {
                        saved.normalizer = Some(Precompiled::from(&characters)?.into());
                    }
                    Unigram::from(pieces, Some(sentencepiece::UNKNOWN), false)?.into()
                }
                None if name == WORD_PIECES => word_pieces(bytes, &settings)?,
                None => {
                    saved = serde_json::from_slice(bytes)?;
                    saved_model(saved.model.ok_or("it has no model")?)?
                }
            };
            // For a class of its own, transformers keeps little of the file but the vocabulary.
            let class = settings
                .tokenizer_class
                .as_ref()
                .or(config.tokenizer_class.as_ref());
            let class = class.map_or(config.family.class(), String::as_str);
            let has_class = |family: Family| class.starts_with(family.class());
            match &model {
                ModelWrapper::WordPiece(_) if name != SAVED || has_class(Family::Bert) => {
                    saved.normalizer = Some(settings.bert_normaliser().into());
                    saved.pre_tokenizer = Some(BertPreTokenizer.into());
                }
                ModelWrapper::Unigram(_) if name != SAVED || has_class(Family::XlmRoberta) => {
                    saved.normalizer = saved.normalizer.and_then(character_map);
                    saved.pre_tokenizer = Some(split_at_spaces(&settings));
                }
                _ => {}
            }
            Self::assemble(model, saved, &settings, config)
        };
        guarded(build).map_err(|error| Error::damaged(name, error))
    }

    fn assemble(
        model: ModelWrapper,
        saved: Saved,
        settings: &Settings,
        config: &Config,
    ) -> Attempt<Self> {
        let unigram = !matches!(model, ModelWrapper::WordPiece(_));
        let mut inner = tokenizers::Tokenizer::new(model);
        inner.with_normalizer(saved.normalizer)?;
        inner.with_pre_tokenizer(saved.pre_tokenizer);
        inner.with_decoder(saved.decoder);
        inner.add_tokens(settings.added_tokens(&saved.added_tokens, unigram))?;
        let named = settings
            .named(unigram)
            .map(|(key, token)| (key, token.content));
        let numbered = |at: usize| {
            let text = named[at].1.clone();
            inner
                .token_to_id(&text)
                .map(|id| (text, id))
                .ok_or("it has no special tokens")
        };
        let usual = BertProcessing::new(numbered(1)?, numbered(0)?);
        inner.with_post_processor(Some(saved.post_processor.unwrap_or(usual.into())));
        let ends = inner.encode_fast("", true)?.get_ids().try_into();
        let ends = ends.map_err(|_| "it does not put one token before a text and one after")?;

        // A vocabulary cut at the end of a line looks whole. Tables are padded by less than this.
        let (size, rows) = (inner.get_vocab_size(false), config.vocab_size);
        if size + 1024 < rows {
            return Err(format!("it has {size} tokens, but the model has {rows}").into());
        }
        let stated = settings
            .model_max_length
            .map_or(usize::MAX, |most| most as usize);
        Ok(Self {
            inner,
            ends,
            length: config.positions().min(stated.max(3)),
            vocabulary: rows,
            named,
        })
    }

    /// The ids of the whole text, between the tokens that open and close it.
    ///
    /// # Errors
    /// When the tokenizer knows a token that the model does not.
    pub fn ids(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = guarded(|| self.inner.encode_fast(text, false));
        let encoding = encoding.map_err(|error| Error::Tokenizer(error.to_string()))?;
        let ids = [&self.ends[..1], encoding.get_ids(), &self.ends[1..]].concat();
        match ids.iter().find(|&&id| id as usize >= self.vocabulary) {
            Some(id) => Err(Error::Tokenizer(format!("the model has no token {id}"))),
            None => Ok(ids),
        }
    }

    /// The text in the fewest equal windows that the model can read, each opened and closed.
    pub(crate) fn windows(&self, text: &str) -> Result<Vec<Vec<u32>>> {
        let ids = self.ids(text)?;
        let inside = &ids[1..ids.len() - 1];
        let count = inside.len().div_ceil(self.length - 2).max(1);
        let edge = |window: usize| inside.len() * window / count;
        let window = |at| {
            [
                &self.ends[..1],
                &inside[edge(at)..edge(at + 1)],
                &self.ends[1..],
            ]
            .concat()
        };
        Ok((0..count).map(window).collect())
    }

    /// Makes it drop the marks that do not change a word. Models that were trained without them,
    /// such as CAMeLBERT, read a marked word as unknown.
    pub(crate) fn drop_marks(&mut self) -> Result<()> {
        let attempt = || -> Attempt<()> {
            let unmark = Replace::new(ReplacePattern::Regex(MARKS.into()), "")?;
            let rest = self.inner.get_normalizer().cloned();
            let steps = [unmark.into()].into_iter().chain(rest).collect();
            self.inner.with_normalizer(Some(Sequence::new(steps)))?;
            Ok(())
        };
        guarded(attempt).map_err(|error| Error::Tokenizer(error.to_string()))
    }

    /// Replaces the tokenizer among `files` by this one, in a form that transformers takes as it is.
    pub(crate) fn store(&self, files: &mut Files) -> Result<()> {
        let saved = serde_json::to_vec(&self.inner).map_err(|e| Error::damaged(SAVED, e))?;
        let mut settings = json!({
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_max_length": self.length,
        });
        for (key, text) in &self.named {
            settings[key] = text.as_str().into();
        }
        files.retain(|name, _| name == CONFIG);
        files.insert(SAVED.into(), saved.into());
        files.insert(SETTINGS.into(), json_file(&settings));
        Ok(())
    }
}

fn word_pieces(bytes: &[u8], settings: &Settings) -> Attempt<ModelWrapper> {
    let [_, _, (_, unknown), ..] = settings.named(false);
    let builder = WordPiece::builder().vocab(WordPiece::read_bytes(bytes)?);
    Ok(builder.unk_token(unknown.content).build()?.into())
}

fn saved_model(json: &RawValue) -> Attempt<ModelWrapper> {
    match serde_json::from_str::<SavedUnigram>(json.get()) {
        Ok(saved) => Ok(Unigram::from(saved.vocab, saved.unk_id, saved.byte_fallback)?.into()),
        Err(_) => Ok(serde_json::from_str(json.get())?),
    }
}

fn character_map(normaliser: NormalizerWrapper) -> Option<NormalizerWrapper> {
    match normaliser {
        NormalizerWrapper::Sequence(steps) => steps.into_iter().find_map(character_map),
        NormalizerWrapper::Precompiled(_) => Some(normaliser),
        _ => None,
    }
}

fn split_at_spaces(settings: &Settings) -> PreTokenizerWrapper {
    let scheme = match settings.add_prefix_space {
        Some(false) => PrependScheme::Never,
        _ => PrependScheme::Always,
    };
    let steps = vec![
        WhitespaceSplit.into(),
        Metaspace::new('▁', scheme, true).into(),
    ];
    tokenizers::pre_tokenizers::sequence::Sequence::new(steps).into()
}
