//! Row weights.

use mashair_classical::{Error, no_progress};
use serde_json::json;

use crate::common::{Problem, assert_close, fit, learner, probabilities};

#[test]
fn a_weight_counts_as_that_many_copies_of_the_row() {
    for classes in [2, 3] {
        let problem = Problem::texts(60, 12, classes, 4);
        let mut rng = fastrand::Rng::with_seed(1);
        let weights: Vec<f32> = (0..60).map(|_| f32::from(rng.u8(..5))).collect();
        let copies: Vec<usize> = (0..60)
            .flat_map(|row| vec![row; weights[row] as usize])
            .collect();
        for settings in [
            json!({"kind": "svm", "tolerance": 1e-6, "class_weights": "balanced"}),
            json!({"kind": "svm", "tolerance": 1e-6, "c": 100}),
            json!({"kind": "bayes-svm", "tolerance": 1e-6}),
            json!({"kind": "logistic", "tolerance": 1e-6}),
            json!({"kind": "maxent", "tolerance": 1e-6}),
            json!({"kind": "bayes"}),
            json!({"kind": "bayes", "variant": "bernoulli"}),
            json!({"kind": "forest", "trees": 1, "bootstrap": false, "max_features": "all", "max_depth": 1}),
        ] {
            let learner = learner(settings);
            let weighted = fit(&learner, &problem.data().with_weights(&weights)).model;
            let copied = fit(&learner, &problem.data().with_rows(&copies)).model;
            for row in &problem.rows {
                let expected = probabilities(&copied, row);
                assert_close(&probabilities(&weighted, row), &expected, 0.01, &learner);
            }
        }
    }
}

#[test]
fn weights_that_cannot_take_effect_are_refused() {
    let problem = Problem::texts(8, 6, 2, 4);
    let refusal = |kind: &str, weights: &[f32]| {
        let data = problem.data().with_weights(weights);
        learner(json!({"kind": kind}))
            .fit(&data, 0, &no_progress)
            .unwrap_err()
    };
    assert_eq!(
        refusal("knn", &[2.0; 8]),
        Error::RowWeights { learner: "knn" }
    );
    for weights in [
        &[1.0; 7][..],
        &[-1.0; 8],
        &[f32::NAN; 8],
        &[f32::INFINITY; 8],
    ] {
        assert!(refusal("svm", weights).to_string().contains("weight"));
    }
}
