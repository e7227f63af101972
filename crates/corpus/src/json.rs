//! JSON objects handled as text, so that no number passes through a float.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Result;
use serde_json::value::RawValue;

/// Objects deeper than this stay JSON text in one cell.
const MAX_DEPTH: usize = 16;

/// A JSON string. Half an emoji, as left by a tweet cut short, becomes U+FFFD.
struct Text<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Text<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(
                self,
                bytes: &'de [u8],
            ) -> std::result::Result<Text<'de>, E> {
                Ok(Text(String::from_utf8_lossy(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> std::result::Result<Text<'de>, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

/// The fields of `object` in order, with each value as JSON text.
pub(crate) fn fields(object: &str) -> Result<Vec<(Cow<'_, str>, &str)>> {
    struct Fields;
    impl<'de> Visitor<'de> for Fields {
        type Value = Vec<(Cow<'de, str>, &'de str)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(
            self,
            mut map: A,
        ) -> std::result::Result<Self::Value, A::Error> {
            let mut fields = Vec::new();
            while let Some((name, value)) = map.next_entry::<Text, &RawValue>()? {
                fields.push((name.0, value.get()));
            }
            Ok(fields)
        }
    }
    serde_json::Deserializer::from_str(object).deserialize_map(Fields)
}

/// The items of `array`, each as JSON text.
pub(crate) fn items(array: &str) -> Result<Vec<&str>> {
    Ok(serde_json::from_str::<Vec<&RawValue>>(array)?
        .into_iter()
        .map(RawValue::get)
        .collect())
}

/// Calls `visit` with the dotted path and the JSON text of each value that is not an object.
pub(crate) fn leaves<'a>(object: &'a str, visit: &mut dyn FnMut(&str, &'a str)) -> Result<()> {
    fn walk<'a>(
        object: &'a str,
        path: &mut String,
        depth: usize,
        visit: &mut dyn FnMut(&str, &'a str),
    ) -> Result<()> {
        let parent = path.len();
        for (name, value) in fields(object)? {
            path.truncate(parent);
            path.push_str(&name);
            if value.starts_with('{') && depth < MAX_DEPTH {
                path.push('.');
                walk(value, path, depth + 1, visit)?;
            } else {
                visit(path, value);
            }
        }
        Ok(())
    }
    walk(object, &mut String::new(), 0, visit)
}

/// A value as a cell: a string's content, nothing for null, and otherwise the JSON text.
pub(crate) fn cell(value: &str) -> Result<Cow<'_, str>> {
    match value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(plain) if !plain.contains('\\') => Ok(plain.into()),
        Some(_) => Ok(serde_json::from_str::<Text>(value)?.0),
        None if value == "null" => Ok("".into()),
        None => Ok(value.into()),
    }
}

/// `text` as a JSON string.
pub(crate) fn string(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// `object` without its closing brace, and whether it has any field.
pub(crate) fn reopen(object: &str) -> (&str, bool) {
    let open = object.strip_suffix('}').unwrap_or(object).trim_end();
    (open, open != "{")
}

/// `object` with one more field.
pub(crate) fn with_field(object: &str, name: &str, text: &str) -> String {
    let (open, has_fields) = reopen(object);
    format!(
        "{open}{}{}:{}}}",
        if has_fields { "," } else { "" },
        string(name),
        string(text)
    )
}

/// `object` with `text` at the dotted `path`, which becomes a field of its own if it is absent.
pub(crate) fn with_value(object: &str, path: &str, text: &str) -> Result<String> {
    let mut edited = String::new();
    let mut copied = 0;
    leaves(object, &mut |leaf, value| {
        if leaf == path {
            let start = offset(object, value);
            edited.push_str(&object[copied..start]);
            edited.push_str(&string(text));
            copied = start + value.len();
        }
    })?;
    Ok(if copied == 0 {
        with_field(object, path, text)
    } else {
        edited + &object[copied..]
    })
}

/// Where `part`, which is a slice of `whole`, starts in it.
pub(crate) fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// `object` with some of its top-level fields renamed, and every value as it was.
pub(crate) fn renamed<'a>(object: &'a str, names: &[(String, String)]) -> Cow<'a, str> {
    let Some(Ok(fields)) = (!names.is_empty()).then(|| fields(object)) else {
        return object.into();
    };
    let field = |(name, value): &(Cow<str>, &str)| {
        let new = names.iter().find(|(old, _)| old == name);
        format!("{}:{value}", string(new.map_or(name, |(_, new)| new)))
    };
    let fields: Vec<String> = fields.iter().map(field).collect();
    format!("{{{}}}", fields.join(",")).into()
}
