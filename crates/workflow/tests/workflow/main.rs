//! The crate through its public API.

mod agreement;
mod cleaning;
mod exploring;
#[cfg(feature = "fetch")]
mod fetching;
mod satisfaction;
mod trends;

use std::io::Cursor;

use mashair_corpus::{Corpus, ReadOptions, RowReader, Table};

fn table(name: &str, text: impl AsRef<[u8]>) -> Table {
    let bytes = Cursor::new(text.as_ref().to_vec());
    let reader = RowReader::from_reader(bytes, name, &ReadOptions::default());
    reader.unwrap().into_table().unwrap()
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
