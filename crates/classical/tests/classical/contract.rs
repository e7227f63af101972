//! What every learner promises.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mashair_classical::{Dataset, Error, Learner, Model};
use serde_json::json;

use crate::common::{
    Problem, assert_close, best, every_learner, fit, learner, probabilities, scores, sparse,
};

#[test]
fn models_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Model, Learner, Error)>();
}

#[test]
fn every_learner_learns_and_gives_probabilities() {
    // These counts reach each width of the vector kernels, and several groups of lanes.
    for classes in [2, 3, 4, 7, 19] {
        let [train, test] =
            [1, 2].map(|seed| Problem::texts(30 * classes, 5 * classes.max(5), classes, seed));
        for learner in every_learner() {
            let model = train.fit(&learner);
            let accuracy = test.accuracy(&model);
            assert!(
                accuracy > 0.15 + 1.0 / classes as f64,
                "{learner:?}, {classes} classes: {accuracy}"
            );
            for row in &test.rows {
                let shares = probabilities(&model, row);
                assert!(shares.iter().all(|&share| share >= 0.0));
                assert_close(&[shares.iter().sum()], &[1.0], 1e-5, &learner);
                assert_eq!(best(&shares), best(&scores(&model, row)));
            }
        }
    }
}

#[test]
fn the_model_does_not_depend_on_the_threads() {
    let problem = Problem::texts(200, 60, 20, 3);
    for learner in every_learner() {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| problem.fit(&learner)).to_stored()
        });
        assert_eq!(format!("{one:?}"), format!("{three:?}"), "{learner:?}");
    }
}

#[test]
fn chosen_rows_and_sliced_views_equal_a_copy_of_them() {
    let whole = Problem::texts(90, 30, 3, 4);
    let copy = Problem::new(whole.rows[20..70].to_vec(), whole.labels[20..70].to_vec());
    let rows: Vec<usize> = (20..70).collect();
    let slice = Dataset::new(whole.matrix.slice_outer(20..70), &copy.labels, 3);
    for learner in every_learner() {
        let expected = copy.fit(&learner);
        assert_eq!(
            fit(&learner, &whole.data().with_rows(&rows)).model,
            expected,
            "{learner:?}"
        );
        assert_eq!(fit(&learner, &slice).model, expected, "{learner:?}");
    }
}

#[test]
fn a_class_without_rows_is_never_predicted_and_changes_nothing() {
    for classes in [2, 3] {
        let compact = Problem::texts(60, 30, classes, 5);
        let labels: Vec<u32> = compact.labels.iter().map(|label| 2 * label + 1).collect();
        let spread = Dataset::new(compact.matrix.view(), &labels, 2 * classes + 1);
        for learner in every_learner() {
            let (model, expected) = (fit(&learner, &spread).model, compact.fit(&learner));
            for row in compact.rows.iter().chain([&vec![0.0; 30]]) {
                assert!(scores(&model, row).iter().all(|score| score.is_finite()));
                let mut widened: Vec<f32> = probabilities(&expected, row)
                    .into_iter()
                    .flat_map(|share| [0.0, share])
                    .collect();
                widened.push(0.0);
                assert_close(&probabilities(&model, row), &widened, 1e-5, &learner);
            }
        }
    }
}

#[test]
fn scoring_takes_columns_in_any_order_and_ignores_unknown_ones() {
    let problem = Problem::texts(60, 30, 3, 6);
    for learner in every_learner() {
        let model = problem.fit(&learner);
        let (mut columns, mut values) = sparse(&problem.rows[0]);
        columns.extend([30, 31, u32::MAX]);
        values.extend([5.0; 3]);
        columns.reverse();
        values.reverse();
        let mut out = [0.0; 3];
        model.scores(&columns, &values, &mut out);
        assert_close(&out, &scores(&model, &problem.rows[0]), 1e-5, &learner);
        model.scores(&columns, &values, &mut out[..2]);
        assert!(out[0].is_nan());
    }
}

#[test]
fn rows_that_say_nothing_give_the_commonest_class() {
    for value in [0.0, 1.0] {
        let problem = Problem::new(vec![vec![value; 3]; 12], [1, 1, 1, 0].repeat(3));
        for learner in every_learner() {
            let shares = probabilities(&fit(&learner, &problem.data()).model, &problem.rows[0]);
            let ignores_priors = ["balanced", "complement"]
                .iter()
                .any(|word| json!(learner).to_string().contains(word));
            assert!(shares.iter().all(|share| share.is_finite()), "{learner:?}");
            assert!(
                ignores_priors || best(&shares) == 1,
                "{learner:?}: {shares:?}"
            );
        }
    }
}

#[test]
fn progress_rises_to_one_and_can_cancel() {
    let problem = Problem::texts(90, 30, 3, 7);
    for learner in every_learner() {
        let seen = Mutex::new(Vec::new());
        let watch = |fraction| {
            seen.lock().unwrap().push(fraction);
            ControlFlow::Continue(())
        };
        learner.fit(&problem.data(), 1, &watch).unwrap();
        let seen = seen.into_inner().unwrap();
        assert!(
            seen.is_sorted() && seen[0] == 0.0 && seen[seen.len() - 1] > 1.0 - 1e-9,
            "{learner:?}: {seen:?}"
        );
        let cancel = |fraction| {
            if fraction > 0.0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        assert_eq!(
            learner.fit(&problem.data(), 1, &cancel),
            Err(Error::Cancelled)
        );
    }
}

#[test]
fn settings_survive_toml_and_name_their_kind() {
    let lists = [
        json!({"kind": "svm", "class_weights": [1, 2.5]}),
        json!({"kind": "forest", "max_features": 7}),
    ];
    for learner in every_learner().into_iter().chain(lists.map(learner)) {
        let text = toml::to_string(&learner).unwrap();
        assert!(
            text.starts_with(&format!("kind = \"{}\"", learner.kind())),
            "{text}"
        );
        assert_eq!(toml::from_str::<Learner>(&text).unwrap(), learner);
    }
}

#[test]
fn votes_are_weighted_means_of_their_members() {
    let problem =
        Problem::texts(90, 30, 3, 8).map(|column, value| if column < 12 { value } else { 0.0 });
    let members = ["multinomial", "bernoulli", "complement"]
        .map(|variant| json!({"kind": "bayes", "variant": variant}));
    let models = members.clone().map(|member| problem.fit(&learner(member)));
    let [soft, hard] = ["soft", "hard"].map(|voting| {
        problem.fit(&learner(
            json!({"kind": "vote", "voting": voting, "members": members, "weights": [1, 1, 2]}),
        ))
    });
    for row in &problem.rows {
        let (mut mean, mut votes) = ([0.0; 3], [0.0; 3]);
        for (model, share) in models.iter().zip([0.25, 0.25, 0.5]) {
            let opinion = probabilities(model, row);
            mean.iter_mut()
                .zip(&opinion)
                .for_each(|(mean, opinion)| *mean += share * opinion);
            votes[best(&opinion)] += share;
        }
        assert_close(&probabilities(&soft, row), &mean, 1e-6, &"soft");
        assert_close(&probabilities(&hard, row), &votes, 1e-3, &"hard");
    }
}
