//! Trains the built-in model, byte for byte, from public corpora and the model-written texts.
//!
//! `cargo run --release --example train_builtin` needs every downloadable data set: some to learn
//! from, and the rest to keep their rows out of training.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mashair::corpus::{fingerprint, write_atomically};
use mashair::text::{MessageConfig, TokenKind};
use mashair::{Analyzer, AnalyzerConfig, Classifier, Corpus, Recipe, Table, TopicRows, Topics};

/// The data sets that the built-in model or the default recipe is measured on.
const MEASURED_ON: [&str; 14] = [
    "ajgt",
    "arsarcasm-v2-test",
    "astd",
    "marsa-social",
    "marsa-tech",
    "mawqif",
    "msac",
    "prod",
    "res1",
    "sample",
    "saudi-banks",
    "semeval-hotels-test",
    "sudsenti2",
    "sudsenti3",
];

/// Texts that start with this many of the same words are one text, cut or signed differently.
const OPENING_WORDS: usize = 7;

/// Rows that are held out together, how much each counts, and whether the stack learns from them.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Source(&'static str, f32, bool);

const EMOJI: Source = Source("noisy", 2.0, false);
const LEXICON: Source = Source("noisy", 8.0, false);
const PUBLIC: [(&str, Source); 5] = [
    ("arsarcasm-v2-train", Source("arsarcasm", 1.5, true)),
    ("afrisenti-algerian", Source("afrisenti", 1.5, true)),
    ("semeval-hotels-train", Source("reviews", 2.0, false)),
    ("aaste-egyptian", Source("reviews", 2.0, false)),
    ("tunizi", Source("noisy", 1.0, false)),
];
const WRITTEN: Source = Source("written", 2.0, false);

fn source_of_message(file: &Path, kind: &str) -> Source {
    match (file.file_stem().and_then(|name| name.to_str()), kind) {
        (Some("dialects"), _) => Source("dialects", 3.0, true),
        // These are nearly all that it has in their languages, and the kinds that it misreads most.
        (Some("english" | "french" | "arabizi"), _) | (_, "sarcasm" | "polite") => {
            Source("written", 6.0, false)
        }
        (Some("gulf"), _) => Source("written", 3.0, true),
        _ => Source("written", 3.0, false),
    }
}

struct Example {
    original: String,
    text: String,
    label: String,
    source: Source,
}

impl Example {
    fn new(text: &str, label: &str, source: Source) -> Self {
        Self {
            original: text.to_owned(),
            text: text.to_owned(),
            label: label.to_owned(),
            source,
        }
    }
}

/// The model reads a complaint or a question again without its thanks, so it learns them that way,
/// and thanks stay praise.
fn without_courtesy(analyzer: &Analyzer, mut row: Example) -> Example {
    let tokens = analyzer.tokens(&row.original);
    let said = tokens.clauses().iter().filter(|c| !c.role.is_courtesy());
    let said = Vec::from_iter(said.map(|clause| &row.original[clause.span.clone()]));
    if row.label != "positive" && (1..tokens.clauses().len()).contains(&said.len()) {
        row.text = said.join("، ");
    }
    row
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

fn read(file: impl AsRef<Path>, source: Source) -> Result<Vec<Example>> {
    let corpus = Corpus::read(file)?;
    let labels = corpus
        .labels()
        .iter()
        .map(|&l| &corpus.classes()[l as usize]);
    let example = |(text, label): (&str, &String)| Example::new(text, label, source);
    Ok(corpus.texts().zip(labels).map(example).collect())
}

fn files_in(folder: PathBuf) -> Result<BTreeSet<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|file| Ok(file?.path()));
    let paths = paths.collect::<Result<Vec<_>>>()?.into_iter();
    Ok(paths.filter(|path| path.is_file()).collect())
}

/// Each entry of a word list, with its heading.
fn entries(list: &str) -> Vec<(&str, &str)> {
    let sections = list
        .split("\n[")
        .filter_map(|section| section.split_once("]\n"));
    let entries = sections.flat_map(|(heading, lines)| {
        let lines = lines.lines().filter(|line| !line.starts_with('#'));
        lines
            .flat_map(|line| line.split(','))
            .map(move |entry| (entry.trim(), heading))
    });
    entries.filter(|(entry, _)| !entry.is_empty()).collect()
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
    table.add_column("source", rows.iter().map(|row| row.source.0))?;
    let trusted = rows.iter().map(|row| if row.source.2 { "yes" } else { "" });
    table.add_column("trusted", trusted)?;
    let corpus = Corpus::from_table(table, &Default::default())?;
    Ok(recipe.fit(&corpus.with_weights(rows.iter().map(|row| row.source.1))?)?)
}

/// From the messages, whose cells are such as `app-,price+`, and from each keyword as a text.
fn fit_topics(datasets: &Path) -> Result<Topics> {
    let (keywords, mut rows) = (fs::read_to_string(datasets.join("topics.txt"))?, Vec::new());
    for file in files_in(datasets.join("written/messages"))? {
        let corpus = Corpus::read(file)?;
        let topics = corpus
            .column("topics")?
            .map(|cell| cell.replace(['+', '-', '0'], ""));
        rows.extend(corpus.texts().map(str::to_owned).zip(topics));
    }
    rows.extend(
        entries(&keywords)
            .into_iter()
            .map(|(a, b)| (a.into(), b.into())),
    );
    let rows = TopicRows::from_pairs(rows)?.with_keywords(keywords);
    let model = Recipe::read(datasets.join("builtin-topics.toml"))?.fit_topics(&rows)?;
    model.topics().context("the model has no topics")
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (datasets, data) = (root.join("datasets"), root.join("crates/pipeline/data"));
    let mut config = AnalyzerConfig::default().keep_stop_words();
    let analyzer = Analyzer::new(&config)?;
    config.message = MessageConfig::all();
    let by_clause = Analyzer::new(&config)?;

    let mut all = Vec::new();
    for file in files_in(datasets.join("written"))? {
        all.extend(read(file, WRITTEN)?);
    }
    for file in files_in(datasets.join("written/messages"))? {
        let (rows, corpus) = (read(&file, WRITTEN)?.into_iter(), Corpus::read(&file)?);
        all.extend(rows.zip(corpus.column("kind")?).map(|(row, kind)| Example {
            source: source_of_message(&file, kind),
            ..row
        }));
    }
    all = Vec::from_iter(all.into_iter().map(|row| without_courtesy(&by_clause, row)));
    for (name, source) in PUBLIC {
        all.extend(read(name, source)?);
    }
    all.extend(read("emoji-tweets", EMOJI)?.into_iter().map(|row| Example {
        text: without_emoji(&analyzer, &row.text),
        ..row
    }));
    // As texts, the lexicon's entries teach the n-grams their other forms.
    for file in files_in(data.join("lexicon"))? {
        for (entry, heading) in entries(&fs::read_to_string(file)?) {
            let weight = heading.parse::<i8>().ok().filter(|&weight| weight != 0);
            let label = weight.map(|weight| if weight > 0 { "positive" } else { "negative" });
            all.extend(label.map(|label| Example::new(entry, label, LEXICON)));
        }
    }

    let keys = |text: &str| [fingerprint(text), opening(&analyzer, text)];
    let mut measured = HashSet::new();
    let behaviours = files_in(datasets.join("behaviour"))?;
    for name in behaviours.into_iter().chain(MEASURED_ON.map(PathBuf::from)) {
        let table = Table::read(name, &Default::default())?;
        measured.extend(table.cells(table.text_column()?).flat_map(keys));
    }
    let is_measured = |text: &str| keys(text).iter().any(|key| measured.contains(key));
    let read = all.len();
    all.retain(|row| !is_measured(&row.original) && !is_measured(&row.text));
    println!(
        "{} of {read} rows also occur in a corpus that is measured on",
        read - all.len()
    );

    // An emoji is a noisy label, so a first model decides which of those tweets to learn from.
    let recipe = Recipe::read(datasets.join("builtin.toml"))?;
    let (noisy, mut rows): (Vec<_>, Vec<_>) = distinct(&all)
        .into_iter()
        .partition(|row| row.source == EMOJI);
    let judge = fit(&recipe, &rows)?.among(&["positive", "negative"])?;
    let judge = judge.unsure_below(0.6);
    rows.extend(
        noisy
            .into_iter()
            .filter(|row| judge.predict(&row.text).label() == Some(&row.label)),
    );
    let mut sizes = BTreeMap::new();
    for row in &rows {
        *sizes.entry(format!("{:?}", row.source)).or_insert(0) += 1;
    }
    println!("learning from {sizes:#?}");

    let model = fit(&recipe, &rows)?.having_seen(all.iter().map(|row| row.original.as_str()));
    let bytes = model
        .with_topics(&fit_topics(&datasets)?)
        .to_compact_bytes()?;
    write_atomically(data.join("builtin.mashair"), &bytes)?;
    println!("wrote {} bytes; rebuild to embed them", bytes.len());
    Ok(())
}
