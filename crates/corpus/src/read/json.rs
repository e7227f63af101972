//! JSON Lines and JSON documents, with nested fields as dotted columns.
//!
//! A field can first appear in the last record, so the columns are known only at the end. The
//! records wait in a temporary file until then, which also serves a pipe that cannot be reread. A
//! live stream has the columns of the records that came before its deadline.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::time::Instant;

use mashair_core::Interner;
use serde_json::value::RawValue;
use tempfile::SpooledTempFile;

use super::layouts::{Key, known};
use super::schema::is_name_for;
use super::window::Window;
use super::{Opened, Records, Role, annotations, frames};
use crate::names::unnamed;
use crate::{Error, Note, Place, Result, Row, json, limits};

/// Records stay in memory up to this size.
const SPOOL_BYTES: usize = 32 << 20;

type Spool = BufWriter<SpooledTempFile>;

pub(super) struct Json {
    window: Window,
    waiting: BufReader<SpooledTempFile>,
    /// The paths met so far. The first `width` of them are the columns.
    paths: Interner,
    width: usize,
    /// The questions that annotators answered.
    questions: Interner,
    wrapper: Option<String>,
}

/// The length of what stands before the JSON, if `text` is JSON and not prose in brackets.
pub(super) fn json_start(text: &str) -> Option<usize> {
    if known(Key::Script).any(|script| text.trim_start().starts_with(script)) {
        return text.find('=').map(|equals| equals + 1);
    }
    let mut marks = text.chars().filter(|c| !c.is_whitespace());
    let is_json = match (marks.next(), marks.next()) {
        (Some('{'), Some('"')) | (Some('['), Some('{')) => true,
        (Some('['), Some('"' | '[')) => {
            serde_json::from_str::<&RawValue>(text).map_or_else(|error| error.is_eof(), |_| true)
        }
        _ => false,
    };
    is_json.then_some(0)
}

fn spool_error(error: io::Error) -> Error {
    Place::of(&std::env::temp_dir()).io(error)
}

/// The field and rows of a response such as `{"data": [{…}, {…}]}`.
fn wrapped<'a>(fields: &json::Fields<'a>) -> Option<(String, Vec<&'a RawValue>)> {
    let mut strings = fields.iter().filter(|field| field.1.get().starts_with('"'));
    if strings.any(|(name, _)| is_name_for(Role::Text, name)) {
        return None;
    }
    fields.iter().find_map(|(name, rows)| {
        let rows = json::items(known(Key::Rows).any(|own| own == name).then_some(rows)?).ok()?;
        let has_objects = rows.first()?.get().starts_with('{');
        has_objects.then(|| (name.to_string(), rows))
    })
}

impl Json {
    pub(super) fn open(mut window: Window) -> Result<Opened> {
        window.advance(json_start(window.view().text).unwrap_or(0))?;
        let mut json = Self {
            window,
            waiting: BufReader::new(SpooledTempFile::new(0)),
            paths: Interner::default(),
            width: 0,
            questions: Interner::default(),
            wrapper: None,
        };
        json.put_aside(|json, spool| {
            if json.window.skip_space()? == Some(b'[') {
                return json.take_array(spool);
            }
            loop {
                while json.take_value(spool)? {}
                let has_columns = !json.paths.words().is_empty();
                let until = json.window.deadline.filter(|_| has_columns);
                if until.is_some_and(|until| until < Instant::now()) || !json.window.wait(until)? {
                    return Ok(());
                }
            }
        })?;
        let columns = Vec::from_iter(json.paths.words().iter().map(str::to_owned));
        if columns.is_empty() {
            return Err(json.window.place.empty("rows"));
        }
        json.width = columns.len();
        let column = |question| Some(json.paths.id(question)? as usize);
        let labels = json.questions.words().iter().filter_map(column).collect();
        let json = Opened::new(columns, json);
        Ok(Opened { labels, ..json })
    }

    /// Makes the records that `take` finds the next to be read.
    fn put_aside(&mut self, take: impl FnOnce(&mut Self, &mut Spool) -> Result<()>) -> Result<()> {
        let mut spool = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(SPOOL_BYTES));
        take(self, &mut spool)?;
        spool.rewind().map_err(spool_error)?;
        self.waiting = BufReader::with_capacity(1 << 16, spool.into_parts().0);
        Ok(())
    }

    fn take_array(&mut self, spool: &mut Spool) -> Result<()> {
        self.window.settle()?;
        self.window.advance(1)?;
        while self.window.skip_space()? != Some(b']') {
            self.take_value(spool)?;
            match self.window.skip_space()? {
                Some(b',') => self.window.advance(1)?,
                Some(b']') => {}
                _ => return self.refuse("expected a comma or the end of the JSON array"),
            }
        }
        self.window.advance(1)?;
        if self.window.skip_space()?.is_some() {
            return self.refuse("more follows the JSON array: JSON Lines needs one object a line");
        }
        Ok(())
    }

    /// Takes the next value, if a whole one is in view.
    fn take_value(&mut self, spool: &mut Spool) -> Result<bool> {
        self.window.skip_space()?;
        let (view, is_first) = (self.window.view(), self.paths.words().is_empty());
        let mut values = serde_json::Deserializer::from_str(view.text).into_iter::<&RawValue>();
        let value = match values.next() {
            Some(Ok(value)) => value,
            Some(Err(error)) if !error.is_eof() || view.is_last => return self.invalid(&error),
            // A whole table may be one value.
            Some(Err(_)) if !view.is_open && is_first => {
                self.window.take_in_all()?;
                return self.take_value(spool);
            }
            Some(Err(_)) if !view.is_open => return Err(self.window.here().record_too_large()),
            _ => return Ok(false),
        };
        let text = value.get();
        let is_whole = is_first && view.text[text.len()..].trim_start().is_empty();
        let fields = (is_whole || text.contains('[')).then(|| json::fields(text));
        let fields = fields.and_then(Result::ok);
        let mut take = |record: &RawValue, line| {
            let malformed = |error| self.window.place.at(line).malformed(error);
            let object = as_object(record, &mut self.questions).map_err(malformed)?;
            let object = object.as_deref().unwrap_or(record).get();
            if object.len() > limits::RECORD_BYTES {
                return Err(self.window.place.at(line).record_too_large());
            }
            // One path past the limit is enough for a writer of columns to refuse the table by.
            let mut note = |path: &str, _| {
                if self.paths.words().len() <= limits::COLUMNS {
                    self.paths.intern(path);
                }
            };
            json::leaves(object, &mut String::new(), &mut note).map_err(malformed)?;
            write_record(spool, object, line).map_err(spool_error)
        };
        let (mut line, mut counted) = (self.window.line, 0);
        if let Some((name, rows)) = fields.as_ref().and_then(wrapped) {
            self.wrapper = Some(name);
            for row in rows {
                let start = row.get().as_ptr().addr() - text.as_ptr().addr();
                line += self.window.count_lines(&text[counted..start]);
                counted = start;
                take(row, line)?;
            }
        } else if let Some(rows) = fields.as_ref().filter(|_| is_whole).and_then(frames::rows) {
            rows.iter().try_for_each(|row| take(row, line))?;
        } else {
            take(value, line)?;
        }
        self.window.advance(text.len()).map(|()| true)
    }

    fn refuse<T>(&self, reason: &str) -> Result<T> {
        Err(self.window.here().malformed(reason))
    }

    fn invalid<T>(&self, error: &serde_json::Error) -> Result<T> {
        // serde counts lines from the start of the record.
        let reason = error.to_string();
        let reason = match reason.split(" at line ").next().unwrap_or_default() {
            "expected value" => {
                "expected a value (JSON has no NaN, Infinity, comments or code fences)"
            }
            other => other,
        };
        self.refuse(&format!(
            "the JSON record that starts here is invalid: {reason}"
        ))
    }
}

/// The object to read in place of `record`, if that is an array, a bare text or an annotated task.
fn as_object(
    record: &RawValue,
    questions: &mut Interner,
) -> serde_json::Result<Option<Box<RawValue>>> {
    match record.get().as_bytes()[0] {
        b'[' => json::object((0..).map(unnamed).zip(json::items(record)?)).map(Some),
        b'{' => {
            let mut task = None::<Box<RawValue>>;
            for (question, answer) in annotations::answers(record.get()).unwrap_or_default() {
                questions.intern(&question);
                let so_far = task.as_deref().unwrap_or(record).get();
                task = Some(json::with_cell(so_far, &question, &answer)?);
            }
            Ok(task)
        }
        _ => json::object([("text", record)]).map(Some),
    }
}

/// Writes `object` on one line. JSON has raw line breaks only between its tokens.
fn write_record(spool: &mut Spool, object: &str, line: u64) -> io::Result<()> {
    spool.write_all(&line.to_le_bytes())?;
    object
        .lines()
        .try_for_each(|part| spool.write_all(part.trim_ascii().as_bytes()))?;
    spool.write_all(b"\n")
}

impl Records for Json {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        if self.waiting.fill_buf().map_err(spool_error)?.is_empty() {
            return Ok(false);
        }
        let mut line = [0; 8];
        self.waiting.read_exact(&mut line).map_err(spool_error)?;
        row.start(u64::from_le_bytes(line));
        self.waiting.read_line(&mut row.json).map_err(spool_error)?;
        row.json.pop();

        let mut values = Vec::new();
        let mut note =
            |path: &str, value| values.extend(self.paths.id(path).map(|id| (id as usize, value)));
        json::leaves(&row.json, &mut String::new(), &mut note).or_else(|e| self.invalid(&e))?;
        values.sort_by_key(|&(column, _)| column);
        // Of two fields with one name, the last counts.
        for same in values.chunk_by(|a, b| a.0 == b.0) {
            let (column, value) = same[same.len() - 1];
            let (cell, kind) = json::cell(value);
            row.cells.put(column, (&cell, kind));
        }
        row.cells.resize(self.width);
        Ok(true)
    }

    fn wait(&mut self) -> Result<bool> {
        let has_more = self.window.wait(None)?;
        self.put_aside(|json, spool| {
            while json.take_value(spool)? {}
            Ok(())
        })?;
        Ok(has_more)
    }

    fn notes(&self) -> Vec<Note> {
        let late = self.paths.words().iter().skip(self.width);
        let late = Vec::from_iter(late.map(str::to_owned));
        let mut notes = Vec::from_iter(self.wrapper.clone().map(Note::JsonWrapper));
        notes.extend((!late.is_empty()).then_some(Note::LateFields(late)));
        notes
    }
}
