//! A saved model of each kind, edited inside and given a right checksum again. The first byte picks
//! the model, and each eight bytes after it are an edit of its manifest or of an array.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use mashair_pipeline::Classifier;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};

const TEXT: &str = "السلام عليكم التطبيق حلو بس الرسوم مش معقولة 😡";
const VALUES: &str = r#"[null, true, false, "", "x", [], {}, [0], [0, 0], [[]], 0, 1, 2, 3, 4, 7, -1, 0.5,
    1e30, -1e30, 1e300, 65536, 4294967295, 4294967296, 18446744073709551615]"#;

static MODELS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let tests = mashair_fuzz::in_repository("crates/pipeline/tests");
    let folders = ["format-1", "format-2"].map(|name| std::fs::read_dir(tests.join(name)).unwrap());
    let mut paths = Vec::from_iter(
        folders
            .into_iter()
            .flatten()
            .map(|file| file.unwrap().path()),
    );
    paths.sort();
    let models = paths.iter().filter(|path| Classifier::is_saved_at(path));
    let models = models.map(|path| std::fs::read(path).unwrap());
    // The large ones add only long lists, which are slow to load.
    models.filter(|bytes| bytes.len() < 200_000).collect()
});

/// The JSON pointers to and into `value`, less most items of long lists.
fn pointers(value: &Value, at: String) -> Vec<String> {
    let fields = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, inner)| (key.clone(), inner));
    let items = value.as_array().into_iter().flatten().take(3).zip(0..);
    let inner = fields.chain(items.map(|(inner, index)| (index.to_string(), inner)));
    let mut all =
        Vec::from_iter(inner.flat_map(|(key, inner)| pointers(inner, format!("{at}/{key}"))));
    all.push(at);
    all
}

fn edited(model: &[u8], edits: &[[u8; 8]]) -> Option<Vec<u8>> {
    let (_, header) = SafeTensors::read_metadata(model).ok()?;
    let mut manifest: Value = serde_json::from_str(&header.metadata().as_ref()?["mashair"]).ok()?;
    let mut arrays = SafeTensors::deserialize(model).ok()?.tensors();
    arrays.retain(|(name, _)| name != "checksum");
    arrays.sort_by(|a, b| a.0.cmp(&b.0));
    let mut contents = Vec::from_iter(
        arrays
            .iter()
            .map(|(_, view)| (view.shape().to_vec(), view.data().to_vec())),
    );
    let (places, values) = (
        pointers(&manifest, String::new()),
        serde_json::from_str::<Vec<Value>>(VALUES).ok()?,
    );
    for &[kind, which, low, high, ref new @ ..] in edits {
        let at = usize::from(u16::from_le_bytes([low, high]));
        let (shape, bytes) = &mut contents[usize::from(which) % arrays.len()];
        let place = &places[at % places.len()];
        match kind % 6 {
            0 | 1 => {
                *manifest.pointer_mut(place)? = values[usize::from(which) % values.len()].clone()
            }
            2 => *manifest.pointer_mut(place)? = json!(which),
            3 => manifest
                .pointer_mut(place)?
                .as_array_mut()?
                .truncate(which.into()),
            4 => {
                let start = at * 4 % bytes.len().max(1);
                bytes[start..]
                    .iter_mut()
                    .zip(new)
                    .for_each(|(old, new)| *old = *new);
            }
            _ => {
                let rows = std::mem::replace(shape.first_mut()?, at % 512);
                bytes.resize(bytes.len().checked_div(rows)? * shape[0], 0);
            }
        }
    }

    let (manifest, mut views) = (manifest.to_string(), BTreeMap::new());
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    hasher.update(manifest.as_bytes());
    for ((name, old), (shape, bytes)) in arrays.iter().zip(&contents) {
        hasher.update(format!("\n{name} {} {shape:?}\n", old.dtype()).as_bytes());
        hasher.update(bytes);
        views.insert(
            name.as_str(),
            TensorView::new(old.dtype(), shape.clone(), bytes).ok()?,
        );
    }
    let checksum = hasher.digest().to_le_bytes();
    views.insert(
        "checksum",
        TensorView::new(Dtype::U64, vec![1], &checksum).ok()?,
    );
    safetensors::serialize(views, Some([("mashair".into(), manifest)].into())).ok()
}

fn check(data: &[u8]) {
    let Some((&choice, edits)) = data.split_first() else {
        return;
    };
    let (model, edits) = (
        &MODELS[usize::from(choice) % MODELS.len()],
        edits.as_chunks().0,
    );
    match Classifier::from_bytes(&edited(model, edits).unwrap_or_default()) {
        Ok(model) => {
            mashair_fuzz::check_model(&model, TEXT);
            assert_eq!(model.strongest_terms(2).len(), model.labels().len());
            assert!(model.to_bytes().is_ok());
        }
        Err(error) => assert!(!edits.is_empty(), "{error}"),
    }
}

mashair_fuzz::target!(check);
