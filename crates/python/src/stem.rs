//! The stemmers, which Python calls with nothing in between, since a word takes nanoseconds.

use mashair::text;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyType};

use crate::column::Text;

/// How many words are stemmed between looks at Ctrl-C.
const PART: usize = 32_768;

/// What `stem` makes of a word, which is the same object if that is all of it.
fn stemmed<'py>(
    word: &Bound<'py, PyString>,
    stem: impl FnOnce(&str) -> Option<Bound<'py, PyString>>,
) -> Bound<'py, PyString> {
    // A word with a lone surrogate is no Arabic word.
    (word.to_str().ok().and_then(stem)).unwrap_or_else(|| word.clone())
}

/// Stems each word of a list or a column. Making Python's strings is most of the work, and that
/// needs the GIL.
fn stem_each<'py>(
    words: &Bound<'py, PyAny>,
    stem: impl Fn(&Bound<'py, PyString>) -> Bound<'py, PyString>,
) -> PyResult<Bound<'py, PyList>> {
    let (py, stems) = (words.py(), PyList::empty(words.py()));
    let package = py.import("mashair._columns")?;
    let words = package.call_method1("listed", (words, "words"))?;
    for (at, word) in words.cast::<PyList>()?.iter().enumerate() {
        if at % PART == 0 {
            py.check_signals()?;
        }
        match word.cast::<PyString>() {
            Ok(word) => stems.append(stem(word))?,
            Err(_) => {
                Text::or_missing(&word, || format!("item {at} of `words`"))?;
                stems.append(py.None())?;
            }
        }
    }
    Ok(stems)
}

/// The Light10 stemmer, which strips common affixes from a normalised word.
///
/// It leaves a few words whole, such as الله. With `strict` it equals Lucene's `ArabicStemmer`.
#[pyclass(frozen, module = "mashair")]
pub struct Light10 {
    stemmer: text::Light10,
    strict: bool,
}

#[pymethods]
impl Light10 {
    #[new]
    #[pyo3(signature = (strict = false))]
    fn new(strict: bool) -> Self {
        let stemmer = match strict {
            true => text::Light10::strict(),
            false => text::Light10::default(),
        };
        Self { stemmer, strict }
    }

    /// The stem of a word.
    fn stem<'py>(&self, word: &Bound<'py, PyString>) -> Bound<'py, PyString> {
        stemmed(word, |whole| {
            let stem = self.stemmer.stem(whole);
            (stem.len() < whole.len()).then(|| PyString::new(word.py(), stem))
        })
    }

    /// The stem of each word of a list or a column, and `None` for a missing one.
    fn stem_batch<'py>(&self, words: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        stem_each(words, |word| self.stem(word))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (bool,)) {
        (py.get_type::<Self>(), (self.strict,))
    }
}

/// Khoja's stemmer, which finds the root of a word.
#[pyclass(frozen, module = "mashair")]
pub struct Khoja(text::Khoja);

#[pymethods]
impl Khoja {
    #[new]
    fn new() -> Self {
        Self(text::Khoja::default())
    }

    /// The root of a word, or `None` if it has none.
    fn root(&self, word: &Bound<PyString>) -> Option<&str> {
        self.0.root(word.to_str().ok()?)
    }

    /// The root of a word, or the word itself if it has none.
    fn stem<'py>(&self, word: &Bound<'py, PyString>) -> Bound<'py, PyString> {
        stemmed(word, |whole| {
            Some(PyString::new(word.py(), self.0.root(whole)?))
        })
    }

    /// The stem of each word of a list or a column, and `None` for a missing one.
    fn stem_batch<'py>(&self, words: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        stem_each(words, |word| self.stem(word))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, ()) {
        (py.get_type::<Self>(), ())
    }
}
