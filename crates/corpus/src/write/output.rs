//! Where bytes go: a file that appears whole or not at all, or a stream.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use mashair_core::terminal::printable_lines;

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
    let written = Output::file(path.as_ref()).and_then(|output| output.commit(bytes));
    written.map_err(|error| Place::of(path.as_ref()).io(error))
}

/// Fails if writing to `destination`, a path or `-`, would change one of `inputs` or has no folder
/// to go in. Call it before long work.
pub fn check_destination(destination: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<()> {
    let (mut path, mut place) = (destination.as_ref(), Place::of(destination.as_ref()));
    if path == Path::new("-") {
        (path, place) = (Path::new("/dev/stdout"), Place::named("standard output"));
    } else {
        fs::metadata(parent(path)).map_err(|error| place.io(error))?;
    }
    let folder = fs::canonicalize(parent(path)).unwrap_or_default();
    let touches = |input: &PathBuf| match input.is_file() && path.is_file() {
        true => same_file::is_same_file(input, path).unwrap_or(false),
        false => fs::canonicalize(input).is_ok_and(|input| folder.starts_with(input)),
    };
    match inputs.iter().any(touches) {
        true => Err(Error::WouldOverwrite { place }),
        false => Ok(()),
    }
}

fn parent(path: &Path) -> &Path {
    let parent = path.parent().filter(|&parent| parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

pub(super) enum Output {
    /// A file with no name, which not even a signal can leave behind, and its destination.
    Staged(BufWriter<File>, PathBuf),
    Stream(BufWriter<Box<dyn Write + Send>>),
    /// Text waits here until it can be escaped whole.
    Terminal(Box<dyn Write + Send>, Vec<u8>),
}

const BUFFER_BYTES: usize = 128 << 10;

impl Output {
    pub(super) fn stream(stream: impl Write + Send + 'static) -> Self {
        Self::Stream(BufWriter::with_capacity(BUFFER_BYTES, Box::new(stream)))
    }

    pub(super) fn device(device: impl Write + IsTerminal + Send + 'static) -> Self {
        match device.is_terminal() {
            true => Self::Terminal(Box::new(device), Vec::new()),
            false => Self::stream(device),
        }
    }

    pub(super) fn file(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            // Renaming over a device or a pipe would destroy it. A folder fails here.
            Ok(old) if !old.is_file() => File::options().write(true).open(path).map(Self::device),
            Ok(old) if old.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
            _ => {
                let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
                let file = tempfile::tempfile_in(parent(&path))?;
                let file = BufWriter::with_capacity(BUFFER_BYTES, file);
                Ok(Self::Staged(file, path))
            }
        }
    }

    /// Writes the `last` bytes, and puts a file in place.
    pub(super) fn commit(mut self, last: &[u8]) -> io::Result<()> {
        self.write_all(last)?;
        self.flush()?;
        if let Self::Staged(staged, path) = &mut self {
            let mut file = AtomicWriteFile::open(path)?;
            staged.rewind()?;
            io::copy(staged.get_mut(), file.as_file_mut())?;
            file.commit()?;
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Staged(file, _) => file.write(bytes),
            Self::Stream(stream) => stream.write(bytes),
            Self::Terminal(_, waiting) => waiting.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Staged(file, _) => file.flush(),
            Self::Stream(stream) => stream.flush(),
            Self::Terminal(terminal, waiting) => {
                let text = std::mem::take(waiting);
                terminal.write_all(printable_lines(&String::from_utf8_lossy(&text)).as_bytes())?;
                terminal.flush()
            }
        }
    }
}
