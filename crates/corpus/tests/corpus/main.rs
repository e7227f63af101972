//! The crate through its public API.

mod catalogue;
mod columns;
mod copies;
mod delimited;
mod encodings;
mod exports;
mod formats;
mod labels;
mod live;
mod published;
mod quotes;
#[cfg(feature = "xlsx")]
mod workbooks;
mod writing;

use std::io::Cursor;

use mashair_corpus::{Corpus, ReadOptions, Result, RowReader, Table};

/// The rows that most tests spell in some way.
const PAIRS: [(&str, &str); 3] = [
    ("التوصيل سريع", "positive"),
    ("الطلب وصل بارد", "negative"),
    ("أكل لذيذ", "positive"),
];

fn set(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn table_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table> {
    RowReader::from_reader(Cursor::new(bytes.as_ref().to_vec()), name, options)?.into_table()
}

fn table(name: &str, bytes: impl AsRef<[u8]>) -> Table {
    table_with(name, bytes, &ReadOptions::default()).unwrap()
}

fn corpus_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Corpus> {
    Corpus::from_table(table_with(name, bytes, options)?, options)
}

fn corpus(name: &str, bytes: impl AsRef<[u8]>) -> Corpus {
    corpus_with(name, bytes, &ReadOptions::default()).unwrap()
}

/// The message with which reading a corpus fails.
fn failure(name: &str, bytes: impl AsRef<[u8]>) -> String {
    corpus_with(name, bytes, &ReadOptions::default())
        .unwrap_err()
        .to_string()
}

fn pairs(corpus: &Corpus) -> Vec<(&str, &str)> {
    let labels = corpus
        .labels()
        .iter()
        .map(|&class| corpus.classes()[class as usize].as_str());
    corpus.texts().zip(labels).collect()
}

fn rows(table: &Table) -> Vec<Vec<&str>> {
    let row = |row| {
        (0..table.columns().len())
            .map(|column| table.cell(row, column))
            .collect()
    };
    (0..table.len()).map(row).collect()
}

#[track_caller]
fn assert_has(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{message:?} lacks {part:?}");
    }
}

fn notes(table: &Table) -> String {
    table
        .notes()
        .iter()
        .map(|note| format!("{note}\n"))
        .collect()
}

/// A text of awkward pieces.
fn awkward_text(random: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 20] = [
        "سريع",
        "غالي جدا",
        "ok",
        " ",
        "\"",
        "\"",
        ",",
        ";",
        "\t",
        "\n",
        "\r\n",
        "'",
        "=",
        "@",
        "-",
        "+",
        "😀",
        "\\",
        "|",
        "\u{1b}",
    ];
    (0..random.usize(..8))
        .map(|_| PIECES[random.usize(..PIECES.len())])
        .collect()
}

#[test]
fn public_types_cross_threads() {
    fn shared<T: Send + Sync>() {}
    fn sent<T: Send>() {}
    shared::<Corpus>();
    shared::<mashair_corpus::Error>();
    sent::<RowReader>();
    sent::<mashair_corpus::RowWriter>();
}
