//! Rows as delimited text or JSON.

use std::io::{self, Write};

use super::{Value, formula};
use crate::json;

/// Appends one row of CSV or TSV, without its line end.
pub(super) fn delimited<'a>(
    out: &mut Vec<u8>,
    delimiter: u8,
    values: impl Iterator<Item = Value<'a>>,
) -> io::Result<()> {
    for (column, value) in values.enumerate() {
        if column > 0 {
            out.push(delimiter);
        }
        match value {
            Value::Text(text) => cell(out, text),
            Value::Number(number) if number.is_finite() => write!(out, "{number}")?,
            Value::Number(_) | Value::Null => {}
            Value::Json(json) => cell(out, json.get()),
        }
    }
    Ok(())
}

fn cell(out: &mut Vec<u8>, text: &str) {
    // Any usual delimiter is quoted: Excel splits on its locale's, whichever the file uses.
    let is_special = |byte: u8| matches!(byte, b'"' | b',' | b';' | b'\t' | b'\n' | b'\r');
    let quoted = text
        .bytes()
        .fold(false, |found, byte| found | is_special(byte));
    if quoted {
        out.push(b'"');
    }
    if formula::needs_guard(text) {
        out.push(b'\'');
    }
    let mut copied = 0;
    if quoted {
        for quote in memchr::memchr_iter(b'"', text.as_bytes()) {
            out.extend_from_slice(&text.as_bytes()[copied..=quote]);
            copied = quote;
        }
    }
    out.extend_from_slice(&text.as_bytes()[copied..]);
    if quoted {
        out.push(b'"');
    }
}

/// Appends `base`, which is a JSON object or empty, with `fields` added.
pub(super) fn object<'a, 'n>(
    out: &mut Vec<u8>,
    base: &str,
    fields: impl Iterator<Item = (&'n String, Value<'a>)>,
) -> io::Result<()> {
    let (open, mut has_fields) = if base.is_empty() {
        ("{", false)
    } else {
        json::reopen(base)
    };
    out.extend_from_slice(open.as_bytes());
    for (name, value) in fields {
        if std::mem::replace(&mut has_fields, true) {
            out.push(b',');
        }
        serde_json::to_writer(&mut *out, name)?;
        out.push(b':');
        match value {
            Value::Text(text) => serde_json::to_writer(&mut *out, text)?,
            Value::Number(number) if number.is_finite() => write!(out, "{number}")?,
            Value::Number(_) | Value::Null => out.extend_from_slice(b"null"),
            // A row takes one line, and in JSON a line break is only ever spacing.
            Value::Json(json) => json
                .get()
                .lines()
                .for_each(|line| out.extend(line.as_bytes())),
        }
    }
    out.push(b'}');
    Ok(())
}
