//! What the fuzz targets share.

use std::io::{Cursor, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use mashair_corpus::{Format, Quotes, ReadOptions, RowReader, RowWriter, Table};
use mashair_pipeline::{Classifier, Topics};

/// Makes `$check`, a function of bytes, this program's target.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        // libFuzzer's hook would also stop at a dependency's panic that has become an error.
        #[cfg(feature = "libfuzzer")]
        libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |data: &[u8]| $check(data));

        #[cfg(not(feature = "libfuzzer"))]
        fn main() -> std::io::Result<()> {
            let mut files = std::env::args_os().skip(1);
            files.try_for_each(|file| std::fs::read(file).map(|data| $check(&data)))
        }
    };
}

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A zip archive of named parts, with right checksums.
pub fn zipped<'a>(parts: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Option<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default();
    let stored = stored.compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in parts {
        archive.start_file(name, stored).ok()?;
        archive.write_all(bytes).ok()?;
    }
    Some(archive.finish().ok()?.into_inner())
}

/// Asserts that the spans are of whole characters of `text`, in order and apart.
pub fn check_spans(text: &str, spans: impl IntoIterator<Item = Range<usize>>) {
    let mut end = 0;
    for span in spans {
        let is_right = end <= span.start && text.get(span.clone()).is_some();
        assert!(is_right, "{span:?} after {end}");
        end = span.end;
    }
}

/// Reads a file. If it is a table, it must be written as JSON that parses, and as CSV that reads
/// back the same.
pub fn check_file(file: &[u8], options: &ReadOptions) {
    let read = |file: Vec<u8>, options: &ReadOptions| {
        RowReader::from_reader(Cursor::new(file), "file", options)?.into_table()
    };
    let table = match read(file.to_vec(), options) {
        Ok(table) => table,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let notes = table.notes();
    assert!(notes.iter().all(|note| !note.to_string().is_empty()));
    if let Ok(corpus) = mashair_corpus::Corpus::from_table(table.clone(), options) {
        assert_eq!(corpus.class_counts().iter().sum::<usize>(), corpus.len());
    }

    let write = |format| {
        let mut file = tempfile::tempfile().unwrap();
        let stream = file.try_clone().unwrap();
        let mut writer = RowWriter::to_writer(stream, format, table.columns(), &[]).unwrap();
        writer.write_table(&table).unwrap();
        let is_changed = writer.guarded() > 0;
        writer.finish().unwrap();
        file.rewind().unwrap();
        (std::io::read_to_string(file).unwrap(), is_changed)
    };
    let (json, _) = write(Format::Json);
    let objects: Vec<&serde_json::value::RawValue> = serde_json::from_str(&json).unwrap();
    assert_eq!(objects.len(), table.len());

    let mut plain = ReadOptions::default();
    (plain.format, plain.delimiter) = (Some(Format::Csv), Some(','));
    (plain.header, plain.quotes) = (Some(true), Quotes::Strict);
    if let (csv, false) = write(Format::Csv)
        && let Ok(again) = read(csv.into(), &plain)
        && again.notes().is_empty()
    {
        assert_eq!(filled_rows(&again), filled_rows(&table));
    }
}

fn filled_rows(table: &Table) -> Vec<Vec<&str>> {
    let cells = |row| (0..table.columns().len()).map(move |column| table.cell(row, column));
    let filled = |row| Vec::from_iter(cells(row).map(str::trim).filter(|cell| !cell.is_empty()));
    let rows = (0..table.len()).map(filled);
    rows.filter(|row| !row.is_empty()).collect()
}

/// Asserts that the model's probabilities, explanation and opinions for `text` are well formed.
pub fn check_model(model: &Classifier, text: &str) {
    let prediction = model.predict(text);
    let shares = Vec::from_iter(prediction.probabilities().map(|(_, share)| share));
    let is_whole = (shares.iter().sum::<f32>() - 1.0).abs() < 1e-3;
    let is_right = is_whole && shares.iter().all(|share| (0.0..=1.0).contains(share));
    assert!(is_right || shares.is_empty(), "{shares:?}");
    for word in model.explain(text).words {
        assert_eq!(text.get(word.span), Some(word.text.as_str()));
    }
    if let Some(topics) = model.topics() {
        check_topics(&topics, text);
    }
}

/// Asserts that each opinion has a span of `text` and a probability.
pub fn check_topics(topics: &Topics, text: &str) {
    for opinion in topics.find(text) {
        assert!((0.0..=1.0).contains(&opinion.confidence), "{opinion:?}");
        check_spans(text, [opinion.span]);
    }
}
