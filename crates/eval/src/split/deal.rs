//! Deals whole groups into parts so that each part gets its share of every class.

use std::cmp::Reverse;

use fastrand::Rng;

use crate::error::{Error, Result};
use crate::groups::DenseIds;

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

pub(super) struct Dealer {
    group_of_row: Vec<u32>,
    groups: Vec<Group>,
    holdings: Vec<Holding>,
    class_sizes: Vec<f64>,
}

impl Dealer {
    /// Fails unless there is a group for each of `parts` parts.
    pub fn new(labels: &[u32], groups: Option<&[u32]>, parts: usize) -> Result<Self> {
        let rows = labels.len();
        let grouping = DenseIds::groups(groups, rows)?;
        if rows < parts {
            return Err(Error::TooFewRows { rows, parts });
        }
        if grouping.count < parts {
            return Err(Error::TooFewGroups {
                rows,
                groups: grouping.count,
                parts,
            });
        }
        let classes = DenseIds::new(labels);
        let mut pairs: Vec<(u32, u32)> = grouping.ids.iter().copied().zip(classes.ids).collect();
        pairs.sort_unstable();

        let mut groups = Vec::with_capacity(grouping.count);
        let mut holdings = Vec::with_capacity(grouping.count);
        let mut class_sizes = vec![0.0; classes.count];
        for members in pairs.chunk_by(|a, b| a.0 == b.0) {
            let start = holdings.len() as u32;
            for same in members.chunk_by(|a, b| a == b) {
                let (class, rows) = (same[0].1 as usize, same.len() as f64);
                class_sizes[class] += rows;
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
        Ok(Self {
            group_of_row: grouping.ids,
            groups,
            holdings,
            class_sizes,
        })
    }

    /// The part of each row. Each group goes to the part that is furthest behind in its classes.
    pub fn deal(&self, shares: &[f64], rng: &mut Rng) -> Vec<usize> {
        let mut order = self.groups.clone();
        rng.shuffle(&mut order);
        // Large groups first, so that the small ones can even out what they leave.
        order.sort_by_key(|group| (Reverse(group.rows), group.first_class));

        let mut sizes = Dealt::new(shares.len());
        let mut classes = vec![Dealt::new(shares.len()); self.class_sizes.len()];
        let mut empty_parts = shares.iter().filter(|&&share| share > 0.0).count();
        let mut part_of_group = vec![0; order.len()];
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
                .reduce(|best, part| {
                    if needs[part] > needs[best] {
                        part
                    } else {
                        best
                    }
                })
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
