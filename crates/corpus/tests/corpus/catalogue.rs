//! The catalogue.

use std::fs;

use mashair_corpus::{Catalogue, Supply};

use crate::*;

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
fn a_users_own_copy_is_read_by_its_layout() {
    let (hard, folder) = (
        Catalogue::builtin().find("hard").unwrap(),
        tempfile::tempdir().unwrap(),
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
