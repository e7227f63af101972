//! Trains a small candle network of your own through MMA pooling.

use mashair::neural::candle_core::{Device, Module, Tensor, Var};
use mashair::neural::{Pool, Pooling};

fn main() -> anyhow::Result<()> {
    let (device, pool) = (&Device::Cpu, Pool::new(Pooling::Mma, 2));
    // Two texts of four positions, with three numbers at each.
    let input = Tensor::arange(0f32, 24.0, device)?
        .sin()?
        .reshape((2, 4, 3))?;
    let network = |weights: &Tensor| pool.forward(&input.broadcast_matmul(weights)?);
    let target = network(&Tensor::new(&[[1f32], [-2.0], [0.5]], device)?)?;

    let weights = Var::new(&[[0.1f32], [0.1], [0.1]], device)?;
    for step in 0..=200 {
        let loss = (network(&weights)? - &target)?.sqr()?.mean_all()?;
        if let Some(gradient) = loss.backward()?.get(&weights) {
            weights.set(&(weights.as_tensor() - (gradient * 0.5)?)?)?;
        }
        if step % 50 == 0 {
            println!("step {step}: loss {:.5}", loss.to_scalar::<f32>()?);
        }
    }
    Ok(())
}
