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
            blocks.push(Ngrams::chars(3, 5).weighted(Weighting::Presence));
            blocks[1].normalize = true;
            let mut small = Cnn::default();
            (small.kernel_sizes, small.filters) = (vec![1, 2, 3], 64);
            let mut config = NetworkConfig::new(Architecture::Cnn(small));
            (config.embedding_size, config.embedding_dropout) = (64, 0.5);
            config
        }
        _ => return Err(Error::UnknownRecipe(name.to_owned())),
    };
    Ok(Recipe::new(name, Features::ngrams(blocks), config))
}
