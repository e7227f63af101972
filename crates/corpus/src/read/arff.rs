//! Weka's ARFF: declared attributes, then one row a line.

use super::Records;
use super::window::Window;
use crate::row::Cells;
use crate::spelling::UniqueNames;
use crate::{Result, Row, limits};

pub(super) struct Arff {
    window: Window,
    columns: Vec<String>,
    /// Weka's convention for the class: the last attribute, if it lists its values.
    class: Option<usize>,
}

/// Whether `text` starts as ARFF does.
pub(super) fn is_arff(text: &str) -> bool {
    let first = text
        .split(['\n', '\r'])
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('%'));
    first.is_some_and(|line| after_keyword(line, "@relation").is_some())
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    word.eq_ignore_ascii_case(keyword)
        .then(|| rest.trim_start())
}

impl Arff {
    pub(super) fn open(window: Window) -> Result<Self> {
        let mut arff = Self {
            window,
            columns: Vec::new(),
            class: None,
        };
        let mut names = UniqueNames::default();
        loop {
            let Some(length) = arff.next_line()? else {
                return Err(arff
                    .window
                    .place
                    .malformed("the ARFF file has no @data line"));
            };
            let (line, place) = (arff.window.view().text[..length].trim(), arff.window.here());
            if let Some(declaration) = after_keyword(line, "@attribute") {
                let mut name = Cells::default();
                let kind = take_value(declaration, |c| c.is_whitespace() || c == '{', &mut name)
                    .map_err(|reason| place.malformed(reason))?;
                arff.class = kind.starts_with('{').then_some(arff.columns.len());
                arff.columns.push(names.claim(name.get(0)));
            } else if after_keyword(line, "@data").is_some() && !arff.columns.is_empty() {
                return arff.window.advance(length).map(|()| arff);
            } else if after_keyword(line, "@relation").is_none() {
                return Err(place.malformed("expected an @attribute line, or @data after them"));
            }
            if arff.columns.len() > limits::COLUMNS {
                return Err(place.too_many_columns());
            }
            arff.window.advance(length)?;
        }
    }

    /// Moves to the next line that is not blank or a comment, and returns its length.
    fn next_line(&mut self) -> Result<Option<usize>> {
        while let Some(first) = self.window.skip_space()? {
            let view = self.window.view();
            let end = memchr::memchr(self.window.line_end, view.text.as_bytes())
                .or(view.is_last.then_some(view.text.len()));
            let length = end.ok_or_else(|| self.window.here().record_too_large())?;
            if first != b'%' {
                return Ok(Some(length));
            }
            self.window.advance(length)?;
        }
        Ok(None)
    }
}

/// Adds the value at the start of `text` to `cells`, and returns what follows it.
fn take_value<'a>(
    text: &'a str,
    ends: impl Fn(char) -> bool,
    cells: &mut Cells,
) -> Result<&'a str, &'static str> {
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (value, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        cells.push(if value.trim() == "?" {
            ""
        } else {
            value.trim()
        });
        return Ok(rest.trim_start());
    };
    let mut rest = &text[1..];
    loop {
        let at =
            memchr::memchr2(quote as u8, b'\\', rest.as_bytes()).ok_or("a quote is not closed")?;
        cells.push_part(&rest[..at]);
        let after = &rest[at + 1..];
        if rest[at..].starts_with(quote) {
            cells.push("");
            return Ok(after.trim_start());
        }
        let (plain, used) = match after.bytes().next() {
            Some(b'n') => ("\n", 1),
            Some(b'r') => ("\r", 1),
            Some(b't') => ("\t", 1),
            Some(b'\'' | b'"' | b'\\' | b'%') => (&after[..1], 1),
            _ => ("\\", 0),
        };
        cells.push_part(plain);
        rest = &after[used..];
    }
}

fn split_row(line: &str, cells: &mut Cells) -> Result<(), &'static str> {
    if line.starts_with('{') {
        return Err("sparse ARFF holds word counts, not texts: give the file it was made from");
    }
    let mut rest = line;
    loop {
        rest = take_value(rest.trim_start(), |c| c == ',', cells)?;
        match rest.strip_prefix(',') {
            Some(next) => rest = next,
            None if rest.is_empty() || rest.starts_with('%') => return Ok(()),
            None => {
                return Err("text follows a closing quote: write a quote inside a value as \\'");
            }
        }
    }
}

impl Records for Arff {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let Some(length) = self.next_line()? else {
            return Ok(false);
        };
        row.start(self.window.line);
        split_row(&self.window.view().text[..length], &mut row.cells)
            .map_err(|reason| self.window.here().malformed(reason))?;
        let (found, expected) = (row.cells.len(), self.columns.len());
        if found != expected {
            return Err(self.window.here().malformed(format!(
                "the row has {found} values for {expected} attributes"
            )));
        }
        self.window.advance(length).map(|()| true)
    }

    fn declared_label(&self) -> Option<usize> {
        self.class
    }
}
