//! Arrow's C stream interface, in both directions.

use std::ffi::CStr;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::invalid;

const STREAM: &CStr = c"arrow_array_stream";

/// The chunks of the first column of a frame, in the frame's own memory.
#[allow(unsafe_code, reason = "it maps another library's memory")]
pub fn import(frame: &Bound<PyAny>) -> PyResult<Vec<ArrayRef>> {
    let capsule = frame.call_method0("__arrow_c_stream__")?;
    let stream = capsule.cast::<PyCapsule>()?.pointer_checked(Some(STREAM))?;
    // SAFETY: by Arrow's PyCapsule protocol, a capsule of this name holds an `ArrowArrayStream`
    // for one consumer to move out. The capsule is new, and lives until this function returns.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) };
    let mut chunks = Vec::new();
    for batch in reader.map_err(invalid)? {
        chunks.extend(batch.map_err(invalid)?.columns().first().cloned());
    }
    // Arrow does not promise that a string is UTF-8, and `&str` must be.
    let check = |chunk: &ArrayRef| chunk.to_data().validate_full();
    let checked = frame.py().detach(|| chunks.iter().try_for_each(check));
    checked.map_err(invalid)?;
    Ok(chunks)
}

pub fn export<'py>(py: Python<'py>, batch: &RecordBatch) -> PyResult<Bound<'py, PyCapsule>> {
    let batches = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
    PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), STREAM)
}
