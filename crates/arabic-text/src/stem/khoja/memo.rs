//! The readings of recent words, since a few thousand words make up most of any text.

use std::sync::{Arc, Weak};

use super::{IMPOSSIBLE, Tables};

const SLOT_BITS: u32 = 13;
/// A buffer that meets fewer words would not repay the table's allocation.
const WORDS_BEFORE_USE: usize = 1_000;

/// It changes no result: a slot holds all of a word's letters, and serves one stemmer only.
#[derive(Clone, Default)]
pub(super) struct Memo {
    owner: Weak<Tables>,
    words_met: usize,
    slots: Vec<(u64, u32)>,
}

fn slot(letters: u64) -> usize {
    (letters.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS)) as usize
}

impl Memo {
    #[inline]
    pub(super) fn serve(&mut self, tables: &Arc<Tables>) {
        if self.owner.as_ptr() != Arc::as_ptr(tables) {
            (self.owner, self.words_met) = (Arc::downgrade(tables), 0);
            self.slots.clear();
        } else if self.slots.is_empty() && self.words_met >= WORDS_BEFORE_USE {
            self.slots.resize(1 << SLOT_BITS, (0, IMPOSSIBLE));
        }
    }

    #[inline]
    pub(super) fn get(&self, letters: u64) -> Option<u32> {
        let &(held, reading) = self.slots.get(slot(letters))?;
        (held == letters).then_some(reading)
    }

    #[inline]
    pub(super) fn insert(&mut self, letters: u64, reading: u32) {
        match self.slots.get_mut(slot(letters)) {
            Some(slot) => *slot = (letters, reading),
            None => self.words_met += 1,
        }
    }
}
