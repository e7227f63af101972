//! Decoded text that always has a whole record in view, so that parsers can look ahead.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::limits::{RECORD_BYTES, WORKBOOK_BYTES};
use crate::terminal::quote;
use crate::{Error, Place, Result};

pub(super) type Stream = Box<dyn Read + Send>;

/// Small enough to be checked and copied while it is still in the cache.
const READ_BYTES: u64 = 128 << 10;

pub(super) struct Window {
    stream: Stream,
    /// Bytes read and not yet in `text`: between reads, at most a part of one character.
    pending: Vec<u8>,
    text: String,
    start: usize,
    exhausted: bool,
    /// How long the view may be.
    limit: usize,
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
    /// Whether the file ends where `text` does. If not, `text` is as long as a record may be.
    pub(super) is_last: bool,
}

/// The stream as UTF-8, by its byte-order mark or else by `encoding`.
pub(super) fn decode(stream: Stream, encoding: Option<&str>) -> Result<Stream> {
    let named = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let label = quote(label);
            Error::InvalidOption(format!(
                "unknown encoding {label}: try windows-1256, iso-8859-6 or utf-16le"
            ))
        })
    };
    // UTF-8 passes through undecoded, so that damage is reported rather than replaced.
    let encoding = encoding
        .map(named)
        .transpose()?
        .filter(|&encoding| encoding != UTF_8);
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(stream);
    Ok(Box::new(decoder))
}

impl Window {
    pub(super) fn new(stream: Stream, place: Place, encoding: Option<&str>) -> Result<Self> {
        let mut window = Self {
            stream: decode(stream, encoding)?,
            pending: Vec::new(),
            text: String::new(),
            start: 0,
            exhausted: false,
            limit: RECORD_BYTES,
            line_end: b'\n',
            line: 1,
            place,
        };
        window.fill()?;
        let head = &window.text.as_bytes()[..window.text.len().min(1024)];
        if head.iter().filter(|&&byte| byte < b'\x08').count() * 3 > head.len() {
            return Err(Error::NotText {
                place: window.here(),
            });
        }
        let first_line = window
            .text
            .split('\n')
            .next()
            .unwrap_or("")
            .trim_end_matches('\r');
        let returns = first_line.matches('\r').count();
        // One stray return in the first text of a long file is not a line end.
        if returns > 0
            && window.text.matches('\r').count()
                > window.text.matches('\n').count() + window.text.matches("\r\n").count()
        {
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
            is_last: self.exhausted && end == rest.len(),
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
        let lines = self.count_lines(&self.text[self.start..self.start + bytes]);
        self.advance_lines(bytes, lines)
    }

    /// Moves past `bytes` of the view that are known to hold `lines` line ends.
    #[inline]
    pub(super) fn advance_lines(&mut self, bytes: usize, lines: u64) -> Result<()> {
        self.start += bytes;
        self.line += lines;
        if self.exhausted || self.text.len() - self.start > RECORD_BYTES {
            Ok(())
        } else {
            self.fill()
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

    /// Brings the rest of the file into view.
    pub(super) fn take_in_all(&mut self) -> Result<()> {
        self.limit = WORKBOOK_BYTES as usize;
        self.fill()?;
        match self.view().is_last {
            true => Ok(()),
            false => Err(self.place.too_large("bytes in a document", WORKBOOK_BYTES)),
        }
    }

    /// Moves past the next line that is not blank, and returns it with its number.
    pub(super) fn next_line(&mut self) -> Result<Option<(u64, String)>> {
        if self.skip_space()?.is_none() {
            return Ok(None);
        }
        let View { text, is_last } = self.view();
        let end = memchr::memchr(self.line_end, text.as_bytes()).or(is_last.then_some(text.len()));
        let end = end.ok_or_else(|| self.here().record_too_large())?;
        let line = (self.line, text[..end].trim_end().to_owned());
        self.advance(end).map(|()| Some(line))
    }

    fn fill(&mut self) -> Result<()> {
        if self.start > 3 * RECORD_BYTES {
            self.text.drain(..self.start);
            self.start = 0;
        }
        while !self.exhausted && self.text.len() - self.start <= self.limit {
            let read = self
                .stream
                .by_ref()
                .take(READ_BYTES)
                .read_to_end(&mut self.pending);
            self.exhausted = (read.map_err(|error| self.place.io(error))? as u64) < READ_BYTES;
            let (valid, damaged) = match simdutf8::compat::from_utf8(&self.pending) {
                Ok(text) => (text, false),
                Err(error) => {
                    let valid = simdutf8::basic::from_utf8(&self.pending[..error.valid_up_to()]);
                    (
                        valid.unwrap_or(""),
                        self.exhausted || error.error_len().is_some(),
                    )
                }
            };
            self.text.push_str(valid);
            self.pending.drain(..valid.len());
            if damaged {
                let line = self.line + self.count_lines(&self.text[self.start..]);
                return Err(Error::NotUtf8 {
                    place: self.place.at(line),
                });
            }
        }
        Ok(())
    }
}
