//! Training and prediction of the networks, against Keras and PyTorch.

use anyhow::Result;
use mashair::classical::no_progress;
use mashair::neural::{NetworkConfig, Sequences, TrainingSet};
use mashair::{Analyzer, AnalyzerConfig, Corpus, Preset};
use mashair_core::Interner;
use serde_json::json;

use crate::{ask_python, best_of, compare_rates, number};

const EPOCHS: usize = 3;

pub fn run() -> Result<()> {
    let corpus = Corpus::read("sudsenti2")?;
    let (analyzer, mut words) = (
        Analyzer::new(&AnalyzerConfig::preset(Preset::Sudanese))?,
        Interner::default(),
    );
    let ids = |text| {
        analyzer
            .tokens(text)
            .iter()
            .map(|token| 1 + words.intern(token.text))
            .collect()
    };
    let short: Vec<Vec<u32>> = corpus.texts().map(ids).collect();
    let rows = 1 + words.words().len();
    let input = json!({ "vocabulary": rows - 1, "sequences": short, "labels": corpus.labels() });
    let peers = ask_python("neural.py", &input)?;
    let full: Vec<Vec<u32>> = short
        .concat()
        .chunks_exact(50)
        .map(<[u32]>::to_vec)
        .collect();

    let networks = [
        ("scm", NetworkConfig::scm(), 3.0),
        ("cnn", NetworkConfig::cnn(), 3.0),
        ("lstm", NetworkConfig::lstm(), 2.0),
    ];
    for (name, mut config, target) in networks {
        config.training.epochs = Some(EPOCHS);
        for (suffix, texts, target) in [("", &short, target), ("-full", &full, 1.0)] {
            let mut sequences = Sequences::new();
            texts
                .iter()
                .for_each(|text| sequences.push_ids(text.iter().copied()));
            let set = TrainingSet::new(&sequences, &corpus.labels()[..texts.len()], 2, rows);
            let (training, trained) = best_of(2, || Ok(config.fit(&set, 0, &no_progress)?))?;
            let (predicting, _) = best_of(3, || Ok(trained.network.logits(&sequences)?))?;
            let name = format!("{name}{suffix}");
            for (work, seconds) in [("train", training / EPOCHS as f64), ("predict", predicting)] {
                let [keras, pytorch] =
                    ["keras", "pytorch"].map(|peer| number(&peers[&name][peer][work]));
                let (keras, pytorch) = (keras?, pytorch?);
                let faster = if keras > pytorch {
                    ("Keras", keras)
                } else {
                    ("PyTorch", pytorch)
                };
                compare_rates(
                    &format!("{name}: {work}"),
                    "/s",
                    texts.len() as f64 / seconds,
                    faster,
                    target,
                );
            }
        }
    }
    Ok(())
}
