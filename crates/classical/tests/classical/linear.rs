//! The linear model, and its solvers against their optimality conditions.

use mashair_classical::{Learner, Linear, Link, LogisticSettings, Model, Warning};
use serde_json::json;

use crate::common::{Problem, assert_close, best, fit, learner, linear, probabilities, scores};

#[test]
fn scores_are_the_plain_sums() {
    let mut rng = fastrand::Rng::with_seed(1);
    for classes in 2..40 {
        let mut draw = |count| (0..count).map(|_| rng.f32() - 0.5).collect::<Vec<_>>();
        let (weights, bias, row) = (draw(11 * classes), draw(classes), draw(11));
        let sum = |class: usize| {
            bias[class]
                + (0..11)
                    .map(|at| row[at] * weights[at * classes + class])
                    .sum::<f32>()
        };
        let expected: Vec<f32> = (0..classes).map(sum).collect();
        let model = Linear::new(weights.clone(), bias, Link::Softmax).unwrap();
        assert_eq!((model.weights(), model.feature_count()), (&weights[..], 11));
        assert_close(
            &scores(&Model::Linear(model), &row),
            &expected,
            1e-5,
            &classes,
        );
    }
}

#[test]
fn links_keep_the_best_class_at_any_scale() {
    let cases = [
        [30.0, 40.0, 35.0],
        [-900.0, -800.0, -1e9],
        [1e-9, 2e-9, 0.0],
        [-1e30, 1e30, 0.0],
    ];
    for link in [Link::Softmax, Link::OneVsRest, Link::Margin] {
        for mut scores in cases {
            link.to_probabilities(&mut scores);
            assert_eq!(best(&scores), 1, "{link:?}: {scores:?}");
            assert_close(&[scores.iter().sum()], &[1.0], 1e-6, &link);
        }
    }
    let mut scores = [0.0, 3.0_f32.ln()];
    Link::OneVsRest.to_probabilities(&mut scores);
    assert_close(&scores, &[0.4, 0.6], 1e-6, &"1/2 against 3/4");
}

/// At the optimum, the weights are the sum of each row times minus its loss's slope.
#[test]
fn weights_are_stationary_for_any_number_of_classes() {
    for classes in [3, 6, 16, 35] {
        let problem = Problem::texts(10 * classes, 2 * classes + 20, classes, 2);
        for kind in ["svm", "logistic"] {
            let model = problem.fit(&learner(json!({"kind": kind, "tolerance": 1e-8})));
            let mut expected = vec![0.0; linear(&model).weights().len()];
            for (row, &label) in problem.rows.iter().zip(&problem.labels) {
                let (scores, shares) = (scores(&model, row), probabilities(&model, row));
                for class in 0..classes {
                    let own = f32::from(class == label as usize);
                    let sign = 2.0 * own - 1.0;
                    let pull = if kind == "svm" {
                        2.0 * sign * (1.0 - sign * scores[class]).max(0.0)
                    } else {
                        own - shares[class]
                    };
                    row.iter().enumerate().for_each(|(feature, value)| {
                        expected[feature * classes + class] += pull * value
                    });
                }
            }
            assert_close(linear(&model).weights(), &expected, 5e-3, &(kind, classes));
        }
    }
}

/// A text's length beside TF-IDF values is the usual case.
#[test]
fn features_of_very_different_sizes_still_converge() {
    for classes in [2, 3] {
        let mut rng = fastrand::Rng::with_seed(3);
        let plain = Problem::texts(400, 60, classes, 3)
            .map(|column, value| if column == 0 { 0.0 } else { value });
        let lopsided = plain.map(|column, value| {
            if column == 0 {
                20.0 + 260.0 * rng.f32()
            } else {
                value
            }
        });
        for learner in ["svm", "logistic"].map(|kind| learner(json!({"kind": kind}))) {
            let objective = |problem: &Problem| match (&learner, &problem.fit(&learner)) {
                (Learner::Svm(settings), model) => {
                    settings.objective(linear(model), &problem.data()).unwrap()
                }
                (_, model) => LogisticSettings::default()
                    .objective(linear(model), &problem.data())
                    .unwrap(),
            };
            // One more feature can only lower the minimum.
            assert!(
                objective(&lopsided) <= 1.001 * objective(&plain),
                "{learner:?}"
            );
        }
        assert!(
            lopsided.accuracy(&lopsided.fit(&learner(json!({"kind": "bayes-svm", "beta": 1}))))
                > 0.9
        );
    }
}

#[test]
fn stopping_short_is_reported() {
    let problem = Problem::texts(90, 30, 3, 4);
    let mut kinds = vec!["svm", "bayes-svm", "logistic", "maxent"];
    kinds.extend(cfg!(feature = "dense").then_some("dense-logistic"));
    for kind in kinds {
        let hurried = json!({"kind": kind, "c": 10, "max_passes": 1});
        let warnings = fit(
            &learner(json!({"kind": "vote", "members": [hurried]})),
            &problem.data(),
        )
        .warnings;
        assert!(
            matches!(warnings[..], [Warning::NotConverged { passes: 1, .. }]),
            "{kind}: {warnings:?}"
        );
        assert!(
            warnings[0]
                .to_string()
                .starts_with(&format!("`{kind}` stopped short"))
        );
    }
}

#[test]
fn plain_iterative_scaling_reaches_the_logistic_model() {
    let problem = Problem::texts(90, 30, 3, 5);
    let scaled = problem.fit(&learner(
        json!({"kind": "maxent", "accelerate": false, "tolerance": 1e-7}),
    ));
    let logistic = problem.fit(&learner(json!({"kind": "logistic", "tolerance": 1e-7})));
    assert_close(
        linear(&scaled).weights(),
        linear(&logistic).weights(),
        5e-3,
        &"weights",
    );
}

/// Wang and Manning's recipe, step by step: scale the rows, fit an SVM, interpolate.
#[test]
fn bayes_svm_is_an_svm_on_scaled_rows() {
    for classes in [2, 3] {
        let problem = Problem::texts(120, 24, classes, 6);
        let folded = problem.fit(&learner(json!({"kind": "bayes-svm", "tolerance": 1e-8})));
        for class in 0..classes {
            let shares = |inside: bool| {
                let rows = || {
                    problem
                        .rows
                        .iter()
                        .zip(&problem.labels)
                        .filter(|(_, label)| (**label as usize == class) == inside)
                };
                let counts: Vec<f32> = (0..24)
                    .map(|feature| 1.0 + rows().map(|(row, _)| row[feature]).sum::<f32>())
                    .collect();
                counts
                    .iter()
                    .map(|count| count / counts.iter().sum::<f32>())
                    .collect::<Vec<_>>()
            };
            let ratios: Vec<f32> = shares(true)
                .iter()
                .zip(shares(false))
                .map(|(own, rest)| (own / rest).ln())
                .collect();
            let svm = problem
                .map(|feature, value| value * ratios[feature])
                .fit(&learner(json!({"kind": "svm", "tolerance": 1e-8})));
            let of_class = |model| {
                linear(model)
                    .weights()
                    .iter()
                    .skip(class)
                    .step_by(classes)
                    .copied()
                    .collect::<Vec<f32>>()
            };
            let mean_size = of_class(&svm)
                .iter()
                .map(|weight| weight.abs())
                .sum::<f32>()
                / 24.0;
            let blend = |(weight, ratio): (&f32, f32)| ratio * (0.75 * mean_size + 0.25 * weight);
            let expected: Vec<f32> = of_class(&svm).iter().zip(ratios).map(blend).collect();
            assert_close(&of_class(&folded), &expected, 2e-3, &class);
        }
    }
}
