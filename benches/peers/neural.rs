//! Training and prediction of the networks, against Keras and PyTorch.

use std::collections::HashSet;

use anyhow::Result;
use mashair::classical::no_progress;
use mashair::neural::candle_core::{DType, Device, Tensor};
use mashair::neural::{NetworkConfig, Sequences, TrainingSet};
use mashair::{Analyzer, AnalyzerConfig, Corpus, Preset};
use mashair_core::Interner;
use serde_json::json;

use crate::{ask_python, best_of, compare_rates, number};

const EPOCHS: usize = 3;

/// Multiplications a second in one large matrix product, on all the cores.
fn product_rate() -> Result<f64> {
    let ones = |shape| Tensor::ones(shape, DType::F32, &Device::Cpu);
    let (left, right) = (ones((2048, 512))?, ones((512, 2048))?);
    let (seconds, _) = best_of(9, || Ok(left.matmul(&right)?))?;
    Ok(2048.0 * 512.0 * 2048.0 / seconds)
}

/// The multiplications of a full text's matrix products, with a batch's repeated words multiplied
/// once and Winograd's halving.
fn multiplications(name: &str, work: &str, texts: &[Vec<u32>]) -> f64 {
    let distinct = |batch: &[Vec<u32>]| HashSet::<u32>::from_iter(batch.concat()).len();
    let batches = texts.chunks(if work == "train" { 64 } else { 256 });
    let words = batches.map(distinct).sum::<usize>() as f64 / texts.len() as f64;
    let later_convolutions = 1.5 * f64::from(46 * 512 * 256 + 44 * 256 * 128 + 42 * 128 * 64);
    // Going back takes two products for each one, except in the CNN, which needs none.
    match (name, work) {
        ("scm", "train") => 3.0 * (words * 128.0 * 1536.0 + later_convolutions),
        ("scm", _) => words * 128.0 * 1536.0 + later_convolutions,
        ("cnn", _) => words * 256.0 * 6144.0,
        // Dropout makes every position's input its own.
        (_, "train") => 3.0 * (50.0 * 128.0 + 49.0 * 196.0) * 784.0,
        _ => (words * 128.0 + 49.0 * 196.0) * 784.0,
    }
}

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
    for (network, mut config, target) in networks {
        config.training.epochs = Some(EPOCHS);
        for (suffix, texts, target) in [("", &short, target), ("-full", &full, 2.0)] {
            let mut sequences = Sequences::new();
            texts
                .iter()
                .for_each(|text| sequences.push_ids(text.iter().copied()));
            let set = TrainingSet::new(&sequences, &corpus.labels()[..texts.len()], 2, rows);
            let (training, trained) = best_of(2, || Ok(config.fit(&set, 0, &no_progress)?))?;
            let (predicting, _) = best_of(3, || Ok(trained.network.logits(&sequences)?))?;
            let name = format!("{network}{suffix}");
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
                if !suffix.is_empty() {
                    let limit = product_rate()? / multiplications(network, work, texts);
                    println!(
                        "    the products alone would allow {limit:.0}/s, {:.1}x",
                        limit / faster.1
                    );
                }
            }
        }
    }
    Ok(())
}
