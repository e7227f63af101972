//! A data set's archive from a loopback mirror, pinned to whatever checksum it has.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::sync::{LazyLock, Mutex};

use mashair_corpus::Catalogue;
use mashair_net::mock::{Server, answer};
use mashair_net::{no_progress, sha256};
use mashair_workflow::fetch::install;

const CONTENT: &[u8] = "حلو\tpos\n".as_bytes();
static ANSWER: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static MIRROR: LazyLock<Server> =
    LazyLock::new(|| Server::start(|_, _| ANSWER.lock().unwrap().clone()));

fn check(data: &[u8]) {
    *ANSWER.lock().unwrap() = answer(200, &[], data);
    let mut dataset = Catalogue::builtin().find("sudsenti3").unwrap().clone();
    let file = &mut dataset.files[0];
    file.member = Some("rows.txt".into());
    (file.archive_sha256, file.sha256) = (Some(sha256(data)), Some(sha256(CONTENT)));
    let folder = tempfile::tempdir().unwrap();
    match install(&dataset, folder.path(), &MIRROR.address, &no_progress) {
        Ok(written) => assert_eq!(std::fs::read(&written[0]).unwrap(), CONTENT),
        Err(_) => assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0),
    }
}

mashair_fuzz::target!(check);
