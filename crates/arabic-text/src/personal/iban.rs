//! International bank account numbers.

use std::ops::RangeInclusive;

use super::numbers::{digit, is_dash, is_space};

const CHARACTERS: RangeInclusive<usize> = 15..=34;

/// The length of the IBAN that `text` starts with. A mistyped one is as personal as a right one,
/// so the check digits only tell where it ends, and settle doubtful cases.
pub(super) fn length(text: &str) -> Option<usize> {
    let is_separator = |c| is_space(c) || is_dash(c);
    let (country, rest) = text.split_at_checked(2)?;
    let first = rest.trim_start_matches(is_separator).chars().next();
    if !country.bytes().all(|byte| byte.is_ascii_alphabetic()) || first.and_then(digit).is_none() {
        return None;
    }
    let is_evident =
        country.bytes().all(|byte| byte.is_ascii_uppercase()) || !rest.starts_with(is_separator);
    let (mut read, mut end, mut longest) = (country.to_owned(), country.len(), None);
    while read.len() < *CHARACTERS.end() {
        let group = text[end..].trim_start_matches(is_separator);
        let (before, start) = (read.len(), text.len() - group.len());
        let plain = |c: char| digit(c).or(c.is_ascii_alphabetic().then_some(c));
        end = start;
        for (c, plain) in group
            .chars()
            .map_while(|c| Some((c, plain(c)?)))
            .take(*CHARACTERS.end())
        {
            read.push(plain);
            end += c.len_utf8();
        }
        let is_bank_code = before == 4 && read.len() == 8;
        if !is_bank_code && !read[before..].contains(|c: char| c.is_ascii_digit()) {
            break;
        }
        let digits = read.bytes().filter(u8::is_ascii_digit).count();
        if CHARACTERS.contains(&read.len()) && digits >= 12 {
            if is_valid(&read) {
                return Some(end);
            }
            longest = Some(end);
        }
    }
    longest.filter(|_| is_evident)
}

/// ISO 7064's check, modulo 97.
fn is_valid(iban: &str) -> bool {
    let values = iban[4..]
        .chars()
        .chain(iban[..4].chars())
        .filter_map(|c| c.to_digit(36));
    values.fold(0, |rest, value| {
        (rest * if value < 10 { 10 } else { 100 } + value) % 97
    }) == 1
}
