//! The fast path: one table look-up a letter for words in everyday Arabic letters.

use super::NormalizerConfig;
use crate::chars::{ALEF, HAMZA, HEH, SUKUN, block_index};

/// The character needs the general path.
const STOP: u8 = 0;
/// The character is dropped.
const SKIP: u8 = 1;

/// For U+0600 to U+067F, the low byte of the letter that each becomes, or `STOP` or `SKIP`.
#[derive(Clone, Debug)]
pub(super) struct PlainLetters([u8; 128]);

impl PlainLetters {
    /// Records what the general path does to each letter and short vowel, so the two must agree.
    pub(super) fn new(config: &NormalizerConfig) -> Self {
        let mut table = [STOP; 128];
        let (mut folded, mut scratch) = (String::new(), String::new());
        for c in HAMZA..=SUKUN {
            folded.clear();
            config.fold(c.encode_utf8(&mut [0; 4]), &mut folded, &mut scratch);
            table[usize::from(c as u8)] = match folded.chars().next() {
                None => SKIP,
                Some(letter) if crate::is_arabic_letter(letter) => letter as u8,
                Some(_) => STOP,
            };
        }
        Self(table)
    }

    /// Appends the folded letters at the start of `text`. Returns the bytes read, and whether they
    /// may be stretched or be laughter.
    #[inline]
    pub(super) fn fold(&self, text: &str, out: &mut String) -> (usize, bool) {
        let mut length = 0;
        let mut recent = 0u32;
        let mut suspect = false;
        for &[lead, trail] in text.as_bytes().as_chunks::<2>().0 {
            let letter = block_index(lead, trail).map_or(STOP, |index| self.0[index]);
            if letter > SKIP {
                let (last, before_last) = (recent as u8, (recent >> 8) as u8);
                suspect |= (letter == last) & ((letter == before_last) | (letter == ALEF as u8));
                suspect |= (letter == before_last) & (letter == HEH as u8);
                recent = recent << 8 | u32::from(letter);
                out.push(char::from_u32(0x600 | u32::from(letter)).unwrap_or(ALEF));
            } else if letter == STOP {
                break;
            }
            length += 2;
        }
        (length, suspect)
    }
}
