//! The recipes of the papers' networks.

use mashair_features::{Ngrams, Weighting};
use mashair_neural::{Architecture, Cnn, NetworkConfig};

use crate::{Error, Features, Recipe, Result};

pub(crate) fn named(name: &str) -> Result<Recipe> {
    let mut blocks = vec![Ngrams::default().weighted(Weighting::Presence)];
    let config = match name {
        "scm" => NetworkConfig::scm(),
        "cnn" => NetworkConfig::cnn(),
        "lstm" => NetworkConfig::lstm(),
        "rnn" => NetworkConfig::rnn(),
        "cnn-lstm" => NetworkConfig::cnn_lstm(),
        "cnn-chars" => {
            // A word counts about as much as one of its n-grams.
            blocks[0].scale = 0.3;
            blocks.push(Ngrams {
                normalize: true,
                ..Ngrams::chars(3, 5).weighted(Weighting::Presence)
            });
            let small = Cnn {
                kernel_sizes: vec![1, 2, 3],
                filters: 64,
                ..Cnn::default()
            };
            NetworkConfig {
                embedding_size: 64,
                embedding_dropout: 0.5,
                ..NetworkConfig::new(Architecture::Cnn(small))
            }
        }
        _ => return Err(Error::UnknownRecipe(name.to_owned())),
    };
    Ok(Recipe::new(name, Features::ngrams(blocks), config))
}
