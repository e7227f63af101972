//! Where each of many items ends in the one allocation that holds them all.

use std::ops::Range;

/// Rising offsets, in four bytes each however large they get.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ends {
    low_bits: Vec<u32>,
    /// For each multiple of 2³², the first item that ends at or past it.
    wraps: Vec<usize>,
}

impl Ends {
    /// Adds an item that ends at `end`, which is not before the last one's.
    #[inline]
    pub fn push(&mut self, end: usize) {
        while (self.wraps.len() as u64) < end as u64 >> 32 {
            self.wraps.push(self.len());
        }
        self.low_bits.push(end as u32);
    }

    /// The range of the item at `index`; empty past the end.
    #[inline]
    pub fn span(&self, index: usize) -> Range<usize> {
        if index >= self.len() {
            return 0..0;
        }
        if !self.wraps.is_empty() {
            return self.wrapped_span(index);
        }
        let end = |index: usize| self.low_bits[index] as usize;
        index.checked_sub(1).map_or(0, end)..end(index)
    }

    #[cold]
    fn wrapped_span(&self, index: usize) -> Range<usize> {
        let wraps = |index| self.wraps.partition_point(|&first| first <= index) as u64;
        let end = |index| (wraps(index) << 32 | u64::from(self.low_bits[index])) as usize;
        index.checked_sub(1).map_or(0, end)..end(index)
    }

    /// Keeps the first `len` items.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.low_bits.truncate(len);
        self.wraps.retain(|&first| first < len);
    }

    /// How many items there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.low_bits.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.low_bits.is_empty()
    }
}

impl FromIterator<usize> for Ends {
    fn from_iter<I: IntoIterator<Item = usize>>(ends: I) -> Self {
        let mut all = Self::default();
        ends.into_iter().for_each(|end| all.push(end));
        all
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn offsets_past_four_gigabytes_are_kept() {
        let offsets = [0, 0, 7, 1 << 32, (1 << 32) + 1, (3 << 32) + 5, 4 << 32];
        let mut ends = Ends::from_iter(offsets[1..].iter().copied());
        for (index, pair) in offsets.windows(2).enumerate() {
            assert_eq!(ends.span(index), pair[0]..pair[1]);
        }
        ends.truncate(2);
        ends.push(9);
        assert_eq!([ends.span(2), ends.span(3)], [7..9, 0..0]);
    }
}
