//! A network inside a candle-nn model.

use mashair_neural::candle_core::{DType, Device};
use mashair_neural::candle_nn::{AdamW, Optimizer, VarBuilder, VarMap};
use mashair_neural::{CandleNetwork, Mode, Network, Result};

use crate::common::{ROWS, assert_close, config, numbers, task};

fn scm(seed: u64) -> Result<Network> {
    let config = config(
        "embedding_size = 8
         length = 8
         architecture = { kind = 'scm', filters = [16], dense_units = 8, dropout = 0.0 }",
    );
    Network::untrained(&config, 3, ROWS, seed)
}

#[test]
fn running_statistics_reach_those_of_the_batch() -> Result<()> {
    let (texts, _) = task(30, 1);
    for dtype in [DType::F32, DType::F64] {
        let network = CandleNetwork::new(&scm(1)?, &Device::Cpu, dtype)?;
        let mut in_training = Vec::new();
        for seed in 0..200 {
            in_training = numbers(&network.forward(&texts, Mode::Train { seed })?);
        }
        let predicted = numbers(&network.forward(&texts, Mode::Predict)?);
        assert_close(&predicted, &in_training, 1e-4, "logits");
    }
    Ok(())
}

#[test]
fn a_var_map_trains_and_restores_it() -> Result<()> {
    let ((texts, _), map) = (task(30, 1), VarMap::new());
    let builder = VarBuilder::from_varmap(&map, DType::F32, &Device::Cpu).pp("inner");
    let network = CandleNetwork::from_builder(&scm(1)?, builder.clone())?;
    assert_eq!(network.to_network()?.weights(), scm(1)?.weights());

    let logits = network.forward(&texts, Mode::Train { seed: 0 })?;
    let before = network.to_network()?.weights();
    AdamW::new_lr(map.all_vars(), 0.1)?.backward_step(&logits.sqr()?.sum_all()?)?;
    let after = network.to_network()?.weights();
    for (before, after) in before.iter().zip(&after) {
        let is_statistic = ["norm.mean", "norm.variance"].contains(&before.0.as_str());
        assert_eq!(before == after, is_statistic, "{}", before.0);
    }

    let restored = CandleNetwork::from_builder(&scm(2)?, builder)?;
    assert_eq!(restored.to_network()?.weights(), after);
    let empty = VarBuilder::from_tensors(Default::default(), DType::F32, &Device::Cpu);
    assert!(CandleNetwork::from_builder(&scm(1)?, empty).is_err());
    Ok(())
}
