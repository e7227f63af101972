//! Small problems, and short ways to fit and score them.

use mashair_classical::{Dataset, Fitted, Learner, Linear, Model, no_progress};
use serde_json::{Value, json};
use sprs::CsMatI;

pub struct Problem {
    pub rows: Vec<Vec<f32>>,
    pub matrix: CsMatI<f32, u32, usize>,
    pub labels: Vec<u32>,
    pub class_count: usize,
}

impl Problem {
    pub fn new(rows: Vec<Vec<f32>>, labels: Vec<u32>) -> Self {
        let mut matrix = CsMatI::empty(sprs::CSR, rows[0].len());
        for row in &rows {
            let (columns, values) = sparse(row);
            matrix =
                matrix.append_outer_csvec(sprs::CsVecI::new(row.len(), columns, values).view());
        }
        let class_count = labels.iter().max().map_or(0, |&class| class as usize + 1);
        Self {
            rows,
            matrix,
            labels,
            class_count,
        }
    }

    /// Rows like short texts: each class favours its own features, and all use any.
    pub fn texts(rows: usize, features: usize, classes: usize, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let labels: Vec<u32> = (0..rows).map(|row| (row % classes) as u32).collect();
        let text = |&class: &u32| {
            let mut row = vec![0.0; features];
            for word in 0..8 {
                let own = rng.usize(..features / classes) * classes + class as usize;
                row[if word < 4 { own } else { rng.usize(..features) }] = 0.2 + 0.4 * rng.f32();
            }
            row
        };
        Self::new(labels.iter().map(text).collect(), labels)
    }

    /// The same labels, with each value replaced by `change(column, value)`.
    pub fn map(&self, mut change: impl FnMut(usize, f32) -> f32) -> Self {
        let row = |row: &Vec<f32>| {
            row.iter()
                .enumerate()
                .map(|(column, &value)| change(column, value))
                .collect()
        };
        Self::new(self.rows.iter().map(row).collect(), self.labels.clone())
    }

    pub fn data(&self) -> Dataset<'_> {
        Dataset::new(self.matrix.view(), &self.labels, self.class_count)
    }

    /// Fits, and insists that there is no warning.
    pub fn fit(&self, learner: &Learner) -> Model {
        let Fitted { model, warnings } = fit(learner, &self.data());
        assert_eq!(warnings, [], "{learner:?}");
        model
    }

    pub fn accuracy(&self, model: &Model) -> f64 {
        let right = self
            .rows
            .iter()
            .zip(&self.labels)
            .filter(|(row, label)| best(&scores(model, row)) == **label as usize);
        right.count() as f64 / self.rows.len() as f64
    }
}

pub fn fit(learner: &Learner, data: &Dataset) -> Fitted {
    learner
        .fit(data, 1, &no_progress)
        .unwrap_or_else(|error| panic!("{learner:?}: {error}"))
}

pub fn learner(settings: Value) -> Learner {
    serde_json::from_value(settings).unwrap()
}

/// One of each kind that this build can fit, and the variants that take another path.
pub fn every_learner() -> Vec<Learner> {
    let forest = json!({"kind": "forest", "trees": 20});
    let mut all = vec![
        json!({"kind": "svm"}),
        json!({"kind": "svm", "loss": "hinge", "class_weights": "balanced"}),
        json!({"kind": "bayes-svm"}),
        json!({"kind": "logistic"}),
        json!({"kind": "logistic", "multiclass": "one-vs-rest"}),
        json!({"kind": "bayes"}),
        json!({"kind": "bayes", "variant": "bernoulli"}),
        json!({"kind": "bayes", "variant": "complement"}),
        json!({"kind": "maxent"}),
        json!({"kind": "knn"}),
        json!({"kind": "vote"}),
        json!({"kind": "vote", "voting": "hard", "members": [{"kind": "svm"}, {"kind": "bayes"}, forest]}),
        json!({"kind": "forest", "trees": 20, "max_depth": 6}),
    ];
    if cfg!(feature = "dense") {
        all.extend(
            ["kernel-svm", "dense-logistic", "gaussian-bayes", "tree"]
                .map(|kind| json!({"kind": kind})),
        );
    }
    all.into_iter().map(learner).collect()
}

pub fn sparse(row: &[f32]) -> (Vec<u32>, Vec<f32>) {
    (0..)
        .zip(row.iter().copied())
        .filter(|&(_, value)| value != 0.0)
        .unzip()
}

pub fn scores(model: &Model, row: &[f32]) -> Vec<f32> {
    let (columns, values) = sparse(row);
    let mut out = vec![0.0; model.class_count()];
    model.scores(&columns, &values, &mut out);
    out
}

pub fn probabilities(model: &Model, row: &[f32]) -> Vec<f32> {
    let mut out = scores(model, row);
    model.to_probabilities(&mut out);
    out
}

pub fn best(scores: &[f32]) -> usize {
    (0..scores.len()).fold(0, |best, class| {
        if scores[class] > scores[best] {
            class
        } else {
            best
        }
    })
}

pub fn linear(model: &Model) -> &Linear {
    let Model::Linear(linear) = model else {
        panic!("not linear: {model:?}")
    };
    linear
}

#[track_caller]
pub fn assert_close(
    found: &[f32],
    expected: &[f32],
    tolerance: f32,
    context: &impl std::fmt::Debug,
) {
    let close = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{context:?}: found {found:?}, expected {expected:?}");
}

/// `value` after `change`.
pub fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}
