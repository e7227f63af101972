//! A linear layer and its activation.

use std::sync::{Mutex, OnceLock, PoisonError};

use candle_core::{CpuStorage, CustomOp1, CustomOp3, Layout, Result, Shape, Tensor, bail};
use candle_nn::{Linear, Module, VarBuilder};
use mashair_neural::simd::vectorised;

use super::{Gradients, gradients, rows, values, with_rows};
use crate::kernel::math::{gelu, gelu_slope};
use crate::kernel::{ByColumn, Format, Left, Quantised, Right, Rows, map_chunks, product};

/// How a model's linear layers multiply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Products {
    /// By candle's own operations, on any device.
    Plain,
    /// On the CPU, with gradients.
    Learning(Format),
    /// On the CPU, with the weights packed once. Bytes are fitted to the first input.
    Fixed(Format),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activation {
    None,
    Gelu,
}

pub(crate) enum Dense {
    Plain(Linear, Activation),
    Learning([Tensor; 2], Activation, Format),
    Fixed(Box<Fixed>),
}

impl Dense {
    pub fn new(
        (inputs, outputs): (usize, usize),
        activation: Activation,
        products: Products,
        weights: VarBuilder,
    ) -> Result<Self> {
        let weight = weights.get((outputs, inputs), "weight")?;
        let bias = weights.get(outputs, "bias")?;
        Ok(match products {
            Products::Plain => Self::Plain(Linear::new(weight, Some(bias)), activation),
            Products::Learning(format) => Self::Learning([weight, bias], activation, format),
            Products::Fixed(format) => Self::Fixed(Box::new(Fixed {
                unpacked: Mutex::new(Some([weight, bias])),
                packed: OnceLock::new(),
                outputs,
                activation,
                format,
            })),
        })
    }
}

impl Module for Dense {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        match *self {
            Self::Plain(ref linear, Activation::None) => linear.forward(input),
            Self::Plain(ref linear, Activation::Gelu) => linear.forward(input)?.gelu_erf(),
            Self::Learning([ref weight, ref bias], activation, format) => {
                let op = Learning {
                    activation,
                    format,
                    sums: OnceLock::new(),
                };
                input.apply_op3(weight, bias, op)
            }
            Self::Fixed(ref fixed) => input.apply_op1_no_bwd(&**fixed),
        }
    }
}

enum Packed {
    Floats(Right, ByColumn),
    Bytes(Quantised),
}

impl Packed {
    fn floats(format: Format, weight: Rows, bias: &[f32]) -> Self {
        Self::Floats(
            Right::of_rows(format, weight),
            ByColumn::new(bias.iter().copied()),
        )
    }

    fn apply(&self, input: Rows, format: Format, then: impl Fn(f32) -> f32 + Sync) -> Vec<f32> {
        match self {
            Self::Bytes(layer) => layer.apply(input, then),
            Self::Floats(weight, bias) => product(
                &Left::of_rows(format, input),
                weight,
                #[inline(always)]
                |_, start, sums| {
                    for (sum, bias) in sums.iter_mut().zip(bias.from(start)) {
                        *sum = then(*sum + bias);
                    }
                },
            ),
        }
    }
}

/// Packs its weights at the first input, which the model's loader gives it, and then drops them.
pub(crate) struct Fixed {
    unpacked: Mutex<Option<[Tensor; 2]>>,
    packed: OnceLock<Packed>,
    outputs: usize,
    activation: Activation,
    format: Format,
}

impl Fixed {
    fn packed(&self, sample: Rows) -> Result<&Packed> {
        if let Some(packed) = self.packed.get() {
            return Ok(packed);
        }
        let unpacked = self.unpacked.lock();
        let Some([weight, bias]) = unpacked.unwrap_or_else(PoisonError::into_inner).take() else {
            bail!("a layer was used while it was being packed")
        };
        let packed = with_rows([&weight, &bias], |[weight, bias]| match self.format {
            Format::Int8 => Packed::Bytes(Quantised::new(weight, bias.get(0), sample)),
            format => Packed::floats(format, weight, bias.get(0)),
        })?;
        Ok(self.packed.get_or_init(|| packed))
    }
}

impl CustomOp1 for Fixed {
    fn name(&self) -> &'static str {
        "packed-dense"
    }

    fn cpu_fwd(&self, input: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let input = rows(input, layout)?;
        let packed = self.packed(input)?;
        let output = match self.activation {
            Activation::None => packed.apply(input, self.format, |sum| sum),
            #[allow(
                clippy::redundant_closure,
                reason = "only a closure is sure to be inlined"
            )]
            Activation::Gelu => packed.apply(
                input,
                self.format,
                #[inline(always)]
                |sum| gelu(sum),
            ),
        };
        Ok((CpuStorage::F32(output), (input.count, self.outputs).into()))
    }
}

struct Learning {
    activation: Activation,
    format: Format,
    /// What the activation was applied to.
    sums: OnceLock<Vec<f32>>,
}

impl CustomOp3 for Learning {
    fn name(&self) -> &'static str {
        "dense"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        weight: &CpuStorage,
        weight_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (input, weight) = (rows(input, input_layout)?, rows(weight, weight_layout)?);
        let packed = Packed::floats(self.format, weight, values(bias, bias_layout)?);
        let mut output = packed.apply(input, self.format, |sum| sum);
        if self.activation == Activation::Gelu {
            let sums = Rows::new(self.sums.get_or_init(|| output), weight.count);
            output = combine(
                [sums, sums],
                #[inline(always)]
                |sum, _| gelu(sum),
            );
        }
        Ok((CpuStorage::F32(output), (input.count, weight.count).into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        bias: &Tensor,
        _: &Tensor,
        of_output: &Tensor,
    ) -> Result<Gradients> {
        let (of_output, format) = (of_output.contiguous()?, self.format);
        let backward = |[input, weight, of_output]: [Rows; 3]| {
            let of_sums = self.sums.get().map(|sums| {
                combine(
                    [Rows::new(sums, weight.count), of_output],
                    #[inline(always)]
                    |sum, gradient| gelu_slope(sum) * gradient,
                )
            });
            let of_sums = of_sums
                .as_ref()
                .map_or(of_output, |values| Rows::new(values, weight.count));
            let times =
                |left, right| product(&left, &Right::of_columns(format, right), |_, _, _| ());
            [
                times(Left::of_rows(format, of_sums), weight),
                times(Left::of_columns(format, of_sums), input),
                column_sums(of_sums),
            ]
        };
        let values = with_rows([input, weight, &of_output], backward)?;
        gradients([input, weight, bias], values)
    }
}

fn combine([first, second]: [Rows; 2], merge: impl Fn(f32, f32) -> f32 + Sync) -> Vec<f32> {
    let size = first.count * first.width;
    let (mut output, merge) = (vec![0.0; size], &merge);
    map_chunks(&mut output, first.width, size, |(row, out)| {
        vectorised(
            #[inline(always)]
            move || {
                for ((out, &a), &b) in out.iter_mut().zip(first.get(row)).zip(second.get(row)) {
                    *out = merge(a, b);
                }
            },
        );
    });
    output
}

pub(super) fn column_sums(rows: Rows) -> Vec<f32> {
    vectorised(
        #[inline(always)]
        move || {
            let mut sums = vec![0.0; rows.width];
            for row in rows.iter() {
                sums.iter_mut().zip(row).for_each(|(sum, v)| *sum += v);
            }
            sums
        },
    )
}
