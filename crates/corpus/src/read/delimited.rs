//! CSV, TSV and plain lines: which quotes to believe, and what to do with uneven rows.

use super::Records;
use super::dialect::Dialect;
use super::profile::Resemblance::{Like, Uneven, Untold};
use super::profile::{Profile, resemblance};
use super::split::{Enclose, Split, Splitter};
use super::window::{View, Window};
use crate::row::Cells;
use crate::{Error, Format, Lines, Note, Quotes, ReadOptions, Result, Row, limits};

pub(super) struct Delimited {
    window: Window,
    splitter: Splitter,
    is_strict: bool,
    columns: Vec<String>,
    /// Cells in a row of the file, counting empty last columns that were dropped.
    width: usize,
    header: Option<Cells>,
    profiles: Vec<Profile>,
    habits: Habits,
    /// The line of the previous row, if it had a quote that never closed.
    unclosed: Option<u64>,
    start_notes: Vec<Note>,
    repeated_headers: Lines,
    blank_lines: Lines,
    short_rows: Lines,
    stray_quotes: Lines,
    doubtful_quotes: Lines,
}

/// How the rows so far have used quotes.
#[derive(Default)]
struct Habits {
    /// Some are escaped the way a program does it.
    escapes: bool,
    /// Some are loose in the text, which a program that escapes would not leave.
    strays: bool,
}

/// What a record with a quoted line break is, judging by its lines.
#[derive(PartialEq)]
enum Span {
    OneRow,
    /// Each line has a row's number of cells, and no column can tell more.
    Unknown,
    LikeRows,
}

impl Delimited {
    pub(super) fn open(
        window: Window,
        format: Option<Format>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let Dialect {
            mut splitter,
            rows,
            splits,
            start,
            is_complete,
        } = Dialect::find(&window, format, options)?;
        if rows.iter().all(Row::is_blank) && is_complete {
            return Err(Error::Empty {
                place: window.place,
                what: "rows",
            });
        }
        let header = rows.get(start.row).filter(|_| start.has_header);
        // Excel pads rows to the widest; a wider row with no such padding has a loose delimiter.
        let mut kept = start.width;
        if is_complete {
            kept = rows
                .iter()
                .skip(start.row)
                .map(|row| row.cells.used())
                .max()
                .unwrap_or(1)
                .clamp(1, kept);
        }
        if kept > limits::COLUMNS {
            return Err(window.here().too_many_columns());
        }
        splitter.padded =
            header.is_some_and(|row| row.cells().skip(1).all(|name| name.starts_with(' ')));
        splitter.restore_formulas = header.is_some();
        let count = |test: fn(&Split) -> bool| splits.iter().filter(|split| test(split)).count();
        let (strays, quoted) = (count(|split| split.bare_quote), count(|split| split.quoted));

        let even = start
            .data(&rows)
            .filter(|row| row.cells.len() == start.width);
        let mut reader = Self {
            splitter,
            is_strict: options.quotes == Quotes::Strict,
            columns: start.names(&rows, kept),
            width: start.width,
            header: header.filter(|_| kept > 1).map(|row| row.cells.clone()),
            profiles: Profile::of(even, start.width),
            habits: Habits {
                escapes: false,
                strays: strays > 0,
            },
            unclosed: None,
            start_notes: start.notes(&rows, options),
            repeated_headers: Lines::default(),
            blank_lines: Lines::default(),
            short_rows: Lines::default(),
            stray_quotes: Lines::default(),
            doubtful_quotes: Lines::default(),
            window,
        };
        let mut rest = reader.window.view().text;
        for split in &splits {
            let (record, after) = rest.split_at(split.bytes);
            reader.habits.escapes |= match split.inner_lines {
                0 => split.escaped,
                _ => reader.judge_span(record) == Span::OneRow,
            };
            rest = after;
        }
        // In a tab-separated file that evidently does not quote, a quotation keeps its marks.
        reader.splitter.keep_quotations = splitter.delimiter == b'\t'
            && !reader.is_strict
            && !reader.habits.escapes
            && strays > quoted;
        reader.window.advance(
            splits
                .iter()
                .take(start.first_data_row())
                .map(|split| split.bytes)
                .sum(),
        )?;
        Ok(reader)
    }

    fn split(&self, enclose: Enclose, row: &mut Row) -> Result<Split> {
        let split = self.splitter.with(enclose).split(self.window.view(), row);
        split.ok_or_else(|| self.window.here().record_too_large())
    }

    fn has_width(&self, row: &Row) -> bool {
        row.cells.len() >= self.columns.len()
            && (row.cells.len() == self.width || row.cells.used() <= self.width)
    }

    /// Looks at each line of `record` as if it were a row of its own.
    fn judge_span(&self, record: &str) -> Span {
        let line_end = char::from(self.splitter.line_end);
        let lines = || {
            record
                .split(line_end)
                .filter(|line| !line.trim().is_empty())
        };
        let mut row = Row::new();
        let mut judge = |text: &str| {
            self.splitter.with(Enclose::WithinLine).split(
                View {
                    text,
                    is_last: true,
                },
                &mut row,
            );
            if self.has_width(&row) {
                resemblance(&self.profiles, &row)
            } else {
                Uneven
            }
        };
        // The first line shows whether the cells after the quote are there; the last, those before.
        let ends = [lines().next(), lines().next_back()].map(|line| judge(line.unwrap_or("")));
        let is_loose_tsv = self.splitter.delimiter == b'\t' && self.habits.strays;
        match ends {
            _ if self.width == 1 => Span::Unknown,
            _ if is_loose_tsv && !ends.contains(&Uneven) => Span::LikeRows,
            [Like, Like] => Span::LikeRows,
            [Untold, Untold] if lines().all(|line| judge(line) != Uneven) => Span::Unknown,
            // A label that the sample lacks can hide an end, but not the rows between.
            _ if lines().skip(1).filter(|line| judge(line) == Like).count() > 2 => Span::LikeRows,
            _ if lines().nth(2).is_some()
                && lines().all(|line| judge(line) != Uneven)
                && self.habits.strays =>
            {
                Span::Unknown
            }
            _ => Span::OneRow,
        }
    }

    /// Whether the quoted line breaks of the record just split are really the ends of rows.
    fn swallows_rows(&mut self, split: &Split, row: &Row) -> Result<bool> {
        if !self.has_width(row) {
            let mut first_line = Row::new();
            self.split(Enclose::WithinLine, &mut first_line)?;
            if self.has_width(&first_line) {
                return Ok(true);
            }
        }
        let Habits { escapes, strays } = self.habits;
        let span = self.judge_span(&self.window.view().text[..split.bytes]);
        match span {
            Span::OneRow => self.habits.escapes = true,
            // Texts hardly ever hold tabs.
            _ if self.splitter.delimiter == b'\t' => return Ok(true),
            Span::LikeRows if strays => return Ok(true),
            Span::LikeRows if !escapes => {
                return Err(Error::AmbiguousQuote {
                    place: self.window.here(),
                    last_line: row.line + split.inner_lines,
                });
            }
            _ => self.doubtful_quotes.push(row.line),
        }
        Ok(false)
    }

    /// Splits the next record, blank or not, and moves past it.
    fn next_record(&mut self, row: &mut Row) -> Result<Split> {
        row.start(self.window.line);
        let mut split = self.split(self.splitter.enclose, row)?;
        if self.is_strict {
            if split.stray_opening {
                return Err(Error::UnclosedQuote {
                    place: self.window.here(),
                });
            }
        } else {
            if split.inner_lines > 0 && self.swallows_rows(&split, row)? {
                split = self.split(Enclose::WithinLine, row)?;
            }
            // Two loose quotes on one line can also hide the tab between them.
            if split.quoted
                && self.splitter.delimiter == b'\t'
                && split.inner_lines == 0
                && row.cells.len() < self.columns.len()
            {
                let mut literal = Row {
                    line: row.line,
                    ..Row::new()
                };
                let retry = self.split(Enclose::Never, &mut literal)?;
                if self.has_width(&literal) {
                    (*row, split) = (
                        literal,
                        Split {
                            stray_opening: true,
                            ..retry
                        },
                    );
                }
            }
        }
        self.habits.strays |= split.bare_quote;
        self.habits.escapes |= split.escaped;
        self.window
            .advance_lines(split.bytes, split.inner_lines + 1)?;
        Ok(split)
    }

    /// Gives `row` one cell a column, or explains why it cannot have that.
    fn fit(&mut self, row: &mut Row, split: &Split) -> Result<()> {
        let (found, expected) = (row.cells.len(), self.columns.len());
        let unclosed_before =
            std::mem::replace(&mut self.unclosed, split.stray_opening.then_some(row.line));
        if split.stray_opening {
            self.stray_quotes.push(row.line);
        }
        if found == expected {
            return Ok(());
        }
        let place = &self.window.place;
        if found > expected && row.cells.used() > expected {
            let delimiter = char::from(self.splitter.delimiter);
            return Err(match self.unclosed {
                Some(line) => Error::UnclosedQuote {
                    place: place.at(line),
                },
                None => Error::TooManyCells {
                    place: place.at(row.line),
                    found,
                    expected,
                    delimiter,
                },
            });
        }
        if found < expected {
            // Beside a loose quote, a short row is probably a piece of a longer text.
            if let Some(line) = self.unclosed.or(unclosed_before) {
                return Err(Error::UnclosedQuote {
                    place: place.at(line),
                });
            }
            self.short_rows.push(row.line);
        }
        row.cells.resize(expected);
        Ok(())
    }
}

impl Records for Delimited {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        while !self.window.view().text.is_empty() {
            let split = self.next_record(row)?;
            // Joined files repeat their header, with a byte-order mark before it.
            let names = row.cells().map(|name| name.trim_start_matches('\u{feff}'));
            if self
                .header
                .as_ref()
                .is_some_and(|header| header.iter().eq(names))
            {
                self.repeated_headers.push(row.line);
            } else if !row.is_blank() {
                return self.fit(row, &split).map(|()| true);
            } else if self.columns.len() == 1 {
                // Here it may have been meant as an empty text.
                self.blank_lines.push(row.line);
            }
        }
        Ok(false)
    }

    fn notes(&self) -> Vec<Note> {
        let notes = [
            self.repeated_headers.note(Note::RepeatedHeaders),
            self.blank_lines.note(Note::BlankLines),
            self.short_rows.note(Note::ShortRows),
            self.stray_quotes.note(Note::StrayQuotes),
            self.doubtful_quotes.note(Note::DoubtfulQuotes),
        ];
        self.start_notes
            .iter()
            .cloned()
            .chain(notes.into_iter().flatten())
            .collect()
    }
}
