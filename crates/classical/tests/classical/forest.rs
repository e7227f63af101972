//! The forest's splits against brute force.

use mashair_classical::{Array, Model, no_progress};
use serde_json::json;

use crate::common::{Problem, learner, scores};

/// Tied, negative and missing values; `fill` is the share that is not zero.
fn mixed(rows: usize, features: usize, fill: f32, seed: u64) -> Problem {
    let mut rng = fastrand::Rng::with_seed(seed);
    let labels = (0..rows).map(|_| rng.u32(..3)).collect();
    let mut value = |_| {
        if rng.f32() < fill {
            rng.i32(-4..4) as f32 + 0.5
        } else {
            0.0
        }
    };
    Problem::new(
        (0..rows)
            .map(|_| (0..features).map(&mut value).collect())
            .collect(),
        labels,
    )
}

/// The weighted Gini impurity of the two sides of a threshold.
fn impurity(problem: &Problem, feature: usize, threshold: f32) -> f64 {
    let mut counts = [[0.0_f64; 3]; 2];
    for (row, &label) in problem.rows.iter().zip(&problem.labels) {
        counts[usize::from(row[feature] > threshold)][label as usize] += 1.0;
    }
    let side = |counts: [f64; 3]| {
        let total: f64 = counts.iter().sum();
        total - counts.iter().map(|count| count * count).sum::<f64>() / total.max(1.0)
    };
    side(counts[0]) + side(counts[1])
}

fn root(model: &Model) -> (usize, f32) {
    let arrays = model.to_stored().arrays;
    let array = |name: &str| &arrays.iter().find(|(key, _)| key == name).unwrap().1;
    let (Array::U32(features), Array::F32(thresholds)) = (array("features"), array("thresholds"))
    else {
        panic!()
    };
    (features[0] as usize, thresholds[0])
}

#[test]
fn a_split_on_all_features_is_the_best_one() {
    let stump = learner(
        json!({"kind": "forest", "trees": 1, "bootstrap": false, "max_features": "all", "max_depth": 1}),
    );
    for seed in 0..60 {
        let problem = mixed(50, 6, [0.1, 0.6, 1.0][seed as usize % 3], seed);
        let candidates =
            (0..6).flat_map(|feature| problem.rows.iter().map(move |row| (feature, row[feature])));
        let least = candidates
            .map(|(feature, value)| impurity(&problem, feature, value))
            .fold(f64::MAX, f64::min);
        let (feature, threshold) = root(&problem.fit(&stump));
        assert!(
            impurity(&problem, feature, threshold) < least + 1e-9,
            "seed {seed}"
        );
    }
}

#[test]
fn a_full_tree_separates_distinct_rows_however_few_features_it_draws() {
    let tree =
        learner(json!({"kind": "forest", "trees": 1, "bootstrap": false, "max_features": 1}));
    for (features, fill) in [(400, 0.03), (30, 0.6), (12, 1.0)] {
        let problem = mixed(400, features, fill, 1);
        assert_eq!(
            problem.accuracy(&problem.fit(&tree)),
            1.0,
            "{features} features"
        );
    }
}

#[test]
fn neighbouring_floats_can_be_parted() {
    let values = [
        -f32::MIN_POSITIVE,
        (-0.0_f32).next_down(),
        0.0,
        0.0_f32.next_up(),
        1.0,
        1.0_f32.next_up(),
        1.0 + 2.0 * f32::EPSILON,
    ];
    let problem = Problem::new(
        values.map(|value| vec![value]).into(),
        vec![0, 1, 0, 1, 0, 1, 0],
    );
    let model = problem.fit(&learner(
        json!({"kind": "forest", "trees": 1, "bootstrap": false}),
    ));
    assert_eq!(problem.accuracy(&model), 1.0);
}

#[test]
fn a_leaf_gives_its_classes_shares() {
    let problem = Problem::new(vec![vec![1.0]; 4], vec![0, 1, 1, 1]);
    let model = problem.fit(&learner(
        json!({"kind": "forest", "trees": 2, "bootstrap": false}),
    ));
    assert_eq!(scores(&model, &[1.0]), [0.25, 0.75]);
}

#[test]
fn the_seed_changes_the_forest() {
    let (problem, forest) = (
        Problem::texts(60, 30, 3, 1),
        learner(json!({"kind": "forest", "trees": 3})),
    );
    let [first, second] =
        [1, 2].map(|seed| forest.fit(&problem.data(), seed, &no_progress).unwrap());
    assert_ne!(first, second);
}
