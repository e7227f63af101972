//! Many short lists of numbers in one allocation.

use mashair_core::Ends;
use rayon::prelude::*;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bags {
    /// Those past the last end belong to the bag being filled.
    pub items: Vec<u32>,
    ends: Ends,
}

impl Bags {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Empty past the end.
    #[inline]
    pub fn get(&self, index: usize) -> &[u32] {
        &self.items[self.ends.span(index)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn push(&mut self, items: impl IntoIterator<Item = u32>) {
        self.items.extend(items);
        self.end_bag();
    }

    pub fn end_bag(&mut self) {
        self.ends.push(self.items.len());
    }

    /// Appends the items of the `chosen` bags to `out`.
    #[inline]
    pub fn pour(&self, chosen: &[u32], out: &mut Vec<u32>) {
        for &index in chosen {
            out.extend_from_slice(self.get(index as usize));
        }
    }

    /// How many items [`Self::pour`] would give.
    pub fn size_of(&self, chosen: &[u32]) -> usize {
        let size = |&index: &u32| self.ends.span(index as usize).len();
        chosen.iter().map(size).sum()
    }

    pub fn sort_each(&mut self) {
        let mut rest = self.items.as_mut_slice();
        let lengths = (0..self.ends.len()).map(|index| self.ends.span(index).len());
        let bags: Vec<_> = lengths
            .filter_map(|length| rest.split_off_mut(..length))
            .collect();
        bags.into_par_iter().for_each(|bag| bag.sort_unstable());
    }
}
