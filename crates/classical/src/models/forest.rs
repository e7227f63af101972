//! Decision trees, laid out so that a sparse row runs straight through memory.

use std::cell::RefCell;

use super::{require_classes, require_finite};
use crate::Result;
use crate::dataset::Row;
use crate::error::require_model;

/// The `feature` of a leaf.
pub(crate) const LEAF: u32 = u32::MAX;

/// A test or a leaf. A row on the same side of the threshold as zero goes to the next node.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Node {
    pub feature: u32,
    /// Values up to this are on the low side.
    pub threshold: f32,
    /// For a test, the node for rows on the other side than zero. For a leaf, its one class, or
    /// the class count plus the number of its row of [`Tree::mixtures`].
    pub target: u32,
}

/// One tree; its root comes first.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// Each class's share of each leaf that has several.
    pub mixtures: Vec<f32>,
}

/// Decision trees whose leaves' class shares are averaged. A single tree is a forest of one.
#[derive(Debug, Clone, PartialEq)]
pub struct Forest {
    pub(crate) trees: Vec<Tree>,
    pub(crate) class_count: usize,
    pub(crate) feature_count: usize,
}

thread_local! {
    /// The row being scored, by column; all zeros between rows.
    static DENSE_ROW: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

/// Whether `value` leaves the path that an empty row takes.
#[inline]
pub(crate) fn departs(value: f32, threshold: f32) -> bool {
    (value > threshold) != (0.0 > threshold)
}

impl Tree {
    /// Appends a leaf for rows that weigh this much in each of `classes`.
    pub fn push_leaf(
        &mut self,
        weights: impl Iterator<Item = f64> + Clone,
        classes: &[usize],
        class_count: usize,
    ) {
        let present = || {
            classes
                .iter()
                .zip(weights.clone())
                .filter(|&(_, weight)| weight > 0.0)
        };
        let target = match (present().next(), present().nth(1)) {
            (Some((&class, _)), None) => class,
            _ => {
                let (start, total) = (self.mixtures.len(), weights.clone().sum::<f64>());
                self.mixtures.resize(start + class_count, 0.0);
                present().for_each(|(class, weight)| {
                    self.mixtures[start + class] = (weight / total) as f32
                });
                class_count + start / class_count
            }
        };
        self.nodes.push(Node {
            feature: LEAF,
            threshold: 0.0,
            target: target as u32,
        });
    }

    fn leaf(&self, row: &[f32]) -> usize {
        let mut at = 0;
        loop {
            let node = &self.nodes[at];
            at += 1;
            match row.get(node.feature as usize) {
                Some(&value) if value != 0.0 && departs(value, node.threshold) => {
                    at = node.target as usize
                }
                None if node.feature == LEAF => return node.target as usize,
                _ => {}
            }
        }
    }

    /// Every step goes forward and the last node is a leaf, so every walk ends.
    fn validate(&self, class_count: usize, feature_count: usize) -> Result<()> {
        require_model(
            self.nodes.last().is_some_and(|node| node.feature == LEAF),
            "a tree does not end in a leaf",
        )?;
        require_finite("mixtures", &self.mixtures)?;
        let is_shares = |shares: &[f32]| {
            let sum: f64 = shares.iter().copied().map(f64::from).sum();
            shares.len() == class_count
                && shares.iter().all(|&share| share >= 0.0)
                && (sum - 1.0).abs() < 1e-3
        };
        require_model(
            self.mixtures.chunks(class_count).all(is_shares),
            "a leaf's shares do not sum to 1",
        )?;
        let leaf_kinds = class_count + self.mixtures.len() / class_count;
        let is_sound = |(at, node): (usize, &Node)| match node.feature {
            LEAF => (node.target as usize) < leaf_kinds,
            feature => {
                (feature as usize) < feature_count
                    && node.threshold.is_finite()
                    && (at + 2..self.nodes.len()).contains(&(node.target as usize))
            }
        };
        require_model(
            self.nodes.iter().enumerate().all(is_sound),
            "a tree's node points to nothing",
        )
    }
}

impl Forest {
    pub(crate) fn new(trees: Vec<Tree>, class_count: usize, feature_count: usize) -> Result<Self> {
        require_classes(class_count)?;
        require_model(!trees.is_empty(), "the forest has no trees")?;
        require_model(
            feature_count < LEAF as usize,
            "the forest has too many features",
        )?;
        trees
            .iter()
            .try_for_each(|tree| tree.validate(class_count, feature_count))?;
        Ok(Self {
            trees,
            class_count,
            feature_count,
        })
    }

    /// How many trees it has.
    pub fn tree_count(&self) -> usize {
        self.trees.len()
    }

    /// How many tests and leaves its trees have in all.
    pub fn node_count(&self) -> usize {
        self.trees.iter().map(|tree| tree.nodes.len()).sum()
    }

    pub(super) fn scores(&self, row: Row, out: &mut [f32]) {
        let entries = || row.entries_below(self.feature_count);
        out.fill(0.0);
        DENSE_ROW.with_borrow_mut(|dense| {
            for (column, value) in entries() {
                if column >= dense.len() {
                    dense.resize(column + 1, 0.0);
                }
                dense[column] = value;
            }
            for tree in &self.trees {
                let leaf = tree.leaf(dense);
                match leaf.checked_sub(self.class_count) {
                    None => out[leaf] += 1.0,
                    Some(mixture) => {
                        let shares = &tree.mixtures[mixture * self.class_count..];
                        out.iter_mut()
                            .zip(shares)
                            .for_each(|(sum, share)| *sum += share);
                    }
                }
            }
            entries().for_each(|(column, _)| dense[column] = 0.0);
        });
        out.iter_mut()
            .for_each(|sum| *sum /= self.trees.len() as f32);
    }
}
