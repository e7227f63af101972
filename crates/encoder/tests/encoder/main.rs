//! The crate's tests, through its public API.

mod checkpoints;
mod fine_tuning;
mod hub;
mod prediction;
mod published;

use std::path::{Path, PathBuf};

use mashair_encoder::{Checkpoint, Device, Encoder, Precision};
use tempfile::TempDir;

/// What `record_pytorch.py` wrote.
fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/recorded")
        .join(name)
}

fn recorded_texts() -> Vec<String> {
    let texts = std::fs::read_to_string(recorded("texts.txt")).unwrap();
    texts.lines().map(String::from).collect()
}

fn copy_of(folder: &Path) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

fn on_cpu(checkpoint: &Checkpoint, precision: Precision) -> Encoder {
    Encoder::new(checkpoint, Device::Cpu, Some(precision)).unwrap()
}

/// The CPU, and the GPU of a build with `cuda` or `metal`.
fn devices() -> impl Iterator<Item = Device> {
    let all = [Device::Cpu, Device::Cuda, Device::Metal];
    all.into_iter().filter(|device| device.open().is_ok())
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= tolerance;
    let all_close = found.len() == expected.len() && found.iter().zip(expected).all(is_close);
    assert!(all_close, "{found:?} for {expected:?}");
}
