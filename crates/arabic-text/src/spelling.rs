//! When two short names, such as labels or headings, are the same name.

use std::sync::LazyLock;

use crate::chars::is_direction_mark;
use crate::{Normalizer, NormalizerConfig, Stretch};

/// Zero-width and direction marks, which come along when text is pasted.
pub fn is_invisible(c: char) -> bool {
    is_direction_mark(c) || matches!(c, '\0' | '\u{feff}')
}

/// `text` without spaces and invisible marks at its ends.
#[inline]
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// Whether `text` has only spaces and invisible marks.
#[inline]
pub fn is_blank(text: &str) -> bool {
    trim(text).is_empty()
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
