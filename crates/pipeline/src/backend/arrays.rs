//! Named arrays and a JSON manifest in one safetensors file, under a checksum.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use half::f16;
use half::slice::HalfFloatSliceExt;
use mashair_core::Strings;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Result};

const MANIFEST: &str = "mashair";
const CHECKSUM: &str = "checksum";
/// Shorter arrays, such as biases, keep full precision in a compact file.
const SHORTEST_HALVED: usize = 4_096;

fn checksum(manifest: &str, tensors: &BTreeMap<&str, TensorView>) -> [u8; 8] {
    let mut hasher = Xxh3::new();
    hasher.update(manifest.as_bytes());
    for (name, tensor) in tensors {
        hasher.update(format!("\n{name} {} {:?}\n", tensor.dtype(), tensor.shape()).as_bytes());
        hasher.update(tensor.data());
    }
    hasher.digest().to_le_bytes()
}

/// A name, a type, a shape and the values' bytes.
type Tensor<'a> = (String, Dtype, Vec<usize>, Cow<'a, [u8]>);

/// What a backend keeps in a model file besides its arrays.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    pub(crate) kind: String,
    pub(crate) settings: Value,
}

impl Stored {
    /// `kind` says which backend can load these settings.
    pub fn new(kind: &str, settings: &impl Serialize) -> Result<Self> {
        Ok(Self {
            kind: kind.to_owned(),
            settings: serde_json::to_value(settings).map_err(std::io::Error::from)?,
        })
    }
}

/// The arrays of a model file that is being written. A backend's names are its own.
pub struct Arrays<'a> {
    /// Whether long float arrays are rounded to half precision.
    pub(crate) compact: bool,
    prefix: String,
    tensors: Vec<Tensor<'a>>,
}

impl<'a> Arrays<'a> {
    pub(crate) fn new(compact: bool) -> Self {
        Self {
            compact,
            prefix: String::new(),
            tensors: Vec::new(),
        }
    }

    /// Runs `write` with `prefix` before every name.
    pub(crate) fn under<T>(&mut self, prefix: &str, write: impl FnOnce(&mut Self) -> T) -> T {
        self.prefix.push_str(prefix);
        let written = write(self);
        self.prefix.truncate(self.prefix.len() - prefix.len());
        written
    }

    fn put<T: Pod>(&mut self, name: &str, dtype: Dtype, shape: Vec<usize>, values: Cow<'a, [T]>) {
        let bytes = match values {
            Cow::Borrowed(values) => Cow::Borrowed(cast_slice(values)),
            Cow::Owned(values) => Cow::Owned(cast_slice(&values).to_vec()),
        };
        let name = format!("{}{name}", self.prefix);
        self.tensors.push((name, dtype, shape, bytes));
    }

    /// Floats with a shape.
    pub fn shaped(&mut self, name: &str, shape: Vec<usize>, values: impl Into<Cow<'a, [f32]>>) {
        let values = values.into();
        let fits_half = || values.iter().all(|value| value.abs() <= f16::MAX.to_f32());
        if self.compact && values.len() >= SHORTEST_HALVED && fits_half() {
            let halves = values.iter().copied().map(f16::from_f32).collect();
            self.put::<f16>(name, Dtype::F16, shape, Cow::Owned(halves));
        } else {
            self.put(name, Dtype::F32, shape, values);
        }
    }

    /// A list of floats.
    pub fn floats(&mut self, name: &str, values: impl Into<Cow<'a, [f32]>>) {
        let values = values.into();
        self.shaped(name, vec![values.len()], values);
    }

    /// A list of whole numbers.
    pub fn numbers(&mut self, name: &str, values: impl Into<Cow<'a, [u32]>>) {
        let values = values.into();
        self.put(name, Dtype::U32, vec![values.len()], values);
    }

    /// Bytes in any format of the backend's own.
    pub fn bytes(&mut self, name: &str, bytes: impl Into<Cow<'a, [u8]>>) {
        let bytes = bytes.into();
        self.put(name, Dtype::U8, vec![bytes.len()], bytes);
    }

    /// In 32 bits if they all fit, as hash buckets do.
    pub(crate) fn is_outermost(&self) -> bool {
        self.prefix.is_empty()
    }

    pub(crate) fn keys(&mut self, name: &str, keys: &'a [u64]) {
        let narrow = keys.iter().map(|&key| u32::try_from(key));
        match narrow.collect::<Result<Vec<_>, _>>() {
            Ok(narrow) => self.numbers(name, narrow),
            Err(_) => self.put(name, Dtype::U64, vec![keys.len()], keys.into()),
        }
    }

    pub(crate) fn strings(&mut self, name: &str, strings: &'a Strings) {
        let (text, lengths) = strings.to_lengths();
        self.numbers(&format!("{name}.lengths"), lengths);
        self.bytes(name, text.as_bytes());
    }

    pub(crate) fn finish(&self, manifest: String) -> Result<Vec<u8>> {
        let mut tensors = BTreeMap::new();
        for (name, dtype, shape, bytes) in &self.tensors {
            let view = TensorView::new(*dtype, shape.clone(), bytes)?;
            tensors.insert(name.as_str(), view);
        }
        let checksum = checksum(&manifest, &tensors);
        tensors.insert(CHECKSUM, TensorView::new(Dtype::U64, vec![1], &checksum)?);
        // One key, since safetensors would write several in a different order each time.
        let metadata = [(MANIFEST.to_owned(), manifest)].into();
        Ok(safetensors::serialize(tensors, Some(metadata))?)
    }
}

impl From<safetensors::SafeTensorError> for Error {
    fn from(error: safetensors::SafeTensorError) -> Self {
        Self::damaged(error)
    }
}

pub(crate) fn manifest(bytes: &[u8]) -> Result<String> {
    let (_, header) = SafeTensors::read_metadata(bytes)?;
    let keys = header.metadata().as_ref();
    let manifest = keys.and_then(|keys| keys.get(MANIFEST)).cloned();
    manifest.ok_or_else(|| Error::damaged("it has no mashair manifest"))
}

/// The file's arrays, if its checksum holds.
pub(crate) fn open<'a>(bytes: &'a [u8], manifest: &str) -> Result<SafeTensors<'a>> {
    let file = SafeTensors::deserialize(bytes)?;
    let mut tensors: BTreeMap<&str, TensorView> = file.iter().collect();
    let recorded = tensors.remove(CHECKSUM);
    if recorded.is_none_or(|recorded| recorded.data() != checksum(manifest, &tensors)) {
        return Err(Error::damaged("its checksum does not match its contents"));
    }
    Ok(file)
}

/// What one backend stored. An array that is missing or of another type is an error.
pub struct Saved<'a> {
    pub(crate) file: &'a SafeTensors<'a>,
    pub(crate) prefix: &'a str,
    pub(crate) stored: &'a Stored,
    pub(crate) class_count: usize,
    /// Where and how the model is to run.
    pub runtime: super::Runtime,
    /// Entries that go before those of a stored lexicon.
    pub(crate) lexicon_changes: &'a str,
}

impl<'a> Saved<'a> {
    /// The `kind` that it gave to [`Stored::new`].
    pub fn kind(&self) -> &str {
        &self.stored.kind
    }

    /// The settings that it gave to [`Stored::new`].
    pub fn settings<T: Deserialize<'a>>(&self) -> Result<T> {
        T::deserialize(&self.stored.settings).map_err(Error::damaged)
    }

    /// How many labels the model has.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The names of the arrays that start with `start`, without it.
    pub fn names(&self, start: &str) -> Vec<&'a str> {
        let short = |name: &'a str| name.strip_prefix(self.prefix)?.strip_prefix(start);
        self.file.names().into_iter().filter_map(short).collect()
    }

    fn tensor(&self, name: &str) -> Result<TensorView<'a>> {
        Ok(self.file.tensor(&format!("{}{name}", self.prefix))?)
    }

    /// An array's shape.
    pub fn shape(&self, name: &str) -> Result<Vec<usize>> {
        Ok(self.tensor(name)?.shape().to_vec())
    }

    fn data(&self, name: &str, dtype: Dtype) -> Result<&'a [u8]> {
        let tensor = self.tensor(name)?;
        let wrong = || Error::damaged(format!("its array {name:?} is not of type {dtype}"));
        let is_right = tensor.dtype() == dtype;
        is_right.then(|| tensor.data()).ok_or_else(wrong)
    }

    /// From [`Arrays::floats`] or [`Arrays::shaped`].
    pub fn floats(&self, name: &str) -> Result<Vec<f32>> {
        match self.data(name, Dtype::F16) {
            Ok(halves) => Ok(pod_collect_to_vec::<u8, f16>(halves).to_f32_vec()),
            Err(_) => self.data(name, Dtype::F32).map(pod_collect_to_vec),
        }
    }

    /// From [`Arrays::numbers`].
    pub fn numbers(&self, name: &str) -> Result<Vec<u32>> {
        self.data(name, Dtype::U32).map(pod_collect_to_vec)
    }

    /// From [`Arrays::bytes`].
    pub fn bytes(&self, name: &str) -> Result<&'a [u8]> {
        self.data(name, Dtype::U8)
    }

    pub(crate) fn keys(&self, name: &str) -> Result<Vec<u64>> {
        match self.numbers(name) {
            Ok(narrow) => Ok(narrow.into_iter().map(u64::from).collect()),
            Err(_) => self.data(name, Dtype::U64).map(pod_collect_to_vec),
        }
    }

    pub(crate) fn text(&self, name: &str) -> Result<&'a str> {
        str::from_utf8(self.bytes(name)?).map_err(Error::damaged)
    }

    pub(crate) fn strings(&self, name: &str) -> Result<Strings> {
        let lengths = self.numbers(&format!("{name}.lengths"))?;
        let strings = Strings::from_lengths(self.text(name)?.to_owned(), &lengths);
        strings.ok_or_else(|| Error::damaged("string lengths do not fit their text"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Classifier, Outcome};

    const TEXT: &str = "النت في البيت مش سريع والله";
    const MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");

    /// Makes the checksum right again, as a faulty writer's would be.
    fn reseal(bytes: &mut [u8]) -> Option<()> {
        let file = SafeTensors::deserialize(bytes).ok()?;
        let mut tensors: BTreeMap<&str, TensorView> = file.iter().collect();
        let start = tensors.remove(CHECKSUM)?.data().as_ptr().addr() - bytes.as_ptr().addr();
        let checksum = checksum(&manifest(bytes).ok()?, &tensors);
        bytes.get_mut(start..start + 8)?.copy_from_slice(&checksum);
        Some(())
    }

    #[test]
    fn weights_that_overflow_give_no_label() {
        let network = cfg!(feature = "neural").then_some("cnn");
        for name in std::iter::once("svm").chain(network) {
            let original = std::fs::read(format!("{MODELS}/{name}.mashair")).unwrap();
            let mut bytes = original.clone();
            for (array, view) in SafeTensors::deserialize(&original).unwrap().iter() {
                if array.starts_with("model.") && view.dtype() == Dtype::F32 {
                    let start = view.data().as_ptr().addr() - original.as_ptr().addr();
                    let (numbers, _) = bytes[start..][..view.data().len()].as_chunks_mut();
                    numbers.fill(f32::MAX.to_le_bytes());
                }
            }
            reseal(&mut bytes).unwrap();
            let model = Classifier::from_bytes(&bytes).unwrap();
            assert_eq!(model.predict(TEXT).outcome(), Outcome::Failed, "{name}");
            assert_eq!(model.predict_batch(&[TEXT]), [model.predict(TEXT)]);
            assert!(model.explain(TEXT).words.is_empty());
            let error = model.predict_row(TEXT, &[]).unwrap_err();
            assert!(error.to_string().contains("overflowed"), "{error}");
        }
    }

    #[test]
    fn a_model_that_is_wrong_under_a_right_checksum_is_refused_or_still_answers() {
        let rounds = std::env::var("MASHAIR_FUZZ_ROUNDS").map_or(150, |n| n.parse().unwrap());
        let mut loaded = 0;
        for file in std::fs::read_dir(MODELS).unwrap() {
            let original = std::fs::read(file.unwrap().path()).unwrap();
            // The large ones hold the built-in lists, and take too long to load so many times.
            if original.len() > 100_000 || manifest(&original).is_err() {
                continue;
            }
            let mut rng = fastrand::Rng::with_seed(original.len() as u64);
            for _ in 0..rounds {
                let mut bytes = original.clone();
                for _ in 0..rng.usize(1..4) {
                    let place = rng.usize(..bytes.len());
                    let digit = bytes[place..].iter().position(u8::is_ascii_digit);
                    match digit.filter(|_| rng.bool()) {
                        Some(ahead) => bytes[place + ahead] = rng.u8(b'0'..=b'9'),
                        None => bytes[place] = rng.u8(..),
                    }
                }
                if let Some(Ok(model)) = reseal(&mut bytes).map(|()| Classifier::from_bytes(&bytes))
                {
                    let verdict = model.predict(TEXT);
                    assert!(
                        verdict
                            .probabilities()
                            .all(|(_, p)| (0.0..=1.0).contains(&p))
                    );
                    let why = model.explain(TEXT);
                    assert!(verdict.label().is_none_or(|label| label == why.label));
                    let overflowed = verdict.outcome() == Outcome::Failed;
                    assert!(!overflowed || why.label.is_empty());
                    assert_eq!(model.strongest_terms(1).len(), model.labels().len());
                    loaded += 1;
                }
            }
        }
        assert!(loaded > 0);
    }
}
