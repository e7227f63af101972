//! Bad data and settings get an error that names the cause.

use mashair_classical::{Dataset, Learner, no_progress};
use serde_json::{Value, json};

use crate::common::{Problem, every_learner, learner, probabilities, with};

#[track_caller]
fn assert_refused(learner: &Learner, data: &Dataset, words: &str) {
    let message = learner.fit(data, 1, &no_progress).unwrap_err().to_string();
    assert!(message.contains(words), "{learner:?}: {message}");
}

#[test]
fn data_that_does_not_fit_together() {
    let problem = Problem::texts(6, 9, 3, 1);
    let (data, by_column) = (problem.data(), problem.matrix.to_csc());
    let no_columns = Problem::new(vec![vec![]; 6], problem.labels.clone());
    let cases = [
        (
            with(data, |it| it.labels = &[0, 1]),
            "6 rows, but there are 2 labels",
        ),
        (with(data, |it| it.class_count = 2), "row 2 has class 2"),
        (
            with(data, |it| it.class_count = usize::MAX),
            "over the limit",
        ),
        (
            with(data, |it| it.features = by_column.view().into()),
            "CSC",
        ),
        (no_columns.data(), "no columns"),
        (data.with_rows(&[0, 6]), "row 6 was chosen"),
        (data.with_rows(&[0, 3]), "at least two classes"),
        (data.with_rows(&[]), "at least two classes"),
    ];
    for learner in every_learner() {
        cases
            .iter()
            .for_each(|(data, words)| assert_refused(&learner, data, words));
    }
}

#[test]
fn values_that_cannot_be_used() {
    let with = |value| Problem::new(vec![vec![1.0, 0.0], vec![1.0, value]], vec![0, 1]);
    for learner in every_learner() {
        for value in [f32::NAN, f32::NEG_INFINITY, 1e30] {
            assert_refused(&learner, &with(value).data(), "row 1, column 1 holds");
        }
    }
    for kind in ["bayes", "bayes-svm", "maxent"] {
        assert_refused(
            &learner(json!({"kind": kind})),
            &with(-0.5).data(),
            "row 1, column 1 holds -0.5",
        );
    }
}

#[test]
fn settings_out_of_range() {
    let problem = Problem::texts(6, 9, 3, 1);
    let mut cases: Vec<(&str, &str, Value)> = vec![
        ("svm", "c", json!(0)),
        ("svm", "bias", json!(-1)),
        ("svm", "tolerance", json!(0)),
        ("svm", "class_weights", json!([1, 2])),
        ("logistic", "class_weights", json!([1, 0, 1])),
        ("logistic", "max_passes", json!(0)),
        ("bayes", "alpha", json!(0)),
        ("bayes-svm", "beta", json!(1.5)),
        ("maxent", "c", json!(1e300)),
        ("forest", "trees", json!(u64::MAX)),
        ("forest", "max_features", json!(0)),
        ("forest", "min_leaf", json!(0)),
        ("vote", "members", json!([])),
        ("vote", "members", json!([{"kind": "vote"}])),
        ("vote", "weights", json!([1])),
    ];
    if cfg!(feature = "dense") {
        cases.extend([
            ("knn", "k", json!(7)),
            ("kernel-svm", "degree", json!(0)),
            ("tree", "max_depth", json!(0)),
        ]);
    }
    for (kind, key, value) in cases {
        assert_refused(
            &learner(json!({"kind": kind, key: value})),
            &problem.data(),
            &format!("`{key}` must be"),
        );
    }
}

#[test]
fn mistyped_settings_are_named() {
    let cases = [
        ("kind = 'svm'\ncost = 1", "unknown field `cost`"),
        ("kind = 'smv'", "unknown variant `smv`"),
        ("kind = 'svm'\nclass_weights = 'even'", "\"balanced\""),
        ("kind = 'forest'\nmax_features = 0.5", "\"sqrt\""),
    ];
    for (text, words) in cases {
        let error = toml::from_str::<Learner>(text).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn extreme_scales_give_a_usable_model_or_an_error() {
    for (scale, c) in [
        (1e-30, 1e-12),
        (1e-30, 1e12),
        (1e14, 1e-12),
        (1e14, 1e12),
        (1.0, 1e12),
        (1e14, 1.0),
    ] {
        let problem = Problem::texts(30, 12, 3, 2).map(|_, value| value * scale);
        for mut settings in every_learner().iter().map(|learner| json!(learner)) {
            if let Some(old) = settings.get_mut("c") {
                *old = json!(c);
            }
            if let Ok(fitted) = learner(settings.clone()).fit(&problem.data(), 1, &no_progress) {
                let shares = probabilities(&fitted.model, &problem.rows[0]);
                assert!(
                    shares.iter().all(|share| share.is_finite()),
                    "{settings} at {scale}: {shares:?}"
                );
            }
        }
    }
}

#[test]
fn fits_too_large_for_memory_are_refused_up_front() {
    let matrix = sprs::CsMatI::new(
        (2, 4_000_000_000),
        vec![0, 1, 2],
        vec![0, 1],
        vec![1.0, 1.0],
    );
    for learner in every_learner()
        .iter()
        .filter(|learner| learner.kind() != "knn")
    {
        assert_refused(
            learner,
            &Dataset::new(matrix.view(), &[0, 1], 2),
            "MB of memory",
        );
    }
}

#[test]
fn dense_learners_parse_in_every_build_and_keep_their_limit() {
    let problem = Problem::texts(30, 12, 3, 2);
    let knn = learner(json!({"kind": "knn", "memory_limit_mb": 0}));
    assert_refused(&knn, &problem.data(), "raise `memory_limit_mb`");
    let words = if cfg!(feature = "dense") {
        "raise `memory_limit_mb`"
    } else {
        "the Cargo feature `dense`"
    };
    for kind in ["kernel-svm", "dense-logistic", "gaussian-bayes", "tree"] {
        assert_refused(
            &learner(json!({"kind": kind, "memory_limit_mb": 0})),
            &problem.data(),
            words,
        );
    }
}
