//! Fetching a data set of the catalogue.

use std::fmt::Write;
use std::fs;
use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};

use mashair_core::Progress;
use mashair_core::output::write_atomically;
use mashair_core::progress::Tasks;
use mashair_corpus::{CatalogueEntry, DataFile, Error, Place};
use mashair_net::{Client, Request, sha256};

use crate::Result;

/// The base address of the files in GitHub's repositories.
pub const GITHUB: &str = "https://raw.githubusercontent.com";

/// The address of `file`: `base/owner/name/commit/path`. `None` if it cannot be fetched.
pub fn address(dataset: &CatalogueEntry, file: &DataFile, base: &str) -> Option<String> {
    let (repository, commit) = (dataset.repository.as_ref()?, dataset.commit.as_ref()?);
    let mut address = format!("{}/{repository}/{commit}/", base.trim_end_matches('/'));
    for byte in file.upstream.as_ref()?.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            address.push(char::from(byte));
        } else {
            let _ = write!(address, "%{byte:02X}");
        }
    }
    Some(address)
}

/// Puts a data set under `folder`, from [`GITHUB`] or a mirror, and gives the paths that it wrote.
///
/// It downloads each file that is missing or differs from its checksum. Nothing is written until
/// every file has been verified.
pub fn install(
    dataset: &CatalogueEntry,
    folder: &Path,
    base: &str,
    progress: Progress,
) -> Result<Vec<PathBuf>> {
    let tasks = Tasks::new(progress, dataset.files.len());
    let mut fetched = Vec::new();
    for (at, (file, path)) in dataset.files.iter().zip(dataset.paths(folder)).enumerate() {
        let place = Place::of(&path);
        let mut parts = Path::new(&file.path).components();
        if !parts.all(|part| matches!(part, Component::Normal(_))) {
            let reason = "a data set's file must lie inside the data folder".to_owned();
            return Err(Error::Malformed { place, reason }.into());
        }
        match address(dataset, file, base).zip(file.sha256.as_ref()) {
            None if path.is_file() => {}
            None => {
                let name = dataset.name.clone();
                return Err(Error::NotSupplied { place, name }.into());
            }
            Some((_, expected)) if fs::read(&path).is_ok_and(|own| sha256(&own) == *expected) => {}
            Some((address, _)) => {
                fetched.push((
                    path,
                    download(file, &Request::get(address), &tasks.task(at))?,
                ));
            }
        }
    }
    for (path, bytes) in &fetched {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(|cause| failed(Place::of(parent), cause))?;
        write_atomically(path, bytes)?;
    }
    Ok(fetched.into_iter().map(|(path, _)| path).collect())
}

fn download(file: &DataFile, request: &Request, progress: Progress) -> Result<Vec<u8>> {
    let verify = |bytes: &[u8], expected: &Option<String>| match expected {
        Some(expected) => request.verify(sha256(bytes), expected),
        None => Ok(()),
    };
    let response = Client::new().send(request, progress)?.success()?;
    let bytes = match &file.member {
        None => response.body().to_vec(),
        Some(member) => {
            verify(response.body(), &file.archive_sha256)?;
            let place = Place::named(request.shown_address());
            unpack(response.body(), member).map_err(|cause| failed(place, cause))?
        }
    };
    verify(&bytes, &file.sha256)?;
    Ok(bytes)
}

fn unpack(archive: &[u8], member: &str) -> io::Result<Vec<u8>> {
    let (mut archive, mut bytes) = (zip::ZipArchive::new(Cursor::new(archive))?, Vec::new());
    io::copy(&mut archive.by_name(member)?, &mut bytes)?;
    Ok(bytes)
}

fn failed(place: Place, cause: io::Error) -> Error {
    Error::Io { place, cause }
}
