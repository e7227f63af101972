//! Emoji clusters.

use crate::chars::{Class, EMOJI_STYLE, KEYCAP, ZERO_WIDTH_JOINER, class, first_class};

fn is_flag_letter(c: char) -> bool {
    matches!(c, '\u{1F1E6}'..='\u{1F1FF}')
}

/// Variation selectors and skin tones.
fn is_style(c: char) -> bool {
    matches!(c, '\u{FE0E}' | EMOJI_STYLE | '\u{1F3FB}'..='\u{1F3FF}')
}

/// The invisible letters that spell a region after 🏴.
fn is_tag(c: char) -> bool {
    matches!(c, '\u{E0020}'..='\u{E007F}')
}

/// The length of the emoji cluster that `text` starts with.
#[inline]
pub(crate) fn length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let mut rest = &text[first.len_utf8()..];
    if matches!(first, '0'..='9' | '#' | '*') {
        rest = rest
            .strip_prefix(EMOJI_STYLE)
            .unwrap_or(rest)
            .strip_prefix(KEYCAP)?;
    } else if class(first) != Class::Emoji {
        return None;
    } else if is_flag_letter(first) {
        rest = rest.strip_prefix(is_flag_letter).unwrap_or(rest);
    } else {
        loop {
            rest = rest.trim_start_matches(|c| is_style(c) || is_tag(c));
            match rest.strip_prefix(ZERO_WIDTH_JOINER) {
                Some(joined) if first_class(joined) == Class::Emoji => {
                    rest = &joined[joined.ceil_char_boundary(1)..];
                }
                _ => break,
            }
        }
    }
    Some(text.len() - rest.len())
}

/// Appends `cluster` without style or gender, so that all its variants are one token.
pub(crate) fn push_plain(cluster: &str, out: &mut String) {
    for (index, part) in cluster.split(ZERO_WIDTH_JOINER).enumerate() {
        if index > 0 {
            if part.starts_with(['♀', '♂']) {
                continue;
            }
            out.push(ZERO_WIDTH_JOINER);
        }
        out.extend(part.chars().filter(|&c| !is_style(c)));
    }
}
