//! When two short names (labels, columns, sheets) are the same name.

use std::collections::HashMap;
use std::sync::LazyLock;

use arabic_text::{Normalizer, NormalizerConfig, Stretch};

/// Zero-width and direction marks, which come along when text is pasted.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\0' | '\u{061c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// `text` without spaces and invisible marks at its ends.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// `name` without differences of case, width, spacing, digits, hamza and vowel marks.
pub fn fold(name: &str) -> String {
    static NORMALIZER: LazyLock<Normalizer> = LazyLock::new(|| {
        Normalizer::new(&NormalizerConfig {
            stretch: Stretch::Keep,
            ..NormalizerConfig::default()
        })
    });
    let folded = NORMALIZER.normalize(trim(name)).replace(['−', '–'], "-");
    Vec::from_iter(folded.split_whitespace()).join(" ")
}

/// The letters and digits of `name`, folded: `Full Text` and `full_text` are both `fulltext`.
pub fn letters(name: &str) -> String {
    let mut folded = fold(name);
    folded.retain(char::is_alphanumeric);
    folded
}

/// The position in `names` of what a user typed: a name, or a number counted from 1.
pub(crate) fn find(names: &[String], wanted: &str) -> Option<usize> {
    let by = |key: fn(&str) -> String| {
        let wanted = Some(key(wanted)).filter(|wanted| !wanted.is_empty())?;
        names.iter().position(|name| key(name) == wanted)
    };
    let by_number = || fold(wanted).parse::<usize>().ok()?.checked_sub(1);
    let exact = names.iter().position(|name| name == wanted);
    exact
        .or_else(|| by(fold))
        .or_else(|| by(letters))
        .or_else(|| by_number().filter(|&n| n < names.len()))
}

/// The name of the column at `index` when the file gives it none.
pub(crate) fn unnamed(index: usize) -> String {
    format!("column {}", index + 1)
}

/// Hands out column names, adding `_2`, `_3` and so on to one that is taken.
#[derive(Default)]
pub struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    /// Starts with `columns` taken, and with the JSON fields that their dotted paths begin with.
    pub fn beside(columns: &[String]) -> Self {
        let roots = columns.iter().filter_map(|name| name.split('.').next());
        let taken = roots.chain(columns.iter().map(String::as_str));
        Self(taken.map(|name| (name.to_owned(), 1)).collect())
    }

    /// `name`, or the first free name after it.
    pub fn claim(&mut self, name: &str) -> String {
        let mut unique = name.to_owned();
        while let Some(copies) = self.0.get_mut(&unique) {
            *copies += 1;
            unique = format!("{unique}_{copies}");
        }
        self.0.insert(unique.clone(), 1);
        unique
    }
}
