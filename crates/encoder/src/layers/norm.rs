//! Dropout, the residual sum and layer normalisation, in one pass.
//!
//! candle's own fused normalisation has no gradient, and silently cuts the graph.

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor};
use candle_nn::VarBuilder;
use candle_nn::ops::{layer_norm, layer_norm_slow};
use mashair_neural::simd::vectorised;

use super::dense::column_sums;
use super::{Dropout, Gradients, Products, gradients, rows, values, with_rows};
use crate::kernel::math::sum;
use crate::kernel::{Rows, map_chunks};

/// The rows whose share of the weights' gradient one task sums.
const ROWS_A_TASK: usize = 32;

pub(crate) struct Norm {
    scale: Tensor,
    shift: Tensor,
    epsilon: f32,
    plain: bool,
}

impl Norm {
    pub fn new(size: usize, epsilon: f32, products: Products, weights: VarBuilder) -> Result<Self> {
        Ok(Self {
            scale: weights.get(size, "weight")?,
            shift: weights.get(size, "bias")?,
            epsilon,
            plain: products == Products::Plain,
        })
    }

    /// Normalises `dropout(change) + base`.
    pub fn forward(&self, change: &Tensor, dropout: Dropout, base: &Tensor) -> Result<Tensor> {
        let epsilon = self.epsilon;
        if !self.plain {
            let weights = Tensor::cat(&[&self.scale, &self.shift], 0)?;
            return change.apply_op3(base, &weights, Fused { dropout, epsilon });
        }
        let sums = (dropout.apply(change)? + base)?;
        if self.scale.is_variable() {
            layer_norm_slow(&sums, &self.scale, &self.shift, epsilon)
        } else {
            layer_norm(&sums, &self.scale, &self.shift, epsilon)
        }
    }
}

struct Fused {
    dropout: Dropout,
    epsilon: f32,
}

impl Fused {
    /// Writes a row's sum at zero mean and unit variance, and returns the factor that took.
    #[inline(always)]
    fn standardise(&self, change: Rows, base: Rows, row: usize, out: &mut [f32]) -> f32 {
        let size = out.len() as f32;
        out.copy_from_slice(change.get(row));
        self.dropout.mask(row * out.len(), out);
        for (out, base) in out.iter_mut().zip(base.get(row)) {
            *out += base;
        }
        let mean = sum([out], |[x]| x) / size;
        let variance = sum([out], |[x]| (x - mean) * (x - mean)) / size;
        let factor = 1.0 / (variance + self.epsilon).sqrt();
        for out in out {
            *out = (*out - mean) * factor;
        }
        factor
    }

    fn backward(&self, [change, base, weights, of_output]: [Rows; 4]) -> [Vec<f32>; 3] {
        let (width, size) = (change.width, change.count * change.width);
        let scales = &weights.get(0)[..width];
        let mut of_base = vec![0.0; size];
        let of_scales = map_chunks(&mut of_base, ROWS_A_TASK * width, size, |(task, out)| {
            vectorised(
                #[inline(always)]
                move || {
                    let mut of_scales = vec![0.0; width];
                    for (row, out) in (task * ROWS_A_TASK..).zip(out.chunks_exact_mut(width)) {
                        let factor = self.standardise(change, base, row, out);
                        let given = of_output.get(row);
                        let mean = sum([given, scales], |[g, s]| g * s) / width as f32;
                        let along = sum([given, scales, out], |[g, s, x]| g * s * x) / width as f32;
                        let inputs = given.iter().zip(scales).zip(&mut of_scales);
                        for (x, ((given, scale), of_scale)) in out.iter_mut().zip(inputs) {
                            *of_scale += given * *x;
                            *x = factor * (given * scale - mean - *x * along);
                        }
                    }
                    of_scales
                },
            )
        });
        let mut of_change = of_base.clone();
        map_chunks(&mut of_change, width, size, |(row, out)| {
            vectorised(
                #[inline(always)]
                move || self.dropout.mask(row * width, out),
            );
        });
        let mut of_weights = column_sums(Rows::new(&of_scales.concat(), width));
        of_weights.extend(column_sums(of_output));
        [of_change, of_base, of_weights]
    }
}

impl CustomOp3 for Fused {
    fn name(&self) -> &'static str {
        "add-and-normalise"
    }

    fn cpu_fwd(
        &self,
        change: &CpuStorage,
        layout: &Layout,
        base: &CpuStorage,
        base_layout: &Layout,
        weights: &CpuStorage,
        weights_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (change, base) = (rows(change, layout)?, rows(base, base_layout)?);
        let (scales, shifts) = values(weights, weights_layout)?.split_at(change.width);
        let size = change.count * change.width;
        let mut output = vec![0.0; size];
        map_chunks(&mut output, change.width, size, |(row, out)| {
            vectorised(
                #[inline(always)]
                move || {
                    self.standardise(change, base, row, out);
                    for ((out, &scale), &shift) in out.iter_mut().zip(scales).zip(shifts) {
                        *out = out.mul_add(scale, shift);
                    }
                },
            );
        });
        Ok((CpuStorage::F32(output), layout.shape().clone()))
    }

    fn bwd(
        &self,
        change: &Tensor,
        base: &Tensor,
        weights: &Tensor,
        _: &Tensor,
        of_output: &Tensor,
    ) -> Result<Gradients> {
        let inputs = [change, base, weights, &of_output.contiguous()?];
        let values = with_rows(inputs, |rows| self.backward(rows))?;
        gradients([change, base, weights], values)
    }
}
