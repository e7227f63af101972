//! The fast path: one table look-up a letter for words in everyday Arabic letters.

use super::NormalizerConfig;
use crate::chars::{ALEF, HAMZA, HEH, LETTER_BYTES, SUKUN, block_index};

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
        let start = out.len();
        let mut length = 0;
        let mut last_four = 0u32;
        let mut has_double = false;
        for &[lead, trail] in text.as_bytes().as_chunks::<2>().0 {
            let letter = block_index(lead, trail).map_or(STOP, |index| self.0[index]);
            if letter > SKIP {
                has_double |= letter == last_four as u8;
                last_four = last_four << 8 | u32::from(letter);
                out.push(char::from_u32(0x600 | u32::from(letter)).unwrap_or(ALEF));
            } else if letter == STOP {
                break;
            }
            length += LETTER_BYTES;
        }
        let ends_in_haha = last_four.to_be_bytes() == [HEH, ALEF, HEH, ALEF].map(|c| c as u8);
        (
            length,
            ends_in_haha || (has_double && is_stretched(&out[start..])),
        )
    }
}

/// Whether a word of basic letters has two alefs, or three of any letter, in a row.
fn is_stretched(word: &str) -> bool {
    let letters = word.as_bytes().as_chunks::<LETTER_BYTES>().0;
    let alef = ALEF
        .encode_utf8(&mut [0; 4])
        .as_bytes()
        .first_chunk()
        .copied();
    letters
        .chunk_by(|a, b| a == b)
        .any(|run| run.len() > 2 - usize::from(Some(run[0]) == alef))
}
