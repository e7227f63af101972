//! Whole matrices in, from `sprs`, `ndarray` and linfa.

use mashair_classical::ndarray::{Array2, array};
use mashair_classical::{Dataset, Learner, Model};

use crate::common::{Problem, best, every_learner, fit, probabilities};

fn dense(problem: &Problem) -> Array2<f64> {
    problem.matrix.to_dense().mapv(f64::from)
}

#[test]
fn sparse_and_dense_matrices_give_what_single_rows_give() {
    let problem = Problem::texts(150, 12, 3, 2);
    let array = dense(&problem);
    for learner in every_learner() {
        let model = problem.fit(&learner);
        assert_eq!(
            fit(&learner, &Dataset::new(&array, &problem.labels, 3)).model,
            model
        );
        let by_row: Vec<_> = problem
            .rows
            .iter()
            .map(|row| probabilities(&model, row))
            .collect();
        assert!(
            model
                .probabilities(array.view())
                .unwrap()
                .iter()
                .eq(by_row.iter().flatten())
        );
        let classes: Vec<u32> = by_row.iter().map(|row| best(row) as u32).collect();
        assert_eq!(model.predict(&problem.matrix).unwrap(), classes);

        let json = serde_json::to_string(&model).unwrap();
        assert_eq!(serde_json::from_str::<Model>(&json).unwrap(), model);
    }
}

#[test]
fn input_of_another_shape_is_an_error() {
    let model = Problem::texts(20, 2, 2, 2).fit(&Learner::default());
    let refusal = |array: Array2<f32>| model.predict(&array).unwrap_err().to_string();
    assert!(refusal(array![[1.0, 2.0, 3.0]]).contains("3 columns, but the model was fitted on 2"));
    assert!(refusal(array![[1.0, f32::NAN]]).contains("row 0, column 1"));
    let mut scores = [0.0; 2];
    model.scores(&[0, 1], &[1.0], &mut scores);
    assert!(scores[0].is_nan());
}

#[cfg(feature = "dense")]
#[test]
fn linfa_cross_validates_our_learners() {
    use linfa::prelude::*;
    use mashair_classical::SvmSettings;
    use mashair_classical::ndarray::Array1;

    let problem = Problem::texts(150, 12, 3, 2);
    let names = ["neutral", "bad", "good"];
    let targets: Array1<_> = problem
        .labels
        .iter()
        .map(|&class| names[class as usize])
        .collect();
    let accuracies = linfa::Dataset::new(dense(&problem), targets)
        .cross_validate_single(3, &[SvmSettings::default()], |predicted, truth| {
            Ok(predicted.confusion_matrix(truth)?.accuracy())
        })
        .unwrap();
    assert!(accuracies[0] > 0.8, "{accuracies}");
}
