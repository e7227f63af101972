//! The ways in which pandas writes a whole table as one JSON object.

use std::borrow::Cow;

use mashair_core::{Interner, Strings};
use serde_json::value::RawValue;

use super::Role;
use super::schema::is_name_for;
use crate::json::{self, Fields};

/// The rows of `frame`, if it is a table by column, by index, or split. An index other than 0, 1,
/// 2… becomes the field `index`.
pub(super) fn rows(frame: &Fields) -> Option<Vec<Box<RawValue>>> {
    let (index, rows) = indexed(frame)?;
    let is_own = (0..index.len()).any(|row| index.get(row).parse() != Ok(row));
    let object = |(at, row): (usize, Fields)| {
        let is_free = is_own && row.iter().all(|field| field.0 != "index");
        let object = json::object(row).ok()?;
        match is_free {
            true => json::with_cell(object.get(), "index", index.get(at)).ok(),
            false => Some(object),
        }
    };
    rows.into_iter().enumerate().map(object).collect()
}

fn indexed<'a>(frame: &Fields<'a>) -> Option<(Strings, Vec<Fields<'a>>)> {
    let list = |name: &str| json::items(frame.iter().find(|field| field.0 == name)?.1).ok();
    let names = |name| list(name).into_iter().flatten().map(|n| json::cell(n).0);
    if let Some((_, data)) = list("columns").zip(list("data")) {
        let columns = Vec::from_iter(names("columns"));
        let named = |cells: Vec<_>| columns.iter().cloned().zip(cells).collect();
        let rows = data.into_iter().map(|row| json::items(row).ok().map(named));
        return Some((names("index").collect(), rows.collect::<Option<_>>()?));
    }
    let parts: Vec<Fields> = Option::from_iter(frame.iter().map(|field| numbered(field.1)))?;
    let is_index = |part: &Fields| part.iter().all(|field| field.0.parse::<i64>().is_ok());
    let has_text = |part: &Fields| part.iter().any(|field| is_name_for(Role::Text, &field.0));
    let first = parts.first()?;
    let has_same_keys = |part: &Fields| part.iter().map(|f| &f.0).eq(first.iter().map(|f| &f.0));
    let is_even = parts.len() > 1 && parts.iter().all(has_same_keys);
    let is_flat = |part: &Fields| part.iter().all(|field| !field.1.get().starts_with('{'));
    let has_columns = parts.iter().all(is_index) || is_even && has_text(frame) && !has_text(first);
    if has_columns && parts.iter().any(is_flat) {
        return Some(transposed(frame, parts));
    }
    let has_rows = is_index(frame) || is_even && parts.iter().all(has_text);
    has_rows.then(|| (frame.iter().map(|field| &field.0).collect(), parts))
}

/// The fields of an object, or the items of an array by number.
fn numbered(value: &RawValue) -> Option<Fields<'_>> {
    json::fields(value.get()).ok().or_else(|| {
        let numbers = (0_usize..).map(|at| Cow::Owned(at.to_string()));
        Some(numbers.zip(json::items(value).ok()?).collect())
    })
}

fn transposed<'a>(frame: &Fields<'a>, columns: Vec<Fields<'a>>) -> (Strings, Vec<Fields<'a>>) {
    let (mut index, mut rows) = (Interner::default(), Vec::<Fields>::new());
    for ((name, _), cells) in frame.iter().zip(columns) {
        for (key, value) in cells {
            let row = index.intern(&key) as usize;
            rows.resize_with(index.words().len(), Vec::new);
            rows[row].push((name.clone(), value));
        }
    }
    (index.words().clone(), rows)
}
