//! Logits and gradients against PyTorch's with the same weights, from record_networks.py.

use std::collections::BTreeMap;

use mashair_neural::candle_core::{DType, Device, Tensor};
use mashair_neural::{CandleNetwork, Mode, Network, NetworkConfig, Result, Sequences, Weight};

use crate::common::{assert_close, numbers};

#[derive(serde::Deserialize)]
struct Case {
    config: NetworkConfig,
    texts: Vec<Vec<u32>>,
    labels: Vec<u32>,
    weights: Vec<Weight>,
    logits: Vec<f64>,
    gradients: BTreeMap<String, Vec<f64>>,
}

pub fn cross_entropy(logits: &Tensor, labels: &[u32]) -> Result<Tensor> {
    let labels = Tensor::new(labels, &Device::Cpu)?.unsqueeze(1)?;
    Ok((logits.exp()?.sum_keepdim(1)?.log()? - logits.gather(&labels, 1)?)?.mean_all()?)
}

#[test]
fn logits_and_gradients_match_pytorch() -> Result<()> {
    let cases: Vec<&str> = include_str!("pytorch.jsonl").lines().collect();
    assert_eq!(cases.len(), 5);
    for case in cases {
        let case: Case = serde_json::from_str(case).unwrap();
        let kind = &case.config.architecture;
        let mut texts = Sequences::new();
        case.texts.into_iter().for_each(|ids| texts.push_ids(ids));
        let network = Network::from_weights(&case.config, 3, 9, case.weights)?;
        for dtype in [DType::F32, DType::F64] {
            let network = CandleNetwork::new(&network, &Device::Cpu, dtype)?;
            let logits = network.forward(&texts, Mode::Train { seed: 0 })?;
            assert_close(
                &numbers(&logits),
                &case.logits,
                1e-5,
                &format!("{kind:?} logits"),
            );

            let gradients = cross_entropy(&logits, &case.labels)?.backward()?;
            for (name, expected) in &case.gradients {
                assert!(
                    expected.iter().any(|value| value.abs() > 1e-3),
                    "{name} tests nothing"
                );
                let (_, weight) = network
                    .variables()
                    .iter()
                    .find(|pair| pair.0 == *name)
                    .unwrap();
                let found = numbers(gradients.get(weight).unwrap());
                assert_close(&found, expected, 1e-5, &format!("{kind:?} {name}"));
            }
        }
    }
    Ok(())
}
