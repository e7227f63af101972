use std::sync::Arc;

use mashair_classical::{Array, Model, Stored};
use mashair_features::{Ngrams, SelectedColumns, Vectorizer, Vocabulary, WordVectors};

use super::archive::Archive;
use super::manifest::{EngineManifest, Manifest, StackManifest, VectorsManifest};
use crate::classifier::{Classical, Engine, Parts, Prior, Stacked};
use crate::featurize::{DenseFeatures, Featurizer, Reader, Vectors};
use crate::lexicon::Lexicon;
use crate::{Error, Result};

fn require(holds: bool, problem: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::damaged(problem))
}

/// The arrays under one prefix. Whatever is built from them is checked against the rest, so that
/// predicting cannot fail.
pub(super) struct Source<'a> {
    pub archive: &'a Archive<'a>,
    pub prefix: String,
}

impl Source<'_> {
    fn name(&self, array: &str) -> String {
        format!("{}{array}", self.prefix)
    }

    pub fn parts(&self, manifest: Manifest) -> Result<Parts> {
        let classes = manifest.labels.len();
        require(
            classes > 1 && manifest.labels.is_sorted_by(|a, b| a < b),
            "its labels are out of order",
        )?;
        let seen = self.archive.keys(&self.name("fingerprints"))?;
        require(seen.is_sorted(), "its fingerprints are out of order")?;
        let mut reader = Reader::new(manifest.analyzer)?;
        if manifest.lexicon {
            let source = self.archive.text(&self.name("lexicon"))?;
            reader.lexicon = Some(Arc::new(Lexicon::new(source, &reader.analyzer)?));
        }
        let ngrams = self.ngrams(manifest.ngrams)?;
        Ok(Parts {
            engine: self.engine(manifest.engine, ngrams, manifest.vectors, classes)?,
            stack: manifest
                .stack
                .map(|stack| self.stack(stack, classes))
                .transpose()?,
            name: manifest.name,
            recipe: manifest.recipe,
            classes: manifest.labels.into(),
            history: manifest.history,
            notes: manifest.notes,
            reader,
            seen,
        })
    }

    fn ngrams(&self, blocks: Vec<Ngrams>) -> Result<Vectorizer> {
        let block = |(index, settings)| {
            let name = |array| self.name(&format!("ngrams.{index}.{array}"));
            let (keys, idf) = (
                self.archive.keys(&name("keys"))?,
                self.archive.floats(&name("idf"))?,
            );
            Ok(Vocabulary::from_parts(
                settings,
                keys,
                idf,
                self.archive.strings(&name("terms"))?,
            )?)
        };
        let blocks = blocks.into_iter().enumerate().map(block);
        Ok(Vectorizer::from_blocks(blocks.collect::<Result<_>>()?))
    }

    fn engine(
        &self,
        engine: EngineManifest,
        ngrams: Vectorizer,
        vectors: Option<VectorsManifest>,
        classes: usize,
    ) -> Result<Engine> {
        let archive = self.archive;
        let words = |VectorsManifest { aravec }| {
            archive
                .strings(&self.name("vectors.words"))
                .map(|w| (w, aravec))
        };
        let words = vectors.map(words).transpose()?;
        let arrays = archive.names(&self.name("model.")).into_iter();
        let arrays = arrays.map(|short| (short.to_owned(), self.name(&format!("model.{short}"))));
        match engine {
            EngineManifest::Classical {
                extra,
                selection,
                model: header,
            } => {
                let vectors = words.map(|(words, aravec)| {
                    let name = self.name("vectors.values");
                    let dimensions = archive.shape(&name)?.pop().unwrap_or(0);
                    let table =
                        WordVectors::from_parts(&words, archive.floats(&name)?, dimensions)?;
                    Ok::<_, Error>(Vectors { table, aravec })
                });
                let dense = DenseFeatures {
                    vectors: vectors.transpose()?,
                    extra: extra.into_iter().map(Into::into).collect(),
                };
                let featurizer = Featurizer { ngrams, dense };
                let kept = selection
                    .then(|| archive.numbers(&self.name("selection")))
                    .transpose()?;
                let width = kept.as_ref().map_or(featurizer.width(), Vec::len);
                let selection = kept
                    .map(|kept| SelectedColumns::new(kept, featurizer.width()))
                    .transpose()?;
                let array = |(short, name): (String, String)| {
                    let numbers = archive.numbers(&name).map(Array::U32);
                    Ok((
                        short,
                        numbers.or_else(|_| archive.floats(&name).map(Array::F32))?,
                    ))
                };
                let arrays = arrays.map(array).collect::<Result<_>>()?;
                let model = Model::from_stored(Stored { header, arrays })?;
                let fits = (model.feature_count(), model.class_count()) == (width, classes);
                require(fits, "its weights do not match its features and labels")?;
                Ok(Engine::Classical(
                    Arc::new(featurizer),
                    Arc::new(Classical { selection, model }),
                ))
            }
            #[cfg(feature = "neural")]
            EngineManifest::Network(config) => {
                use crate::neural::{Encoder, Neural, PretrainedWords};
                let encoder = Encoder {
                    ngrams,
                    pretrained: words.map(|(words, aravec)| PretrainedWords {
                        words: words.iter().collect(),
                        aravec,
                    }),
                    length: config.length,
                };
                let weights = arrays.map(|(short, name)| {
                    Ok((short, archive.shape(&name)?, archive.floats(&name)?))
                });
                let weights = weights.collect::<Result<_>>()?;
                let network = mashair_neural::Network::from_weights(
                    &config,
                    classes,
                    encoder.rows(),
                    weights,
                )?;
                Ok(Engine::Neural(Arc::new(Neural { encoder, network })))
            }
            #[cfg(not(feature = "neural"))]
            EngineManifest::Network(_) => Err(Error::MissingFeature {
                feature: "neural",
                needed_by: "a neural model",
            }),
        }
    }

    fn stack(&self, manifest: StackManifest, classes: usize) -> Result<Stacked> {
        let mut stack = Stacked {
            lexicon: manifest.lexicon,
            mix: manifest.mix,
            prior: None,
        };
        let (signals, misfit) = (
            stack.lexicon_signals(),
            "its stack does not match its labels",
        );
        require(stack.mix.fits(classes, signals), misfit)?;
        if let Some((mix, model)) = manifest.prior {
            let source = Source {
                archive: self.archive,
                prefix: self.name("prior."),
            };
            let model = Arc::new(source.parts(*model)?);
            require(mix.fits(classes, signals + model.classes.len()), misfit)?;
            stack.prior = Some(Prior { model, mix });
        }
        Ok(stack)
    }
}
