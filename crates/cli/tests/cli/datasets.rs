use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use mashair::corpus::{Catalogue, data_folder};

use crate::{Folder, Run};

/// A loopback server that gives every request the same answer.
struct Mirror {
    address: String,
    requests: Receiver<String>,
}

impl Mirror {
    fn answering(status: &str, body: &[u8]) -> Self {
        Self::promising(status, body.len(), body)
    }

    fn promising(status: &str, length: usize, body: &[u8]) -> Self {
        let head =
            format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
        let answer = [head.as_bytes(), body].concat();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                sender.send(request[0].clone()).unwrap();
                stream.write_all(&answer).unwrap();
            }
        });
        Self { address, requests }
    }

    fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }

    /// Runs the command with this mirror, no proxy, and its data under `folder`.
    fn run(&self, folder: &Folder, line: &str) -> Run {
        let mut command = folder.command(line);
        for proxy in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"] {
            command.env_remove(proxy).env_remove(proxy.to_lowercase());
        }
        command
            .env("MASHAIR_MIRROR", &self.address)
            .env("MASHAIR_DATA", folder.path("data"));
        let output = command.output().unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[test]
fn the_list_shows_licences_and_what_is_here() {
    let (folder, mirror) = (Folder::new(), Mirror::answering("404 Not Found", b""));
    let table = mirror.run(&folder, "datasets list").ok().stdout;
    let line = table
        .lines()
        .find(|line| line.starts_with("sudsenti2 "))
        .unwrap();
    assert!(
        ["4,000", "to fetch", "academic study only"]
            .iter()
            .all(|part| line.contains(part)),
        "{line}"
    );

    let list = mirror.run(&folder, "datasets list --json").json();
    let datasets = list["datasets"].as_array().unwrap();
    assert_eq!(datasets.len(), Catalogue::builtin().datasets().len());
    for dataset in datasets {
        assert_eq!(dataset["installed"], dataset["name"] == "sample");
        assert!(dataset["credit"].is_string());
    }
    assert!(mirror.requests().is_empty());
}

#[test]
fn a_failed_download_names_its_address_and_installs_nothing() {
    let failures = [
        (Mirror::answering("404 Not Found", b""), "404"),
        (
            Mirror::answering("200 OK", b"<html>Sign in</html>"),
            "checksum",
        ),
        (
            Mirror::promising("200 OK", 1_000, b"cut short"),
            "disconnected",
        ),
    ];
    for (mirror, cause) in failures {
        let folder = Folder::new();
        let run = mirror.run(&folder, "datasets fetch msac");
        assert!(run.stdout.contains("licence: ") && run.stdout.contains("credit: "));
        run.fails_with(&[&mirror.address, cause]);
        assert!(!folder.path("data").exists());
    }
}

#[test]
fn the_option_overrides_the_variable_and_asks_for_the_pinned_commit() {
    let [variable, option] = [(); 2].map(|()| Mirror::answering("404 Not Found", b""));
    let line = format!("datasets fetch msac --from {}/", option.address);
    variable.run(&Folder::new(), &line).fails_with(&["404"]);
    let msac = Catalogue::builtin().find("msac").unwrap();
    let path = msac.address("", &msac.files[0]).unwrap();
    assert!(path.contains(msac.commit.as_ref().unwrap()));
    assert_eq!(option.requests(), [format!("GET {path} HTTP/1.1")]);
    assert!(variable.requests().is_empty());
}

#[test]
fn nothing_is_requested_for_what_cannot_be_fetched() {
    let (folder, mirror) = (Folder::new(), Mirror::answering("404 Not Found", b""));
    mirror
        .run(&folder, "datasets fetch msac masc")
        .fails_with(&["masc", "sudsenti2"]);
    mirror
        .run(&folder, "datasets fetch aracust")
        .fails_with(&["your own copy"]);
    assert!(
        mirror
            .run(&folder, "datasets fetch sample")
            .ok()
            .stdout
            .contains("already here")
    );
    assert!(mirror.requests().is_empty());
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn a_fetched_corpus_is_read_by_name_and_not_fetched_again() {
    let msac = Catalogue::builtin().find("msac").unwrap();
    let mirror = Mirror::answering("200 OK", &fs::read(&msac.paths(&data_folder())[0]).unwrap());
    let folder = Folder::new();
    assert!(
        mirror
            .run(&folder, "datasets fetch msac")
            .ok()
            .stdout
            .contains("wrote ")
    );
    assert!(
        mirror
            .run(&folder, "datasets fetch msac")
            .ok()
            .stdout
            .contains("already here")
    );
    assert_eq!(mirror.requests().len(), 1);
    let comparison = mirror
        .run(&folder, "evaluate msac --recipe nb --folds 2 --json")
        .json();
    assert_eq!(comparison["rows"], 2_000);
}
