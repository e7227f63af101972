//! The files beside a vocabulary: how to treat case and accents, and which tokens are kept whole.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokenizers::AddedToken;
use tokenizers::normalizers::BertNormalizer;

use super::{ADDED_TOKENS, SETTINGS, SPECIAL_TOKENS};
use crate::{Error, Files, Result};

/// The keys that name special tokens, with BERT's and XLM-R's own.
const NAMED: [(&str, [&str; 2]); 5] = [
    ("cls_token", ["[CLS]", "<s>"]),
    ("sep_token", ["[SEP]", "</s>"]),
    ("unk_token", ["[UNK]", "<unk>"]),
    ("pad_token", ["[PAD]", "<pad>"]),
    ("mask_token", ["[MASK]", "<mask>"]),
];

/// `tokenizer_config.json`, over the two older files that it replaced.
#[derive(Default, Deserialize)]
pub(super) struct Settings {
    pub tokenizer_class: Option<String>,
    pub model_max_length: Option<f64>,
    pub add_prefix_space: Option<bool>,
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
    tokenize_chinese_chars: Option<bool>,
    added_tokens_decoder: Option<BTreeMap<String, Value>>,
    #[serde(flatten)]
    rest: Map<String, Value>,
    #[serde(skip)]
    added: BTreeMap<String, u32>,
}

fn read<T: DeserializeOwned + Default>(files: &Files, name: &str) -> Result<T> {
    files.get(name).map_or(Ok(T::default()), |json| {
        serde_json::from_slice(json).map_err(|error| Error::damaged(name, error))
    })
}

/// A token as a bare string, or with its flags.
fn token(value: &Value, special: bool) -> Option<AddedToken> {
    let flag = |key, default| value[key].as_bool().unwrap_or(default);
    let special = flag("special", special);
    Some(AddedToken {
        content: value.as_str().or(value["content"].as_str())?.to_owned(),
        single_word: flag("single_word", false),
        lstrip: flag("lstrip", false),
        rstrip: flag("rstrip", false),
        normalized: flag("normalized", !special),
        special,
    })
}

impl Settings {
    pub fn read(files: &Files) -> Result<Self> {
        let mut settings: Self = read(files, SETTINGS)?;
        if settings.added_tokens_decoder.is_none() {
            settings
                .rest
                .extend(read::<Map<_, _>>(files, SPECIAL_TOKENS)?);
            settings.added = read(files, ADDED_TOKENS)?;
        }
        Ok(settings)
    }

    pub fn bert_normaliser(&self) -> BertNormalizer {
        let chinese = self.tokenize_chinese_chars.unwrap_or(true);
        let lower_case = self.do_lower_case.unwrap_or(true);
        BertNormalizer::new(true, chinese, self.strip_accents, lower_case)
    }

    /// The special tokens by key: the first, the last, the unknown and the rest.
    pub fn named(&self, unigram: bool) -> [(&'static str, AddedToken); 5] {
        NAMED.map(|(key, usual)| {
            let given = self.rest.get(key).and_then(|value| token(value, true));
            let usual = || AddedToken::from(usual[usize::from(unigram)], true);
            (key, given.unwrap_or_else(usual))
        })
    }

    /// The tokens that are kept whole, in the order of their ids. `saved` are `tokenizer.json`'s.
    pub fn added_tokens(&self, saved: &[Value], unigram: bool) -> Vec<AddedToken> {
        let lists = ["additional_special_tokens", "extra_special_tokens"];
        let listed = lists
            .iter()
            .filter_map(|key| self.rest.get(*key)?.as_array());
        let mut special = Vec::from(self.named(unigram).map(|(_, token)| token));
        special.extend(listed.flatten().filter_map(|value| token(value, true)));

        let mut by_id = BTreeMap::new();
        for (text, &id) in &self.added {
            let is_special = special.iter().any(|token| token.content == *text);
            by_id.insert(u64::from(id), AddedToken::from(text, is_special));
        }
        let saved = saved.iter().map(|value| (value["id"].as_u64(), value));
        let decoder = self.added_tokens_decoder.iter().flatten();
        let numbered = saved.chain(decoder.map(|(id, value)| (id.parse().ok(), value)));
        by_id.extend(numbered.filter_map(|(id, value)| id.zip(token(value, false))));

        special.retain(|token| by_id.values().all(|known| known.content != token.content));
        by_id.into_values().chain(special).collect()
    }
}
