//! Our own solvers and converted models beside linfa and smartcore.

use linfa::traits::Fit;
use mashair_classical::{Linear, Link, SvmLoss, SvmSettings};
use ndarray::{Array1, Array2};
use serde_json::json;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::neighbors::knn_classifier::{KNNClassifier, KNNClassifierParameters};
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters,
};

use crate::common::{Problem, assert_close, best, learner, linear, scores};

/// Dense, signed and without ties, like mean word vectors.
fn vectors(rows: usize, classes: usize, seed: u64) -> Problem {
    let mut rng = fastrand::Rng::with_seed(seed);
    Problem::texts(rows, 12, classes, seed).map(|_, value| value + rng.f32() - 0.6)
}

fn matrix(problem: &Problem) -> DenseMatrix<f32> {
    DenseMatrix::from_2d_vec(&problem.rows).unwrap()
}

#[test]
fn sparse_and_linfa_logistic_regression_agree() {
    for (classes, scale) in [(2, 1.0), (4, 1.0), (2, 40.0), (4, 40.0)] {
        let problem = vectors(200, classes, 1).map(|_, value| scale * (value + 1.0));
        let theirs = problem.fit(&learner(
            json!({"kind": "dense-logistic", "tolerance": 1e-6}),
        ));
        for class in 0..classes {
            let is_own = problem
                .labels
                .iter()
                .map(|&label| u32::from(label as usize == class))
                .collect();
            let ours = Problem::new(problem.rows.clone(), is_own)
                .fit(&learner(json!({"kind": "logistic", "tolerance": 1e-8})));
            for row in &problem.rows {
                let log_odds = 2.0 * scores(&ours, row)[1];
                assert_close(
                    &[log_odds],
                    &[scores(&theirs, row)[class]],
                    0.02,
                    &(classes, scale),
                );
            }
        }
    }
}

#[test]
fn our_svm_is_no_worse_than_linfas() {
    let problem = vectors(200, 2, 2);
    let records = Array2::from_shape_fn((200, 12), |(row, feature)| {
        f64::from(problem.rows[row][feature])
    });
    let targets: Array1<bool> = problem.labels.iter().map(|&label| label == 1).collect();
    let settings = linfa_svm::Svm::<f64, bool>::params()
        .linear_kernel()
        .eps(1e-6);
    let theirs = settings
        .fit(&linfa::Dataset::new(records.clone(), targets))
        .unwrap();
    let both = |value: f64| [-value as f32, value as f32];
    let weights = Array1::from(theirs.alpha)
        .dot(&records)
        .into_iter()
        .flat_map(both)
        .collect();
    let theirs = Linear::new(weights, both(-theirs.rho).into(), Link::Margin).unwrap();

    // linfa's bias is free, which a large constant feature comes close to.
    let ours = problem.fit(&learner(
        json!({"kind": "svm", "loss": "hinge", "bias": 30}),
    ));
    let settings = SvmSettings {
        loss: SvmLoss::Hinge,
        bias: 30.0,
        ..Default::default()
    };
    let [ours, theirs] =
        [linear(&ours), &theirs].map(|model| settings.objective(model, &problem.data()).unwrap());
    assert!(
        (ours / theirs - 1.0).abs() < 1e-3,
        "{ours} against {theirs}"
    );
}

#[test]
fn neighbours_are_smartcores() {
    let (train, test) = (vectors(150, 3, 3), vectors(50, 3, 4));
    let settings = KNNClassifierParameters::default().with_k(5);
    let theirs = KNNClassifier::fit(&matrix(&train), &train.labels, settings).unwrap();
    let ours = train.fit(&learner(json!({"kind": "knn"})));
    for (row, expected) in test
        .rows
        .iter()
        .zip(theirs.predict_proba(&matrix(&test)).unwrap())
    {
        let expected: Vec<f32> = expected.iter().map(|&share| share as f32).collect();
        assert_close(&scores(&ours, row), &expected, 1e-6, row);
    }
}

#[test]
fn a_converted_tree_predicts_as_smartcores() {
    let (train, test) = (vectors(150, 3, 5), vectors(200, 3, 6));
    let settings = DecisionTreeClassifierParameters::default().with_min_samples_split(1);
    let theirs = DecisionTreeClassifier::fit(&matrix(&train), &train.labels, settings).unwrap();
    let ours = train.fit(&learner(json!({"kind": "tree"})));
    let found: Vec<u32> = test
        .rows
        .iter()
        .map(|row| best(&scores(&ours, row)) as u32)
        .collect();
    assert_eq!(found, theirs.predict(&matrix(&test)).unwrap());
}

#[test]
fn a_depth_limit_gives_the_same_tree_as_our_grower() {
    let train = vectors(400, 3, 7);
    for depth in 1..=3 {
        let theirs = train.fit(&learner(json!({"kind": "tree", "max_depth": depth})));
        let ours = json!({"kind": "forest", "trees": 1, "bootstrap": false, "max_features": "all", "max_depth": depth});
        let ours = train.fit(&learner(ours));
        train
            .rows
            .iter()
            .for_each(|row| assert_close(&scores(&ours, row), &scores(&theirs, row), 1e-6, &depth));
    }
}
