//! Trains the built-in model, byte for byte, from public corpora and the model-written texts.
//!
//! `cargo run --release --example train_builtin` needs every downloadable data set: some to learn
//! from, and the rest to keep their rows out of training.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use mashair::corpus::{fingerprint, write_atomically};
use mashair::text::TokenKind;
use mashair::{Analyzer, AnalyzerConfig, Corpus, Recipe};

/// The data sets that the built-in model or the default recipe is measured on.
const MEASURED_ON: [&str; 12] = [
    "ajgt",
    "arsarcasm-v2-test",
    "astd",
    "marsa-social",
    "marsa-tech",
    "msac",
    "prod",
    "res1",
    "sample",
    "saudi-banks",
    "sudsenti2",
    "sudsenti3",
];

/// Texts that start with this many of the same words are one text, cut or signed differently.
const OPENING_WORDS: usize = 7;

struct Example {
    original: String,
    text: String,
    label: String,
}

/// The text's words alone: the emoji tweets were labelled by their emoji.
fn without_emoji(analyzer: &Analyzer, text: &str) -> String {
    let mut words = text.to_owned();
    for token in analyzer.tokens(text).iter().rev() {
        if matches!(token.kind, TokenKind::Emoji | TokenKind::Emoticon) {
            words.replace_range(token.span, " ");
        }
    }
    words
}

fn opening(analyzer: &Analyzer, text: &str) -> u64 {
    let tokens = analyzer.tokens(text);
    let words = tokens.iter().filter(|token| token.kind == TokenKind::Word);
    let words: Vec<&str> = words
        .map(|token| token.text)
        .filter(|&word| word != "rt")
        .collect();
    match words.get(..OPENING_WORDS) {
        Some(opening) => fingerprint(&opening.join(" ")),
        None => fingerprint(text),
    }
}

fn examples(corpus: &Corpus, rewrite: impl Fn(&str) -> String) -> impl Iterator<Item = Example> {
    corpus
        .texts()
        .zip(corpus.labels())
        .map(move |(text, &label)| Example {
            original: text.to_owned(),
            text: rewrite(text),
            label: corpus.classes()[label as usize].clone(),
        })
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let analyzer = Analyzer::new(&AnalyzerConfig::default().keep_stop_words())?;
    let keys = |text: &str| [fingerprint(text), opening(&analyzer, text)];

    let mut all = Vec::new();
    for name in ["arsarcasm-v2-train", "afrisenti-algerian"] {
        all.extend(examples(&Corpus::read(name)?, str::to_owned));
    }
    let written = std::fs::read_dir(root.join("datasets/written"))?.map(|file| Ok(file?.path()));
    let mut written = written.collect::<Result<Vec<_>>>()?;
    written.sort();
    for file in written {
        all.extend(examples(&Corpus::read(file)?, str::to_owned));
    }
    all.extend(examples(&Corpus::read("emoji-tweets")?, |text| {
        without_emoji(&analyzer, text)
    }));

    let mut measured = HashSet::new();
    for name in MEASURED_ON {
        measured.extend(Corpus::read(name)?.texts().flat_map(keys));
    }
    let read = all.len();
    all.retain(|row| {
        !keys(&row.original)
            .iter()
            .chain(&keys(&row.text))
            .any(|key| measured.contains(key))
    });
    println!(
        "{} of {read} rows also occur in a corpus that is measured on",
        read - all.len()
    );

    // Each text counts once, and not at all if its copies disagree.
    let mut labels: HashMap<u64, Option<&str>> = HashMap::new();
    for row in &all {
        let label = labels
            .entry(fingerprint(&row.text))
            .or_insert(Some(&row.label));
        *label = label.filter(|&label| label == row.label);
    }
    let kept = all
        .iter()
        .filter_map(|row| Some((&row.text, labels.remove(&fingerprint(&row.text))??)));
    let corpus = Corpus::from_pairs(kept);
    println!(
        "training on {:?} rows of {:?}",
        corpus.class_counts(),
        corpus.classes()
    );

    let model = Recipe::read(root.join("datasets/builtin.toml"))?.fit(&corpus)?;
    let model = model.having_seen(all.iter().map(|row| row.original.as_str()));
    let bytes = model.to_compact_bytes()?;
    write_atomically(root.join("crates/pipeline/data/builtin.mashair"), &bytes)?;
    println!("wrote {} bytes; rebuild to embed them", bytes.len());
    Ok(())
}
