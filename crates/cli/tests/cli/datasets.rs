use std::io::Read;
use std::net::TcpListener;
use std::{fs, thread};

use mashair::corpus::{Catalogue, data_folder};
use mashair::workflow::fetch::address;
use mashair_net::mock::{Server, answer};

use crate::{Folder, Run};

/// A loopback server that gives every request the same answer.
struct Mirror(Server);

impl Mirror {
    fn answering(status: u16, body: &[u8]) -> Self {
        Self::sending(answer(status, &[], body))
    }

    fn sending(bytes: Vec<u8>) -> Self {
        Self(Server::start(move |_, _| bytes.clone()))
    }

    fn requests(&self) -> Vec<String> {
        let requests = self.0.received();
        requests.iter().map(|one| one.line().to_owned()).collect()
    }

    /// Runs the command with this server as mirror and as proxy, and its data under `folder`.
    fn run(&self, folder: &Folder, line: &str) -> Run {
        let mut command = folder.command(line);
        command
            .env("MASHAIR_MIRROR", &self.0.address)
            .env("https_proxy", &self.0.address)
            .env("no_proxy", "other.invalid")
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
    let (folder, mirror) = (Folder::new(), Mirror::answering(404, b""));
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
        (Mirror::answering(404, b""), "404"),
        (Mirror::answering(200, b"<html>Sign in</html>"), "checksum"),
        (
            Mirror::sending(answer(200, &[], [0; 1_000])[..500].to_vec()),
            "disconnected",
        ),
    ];
    for (mirror, cause) in failures {
        let folder = Folder::new();
        let run = mirror.run(&folder, "datasets fetch msac");
        assert!(run.stdout.contains("licence: ") && run.stdout.contains("credit: "));
        run.fails_with(&[&mirror.0.address, cause]);
        assert!(!folder.path("data").exists());
    }
}

#[test]
fn a_proxy_that_hangs_up_is_a_failure() {
    let proxy = Mirror::sending(Vec::new());
    let line = "datasets fetch msac --from https://mirror.invalid";
    proxy
        .run(&Folder::new(), line)
        .fails_with(&["mirror.invalid", "https_proxy"]);
    assert_eq!(proxy.requests()[0], "CONNECT mirror.invalid:443 HTTP/1.1");
}

#[test]
fn a_socks_proxy_is_not_bypassed() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let (folder, address) = (Folder::new(), proxy.local_addr().unwrap());
    let mut command = folder.command("datasets fetch msac --from https://mirror.invalid");
    command
        .env("https_proxy", format!("socks5://{address}"))
        .env("no_proxy", "other.invalid")
        .env("MASHAIR_DATA", folder.path("data"));
    let greeting = thread::spawn(move || {
        let mut version = [0];
        proxy.accept().unwrap().0.read_exact(&mut version).unwrap();
        version
    });
    assert_eq!(command.output().unwrap().status.code(), Some(1));
    assert!(greeting.is_finished() && greeting.join().unwrap() == [5]);
}

#[test]
fn the_option_overrides_the_variable_and_asks_for_the_pinned_commit() {
    let [variable, option] = [(); 2].map(|()| Mirror::answering(404, b""));
    let line = format!("datasets fetch msac --from {}/", option.0.address);
    variable.run(&Folder::new(), &line).fails_with(&["404"]);
    let msac = Catalogue::builtin().find("msac").unwrap();
    let path = address(msac, &msac.files[0], "").unwrap();
    assert!(path.contains(msac.commit.as_ref().unwrap()));
    assert_eq!(option.requests(), [format!("GET {path} HTTP/1.1")]);
    assert!(variable.requests().is_empty());
}

#[test]
fn nothing_is_requested_for_what_cannot_be_fetched() {
    let (folder, mirror) = (Folder::new(), Mirror::answering(404, b""));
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
    let mirror = Mirror::answering(200, &fs::read(&msac.paths(&data_folder())[0]).unwrap());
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
