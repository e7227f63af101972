//! CSV, TSV and plain lines: which quotes to believe, and what to do with uneven rows.

use super::dialect::Dialect;
use super::profile::{Profile, resembles};
use super::split::{Enclose, Split, Splitter};
use super::window::{View, Window};
use super::{Opened, Records};
use crate::{Error, Lines, Note, Quotes, ReadOptions, Result, Row, limits};

pub(super) struct Delimited {
    window: Window,
    splitter: Splitter,
    is_strict: bool,
    columns: usize,
    /// Cells in a row of the file, counting empty last columns that were dropped.
    width: usize,
    header: Option<Row>,
    profiles: Vec<Profile>,
    /// Whether some quotes are loose in the text, which a program that escapes would not leave.
    has_strays: bool,
    /// Whether some are escaped the way a program does it.
    has_escapes: bool,
    /// The line of the previous row, if it had a quote that never closed.
    unclosed: Option<u64>,
    met: Met,
}

/// The rows that get a note.
#[derive(Default)]
struct Met {
    repeated_headers: Lines,
    blank_lines: Lines,
    short_rows: Lines,
    stray_quotes: Lines,
    doubtful_quotes: Lines,
}

impl Delimited {
    pub(super) fn open(mut window: Window, options: &ReadOptions) -> Result<Opened> {
        let dialect = Dialect::find(&window, options)?;
        let (rows, splits, start) = (&dialect.rows, &dialect.splits, dialect.start);
        if rows.iter().all(Row::is_blank) && dialect.is_complete {
            return Err(window.place.empty("rows"));
        }
        // Excel pads rows to the widest; a wider row with no such padding has a loose delimiter.
        let used = rows[start.row..].iter().map(|row| row.cells.used());
        let used = used.max().filter(|_| dialect.is_complete);
        let kept = used.unwrap_or(start.width).clamp(1, start.width);
        if kept > limits::COLUMNS {
            return Err(window.here().too_many_columns());
        }
        let count = |test: fn(&Split) -> bool| splits.iter().filter(|split| test(split)).count();
        let (strays, quoted) = (count(|split| split.bare_quote), count(|split| split.quoted));
        let has_escapes = count(|split| split.escaped && split.inner_lines == 0) > 0;
        let (mut splitter, is_strict) = (dialect.splitter, options.quotes == Quotes::Strict);
        let header = start.header(rows);
        splitter.padded =
            header.is_some_and(|row| row.cells().skip(1).all(|name| name.starts_with(' ')));
        splitter.restore_formulas = header.is_some();
        // In a tab-separated file that evidently does not quote, a quotation keeps its marks.
        splitter.keep_quotations =
            splitter.delimiter == b'\t' && !is_strict && !has_escapes && strays > quoted;
        let above = splits.iter().take(start.first_data_row());
        window.advance(above.map(|split| split.bytes).sum())?;
        let records = Self {
            window,
            splitter,
            is_strict,
            columns: kept,
            width: start.width,
            header: header.filter(|_| kept > 1).cloned(),
            profiles: Profile::of(start.even(rows), start.width),
            has_strays: strays > 0,
            has_escapes,
            unclosed: None,
            met: Met::default(),
        };
        let mut opened = Opened::new(start.names(rows, kept), records);
        opened.notes = start.notes(rows, options);
        Ok(opened)
    }

    fn has_width(&self, row: &Row) -> bool {
        row.cells.len() >= self.columns
            && (row.cells.len() == self.width || row.cells.used() <= self.width)
    }

    /// `line` as a row of its own, if it has a row's number of cells.
    fn as_row(&self, line: &str, enclose: Enclose) -> Option<Row> {
        let mut row = Row::new();
        let view = View {
            text: line,
            is_last: true,
            is_open: false,
        };
        self.splitter.with(enclose).split(view, &mut row);
        self.has_width(&row).then_some(row)
    }

    /// Whether the quoted line breaks of the record just split are really the ends of rows.
    fn swallows_rows(&mut self, split: &Split, row: &Row) -> Result<bool> {
        let lines =
            self.window.view().text[..split.bytes].split(char::from(self.splitter.line_end));
        let lines = lines.filter(|line| !line.trim().is_empty());
        // For a line with a row's number of cells: whether it is like the rows, if that can be told.
        let judge = |line| {
            let row = self.as_row(line, Enclose::WithinLine)?;
            Some(resembles(&self.profiles, &row))
        };
        let lines = Vec::from_iter(lines.map(judge));
        let (Some(&first), Some(&last), 2..) = (lines.first(), lines.last(), self.width) else {
            return Ok(false);
        };
        // Texts hardly ever hold tabs.
        let is_tsv = self.splitter.delimiter == b'\t';
        if first.is_some() && (!self.has_width(row) || is_tsv && self.has_strays && last.is_some())
        {
            return Ok(true);
        }
        // A label that the sample lacks can hide an end, but not the rows between.
        let is_like = |line: &Option<Option<bool>>| *line == Some(Some(true));
        let are_rows = is_like(&first) && is_like(&last)
            || lines.iter().filter(|line| is_like(line)).count() > 2;
        let may_be_rows = are_rows || lines.iter().all(|line| *line == Some(None));
        if may_be_rows && is_tsv || are_rows && self.has_strays {
            return Ok(true);
        }
        if are_rows && !self.has_escapes {
            let (place, last_line) = (self.window.here(), row.line + split.inner_lines);
            return Err(Error::AmbiguousQuote { place, last_line });
        }
        match may_be_rows || self.has_strays && lines.iter().all(Option::is_some) {
            true => self.met.doubtful_quotes.push(row.line),
            false => self.has_escapes = true,
        }
        Ok(false)
    }

    /// Splits the next record, blank or not, and moves past it. `None` if no whole one is in view.
    fn next_record(&mut self, row: &mut Row) -> Result<Option<Split>> {
        row.start(self.window.line);
        let view = self.window.view();
        let mut split = match self.splitter.split(view, row) {
            Some(split) if split.stray_opening && self.is_strict => {
                let place = self.window.here();
                return Err(Error::UnclosedQuote { place });
            }
            Some(split) if split.bytes > 0 => split,
            None if !view.is_open => return Err(self.window.here().record_too_large()),
            _ => return Ok(None),
        };
        if !self.is_strict && split.inner_lines > 0 && self.swallows_rows(&split, row)? {
            let within_line = self.splitter.with(Enclose::WithinLine);
            split = within_line.split(self.window.view(), row).unwrap_or(split);
        }
        // Two loose quotes on one line can also hide the tab between them.
        if split.quoted
            && split.inner_lines == 0
            && row.cells.len() < self.columns
            && self.splitter.delimiter == b'\t'
            && !self.is_strict
            && let Some(literal) =
                self.as_row(&self.window.view().text[..split.bytes], Enclose::Never)
        {
            (row.cells, split.stray_opening, split.bare_quote) = (literal.cells, true, true);
        }
        self.has_strays |= split.bare_quote;
        self.has_escapes |= split.escaped && !split.stray_opening;
        self.window.advance(split.bytes).map(|()| Some(split))
    }

    /// Gives `row` one cell a column, or explains why it cannot have that.
    fn fit(&mut self, row: &mut Row, split: &Split) -> Result<()> {
        let (found, expected) = (row.cells.len(), self.columns);
        let unclosed = split.stray_opening.then_some(row.line);
        let before = std::mem::replace(&mut self.unclosed, unclosed);
        unclosed.inspect(|&line| self.met.stray_quotes.push(line));
        let is_short = found < expected;
        let is_long = found > expected && row.cells.used() > expected;
        // Beside a loose quote, an uneven row is probably a piece of a longer text.
        let loose_quote = unclosed.or(before.filter(|_| is_short));
        if let Some(line) = loose_quote.filter(|_| is_short || is_long) {
            let place = self.window.place.at(line);
            return Err(Error::UnclosedQuote { place });
        }
        if is_long {
            return Err(Error::TooManyCells {
                place: self.window.place.at(row.line),
                found,
                expected,
                delimiter: self.splitter.delimiter.into(),
            });
        }
        if is_short {
            self.met.short_rows.push(row.line);
        }
        row.cells.resize(expected);
        Ok(())
    }
}

impl Records for Delimited {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        while let Some(split) = self.next_record(row)? {
            // Joined files repeat their header, with a byte-order mark before it.
            let names = row.cells().map(|name| name.trim_start_matches('\u{feff}'));
            let is_repeated = |header: &Row| header.cells().eq(names);
            if self.header.as_ref().is_some_and(is_repeated) {
                self.met.repeated_headers.push(row.line);
            } else if !row.is_blank() {
                return self.fit(row, &split).map(|()| true);
            } else if self.columns == 1 {
                // Here it may have been meant as an empty text.
                self.met.blank_lines.push(row.line);
            }
        }
        Ok(false)
    }

    fn wait(&mut self) -> Result<bool> {
        self.window.wait(None)
    }

    fn notes(&self) -> Vec<Note> {
        let notes = [
            self.met.repeated_headers.note(Note::RepeatedHeaders),
            self.met.blank_lines.note(Note::BlankLines),
            self.met.short_rows.note(Note::ShortRows),
            self.met.stray_quotes.note(Note::StrayQuotes),
            self.met.doubtful_quotes.note(Note::DoubtfulQuotes),
        ];
        notes.into_iter().flatten().collect()
    }
}
