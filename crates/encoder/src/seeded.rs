//! Checkpoints of random weights, for tests and timings that download nothing.

use std::collections::BTreeSet;

use serde_json::json;

use crate::checkpoint::json_file;
use crate::config::{CONFIG, Config};
use crate::{Array, Checkpoint, Family, Files, Result, tokenizer};

/// The shape of an untrained encoder. The default is tiny.
///
/// ```
/// let checkpoint = mashair_encoder::Seeded::default().checkpoint(&["خدمة ممتازة"])?;
/// assert_eq!(checkpoint.tokenizer()?.ids("خدمة")?.len(), 3);
/// # Ok::<(), mashair_encoder::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Seeded {
    /// The architecture.
    pub family: Family,
    /// The number of layers.
    pub layers: usize,
    /// The numbers in a token's vector.
    pub width: usize,
    /// The attention heads, which must divide `width`.
    pub heads: usize,
    /// The rows of the position table.
    pub positions: usize,
    /// What the weights are drawn from.
    pub seed: u64,
}

impl Default for Seeded {
    fn default() -> Self {
        Self {
            family: Family::Bert,
            layers: 2,
            width: 32,
            heads: 2,
            positions: 64,
            seed: 0,
        }
    }
}

impl Seeded {
    /// An encoder with no head, whose `vocab.txt` has the words and the letters of `texts`.
    ///
    /// # Errors
    /// When the shape is impossible.
    pub fn checkpoint(&self, texts: &[impl AsRef<str>]) -> Result<Checkpoint> {
        let mut pieces = BTreeSet::new();
        for word in texts
            .iter()
            .flat_map(|text| text.as_ref().split_whitespace())
        {
            pieces.insert(word.to_owned());
            pieces.extend(
                word.chars()
                    .flat_map(|c| [format!("{c}"), format!("##{c}")]),
            );
        }
        let special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"].map(String::from);
        pieces.retain(|piece| !special.contains(piece));
        let vocabulary: Vec<String> = special.into_iter().chain(pieces).collect();
        let config = json_file(&json!({
            "model_type": self.family.model_type(),
            "vocab_size": vocabulary.len(),
            "hidden_size": self.width,
            "intermediate_size": self.width.saturating_mul(4),
            "num_hidden_layers": self.layers,
            "num_attention_heads": self.heads,
            "max_position_embeddings": self.positions,
            "pad_token_id": 1,
        }));
        let mut random = fastrand::Rng::with_seed(self.seed);
        let spread = 0.5 / (self.width as f32).sqrt();
        let weight = |(name, shape): (String, _)| {
            let array = draw(&name, shape, spread, &mut random);
            (name, array)
        };
        let weights = Config::parse(&config)?.shapes().into_iter().map(weight);
        let settings = json!({"tokenizer_class": "BertTokenizer", "do_lower_case": false});
        let files = Files::from([
            (CONFIG.into(), config),
            (
                tokenizer::WORD_PIECES.into(),
                vocabulary.join("\n").into_bytes().into(),
            ),
            (tokenizer::SETTINGS.into(), json_file(&settings)),
        ]);
        Checkpoint::from_parts(files, weights.collect())
    }
}

/// A weight's starting values: a matrix has the standard deviation `spread`.
pub(crate) fn draw(
    name: &str,
    shape: Vec<usize>,
    spread: f32,
    random: &mut fastrand::Rng,
) -> Array {
    let value = |_| match shape.len() {
        1 => f32::from(name.ends_with("LayerNorm.weight")),
        _ => (random.f32() - 0.5) * spread * 12f32.sqrt(),
    };
    let values = (0..shape.iter().product()).map(value).collect();
    Array::new(shape, values)
}
