//! Encoders against ONNX Runtime and transformers: speed, and the same answers from each layout.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use mashair::corpus::{Catalogue, data_folder};
use mashair::encoder::{
    Checkpoint, Device, Encoder, Examples, FineTuning, Hub, Precision, no_progress,
};
use mashair::{Classifier, Corpus, ReadOptions, Table};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{ask_python, best_of, compare_rates, compare_seconds, number, print_ratio};

const TEXTS: usize = 512;
/// The texts of the slower timings: f32, one at a time, and fine-tuning.
const FEW: usize = 96;

/// XLM-R base under a random head, on bank tweets.
pub fn run() -> Result<()> {
    let corpus = Corpus::read("saudi-banks")?;
    let mut rows = Vec::from_iter(0..corpus.len());
    fastrand::Rng::with_seed(0).shuffle(&mut rows);
    let texts = Vec::from_iter(rows[..TEXTS].iter().map(|&row| corpus.text(row)));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("xlm-roberta-base");
    if Checkpoint::open(&folder).is_err() {
        let found = Hub::from_env().find("FacebookAI/xlm-roberta-base")?;
        let base = Checkpoint::open(found.download(&no_progress)?)?;
        base.with_head(corpus.classes(), 0)?.save(&folder)?;
    }
    let input = json!({ "folder": folder, "texts": texts, "few": FEW });
    let peers = ask_python("encoder.py", &input)?;

    let (first, _) = best_of(1, || Ok(Classifier::load(&folder)?.try_predict(texts[0])?))?;
    compare_seconds("load, and first answer", first, ("limit", 2.0), 1.0);
    let checkpoint = Checkpoint::open(&folder)?;
    let [bytes, floats] =
        [Precision::Int8, Precision::F32].map(|p| Encoder::new(&checkpoint, Device::Cpu, Some(p)));
    let (bytes, floats) = (bytes?, floats?);
    for (name, encoder, texts, peer, target) in [
        ("int8", &bytes, &texts[..], "ONNX Runtime", 1.5),
        ("f32", &floats, &texts[..FEW], "transformers", 2.5),
    ] {
        let (seconds, _) = best_of(1, || Ok(encoder.logits(texts)?))?;
        let (ours, theirs) = (texts.len() as f64 / seconds, number(&peers[name])?);
        compare_rates(
            &format!("predict, {name}"),
            "/s",
            ours,
            (peer, theirs),
            target,
        );
    }
    let one_by_one = || {
        Ok(texts[..FEW]
            .chunks(1)
            .try_for_each(|text| bytes.logits(text).map(drop))?)
    };
    let (ours, theirs) = (
        best_of(1, one_by_one)?.0 / FEW as f64,
        number(&peers["one"])?,
    );
    let peer = format!("ONNX Runtime {:.1} ms", 1e3 * theirs);
    print_ratio(
        "one text, int8",
        format!("{:.1} ms", 1e3 * ours),
        peer,
        theirs / ours,
        1.0,
    );
    drop((bytes, floats));

    let labels = Vec::from_iter(rows[..FEW].iter().map(|&row| corpus.labels()[row]));
    let examples = Examples {
        texts: &texts[..FEW],
        labels: &labels,
        classes: corpus.classes(),
        groups: None,
    };
    let ours = tuning_rate(&checkpoint, &examples)?;
    for (peer, key, target) in [
        ("PyTorch f32", "tune-f32", 2.0),
        ("PyTorch bf16", "tune-bf16", 1.0),
    ] {
        compare_rates(
            "fine-tune",
            "/s",
            ours,
            (peer, number(&peers[key])?),
            target,
        );
    }
    Ok(())
}

/// Texts a second in the second of two epochs, since the peer too warms up first.
fn tuning_rate(base: &Checkpoint, examples: &Examples) -> Result<f64> {
    let mut settings = FineTuning::default();
    (settings.epochs, settings.validation_share) = (Some(2), 0.0);
    let times = Mutex::new(Vec::new());
    let watch = |done| {
        if let (Ok(mut times), 0.5..) = (times.lock(), done) {
            times.push(Instant::now());
        }
        no_progress(done)
    };
    settings.fit(base, examples, Device::Cpu, 0, &watch)?;
    let times = times.into_inner()?;
    Ok(examples.texts.len() as f64 / (times[times.len() - 1] - times[0]).as_secs_f64())
}

/// Published models in each file layout, on the texts of every data set that is installed.
pub fn layouts() -> Result<()> {
    let mut texts = Vec::new();
    let datasets = Catalogue::builtin().datasets().iter();
    for dataset in datasets.filter(|dataset| dataset.is_installed(&data_folder())) {
        let table = Table::read(&dataset.name, &ReadOptions::default())?;
        let column = table.text_column()?;
        texts.extend((0..table.len()).map(|row| table.cell(row, column).to_owned()));
    }
    texts.sort_unstable();
    texts.dedup();
    let short = texts.iter().filter(|text| text.len() < 400);
    let few = Vec::from_iter(short.step_by(texts.len() / 48 + 1));
    let folder = tempfile::tempdir()?;
    let input = json!({ "folder": folder.path(), "texts": texts, "few": few });
    for copy in serde_json::from_value::<Vec<Value>>(ask_python("layouts.py", &input)?)? {
        let checkpoint = Checkpoint::open(copy["folder"].as_str().context("no folder")?)?;
        let encoder = Encoder::new(&checkpoint, Device::Cpu, Some(Precision::F32))?;
        let differs = |(at, text): &(usize, &String)| {
            let ids = encoder.tokenizer().ids(text).unwrap_or_default();
            let sum: u64 = (1..).zip(ids).map(|(at, id)| at * u64::from(id)).sum();
            copy["ids"][at] != sum
        };
        let wrong = texts.par_iter().enumerate().filter(differs).count();
        let mut ours = encoder.logits(&few)?;
        ours.chunks_mut(3).for_each(mashair_core::softmax);
        let theirs: Vec<f32> = serde_json::from_value(copy["probabilities"].clone())?;
        let gap = ours
            .iter()
            .zip(theirs)
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f32::max);
        println!(
            "  {}\n    ids differ on {wrong} of {} texts; probabilities by at most {gap:.1e}",
            copy["name"],
            texts.len()
        );
        ensure!(
            wrong == 0 && gap < 1e-4,
            "the answers differ from transformers'"
        );
    }
    Ok(())
}
