//! The crate through its public API.

mod agreement;
mod cleaning;
mod exploring;
#[cfg(feature = "fetch")]
mod fetching;
mod satisfaction;
#[cfg(feature = "builtin")]
mod topics;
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

/// A text of pieces that the rules treat specially.
fn awkward_text(random: &mut fastrand::Rng) -> String {
    let pieces =
        Vec::from_iter("سريع|غالي جدا|ok| |\n|.|@a|#|RT |😀|٠٥٠١٢٣|www.a.com|[رابط]|ﷺ".split('|'));
    (0..random.usize(..8))
        .map(|_| pieces[random.usize(..pieces.len())])
        .collect()
}
