//! Models by name, through the cache that Python's `huggingface_hub` keeps.

use std::path::{Path, PathBuf};

use mashair_core::Progress;
use mashair_core::progress::step;
use mashair_net::{Client, Request, Response};

use crate::checkpoint::WEIGHT_FILES;
use crate::config::{CONFIG, Config};
use crate::error::at;
use crate::{Error, Result, no_progress, tokenizer};

/// A Hugging Face hub, and the folder that caches it.
///
/// ```no_run
/// use mashair_encoder::{Checkpoint, Hub, no_progress};
///
/// let found = Hub::from_env().find("FacebookAI/xlm-roberta-base")?;
/// println!("{} bytes to download", found.bytes());
/// let checkpoint = Checkpoint::open(found.download(&no_progress)?)?;
/// # Ok::<(), mashair_encoder::Error>(())
/// ```
#[derive(Clone)]
pub struct Hub {
    endpoint: String,
    cache: PathBuf,
    token: Option<String>,
    offline: bool,
}

/// A model's files at one commit, some of which may not be in the cache yet.
#[derive(Debug)]
pub struct Snapshot {
    hub: Hub,
    name: String,
    revision: String,
    commit: String,
    /// The weights come last, so that a snapshot that has them is whole.
    wanted: Vec<Remote>,
}

#[derive(Debug)]
struct Remote {
    file: &'static str,
    etag: String,
    bytes: u64,
}

impl Hub {
    /// As Python sets it up: from `HF_ENDPOINT`, `HF_HOME`, `HF_HUB_CACHE`, `HF_HUB_OFFLINE`, and
    /// `HF_TOKEN` or the token that `hf auth login` stored.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// The same, from variables of your own.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| variable(name).filter(|value| !value.trim().is_empty());
        let user = std::env::home_dir().unwrap_or_default();
        let path = |name| {
            let path = PathBuf::from(variable(name)?);
            Some(
                path.strip_prefix("~")
                    .map_or(path.clone(), |rest| user.join(rest)),
            )
        };
        let caches = path("XDG_CACHE_HOME").unwrap_or_else(|| user.join(".cache"));
        let home = path("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        let stored = || std::fs::read_to_string(home.join("token")).ok();
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        Self {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            token: variable("HF_TOKEN")
                .or_else(stored)
                .map(|token| token.trim().to_owned()),
            offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
        }
    }

    /// Looks for `ORG/NAME` or `ORG/NAME@REVISION`. A model that is in the cache is taken as it is,
    /// with no request; for any other, the hub is asked what there is to download.
    ///
    /// # Errors
    /// When the name is malformed, or the model is not cached and the hub cannot give it.
    pub fn find(&self, model: &str) -> Result<Snapshot> {
        let (name, revision) = model.split_once('@').unwrap_or((model, "main"));
        if name.matches('/').count() > 1
            || !name.split('/').chain(revision.split('/')).all(is_plain)
        {
            return Err(Error::HubName(model.to_owned()));
        }
        let mut snapshot = Snapshot {
            hub: self.clone(),
            name: name.to_owned(),
            revision: revision.to_owned(),
            commit: revision.to_owned(),
            wanted: Vec::new(),
        };
        if let Ok(commit) = std::fs::read_to_string(snapshot.reference()) {
            commit.trim().clone_into(&mut snapshot.commit);
        }
        let settings = tokenizer::SETTINGS;
        let has_settings = snapshot.has(&[settings]) || snapshot.absence(settings).exists();
        let needed = [&[CONFIG], tokenizer::FILES, WEIGHT_FILES];
        if needed.iter().all(|files| snapshot.has(files)) && (has_settings || self.offline) {
            return Ok(snapshot);
        }
        if self.offline {
            return Err(Error::Offline(model.to_owned()));
        }

        let answer = snapshot.ask(CONFIG)?.ok_or_else(|| snapshot.refused(404))?;
        snapshot.commit = snapshot.header(&answer, "x-repo-commit")?;
        snapshot.want(&[CONFIG])?;
        for file in tokenizer::SETTINGS_FILES.chunks(1) {
            snapshot.want(file)?;
        }
        for files in [tokenizer::FILES, WEIGHT_FILES] {
            if !snapshot.want(files)? {
                return Err(Error::Missing(files));
            }
        }
        Ok(snapshot)
    }
}

/// Whether it can be a part of a path and of an address as it is.
fn is_plain(part: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    !part.is_empty() && !part.starts_with('.') && part.chars().all(is_allowed)
}

impl Snapshot {
    /// The bytes that [`download`](Self::download) will fetch.
    pub fn bytes(&self) -> u64 {
        self.wanted.iter().map(|remote| remote.bytes).sum()
    }

    /// The hub's address, without any password.
    pub fn source(&self) -> String {
        Request::get(&self.hub.endpoint).shown_address()
    }

    /// Where the cache keeps its files.
    pub fn folder(&self) -> PathBuf {
        self.root().join("snapshots").join(&self.commit)
    }

    /// Fetches what the cache lacks, and gives the [`folder`](Self::folder).
    ///
    /// # Errors
    /// When a file does not arrive whole and unaltered, or the model is of another architecture,
    /// which shows before its weights are fetched.
    pub fn download(&self, progress: Progress) -> Result<PathBuf> {
        let (folder, total, mut done) = (self.folder(), self.bytes().max(1) as f64, 0.0);
        for Remote { file, etag, bytes } in &self.wanted {
            if *file != CONFIG {
                let path = folder.join(CONFIG);
                Config::parse(&std::fs::read(&path).map_err(at(&path))?)?;
            }
            let share = done..done + *bytes as f64 / total;
            done = share.end;
            // A large file's tag is its SHA-256.
            let (blob, sha256) = (
                self.root().join("blobs").join(etag),
                (etag.len() == 64).then_some(&**etag),
            );
            let request = self.request(Request::get, file);
            Client::new().download(&request, &blob, sha256, &step(progress, share))?;
            let path = folder.join(file);
            std::fs::create_dir_all(&folder)
                .and_then(|()| link(&blob, etag, &path))
                .map_err(at(&path))?;
        }
        let reference = self.reference();
        if self.commit != self.revision && !reference.exists() {
            write(&reference, &self.commit)?;
        }
        Ok(folder)
    }

    fn root(&self) -> PathBuf {
        let folder = format!("models--{}", self.name.replace('/', "--"));
        self.hub.cache.join(folder)
    }

    /// The file that holds the revision's commit.
    fn reference(&self) -> PathBuf {
        self.root().join("refs").join(&self.revision)
    }

    /// The file that says that the commit has no such file.
    fn absence(&self, file: &str) -> PathBuf {
        self.root().join(".no_exist").join(&self.commit).join(file)
    }

    fn has(&self, any_of: &[&str]) -> bool {
        any_of.iter().any(|file| self.folder().join(file).is_file())
    }

    /// Plans to fetch the first of these that the hub has, unless one is here. False if none exists.
    fn want(&mut self, any_of: &[&'static str]) -> Result<bool> {
        if self.has(any_of) {
            return Ok(true);
        }
        for &file in any_of {
            let Some(answer) = self.ask(file)? else {
                write(&self.absence(file), "")?;
                continue;
            };
            let size = answer
                .header("x-linked-size")
                .or(answer.header("content-length"));
            let etag = self.header(&answer, "x-linked-etag");
            self.wanted.push(Remote {
                file,
                etag: etag.or_else(|_| self.header(&answer, "etag"))?,
                bytes: size.and_then(|size| size.parse().ok()).unwrap_or(0),
            });
            return Ok(true);
        }
        Ok(false)
    }

    fn request(&self, method: fn(String) -> Request, file: &str) -> Request {
        let (Self { hub, name, .. }, commit) = (self, self.commit.replace('/', "%2F"));
        let address = format!("{}/{name}/resolve/{commit}/{file}", hub.endpoint);
        method(address).bearer(hub.token.as_deref().filter(|token| !token.is_empty()))
    }

    /// The headers of a file, if it exists.
    fn ask(&self, file: &str) -> Result<Option<Response>> {
        let answer = Client::new().send(&self.request(Request::head, file), &no_progress)?;
        match answer.status() {
            404 => Ok(None),
            status @ (401 | 403) => Err(self.refused(status)),
            _ => Ok(Some(answer.success()?)),
        }
    }

    /// A header that will name a file or a folder.
    fn header(&self, answer: &Response, name: &str) -> Result<String> {
        let value = answer.header(name).unwrap_or_default();
        let value = value.trim_start_matches("W/").trim_matches('"');
        let problem = || {
            Error::damaged(
                format!("the answer of {}", self.source()),
                format!("it has no {name}"),
            )
        };
        is_plain(value)
            .then(|| value.to_owned())
            .ok_or_else(problem)
    }

    fn refused(&self, status: u16) -> Error {
        Error::Refused {
            endpoint: self.source(),
            name: format!("{}@{}", self.name, self.revision),
            status,
        }
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(path, text))
        .map_err(at(path))
}

/// Where there are no symbolic links, Python too keeps the file itself in the snapshot.
fn link(blob: &Path, _etag: &str, path: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    match std::os::unix::fs::symlink(Path::new("../../blobs").join(_etag), path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {}
        _ => return Ok(()),
    }
    std::fs::rename(blob, path)
}

/// Leaves out the token.
impl std::fmt::Debug for Hub {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hub")
            .field("cache", &self.cache)
            .field("offline", &self.offline)
            .finish_non_exhaustive()
    }
}
