//! Deals whole groups into parts so that each part gets its share of every class.

use std::cmp::{Ordering, Reverse};

use fastrand::Rng;

use crate::{class_sizes, number};

/// The rows that one group has of one class.
struct Holding {
    class: usize,
    rows: f64,
}

#[derive(Clone, Copy)]
struct Group {
    id: u32,
    rows: u32,
    first_class: u32,
    /// Its range in [`Dealer::holdings`].
    start: u32,
    end: u32,
}

/// Divides labelled rows into parts, such as folds or a validation part, and keeps groups whole.
///
/// ```
/// let dealer = mashair_core::Dealer::new(&[0, 0, 0, 0], vec![0, 0, 0, 1]);
/// let parts = dealer.deal(&[0.75, 0.25], &mut fastrand::Rng::with_seed(1));
/// assert_eq!(parts, [0, 0, 0, 1]);
/// ```
pub struct Dealer {
    group_of_row: Vec<u32>,
    groups: Vec<Group>,
    holdings: Vec<Holding>,
    class_sizes: Vec<f64>,
}

impl Dealer {
    /// `group_of_row` has a group for each of `labels`, as [`number`] numbers them.
    pub fn new(labels: &[u32], group_of_row: Vec<u32>) -> Self {
        let classes = number(labels);
        let class_count = classes.iter().max().map_or(0, |&last| last as usize + 1);
        let class_sizes = class_sizes(&classes, class_count);
        let mut pairs: Vec<(u32, u32)> = group_of_row.iter().copied().zip(classes).collect();
        pairs.sort_unstable();

        let (mut groups, mut holdings) = (Vec::new(), Vec::new());
        for members in pairs.chunk_by(|a, b| a.0 == b.0) {
            let start = holdings.len() as u32;
            for same in members.chunk_by(|a, b| a == b) {
                let (class, rows) = (same[0].1 as usize, same.len() as f64);
                holdings.push(Holding { class, rows });
            }
            let (id, first_class) = members[0];
            let (rows, end) = (members.len() as u32, holdings.len() as u32);
            groups.push(Group {
                id,
                rows,
                first_class,
                start,
                end,
            });
        }
        Self {
            group_of_row,
            groups,
            holdings,
            class_sizes,
        }
    }

    /// The part of each row. Each group goes to the part that is furthest behind in its classes,
    /// and no part with a share stays empty if there is a group for it.
    pub fn deal(&self, shares: &[f64], rng: &mut Rng) -> Vec<usize> {
        let mut order = self.groups.clone();
        rng.shuffle(&mut order);
        // Large groups first, so that the small ones can even out what they leave.
        order.sort_by_key(|group| (Reverse(group.rows), group.first_class));

        let mut sizes = Dealt::new(shares.len());
        let mut classes = vec![Dealt::new(shares.len()); self.class_sizes.len()];
        let mut empty_parts = shares.iter().filter(|&&share| share > 0.0).count();
        let last_id = self.group_of_row.iter().max();
        let mut part_of_group = vec![0; last_id.map_or(0, |&last| last as usize + 1)];
        let mut needs = vec![0.0; shares.len()];
        for (position, group) in order.iter().enumerate() {
            let holdings = &self.holdings[group.start as usize..group.end as usize];
            sizes.total += f64::from(group.rows);
            for (part, need) in needs.iter_mut().enumerate() {
                // Squeezed to span less than one row, so that size never outweighs a class.
                let behind = sizes.behind(part, shares);
                *need = 0.5 * behind / (1.0 + behind.abs());
            }
            // A row of a rare class matters more than a row of a common one.
            let importance = |holding: &Holding| holding.rows / self.class_sizes[holding.class];
            let total_importance: f64 = holdings.iter().map(importance).sum();
            for holding in holdings {
                let class = &mut classes[holding.class];
                class.total += holding.rows;
                let weight = importance(holding) / total_importance;
                for (part, need) in needs.iter_mut().enumerate() {
                    *need += weight * class.behind(part, shares);
                }
            }

            let only_empty = order.len() - position <= empty_parts;
            let part = (0..shares.len())
                .filter(|&part| shares[part] > 0.0 && (!only_empty || sizes.parts[part] == 0.0))
                .min_by(|&a, &b| needs[b].partial_cmp(&needs[a]).unwrap_or(Ordering::Equal))
                .unwrap_or_default();
            empty_parts -= usize::from(sizes.parts[part] == 0.0);
            sizes.parts[part] += f64::from(group.rows);
            for holding in holdings {
                classes[holding.class].parts[part] += holding.rows;
            }
            part_of_group[group.id as usize] = part;
        }
        self.group_of_row
            .iter()
            .map(|&group| part_of_group[group as usize])
            .collect()
    }
}

/// The rows dealt so far, in all and to each part.
#[derive(Clone)]
struct Dealt {
    total: f64,
    parts: Vec<f64>,
}

impl Dealt {
    fn new(parts: usize) -> Self {
        Self {
            total: 0.0,
            parts: vec![0.0; parts],
        }
    }

    fn behind(&self, part: usize, shares: &[f64]) -> f64 {
        shares[part] * self.total - self.parts[part]
    }
}
