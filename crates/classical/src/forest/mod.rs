//! Growing one tree of a random forest on sparse rows.
//!
//! Trees on text are long chains: a word splits a few rows off, and the rest go on. So nothing
//! here costs a visit to every row of a large node. Candidates are read from their columns, and a
//! split moves only the rows that leave. Small nodes read their own rows instead.

mod split;

use std::ops::Range;

use split::{Entry, Search, Split};

use crate::columns::Columns;
use crate::dataset::Training;
use crate::models::forest::{Node, Tree, departs};

/// Drawing and opening a column costs about as much as reading this many entries of rows.
const COLUMN_OVERHEAD: usize = 8;
/// Row weights are rounded up to this many steps of the heaviest, so that their sums are exact and
/// taking rows out of a node leaves no residue.
const WEIGHT_STEPS: f32 = (1 << 20) as f32;
/// The place of a row that the bootstrap left out.
const LEFT_OUT: u32 = u32::MAX;

/// What all the trees of a forest share.
pub(crate) struct Plan<'a> {
    pub training: &'a Training<'a>,
    pub columns: Columns,
    pub class_weights: Vec<f64>,
    pub features_per_split: usize,
    pub max_depth: usize,
    pub min_leaf: u32,
    pub bootstrap: bool,
}

/// A node that is yet to be split or made a leaf.
struct Pending {
    /// Its part of [`Grower::order`].
    span: Range<usize>,
    /// Its draws of each class.
    totals: Vec<f64>,
    /// How many entries its rows have.
    entries: usize,
    depth: usize,
    /// The test that jumps here, unless this node comes right after its parent.
    jump_from: Option<usize>,
}

#[derive(Clone, Copy)]
struct Sample {
    class: u32,
    draws: f32,
}

struct Grower<'a> {
    plan: &'a Plan<'a>,
    rng: fastrand::Rng,
    samples: Vec<Sample>,
    /// The drawn rows, with each node's side by side.
    order: Vec<u32>,
    /// Each row's index in `order`.
    places: Vec<u32>,
    /// Every feature; drawing without replacement shuffles its front.
    deck: Vec<u32>,
    search: Search<'a>,
    entries: Vec<Entry>,
    /// Entries of several features, each under its feature's rank.
    ranked: Vec<(u32, u32, Entry)>,
}

impl Plan<'_> {
    pub fn grow(&self, seed: u64) -> Tree {
        let mut grower = Grower::new(self, seed);
        let mut tree = Tree::default();
        let mut stack = vec![grower.pending(0..grower.order.len(), 0, None)];
        while let Some(mut node) = stack.pop() {
            let at = tree.nodes.len();
            if let Some(parent) = node.jump_from.take() {
                tree.nodes[parent].target = at as u32;
            }
            let Some(split) = grower.find_split(&node) else {
                let weights = node
                    .totals
                    .iter()
                    .zip(&self.class_weights)
                    .map(|(&draws, weight)| draws * weight);
                tree.push_leaf(weights, &self.training.classes, self.training.class_count);
                continue;
            };
            tree.nodes.push(Node {
                feature: split.feature,
                threshold: split.threshold,
                target: 0,
            });
            let boundary = grower.partition(node.span.clone(), split);
            node.depth += 1;
            let departed = grower.pending(boundary..node.span.end, node.depth, Some(at));
            node.span.end = boundary;
            node.entries -= departed.entries;
            node.totals
                .iter_mut()
                .zip(&departed.totals)
                .for_each(|(total, gone)| *total -= gone);
            stack.extend([departed, node]);
        }
        tree.nodes.shrink_to_fit();
        tree
    }
}

impl<'a> Grower<'a> {
    fn new(plan: &'a Plan<'a>, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let examples = &plan.training.examples;
        let (count, draws) = (examples.len() as u32, f32::from(!plan.bootstrap));
        let mut samples: Vec<_> = examples
            .iter()
            .map(|example| Sample {
                class: example.class as u32,
                draws,
            })
            .collect();
        if plan.bootstrap {
            (0..count).for_each(|_| samples[rng.u32(..count) as usize].draws += 1.0);
        }
        let heaviest = examples.iter().map(|row| row.weight).fold(0.0, f32::max);
        for (sample, example) in samples.iter_mut().zip(examples) {
            sample.draws *= (example.weight / heaviest * WEIGHT_STEPS).ceil() / WEIGHT_STEPS;
        }
        let order: Vec<u32> = (0..count)
            .filter(|&row| samples[row as usize].draws > 0.0)
            .collect();
        let mut places = vec![LEFT_OUT; examples.len()];
        order
            .iter()
            .zip(0..)
            .for_each(|(&row, place)| places[row as usize] = place);
        Self {
            plan,
            rng,
            samples,
            order,
            places,
            deck: (0..plan.training.feature_count as u32).collect(),
            search: Search::new(&plan.class_weights, plan.min_leaf),
            entries: Vec::new(),
            ranked: Vec::new(),
        }
    }

    fn pending(&self, span: Range<usize>, depth: usize, jump_from: Option<usize>) -> Pending {
        let (mut totals, mut entries) = (vec![0.0; self.plan.class_weights.len()], 0);
        for &row in &self.order[span.clone()] {
            let Sample { class, draws } = self.samples[row as usize];
            totals[class as usize] += f64::from(draws);
            entries += self.plan.training.examples[row as usize].row.columns.len();
        }
        Pending {
            span,
            totals,
            entries,
            depth,
            jump_from,
        }
    }

    /// As in scikit-learn, features that are constant in the node use up draws, but drawing goes
    /// on until some feature can split it.
    fn find_split(&mut self, node: &Pending) -> Option<Split> {
        let plan = self.plan;
        let is_pure = node.totals.iter().filter(|&&draws| draws > 0.0).count() < 2;
        if is_pure || node.depth >= plan.max_depth || node.span.len() / 2 < plan.min_leaf as usize {
            return None;
        }
        self.search.start(&node.totals, node.span.len());
        let mean_column = plan.columns.rows.len() / self.deck.len();
        let column_cost = if mean_column == self.samples.len() {
            node.span.len()
        } else {
            mean_column
        };
        if node.entries <= plan.features_per_split * (column_cost + COLUMN_OVERHEAD) {
            self.search_rows(node.span.clone());
        } else {
            self.search_columns(node.span.clone());
        }
        self.search.best
    }

    fn search_columns(&mut self, span: Range<usize>) {
        let mut varies = false;
        for drawn in 0..self.deck.len() {
            if varies && drawn >= self.plan.features_per_split {
                break;
            }
            let pick = self.rng.u32(drawn as u32..self.deck.len() as u32) as usize;
            self.deck.swap(drawn, pick);
            let feature = self.deck[drawn];
            let (rows, values) = self.plan.columns.column(feature as usize);
            let entry = |row: u32, value| {
                let Sample { class, draws } = self.samples[row as usize];
                Entry {
                    value,
                    class,
                    draws,
                }
            };
            self.entries.clear();
            if rows.len() == self.samples.len() {
                self.entries.extend(
                    self.order[span.clone()]
                        .iter()
                        .map(|&row| entry(row, values[row as usize])),
                );
            } else {
                let inside = |(row, _): &(&u32, &f32)| {
                    (self.places[**row as usize] as usize).wrapping_sub(span.start) < span.len()
                };
                self.entries.extend(
                    rows.iter()
                        .zip(values)
                        .filter(inside)
                        .map(|(&row, &value)| entry(row, value)),
                );
            }
            if !self.entries.is_empty() {
                varies |= self.search.consider(feature, &mut self.entries);
            }
        }
    }

    /// Ranks the features by a hash instead of drawing them, so that only the node's own are met.
    fn search_rows(&mut self, span: Range<usize>) {
        let salt = self.rng.u32(..);
        let ranks = 1_u64 << 32;
        let drawn = (ranks * self.plan.features_per_split as u64).div_ceil(self.deck.len() as u64);
        let (mut window, mut varies) = (0..drawn, false);
        while !varies && window.start < ranks {
            self.ranked.clear();
            for &row in &self.order[span.clone()] {
                let Sample { class, draws } = self.samples[row as usize];
                for (feature, value) in self.plan.training.examples[row as usize].row.entries() {
                    let rank = scramble(feature as u32 ^ salt);
                    if window.contains(&rank.into()) && value != 0.0 {
                        self.ranked.push((
                            rank,
                            feature as u32,
                            Entry {
                                value,
                                class,
                                draws,
                            },
                        ));
                    }
                }
            }
            self.ranked.sort_unstable_by_key(|&(rank, ..)| rank);
            for group in self.ranked.chunk_by(|a, b| a.0 == b.0) {
                if varies && window.start > 0 {
                    break;
                }
                self.entries.clear();
                self.entries.extend(group.iter().map(|&(.., entry)| entry));
                varies |= self.search.consider(group[0].1, &mut self.entries);
            }
            window = window.end..window.end * 16;
        }
    }

    /// Moves the rows that depart from zero's side to the end of `span`, and returns where they start.
    fn partition(&mut self, span: Range<usize>, split: Split) -> usize {
        let (rows, values) = self.plan.columns.column(split.feature as usize);
        let mut boundary = span.end;
        if rows.len() <= 16 * span.len() {
            for (&row, &value) in rows.iter().zip(values) {
                let place = self.places[row as usize] as usize;
                if (span.start..boundary).contains(&place) && departs(value, split.threshold) {
                    boundary -= 1;
                    self.swap(place, boundary);
                }
            }
            return boundary;
        }
        for place in span.rev() {
            if rows
                .binary_search(&self.order[place])
                .is_ok_and(|at| departs(values[at], split.threshold))
            {
                boundary -= 1;
                self.swap(place, boundary);
            }
        }
        boundary
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.order.swap(a, b);
        self.places[self.order[a] as usize] = a as u32;
        self.places[self.order[b] as usize] = b as u32;
    }
}

/// A bijection, so two features never share a rank.
fn scramble(bits: u32) -> u32 {
    let bits = bits.wrapping_mul(0x9E37_79B1);
    (bits ^ (bits >> 15)).wrapping_mul(0x85EB_CA6B)
}
