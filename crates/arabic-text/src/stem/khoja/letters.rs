//! Words as integers, five bits a letter, with all spellings of a letter made one.

use crate::chars::{
    ALEF, ALEF_HAMZA_ABOVE, ALEF_HAMZA_BELOW, ALEF_MADDA, ALEF_MAKSURA, HAMZA, HEH, SUKUN,
    TEH_MARBUTA, WAW_HAMZA, YEH, YEH_HAMZA,
};

pub(super) const LETTER_BITS: usize = 5;
pub(super) const CODES: usize = 1 << LETTER_BITS;
/// The longest word that has a root. It must fit in 64 bits.
const LONGEST: usize = 12;

const NOT_A_LETTER: u8 = 0;
const IGNORED: u8 = u8::MAX;

/// The code of a letter, from 1 to 31.
pub(super) const fn code(letter: char) -> u8 {
    match letter {
        HAMZA | WAW_HAMZA | YEH_HAMZA => 1,
        ALEF_MADDA | ALEF_HAMZA_ABOVE | ALEF_HAMZA_BELOW => code(ALEF),
        TEH_MARBUTA => code(HEH),
        ALEF_MAKSURA => code(YEH),
        ALEF..='غ' => (letter as u32 - ALEF as u32) as u8 + 2,
        'ف'..=YEH => (letter as u32 - 'ف' as u32) as u8 + 22,
        _ => NOT_A_LETTER,
    }
}

/// The codes of U+0600 to U+067F.
static BLOCK: [u8; 128] = {
    let mut table = [NOT_A_LETTER; 128];
    let mut index = 0;
    while index < table.len() {
        table[index] = match char::from_u32(0x600 + index as u32) {
            Some(crate::chars::TATWEEL | '\u{64B}'..=SUKUN) => IGNORED,
            Some(letter) => code(letter),
            None => NOT_A_LETTER,
        };
        index += 1;
    }
    table
};

/// Up to twelve letters, the last in the lowest bits. No code is zero, so the bits are a key.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Letters {
    pub bits: u64,
    pub len: usize,
}

impl Letters {
    /// `None` if `word` is too long or holds anything but Arabic letters, short vowels and tatweel.
    #[inline]
    pub(super) fn new(word: &str) -> Option<Self> {
        let (pairs, []) = word.as_bytes().as_chunks::<2>() else {
            return None;
        };
        let mut letters = Self::default();
        for &[lead, trail] in pairs {
            match BLOCK[crate::chars::block_index(lead, trail)?] {
                NOT_A_LETTER => return None,
                IGNORED => {}
                code => letters = letters.then(code),
            }
        }
        (letters.len <= LONGEST).then_some(letters)
    }

    /// These letters and one more.
    #[inline]
    pub(super) fn then(self, code: u8) -> Self {
        Self {
            bits: self.bits << LETTER_BITS | u64::from(code),
            len: self.len + 1,
        }
    }

    /// The code of the letter that has `index` letters after it.
    #[inline]
    pub(super) fn nth_back(self, index: usize) -> usize {
        (self.bits >> (index * LETTER_BITS)) as usize % CODES
    }

    /// The key of what is left without `prefix` letters at the start and `suffix` at the end.
    /// It is zero if the two overlap.
    #[inline]
    pub(super) fn between(self, prefix: usize, suffix: usize) -> u64 {
        (self.bits & ((1 << ((self.len - prefix) * LETTER_BITS)) - 1)) >> (suffix * LETTER_BITS)
    }
}
