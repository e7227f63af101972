//! The catalogue, and installing from it.

use std::cell::RefCell;
use std::io::{self, Write};
use std::{fs, slice};

use mashair_corpus::{Catalogue, CatalogueEntry, Error, Supply};
use sha2::{Digest, Sha256};

use crate::*;

const CONTENT: &[u8] = "حلو\tpos\nعادي\tneural\n".as_bytes();

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// An entry of the catalogue, pinned to `CONTENT`.
fn pinned(name: &str) -> CatalogueEntry {
    let mut dataset = Catalogue::builtin().find(name).unwrap().clone();
    dataset
        .files
        .iter_mut()
        .for_each(|file| file.sha256 = Some(sha256(CONTENT)));
    dataset
}

#[test]
fn every_entry_is_complete() {
    let is_hex = |text: &Option<String>, digits| {
        text.as_ref()
            .is_some_and(|text| text.len() == digits && text.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    for dataset in Catalogue::builtin().datasets() {
        let name = &dataset.name;
        assert!(
            std::ptr::eq(
                Catalogue::builtin().find(&name.to_uppercase()).unwrap(),
                dataset
            ),
            "{name}"
        );
        assert!(
            !dataset.credit.is_empty() && !dataset.licence.is_empty(),
            "{name}"
        );
        match dataset.supply {
            Supply::Download => {
                assert!(
                    is_hex(&dataset.commit, 40)
                        && dataset.rows.is_some()
                        && !dataset.files.is_empty(),
                    "{name}"
                );
                assert!(
                    dataset
                        .files
                        .iter()
                        .all(|file| is_hex(&file.sha256, 64) && file.upstream.is_some()),
                    "{name}"
                );
            }
            Supply::User => assert_has(dataset.caution.as_ref().unwrap(), &["untested"]),
            Supply::Embedded => assert_eq!(name, "sample"),
        }
    }
    assert_eq!(
        Catalogue::builtin().find("arsarcasm-v2").unwrap().name,
        "arsarcasm-v2-train"
    );
    assert_has(
        Catalogue::builtin().find("other").unwrap_err(),
        &["sudsenti2, sudsenti3"],
    );
}

#[test]
fn the_sample_needs_no_download_and_says_what_it_is() {
    let sample = Corpus::read("sample").unwrap();
    assert_eq!(sample.classes(), ["negative", "neutral", "positive"]);
    assert_eq!(
        sample.table().columns(),
        ["text", "label", "dialect", "company", "date"]
    );
    assert_has(
        notes(sample.table()),
        &["model-written", "never a benchmark"],
    );
}

#[test]
fn installing_unpacks_verifies_and_is_not_repeated() {
    let mut dataset = pinned("sudsenti3");
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file(
            "SudSenti/SudSenti3-Tweets.txt",
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
    archive.write_all(CONTENT).unwrap();
    let archive = archive.finish().unwrap().into_inner();
    dataset.files[0].archive_sha256 = Some(sha256(&archive));

    let folder = tempfile::tempdir().unwrap();
    let open = || dataset.open(folder.path(), &ReadOptions::default());
    assert_has(open().unwrap_err(), &["sudsenti3 is not installed"]);
    let asked = RefCell::new(Vec::new());
    let install = || {
        let download = |address: &str| {
            asked.borrow_mut().push(address.to_owned());
            Ok(archive.as_slice())
        };
        dataset.install(folder.path(), "base/", download).unwrap()
    };
    let path = folder.path().join("sudsenti/SudSenti3-Tweets.txt");
    assert_eq!(install(), slice::from_ref(&path));
    assert!(install().is_empty() && dataset.is_installed(folder.path()));
    assert_eq!(
        *asked.borrow(),
        [
            "base/mustafa20999/Sudanese-Arabic-Sentiment-Datasets/2e28e5c8fbaecbbbae2166ab2ca43267336ee20f/SudSenti.zip"
        ]
    );
    assert_eq!(
        pairs(&open().unwrap().into_corpus().unwrap()),
        [("حلو", "positive"), ("عادي", "neutral")]
    );

    fs::write(&path, "damaged").unwrap();
    assert_eq!(install(), [path]);
}

#[test]
fn a_bad_download_installs_nothing() {
    let (dataset, folder) = (pinned("marsa-tech"), tempfile::tempdir().unwrap());
    let second_is_wrong = |address: &str| {
        assert_has(address, &["Benchmark%20Dataset", "0%25.csv"]);
        Ok(if address.contains("Training") {
            CONTENT
        } else {
            b"Not Found"
        })
    };
    assert!(matches!(
        dataset.install(folder.path(), "base", second_is_wrong),
        Err(Error::Checksum { .. })
    ));
    let offline =
        dataset.install::<&[u8]>(folder.path(), "base", |_| Err(io::Error::other("offline")));
    assert_has(offline.unwrap_err(), &["base/imamu-asa", "offline"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_users_own_copy_is_read_by_its_layout() {
    let (hard, folder) = (
        Catalogue::builtin().find("hard").unwrap(),
        tempfile::tempdir().unwrap(),
    );
    assert_has(
        hard.install(folder.path(), "base", |_| Ok(CONTENT))
            .unwrap_err(),
        &["your own copy"],
    );
    let file = "no\trating\treview\r\n1\t5\tفندق نظيف\r\n2\t2\tغرفة ضيقة\r\n";
    fs::create_dir(folder.path().join("hard")).unwrap();
    fs::write(
        &hard.paths(folder.path())[0],
        file.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    )
    .unwrap();
    let read = hard
        .open(folder.path(), &ReadOptions::default())
        .unwrap()
        .into_corpus()
        .unwrap();
    assert_eq!(
        pairs(&read),
        [("فندق نظيف", "positive"), ("غرفة ضيقة", "negative")]
    );
}
