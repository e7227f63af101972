//! The papers' networks over sequences of tokens.

mod named;
mod sequences;

use std::sync::Arc;

use mashair_neural::candle_core::DType;
use mashair_neural::{
    CandleNetwork, Device, Mode, Network, NetworkConfig, Pretrained, Sequences, TrainingSet,
};
pub(crate) use named::named;
use sequences::{PretrainedWords, Sequencer};

use super::method::{parse_without_kind, with_kind};
use super::{
    Answer, Arrays, Backend, Fitted, Input, Method, Registration, Runtime, Saved, Stored,
    TrainingRows,
};
use crate::featurize::{Reader, Vectors, WithTokens, Workspace};
use crate::{Error, Progress, Recipe, Result};

const KIND: &str = "network";
pub(crate) const REGISTRATION: Registration = Registration {
    parse: parse_without_kind::<NetworkConfig>,
    load,
};

struct Neural {
    reader: Reader,
    sequencer: Sequencer,
    network: Network,
    on_gpu: Option<CandleNetwork>,
}

fn on_gpu(network: &Network, runtime: Runtime) -> Result<Option<CandleNetwork>> {
    let gpu = Some(runtime.device.open()?).filter(|device| !device.is_cpu());
    let copy = |gpu| CandleNetwork::new(network, &gpu, DType::F32);
    Ok(gpu.map(copy).transpose()?)
}

impl Neural {
    fn logits(&self, sequences: &Sequences) -> mashair_neural::Result<Vec<f32>> {
        match &self.on_gpu {
            Some(network) => Ok(network
                .forward(sequences, Mode::Predict)?
                .flatten_all()?
                .to_vec1()?),
            None => self.network.logits(sequences),
        }
    }
}

impl Backend for Neural {
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
        let mut sequences = Sequences::new();
        let mut answers: Vec<Answer> = Workspace::with(|workspace| {
            let (analysed, scratch) = (&mut workspace.analysed, &mut workspace.scratch);
            let read = |input: &Input| {
                self.reader.read(input.text, analysed);
                let known = (self.sequencer).encode(analysed.words(), scratch, &mut sequences);
                analysed.answer(Vec::new(), known)
            };
            inputs.iter().map(read).collect()
        });
        let logits = self.logits(&sequences)?;
        let classes = logits.len() / inputs.len().max(1);
        for (answer, scores) in answers.iter_mut().zip(logits.chunks(classes.max(1))) {
            answer.scores = scores.to_vec();
        }
        Ok(answers)
    }

    fn store<'a>(&'a self, out: &mut Arrays<'a>) -> Result<Stored> {
        for (name, shape, values) in self.network.weights() {
            out.shaped(&format!("model.{name}"), shape, values);
        }
        let (ngrams, pretrained) = (&self.sequencer.ngrams, self.sequencer.pretrained.as_ref());
        let vectors = pretrained.map(|known| (known.words.words(), known.aravec));
        let all = WithTokens::store(&self.reader, ngrams, vectors, self.network.config(), out);
        Stored::new(KIND, &all)
    }
}

fn load(saved: &Saved) -> Result<Arc<dyn Backend>> {
    let (tokens, config) = WithTokens::<NetworkConfig>::load(saved)?;
    let sequencer = Sequencer {
        ngrams: tokens.ngrams,
        pretrained: tokens.vectors.map(|(words, aravec)| PretrainedWords {
            words: words.iter().collect(),
            aravec,
        }),
        length: config.length,
    };
    let weights = saved.names("model.").into_iter().map(|short| {
        let name = format!("model.{short}");
        Ok((short.to_owned(), saved.shape(&name)?, saved.floats(&name)?))
    });
    let weights = weights.collect::<Result<_>>()?;
    let network = Network::from_weights(&config, saved.class_count(), sequencer.rows(), weights)?;
    Ok(Arc::new(Neural {
        on_gpu: on_gpu(&network, saved.runtime)?,
        network,
        reader: tokens.reader,
        sequencer,
    }))
}

impl Method for NetworkConfig {
    fn fit(&self, rows: &TrainingRows, progress: Progress) -> Result<Fitted> {
        let recipe = rows.recipe;
        let analysis = rows.analysis();
        let vectors = analysis.vectors_for(recipe, &rows.numbers);
        let mut config = self.clone();
        if let Some(vectors) = &vectors {
            config.embedding_size = vectors.table.dimensions();
        }
        let sequencer = Sequencer {
            ngrams: analysis
                .fit_ngrams(recipe, &rows.numbers)?
                .into_vectorizer(),
            pretrained: vectors
                .as_ref()
                .map(|Vectors { table, aravec }| PretrainedWords {
                    words: table.interner().clone(),
                    aravec: *aravec,
                }),
            length: config.length,
        };
        if sequencer.rows() == 0 {
            return Err(Error::NoFeatures);
        }
        let rows = match &recipe.resampling {
            Some(resampling) => &rows.subset(&resampling.rows(&rows.labels(), recipe.seed)?),
            None => rows,
        };
        let sequences = sequencer.encode_rows(&analysis.documents, &rows.numbers);
        let given: Vec<u32> = (sequencer.ngrams.width() as u32..sequencer.rows() as u32).collect();
        let (groups, labels) = (rows.groups(), rows.labels());
        let mut set = TrainingSet::new(&sequences, &labels, rows.classes().len(), sequencer.rows());
        set.groups = Some(&groups);
        set.pretrained = vectors.as_ref().map(|vectors| Pretrained {
            rows: &given,
            vectors: vectors.table.values(),
            frozen: (recipe.features.vectors.as_ref()).is_some_and(|file| file.frozen),
        });
        let trained = match recipe.runtime.device {
            Device::Cpu => config.fit(&set, recipe.seed, progress)?,
            gpu => config.fit_on(&gpu.open()?, &set, recipe.seed, progress)?,
        };
        Ok(Fitted {
            history: trained.history,
            ..Fitted::new(Neural {
                reader: analysis.reader(recipe).clone(),
                on_gpu: on_gpu(&trained.network, recipe.runtime)?,
                network: trained.network,
                sequencer,
            })
        })
    }

    fn validate(&self, recipe: &Recipe) -> Result<()> {
        let key = match &recipe.features {
            features if features.select.is_some() => "features.select",
            features if !features.extra.is_empty() => "features.extra",
            features if features.least_known > 0.0 => "features.least_known",
            _ => return Ok(()),
        };
        let problem = "a network reads a sequence of words, not a matrix";
        Err(Error::recipe(key, problem))
    }

    fn settings(&self) -> Option<serde_json::Value> {
        with_kind(KIND, self)
    }

    fn reads_tokens(&self) -> bool {
        true
    }
}
