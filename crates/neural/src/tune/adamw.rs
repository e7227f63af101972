//! AdamW with clipping. candle-nn's own has no clipping, makes a dozen passes over each weight, and
//! silently skips a variable that has no gradient.

use std::cell::RefCell;

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, CustomOp1, InplaceOp2, Layout, Result, Shape, Tensor, Var, bail};
use candle_nn::Optimizer;
use rayon::prelude::*;

use super::{Parameter, Schedule};
use crate::Adam;
use crate::candle::values;
use crate::kernel::vector::{LANES, vectorised};
use crate::train::Move;

pub(super) struct AdamW {
    parameters: Vec<(Parameter, Moments)>,
    settings: Adam,
    schedule: Schedule,
    steps: u64,
}

/// The running means of a gradient and of its square.
enum Moments {
    Cpu([Vec<f32>; 2]),
    Device([Tensor; 2]),
}

impl AdamW {
    pub fn with(
        parameters: Vec<Parameter>,
        (settings, schedule): (Adam, Schedule),
    ) -> Result<Self> {
        let start = |parameter: Parameter| {
            let variable = &parameter.variable;
            let moments = if variable.device().is_cpu() {
                Moments::Cpu([(); 2].map(|()| vec![0.0; variable.elem_count()]))
            } else {
                Moments::Device([variable.zeros_like()?, variable.zeros_like()?])
            };
            Ok((parameter, moments))
        };
        Ok(Self {
            parameters: parameters.into_iter().map(start).collect::<Result<_>>()?,
            settings,
            schedule,
            steps: 0,
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = &Var> {
        self.parameters
            .iter()
            .map(|(parameter, _)| &parameter.variable)
    }

    /// What brings the whole gradient's length within the limit.
    fn clipping(&self, gradients: &[Tensor]) -> Result<f32> {
        let Some(limit) = self.schedule.clip else {
            return Ok(1.0);
        };
        let squares = |gradient: &Tensor| match gradient.device().is_cpu() {
            true => gradient.apply_op1_no_bwd(&SumOfSquares),
            false => gradient.sqr()?.sum_all(),
        };
        let sums = gradients.iter().map(squares).collect::<Result<Vec<_>>>()?;
        let length = Tensor::stack(&sums, 0)?
            .sum_all()?
            .to_scalar::<f32>()?
            .sqrt();
        Ok((limit as f32 / length).min(1.0))
    }
}

impl Optimizer for AdamW {
    type Config = (Adam, Schedule);

    fn new(variables: Vec<Var>, config: Self::Config) -> Result<Self> {
        let parameters = variables.iter().map(|v| Parameter::new("a variable", v));
        Self::with(parameters.collect(), config)
    }

    fn step(&mut self, store: &GradStore) -> Result<()> {
        self.steps += 1;
        let mut gradients = Vec::new();
        for (parameter, _) in self.parameters.iter().filter(|(p, _)| p.rate != 0.0) {
            gradients.push(match (store.get(&parameter.variable), &parameter.mask) {
                (None, _) => bail!("{} got no gradient", parameter.name),
                (Some(gradient), None) => gradient.contiguous()?,
                (Some(gradient), Some(mask)) => gradient.broadcast_mul(mask)?,
            });
        }
        let scale = self.clipping(&gradients)?;
        let learning = self.parameters.iter_mut().filter(|(p, _)| p.rate != 0.0);
        for ((parameter, moments), gradient) in learning.zip(&gradients) {
            let settings = Adam {
                learning_rate: self.settings.learning_rate * parameter.rate,
                beta1: self.settings.beta1 * f64::from(parameter.momentum),
                ..self.settings
            };
            let decay = self.schedule.weight_decay * f64::from(parameter.decays);
            let step = Move {
                scale,
                keep: (1.0 - settings.learning_rate * decay) as f32,
                ..Move::new(&settings, self.steps)
            };
            moments.apply(step, &parameter.variable, gradient)?;
        }
        Ok(())
    }

    fn learning_rate(&self) -> f64 {
        self.settings.learning_rate
    }

    fn set_learning_rate(&mut self, rate: f64) {
        self.settings.learning_rate = rate;
    }
}

impl Moments {
    fn apply(&mut self, step: Move, variable: &Var, gradient: &Tensor) -> Result<()> {
        let [mean, square] = match self {
            Self::Cpu(moments) => {
                return variable.inplace_op2(gradient, &Fused(step, moments.into()));
            }
            Self::Device(moments) => moments,
        };
        let [gain1, gain2, scale] = [step.gain1, step.gain2, step.scale].map(f64::from);
        *mean = ((&*mean * (1.0 - gain1))? + (gradient * (gain1 * scale))?)?;
        *square = ((&*square * (1.0 - gain2))? + (gradient.sqr()? * (gain2 * scale * scale))?)?;
        let [rate, epsilon, keep] = [step.rate, step.epsilon, step.keep].map(f64::from);
        let change = ((&*mean * rate)? / (square.sqrt()? + epsilon)?)?;
        variable.set(&((variable.detach() * keep)? - change)?)
    }
}

struct Fused<'a>(Move, RefCell<&'a mut [Vec<f32>; 2]>);

impl InplaceOp2 for Fused<'_> {
    fn name(&self) -> &'static str {
        "adamw"
    }

    fn cpu_fwd(
        &self,
        weights: &mut CpuStorage,
        _: &Layout,
        gradient: &CpuStorage,
        layout: &Layout,
    ) -> Result<()> {
        let CpuStorage::F32(weights) = weights else {
            bail!("the trainer needs f32 variables")
        };
        let [means, squares] = &mut **self.1.borrow_mut();
        self.0
            .apply(weights, means, squares, values(gradient, layout)?);
        Ok(())
    }
}

struct SumOfSquares;

impl CustomOp1 for SumOfSquares {
    fn name(&self) -> &'static str {
        "sum-of-squares"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let sum = |block: &[f32]| {
            vectorised(
                #[inline(always)]
                || {
                    let ((chunks, rest), mut sums) = (block.as_chunks::<LANES>(), [0.0; LANES]);
                    for chunk in chunks {
                        sums.iter_mut()
                            .zip(chunk)
                            .for_each(|(sum, x)| *sum += x * x);
                    }
                    sums.into_iter()
                        .chain(rest.iter().map(|x| x * x))
                        .sum::<f32>()
                },
            )
        };
        // Blocks of a fixed size, so that the threads do not change the sum.
        let sums: Vec<f32> = values(storage, layout)?
            .par_chunks(1 << 16)
            .map(sum)
            .collect();
        Ok((CpuStorage::F32(vec![sums.iter().sum()]), ().into()))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;
    use candle_nn::ParamsAdamW;

    use super::*;

    #[test]
    fn both_forms_match_candles_adamw_on_clipped_gradients() -> Result<()> {
        let start = Tensor::arange(-20f32, 20.0, &Device::Cpu)?;
        let [fused, plain, theirs] = [(); 3].map(|()| Var::from_tensor(&start).unwrap());
        let schedule = Schedule {
            clip: Some(100.0),
            weight_decay: 0.1,
            ..Schedule::default()
        };
        let settings = Adam {
            learning_rate: 0.5,
            epsilon: 1e-12,
            ..Adam::default()
        };
        let mut ours = [&fused, &plain].map(|variable| {
            let mut optimiser = AdamW::new(vec![variable.clone()], (settings, schedule)).unwrap();
            optimiser.parameters[0].0.decays = true;
            optimiser
        });
        ours[1].parameters[0].1 = Moments::Device([start.zeros_like()?, start.zeros_like()?]);
        let settings = ParamsAdamW {
            lr: 0.5,
            eps: 1e-12,
            weight_decay: 0.1,
            ..ParamsAdamW::default()
        };
        let mut reference = candle_nn::AdamW::new(vec![theirs.clone()], settings)?;
        // The gradient's length starts at 146, and falls below the limit midway.
        for _ in 0..10 {
            ours[0].backward_step(&fused.sqr()?.sum_all()?)?;
            ours[1].backward_step(&plain.sqr()?.sum_all()?)?;
            let loss = theirs.sqr()?.sum_all()?;
            let length = 2.0 * f64::from(loss.to_scalar::<f32>()?).sqrt();
            reference.backward_step(&(loss * (100.0 / length).min(1.0))?)?;
        }
        for variable in [&fused, &plain] {
            let gap = (variable.as_tensor() - theirs.as_tensor())?
                .abs()?
                .max_all()?;
            assert!(gap.to_scalar::<f32>()? < 1e-4, "{gap}");
        }
        let unconnected = ours[0].backward_step(&plain.sum_all()?).unwrap_err();
        assert!(unconnected.to_string().contains("got no gradient"));
        Ok(())
    }
}
