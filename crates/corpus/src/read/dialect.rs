//! The delimiter and layout of delimited text, found from its first records.

use super::SAMPLE_ROWS;
use super::header::Start;
use super::profile::Profile;
use super::split::{Enclose, Split, Splitter};
use super::window::Window;
use crate::{Error, Format, Quotes, ReadOptions, Result, Row, limits};

/// In order of preference: the rarer a character is in prose, the more it proves.
const DELIMITERS: [u8; 4] = *b"\t;,|";

/// The first records of a file, split one way.
pub(super) struct Dialect {
    pub(super) splitter: Splitter,
    pub(super) rows: Vec<Row>,
    pub(super) splits: Vec<Split>,
    pub(super) start: Start,
    /// Whether `rows` is the whole file.
    pub(super) is_complete: bool,
}

impl Dialect {
    /// The format is `None` when neither the extension nor the user says that the text is delimited.
    pub(super) fn find(window: &Window, options: &ReadOptions) -> Result<Self> {
        let format = options.format;
        let enclose = match options.quotes {
            Quotes::Literal => Enclose::Never,
            _ => Enclose::Any,
        };
        let sample = |delimiter, enclose| Self::sample(window, delimiter, enclose, options);
        if let Some(delimiter) = options.delimiter {
            if !delimiter.is_ascii() || matches!(delimiter, '"' | '\n' | '\r') {
                return Err(Error::InvalidOption(format!(
                    "{delimiter:?} cannot be a delimiter: give an ASCII character such as ; or a tab"
                )));
            }
            return sample(delimiter as u8, enclose);
        }
        let lines = || sample(window.line_end, Enclose::Never);
        if format == Some(Format::Lines) {
            return Ok(lines()?.into_lines(options.header == Some(true)));
        }

        let head = window.view().text.as_bytes();
        let mut best: Option<(Self, (bool, usize))> = None;
        for delimiter in DELIMITERS {
            if memchr::memchr(delimiter, &head[..head.len().min(1 << 18)]).is_none() {
                continue;
            }
            let dialect = sample(delimiter, enclose)?;
            if let Some(score) = dialect.score(format.is_some())
                && best.as_ref().is_none_or(|(_, best)| score > *best)
            {
                best = Some((dialect, score));
            }
        }
        if let Some((dialect, (true, _))) = best {
            return Ok(dialect);
        }
        let single = match format {
            Some(_) => sample(window.line_end, enclose)?,
            None => lines()?,
        };
        // Under a lone header such as `text`, commas belong to the texts.
        let has_lone_header = single.start.is_named && single.start.titles(&single.rows).count == 0;
        Ok(match best {
            Some((dialect, _)) if !has_lone_header => dialect,
            _ if format.is_some() => single,
            _ => single.into_lines(options.header.unwrap_or(has_lone_header)),
        })
    }

    fn sample(
        window: &Window,
        delimiter: u8,
        enclose: Enclose,
        options: &ReadOptions,
    ) -> Result<Self> {
        let splitter = Splitter {
            delimiter,
            line_end: window.line_end,
            enclose,
            ..Splitter::default()
        };
        let (mut rows, mut splits) = (Vec::new(), Vec::new());
        let (mut view, mut row) = (window.view(), Row::new());
        row.line = window.line;
        while rows.len() < SAMPLE_ROWS
            && !view.text.is_empty()
            && let Some(split) = splitter.split(view, &mut row)
        {
            view.text = &view.text[split.bytes..];
            // One cell past the limit is enough to refuse the table by.
            row.cells.resize(row.cells.len().min(limits::COLUMNS + 1));
            rows.push(row.clone());
            splits.push(split);
            row.line += split.inner_lines + 1;
        }
        if rows.is_empty() && !view.is_last && !view.is_open {
            return Err(window.here().record_too_large());
        }
        let start = Start::find(&rows, options);
        Ok(Self {
            splitter,
            rows,
            splits,
            start,
            is_complete: view.is_last && view.text.is_empty(),
        })
    }

    /// Plain lines have no titles, and a header only on the first line.
    fn into_lines(mut self, has_header: bool) -> Self {
        let first = self.rows.iter().position(|row| !row.is_blank());
        self.start = Start {
            row: first.unwrap_or(0),
            has_header,
            is_named: false,
            width: 1,
        };
        self
    }

    /// Whether the header is named, and how many rows in ten have the table's width. `None` if
    /// this is no table.
    fn score(&self, is_declared: bool) -> Option<(bool, usize)> {
        let (start, rows) = (self.start, self.start.data(&self.rows).count());
        let even = || start.even(&self.rows);
        let tenths = (even().count() * 10).checked_div(rows).unwrap_or(10);
        // Prose has commas too, but not the same few values after them.
        let has_structure = || {
            let profiles = Profile::of(even(), start.width);
            let is_values = |cells: &Profile| cells.mostly(cells.numbers + cells.polarities);
            let has_pattern = start.has_header || profiles.iter().any(Profile::is_regular);
            profiles.iter().any(is_values)
                || has_pattern && (is_declared || tenths >= 9 && rows >= 10)
        };
        let is_table = match self.splitter.delimiter {
            _ if start.width < 2 => false,
            _ if start.is_named => is_declared || tenths >= 5,
            b'\t' => tenths >= 5,
            _ if is_declared && tenths == 10 && self.rows.len() > 1 => true,
            _ => tenths >= 5 && has_structure(),
        };
        is_table.then_some((start.is_named, tenths))
    }
}
