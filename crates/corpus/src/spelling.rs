//! When two short names (labels, columns, sheets) are the same name.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

const TATWEEL: char = '\u{0640}';
const ALEF_MAKSURA: char = '\u{0649}';
const FARSI_YEH: char = '\u{06cc}';
const YEH: char = '\u{064a}';
const TEH_MARBUTA: char = '\u{0629}';
const HEH: char = '\u{0647}';
const MINUS: char = '\u{2212}';
const EN_DASH: char = '\u{2013}';
const ARABIC_DECIMAL_POINT: char = '\u{066b}';

/// Zero-width and direction marks, which come along when text is pasted.
fn is_invisible(c: char) -> bool {
    matches!(c, '\0' | '\u{061c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// `text` without spaces and invisible marks at its ends.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// `name` without differences of case, width, spacing, digits, hamza and vowel marks.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for c in trim(name).nfkd().flat_map(char::to_lowercase) {
        match c {
            TATWEEL | '\u{064b}'..='\u{065f}' => {}
            ALEF_MAKSURA | FARSI_YEH => folded.push(YEH),
            TEH_MARBUTA => folded.push(HEH),
            MINUS | EN_DASH => folded.push('-'),
            ARABIC_DECIMAL_POINT => folded.push('.'),
            // Both sets of Arabic-Indic digits start at a multiple of 16.
            '\u{0660}'..='\u{0669}' | '\u{06f0}'..='\u{06f9}' => {
                folded.extend(char::from_digit(u32::from(c) % 16, 10));
            }
            _ if is_invisible(c) => {}
            _ if c.is_whitespace() && folded.ends_with(' ') => {}
            _ if c.is_whitespace() => folded.push(' '),
            _ => folded.push(c),
        }
    }
    folded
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
        let wanted = key(wanted);
        names
            .iter()
            .position(|name| !wanted.is_empty() && key(name) == wanted)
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
        let roots = columns
            .iter()
            .filter_map(|name| Some(name.split_once('.')?.0.to_owned()));
        Self(
            roots
                .chain(columns.iter().cloned())
                .map(|name| (name, 1))
                .collect(),
        )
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
