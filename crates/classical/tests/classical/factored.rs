//! A matrix whose rows share parts.

use mashair_classical::ndarray::{Axis, concatenate};
use mashair_classical::{Dataset, Factored, Matrix, no_progress};
use serde_json::json;

use crate::common::{Problem, assert_close, fit, learner, linear};

#[test]
fn a_factored_matrix_gives_the_model_of_its_product() {
    for classes in [2, 3] {
        let (own, multiples) = (
            Problem::texts(90, 12, classes, 1),
            Problem::texts(90, 30, classes, 2),
        );
        let parts = Problem::texts(30, 12, classes, 3).matrix;
        let [own_cells, multiples] = [&own, &multiples].map(|problem| problem.matrix.to_dense());
        let whole = &own_cells + multiples.dot(&parts.to_dense());
        let stored = concatenate![Axis(1), own_cells, multiples];
        let stored = Problem::new(
            stored.outer_iter().map(|row| row.to_vec()).collect(),
            Vec::new(),
        );
        let factored = Factored {
            rows: stored.matrix.view(),
            parts: parts.view(),
            squared_norms: &Vec::from_iter(whole.outer_iter().map(|row| row.dot(&row))),
        };
        let data = Dataset::new(Matrix::Factored(&factored), &own.labels, classes);
        for settings in [
            json!({"kind": "svm", "tolerance": 1e-7}),
            json!({"kind": "logistic", "tolerance": 1e-7, "c": 10}),
            json!({"kind": "bayes", "variant": "complement"}),
        ] {
            let learner = learner(settings);
            let expected = fit(&learner, &Dataset::new(&whole, &own.labels, classes)).model;
            let found = fit(&learner, &data).model;
            assert_close(
                linear(&found).weights(),
                linear(&expected).weights(),
                0.01,
                &learner,
            );
        }
        assert!(
            learner(json!({"kind": "forest"}))
                .fit(&data, 0, &no_progress)
                .is_err()
        );
    }
}
