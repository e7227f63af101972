//! Numbers in words, and users' text made fit to show.

use mashair_corpus::printable;
use mashair_eval::Interval;

use crate::language::Language;

/// What stands for a figure that is undefined.
pub(crate) const MISSING: &str = "-";
/// Unicode's own marks for text to isolate, which [`one_line`] takes out.
const NAME_START: char = '\u{2068}';
const NAME_END: char = '\u{2069}';

/// `12,345`.
pub(crate) fn count(number: usize) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `87.5%`.
pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// `85.1 to 89.6`.
pub(crate) fn range(interval: Interval) -> String {
    Language::English.range(interval, 1)
}

/// `part / whole`, if there is a whole.
pub(crate) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The start of `text` that has at most `most` characters.
pub(crate) fn start(text: &str, most: usize) -> &str {
    text.char_indices()
        .nth(most)
        .map_or(text, |(end, _)| &text[..end])
}

/// `text` on one line, without anything that could drive a terminal or reorder its neighbours.
pub(crate) fn one_line(text: &str) -> String {
    let is_embedding = |c: &char| matches!(c, '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}');
    let flat: String = text
        .chars()
        .filter(|c| !is_embedding(c))
        .map(|c| if c.is_whitespace() { ' ' } else { c })
        .collect();
    printable(&flat).into_owned()
}

/// A name, marked so that a page sets it apart from the sentence that it is put in.
pub(crate) fn named(name: &str) -> String {
    format!("{NAME_START}{}{NAME_END}", one_line(name))
}

/// The parts of `sentence`, each with the [`named`] part after it, which may be empty.
pub(crate) fn parts(sentence: &str) -> impl Iterator<Item = (&str, &str)> {
    sentence
        .split(NAME_END)
        .map(|part| part.split_once(NAME_START).unwrap_or((part, "")))
}

/// Whether `c` is of Arabic or another script that runs from right to left.
pub(crate) fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{200f}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// `rtl` or `ltr`, by most of the words. A browser's own guess goes by the first letter, which in
/// an Arabic tweet is often a handle's.
pub(crate) fn direction(text: &str) -> &'static str {
    let (mut right_to_left, mut left_to_right) = (0, 0);
    for word in text.split_whitespace() {
        if word.chars().any(is_right_to_left) {
            right_to_left += 1;
        } else if word.starts_with(char::is_alphabetic) && !word.contains("://") {
            left_to_right += 1;
        }
    }
    if right_to_left > 0 && right_to_left >= left_to_right {
        "rtl"
    } else {
        "ltr"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_have_commas() {
        let counts = [0, 999, 1_000, 1_234_567].map(count);
        assert_eq!(counts, ["0", "999", "1,000", "1,234,567"]);
    }

    #[test]
    fn handles_and_links_do_not_decide_the_direction() {
        assert_eq!(direction("@care @help https://a.example/b بطيء"), "rtl");
        assert_eq!(direction("the app is بطيء"), "ltr");
        assert_eq!(direction("42"), "ltr");
    }
}
