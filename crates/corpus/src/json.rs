//! JSON whose values stay raw, so that no number passes through a float.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::row::Kind;

type Result<T, E = serde_json::Error> = std::result::Result<T, E>;

/// Objects deeper than this stay JSON text in one cell.
const MAX_DEPTH: usize = 16;

/// An object's fields, in order.
pub(crate) type Fields<'a> = Vec<(Cow<'a, str>, &'a RawValue)>;

/// A JSON string. Half an emoji, as left by a tweet cut short, becomes U+FFFD.
#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>);

impl<'a> Text<'a> {
    fn mended(self) -> Cow<'a, str> {
        match self.0 {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }
}

pub(crate) fn fields(object: &str) -> Result<Fields<'_>> {
    struct InOrder;
    impl<'de> Visitor<'de> for InOrder {
        type Value = Fields<'de>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields<'de>, A::Error> {
            let mut fields = Vec::new();
            while let Some((name, value)) = map.next_entry()? {
                fields.push((Text::mended(name), value));
            }
            Ok(fields)
        }
    }
    serde_json::Deserializer::from_str(object).deserialize_map(InOrder)
}

pub(crate) fn items(array: &RawValue) -> Result<Vec<&RawValue>> {
    serde_json::from_str(array.get())
}

/// The object that has `fields`.
pub(crate) fn object(
    fields: impl IntoIterator<Item = (impl Serialize, impl Serialize)>,
) -> Result<Box<RawValue>> {
    let mut text = Vec::new();
    serde_json::Serializer::new(&mut text).collect_map(fields)?;
    serde_json::from_slice(&text)
}

/// Calls `visit` with the dotted path of each value that is not an object.
pub(crate) fn leaves<'a>(
    object: &'a str,
    path: &mut String,
    visit: &mut dyn FnMut(&str, &'a RawValue),
) -> Result<()> {
    let parent = path.len();
    for (name, value) in fields(object)? {
        path.push_str(&name);
        if value.get().starts_with('{') && path.matches('.').count() < MAX_DEPTH {
            path.push('.');
            leaves(value.get(), path, visit)?;
        } else {
            visit(path, value);
        }
        path.truncate(parent);
    }
    Ok(())
}

/// A value as a cell: a string's content, nothing for null, and otherwise the JSON text.
pub(crate) fn cell(value: &RawValue) -> (Cow<'_, str>, Kind) {
    let raw = value.get();
    match raw.as_bytes()[0] {
        b'"' if !raw.contains('\\') => (raw[1..raw.len() - 1].into(), Kind::Text),
        b'"' => (
            serde_json::from_str(raw).map_or(raw.into(), Text::mended),
            Kind::Text,
        ),
        b'n' => ("".into(), Kind::Json),
        b't' | b'f' => (raw.into(), Kind::Boolean),
        b'[' | b'{' => (raw.into(), Kind::Json),
        _ => (raw.into(), Kind::Number),
    }
}

/// `text` with `cell` at the dotted `path`, which becomes a field of its own if it is absent.
pub(crate) fn with_cell(text: &str, path: &str, cell: &str) -> Result<Box<RawValue>> {
    let mut fields = fields(text)?;
    let inside = |name: &str| path.strip_prefix(name)?.strip_prefix('.');
    let own = fields.iter().position(|(name, _)| name == path);
    let parent = fields.iter().enumerate().find_map(|(at, (name, value))| {
        Some((at, inside(name).filter(|_| value.get().starts_with('{'))?))
    });
    let (at, value) = match (own, parent) {
        (None, Some((at, rest))) => (Some(at), with_cell(fields[at].1.get(), rest, cell)?),
        _ => (own, to_raw_value(cell)?),
    };
    match at {
        Some(at) => fields[at].1 = &value,
        None => fields.push((path.into(), &value)),
    }
    object(fields)
}
