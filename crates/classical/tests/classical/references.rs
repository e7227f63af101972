//! Against values recorded from scikit-learn by `record_references.py`.

use mashair_classical::{Error, Learner, LogisticSettings, MaxentSettings};
use serde::Deserialize;

use crate::common::{Problem, assert_close, fit, linear, probabilities, with};

type Outputs = Vec<(Learner, Vec<Vec<f32>>)>;

#[derive(Deserialize)]
struct Reference {
    rows: Vec<Vec<f32>>,
    labels: Vec<u32>,
    new_rows: Vec<Vec<f32>>,
    objectives: Vec<(Learner, f64)>,
    probabilities: Outputs,
    #[cfg(feature = "dense")]
    worst_margins: Outputs,
}

fn references() -> impl Iterator<Item = (Problem, Reference)> {
    #[derive(Deserialize)]
    struct File {
        problems: Vec<Reference>,
    }
    let file: File = serde_json::from_str(include_str!("references.json")).unwrap();
    file.problems.into_iter().map(|reference| {
        (
            Problem::new(reference.rows.clone(), reference.labels.clone()),
            reference,
        )
    })
}

fn in_this_build<T>((learner, _): &&(Learner, T)) -> bool {
    !matches!(learner.validate(), Err(Error::NeedsDenseFeature { .. }))
}

#[test]
fn objectives_are_within_a_thousandth_of_the_minimum() {
    for (problem, reference) in references() {
        for (learner, minimum) in reference.objectives.iter().filter(in_this_build) {
            let data = problem.data();
            let fitted = fit(learner, &data);
            let model = linear(&fitted.model);
            let found = match *learner {
                Learner::Svm(ref settings) => settings.objective(model, &data),
                Learner::Logistic(ref settings) => settings.objective(model, &data),
                Learner::Maxent(MaxentSettings { c, .. }) => {
                    with(LogisticSettings::default(), |it| it.c = c).objective(model, &data)
                }
                _ => unreachable!(),
            };
            let excess = found.unwrap() / minimum - 1.0;
            assert!(
                (-1e-5..1e-3).contains(&excess),
                "{learner:?}, {} classes: {excess} {:?}",
                problem.class_count,
                fitted.warnings
            );
            assert_eq!(fitted.warnings, [], "{learner:?}");
        }
    }
}

#[test]
fn probabilities_match_to_five_places() {
    for (problem, reference) in references() {
        for (learner, expected) in reference.probabilities.iter().filter(in_this_build) {
            let model = problem.fit(learner);
            for (row, expected) in reference.new_rows.iter().zip(expected) {
                assert_close(&probabilities(&model, row), expected, 1e-5, learner);
            }
        }
    }
}

#[test]
#[cfg(feature = "dense")]
fn kernel_margins_match() {
    for (problem, reference) in references() {
        for (learner, expected) in reference.worst_margins.iter().filter(in_this_build) {
            let model = problem.fit(learner);
            for (row, expected) in reference.new_rows.iter().zip(expected) {
                assert_close(&crate::common::scores(&model, row), expected, 5e-3, learner);
            }
        }
    }
}
