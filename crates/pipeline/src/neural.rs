//! Networks in recipes and classifiers.

use mashair_features::{Documents, Ngrams, Scratch, Vectorizer, Weighting};
use mashair_neural::{
    Architecture, Cnn, Network, NetworkConfig, Pretrained, Sequences, TrainingSet,
};

use crate::featurize::{Vectors, respell};
use crate::train::Rows;
use crate::{Error, Features, Method, Progress, Recipe, Result, TrainingEpoch};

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
    Ok(Recipe::new(
        name,
        Features::ngrams(blocks),
        Method::Network(config),
    ))
}

pub(crate) fn validate(recipe: &Recipe) -> Result<()> {
    let refuse = |key| {
        Err(Error::recipe(
            key,
            "a network reads a sequence of words, not a matrix",
        ))
    };
    match &recipe.features {
        Features {
            select: Some(_), ..
        } => refuse("features.select"),
        Features { extra, .. } if !extra.is_empty() => refuse("features.extra"),
        _ => Ok(()),
    }
}

/// Tokens to bags of embedding rows: first a row for each n-gram, then one for each word vector.
#[derive(Debug)]
pub(crate) struct Encoder {
    pub ngrams: Vectorizer,
    pub pretrained: Option<PretrainedWords>,
    /// Later tokens are past the network's reach.
    pub length: usize,
}

/// The words that have a pretrained row. Their vectors are in the network.
#[derive(Debug)]
pub(crate) struct PretrainedWords {
    pub words: mashair_features::Lexis,
    pub aravec: bool,
}

impl Encoder {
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

#[derive(Debug)]
pub(crate) struct Neural {
    pub encoder: Encoder,
    pub network: Network,
}

impl Neural {
    pub fn fit(
        recipe: &Recipe,
        config: &NetworkConfig,
        rows: &Rows,
        progress: Progress,
    ) -> Result<(Self, Vec<TrainingEpoch>)> {
        let analysis = rows.shared.analysis(recipe);
        let vectors = analysis.vectors_for(recipe, rows.numbers);
        let mut config = config.clone();
        if let Some(vectors) = &vectors {
            config.embedding_size = vectors.table.dimensions();
        }
        let encoder = Encoder {
            ngrams: analysis.fit_ngrams(recipe, rows.numbers)?.into_vectorizer(),
            pretrained: vectors
                .as_ref()
                .map(|Vectors { table, aravec }| PretrainedWords {
                    words: table.lexis().clone(),
                    aravec: *aravec,
                }),
            length: config.length,
        };
        if encoder.rows() == 0 {
            return Err(Error::NoFeatures);
        }
        let resampled = match &recipe.resampling {
            Some(resampling) => rows.pick(&resampling.rows(&rows.labels, recipe.seed)?),
            None => rows.numbers.to_vec(),
        };
        let rows = rows.within(&resampled);
        let sequences = encoder.encode_rows(&analysis.documents, rows.numbers);
        let given: Vec<u32> = (encoder.ngrams.width() as u32..encoder.rows() as u32).collect();
        let groups = rows.groups();
        let set = TrainingSet {
            groups: Some(&groups),
            pretrained: vectors.as_ref().map(|vectors| Pretrained {
                rows: &given,
                vectors: vectors.table.values(),
                frozen: recipe
                    .features
                    .vectors
                    .as_ref()
                    .is_some_and(|file| file.frozen),
            }),
            ..TrainingSet::new(&sequences, &rows.labels, rows.class_count(), encoder.rows())
        };
        let trained = config.fit(&set, recipe.seed, progress)?;
        let history = trained.history.iter().map(|epoch| TrainingEpoch {
            epoch: epoch.epoch,
            train_loss: epoch.train_loss,
            train_accuracy: epoch.train_accuracy,
            validation_loss: epoch.validation_loss,
            validation_accuracy: epoch.validation_accuracy,
            best: epoch.best,
        });
        let network = trained.network;
        Ok((Self { encoder, network }, history.collect()))
    }
}
