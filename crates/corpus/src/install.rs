//! Fetching a data set through the caller's HTTP client.

use std::fmt::Write;
use std::fs;
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{CatalogueEntry, DataFile, Error, Place, Result, write_atomically};

/// Far above the largest file in the catalogue, and it stops a server that never ends.
const DOWNLOAD_BYTES: u64 = 256 << 20;

impl CatalogueEntry {
    /// The base address of the files in GitHub's repositories.
    pub const GITHUB: &str = "https://raw.githubusercontent.com";

    /// The address of `file`: `base/owner/name/commit/path`. `None` if it cannot be fetched.
    pub fn address(&self, base: &str, file: &DataFile) -> Option<String> {
        let (repository, commit) = (self.repository.as_ref()?, self.commit.as_ref()?);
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

    /// Puts the data set under `folder`, and returns the paths that it wrote.
    ///
    /// `download` is called with the [`address`](Self::address) of each file that is missing or
    /// differs from its checksum. Nothing is written until every file has been verified.
    pub fn install<R: Read>(
        &self,
        folder: &Path,
        base: &str,
        download: impl Fn(&str) -> io::Result<R>,
    ) -> Result<Vec<PathBuf>> {
        let mut fetched = Vec::new();
        for (file, path) in self.files.iter().zip(self.paths(folder)) {
            if !Path::new(&file.path)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
            {
                return Err(
                    Place::of(&path).malformed("a data set's file must lie inside the data folder")
                );
            }
            let (Some(address), Some(expected)) = (self.address(base, file), &file.sha256) else {
                if path.is_file() {
                    continue;
                }
                return Err(Error::NotSupplied {
                    place: Place::of(&path),
                    name: self.name.clone(),
                });
            };
            if fs::read(&path).is_ok_and(|bytes| sha256(&bytes) == *expected) {
                continue;
            }
            let place = Place::named(&address);
            let mut bytes = read_all(download(&address).map_err(|error| place.io(error))?, &place)?;
            if let Some(member) = &file.member {
                file.archive_sha256
                    .iter()
                    .try_for_each(|expected| verify(&bytes, expected, &place))?;
                bytes = unpack(&bytes, member, &place)?;
            }
            verify(&bytes, expected, &place)?;
            fetched.push((path, bytes));
        }
        for (path, bytes) in &fetched {
            let parent = path.parent().unwrap_or(folder);
            fs::create_dir_all(parent).map_err(|error| Place::of(parent).io(error))?;
            write_atomically(path, bytes)?;
        }
        Ok(fetched.into_iter().map(|(path, _)| path).collect())
    }
}

fn read_all(stream: impl Read, place: &Place) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream
        .take(DOWNLOAD_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| place.io(error))?;
    if bytes.len() as u64 > DOWNLOAD_BYTES {
        return Err(place.too_large("bytes in a download", DOWNLOAD_BYTES));
    }
    Ok(bytes)
}

fn unpack(archive: &[u8], member: &str, place: &Place) -> Result<Vec<u8>> {
    let mut archive =
        zip::ZipArchive::new(Cursor::new(archive)).map_err(|error| place.malformed(error))?;
    let file = archive
        .by_name(member)
        .map_err(|error| place.malformed(format!("{member}: {error}")))?;
    read_all(file, place)
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn verify(bytes: &[u8], expected: &str, place: &Place) -> Result<()> {
    match sha256(bytes) {
        found if found == expected => Ok(()),
        found => Err(Error::Checksum {
            place: place.clone(),
            expected: expected.to_owned(),
            found,
        }),
    }
}
