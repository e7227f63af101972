//! `config.json`: the architecture, and the weights that it needs.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Error, Result};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const WORDS: &str = "embeddings.word_embeddings.weight";

/// The architectures that are read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Family {
    /// BERT, which CAMeLBERT, MARBERT, AraBERT and MiniLM all are.
    #[default]
    Bert,
    /// XLM-RoBERTa.
    XlmRoberta,
}

impl Family {
    pub(crate) fn model_type(self) -> &'static str {
        match self {
            Self::Bert => "bert",
            Self::XlmRoberta => "xlm-roberta",
        }
    }

    /// What the names of its classes in transformers begin with.
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Bert => "Bert",
            Self::XlmRoberta => "XLMRoberta",
        }
    }

    /// What a classifier's file puts before the names of the encoder's weights.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Bert => "bert.",
            Self::XlmRoberta => "roberta.",
        }
    }

    /// The names of the head's hidden layer and of its last.
    pub(crate) fn head(self) -> [&'static str; 2] {
        match self {
            Self::Bert => ["pooler.dense", "classifier"],
            Self::XlmRoberta => ["classifier.dense", "classifier.out_proj"],
        }
    }
}

/// The keys that say what kind of model it is. Another kind may give the rest other types.
#[derive(Deserialize)]
struct Kind {
    model_type: Option<String>,
    architectures: Option<Vec<String>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    #[serde(skip)]
    pub family: Family,
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub intermediate_size: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
    pub hidden_dropout_prob: f32,
    pub attention_probs_dropout_prob: f32,
    pub classifier_dropout: Option<f32>,
    pub tokenizer_class: Option<String>,
    pub id2label: Option<BTreeMap<usize, String>>,
    pub problem_type: Option<String>,
    pub architectures: Option<Vec<String>>,
    pad_token_id: Option<u32>,
    hidden_act: String,
    position_embedding_type: Option<String>,
    is_decoder: bool,
}

/// What transformers takes a missing key for.
impl Default for Config {
    fn default() -> Self {
        Self {
            family: Family::Bert,
            vocab_size: 30_522,
            hidden_size: 768,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            intermediate_size: 3072,
            max_position_embeddings: 512,
            type_vocab_size: 2,
            layer_norm_eps: 1e-12,
            hidden_dropout_prob: 0.1,
            attention_probs_dropout_prob: 0.1,
            classifier_dropout: None,
            tokenizer_class: None,
            id2label: None,
            problem_type: None,
            architectures: None,
            pad_token_id: None,
            hidden_act: "gelu".into(),
            position_embedding_type: None,
            is_decoder: false,
        }
    }
}

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let damaged = |error| Error::damaged(CONFIG, error);
        let kind: Kind = serde_json::from_slice(json).map_err(damaged)?;
        let class = kind.architectures.into_iter().flatten().next();
        let is_named = |family: &Family| match (&kind.model_type, &class) {
            (Some(name), _) => name == family.model_type(),
            (None, Some(class)) => class.starts_with(family.class()),
            (None, None) => true,
        };
        let Some(family) = [Family::Bert, Family::XlmRoberta]
            .into_iter()
            .find(is_named)
        else {
            let name = kind.model_type.or(class).unwrap_or_default();
            return Err(Error::Unsupported(format!("the architecture {name:?}")));
        };
        let config = Self {
            family,
            ..serde_json::from_slice(json).map_err(damaged)?
        };
        config.check()?;
        Ok(config)
    }

    fn check(&self) -> Result<()> {
        let unsupported = |key, value: &str| Err(Error::Unsupported(format!("{key} = {value}")));
        match self.position_embedding_type.as_deref() {
            _ if self.is_decoder => return unsupported("is_decoder", "true"),
            _ if self.hidden_act != "gelu" => return unsupported("hidden_act", &self.hidden_act),
            None | Some("absolute") => {}
            Some(other) => return unsupported("position_embedding_type", other),
        }
        let sizes = [
            self.vocab_size,
            self.hidden_size,
            self.num_attention_heads,
            self.intermediate_size,
            self.type_vocab_size,
        ];
        let rates = [
            self.hidden_dropout_prob,
            self.attention_probs_dropout_prob,
            self.classifier_dropout.unwrap_or(0.0),
            self.layer_norm_eps,
        ];
        let possible = !sizes.contains(&0)
            && (1..=1024).contains(&self.num_hidden_layers)
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
            && self.positions() > 2
            && rates.iter().all(|rate| (0.0..1.0).contains(rate));
        possible
            .then_some(())
            .ok_or_else(|| Error::damaged(CONFIG, "its sizes or rates are impossible"))
    }

    /// The id that XLM-R gives no position of its own. The first position follows it.
    pub fn unplaced(&self) -> Option<u32> {
        (self.family == Family::XlmRoberta).then(|| self.pad_token_id.unwrap_or(1))
    }

    /// The most tokens that the model reads at once.
    pub fn positions(&self) -> usize {
        let unused = self.unplaced().map_or(0, |id| id as usize + 1);
        self.max_position_embeddings.saturating_sub(unused)
    }

    /// The name and shape of each of the encoder's weights.
    pub fn shapes(&self) -> Vec<(String, Vec<usize>)> {
        let (size, inner) = (self.hidden_size, self.intermediate_size);
        let table = |name, rows| {
            (
                format!("embeddings.{name}_embeddings.weight"),
                vec![rows, size],
            )
        };
        let mut shapes = vec![
            table("word", self.vocab_size),
            table("position", self.max_position_embeddings),
            table("token_type", self.type_vocab_size),
        ];
        shapes.extend(with_bias("embeddings.LayerNorm", vec![size]));
        for layer in 0..self.num_hidden_layers {
            for (name, shape) in [
                ("attention.self.query", vec![size, size]),
                ("attention.self.key", vec![size, size]),
                ("attention.self.value", vec![size, size]),
                ("attention.output.dense", vec![size, size]),
                ("attention.output.LayerNorm", vec![size]),
                ("intermediate.dense", vec![inner, size]),
                ("output.dense", vec![size, inner]),
                ("output.LayerNorm", vec![size]),
            ] {
                shapes.extend(with_bias(&format!("encoder.layer.{layer}.{name}"), shape));
            }
        }
        shapes
    }

    /// The same for a head with this many labels.
    pub fn head_shapes(&self, labels: usize) -> Vec<(String, Vec<usize>)> {
        let ([hidden, last], size) = (self.family.head(), self.hidden_size);
        let hidden = with_bias(hidden, vec![size, size]);
        [hidden, with_bias(last, vec![labels, size])].concat()
    }
}

fn with_bias(name: &str, shape: Vec<usize>) -> [(String, Vec<usize>); 2] {
    [
        (format!("{name}.weight"), shape.clone()),
        (format!("{name}.bias"), vec![shape[0]]),
    ]
}
