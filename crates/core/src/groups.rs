//! Groups of rows that belong together, such as the copies of a text.

use std::hash::Hash;

use foldhash::HashMap;

/// Numbers values from 0 in order of first appearance, so that equal values share a number.
///
/// ```
/// assert_eq!(mashair_core::number(["b", "a", "b"]), [0, 1, 0]);
/// ```
pub fn number<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::default();
    let number = |value| {
        let next = numbers.len() as u32;
        *numbers.entry(value).or_insert(next)
    };
    values.into_iter().map(number).collect()
}
