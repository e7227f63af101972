//! Where bytes go: a file that appears whole or not at all, or a stream.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Place, Result};

/// Replaces the file at `path` with `bytes`, or fails and leaves it as it was.
///
/// The bytes reach the disk before the name does. An existing file keeps its permissions, and a
/// symbolic link is followed.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    if path.as_ref() == Path::new("-") {
        let problem = "this cannot go to standard output: give the name of a file";
        return Err(Error::InvalidOption(problem.to_owned()));
    }
    let write = |path| {
        let mut output = Output::file(path)?;
        output.write_all(bytes)?;
        output.commit()
    };
    write(path.as_ref()).map_err(|error| Place::of(path.as_ref()).io(error))
}

/// Fails if writing to `destination`, a path or `-`, would change one of `inputs` or has no folder
/// to go in. Call it before long work.
pub fn check_destination(destination: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<()> {
    let (path, place) = match destination.as_ref() {
        path if path == Path::new("-") => {
            (Path::new("/dev/stdout"), Place::named("standard output"))
        }
        path => {
            let place = Place::of(path);
            fs::metadata(parent(path)).map_err(|error| place.io(error))?;
            (path, place)
        }
    };
    if inputs.iter().any(|input| touches(path, input)) {
        return Err(Error::WouldOverwrite { place });
    }
    Ok(())
}

pub(super) enum Output {
    /// A temporary file beside its destination, which is deleted if dropped.
    Staged(NamedTempFile, PathBuf),
    Stream(Box<dyn Write + Send>),
    Terminal(Box<dyn Write + Send>),
}

fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

impl Output {
    pub(super) fn stream(stream: impl Write + IsTerminal + Send + 'static) -> Self {
        if stream.is_terminal() {
            Self::Terminal(Box::new(stream))
        } else {
            Self::Stream(Box::new(stream))
        }
    }

    pub(super) fn file(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        // Renaming over a device or a pipe would destroy it. A folder fails here.
        if existing
            .as_ref()
            .is_some_and(|metadata| !metadata.is_file())
        {
            return File::options().write(true).open(path).map(Self::stream);
        }
        if existing
            .as_ref()
            .is_some_and(|metadata| metadata.permissions().readonly())
        {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "the file is read-only",
            ));
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        // Opened here, because tempfile's own files are private to their owner.
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let file = tempfile::Builder::new()
            .prefix(".mashair-")
            .suffix(".tmp")
            .make_in(parent(&path), create)?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Staged(file, path))
    }

    pub(super) fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        if let Self::Staged(file, path) = self {
            file.as_file().sync_all()?;
            file.persist(&path)?;
            // Not every system can sync a folder, and the file is already in place.
            let _ = File::open(parent(&path)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Staged(file, _) => file.as_file_mut().write(bytes),
            Self::Stream(stream) | Self::Terminal(stream) => stream.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Staged(..) => Ok(()),
            Self::Stream(stream) | Self::Terminal(stream) => stream.flush(),
        }
    }
}

/// Whether writing `output` would change `input`: the same file by any name, or one in that folder.
fn touches(output: &Path, input: &Path) -> bool {
    if input.is_dir() {
        let folders = fs::canonicalize(parent(output))
            .ok()
            .zip(fs::canonicalize(input).ok());
        return folders.is_some_and(|(output, input)| output.starts_with(input));
    }
    input.is_file()
        && identity(input).is_ok_and(|input| identity(output).is_ok_and(|output| output == input))
}

#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}
