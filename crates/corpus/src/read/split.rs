//! One record of delimited text, split into cells.
//!
//! The `csv` crate cannot do this job: once a quote opens a cell it reads on to the next quote,
//! however many rows lie between, and cannot go back.

use memchr::{memchr, memchr3};

use super::window::View;
use crate::Row;
use crate::row::Kind;
use crate::write::formula;

/// Which quotes at the start of a cell enclose it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Enclose {
    /// Those that close properly.
    #[default]
    Any,
    /// Those that close properly on the same line.
    WithinLine,
    Never,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Splitter {
    /// Equal to `line_end` when there is only one column.
    pub(super) delimiter: u8,
    pub(super) line_end: u8,
    pub(super) enclose: Enclose,
    /// Whether a space follows each delimiter.
    pub(super) padded: bool,
    /// Whether quotes are text wherever the cell would be whole without them.
    pub(super) keep_quotations: bool,
    /// Whether to drop the apostrophe that keeps a text from being a formula.
    pub(super) restore_formulas: bool,
}

/// What splitting met.
#[derive(Clone, Copy, Default)]
pub(super) struct Split {
    /// The length of the record with its line end.
    pub(super) bytes: usize,
    /// Line ends inside quoted cells.
    pub(super) inner_lines: u64,
    /// A cell was enclosed in quotes.
    pub(super) quoted: bool,
    /// A quoted cell held a delimiter or a doubled quote, as a program would write it.
    pub(super) escaped: bool,
    /// A cell starts with a quote that was kept as text.
    pub(super) stray_opening: bool,
    /// An unquoted cell has a quote in it, which a program would not write.
    pub(super) bare_quote: bool,
}

impl Splitter {
    pub(super) fn with(self, enclose: Enclose) -> Self {
        Self { enclose, ..self }
    }

    /// Splits the first record of `view` into `row`. `None` means that it does not end in view.
    pub(super) fn split(&self, view: View<'_>, row: &mut Row) -> Option<Split> {
        let (text, bytes) = (view.text, view.text.as_bytes());
        let mut split = Split::default();
        let mut start = 0;
        row.cells.resize(0);
        loop {
            let opening = self.skip_spaces(bytes, start);
            let opens = bytes.get(opening) == Some(&b'"') && self.enclose != Enclose::Never;
            let quote = opens.then(|| lone_quote(bytes, opening + 1)).flatten();
            if opens && quote.is_none() && view.is_open && self.enclose == Enclose::Any {
                return None;
            }
            let end = match quote.and_then(|quote| self.closing(bytes, opening + 1, quote)) {
                Some((closing, end)) => {
                    self.push_quoted(&text[opening + 1..closing], row, &mut split);
                    end
                }
                None => {
                    split.stray_opening |= opens;
                    let end = self.plain_end(bytes, start, &mut split);
                    let mut cell = &text[start..end];
                    if bytes.get(end).is_none_or(|&byte| self.ends_line(byte)) {
                        cell = cell.trim_end_matches('\r');
                    }
                    if self.padded && start > 0 {
                        cell = cell.strip_prefix(' ').unwrap_or(cell);
                    }
                    row.cells.put(row.cells.len(), self.restore(cell));
                    end
                }
            };
            split.bytes = match bytes[end..] {
                [] if !view.is_last => return None,
                [] => end,
                [b'\r', b'\n', ..] if self.line_end == b'\r' => end + 2,
                [byte, ..] if self.ends_line(byte) => end + 1,
                _ => {
                    start = end + 1;
                    continue;
                }
            };
            return Some(split);
        }
    }

    /// Rows that were added to a file of CR line ends may end in LF.
    fn ends_line(&self, byte: u8) -> bool {
        byte == self.line_end || byte == b'\n'
    }

    fn restore<'a>(&self, cell: &'a str) -> (&'a str, Kind) {
        match self.restore_formulas {
            true => formula::restore(cell),
            false => (cell, Kind::Unknown),
        }
    }

    /// The first position from `at` that is not padding.
    fn skip_spaces(&self, bytes: &[u8], mut at: usize) -> usize {
        let pads = |byte: u8| {
            matches!(byte, b' ' | b'\r') && byte != self.delimiter && byte != self.line_end
        };
        while bytes.get(at).is_some_and(|&byte| pads(byte)) {
            at += 1;
        }
        at
    }

    fn plain_end(&self, bytes: &[u8], mut at: usize, split: &mut Split) -> usize {
        let is_mark = |&byte: &u8| byte == self.delimiter || byte == b'"' || self.ends_line(byte);
        let find = |rest: &[u8]| match self.line_end {
            b'\n' => memchr3(self.delimiter, b'\n', b'"', rest),
            _ => rest.iter().position(is_mark),
        };
        while let Some(found) = find(&bytes[at..]) {
            if bytes[at + found] != b'"' {
                return at + found;
            }
            split.bare_quote = true;
            at += found + 1;
        }
        bytes.len()
    }

    /// `quote` and the end of the cell whose content begins at `start`, if that quote closes it.
    fn closing(&self, bytes: &[u8], start: usize, quote: usize) -> Option<(usize, usize)> {
        let end = self.skip_spaces(bytes, quote + 1);
        let is_end = |&byte: &u8| byte == self.delimiter || self.ends_line(byte);
        let closes = bytes.get(end).is_none_or(is_end);
        let holds = |byte| memchr(byte, &bytes[start..quote]).is_some();
        let allowed = self.enclose == Enclose::Any || !holds(self.line_end);
        let needed = !self.keep_quotations || holds(self.line_end) || holds(self.delimiter);
        (closes && allowed && needed).then_some((quote, end))
    }

    fn push_quoted(&self, content: &str, row: &mut Row, split: &mut Split) {
        split.quoted = true;
        let (content, kind) = self.restore(content);
        let bytes = content.as_bytes();
        let (mut copied, mut at) = (0, 0);
        while let Some(found) = memchr3(self.line_end, self.delimiter, b'"', &bytes[at..]) {
            at += found + 1;
            match bytes[at - 1] {
                b'"' => {
                    row.cells.push_part(&content[copied..at]);
                    at += 1;
                    copied = at;
                    split.escaped = true;
                }
                byte if byte == self.line_end => split.inner_lines += 1,
                _ => split.escaped = true,
            }
        }
        row.cells.put(row.cells.len(), (&content[copied..], kind));
    }
}

/// The first quote from `start` that is not doubled.
fn lone_quote(bytes: &[u8], start: usize) -> Option<usize> {
    let mut quote = start + memchr(b'"', &bytes[start..])?;
    while bytes.get(quote + 1) == Some(&b'"') {
        quote += 2 + memchr(b'"', &bytes[quote + 2..])?;
    }
    Some(quote)
}
