//! Downloads that are checked, kept, and appear whole or not at all.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use mashair_core::Progress;
use ring::digest::{Context, Digest, SHA256, digest};

use crate::retry::with_retries;
use crate::{Client, Error, Request, Result};

/// Far above the largest model, and it stops a server that never ends.
const MOST_BYTES_IN_A_FILE: u64 = 32 << 30;

/// The SHA-256 checksum of `bytes`, in lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hexadecimal(digest(&SHA256, bytes))
}

fn hexadecimal(digest: Digest) -> String {
    digest
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl Client {
    /// Puts the answer to `request` at `path`, making its folder, and says whether it had to ask.
    ///
    /// A file that is already there is kept unread, since only checked files get their name.
    pub fn download(
        &self,
        request: &Request,
        path: &Path,
        sha256: Option<&str>,
        progress: Progress,
    ) -> Result<bool> {
        if path.is_file() {
            return Ok(false);
        }
        let failed = |cause| Error::File {
            path: path.to_owned(),
            cause,
        };
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
        let mut file = AtomicWriteFile::open(path).map_err(failed)?;
        let mut checksum = Context::new(&SHA256);
        with_retries(self.first_pause, progress, || {
            let (response, body) = self.open(request)?;
            if response.is_success() {
                checksum = Context::new(&SHA256);
                file.set_len(0)
                    .and_then(|()| file.rewind())
                    .map_err(failed)?;
                body.read(MOST_BYTES_IN_A_FILE, progress, |bytes| {
                    checksum.update(bytes);
                    file.write_all(bytes).map_err(failed)
                })?;
            }
            Ok(response)
        })?
        .success()?;
        if let Some(expected) = sha256 {
            request.verify(hexadecimal(checksum.finish()), expected)?;
        }
        file.commit().map_err(failed)?;
        Ok(true)
    }
}
