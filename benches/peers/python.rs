//! The Python package, beside its peers and beside the same work from Rust.

use std::hint::black_box;

use anyhow::Result;
use mashair::{Classifier, Corpus};
use serde_json::json;

use crate::{ask_python, best_of, compare_rates, compare_seconds, number};

/// The corpus is repeated into a column that takes long enough to time.
const COPIES: usize = 8;

pub fn run() -> Result<()> {
    let corpus = Corpus::read("marsa-social")?;
    let training = Corpus::read("arsarcasm-v2-train")?;
    let texts = Vec::from_iter(corpus.texts());
    let input = json!({
        "column": texts,
        "copies": COPIES,
        "texts": Vec::from_iter(training.texts()),
        "labels": training.labels(),
    });
    let timed = ask_python("package.py", &input)?;
    let get = |key: &str| number(&timed[key]);

    let (model, column) = (Classifier::builtin(), texts.repeat(COPIES));
    let (seconds, _) = best_of(5, || Ok(model.predict_batch(&column).len()))?;
    let from_rust = ("from Rust", column.len() as f64 / seconds);
    for kind in ["list", "pandas", "Polars"] {
        let (work, ours) = (format!("builtin: {kind} of tweets"), get(kind)?);
        compare_rates(&work, "/s", ours, ("fastText", get("fasttext")?), 6.0);
        compare_rates(&work, "/s", ours, from_rust, 0.8);
    }
    let (seconds, ()) = best_of(5, || {
        (texts.iter()).for_each(|text| drop(black_box(model.predict(text))));
        Ok(())
    })?;
    let added = get("one")? - seconds / texts.len() as f64;
    print_limit("one text, more than from Rust", 1e6 * added, 15.0, "µs");
    print_limit("import and first answer", 1e3 * get("first")?, 100.0, "ms");
    let peer = ("scikit-learn", get("sklearn")?);
    compare_seconds("svm: fit from raw text", get("fit")?, peer, 20.0);
    for work in [
        "Light10.stem",
        "Light10.stem_batch",
        "Khoja.stem",
        "Khoja.stem_batch",
    ] {
        compare_rates(work, "/s", get(work)?, ("NLTK's ISRI", get("isri")?), 20.0);
    }
    Ok(())
}

fn print_limit(work: &str, ours: f64, limit: f64, unit: &str) {
    let verdict = if ours < limit { "met" } else { "MISSED" };
    println!("  {work:<34}{ours:>9.1} {unit}   target under {limit} {unit} {verdict}");
}
