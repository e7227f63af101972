//! The client against loopback servers.

use std::fs;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use mashair_net::mock::{Server, answer};
use mashair_net::{Client, Error, Request, Response, Result, no_progress, sha256};

/// Of "abc", from FIPS 180-2.
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn client() -> Client {
    Client::new().first_pause(Duration::from_millis(1))
}

fn get(server: &Server) -> Result<Response> {
    client().send(&Request::get(&server.address), &no_progress)
}

#[test]
fn busy_servers_and_broken_connections_are_tried_again_and_refusals_are_not() {
    for (reply, tries) in [
        (answer(429, &[], ""), 6),
        (
            answer(503, &["Retry-After: Sun, 06 Nov 1994 08:49:37 GMT"], ""),
            6,
        ),
        (answer(429, &["Retry-After: 86400"], ""), 1),
        (answer(401, &[], ""), 1),
        (answer(404, &[], ""), 1),
        (Vec::new(), 3),
    ] {
        let server = Server::start(move |_, _| reply.clone());
        let error = get(&server).and_then(Response::success).unwrap_err();
        assert!(error.to_string().starts_with(&server.address), "{error}");
        assert_eq!(server.received().len(), tries, "{error}");
    }
}

#[test]
fn the_servers_pause_is_kept_and_can_be_cancelled() {
    let server = Server::start(|number, _| match number {
        0 | 1 => answer(429, &["Retry-After: 0.3"], ""),
        _ => answer(200, &[], "abc"),
    });
    let stopped = client().send(&Request::get(&server.address), &|_| ControlFlow::Break(()));
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
    let start = Instant::now();
    assert_eq!(get(&server).unwrap().body(), b"abc");
    assert!(start.elapsed() >= Duration::from_millis(300));
}

#[test]
fn a_silent_server_is_given_up_on() {
    let server = Server::start(|_, _| {
        std::thread::sleep(Duration::from_secs(60));
        answer(200, &[], "late")
    });
    let impatient = client().patience(Duration::from_millis(20));
    let error = impatient
        .send(&Request::get(&server.address), &no_progress)
        .unwrap_err();
    assert!(error.to_string().contains("timeout"), "{error}");
}

#[test]
fn a_redirect_keeps_its_headers_and_takes_no_token_or_text_elsewhere() {
    let store = Server::start(|_, _| answer(200, &[], "abc"));
    let location = format!("Location: {}/blob", store.address);
    let hub = Server::start(move |_, _| answer(307, &[&location, "X-Repo-Commit: 1f"], ""));
    let send = |request: Request| {
        client()
            .send(&request.bearer(Some("key")), &no_progress)
            .unwrap()
    };

    let head = send(Request::head(&hub.address));
    assert_eq!(
        (head.header("x-repo-commit"), head.body()),
        (Some("1f"), &[][..])
    );
    assert_eq!(send(Request::get(&hub.address)).body(), b"abc");
    assert_eq!(send(Request::post_json(&hub.address, "[1]")).status(), 307);

    let (at_hub, at_store) = (hub.received(), store.received());
    assert!(
        at_hub
            .iter()
            .all(|request| request.header("authorization") == Some("Bearer key"))
    );
    assert_eq!(at_hub[2].body, "[1]");
    let lines: Vec<_> = at_store.iter().map(|request| request.line()).collect();
    assert_eq!(lines, ["HEAD /blob HTTP/1.1", "GET /blob HTTP/1.1"]);
    assert!(at_store.iter().all(|request| !request.head.contains("key")));

    let circle = Server::start(|_, _| answer(302, &["Location: /"], ""));
    assert!(matches!(get(&circle), Err(Error::Redirect { .. })));
}

#[test]
fn a_download_survives_a_cut_is_checked_and_is_not_repeated() {
    let server = Server::start(|number, _| match number {
        0 => answer(200, &[], "a longer body")
            .strip_suffix(b"y")
            .unwrap()
            .to_vec(),
        _ => answer(200, &[], "abc"),
    });
    let (folder, request) = (tempfile::tempdir().unwrap(), Request::get(&server.address));
    let (path, done) = (folder.path().join("new/file"), Mutex::new(0.0));
    let listen = |fraction| {
        *done.lock().unwrap() = fraction;
        ControlFlow::Continue(())
    };
    assert!(
        client()
            .download(&request, &path, Some(ABC), &listen)
            .unwrap()
    );
    assert!(
        !client()
            .download(&request, &path, Some(ABC), &listen)
            .unwrap()
    );
    assert_eq!(sha256(&fs::read(&path).unwrap()), ABC);
    assert_eq!((server.received().len(), *done.lock().unwrap()), (2, 1.0));

    let wrong = client().download(&request, &path.with_file_name("other"), Some("00"), &listen);
    assert!(matches!(wrong, Err(Error::Checksum { .. })));
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}
