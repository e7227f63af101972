//! The word2vec file formats, streamed an entry at a time.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::read::MultiGzDecoder;

use super::MOST_DIMENSIONS;
use crate::Error;

/// The longest line or word, in bytes.
const LONGEST_LINE: u64 = 1 << 18;
const GZIP: &[u8] = &[0x1f, 0x8b];
const FASTTEXT: &[u8] = &[0xba, 0x16, 0x4f, 0x2f];
const PICKLE: u8 = 0x80;

type Source<'a> = Box<dyn Read + 'a>;

pub(super) struct Entries<'a> {
    source: BufReader<Source<'a>>,
    announced: usize,
    dimensions: usize,
    binary: bool,
    entry: usize,
    /// The current word, then its vector as the file has it.
    record: Vec<u8>,
    word_end: usize,
}

/// The first bytes of a stream, and the whole stream again.
fn peek<'a>(mut source: impl Read + 'a, length: u64) -> io::Result<(Vec<u8>, Source<'a>)> {
    let mut start = Vec::new();
    source.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(source))))
}

fn malformed(entry: usize, problem: impl Into<String>) -> Error {
    let problem = problem.into();
    Error::Vectors { entry, problem }
}

fn numbers<T: std::str::FromStr>(text: &[u8]) -> Option<Vec<T>> {
    let text = str::from_utf8(text).ok()?.trim_start_matches('\u{feff}');
    let fields = text.split_ascii_whitespace();
    fields.map(|field| field.parse().ok()).collect()
}

/// Where a text line's word ends. Only ASCII separates: words may hold other spaces.
fn word_end(line: &[u8]) -> usize {
    let separator = line.iter().position(|byte| matches!(byte, b' ' | b'\t'));
    separator.unwrap_or(line.len())
}

impl<'a> Entries<'a> {
    pub(super) fn open(source: impl Read + 'a) -> Result<Self, Error> {
        let (magic, mut source) = peek(source, 2)?;
        if magic == GZIP {
            source = Box::new(MultiGzDecoder::new(source));
        }
        let (start, source) = peek(source, LONGEST_LINE)?;
        if start.starts_with(FASTTEXT) {
            return Err(Error::FastTextBinary);
        } else if start.first() == Some(&PICKLE) {
            return Err(Error::GensimPickle);
        }
        let mut lines = start.split(|&byte| byte == b'\n');
        let header = lines.next().and_then(numbers::<usize>);
        let Some(&[announced, dimensions @ 1..=MOST_DIMENSIONS]) = header.as_deref() else {
            let problem = "the first line must give the number of words, then of dimensions";
            return Err(malformed(0, format!("{problem} (1 to {MOST_DIMENSIONS})")));
        };
        // Raw floats can pass for one short number by chance, but hardly for a row of them.
        let first = lines.next().unwrap_or_default();
        let fields = numbers::<f32>(&first[word_end(first)..]).map_or(0, |row| row.len());
        let mut source = BufReader::with_capacity(1 << 16, source);
        source.skip_until(b'\n')?;
        Ok(Self {
            source,
            announced,
            dimensions,
            binary: fields < dimensions.min(2),
            entry: 0,
            record: Vec::new(),
            word_end: 0,
        })
    }

    pub(super) fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Moves to the next entry and gives its word.
    pub(super) fn next_word(&mut self) -> Result<Option<&[u8]>, Error> {
        let stop = if self.binary { b' ' } else { b'\n' };
        self.record.clear();
        let mut line = self.source.by_ref().take(LONGEST_LINE);
        line.read_until(stop, &mut self.record)?;
        self.entry += 1;
        if line.limit() == 0 {
            return Err(malformed(self.entry, "it is longer than 256 KiB"));
        }
        let is_blank = self.record.trim_ascii().is_empty();
        if self.entry > self.announced {
            let surplus = format!("the header announces only {} words", self.announced);
            return is_blank
                .then_some(None)
                .ok_or(malformed(self.entry, surplus));
        }
        let cut_short = |entry, announced| {
            let problem = format!("the file ends here, but its header announces {announced} words");
            malformed(entry, problem)
        };
        if self.record.is_empty() {
            return Err(cut_short(self.entry, self.announced));
        }
        self.word_end = word_end(&self.record);
        if self.binary {
            self.word_end = self.record.len() - 1;
            let size = 4 * self.dimensions;
            let mut vector = self.source.by_ref().take(size as u64);
            if vector.read_to_end(&mut self.record)? < size {
                return Err(cut_short(self.entry, self.announced));
            }
        }
        // Some writers end a binary vector with a line feed.
        let word = &self.record[..self.word_end];
        Ok(Some(word.strip_prefix(b"\n").unwrap_or(word)))
    }

    /// Appends the current entry's vector. Most entries are never asked for theirs.
    pub(super) fn parse_vector(&self, out: &mut Vec<f32>) -> Result<(), Error> {
        let rest = &self.record[self.word_end..];
        let vector = if self.binary {
            let floats = rest[1..].as_chunks().0.iter();
            floats.map(|&bytes| f32::from_le_bytes(bytes)).collect()
        } else {
            numbers(rest).unwrap_or_default()
        };
        if vector.len() != self.dimensions || !vector.iter().all(|value| value.is_finite()) {
            let problem = format!("expected {} finite numbers", self.dimensions);
            return Err(malformed(self.entry, problem));
        }
        out.extend(vector);
        Ok(())
    }
}
