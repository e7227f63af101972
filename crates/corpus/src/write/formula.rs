//! Keeps text from becoming a spreadsheet formula, in a way that reading can undo.

use crate::row::Kind;

/// Whether a spreadsheet would evaluate `text`, once rid of any leading apostrophes. Counting
/// those in is what makes [`restore`] exact.
#[inline]
pub(crate) fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let start = bare.trim_start();
    let is_number = || {
        let digits = &start.trim_end()[1..];
        digits.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && digits.replace(',', ".").parse::<f64>().is_ok()
    };
    match start.chars().next() {
        Some('=' | '@' | '＝' | '＠' | '＋' | '－') => true,
        Some('+' | '-') => !is_number(),
        _ => false,
    }
}

/// `cell` without the apostrophe that guards it, if it has one.
#[inline]
pub(crate) fn restore(cell: &str) -> (&str, Kind) {
    let bare = cell.strip_prefix('\'').filter(|text| needs_guard(text));
    bare.map_or((cell, Kind::Unknown), |text| (text, Kind::Guarded))
}
