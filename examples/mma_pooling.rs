//! Trains a candle-nn network of your own, in which MMA pooling and a whole SCM are two layers.

use mashair::neural::candle_core::{DType, Device, Module, Tensor};
use mashair::neural::candle_nn::{self as nn, AdamW, Optimizer, VarBuilder, VarMap};
use mashair::neural::{
    Architecture, CandleNetwork, Mode, Network, NetworkConfig, Pool, Pooling, Scm, Sequences,
};

const WORDS: u32 = 20;
const LENGTH: usize = 12;
const WIDTH: usize = 8;

/// Embedding, a dense layer and MMA pooling, beside an SCM; one output layer reads both.
struct Own {
    embedding: nn::Embedding,
    dense: nn::Linear,
    scm: CandleNetwork,
    output: nn::Linear,
}

impl Own {
    fn new(builder: VarBuilder) -> anyhow::Result<Self> {
        let mut layers = Scm::default();
        (layers.filters, layers.dense_units) = (vec![16], WIDTH);
        let mut config = NetworkConfig::new(Architecture::Scm(layers));
        (config.embedding_size, config.length) = (WIDTH, LENGTH);
        let scm = Network::untrained(&config, WIDTH, WORDS as usize, 7)?;
        Ok(Self {
            embedding: nn::embedding(WORDS as usize, WIDTH, builder.pp("embedding"))?,
            dense: nn::linear(WIDTH, WIDTH, builder.pp("dense"))?,
            scm: CandleNetwork::from_builder(&scm, builder.pp("scm"))?,
            output: nn::linear(2 * WIDTH, 2, builder.pp("output"))?,
        })
    }

    fn logits(&self, texts: &[Vec<u32>], mode: Mode) -> anyhow::Result<Tensor> {
        let ids = Tensor::new(texts.to_vec(), &Device::Cpu)?;
        let positions = ids.apply(&self.embedding)?.apply(&self.dense)?.tanh()?;
        let pooled = Pool::new(Pooling::Mma, LENGTH).forward(&positions)?;

        let mut sequences = Sequences::new();
        for text in texts {
            sequences.push_ids(text.iter().copied());
        }
        let both = [pooled.squeeze(1)?, self.scm.forward(&sequences, mode)?];
        Ok(Tensor::cat(&both, 1)?.apply(&self.output)?)
    }
}

/// Random texts, each labelled by whether it holds word 0.
fn batch(random: &mut fastrand::Rng, size: usize) -> anyhow::Result<(Vec<Vec<u32>>, Tensor)> {
    let text = |_| (0..LENGTH).map(|_| random.u32(..WORDS)).collect();
    let texts: Vec<Vec<u32>> = (0..size).map(text).collect();
    let labels = texts.iter().map(|text| u32::from(text.contains(&0)));
    let labels = Tensor::from_iter(labels, &Device::Cpu)?;
    Ok((texts, labels))
}

fn main() -> anyhow::Result<()> {
    let variables = VarMap::new();
    let network = Own::new(VarBuilder::from_varmap(
        &variables,
        DType::F32,
        &Device::Cpu,
    ))?;
    let mut optimiser = AdamW::new_lr(variables.all_vars(), 0.02)?;
    let mut random = fastrand::Rng::with_seed(7);
    for step in 0..=150 {
        let (texts, labels) = batch(&mut random, 32)?;
        let logits = network.logits(&texts, Mode::Train { seed: step })?;
        let loss = nn::loss::cross_entropy(&logits, &labels)?;
        optimiser.backward_step(&loss)?;
        if step % 50 == 0 {
            println!("step {step}: loss {:.4}", loss.to_scalar::<f32>()?);
        }
    }

    let (texts, labels) = batch(&mut random, 200)?;
    let predicted = network.logits(&texts, Mode::Predict)?.argmax(1)?;
    let right = predicted.eq(&labels)?.to_dtype(DType::F32)?.mean_all()?;
    println!("accuracy on new texts: {:.3}", right.to_scalar::<f32>()?);
    Ok(())
}
