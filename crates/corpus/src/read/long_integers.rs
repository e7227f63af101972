//! The digits of a worksheet's long ids, which calamine hands over rounded to floats.

use std::io::{self, Read};

use foldhash::HashMap;
use memchr::memmem::Finder;

/// A float holds every whole number with fewer digits than this.
const LONG: usize = 16;

/// Digits by row and column (from 0) and by rounded value, which tells the sheets apart.
#[derive(Default)]
pub(super) struct LongIntegers(HashMap<((u32, u32), u64), Box<str>>);

impl LongIntegers {
    /// Reads a worksheet's XML to its end, noting each value that is a long whole number.
    pub(super) fn scan(&mut self, mut xml: impl Read) -> io::Result<()> {
        let mut block = Vec::new();
        let value_tag = Finder::new("<v>");
        // Blocks overlap, so that every cell is whole in one of them.
        while xml.by_ref().take(1 << 16).read_to_end(&mut block)? > 0 {
            for at in value_tag.find_iter(&block) {
                self.note(&block[at.saturating_sub(128)..at], &block[at + 3..]);
            }
            block.drain(..block.len().saturating_sub(256));
        }
        Ok(())
    }

    /// Takes `<c r="B12">` from the end of `before`, and the digits from the start of `after`.
    fn note(&mut self, before: &[u8], after: &[u8]) -> Option<()> {
        let length = after
            .iter()
            .take(40)
            .position(|&byte| byte == b'<')
            .filter(|&length| length >= LONG)?;
        let digits = std::str::from_utf8(&after[..length])
            .ok()
            .filter(|digits| digits.parse::<i128>().is_ok())?;
        let before = String::from_utf8_lossy(before);
        let reference = before.rsplit_once(" r=\"")?.1.split('"').next()?;
        let (letters, row) = reference.split_at(
            reference
                .find(|c: char| !c.is_ascii_uppercase())
                .filter(|&length| length <= 3)?,
        );
        let column = letters.bytes().fold(0, |column, letter| {
            column * 26 + u32::from(letter - b'A') + 1
        });
        let position = (
            row.parse::<u32>().ok()?.checked_sub(1)?,
            column.checked_sub(1)?,
        );
        self.0
            .entry((position, digits.parse::<f64>().ok()?.to_bits()))
            .or_insert_with(|| digits.into());
        Some(())
    }

    /// The digits that were rounded to `number` in the cell at `position`.
    pub(super) fn get(&self, position: (u32, u32), number: f64) -> Option<&str> {
        self.0.get(&(position, number.to_bits())).map(AsRef::as_ref)
    }
}
