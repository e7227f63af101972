//! A read-only table of stems whose look-ups take no branch.
//!
//! A word has several candidate stems, and whether each exists is unpredictable. With no branch
//! on that, the processor fetches them from memory together; a general hash map waits for each.

use std::hint::select_unpredictable;

use foldhash::HashMap;

use super::{Costs, IMPOSSIBLE};

const NO_STEM: Costs = [IMPOSSIBLE; 4];

/// A perfect hash: each small group of stems has a seed that sends them all to free slots.
pub(super) struct StemTable {
    seeds: Vec<u16>,
    /// A byte of each slot's key. These fit in the cache, and turn away most absent stems.
    tags: Vec<u8>,
    slots: Vec<(u64, Costs)>,
}

/// Scatters `key`, differently for each seed, over `0..len`.
#[inline(always)]
fn scatter(key: u64, seed: u16, len: usize) -> usize {
    let product = u128::from(key ^ u64::from(seed) << 48) * 0x9E37_79B9_7F4A_7C15;
    let mixed = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    ((u128::from(mixed) * len as u128) >> 64) as usize
}

#[inline(always)]
fn tag(key: u64) -> u8 {
    (key.wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 56) as u8
}

impl StemTable {
    pub(super) fn new(stems: HashMap<u64, Costs>) -> Self {
        let group_count = stems.len() / 2 + 1;
        let mut stems: Vec<_> = stems.into_iter().collect();
        stems.sort_by_cached_key(|&(key, _)| scatter(key, 0, group_count) as u32);
        let mut groups: Vec<_> = stems
            .chunk_by(|a, b| scatter(a.0, 0, group_count) == scatter(b.0, 0, group_count))
            .collect();
        // Large groups go first, while most slots are free.
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));

        let mut slot_count = stems.len() + stems.len() / 4 + 1;
        loop {
            if let Some(table) = Self::place(&groups, group_count, slot_count) {
                return table;
            }
            slot_count *= 2;
        }
    }

    fn place(groups: &[&[(u64, Costs)]], group_count: usize, slot_count: usize) -> Option<Self> {
        let mut table = Self {
            seeds: vec![0; group_count],
            tags: vec![0; slot_count],
            slots: vec![(0, NO_STEM); slot_count],
        };
        let mut taken = vec![false; slot_count];
        let mut chosen = Vec::new();
        for group in groups {
            let seed = (1..=u16::MAX).find(|&seed| {
                chosen.clear();
                group
                    .iter()
                    .map(|&(key, _)| scatter(key, seed, slot_count))
                    .all(|slot| {
                        let is_free = !taken[slot] && !chosen.contains(&slot);
                        chosen.push(slot);
                        is_free
                    })
            })?;
            table.seeds[scatter(group[0].0, 0, group_count)] = seed;
            for (&slot, &stem) in chosen.iter().zip(*group) {
                taken[slot] = true;
                table.tags[slot] = tag(stem.0);
                table.slots[slot] = stem;
            }
        }
        Some(table)
    }

    /// The costs of a stem, all impossible if there is no such stem.
    #[inline(always)]
    pub(super) fn get(&self, key: u64) -> &Costs {
        let seed = self.seeds[scatter(key, 0, self.seeds.len())];
        let slot = scatter(key, seed, self.tags.len());
        let (found, costs) =
            &self.slots[select_unpredictable(self.tags[slot] == tag(key), slot, 0)];
        select_unpredictable(*found == key, costs, &NO_STEM)
    }
}
