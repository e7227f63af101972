//! Stratified random sampling.

use std::cmp::Reverse;

use fastrand::Rng;

/// The rows that [`draw`] leaves, in order.
pub fn drawn(
    mut groups: Vec<Vec<usize>>,
    in_all: Option<usize>,
    of_each: Option<usize>,
    seed: u64,
) -> Vec<usize> {
    draw(groups.iter_mut().collect(), in_all, of_each, seed);
    let mut rows = groups.concat();
    rows.sort_unstable();
    rows
}

/// Leaves a simple random sample of each group's rows: at most `of_each`, and `in_all` in proportion.
pub fn draw(
    groups: Vec<&mut Vec<usize>>,
    in_all: Option<usize>,
    of_each: Option<usize>,
    seed: u64,
) {
    let cap = of_each.unwrap_or(usize::MAX);
    let mut sizes: Vec<usize> = groups.iter().map(|rows| rows.len().min(cap)).collect();
    if let Some(wanted) = in_all {
        sizes = apportion(&sizes, wanted);
    }
    let mut rng = Rng::with_seed(seed);
    for (rows, size) in groups.into_iter().zip(sizes) {
        if size < rows.len() {
            rng.shuffle(rows);
            rows.truncate(size);
        }
    }
}

/// Shares `wanted` out in proportion to `sizes`. The largest remainders get what rounding leaves.
fn apportion(sizes: &[usize], wanted: usize) -> Vec<usize> {
    let total: usize = sizes.iter().sum();
    if wanted >= total {
        return sizes.to_vec();
    }
    let scaled = |group: usize| sizes[group] as u128 * wanted as u128;
    let share = |group: usize| (scaled(group) / total as u128) as usize;
    let mut shares = Vec::from_iter((0..sizes.len()).map(share));
    let mut groups = Vec::from_iter(0..sizes.len());
    groups.sort_by_key(|&group| Reverse(scaled(group) % total as u128));
    let left = wanted - shares.iter().sum::<usize>();
    groups[..left].iter().for_each(|&group| shares[group] += 1);
    shares
}
