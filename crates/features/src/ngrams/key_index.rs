//! Finding keys in their own sorted list.
//!
//! Prediction waits on memory, not arithmetic. Keys are hashes, so a key's value says nearly where
//! it is: beside a hash table this takes a third of the room, and has no branch to mispredict.

use super::ABSENT;

/// How many keys are compared at once. A bucket holds one on average, and more than this rarely.
const WINDOW: usize = 4;
/// The bits of a key below its n-gram size.
const SIZE_SHIFT: u32 = 60;

/// Spreads the keys of one n-gram size over as many buckets as there are keys.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    first_key: u64,
    /// Buckets for each unit of key, times 2⁶⁴.
    density: u64,
    buckets: [u32; 2],
}

impl Run {
    #[inline]
    fn bucket(self, key: u64) -> u32 {
        let [first, last] = self.buckets.map(u64::from);
        let offset = u128::from(key.wrapping_sub(self.first_key)) * u128::from(self.density);
        (first + (offset >> 64) as u64).min(last) as u32
    }
}

#[derive(Clone, Debug)]
pub(super) struct KeyIndex {
    keys: Vec<u64>,
    runs: [Run; 16],
    /// For each bucket, the place of its first key, or else of the next key.
    starts: Vec<u32>,
}

impl KeyIndex {
    /// `keys` must rise.
    pub(super) fn new(keys: Vec<u64>) -> Self {
        let (mut runs, mut starts) = ([Run::default(); 16], vec![0; keys.len() + 1]);
        let mut first = 0;
        for sized in keys.chunk_by(|a, b| a >> SIZE_SHIFT == b >> SIZE_SHIFT) {
            let (count, span) = (sized.len() as u32, sized[sized.len() - 1] - sized[0]);
            let run = Run {
                first_key: sized[0],
                density: ((u128::from(count) << 64) / (u128::from(span) + 2)) as u64,
                buckets: [first, first + count - 1],
            };
            sized
                .iter()
                .for_each(|&key| starts[run.bucket(key) as usize + 1] += 1);
            runs[(sized[0] >> SIZE_SHIFT) as usize] = run;
            first += count;
        }
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        Self { keys, runs, starts }
    }

    pub(super) fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// Replaces `places` with the place of each of `sought`, or [`ABSENT`].
    pub(super) fn find_all(&self, sought: &[u64], places: &mut Vec<u32>) {
        // A loop for each array, so that its cache misses overlap.
        places.clear();
        places.extend(sought.iter().map(|&key| self.start(key)));
        for (place, &key) in places.iter_mut().zip(sought) {
            *place = self.find_from(*place as usize, key);
        }
    }

    #[inline]
    pub(super) fn start(&self, key: u64) -> u32 {
        self.starts[self.runs[(key >> SIZE_SHIFT) as usize].bucket(key) as usize]
    }

    #[inline]
    pub(super) fn find_from(&self, start: usize, key: u64) -> u32 {
        let rest = &self.keys[start..];
        let lower = match rest.first_chunk::<WINDOW>() {
            Some(window) if key <= window[WINDOW - 1] => {
                window.iter().filter(|&&k| k < key).count()
            }
            _ => Self::gallop(rest, key),
        };
        std::hint::select_unpredictable(
            rest.get(lower) == Some(&key),
            (start + lower) as u32,
            ABSENT,
        )
    }

    /// How many of `keys` are below `key`, in time that grows with the logarithm of that.
    #[cold]
    fn gallop(keys: &[u64], key: u64) -> usize {
        let mut end = 2 * WINDOW;
        while keys.get(end).is_some_and(|&further| further < key) {
            end *= 2;
        }
        keys[..end.min(keys.len())].partition_point(|&lower| lower < key)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_key() -> impl Strategy<Value = u64> {
        prop_oneof![
            any::<u64>(),
            0..40u64,
            (0..40u64).prop_map(|near| u64::MAX - near),
            0..1u64 << 61
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn it_agrees_with_binary_search(
            keys in prop::collection::btree_set(any_key(), 0..200),
            others in prop::collection::vec(any_key(), 100),
        ) {
            let (keys, mut places) = (Vec::from_iter(keys), Vec::new());
            let sought = [keys.clone(), others].concat();
            KeyIndex::new(keys.clone()).find_all(&sought, &mut places);
            let expected = sought.iter().map(|key| keys.binary_search(key).map_or(ABSENT, |at| at as u32));
            prop_assert_eq!(places, Vec::from_iter(expected));
        }
    }
}
