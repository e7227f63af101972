//! Scoring texts, and storing networks.

use mashair_neural::candle_core::{DType, Device};
use mashair_neural::{CandleNetwork, Mode, Network, Sequences};

use crate::common::{ROWS, random_network, recipes, small_configs, texts};

#[test]
fn a_texts_logits_do_not_depend_on_its_batch() {
    let singles: Vec<Sequences> = (0..270)
        .map(|text| texts([text * text % 17], text as u64))
        .collect();
    let mut all = Sequences::new();
    singles.iter().for_each(|single| all.append(single));
    for config in recipes().into_iter().chain(small_configs()) {
        let network = random_network(&config, 1);
        let together = network.logits(&all).unwrap();
        assert_eq!(together.len(), 270 * 3);
        for (single, expected) in singles.iter().zip(together.chunks(3)).step_by(7) {
            assert_eq!(network.logits(single).unwrap(), expected, "{config:?}");
        }
    }
}

#[test]
fn long_texts_lose_their_end() {
    for config in small_configs() {
        let network = random_network(&config, 2);
        let logits = |length| network.logits(&texts([length], 2)).unwrap();
        assert_eq!(logits(500), logits(config.length));
        assert_ne!(logits(500), logits(3));
    }
}

#[test]
fn a_position_is_the_weighted_sum_of_its_bag() {
    let network = random_network(&small_configs()[0], 3);
    let logits = |bag: &[(u32, f32)]| {
        let mut texts = Sequences::new();
        texts.push_position(bag.iter().copied());
        texts.push_ids([5, 6]);
        network.logits(&texts).unwrap()
    };
    assert_eq!(logits(&[(1, 2.0)]), logits(&[(1, 1.0), (1, 1.0)]));
    assert_eq!(logits(&[(1, 0.0)]), logits(&[]));
    assert_ne!(logits(&[(1, 2.0)]), logits(&[(1, 1.0)]));
}

#[test]
fn weights_rebuild_the_same_network() {
    let texts = texts([4, 0, 11], 4);
    for config in small_configs() {
        let network = random_network(&config, 4);
        let expected = network.logits(&texts).unwrap();
        let mut weights = network.weights();
        weights.reverse();
        let rebuilt = Network::from_weights(&config, 3, ROWS, weights).unwrap();
        assert_eq!(rebuilt.logits(&texts).unwrap(), expected);

        let in_candle = CandleNetwork::new(&network, &Device::Cpu, DType::F32).unwrap();
        let logits = in_candle.forward(&texts, Mode::Predict).unwrap();
        assert_eq!(logits.to_vec2::<f32>().unwrap().concat(), expected);
        assert_eq!(in_candle.to_network().unwrap().weights(), network.weights());
    }
}

#[test]
fn no_texts_give_no_logits() {
    assert!(
        random_network(&small_configs()[0], 5)
            .logits(&Sequences::new())
            .unwrap()
            .is_empty()
    );
}

#[test]
fn networks_cross_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Network, CandleNetwork, Sequences, mashair_neural::Error)>();
}
