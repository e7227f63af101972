//! The kernels as candle custom ops, and their plain tensor forms for other devices and types.

mod network;
mod plain;
mod pool;

use candle_core::{CpuStorage, DType, Layout, Result, Tensor, bail};
pub use network::CandleNetwork;
pub(crate) use network::STATISTICS;
pub use pool::Pool;

/// Whether the kernels can take a tensor.
fn suits_kernels(tensor: &Tensor) -> bool {
    tensor.device().is_cpu() && tensor.dtype() == DType::F32
}

pub(crate) fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else {
        bail!("the kernels need a contiguous tensor")
    };
    Ok(&storage.as_slice::<f32>()?[start..end])
}

fn copy_values(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_dtype(DType::F32)?.to_vec1()
}
