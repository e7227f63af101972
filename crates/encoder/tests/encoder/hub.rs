//! Downloads, from a loopback server that answers as the hub does.

use std::fs;
use std::path::Path;

use mashair_encoder::{Checkpoint, Error, Hub, no_progress};
use mashair_net::mock::{Server, answer};
use mashair_net::sha256;

use crate::recorded;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// Serves the recorded BERT as `org/name`. `alter` changes a file after its checksum is taken.
fn serve(alter: fn(&str, &mut Vec<u8>)) -> Server {
    Server::start(move |_, request| {
        let path = request.line().split(' ').nth(1).unwrap();
        let Some((_, file)) = path
            .strip_prefix("/org/name/resolve/")
            .and_then(|rest| rest.split_once('/'))
        else {
            return answer(401, &[], "");
        };
        let Ok(mut bytes) = fs::read(recorded("bert").join(file)) else {
            return answer(404, &[], "");
        };
        let tag = if file.ends_with(".bin") {
            sha256(&bytes)
        } else {
            sha256(&bytes)[..40].into()
        };
        alter(file, &mut bytes);
        let headers = [
            format!("ETag: \"{tag}\""),
            format!("X-Repo-Commit: {COMMIT}"),
        ];
        answer(200, &[&headers[0], &headers[1]], bytes)
    })
}

fn hub(server: &Server, home: &Path, offline: &str) -> Hub {
    Hub::from_variables(|name| match name {
        "HF_ENDPOINT" => Some(format!("{}/", server.address)),
        "HF_HOME" => Some(home.display().to_string()),
        "HF_TOKEN" => Some("secret".into()),
        "HF_HUB_OFFLINE" => Some(offline.into()),
        _ => None,
    })
}

#[test]
fn a_model_is_downloaded_once_into_pythons_layout() {
    let (server, home) = (serve(|_, _| ()), tempfile::tempdir().unwrap());
    let (online, offline) = (
        hub(&server, home.path(), "0"),
        hub(&server, home.path(), "TRUE"),
    );
    assert!(matches!(offline.find("org/name"), Err(Error::Offline(_))));
    assert!(server.received().is_empty());

    let found = online.find("org/name").unwrap();
    let sizes = fs::read_dir(recorded("bert"))
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().len());
    assert_eq!(found.bytes(), sizes.sum::<u64>());
    assert!(!format!("{found:?}").contains("secret"));
    let folder = found.download(&no_progress).unwrap();
    let root = home.path().join("hub/models--org--name");
    assert_eq!(folder, root.join("snapshots").join(COMMIT));
    assert_eq!(fs::read_to_string(root.join("refs/main")).unwrap(), COMMIT);
    assert_eq!(
        Checkpoint::open(&folder).unwrap().labels().unwrap().len(),
        3
    );

    let requests = server.received();
    assert!(
        requests
            .iter()
            .all(|request| request.header("authorization") == Some("Bearer secret"))
    );
    for (hub, name) in [
        (&online, "org/name"),
        (&offline, "org/name@main"),
        (&online, &format!("org/name@{COMMIT}")),
    ] {
        assert_eq!(
            hub.find(name).unwrap().download(&no_progress).unwrap(),
            folder
        );
    }
    assert_eq!(server.received().len(), requests.len());
}

#[test]
fn a_damaged_download_is_not_kept() {
    let server = serve(|file, bytes| bytes[100] ^= u8::from(file.ends_with(".bin")));
    let home = tempfile::tempdir().unwrap();
    let found = hub(&server, home.path(), "").find("org/name").unwrap();
    let error = found.download(&no_progress).unwrap_err().to_string();
    assert!(
        error.contains("pytorch_model.bin") && error.contains("checksum"),
        "{error}"
    );

    let again = hub(&serve(|_, _| ()), home.path(), "")
        .find("org/name")
        .unwrap();
    assert_eq!(
        again.bytes(),
        fs::metadata(recorded("bert/pytorch_model.bin"))
            .unwrap()
            .len()
    );
    Checkpoint::open(again.download(&no_progress).unwrap()).unwrap();
}

#[test]
fn what_cannot_be_used_is_refused_before_its_weights_come() {
    let server = serve(|_, bytes| *bytes = br#"{"model_type": "gpt2"}"#.into());
    let home = tempfile::tempdir().unwrap();
    let hub = hub(&server, home.path(), "");
    let error = hub
        .find("org/name")
        .unwrap()
        .download(&no_progress)
        .unwrap_err();
    assert!(matches!(error, Error::Unsupported(_)), "{error}");
    let fetched = server
        .received()
        .into_iter()
        .filter(|request| request.line().starts_with("GET"));
    assert_eq!(fetched.count(), 1);

    assert!(matches!(
        hub.find("org/private"),
        Err(Error::Refused { status: 401, .. })
    ));
    for name in ["", "a/b/c", "../b", "a/b@", "a/b@../c", "a/b?c"] {
        assert!(matches!(hub.find(name), Err(Error::HubName(_))), "{name}");
    }
}
