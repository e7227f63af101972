//! One file of a Hugging Face folder, told by its content, in place of a small checkpoint's own.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::fs;
use std::io::Read;
use std::path::Path;

use mashair_encoder::{Checkpoint, Device, Encoder};

const TORCH: &str = "pytorch_model.bin";

/// The zipped weights in `folder` with another pickle, under a right checksum.
fn with_pickle(folder: &Path, pickle: &[u8]) -> Option<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(fs::File::open(folder.join(TORCH)).ok()?).ok()?;
    let mut parts = Vec::new();
    for index in 0..archive.len() {
        let (mut part, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        part.read_to_end(&mut bytes).ok()?;
        parts.push((String::from_utf8_lossy(part.name_raw()).into_owned(), bytes));
    }
    mashair_fuzz::zipped(
        parts
            .iter()
            .map(|(name, own)| match name.ends_with("data.pkl") {
                true => (name.as_str(), pickle),
                false => (name.as_str(), own.as_slice()),
            }),
    )
}

fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let name = match data {
        [0x80, ..] | [b'P', b'K', ..] => TORCH,
        [_, _, _, _, 0, 0, 0, 0, ..] => "model.safetensors",
        [b'\n', ..] => "sentencepiece.bpe.model",
        [b'{', ..] if text.contains("hidden_size") => "config.json",
        [b'{', ..] if text.contains("\"vocab\"") => "tokenizer.json",
        [b'{', ..] => "tokenizer_config.json",
        _ => "vocab.txt",
    };
    let is_xlm = ["oberta", "<unk>"].iter().any(|mark| text.contains(mark));
    let family = if is_xlm { "xlm-roberta" } else { "bert" };
    let original = mashair_fuzz::in_repository("crates/encoder/tests/recorded").join(family);
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(&original).unwrap().flatten() {
        // `fs::copy` fails when libFuzzer's timer interrupts it.
        let bytes = fs::read(file.path()).unwrap();
        fs::write(folder.path().join(file.file_name()), bytes).unwrap();
    }
    let rezipped = data
        .starts_with(b"\x80")
        .then(|| with_pickle(&original, data));
    fs::write(
        folder.path().join(name),
        rezipped.flatten().as_deref().unwrap_or(data),
    )
    .unwrap();

    let Ok(checkpoint) = Checkpoint::open(&folder) else {
        return;
    };
    let encoder = Encoder::new(&checkpoint, Device::default(), None);
    let logits = encoder.and_then(|encoder| encoder.logits(&["الخِدمة Good 😍 <mask> [SEP] ﷺ", ""]));
    if let (Ok(logits), Ok(labels)) = (logits, checkpoint.labels()) {
        assert_eq!(logits.len(), 2 * labels.len());
    }
}

mashair_fuzz::target!(check);
