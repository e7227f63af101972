//! The layers that the model is written in. Each is a custom op on the CPU, and plain tensor
//! operations on other devices, which are also what the custom op is tested against.

mod attention;
mod dense;
mod dropout;
mod norm;

pub(crate) use attention::{Attention, Texts};
use candle_core::{CpuStorage, Layout, Result, Storage, Tensor, bail};
pub(crate) use dense::{Activation, Dense, Products};
pub(crate) use dropout::{Dropout, Noise};
pub(crate) use norm::Norm;

use crate::kernel::Rows;

fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice::<f32>()?[start..end]),
        None => bail!("the kernels need a contiguous tensor"),
    }
}

fn rows<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<Rows<'a>> {
    let width = layout.dims().last().copied().unwrap_or(1);
    Ok(Rows::new(values(storage, layout)?, width))
}

/// Lends the rows of tensors on the CPU, without the copies that `to_vec2` makes.
fn with_rows<const N: usize, T>(
    tensors: [&Tensor; N],
    task: impl FnOnce([Rows; N]) -> T,
) -> Result<T> {
    let held = tensors.map(Tensor::storage_and_layout);
    let mut all = [Rows::new(&[], 1); N];
    for (out, (storage, layout)) in all.iter_mut().zip(&held) {
        let Storage::Cpu(storage) = &**storage else {
            bail!("the kernels need a tensor on the CPU")
        };
        *out = rows(storage, layout)?;
    }
    Ok(task(all))
}

type Gradients = (Option<Tensor>, Option<Tensor>, Option<Tensor>);

fn gradients(of: [&Tensor; 3], values: [Vec<f32>; 3]) -> Result<Gradients> {
    let shaped = |like: &Tensor, values| Tensor::from_vec(values, like.shape(), like.device());
    let [first, second, third] = values;
    Ok((
        Some(shaped(of[0], first)?),
        Some(shaped(of[1], second)?),
        Some(shaped(of[2], third)?),
    ))
}
