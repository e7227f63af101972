//! Answers on disk: a file for each model and prompt, and in it a line for each text's hash.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use mashair_net::sha256;

use crate::{Choice, Error, Result};

const EXTENSION: &str = "answers";

/// A folder of answers. It holds hashes and the numbers of labels, and no text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache in `folder`, which is made when first needed.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { folder }
    }

    /// `$MASHAIR_CACHE`, or else `mashair` in the user's cache folder, if there is one.
    pub fn of_user() -> Option<Self> {
        let named = std::env::var_os("MASHAIR_CACHE").filter(|folder| !folder.is_empty());
        named
            .map(Self::at)
            .or_else(|| Some(Self::at(dirs::cache_dir()?.join("mashair"))))
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How many answers it holds.
    pub fn answers(&self) -> Result<usize> {
        let count = |path: &PathBuf| fs::read(path).map(|bytes| parse(&bytes).len());
        let total = self.files().and_then(|files| files.iter().map(count).sum());
        total.map_err(|cause| failed(&self.folder, cause))
    }

    /// Deletes its answers, and nothing else in its folder.
    pub fn clear(&self) -> Result<()> {
        let cleared = self
            .files()
            .and_then(|files| files.iter().try_for_each(fs::remove_file));
        cleared.map_err(|cause| failed(&self.folder, cause))
    }

    fn files(&self) -> io::Result<Vec<PathBuf>> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let paths = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|own| own == EXTENSION));
        Ok(paths)
    }
}

fn failed(path: &Path, cause: io::Error) -> Error {
    let path = path.to_owned();
    Error::Cache { path, cause }
}

/// The labels are in brackets, so that a line that was cut short is no answer.
fn parse(bytes: &[u8]) -> HashMap<String, Choice> {
    let entry = |line: &str| {
        let (hash, labels) = line.split_once(' ')?;
        Some((hash.to_owned(), serde_json::from_str(labels).ok()?))
    };
    String::from_utf8_lossy(bytes)
        .lines()
        .filter_map(entry)
        .collect()
}

/// One model's answers to one prompt: those of this run, and those of a [`Cache`].
pub(crate) struct Memory {
    name: String,
    answers: HashMap<String, Choice>,
    file: Option<(File, PathBuf)>,
}

impl Memory {
    pub fn open(
        cache: Option<&Cache>,
        model: &str,
        prompt: &str,
        is_valid: impl Fn(&Choice) -> bool,
    ) -> Result<Self> {
        let name = sha256(format!("{model}\0{prompt}").as_bytes());
        let mut bytes = Vec::new();
        let open = |Cache { folder }: &Cache| {
            let path = folder.join(&name).with_extension(EXTENSION);
            fs::create_dir_all(folder)
                .and_then(|()| {
                    File::options()
                        .read(true)
                        .append(true)
                        .create(true)
                        .open(&path)
                })
                .and_then(|mut file| file.read_to_end(&mut bytes).map(|_| (file, path)))
                .map_err(|cause| failed(folder, cause))
        };
        let file = cache.map(open).transpose()?;
        let mut answers = parse(&bytes);
        answers.retain(|_, choice| is_valid(choice));
        Ok(Self {
            name,
            answers,
            file,
        })
    }

    fn hash(&self, text: &str) -> String {
        sha256([&self.name, text].concat().as_bytes())
    }

    pub fn get(&self, text: &str) -> Option<&Choice> {
        self.answers.get(&self.hash(text))
    }

    pub fn is_empty(&self) -> bool {
        self.answers.is_empty()
    }

    /// Appends in one write, so that runs can share a file, and on a fresh line, in case one was killed.
    pub fn keep<'a>(&mut self, answers: impl Iterator<Item = (&'a str, Choice)>) -> Result<()> {
        let mut lines = String::new();
        for (text, choice) in answers {
            let hash = self.hash(text);
            lines += &format!("\n{hash} {choice:?}");
            self.answers.insert(hash, choice);
        }
        match &mut self.file {
            Some((file, path)) => file
                .write_all(lines.as_bytes())
                .map_err(|cause| failed(path, cause)),
            None => Ok(()),
        }
    }
}
