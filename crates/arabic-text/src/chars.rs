//! Named code points, and the part that each character plays in a text.

use std::sync::LazyLock;

use unicode_properties::{GeneralCategory, UnicodeEmoji, UnicodeGeneralCategory};

pub(crate) const HAMZA: char = '\u{621}';
pub(crate) const ALEF_MADDA: char = '\u{622}';
pub(crate) const ALEF_HAMZA_ABOVE: char = '\u{623}';
pub(crate) const WAW_HAMZA: char = '\u{624}';
pub(crate) const ALEF_HAMZA_BELOW: char = '\u{625}';
pub(crate) const YEH_HAMZA: char = '\u{626}';
pub(crate) const ALEF: char = '\u{627}';
pub(crate) const TEH_MARBUTA: char = '\u{629}';
pub(crate) const KHAH: char = '\u{62E}';
pub(crate) const SHEEN: char = '\u{634}';
pub(crate) const TATWEEL: char = '\u{640}';
pub(crate) const FEH: char = '\u{641}';
pub(crate) const LAM: char = '\u{644}';
pub(crate) const MEEM: char = '\u{645}';
pub(crate) const HEH: char = '\u{647}';
pub(crate) const WAW: char = '\u{648}';
pub(crate) const ALEF_MAKSURA: char = '\u{649}';
pub(crate) const YEH: char = '\u{64A}';
pub(crate) const SUKUN: char = '\u{652}';
pub(crate) const BASMALA: char = '\u{FDFD}';
pub(crate) const ZERO_WIDTH_JOINER: char = '\u{200D}';
pub(crate) const KEYCAP: char = '\u{20E3}';
pub(crate) const EMOJI_STYLE: char = '\u{FE0F}';

/// What laughter of any length becomes.
pub(crate) const LAUGH: &str = "ههه";
pub(crate) const SNICKER: &str = "خخخ";

/// Bytes that a letter of the basic Arabic block takes in UTF-8.
pub(crate) const LETTER_BYTES: usize = 2;

/// The offset from U+0600 of the character with these UTF-8 bytes, if it is below U+0680.
#[inline]
pub(crate) fn block_index(lead: u8, trail: u8) -> Option<usize> {
    (lead & 0xFE == 0xD8).then_some(usize::from((lead & 1) << 6 | trail & 0x3F))
}

/// The part that a character plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// Separates tokens: white space, controls and blanks such as the zero-width space.
    Space,
    Arabic,
    /// A letter of any other script.
    Letter,
    Digit,
    /// A vowel sign, accent or Quranic annotation.
    Mark,
    Tatweel,
    /// Invisible: direction marks, joiners, variation selectors, skin tones.
    Format,
    /// One character that spells whole words, such as ﷺ.
    Phrase,
    Emoji,
    /// Punctuation and symbols.
    Other,
}

impl Class {
    /// Whether the character continues a word without being able to start one.
    pub(crate) fn is_attached(self) -> bool {
        matches!(self, Self::Mark | Self::Tatweel | Self::Format)
    }

    pub(crate) fn is_alphanumeric(self) -> bool {
        matches!(self, Self::Arabic | Self::Letter | Self::Digit)
    }
}

/// The classes of all one- and two-byte characters, which cover Latin and basic Arabic.
static SHORT_CLASSES: LazyLock<[Class; 0x800]> = LazyLock::new(|| {
    std::array::from_fn(|code| char::from_u32(code as u32).map_or(Class::Other, classify))
});

#[inline]
pub(crate) fn class(c: char) -> Class {
    match SHORT_CLASSES.get(c as usize) {
        Some(&class) => class,
        None => classify(c),
    }
}

/// The class of the first character of `text`; the end of a text counts as a space.
#[inline]
pub(crate) fn first_class(text: &str) -> Class {
    text.chars().next().map_or(Class::Space, class)
}

fn classify(c: char) -> Class {
    match c {
        '\u{1F3FB}'..='\u{1F3FF}' | '\u{FE00}'..='\u{FE0F}' => Class::Format,
        // Whole blocks, so that ♡ counts, and so do emoji newer than our Unicode tables.
        '\u{2600}'..='\u{2767}' | '\u{1F300}'..='\u{1F6FF}' | '\u{1F900}'..='\u{1FAFF}' => {
            Class::Emoji
        }
        // The commonest of the rest, to save searching the Unicode tables.
        '\u{200C}'..='\u{200F}' => Class::Format,
        '\u{2010}'..='\u{2027}' => Class::Other,
        '\u{FE80}'..='\u{FEFC}' => Class::Arabic,
        '\u{1F1E6}'..='\u{1F1FF}' => Class::Emoji,
        TATWEEL => Class::Tatweel,
        // The zero-width space, and the Braille and Hangul blanks that people use as spaces.
        '\u{200B}' | '\u{2800}' | '\u{3164}' | '\u{FFA0}' => Class::Space,
        '\u{FDFA}'..=BASMALA => Class::Phrase,
        // Unicode calls the small waw and yeh, and the isolated forms of vowel signs, letters.
        '\u{6E5}' | '\u{6E6}' | '\u{8C9}' => Class::Mark,
        '\u{FC5E}'..='\u{FC63}' | '\u{FCF2}'..='\u{FCF4}' | '\u{FE70}'..='\u{FE7F}' => Class::Mark,
        '#' | '*' | '©' | '®' | '™' => Class::Other,
        _ if c.is_whitespace() || c.is_control() => Class::Space,
        _ => match c.general_category() {
            GeneralCategory::Format => Class::Format,
            GeneralCategory::NonspacingMark
            | GeneralCategory::SpacingMark
            | GeneralCategory::EnclosingMark => Class::Mark,
            _ if c.is_numeric() => Class::Digit,
            _ if c.is_emoji_char() => Class::Emoji,
            _ if !c.is_alphabetic() => Class::Other,
            _ if in_arabic_block(c) => Class::Arabic,
            _ => Class::Letter,
        },
    }
}

fn in_arabic_block(c: char) -> bool {
    matches!(c,
        '\u{600}'..='\u{6FF}'
        | '\u{750}'..='\u{77F}'
        | '\u{870}'..='\u{8FF}'
        | '\u{FB50}'..='\u{FDFF}'
        | '\u{FE70}'..='\u{FEFF}'
        | '\u{1EE00}'..='\u{1EEFF}')
}

/// Whether `c` is a letter of the Arabic script, in any of its forms.
///
/// Persian letters, shaped forms and word ligatures count. Vowel marks, tatweel, digits and
/// punctuation do not.
pub fn is_arabic_letter(c: char) -> bool {
    matches!(class(c), Class::Arabic | Class::Phrase)
}

/// Direction marks and zero-width characters.
pub(crate) fn is_direction_mark(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
