//! One decision tree, through smartcore.

use serde::Deserialize;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters, SplitCriterion,
};

use super::{failed, require_cells, reveal};
use crate::dataset::Training;
use crate::models::forest::{Node, Tree, departs};
use crate::{Forest, Impurity, Result, TreeSettings};

#[derive(Deserialize)]
struct Revealed {
    nodes: Vec<Branch>,
}

#[derive(Deserialize)]
struct Branch {
    split_feature: usize,
    split_value: Option<f64>,
    /// For values up to the threshold.
    true_child: Option<usize>,
    false_child: Option<usize>,
}

impl TreeSettings {
    pub(crate) fn fit(&self, training: &Training) -> Result<Forest> {
        let (rows, features) = (training.examples.len(), training.feature_count);
        // smartcore keeps a sorted order of each column, and a count of every row for each node
        // that waits to be split, of which there are seldom more than one to twenty rows.
        require_cells(
            training,
            12.0,
            8.0 * rows as f64 * rows as f64 / 20.0,
            self.memory_limit_mb,
        )?;
        let mut cells = vec![0.0_f32; rows * features];
        for (number, example) in training.examples.iter().enumerate() {
            example
                .row
                .entries()
                .for_each(|(feature, value)| cells[feature * rows + number] = value);
        }
        let records = DenseMatrix::new(rows, features, cells, true).map_err(failed)?;
        let labels: Vec<u32> = training
            .examples
            .iter()
            .map(|example| example.class as u32)
            .collect();
        let settings = DecisionTreeClassifierParameters {
            criterion: match self.criterion {
                Impurity::Gini => SplitCriterion::Gini,
                Impurity::Entropy => SplitCriterion::Entropy,
            },
            // smartcore counts the root, and stops at the first node to reach its limit, so it is
            // given room to finish the level; `convert` cuts off the excess.
            max_depth: self
                .max_depth
                .and_then(|depth| depth.saturating_add(2).try_into().ok()),
            min_samples_leaf: self.min_leaf,
            // It splits only nodes of more rows than this.
            min_samples_split: 1,
            seed: Some(0),
        };
        let fitted = DecisionTreeClassifier::fit(&records, &labels, settings).map_err(failed)?;
        let tree = self.convert(&reveal::<Revealed>(&fitted)?.nodes, training);
        Forest::new(vec![tree], training.class_count, features)
    }

    /// smartcore's leaves know only their best class, so the rows go down the tree again.
    fn convert(&self, branches: &[Branch], training: &Training) -> Tree {
        let mut tree = Tree::default();
        let mut stack = vec![(
            0,
            0,
            None::<usize>,
            training.examples.iter().collect::<Vec<_>>(),
        )];
        while let Some((branch, depth, jump_from, examples)) = stack.pop() {
            let at = tree.nodes.len();
            if let Some(parent) = jump_from {
                tree.nodes[parent].target = at as u32;
            }
            let Branch {
                split_feature,
                split_value,
                true_child,
                false_child,
            } = branches[branch];
            let may_split = self.max_depth.is_none_or(|limit| depth < limit);
            if may_split
                && let (Some(threshold), Some(low), Some(high)) =
                    (split_value, true_child, false_child)
            {
                // The threshold is half of a sum of two f32s, so it converts exactly.
                let (feature, threshold) = (split_feature as u32, threshold as f32);
                tree.nodes.push(Node {
                    feature,
                    threshold,
                    target: 0,
                });
                let (departed, stayed) = examples.into_iter().partition(|example| {
                    let place = example.row.columns.binary_search(&feature);
                    place.is_ok_and(|place| departs(example.row.values[place], threshold))
                });
                let (with_zero, other) = if threshold < 0.0 {
                    (high, low)
                } else {
                    (low, high)
                };
                stack.extend([
                    (other, depth + 1, Some(at), departed),
                    (with_zero, depth + 1, None, stayed),
                ]);
            } else {
                let mut counts = vec![0.0; training.classes.len()];
                examples
                    .iter()
                    .for_each(|example| counts[example.class] += 1.0);
                tree.push_leaf(counts.into_iter(), &training.classes, training.class_count);
            }
        }
        tree
    }
}
