//! JSON Lines and JSON arrays, with nested fields as dotted columns.
//!
//! A field can first appear in the last record, so the columns are known only at the end. The
//! records wait in a temporary file until then, which also serves a pipe that cannot be reread.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use foldhash::HashMap;
use serde_json::value::RawValue;
use tempfile::SpooledTempFile;

use super::schema::is_name_for;
use super::window::Window;
use super::{Records, Role};
use crate::spelling::unnamed;
use crate::{Error, Note, Place, Result, Row, json, limits};

/// Fields under which web services return their rows.
const WRAPPERS: [&str; 7] = [
    "data", "statuses", "tweets", "rows", "records", "results", "items",
];

/// Records stay in memory up to this size.
const SPOOL_BYTES: usize = 32 << 20;

pub(super) struct Json {
    place: Place,
    spool: BufReader<SpooledTempFile>,
    columns: Columns,
    wrapper: Option<String>,
}

#[derive(Default)]
struct Columns {
    names: Vec<String>,
    positions: HashMap<String, usize>,
}

/// Whether `text` starts as a JSON object or an array of rows does, and not as prose in brackets.
pub(super) fn is_json(text: &str) -> bool {
    let mut marks = text.chars().filter(|c| !c.is_whitespace());
    match (marks.next(), marks.next()) {
        (Some('{'), Some('"')) | (Some('['), Some('{')) => true,
        (Some('['), Some('"' | '[')) => {
            serde_json::from_str::<&RawValue>(text).map_or_else(|error| error.is_eof(), |_| true)
        }
        _ => false,
    }
}

/// The first pass: checks the records, gathers their columns and puts them aside.
struct Survey {
    spool: BufWriter<SpooledTempFile>,
    columns: Columns,
    wrapper: Option<String>,
}

impl Survey {
    /// Takes the value at the start of `window`.
    fn take_value(&mut self, window: &mut Window) -> Result<()> {
        let view = window.view();
        let value = match serde_json::Deserializer::from_str(view.text)
            .into_iter::<&RawValue>()
            .next()
        {
            Some(Ok(value)) => value.get(),
            Some(Err(error)) if error.is_eof() && !view.is_last => {
                return Err(window.here().record_too_large());
            }
            Some(Err(error)) => {
                // serde counts lines from the start of the record.
                let reason = error.to_string();
                let reason = match reason.split(" at line ").next().unwrap_or_default() {
                    "expected value" => {
                        "expected a value (JSON has no NaN, Infinity, comments or code fences)"
                    }
                    other => other,
                };
                return Err(window.here().malformed(format!(
                    "the JSON record that starts here is invalid: {reason}"
                )));
            }
            None => return Err(window.here().malformed("the JSON array is not closed")),
        };
        let invalid = |error| window.here().malformed(error);
        let (mut line, mut counted) = (window.line, 0);
        for record in self.unwrap(value).map_err(invalid)? {
            let start = json::offset(value, record);
            line += window.count_lines(&value[std::mem::replace(&mut counted, start)..start]);
            self.take_record(record, line, &window.place)?;
        }
        window.advance(value.len())
    }

    /// The rows in `value`: itself, unless it is a response such as `{"data": [{…}, {…}]}`.
    fn unwrap<'a>(&mut self, value: &'a str) -> serde_json::Result<Vec<&'a str>> {
        if value.starts_with('{') && value.contains('[') {
            let fields = json::fields(value)?;
            let holds_rows = |rows: &str| {
                rows.strip_prefix('[')
                    .is_some_and(|rest| rest.trim_start().starts_with('{'))
            };
            if let Some((name, rows)) = fields
                .iter()
                .find(|(name, rows)| WRAPPERS.contains(&name.as_ref()) && holds_rows(rows))
                && !fields
                    .iter()
                    .any(|(name, value)| value.starts_with('"') && is_name_for(Role::Text, name))
            {
                self.wrapper = Some(name.to_string());
                return json::items(rows);
            }
        }
        Ok(vec![value])
    }

    fn take_record(&mut self, value: &str, line: u64, place: &Place) -> Result<()> {
        let invalid = |error| place.at(line).malformed(error);
        let made;
        let object = match value.as_bytes().first() {
            Some(b'{') => value,
            Some(b'[') => {
                let items = json::items(value).map_err(invalid)?.into_iter().enumerate();
                let fields: Vec<_> = items
                    .map(|(index, item)| format!("\"{}\":{item}", unnamed(index)))
                    .collect();
                made = format!("{{{}}}", fields.join(","));
                &made
            }
            _ => {
                made = format!("{{\"text\":{value}}}");
                &made
            }
        };
        let Columns { names, positions } = &mut self.columns;
        let mut add = |path: &str, _| {
            if names.len() <= limits::COLUMNS && !positions.contains_key(path) {
                positions.insert(path.to_owned(), names.len());
                names.push(path.to_owned());
            }
        };
        json::leaves(object, &mut add).map_err(invalid)?;
        if names.len() > limits::COLUMNS {
            return Err(place.at(line).too_many_columns());
        }
        self.put_aside(object, line).map_err(spool_error)
    }

    /// Writes `object` on one line. JSON has raw line breaks only between its tokens.
    fn put_aside(&mut self, object: &str, line: u64) -> io::Result<()> {
        self.spool.write_all(&line.to_le_bytes())?;
        if memchr::memchr2(b'\n', b'\r', object.as_bytes()).is_none() {
            self.spool.write_all(object.as_bytes())?;
        } else {
            object
                .split(['\n', '\r'])
                .try_for_each(|part| self.spool.write_all(part.trim_ascii().as_bytes()))?;
        }
        self.spool.write_all(b"\n")
    }

    fn take_array(&mut self, window: &mut Window) -> Result<()> {
        window.advance(1)?;
        while window.skip_space()? != Some(b']') {
            self.take_value(window)?;
            match window.skip_space()? {
                Some(b',') => window.advance(1)?,
                Some(b']') => {}
                _ => {
                    return Err(window
                        .here()
                        .malformed("expected a comma or the end of the JSON array"));
                }
            }
        }
        window.advance(1)?;
        match window.skip_space()? {
            Some(_) => Err(window
                .here()
                .malformed("more follows the JSON array: JSON Lines needs one object a line")),
            None => Ok(()),
        }
    }
}

fn spool_error(error: io::Error) -> Error {
    Place::of(&std::env::temp_dir()).io(error)
}

impl Json {
    pub(super) fn open(mut window: Window) -> Result<Self> {
        let spool = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(SPOOL_BYTES));
        let mut survey = Survey {
            spool,
            columns: Columns::default(),
            wrapper: None,
        };
        if window.skip_space()? == Some(b'[') {
            survey.take_array(&mut window)?;
        }
        while window.skip_space()?.is_some() {
            survey.take_value(&mut window)?;
        }
        if survey.columns.names.is_empty() {
            return Err(Error::Empty {
                place: window.place,
                what: "rows",
            });
        }
        let mut spool = survey
            .spool
            .into_inner()
            .map_err(|error| spool_error(error.into_error()))?;
        spool.rewind().map_err(spool_error)?;
        let spool = BufReader::with_capacity(1 << 16, spool);
        Ok(Self {
            place: window.place,
            spool,
            columns: survey.columns,
            wrapper: survey.wrapper,
        })
    }
}

impl Records for Json {
    fn columns(&self) -> &[String] {
        &self.columns.names
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        if self.spool.fill_buf().map_err(spool_error)?.is_empty() {
            return Ok(false);
        }
        let mut line = [0; 8];
        self.spool.read_exact(&mut line).map_err(spool_error)?;
        row.start(u64::from_le_bytes(line));
        self.spool.read_line(&mut row.json).map_err(spool_error)?;
        row.json.pop();

        let invalid = |error| self.place.at(row.line).malformed(error);
        let mut values = vec![""; self.columns.names.len()];
        let mut put = |path: &str, value| {
            if let Some(&column) = self.columns.positions.get(path) {
                values[column] = value;
            }
        };
        json::leaves(&row.json, &mut put).map_err(invalid)?;
        for value in values {
            row.cells.push(&json::cell(value).map_err(invalid)?);
        }
        Ok(true)
    }

    fn notes(&self) -> Vec<Note> {
        self.wrapper
            .iter()
            .cloned()
            .map(Note::JsonWrapper)
            .collect()
    }
}
