//! The numbers of phones, cards and accounts, told apart from prices, dates and times.

use std::ops::Range;

use super::{Kind, Piece};
use crate::chars::is_direction_mark;

/// The calling codes of the Arab states.
const COUNTRY_CODES: [&str; 21] = [
    "20", "212", "213", "216", "218", "222", "249", "252", "253", "961", "962", "963", "964",
    "965", "966", "967", "968", "970", "971", "973", "974",
];
/// Words and signs that make the number beside them an amount.
const AMOUNT_WORDS: &str = "ريال ريالا ريالات ر.س رس جنيه جنية جنيها دينار دينارا درهم درهما ليره ليرة دولار دولارا يورو \
    شيكل دج الف ألف مليون مليار مبلغ بمبلغ المبلغ سعر بسعر السعر نسمه نسمة sar sr aed egp sdg usd eur iqd dzd $ € £ % ٪";
const MAX_DIGITS: usize = 15;
/// A number of this many digits that is no phone's is a card's or an account's.
const LONG_DIGITS: usize = 13;

/// Consecutive digits.
struct Group {
    span: Range<usize>,
    /// Its place in the string of all the digits.
    digits: Range<usize>,
}

pub(super) fn digit(c: char) -> Option<char> {
    match c {
        '0'..='9' => Some(c),
        // Arabic-Indic, Persian and full-width digits all start at a multiple of 16.
        '\u{660}'..='\u{669}' | '\u{6f0}'..='\u{6f9}' | '\u{ff10}'..='\u{ff19}' => {
            char::from_digit(u32::from(c) % 16, 10)
        }
        _ => None,
    }
}

pub(super) fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{202f}') || is_direction_mark(c)
}

pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{640}')
}

/// The digits of a text, in groups.
struct Numbers<'a> {
    text: &'a str,
    /// In ASCII.
    digits: String,
    groups: Vec<Group>,
}

/// Adds each such number in `text` to `found`.
pub(super) fn find(text: &str, found: &mut Vec<Piece>) {
    let is_digit = |pair: &[u8]| {
        matches!(
            pair,
            [_, b'0'..=b'9'] | [0xd9, 0xa0..=0xa9] | [0xdb, 0xb0..=0xb9] | [0xbc, 0x90..=0x99]
        )
    };
    if text
        .as_bytes()
        .windows(2)
        .filter(|pair| is_digit(pair))
        .count()
        < 7
    {
        return;
    }
    let numbers = Numbers::new(text);
    let mut first = 0;
    while first < numbers.groups.len() {
        if numbers.is_date(first) {
            first += 3;
        } else if let Some((last, kind)) = numbers.personal_from(first) {
            let span = numbers.with_signs(first, last);
            found.push(Piece { span, kind });
            first = last + 1;
        } else {
            first += 1;
        }
    }
}

impl<'a> Numbers<'a> {
    fn new(text: &'a str) -> Self {
        let (mut digits, mut groups) = (String::new(), Vec::<Group>::new());
        for (start, c) in text.char_indices() {
            let Some(ascii) = digit(c) else { continue };
            digits.push(ascii);
            let end = start + c.len_utf8();
            match groups.last_mut() {
                Some(group) if group.span.end == start => {
                    (group.span.end, group.digits.end) = (end, digits.len())
                }
                _ => groups.push(Group {
                    span: start..end,
                    digits: digits.len() - 1..digits.len(),
                }),
            }
        }
        Self {
            text,
            digits,
            groups,
        }
    }

    fn digits(&self, first: usize, last: usize) -> &str {
        &self.digits[self.groups[first].digits.start..self.groups[last].digits.end]
    }

    /// The text between the group at `index` and the next.
    fn gap(&self, index: usize) -> Option<&str> {
        Some(&self.text[self.groups.get(index)?.span.end..self.groups.get(index + 1)?.span.start])
    }

    fn before(&self, index: usize) -> &str {
        &self.text[..self.groups[index].span.start]
    }

    fn after(&self, index: usize) -> &str {
        &self.text[self.groups[index].span.end..]
    }

    /// Whether a day, a month and a year, in any usual order, start at `first`.
    fn is_date(&self, first: usize) -> bool {
        let (Some(gap), Some(next_gap)) = (self.gap(first), self.gap(first + 1)) else {
            return false;
        };
        let is_separator = |gap: &str| matches!(gap.trim_matches(is_space), "" | "-" | "/" | ".");
        let [a, b, c] = [0, 1, 2].map(|offset| self.digits(first + offset, first + offset));
        // With a short year, only a time after it tells a date from the start of 05-12-34-56-78.
        let has_short_year =
            c.len() == 2 && self.gap(first + 2) != Some(gap) && gap != " " && is_date("2000", a, b);
        is_separator(gap)
            && is_separator(next_gap)
            && (is_date(a, b, c) || is_date(c, a, b) || has_short_year)
    }

    /// Whether the group at `index` belongs to a time, a decimal or a number with commas.
    fn is_part_of_figure(&self, index: usize) -> bool {
        let joins = |gap: Option<&str>| matches!(gap, Some(":" | "," | "٫" | "٬"));
        let is_short = |index: usize| self.groups[index].digits.len() <= 3;
        is_short(index) && joins(self.gap(index)) && is_short(index + 1)
    }

    /// The last group of the number that starts at `first`, if one does, and its kind.
    fn personal_from(&self, first: usize) -> Option<(usize, Kind)> {
        let phone = || Some((self.phone_from(first)?, Kind::Phone));
        let Some(last) = self.long_from(first) else {
            return phone();
        };
        let digits = self.digits(first, last);
        let is_card = digits.len() <= 19
            && digits.starts_with(['2', '3', '4', '5', '6', '9'])
            && (passes_luhn(digits) || (digits.len() == 16 && last == first + 3));
        let long = (last, if is_card { Kind::Card } else { Kind::Account });
        Some(phone().filter(|&(end, _)| end >= last).unwrap_or(long))
    }

    /// The last group of the long number that starts at `first`: unbroken, joined by dashes, or
    /// spaced as on a card.
    fn long_from(&self, first: usize) -> Option<usize> {
        let length = |index: usize| self.groups[index].digits.len();
        let continues = |&index: &usize| {
            let gap = self
                .gap(index)
                .filter(|gap| gap.chars().count() <= 3 && !self.precedes_amount_word(index + 1));
            gap.is_some_and(|gap| match gap.trim_matches(is_space) {
                "" => {
                    length(first) == 4 && (4..=6).contains(&length(index)) && length(index + 1) <= 6
                }
                mark => mark.chars().all(is_dash) && length(index) < 9,
            })
        };
        let last = first + (first..first + 8).take_while(continues).count();
        let parts = || (first..=last).map(|index| self.digits(index, index));
        let is_list = last > first && parts().all(|part| is_year(part) || part.ends_with("00"));
        let is_fraction = first > 0
            && matches!(self.gap(first - 1), Some("." | "٫"))
            && self.digits(first - 1, first - 1) == "0";
        (self.digits(first, last).len() >= LONG_DIGITS && !is_list && !is_fraction).then_some(last)
    }

    /// The last group of the phone number that starts at `first`, if one does.
    fn phone_from(&self, first: usize) -> Option<usize> {
        let is_separator =
            |c| is_space(c) || is_dash(c) || matches!(c, '.' | '(' | ')' | '/' | '_');
        let mut best = None;
        for last in first..self.groups.len() {
            let length = self.groups[last].digits.len();
            if self.digits(first, last).len() > MAX_DIGITS || self.is_part_of_figure(last) {
                break;
            }
            if best.is_some() {
                // What follows a whole number may be a count, a price or a date.
                let is_count = length == 1 && self.groups[last - 1].digits.len() > 1;
                if is_count || self.is_date(last) || self.precedes_amount_word(last) {
                    break;
                }
            }
            if self.has_dialling_prefix(first, last) || self.is_bare_phone(first, last) {
                best = Some(last);
            }
            let continues = self
                .gap(last)
                .is_some_and(|gap| gap.chars().count() <= 4 && gap.chars().all(is_separator));
            if !continues || (best == Some(first) && length >= 10) {
                break;
            }
        }
        best
    }

    fn has_dialling_prefix(&self, first: usize, last: usize) -> bool {
        let digits = self.digits(first, last);
        let is_decimal = |gap| matches!(gap, Some("." | "٫" | ","));
        // Ten digits after a point are more often an item of a numbered list than decimals.
        let is_whole_part = |whole: &str| {
            whole == "0" || (whole.len() <= 3 && self.digits(first, first).len() < 10)
        };
        let is_fraction = (first > 0
            && is_decimal(self.gap(first - 1))
            && is_whole_part(self.digits(first - 1, first - 1)))
            || (self.digits(first, first) == "0"
                && last == first + 1
                && is_decimal(self.gap(first)));
        let has_plus = self
            .before(first)
            .trim_end_matches(|c| is_space(c) || c == '(')
            .ends_with('+');
        let has_code = COUNTRY_CODES.iter().any(|code| {
            digits.starts_with(code) && (first == last || self.digits(first, first) == *code)
        });
        match digits.as_bytes() {
            _ if is_fraction => false,
            [b'0', b'0', b'1'..=b'9', ..] => (12..=MAX_DIGITS).contains(&digits.len()),
            [b'0', b'1'..=b'9', ..] => (9..=11).contains(&digits.len()),
            [b'1'..=b'9', ..] if (10..=13).contains(&digits.len()) => {
                (has_plus || has_code) && !self.is_amount(first, last)
            }
            _ => false,
        }
    }

    /// A number with no prefix, as Gulf and Tunisian ones are written: `99887766`, `50 123 4567`.
    fn is_bare_phone(&self, first: usize, last: usize) -> bool {
        let digits = self.digits(first, last);
        let parts = || (first..=last).map(|index| self.digits(index, index));
        let has_shape = if first == last {
            let is_compact_date = digits.len() == 8
                && (is_date(&digits[..4], &digits[4..6], &digits[6..])
                    || is_date(&digits[4..], &digits[2..4], &digits[..2]));
            (8..=12).contains(&digits.len()) && !is_compact_date
        } else {
            let is_tight = |index| {
                self.gap(index).is_some_and(|gap| {
                    gap.chars().count() == 1 && gap.chars().all(|c| is_space(c) || is_dash(c))
                })
            };
            (8..=10).contains(&digits.len())
                && (first..last).all(is_tight)
                && parts().all(|part| (2..=4).contains(&part.len()))
                // Ranges and lists of prices or years.
                && !parts().all(|part| part.ends_with(['0', '5']) || part.ends_with("99"))
                && !parts().any(is_year)
        };
        let is_in_word = |c: char| c.is_ascii_alphabetic() || c == '/';
        let is_joined = |gap| matches!(gap, Some("." | "," | "٫" | "٬" | ":"));
        let touches_word =
            self.before(first).ends_with(is_in_word) || self.after(last).starts_with(is_in_word);
        let has_whole_part =
            first > 0 && is_joined(self.gap(first - 1)) && self.groups[first - 1].digits.len() <= 4;
        let has_decimals = is_joined(self.gap(last)) && self.groups[last + 1].digits.len() <= 3;
        let is_something_else =
            digits.starts_with("00") || touches_word || has_whole_part || has_decimals;
        has_shape && !is_something_else && !self.is_amount(first, last)
    }

    fn is_amount(&self, first: usize, last: usize) -> bool {
        let previous = self
            .before(first)
            .trim_end()
            .chars()
            .rev()
            .take(12)
            .take_while(|&c| is_in_amount_word(c));
        let previous: String = Vec::from_iter(previous).into_iter().rev().collect();
        self.digits(first, last).ends_with("00000")
            || self.precedes_amount_word(last)
            || is_amount_word(&previous)
    }

    fn precedes_amount_word(&self, index: usize) -> bool {
        let next = self
            .after(index)
            .trim_start()
            .chars()
            .take(12)
            .take_while(|&c| is_in_amount_word(c));
        is_amount_word(&String::from_iter(next))
    }

    /// The bytes of these groups, with a plus at either end and the bracket of an area code.
    fn with_signs(&self, first: usize, last: usize) -> Range<usize> {
        let (mut before, end) = (self.before(first), self.groups[last].span.end);
        if self.text[before.len()..end].contains(')') {
            before = before
                .trim_end_matches('+')
                .strip_suffix('(')
                .unwrap_or(before);
        }
        let start = before
            .trim_end_matches(is_space)
            .strip_suffix('+')
            .unwrap_or(before)
            .len();
        // In right-to-left text, people type the plus last so that it shows on the left.
        let has_last_plus = self
            .after(last)
            .strip_prefix('+')
            .is_some_and(|rest| rest.chars().next().and_then(digit).is_none());
        start..end + usize::from(has_last_plus)
    }
}

fn is_in_amount_word(c: char) -> bool {
    c.is_alphabetic() || matches!(c, '.' | '$' | '€' | '£' | '%' | '٪' | '﷼')
}

fn is_amount_word(word: &str) -> bool {
    let word = word.trim_matches('.').to_lowercase();
    AMOUNT_WORDS.split(' ').any(|known| known == word)
}

fn passes_luhn(digits: &str) -> bool {
    let weighted = digits.bytes().rev().zip([1, 2].into_iter().cycle());
    let products = weighted.map(|(digit, weight)| u32::from(digit - b'0') * weight);
    products
        .map(|product| product / 10 + product % 10)
        .sum::<u32>()
        % 10
        == 0
}

/// Gregorian or Hijri.
fn is_year(digits: &str) -> bool {
    digits.len() == 4 && matches!(digits.parse(), Ok(1350..=1499 | 1900..=2099))
}

/// Whether these are a year and, in either order, a month and a day.
fn is_date(year: &str, a: &str, b: &str) -> bool {
    let small = |digits: &str| digits.parse::<u8>().ok().filter(|_| digits.len() <= 2);
    is_year(year)
        && matches!(
            small(a).zip(small(b)),
            Some((1..=12, 1..=31) | (1..=31, 1..=12))
        )
}
