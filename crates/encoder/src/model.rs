//! BERT and XLM-R, written once for prediction and for fine-tuning, on every device.
//!
//! A batch's tokens lie end to end, with no padding.

use std::sync::Arc;

use candle_core::{Result, Tensor};
use candle_nn::{Embedding, Module, VarBuilder, embedding};
use mashair_neural::Mode;

use crate::Family;
use crate::config::Config;
use crate::kernel::Format;
use crate::layers::{Activation, Attention, Dense, Noise, Norm, Products, Texts};

pub(crate) struct Model {
    config: Config,
    products: Products,
    positions: Embedding,
    segments: Embedding,
    norm: Norm,
    layers: Vec<Layer>,
    head: Option<[Dense; 2]>,
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    merge: Dense,
    attention_norm: Norm,
    widen: Dense,
    narrow: Dense,
    output_norm: Norm,
}

/// Texts that the model can read at once.
pub(crate) struct Batch<'a> {
    pub ids: &'a [&'a [u32]],
    /// Each token's word embedding. The table stays with the caller, as most of it is never read.
    pub words: Tensor,
}

/// The tokens whose vectors are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    All,
    First,
}

impl Model {
    pub fn new(
        config: &Config,
        labels: Option<usize>,
        products: Products,
        weights: VarBuilder,
    ) -> Result<Self> {
        let (size, inner) = (config.hidden_size, config.intermediate_size);
        let norm = |weights| Norm::new(size, config.layer_norm_eps, products, weights);
        let dense = |shape, weights| Dense::new(shape, Activation::None, products, weights);
        let layer = |number| {
            let at = |name| weights.pp(format!("encoder.layer.{number}.{name}"));
            Ok(Layer {
                query: dense((size, size), at("attention.self.query"))?,
                key: dense((size, size), at("attention.self.key"))?,
                value: dense((size, size), at("attention.self.value"))?,
                merge: dense((size, size), at("attention.output.dense"))?,
                attention_norm: norm(at("attention.output.LayerNorm"))?,
                widen: Dense::new(
                    (size, inner),
                    Activation::Gelu,
                    products,
                    at("intermediate.dense"),
                )?,
                narrow: dense((inner, size), at("output.dense"))?,
                output_norm: norm(at("output.LayerNorm"))?,
            })
        };
        // The head sees one row a text, so exact products cost it nothing.
        let exact = match products {
            Products::Plain => Products::Plain,
            Products::Learning(_) => Products::Learning(Format::F32),
            Products::Fixed(_) => Products::Fixed(Format::F32),
        };
        let head = labels.map(|labels| {
            let dense = |outputs, name| {
                Dense::new((size, outputs), Activation::None, exact, weights.pp(name))
            };
            let [hidden, last] = config.family.head();
            Result::Ok([dense(size, hidden)?, dense(labels, last)?])
        });
        let table = |rows, name| embedding(rows, size, weights.pp("embeddings").pp(name));
        Ok(Self {
            config: config.clone(),
            products,
            positions: table(config.max_position_embeddings, "position_embeddings")?,
            segments: table(config.type_vocab_size, "token_type_embeddings")?,
            norm: norm(weights.pp("embeddings.LayerNorm"))?,
            layers: (0..config.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
            head: head.transpose()?,
        })
    }

    /// Texts by labels.
    pub fn logits(&self, batch: &Batch, mode: Mode) -> Result<Tensor> {
        let Some([hidden, last]) = &self.head else {
            candle_core::bail!("the model has no head")
        };
        let noise = &mut Noise::new(mode);
        let rate = self
            .config
            .classifier_dropout
            .unwrap_or(self.config.hidden_dropout_prob);
        let mut first = self.vectors(batch, Wanted::First, noise)?;
        if self.config.family == Family::XlmRoberta {
            first = noise.dropout(rate).apply(&first)?;
        }
        last.forward(
            &noise
                .dropout(rate)
                .apply(&hidden.forward(&first)?.tanh()?)?,
        )
    }

    /// The last layer's vectors.
    pub fn vectors(&self, batch: &Batch, wanted: Wanted, noise: &mut Noise) -> Result<Tensor> {
        let texts = Texts::new(batch.ids.iter().map(|ids| ids.len()));
        let mut tokens = self.embed(batch, noise)?;
        for (number, layer) in self.layers.iter().enumerate() {
            let (asking, queries) = if wanted == Wanted::First && number + 1 == self.layers.len() {
                // The other tokens are needed only as keys and values.
                let firsts = texts.spans.iter().map(|span| span.start as u32);
                let firsts = Tensor::from_iter(firsts, tokens.device())?;
                let singles = Texts::new(texts.spans.iter().map(|_| 1));
                (singles, tokens.index_select(&firsts, 0)?)
            } else {
                (Arc::clone(&texts), tokens.clone())
            };
            let attention = Attention {
                heads: self.config.num_attention_heads,
                asking,
                texts: Arc::clone(&texts),
                dropout: noise.dropout(self.config.attention_probs_dropout_prob),
            };
            let inputs = [
                layer.query.forward(&queries)?,
                layer.key.forward(&tokens)?,
                layer.value.forward(&tokens)?,
            ];
            let mut dropout = || noise.dropout(self.config.hidden_dropout_prob);
            let change = layer
                .merge
                .forward(&attention.forward(self.products, inputs)?)?;
            let attended = layer.attention_norm.forward(&change, dropout(), &queries)?;
            let change = layer.narrow.forward(&layer.widen.forward(&attended)?)?;
            tokens = layer.output_norm.forward(&change, dropout(), &attended)?;
        }
        Ok(tokens)
    }

    fn embed(&self, batch: &Batch, noise: &mut Noise) -> Result<Tensor> {
        let unplaced = self.config.unplaced();
        let mut positions = Vec::new();
        for ids in batch.ids {
            let mut next = unplaced.map_or(0, |id| id + 1)..;
            let place = |&id| {
                if Some(id) == unplaced {
                    Some(id)
                } else {
                    next.next()
                }
            };
            positions.extend(ids.iter().filter_map(place));
        }
        let positions = Tensor::new(positions, batch.words.device())?;
        let words = batch
            .words
            .broadcast_add(&self.segments.embeddings().narrow(0, 0, 1)?)?;
        let places = self.positions.forward(&positions)?;
        let tokens = self.norm.forward(&words, noise.dropout(0.0), &places)?;
        noise
            .dropout(self.config.hidden_dropout_prob)
            .apply(&tokens)
    }
}
