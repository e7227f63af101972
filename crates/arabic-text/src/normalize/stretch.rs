//! Undoing stretched letters without harming real doubles or laughter.

use foldhash::HashSet;

use crate::chars::{
    ALEF, FEH, HEH, KHAH, LAM, LAUGH, LETTER_BYTES, SNICKER, WAW, is_arabic_letter,
};

/// All laughter becomes one of these three, however long it was.
const LATIN_LAUGH: &str = "haha";

/// What may stand before a lam that doubles with the next: the article's alef, or a conjunction.
const BEFORE_DOUBLE_LAM: [&str; 9] = ["", "و", "ف", "ا", "وا", "با", "فا", "كا", "يا"];
const BEFORE_DOUBLE_ALEF: [&str; 4] = ["ل", "م", "ول", "وم"];
const PREFIXES: [&str; 9] = ["", "و", "ف", "ب", "ل", "ال", "وال", "بال", "لل"];
const SUFFIXES: [&str; 11] = ["", "ه", "ة", "ا", "ي", "ك", "ين", "ون", "ات", "ها", "هم"];
/// No listed word with its affixes is longer. The bound keeps time linear in a word's length.
const LONGEST_DOUBLED_BYTES: usize = 40;

/// Each letter of `word` with the number of times that it repeats.
fn runs(word: &str) -> impl Iterator<Item = (char, usize)> {
    let mut chars = word.chars().peekable();
    std::iter::from_fn(move || {
        let c = chars.next()?;
        Some((c, 1 + std::iter::from_fn(|| chars.next_if_eq(&c)).count()))
    })
}

/// Appends `word` with every run cut to one letter.
pub(super) fn single(word: &str, out: &mut String) {
    out.extend(runs(word).map(|(c, _)| c));
}

/// Appends `word`, a run of letters of one script, with its stretching undone.
pub(super) fn collapse(word: &str, doubled: &HashSet<String>, out: &mut String) {
    if let Some(laugh) = laughter(word) {
        out.push_str(laugh);
    } else if !word.starts_with(is_arabic_letter) {
        // Doubles are too common in Latin scripts to guess at: "goood" must give "good".
        out.extend(runs(word).flat_map(|(c, count)| std::iter::repeat_n(c, count.min(2))));
    } else if let Some(rest) = after_laughter(word) {
        out.push_str(LAUGH);
        out.push(' ');
        collapse(rest, doubled, out);
    } else {
        let start = out.len();
        collapse_arabic(word, doubled, out);
        // What is left may be laughter that the stretching hid.
        if let Some(laugh) = laughter(&out[start..]) {
            out.replace_range(start.., laugh);
        }
    }
}

fn laughter(word: &str) -> Option<&'static str> {
    let only = |letters: &[char]| word.chars().all(|c| letters.contains(&c));
    if word.starts_with(HEH) && only(&[HEH, KHAH, ALEF, 'ع']) {
        (word.contains(LAUGH) || word.ends_with("هاها")).then_some(LAUGH)
    } else if word.starts_with(KHAH) && only(&[KHAH, HEH]) {
        word.contains(SNICKER).then_some(SNICKER)
    } else {
        (word.starts_with('h') && only(&['h', 'a']) && word.matches('h').count() >= 3)
            .then_some(LATIN_LAUGH)
    }
}

/// The word that follows laughter with no space between them.
fn after_laughter(word: &str) -> Option<&str> {
    let rest = word.trim_start_matches(HEH);
    (word.len() - rest.len() >= 4 * LETTER_BYTES && runs(rest).nth(2).is_some()).then_some(rest)
}

fn collapse_arabic(word: &str, doubled: &HashSet<String>, out: &mut String) {
    let start = out.len();
    // Where the first few stretched letters stand: one of them may be a real double.
    let mut stretched = [None; 4];
    let mut slots = stretched.iter_mut();
    for (c, count) in runs(word) {
        let real_double = count == 2 && (c != ALEF || alef_doubles(&out[start..], word));
        if real_double {
            out.push(c);
        } else if count > 1
            && let Some(slot) = slots.next()
        {
            *slot = Some((out.len(), c));
        }
        out.push(c);
    }
    for (at, c) in stretched.into_iter().flatten() {
        let lam_doubles = c == LAM && lam_doubles(&out[start..at], &out[at + LETTER_BYTES..]);
        out.insert(at, c);
        if lam_doubles || is_listed(&out[start..], doubled) {
            return;
        }
        out.remove(at);
    }
}

/// Whether two alefs after `before` are real: أأنت, or a particle joined to its word as in لاأنصح.
fn alef_doubles(before: &str, word: &str) -> bool {
    let after = word
        .strip_prefix(before)
        .and_then(|rest| rest.strip_prefix("اا"))
        .unwrap_or("");
    match before {
        // PDFs put an alef of their own before the ligature ﷲ.
        "" => !after.is_empty() && !after.starts_with(LAM),
        _ => BEFORE_DOUBLE_ALEF.contains(&before) && runs(after).nth(2).is_some(),
    }
}

/// Whether a stretched lam is two: the article and a lam (الله، الليل), or ل and the article (للبيع).
fn lam_doubles(before: &str, after: &str) -> bool {
    // A stretched لا, لم or لن must stay a negator.
    let is_particle = before.chars().all(|c| c == WAW || c == FEH)
        && !after.starts_with(HEH)
        && after.len() < 3 * LETTER_BYTES;
    BEFORE_DOUBLE_LAM.contains(&before) && !after.is_empty() && !is_particle
}

fn is_listed(word: &str, doubled: &HashSet<String>) -> bool {
    word.len() <= LONGEST_DOUBLED_BYTES
        && PREFIXES
            .iter()
            .filter_map(|prefix| word.strip_prefix(prefix))
            .any(|rest| {
                let mut stems = SUFFIXES
                    .iter()
                    .filter_map(|suffix| rest.strip_suffix(suffix));
                stems.any(|stem| doubled.contains(stem))
            })
}
