//! Installing data sets from a loopback mirror.

use std::io::{Cursor, Write};
use std::{fs, slice};

use mashair_corpus::{Catalogue, CatalogueEntry, ReadOptions, Supply, data_folder};
use mashair_net::mock::{Server, answer};
use mashair_net::{no_progress, sha256};
use mashair_workflow::fetch::install;

const CONTENT: &[u8] = "حلو\tpos\nعادي\tneural\n".as_bytes();

/// An entry of the catalogue, pinned to `CONTENT`.
fn pinned(name: &str) -> CatalogueEntry {
    let mut dataset = Catalogue::builtin().find(name).unwrap().clone();
    for file in &mut dataset.files {
        file.sha256 = Some(sha256(CONTENT));
    }
    dataset
}

#[test]
fn installing_unpacks_verifies_and_is_not_repeated() {
    let mut dataset = pinned("sudsenti3");
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    archive
        .start_file("SudSenti/SudSenti3-Tweets.txt", options)
        .unwrap();
    archive.write_all(CONTENT).unwrap();
    let archive = archive.finish().unwrap().into_inner();
    dataset.files[0].archive_sha256 = Some(sha256(&archive));

    let mirror = Server::start(move |_, _| answer(200, &[], &archive));
    let folder = tempfile::tempdir().unwrap();
    let install = || install(&dataset, folder.path(), &mirror.address, &no_progress).unwrap();
    let path = folder.path().join("sudsenti/SudSenti3-Tweets.txt");
    assert_eq!(install(), slice::from_ref(&path));
    assert!(install().is_empty() && dataset.is_installed(folder.path()));
    assert_eq!(mirror.received().len(), 1);
    let reader = dataset.open(folder.path(), &ReadOptions::default());
    assert_eq!(
        reader.unwrap().into_corpus().unwrap().classes(),
        ["neutral", "positive"]
    );

    fs::write(&path, "damaged").unwrap();
    assert_eq!(install(), [path]);
}

#[test]
fn one_bad_file_installs_nothing() {
    let mirror = Server::start(|number, _| answer(200, &[], [CONTENT, b"Sign in"][number]));
    let folder = tempfile::tempdir().unwrap();
    let error = install(
        &pinned("marsa-tech"),
        folder.path(),
        &mirror.address,
        &no_progress,
    );
    let message = error.unwrap_err().to_string();
    assert!(
        ["Benchmark%20Dataset", "0%25.csv", "checksum"]
            .iter()
            .all(|part| message.contains(part))
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn the_published_files_have_their_pinned_checksums() {
    for dataset in Catalogue::builtin().datasets() {
        if dataset.supply == Supply::Download {
            let written = install(dataset, &data_folder(), "no mirror", &no_progress);
            assert!(written.unwrap().is_empty());
        }
    }
}
