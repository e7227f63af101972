//! Where bytes go: a file that appears whole or not at all, or a stream.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::terminal::{printable, printable_lines};

/// Replaces the file at `path` with `bytes`, or fails and leaves it as it was.
///
/// The bytes reach the disk before the name does. An existing file keeps its permissions, and a
/// symbolic link is followed. The error names `path`.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    if path == Path::new("-") {
        let problem = "this cannot go to standard output: give the name of a file";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
    }
    let written = Output::file(path).and_then(|output| output.commit(bytes));
    written.map_err(|cause| {
        let problem = format!("{}: {cause}", path.display());
        io::Error::new(cause.kind(), printable(&problem))
    })
}

/// The folder that `path` is in.
pub fn parent(path: &Path) -> &Path {
    let parent = path.parent().filter(|&parent| parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

/// Buffered bytes on their way out. [`commit`](Self::commit) completes them.
pub enum Output {
    /// A file with no name, which not even a signal can leave behind, and its destination.
    Staged(BufWriter<File>, PathBuf),
    /// A pipe, or any other writer.
    Stream(BufWriter<Box<dyn Write + Send>>),
    /// Text waits here until it can be escaped whole.
    Terminal(Box<dyn Write + Send>, Vec<u8>),
}

const BUFFER_BYTES: usize = 128 << 10;

impl Output {
    /// To any writer.
    pub fn stream(stream: impl Write + Send + 'static) -> Self {
        Self::Stream(BufWriter::with_capacity(BUFFER_BYTES, Box::new(stream)))
    }

    /// To a device. If it is a terminal, control characters are escaped.
    pub fn device(device: impl Write + IsTerminal + Send + 'static) -> Self {
        match device.is_terminal() {
            true => Self::Terminal(Box::new(device), Vec::new()),
            false => Self::stream(device),
        }
    }

    /// To `path`, where a file appears only on [`commit`](Self::commit).
    pub fn file(path: &Path) -> io::Result<Self> {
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
    pub fn commit(mut self, last: &[u8]) -> io::Result<()> {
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
