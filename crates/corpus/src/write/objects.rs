//! Rows as JSON objects.

use std::io::{self, Write};

use serde::ser::{SerializeMap, Serializer};
use serde_json::value::RawValue;

use crate::json;
use crate::row::Kind;

/// Writes the fields of `base`, which is an object or empty, and then `cells`. Programs find fields
/// by name, so one of `base` that has the name of an `added` cell gives it up.
pub(super) fn write<'a>(
    out: impl Write,
    base: &str,
    added: &[(String, String)],
    cells: impl Iterator<Item = (&'a String, (&'a str, Kind))>,
) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::new(out);
    let mut object = serializer.serialize_map(None)?;
    let own = (!base.is_empty()).then(|| json::fields(base));
    for (name, value) in own.transpose()?.unwrap_or_default() {
        let moved = added.iter().find(|(taken, _)| *taken == name);
        object.serialize_entry(moved.map_or(&*name, |(_, free)| free), value)?;
    }
    for (name, (cell, kind)) in cells {
        object.serialize_key(name)?;
        match kind {
            Kind::Boolean => object.serialize_value(&cell.eq_ignore_ascii_case("true")),
            // A row takes one line, and in JSON a line break is only ever spacing.
            Kind::Number | Kind::Json => {
                object.serialize_value(&RawValue::from_string(cell.lines().collect()).ok())
            }
            _ => object.serialize_value(cell),
        }?;
    }
    Ok(object.end()?)
}
