//! The ما…ش that Egyptian, Levantine and Maghrebi Arabic wrap around a negated word.

use std::ops::Range;

use crate::chars::{ALEF, LETTER_BYTES, MEEM, SHEEN, WAW};

/// Where the word lies inside the circumfix: عجبني in ماعجبنيش or ومعجبنيش.
/// `is_lookalike` is asked about the word without its conjunction.
pub(super) fn inside_circumfix(
    word: &str,
    is_lookalike: impl Fn(&str) -> bool,
) -> Option<Range<usize>> {
    let bare = word.strip_prefix(WAW).unwrap_or(word);
    let after_meem = bare.strip_suffix(SHEEN)?.strip_prefix(MEEM)?;
    let inside = after_meem.strip_prefix(ALEF).unwrap_or(after_meem);
    let end = word.len() - LETTER_BYTES;
    (inside.len() >= 3 * LETTER_BYTES && !is_lookalike(bare)).then(|| end - inside.len()..end)
}
