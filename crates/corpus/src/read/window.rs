//! Decoded text that has a whole record in view, so that parsers can look ahead.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use mashair_core::terminal::quote;

use crate::limits::{RECORD_BYTES, WORKBOOK_BYTES};
use crate::{Error, Place, ReadOptions, Result};

pub(super) type Stream = Box<dyn Read + Send>;

/// Small enough to be checked and copied while it is still in the cache.
const READ_BYTES: u64 = 128 << 10;

/// How long after its first line a live stream's layout is fixed.
const PATIENCE: Duration = Duration::from_millis(300);

enum Supply {
    Direct(Stream),
    /// Blocks from a thread that waits on the stream, so that we need not.
    Relayed(Receiver<io::Result<Vec<u8>>>),
}

pub(super) struct Window {
    supply: Supply,
    /// Bytes read and not yet in `text`: between reads, at most a part of one character.
    pending: Vec<u8>,
    text: String,
    start: usize,
    exhausted: bool,
    /// How long the view may be.
    limit: usize,
    /// On a live stream, when the layout must be fixed. The view then grows only in `wait`.
    pub(super) deadline: Option<Instant>,
    /// The byte that ends lines: a line feed, unless the first line ends in a bare return.
    pub(super) line_end: u8,
    /// The line on which the view starts.
    pub(super) line: u64,
    pub(super) place: Place,
}

/// The text ahead.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) text: &'a str,
    /// Whether the file ends where `text` does.
    pub(super) is_last: bool,
    /// Whether more has yet to arrive. If neither holds, `text` is as long as a record may be.
    pub(super) is_open: bool,
}

/// The stream as UTF-8, by its byte-order mark or else by `encoding`.
fn decode(stream: Stream, encoding: Option<&str>) -> Result<Stream> {
    let unknown =
        |label| format!("unknown encoding {label}: try windows-1256, iso-8859-6 or utf-16le");
    let named = |label: &str| {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        encoding.ok_or_else(|| Error::InvalidOption(unknown(quote(label))))
    };
    // UTF-8 passes through undecoded, so that damage is reported rather than replaced.
    let encoding = encoding.map(named).transpose()?.filter(|&own| own != UTF_8);
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(stream);
    Ok(Box::new(decoder))
}

fn relay(mut stream: Stream) -> Supply {
    let (sender, blocks) = sync_channel(64);
    std::thread::spawn(move || {
        let mut block = vec![0; READ_BYTES as usize];
        loop {
            let read = stream.read(&mut block).map(|bytes| block[..bytes].to_vec());
            let is_last = read.as_ref().map_or(true, Vec::is_empty);
            if sender.send(read).is_err() || is_last {
                break;
            }
        }
    });
    Supply::Relayed(blocks)
}

impl Window {
    pub(super) fn new(stream: Stream, place: Place, options: &ReadOptions) -> Result<Self> {
        let stream = decode(stream, options.encoding.as_deref())?;
        let mut window = Self {
            supply: match options.live {
                true => relay(stream),
                false => Supply::Direct(stream),
            },
            pending: Vec::new(),
            text: String::new(),
            start: 0,
            exhausted: false,
            limit: RECORD_BYTES,
            deadline: None,
            line_end: b'\n',
            line: 1,
            place,
        };
        while !window.text.trim_start().contains(['\n', '\r']) && window.receive(None)? {}
        window.deadline = options.live.then(|| Instant::now() + PATIENCE);
        window.fill(window.deadline)?;
        let text = &window.text;
        let head = &text.as_bytes()[..text.len().min(1024)];
        if head.iter().filter(|&&byte| byte < b'\x08').count() * 3 > head.len() {
            let place = window.place;
            return Err(Error::NotText { place });
        }
        let count = |end| text.matches(end).count();
        let returns = text.lines().next().unwrap_or("").matches('\r').count();
        // A few returns in the first text of a long file are strays, and not line ends.
        if returns > 10 || returns > 0 && count("\r") > count("\n") + count("\r\n") {
            window.line_end = b'\r';
        }
        Ok(window)
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        let rest = &self.text[self.start..];
        let end = rest.floor_char_boundary(self.limit);
        View {
            text: &rest[..end],
            is_last: end == rest.len() && self.exhausted,
            is_open: end == rest.len() && !self.exhausted,
        }
    }

    pub(super) fn here(&self) -> Place {
        self.place.at(self.line)
    }

    pub(super) fn count_lines(&self, text: &str) -> u64 {
        memchr::memchr_iter(self.line_end, text.as_bytes()).count() as u64
    }

    /// Moves past `bytes` of the view.
    pub(super) fn advance(&mut self, bytes: usize) -> Result<()> {
        self.line += self.count_lines(&self.text[self.start..self.start + bytes]);
        self.start += bytes;
        match self.deadline {
            Some(_) => Ok(()),
            None => self.fill(None),
        }
    }

    /// Moves past white space, and returns the byte after it.
    pub(super) fn skip_space(&mut self) -> Result<Option<u8>> {
        loop {
            let text = self.view().text;
            match text.len() - text.trim_start().len() {
                0 => return Ok(text.bytes().next()),
                spaces => self.advance(spaces)?,
            }
        }
    }

    /// Moves past the next line, and returns it with its number. On a live stream, `None` may be a pause.
    pub(super) fn next_line(&mut self) -> Result<Option<(u64, &str)>> {
        self.advance(0)?;
        let view = self.view();
        let length = match memchr::memchr2(self.line_end, b'\n', view.text.as_bytes()) {
            Some(end) => end + 1,
            None if view.is_open || view.text.is_empty() => return Ok(None),
            None if view.is_last => view.text.len(),
            None => return Err(self.here().record_too_large()),
        };
        self.start += length;
        self.line += 1;
        let text = &self.text[self.start - length..self.start];
        Ok(Some((self.line - 1, text.trim_end_matches(['\r', '\n']))))
    }

    /// Waits for more of a live stream, but not past `until`. Returns whether the view changed.
    pub(super) fn wait(&mut self, until: Option<Instant>) -> Result<bool> {
        let has_changed = self.deadline.is_some() && self.receive(until)?;
        self.fill(Some(Instant::now())).map(|()| has_changed)
    }

    /// From now on, waits for a live stream as for a file.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.deadline = None;
        self.fill(None)
    }

    /// Brings the rest of the file into view.
    pub(super) fn take_in_all(&mut self) -> Result<()> {
        self.limit = WORKBOOK_BYTES as usize;
        self.settle()?;
        match self.view().is_last {
            true => Ok(()),
            false => Err(self.place.too_large("bytes in a document", WORKBOOK_BYTES)),
        }
    }

    fn fill(&mut self, until: Option<Instant>) -> Result<()> {
        while self.receive(until)? {}
        Ok(())
    }

    /// Takes in a block or the end, unless the view is full or `until` comes first.
    fn receive(&mut self, until: Option<Instant>) -> Result<bool> {
        if self.exhausted || self.text.len() - self.start > self.limit {
            return Ok(false);
        }
        if self.start > 3 * RECORD_BYTES {
            self.text.drain(..std::mem::take(&mut self.start));
        }
        let read = match &mut self.supply {
            Supply::Direct(stream) => stream.take(READ_BYTES).read_to_end(&mut self.pending),
            Supply::Relayed(blocks) => {
                let patience = until.map_or(Duration::MAX, |until| until - Instant::now());
                let block = match blocks.recv_timeout(patience) {
                    Err(RecvTimeoutError::Timeout) => return Ok(false),
                    block => block.unwrap_or(Ok(Vec::new())),
                };
                block.and_then(|block| io::Write::write(&mut self.pending, &block))
            }
        };
        self.exhausted = read.map_err(|error| self.place.io(error))? == 0;
        let (valid, is_damaged) = match simdutf8::compat::from_utf8(&self.pending) {
            Ok(text) => (text, false),
            Err(error) => (
                simdutf8::basic::from_utf8(&self.pending[..error.valid_up_to()]).unwrap_or(""),
                self.exhausted || error.error_len().is_some(),
            ),
        };
        self.text.push_str(valid);
        self.pending.drain(..valid.len());
        if is_damaged {
            let line = self.line + self.count_lines(&self.text[self.start..]);
            // Other encodings are valid UTF-8 only by chance, a letter or two at a time.
            let is_mixed = self.text.chars().filter(|c| !c.is_ascii()).nth(3).is_some();
            let place = self.place.at(line);
            return Err(Error::NotUtf8 { place, is_mixed });
        }
        Ok(true)
    }
}
