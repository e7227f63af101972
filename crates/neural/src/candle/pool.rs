//! Pooling as a candle module.

use candle_core::{CpuStorage, CustomOp1, CustomOp2, Layout, Module, Result, Shape, Tensor, bail};

use super::{plain, suits_kernels, values};
use crate::Pooling;
use crate::layers::pool::Windows;

/// Pools a `(batch, length, channels)` tensor along its length, in windows that do not overlap.
/// Positions left over at the end are dropped. At a tie the first position takes the gradient, as
/// in PyTorch.
///
/// ```
/// use mashair_neural::candle_core::{Device, Module, Tensor};
/// use mashair_neural::{Pool, Pooling};
///
/// let input = Tensor::new(&[[[1f32], [3.0], [8.0], [0.0]]], &Device::Cpu)?;
/// let output = Pool::new(Pooling::Mma, 2).forward(&input)?;
/// assert_eq!(output.to_vec3::<f32>()?, [[[2.5], [6.0]]]);
/// # Ok::<(), mashair_neural::candle_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pool {
    pooling: Pooling,
    window: usize,
    channels_first: bool,
}

impl Pool {
    /// A pooling layer. A window as long as the input pools it whole.
    pub fn new(pooling: Pooling, window: usize) -> Self {
        Self {
            pooling,
            window,
            channels_first: false,
        }
    }

    /// Takes and gives `(batch, channels, length)`, as candle's convolutions do.
    pub fn channels_first(self) -> Self {
        Self {
            channels_first: true,
            ..self
        }
    }
}

impl Module for Pool {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let turn = |tensor: &Tensor| {
            if self.channels_first {
                tensor.transpose(1, 2)
            } else {
                Ok(tensor.clone())
            }
        };
        let input = turn(input)?;
        let Self {
            pooling, window, ..
        } = *self;
        let length = input.dims3()?.1;
        if window == 0 || window > length {
            bail!("the pooling window is {window}, but must be from 1 to the length, {length}")
        }
        if !input.dtype().is_float() {
            bail!(
                "pooling needs floating-point values, not {:?}",
                input.dtype()
            )
        }
        if suits_kernels(&input) && u32::try_from(input.elem_count()).is_ok() {
            turn(&input.contiguous()?.apply_op1(Kernel { pooling, window })?)
        } else {
            turn(&plain::pool(&input, pooling, window)?)
        }
    }
}

/// With one argument, the pooling. With the output's gradient as a second, its backward step.
struct Kernel {
    pooling: Pooling,
    window: usize,
}

impl Kernel {
    fn over(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
        work: impl FnOnce(Windows),
    ) -> Result<()> {
        let (texts, length, channels) = layout.shape().dims3()?;
        let input = values(storage, layout)?;
        if !input.is_empty() {
            let used = length - length % self.window;
            let rows = |text| (text * length) as u32..(text * length + used) as u32;
            let taps: Vec<u32> = (0..texts).flat_map(rows).collect();
            work(Windows {
                pooling: self.pooling,
                input,
                channels,
                taps: &taps,
                width: self.window,
            });
        }
        Ok(())
    }
}

impl CustomOp1 for Kernel {
    fn name(&self) -> &'static str {
        "mashair-pool"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (texts, length, channels) = layout.shape().dims3()?;
        let shape = Shape::from((texts, length / self.window, channels));
        let mut output = vec![0.0; shape.elem_count()];
        self.over(storage, layout, |windows| windows.pool(&mut output))?;
        Ok((CpuStorage::F32(output), shape))
    }

    fn bwd(&self, input: &Tensor, _: &Tensor, of_output: &Tensor) -> Result<Option<Tensor>> {
        input
            .apply_op2_no_bwd(&of_output.contiguous()?, self)
            .map(Some)
    }
}

impl CustomOp2 for Kernel {
    fn name(&self) -> &'static str {
        "mashair-pool-backward"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
        of_output: &CpuStorage,
        output_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let of_output = values(of_output, output_layout)?;
        let mut of_input = vec![0.0; layout.shape().elem_count()];
        self.over(storage, layout, |windows| {
            windows.unpool(of_output, &mut of_input)
        })?;
        Ok((CpuStorage::F32(of_input), layout.shape().clone()))
    }
}
