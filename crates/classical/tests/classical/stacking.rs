//! The regression over other models' scores.

use mashair_classical::{Coefficients, Evidence, Pull};
use serde_json::json;

use crate::common::{Problem, assert_close, learner, linear};

fn pull(all: f32, bias: f32) -> Pull {
    Pull {
        factors: all,
        bias,
        weights: all,
    }
}

#[test]
fn it_recovers_the_coefficients_that_drew_the_labels() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut labels, mut scores, mut signals) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..40_000 {
        let [useful, perverse, signal] = [(); 3].map(|()| 4.0 * rng.f32() - 2.0);
        let log_odds = 1.5 * useful - 0.1 * perverse + 0.7 * signal - 0.4;
        labels.push(u32::from(rng.f32() < 1.0 / (1.0 + (-log_odds).exp())));
        scores.extend([0.0, useful, f32::NAN, 0.0, perverse, f32::NAN]);
        signals.push(signal);
    }
    let start = Coefficients {
        factors: vec![0.5; 2],
        bias: vec![0.0; 3],
        weights: vec![0.0; 3],
    };
    let evidence = Evidence {
        row_weights: vec![1.0; labels.len()],
        labels,
        scores,
        signals,
    };
    let Coefficients {
        factors,
        bias,
        weights,
    } = start.refit(&evidence, pull(1.0, 1.0)).unwrap();
    let found = [
        factors[0],
        factors[1],
        weights[1] - weights[0],
        bias[1] - bias[0],
    ];
    assert_close(&found, &[1.5, 0.0, 0.7, -0.4], 0.05, &"drawn");

    let weightless = Evidence {
        row_weights: vec![0.0; evidence.labels.len()],
        ..evidence.clone()
    };
    assert_eq!(start.refit(&weightless, pull(1.0, 1.0)).unwrap(), start);
    let short = Evidence {
        signals: Vec::new(),
        ..evidence
    };
    assert!(start.refit(&short, pull(1.0, 1.0)).is_err());
}

#[test]
fn on_signals_alone_it_is_the_sparse_logistic_regression() {
    let problem = Problem::texts(90, 12, 3, 5);
    let expected = problem.fit(&learner(json!({"kind": "logistic", "tolerance": 1e-7})));
    let start = Coefficients {
        factors: Vec::new(),
        bias: vec![0.0; 3],
        weights: vec![0.0; 36],
    };
    let evidence = Evidence {
        labels: problem.labels.clone(),
        row_weights: vec![1.0; 90],
        scores: Vec::new(),
        signals: problem.rows.concat(),
    };
    let found = start.refit(&evidence, pull(1.0, 1e-4)).unwrap();
    assert_close(
        &found.weights,
        linear(&expected).weights(),
        0.01,
        &"weights",
    );
}
