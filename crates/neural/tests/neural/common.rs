//! Small networks and texts.

use std::ops::ControlFlow;

use fastrand::Rng;
use mashair_neural::candle_core::{DType, Tensor};
use mashair_neural::{Network, NetworkConfig, Sequences, Trained, TrainingSet};

pub const ROWS: usize = 40;

pub fn go_on(_: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

pub fn config(text: &str) -> NetworkConfig {
    toml::from_str(text).unwrap()
}

pub fn recipes() -> [NetworkConfig; 5] {
    [
        NetworkConfig::scm,
        NetworkConfig::cnn,
        NetworkConfig::lstm,
        NetworkConfig::rnn,
        NetworkConfig::cnn_lstm,
    ]
    .map(|recipe| recipe())
}

/// Every kind of layer, in sizes that fit no vector or window evenly.
pub fn small_configs() -> Vec<NetworkConfig> {
    let scm = "kind = 'scm', dense_units = 7, dropout = 0.25";
    [
        format!("{scm}, filters = [9, 6]"),
        format!("{scm}, filters = [6], kernel_size = 4, pooling = 'max', pool_size = 3"),
        format!("{scm}, filters = [6], kernel_size = 2, pooling = 'min', pool_size = 4"),
        format!("{scm}, filters = [6], kernel_size = 1, pooling = 'average', pool_size = 11"),
        // Wide enough for Winograd's tiles.
        format!("{scm}, filters = [64, 67]"),
        "kind = 'cnn', kernel_sizes = [1, 4, 11], filters = 7".into(),
        "kind = 'lstm', units = 5".into(),
        "kind = 'lstm', units = 3, bidirectional = true, dropout = 0.0".into(),
        "kind = 'rnn', units = 5, bidirectional = true".into(),
        "kind = 'cnn-lstm', filters = 6, units = 5, bidirectional = true".into(),
    ]
    .iter()
    .map(|layers| {
        config(&format!(
            "embedding_size = 5\nlength = 11\narchitecture = {{ {layers} }}"
        ))
    })
    .collect()
}

/// Texts of these lengths, with repeated words, weighted bags and empty bags.
pub fn texts(lengths: impl IntoIterator<Item = usize>, seed: u64) -> Sequences {
    let mut random = Rng::with_seed(seed);
    let mut texts = Sequences::new();
    for length in lengths {
        for _ in 0..length {
            let mut word = Rng::with_seed(random.u64(..30));
            let size = [1, 1, 1, 1, 2, 3, 4, 0][word.usize(..8)];
            texts.push_position((0..size).map(|_| (word.u32(..ROWS as u32), 0.5 + word.f32())));
        }
        texts.end_text();
    }
    texts
}

/// A network whose biases and statistics are random too, so that padding has an effect.
pub fn random_network(config: &NetworkConfig, seed: u64) -> Network {
    let mut random = Rng::with_seed(seed);
    let mut weights = Network::untrained(config, 3, ROWS, seed).unwrap().weights();
    for (name, shape, values) in &mut weights {
        if name == "embedding" {
            values.fill_with(|| 2.0 * random.f32() - 1.0);
        } else if shape.len() == 1 {
            values
                .iter_mut()
                .for_each(|value| *value += 0.5 * random.f32() - 0.15);
        }
    }
    Network::from_weights(config, 3, ROWS, weights).unwrap()
}

/// Texts whose class is told by a word, 0, 1 or 2, that each holds twice among noise.
pub fn task(count: usize, seed: u64) -> (Sequences, Vec<u32>) {
    let mut random = Rng::with_seed(seed);
    let labels: Vec<u32> = (0..count).map(|_| random.u32(..3)).collect();
    let mut texts = Sequences::new();
    for &label in &labels {
        let mut ids = vec![label; 2];
        ids.extend((0..random.usize(1..5)).map(|_| random.u32(3..ROWS as u32)));
        random.shuffle(&mut ids);
        texts.push_ids(ids);
    }
    (texts, labels)
}

pub fn fit(config: &NetworkConfig, (texts, labels): &(Sequences, Vec<u32>), seed: u64) -> Trained {
    config
        .fit(&TrainingSet::new(texts, labels, 3, ROWS), seed, &go_on)
        .unwrap()
}

pub fn accuracy(network: &Network, (texts, labels): &(Sequences, Vec<u32>)) -> f64 {
    let logits = network.logits(texts).unwrap();
    let rows = logits.chunks(network.class_count()).zip(labels);
    let right = rows.filter(|(row, label)| row.iter().all(|&logit| logit <= row[**label as usize]));
    right.count() as f64 / labels.len() as f64
}

pub fn numbers(tensor: &Tensor) -> Vec<f64> {
    tensor
        .flatten_all()
        .unwrap()
        .to_dtype(DType::F64)
        .unwrap()
        .to_vec1()
        .unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance,
            "{what}[{index}]: {found} for {expected}"
        );
    }
}

/// `value` after `change`.
pub fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}
