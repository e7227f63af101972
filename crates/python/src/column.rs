//! Python's strings and columns of them, borrowed where they can be.

use std::ops::{Deref, Range};

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBytes, PyList, PyString};

/// A `str`. Each lone surrogate becomes one U+FFFD, so that places in it stay Python's.
pub enum Text {
    Whole(PyBackedStr),
    Mended(String),
}

impl Text {
    fn new(string: &Bound<PyString>) -> PyResult<Self> {
        if let Ok(text) = PyBackedStr::try_from(string.clone()) {
            return Ok(Self::Whole(text));
        }
        let encoded = string.call_method1("encode", ("utf-32-le", "surrogatepass"))?;
        let (units, _) = encoded.cast::<PyBytes>()?.as_bytes().as_chunks();
        let characters = units.iter().map(|&unit| {
            char::from_u32(u32::from_le_bytes(unit)).unwrap_or(char::REPLACEMENT_CHARACTER)
        });
        Ok(Self::Mended(characters.collect()))
    }

    /// `None` for a missing value. `what` names the value in an error.
    pub fn or_missing(
        value: &Bound<PyAny>,
        what: impl FnOnce() -> String,
    ) -> PyResult<Option<Self>> {
        if let Ok(string) = value.cast::<PyString>() {
            return Self::new(string).map(Some);
        } else if value.is_none() || value.extract().is_ok_and(f64::is_nan) {
            return Ok(None);
        }
        match value.get_type().name()?.to_str()? {
            "NAType" | "NaTType" => Ok(None),
            other => Err(PyTypeError::new_err(format!(
                "{} must be a str or a missing value, not {other}",
                what()
            ))),
        }
    }

    /// The argument `text`, which is empty if it is missing.
    pub fn argument(value: &Bound<PyAny>) -> PyResult<Self> {
        let text = Self::or_missing(value, || "`text`".into())?;
        Ok(text.unwrap_or(Self::Mended(String::new())))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Whole(text) => text,
            Self::Mended(text) => text,
        }
    }
}

/// Strings, some of which may be missing.
pub enum Column {
    Listed(Vec<Option<Text>>),
    Arrow(Vec<ArrayRef>),
}

impl Column {
    /// From a list, or from an Arrow frame of one column of strings.
    pub fn new(values: &Bound<PyAny>, keyword: &str) -> PyResult<Self> {
        let Ok(list) = values.cast::<PyList>() else {
            return crate::arrow::import(values).map(Self::Arrow);
        };
        let text = |(at, value)| Text::or_missing(&value, || format!("item {at} of `{keyword}`"));
        let texts: PyResult<_> = list.iter().enumerate().map(text).collect();
        texts.map(Self::Listed)
    }

    pub fn cells(&self) -> Vec<Option<&str>> {
        match self {
            Self::Listed(texts) => texts.iter().map(Option::as_deref).collect(),
            Self::Arrow(chunks) => {
                let mut cells = Vec::new();
                for chunk in chunks {
                    if let Some(strings) = chunk.as_string_opt::<i32>() {
                        cells.extend(strings);
                    } else if let Some(strings) = chunk.as_string_opt::<i64>() {
                        cells.extend(strings);
                    } else {
                        cells.extend(chunk.as_string_view());
                    }
                }
                cells
            }
        }
    }

    /// The cells, with the missing ones empty, which no model labels.
    pub fn texts(&self) -> Vec<&str> {
        let cells = self.cells().into_iter();
        cells.map(Option::unwrap_or_default).collect()
    }
}

/// Turns spans of bytes into spans of characters, in linear time if they come in order.
pub fn count_characters<'a>(text: &str, spans: impl IntoIterator<Item = &'a mut Range<usize>>) {
    let (mut byte, mut character) = (0, 0);
    for span in spans {
        for place in [&mut span.start, &mut span.end] {
            let between = text[byte.min(*place)..byte.max(*place)].chars().count();
            character = match *place < byte {
                true => character - between,
                false => character + between,
            };
            byte = std::mem::replace(place, character);
        }
    }
}
