use mashair_classical::Array;

use super::archive::Writer;
use super::manifest::{EngineManifest, Manifest, StackManifest, VectorsManifest};
use crate::classifier::{Engine, Parts};

/// Puts the arrays of `parts` under the prefix `at`, and gives the rest.
pub(super) fn write<'a>(parts: &'a Parts, at: &str, out: &mut Writer<'a>) -> Manifest {
    let (ngrams, vectors, engine) = match &parts.engine {
        Engine::Classical(featurizer, classical) => {
            let vectors = featurizer.dense.vectors.as_ref().map(|vectors| {
                let (table, words) = (&vectors.table, vectors.table.lexis().words());
                let shape = vec![words.len(), table.dimensions()];
                out.shaped(format!("{at}vectors.values"), shape, table.values());
                (words, vectors.aravec)
            });
            if let Some(selection) = &classical.selection {
                out.numbers(format!("{at}selection"), selection.kept());
            }
            let stored = classical.model.to_stored();
            for (name, array) in stored.arrays {
                match array {
                    Array::F32(values) => out.floats(format!("{at}model.{name}"), values),
                    Array::U32(values) => out.numbers(format!("{at}model.{name}"), values),
                }
            }
            let engine = EngineManifest::Classical {
                extra: featurizer
                    .dense
                    .extra
                    .iter()
                    .map(|extra| extra.stored.clone())
                    .collect(),
                selection: classical.selection.is_some(),
                model: stored.header,
            };
            (&featurizer.ngrams, vectors, engine)
        }
        #[cfg(feature = "neural")]
        Engine::Neural(neural) => {
            let crate::neural::Neural { encoder, network } = &**neural;
            for (name, shape, values) in network.weights() {
                out.shaped(format!("{at}model.{name}"), shape, values);
            }
            let vectors = encoder
                .pretrained
                .as_ref()
                .map(|known| (known.words.words(), known.aravec));
            (
                &encoder.ngrams,
                vectors,
                EngineManifest::Network(network.config().clone()),
            )
        }
    };
    for (index, block) in ngrams.blocks().iter().enumerate() {
        out.keys(format!("{at}ngrams.{index}.keys"), block.keys());
        out.floats(format!("{at}ngrams.{index}.idf"), block.idf());
        out.strings(format!("{at}ngrams.{index}.terms"), block.terms());
    }
    if let Some((words, _)) = vectors {
        out.strings(format!("{at}vectors.words"), words);
    }
    if let Some(lexicon) = &parts.reader.lexicon {
        out.text(format!("{at}lexicon"), lexicon.source());
    }
    out.keys(format!("{at}fingerprints"), &parts.seen);
    let stack = parts.stack.as_ref().map(|stack| StackManifest {
        lexicon: stack.lexicon,
        mix: stack.mix.clone(),
        prior: stack.prior.as_ref().map(|prior| {
            let model = write(&prior.model, &format!("{at}prior."), out);
            (prior.mix.clone(), Box::new(model))
        }),
    });
    Manifest {
        name: parts.name.clone(),
        recipe: parts.recipe.clone(),
        labels: parts.classes.to_vec(),
        analyzer: parts.reader.config.frozen(),
        lexicon: parts.reader.lexicon.is_some(),
        ngrams: ngrams
            .blocks()
            .iter()
            .map(|block| block.settings().clone())
            .collect(),
        vectors: vectors.map(|(_, aravec)| VectorsManifest { aravec }),
        history: parts.history.clone(),
        notes: parts.notes.clone(),
        engine,
        stack,
    }
}
