//! Stratified random sampling.

use std::cmp::Reverse;

use fastrand::Rng;

use super::CleanOptions;
use crate::Corpus;
use crate::groups::Group;

impl Corpus {
    /// A random `rows` of the rows, in their order and with each label's share kept.
    pub fn sample(&self, rows: usize, seed: u64) -> Self {
        self.draw(&CleanOptions {
            sample: Some(rows),
            seed,
            ..CleanOptions::default()
        })
    }

    /// Up to `rows` random rows of each label, in their order.
    pub fn sample_each_label(&self, rows: usize, seed: u64) -> Self {
        self.draw(&CleanOptions {
            sample_per_group: Some(rows),
            seed,
            ..CleanOptions::default()
        })
    }

    fn draw(&self, options: &CleanOptions) -> Self {
        let group = |name: &String| Group {
            name: name.clone(),
            rows: Vec::new(),
        };
        let mut groups: Vec<Group> = self.classes().iter().map(group).collect();
        for (row, &label) in self.labels().iter().enumerate() {
            groups[label as usize].rows.push(row);
        }
        draw(&mut groups, options);
        let mut rows: Vec<usize> = groups.into_iter().flat_map(|group| group.rows).collect();
        rows.sort_unstable();
        self.subset(&rows)
    }
}

/// Leaves a simple random sample of each group's rows.
pub(super) fn draw(groups: &mut [Group], options: &CleanOptions) {
    let cap = options.sample_per_group.unwrap_or(usize::MAX);
    let mut sizes: Vec<usize> = groups
        .iter()
        .map(|group| group.rows.len().min(cap))
        .collect();
    if let Some(wanted) = options.sample {
        sizes = apportion(&sizes, wanted);
    }
    let mut rng = Rng::with_seed(options.seed);
    for (group, size) in groups.iter_mut().zip(sizes) {
        if size < group.rows.len() {
            rng.shuffle(&mut group.rows);
            group.rows.truncate(size);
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
    let mut groups: Vec<usize> = (0..sizes.len()).collect();
    let mut shares: Vec<usize> = groups
        .iter()
        .map(|&group| (scaled(group) / total as u128) as usize)
        .collect();
    groups.sort_by_key(|&group| Reverse(scaled(group) % total as u128));
    let left = wanted - shares.iter().sum::<usize>();
    groups[..left].iter().for_each(|&group| shares[group] += 1);
    shares
}
