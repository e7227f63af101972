//! Stored models come back whole, and damaged ones do no harm.

use mashair_classical::{Array, Error, Model, Stored};
use serde_json::{Value, json};

use crate::common::{Problem, assert_close, every_learner, probabilities, scores};

#[test]
fn every_model_comes_back_equal() {
    let problem = Problem::texts(60, 30, 3, 1);
    for learner in every_learner() {
        let model = problem.fit(&learner);
        let Stored { header, mut arrays } = model.to_stored();
        let header = serde_json::from_str(&serde_json::to_string(&header).unwrap()).unwrap();
        arrays.reverse();
        assert_eq!(
            Model::from_stored(Stored { header, arrays }).unwrap(),
            model
        );
    }
}

#[test]
fn missing_extra_and_non_finite_arrays_are_refused() {
    let problem = Problem::texts(60, 30, 3, 2);
    for learner in every_learner() {
        let whole = problem.fit(&learner).to_stored();
        for place in 0..whole.arrays.len() {
            let [mut missing, mut twice, mut longer] = [(); 3].map(|()| whole.clone());
            missing.arrays.remove(place);
            twice.arrays.push(whole.arrays[place].clone());
            match &mut longer.arrays[place].1 {
                Array::F32(values) => values.push(f32::NAN),
                Array::U32(values) => values.push(u32::MAX),
            }
            for damaged in [missing, twice, longer] {
                assert!(
                    matches!(Model::from_stored(damaged), Err(Error::InvalidModel(_))),
                    "{learner:?}, array {place}"
                );
            }
        }
    }
}

fn damage(stored: &mut Stored, rng: &mut fastrand::Rng) {
    let numbers = [0, 1, 2, 3, 29, 30, 1000, u32::MAX - 1, u32::MAX];
    let (number, place) = (
        numbers[rng.usize(..numbers.len())],
        rng.usize(..stored.arrays.len()),
    );
    match (&mut stored.arrays[place].1, rng.u8(..4)) {
        (Array::F32(values), 0) => values.truncate(rng.usize(..=values.len())),
        (Array::U32(values), 0) => values.truncate(rng.usize(..=values.len())),
        (Array::F32(values), 1 | 2) => rng
            .choice(values)
            .into_iter()
            .for_each(|value| *value = f32::from_bits(rng.u32(..))),
        (Array::U32(values), 1 | 2) => rng
            .choice(values)
            .into_iter()
            .for_each(|value| *value = number),
        _ => {
            let mut header = json!(stored.header);
            let scalars: Vec<_> = header
                .as_object_mut()
                .unwrap()
                .values_mut()
                .filter(|value| value.is_u64())
                .collect();
            rng.choice(scalars)
                .into_iter()
                .for_each(|value| *value = json!(number));
            stored.header = serde_json::from_value(header).unwrap();
        }
    }
}

#[test]
fn a_damaged_model_is_refused_or_scores_without_a_panic() {
    let problem = Problem::texts(30, 30, 3, 3);
    let mut rng = fastrand::Rng::with_seed(3);
    for learner in every_learner() {
        let whole = problem.fit(&learner).to_stored();
        let mut refused = 0;
        for _ in 0..400 {
            let mut stored = whole.clone();
            damage(&mut stored, &mut rng);
            match Model::from_stored(stored) {
                Ok(model) => problem
                    .rows
                    .iter()
                    .for_each(|row| drop(probabilities(&model, row))),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 0, "{learner:?}");
    }
}

/// Models written out by hand from docs/classical.md, so that the layout cannot drift.
#[test]
fn the_documented_layouts_open_in_every_build() {
    let floats = |name: &str, values: &[f32]| (name.to_owned(), Array::F32(values.into()));
    let indices = |name: &str, values: &[u32]| (name.to_owned(), Array::U32(values.into()));
    let check = |header: Value, arrays, expected: [f32; 2]| {
        let model = Model::from_stored(Stored {
            header: serde_json::from_value(header.clone()).unwrap(),
            arrays,
        });
        assert_close(&scores(&model.unwrap(), &[2.0]), &expected, 1e-6, &header);
    };
    let linear = json!({"kind": "linear", "link": "softmax", "presence": false});
    check(
        linear.clone(),
        vec![floats("weights", &[1.0, -1.0]), floats("bias", &[0.5, 0.0])],
        [2.5, -2.0],
    );
    let arrays = vec![
        floats("weights", &[2.0]),
        floats("0.weights", &[0.0, 0.0]),
        floats("0.bias", &[0.0, 3.0_f32.ln()]),
    ];
    check(
        json!({"kind": "vote", "voting": "soft", "members": [linear]}),
        arrays,
        [0.25, 0.75],
    );
    let arrays = vec![
        indices("node_counts", &[3]),
        indices("features", &[0, u32::MAX, u32::MAX]),
        floats("thresholds", &[1.0, 0.0, 0.0]),
        indices("targets", &[2, 0, 2]),
        indices("mixture_lengths", &[2]),
        floats("mixtures", &[0.125, 0.875]),
    ];
    check(
        json!({"kind": "forest", "class_count": 2, "feature_count": 1}),
        arrays,
        [0.125, 0.875],
    );
    let arrays = vec![
        floats("means", &[0.0, 2.0]),
        floats("variances", &[1.0, 1.0]),
        floats("priors", &[0.5, 0.5]),
    ];
    check(json!({"kind": "gaussian-bayes"}), arrays, [-2.0, 0.0]);

    let mut kept = vec![
        indices("column_lengths", &[1]),
        indices("rows", &[1]),
        floats("values", &[3.0]),
        indices("labels", &[0, 1]),
    ];
    let header = json!({"kind": "neighbours", "class_count": 2, "k": 2, "metric": "euclidean", "weights": "distance"});
    check(header, kept.clone(), [1.0 / 3.0, 2.0 / 3.0]);
    kept.extend([
        floats("coefficients", &[0.0, 1.0, 1.0, 0.0]),
        floats("bias", &[0.0, 0.5, -0.5, 0.0]),
    ]);
    let kernel = json!({"kind": "polynomial", "gamma": 0.5, "coef0": 1.0, "degree": 2});
    check(
        json!({"kind": "kernel-svm", "class_count": 2, "kernel": kernel}),
        kept,
        [-14.5, 14.5],
    );
}
