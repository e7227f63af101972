//! Weight files: safetensors, and both kinds of `pytorch_model.bin`.
//!
//! A safetensors file is mapped, which takes `unsafe`, since most of it is word embeddings that a
//! job never reads.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use half::{bf16, f16};
use pytorch_reader::{DType, PytorchReader};
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors};

use crate::error::at;
use crate::{Error, Result};

pub(crate) type Weights = BTreeMap<String, Array>;

/// One of a checkpoint's weights. Clones share their values.
#[derive(Clone)]
pub struct Array {
    shape: Vec<usize>,
    kind: Kind,
    store: Arc<dyn AsRef<[u8]> + Send + Sync>,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    F32,
    F16,
    Bf16,
}

struct Floats(Vec<f32>);

impl AsRef<[u8]> for Floats {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Array {
    /// From row-major values.
    pub fn new(shape: Vec<usize>, values: Vec<f32>) -> Self {
        Self {
            shape,
            kind: Kind::F32,
            span: 0..size_of_val(&values[..]),
            store: Arc::new(Floats(values)),
        }
    }

    /// Its dimensions.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its values, row-major.
    pub fn values(&self) -> Cow<'_, [f32]> {
        match bytemuck::try_cast_slice(self.bytes()) {
            Ok(values) if self.kind == Kind::F32 => Cow::Borrowed(values),
            _ => {
                let mut values = Vec::new();
                self.decode(self.bytes(), &mut values);
                Cow::Owned(values)
            }
        }
    }

    /// Whether it has this shape, and the values to fill it.
    pub(crate) fn fills(&self, shape: &[usize]) -> bool {
        let size = if self.kind == Kind::F32 { 4 } else { 2 };
        let bytes = shape.iter().try_fold(size, |all, &n| n.checked_mul(all));
        self.shape == shape && bytes == Some(self.span.len())
    }

    /// Some rows of a table.
    pub(crate) fn rows(&self, rows: &[u32]) -> Vec<f32> {
        let size = self.span.len() / self.shape[0];
        let mut values = Vec::with_capacity(rows.len() * self.shape[1]);
        for &row in rows {
            self.decode(&self.bytes()[row as usize * size..][..size], &mut values);
        }
        values
    }

    fn bytes(&self) -> &[u8] {
        &(*self.store).as_ref()[self.span.clone()]
    }

    fn decode(&self, bytes: &[u8], out: &mut Vec<f32>) {
        let halves = || bytes.as_chunks().0.iter().map(|&b| u16::from_le_bytes(b));
        match self.kind {
            Kind::F32 => out.extend(bytes.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b))),
            Kind::F16 => out.extend(halves().map(|bits| f16::from_bits(bits).to_f32())),
            Kind::Bf16 => out.extend(halves().map(|bits| bf16::from_bits(bits).to_f32())),
        }
    }
}

impl std::fmt::Debug for Array {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Array{:?}", self.shape)
    }
}

/// The name that a weight has here, unless it is for another task, such as filling in words.
fn own_name(name: &str) -> Option<String> {
    let name = name.trim_start_matches("bert.");
    let name = name.trim_start_matches("roberta.");
    let parts = ["embeddings.", "encoder.", "pooler.", "classifier."];
    let wanted = parts.iter().any(|part| name.starts_with(part)) && !name.ends_with("_ids");
    // Checkpoints that came from TensorFlow keep its names.
    wanted.then(|| name.replace(".gamma", ".weight").replace(".beta", ".bias"))
}

fn not_floats(name: &str, kind: impl std::fmt::Debug) -> Error {
    Error::Unsupported(format!("the type {kind:?} of the weight {name}"))
}

pub(crate) fn read_safetensors(path: &Path) -> Result<Weights> {
    let file = File::open(path).map_err(at(path))?;
    // SAFETY: the bytes are only ever read as numbers. This crate, transformers and the hub's
    // client replace a weight file by renaming, which leaves a mapping whole.
    let map = Arc::new(unsafe { memmap2::Mmap::map(&file) }.map_err(at(path))?);
    let (header_size, header) =
        SafeTensors::read_metadata(&map).map_err(|error| Error::damaged(path.display(), error))?;
    let start = size_of::<u64>() + header_size;
    let mut weights = Weights::new();
    for (name, tensor) in header.tensors() {
        let Some(name) = own_name(&name) else {
            continue;
        };
        let array = Array {
            shape: tensor.shape.clone(),
            kind: match tensor.dtype {
                Dtype::F32 => Kind::F32,
                Dtype::F16 => Kind::F16,
                Dtype::BF16 => Kind::Bf16,
                other => return Err(not_floats(&name, other)),
            },
            store: map.clone(),
            span: start + tensor.data_offsets.0..start + tensor.data_offsets.1,
        };
        weights.insert(name, array);
    }
    Ok(weights)
}

/// The reader takes tensors out of the pickle, and runs nothing that it names.
pub(crate) fn read_pytorch(path: &Path) -> Result<Weights> {
    let reader = PytorchReader::new(path).map_err(|e| Error::damaged(path.display(), e))?;
    let wanted = reader
        .tensors()
        .par_iter()
        .filter_map(|(name, tensor)| Some((own_name(name)?, tensor)));
    let read = |(name, tensor): (String, &pytorch_reader::Tensor)| {
        let kind = match tensor.dtype() {
            DType::F32 => Kind::F32,
            DType::F16 => Kind::F16,
            DType::BF16 => Kind::Bf16,
            other => return Err(not_floats(&name, other)),
        };
        let bytes = tensor
            .read()
            .map_err(|e| Error::damaged(path.display(), e))?;
        let array = Array {
            shape: tensor.shape().to_vec(),
            kind,
            span: 0..bytes.len(),
            store: Arc::new(bytes),
        };
        Ok((name, array))
    };
    wanted.map(read).collect()
}

impl safetensors::View for &Array {
    fn dtype(&self) -> Dtype {
        match self.kind {
            Kind::F32 => Dtype::F32,
            Kind::F16 => Dtype::F16,
            Kind::Bf16 => Dtype::BF16,
        }
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        self.bytes().into()
    }

    fn data_len(&self) -> usize {
        self.span.len()
    }
}
