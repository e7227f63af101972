//! The forms of a word with its clitics and endings removed. Saved models score by these rules.

pub(super) const ARTICLE: &str = "ال";
const CONJUNCTIONS: [char; 2] = ['و', 'ف'];
const PREPOSITIONS: [char; 2] = ['ب', 'ل'];
const SHORT_ENDINGS: [char; 6] = ['ه', 'ا', 'ي', 'ك', 'ت', 'و'];
const LONG_ENDINGS: [[char; 2]; 9] = [
    ['ا', 'ت'],
    ['ي', 'ن'],
    ['و', 'ن'],
    ['ك', 'م'],
    ['ه', 'ا'],
    ['ه', 'م'],
    ['ن', 'ا'],
    ['ن', 'ي'],
    ['و', 'ا'],
];
const JOINED_NEGATORS: [&str; 4] = ["ما", "لا", "مو", "مش"];
/// Negates only with the ending.
const SHORT_NEGATOR: char = 'م';
const NEGATION_ENDING: char = 'ش';

/// The bytes of an Arabic letter.
const LETTER: usize = 2;

/// Shorter remainders match by accident.
fn has_three_letters(stem: &&str) -> bool {
    stem.len() >= 3 * LETTER
}

fn without_article_or_preposition(word: &str) -> Option<&str> {
    let after_article = (word.strip_prefix(ARTICLE))
        .or_else(|| word.strip_prefix("بال"))
        .or_else(|| word.strip_prefix("كال"))
        .or_else(|| word.strip_prefix("لل"));
    match after_article {
        Some(stem) => (stem.len() >= 2 * LETTER).then_some(stem),
        None => word.strip_prefix(PREPOSITIONS).filter(has_three_letters),
    }
}

/// The word, then its forms without proclitics.
#[inline]
pub(super) fn without_proclitics(word: &str) -> [Option<&str>; 4] {
    let joined = word.strip_prefix(CONJUNCTIONS).filter(has_three_letters);
    let bare = joined.and_then(without_article_or_preposition);
    [
        Some(word),
        without_article_or_preposition(word),
        joined,
        bare,
    ]
}

/// The word's forms without an ending, the longer first.
#[inline]
pub(super) fn without_ending(word: &str) -> impl Iterator<Item = &str> {
    let mut letters = word.chars();
    let last = letters.next_back().unwrap_or_default();
    let less_one = SHORT_ENDINGS.contains(&last).then_some(letters.as_str());
    let before = letters.next_back().unwrap_or_default();
    let less_two = LONG_ENDINGS
        .contains(&[before, last])
        .then_some(letters.as_str());
    less_one
        .into_iter()
        .chain(less_two)
        .filter(has_three_letters)
}

fn after_negator(word: &str) -> Option<&str> {
    let word = word.strip_prefix(CONJUNCTIONS).unwrap_or(word);
    JOINED_NEGATORS
        .into_iter()
        .find_map(|negator| word.strip_prefix(negator))
}

/// The forms of a word that holds its own negation: a negator typed without its space, or ما…ش,
/// whose first half may be a word of its own.
pub(super) fn without_negation(word: &str) -> Option<impl Iterator<Item = &str>> {
    let opened = word.strip_suffix(NEGATION_ENDING);
    let inside = [
        after_negator(word),
        opened.and_then(after_negator),
        opened.and_then(|opened| opened.strip_prefix(SHORT_NEGATOR)),
        opened,
    ];
    inside[0].or(opened)?;
    let forms = inside.into_iter().flatten().filter(has_three_letters);
    Some(forms.flat_map(|form| [form].into_iter().chain(without_ending(form))))
}
