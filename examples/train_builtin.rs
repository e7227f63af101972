//! Trains the built-in model, byte for byte, from public corpora and the model-written texts.
//!
//! `cargo run --release --example train_builtin` needs every downloadable data set: some to learn
//! from, and the rest to keep their rows out of training.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use mashair::corpus::{fingerprint, write_atomically};
use mashair::text::TokenKind;
use mashair::{Analyzer, AnalyzerConfig, Classifier, Corpus, Recipe};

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

const EMOJI: &str = "emoji-tweets";

struct Example {
    original: String,
    text: String,
    label: String,
    source: &'static str,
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

fn read(source: &'static str, file: impl AsRef<Path>) -> Result<Vec<Example>> {
    let corpus = Corpus::read(file)?;
    let example = |(text, &label): (&str, &u32)| Example {
        original: text.to_owned(),
        text: text.to_owned(),
        label: corpus.classes()[label as usize].clone(),
        source,
    };
    Ok(corpus.texts().zip(corpus.labels()).map(example).collect())
}

/// Each text once, and not at all if its copies disagree.
fn distinct(rows: &[Example]) -> Vec<&Example> {
    let mut labels = HashMap::new();
    for row in rows {
        let label = labels
            .entry(fingerprint(&row.text))
            .or_insert(Some(&row.label));
        *label = label.filter(|&label| *label == row.label);
    }
    let is_first = |row: &&Example| labels.remove(&fingerprint(&row.text)).flatten().is_some();
    rows.iter().filter(is_first).collect()
}

fn fit(recipe: &Recipe, rows: &[&Example]) -> Result<Classifier> {
    let pairs = rows.iter().map(|row| (&row.text, &row.label));
    let mut table = Corpus::from_pairs(pairs).table().clone();
    table.add_column("source", rows.iter().map(|row| row.source))?;
    let trusted = rows
        .iter()
        .map(|row| if row.source == EMOJI { "" } else { "yes" });
    table.add_column("trusted", trusted)?;
    Ok(recipe.fit(&Corpus::from_table(table, &Default::default())?)?)
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let analyzer = Analyzer::new(&AnalyzerConfig::default().keep_stop_words())?;

    let mut all = read("arsarcasm", "arsarcasm-v2-train")?;
    all.extend(read("afrisenti", "afrisenti-algerian")?);
    let written = std::fs::read_dir(root.join("datasets/written"))?.map(|file| Ok(file?.path()));
    for file in written.collect::<Result<BTreeSet<_>>>()? {
        all.extend(read("written", file)?);
    }
    all.extend(read(EMOJI, EMOJI)?.into_iter().map(|row| Example {
        text: without_emoji(&analyzer, &row.text),
        ..row
    }));

    let keys = |text: &str| [fingerprint(text), opening(&analyzer, text)];
    let mut measured = HashSet::new();
    for name in MEASURED_ON {
        measured.extend(Corpus::read(name)?.texts().flat_map(keys));
    }
    let is_measured = |text: &str| keys(text).iter().any(|key| measured.contains(key));
    let read = all.len();
    all.retain(|row| !is_measured(&row.original) && !is_measured(&row.text));
    println!(
        "{} of {read} rows also occur in a corpus that is measured on",
        read - all.len()
    );

    // An emoji is a noisy label, so a first model decides which of those tweets to learn from.
    let recipe = Recipe::read(root.join("datasets/builtin.toml"))?;
    let (noisy, mut rows): (Vec<_>, Vec<_>) = distinct(&all)
        .into_iter()
        .partition(|row| row.source == EMOJI);
    let judge = fit(&recipe.with("stack.folds", 3)?, &rows)?.among(&["positive", "negative"])?;
    let judge = judge.unsure_below(0.6);
    rows.extend(
        noisy
            .into_iter()
            .filter(|row| judge.predict(&row.text).label() == Some(&row.label)),
    );
    for source in rows.chunk_by(|a, b| a.source == b.source) {
        println!(
            "learning from {} rows of {}",
            source.len(),
            source[0].source
        );
    }

    let model = fit(&recipe, &rows)?.having_seen(all.iter().map(|row| row.original.as_str()));
    let bytes = model.to_compact_bytes()?;
    write_atomically(root.join("crates/pipeline/data/builtin.mashair"), &bytes)?;
    println!("wrote {} bytes; rebuild to embed them", bytes.len());
    Ok(())
}
