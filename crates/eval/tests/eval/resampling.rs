use std::ops::ControlFlow;

use fastrand::Rng;
use mashair_eval::{Error, Resampling};
use sprs::CsMatI;

use crate::{count, labels_of, names, on_threads};

type Matrix = CsMatI<f32, u32, usize>;

const WIDTH: usize = 40;

/// Rows whose first columns are common and whose last are rare, like words.
fn random_matrix(rows: usize, seed: u64) -> Matrix {
    let mut rng = Rng::with_seed(seed);
    let (mut offsets, mut columns, mut values) = (vec![0], vec![], vec![]);
    for _ in 0..rows {
        columns.extend((0..WIDTH as u32).filter(|column| rng.u32(..=column / 2) == 0));
        values.resize_with(columns.len(), || rng.f32() - 0.3);
        offsets.push(columns.len());
    }
    Matrix::new((rows, WIDTH), offsets, columns, values)
}

fn dense(matrix: &Matrix) -> Vec<Vec<f32>> {
    let mut rows = vec![vec![0.0; matrix.cols()]; matrix.rows()];
    for (&value, (row, column)) in matrix.iter() {
        rows[row as usize][column as usize] = value;
    }
    rows
}

fn distance(a: &[f32], b: &[f32]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2))
        .sum::<f64>()
        .sqrt()
}

#[test]
fn smote_rows_lie_between_a_row_and_a_neighbour_found_by_brute_force() {
    let mut labels = labels_of(&[60, 150, 25]);
    Rng::with_seed(0).shuffle(&mut labels);
    let features = random_matrix(labels.len(), 1);
    let original = dense(&features);
    for neighbours in [1, 5] {
        let result = Resampling::Smote { neighbours }
            .apply(features.view(), &labels, 4, 2)
            .unwrap();
        let rows = dense(&result.features);
        assert_eq!(
            (&rows[..235], &result.labels[..235]),
            (&original[..], &labels[..])
        );
        assert_eq!(result.labels[235..], labels_of(&[90, 0, 125]));
        assert_eq!(result.warnings, []);

        let mut ranks_used = vec![false; neighbours];
        for (new, &class) in rows.iter().zip(&result.labels).skip(235) {
            let members: Vec<_> = (0..235).filter(|&row| labels[row] == class).collect();
            let rank_from = |&from: &usize| {
                let from = &original[from];
                let mut near: Vec<_> = members.iter().map(|&row| &original[row]).collect();
                near.sort_by(|a, b| distance(from, a).total_cmp(&distance(from, b)));
                let detour =
                    |to: &[f32]| distance(from, new) + distance(new, to) - distance(from, to);
                near[1..=neighbours].iter().position(|to| detour(to) < 1e-6)
            };
            ranks_used[members
                .iter()
                .find_map(rank_from)
                .expect("on a line to a neighbour")] = true;
            assert!(!original.contains(new));
        }
        assert!(ranks_used.iter().all(|&used| used));
    }
}

#[test]
fn the_seed_alone_decides_the_result() {
    let (features, labels) = (random_matrix(900, 1), labels_of(&[600, 300]));
    for method in [
        Resampling::default(),
        Resampling::Oversample,
        Resampling::Undersample,
    ] {
        let run =
            |threads, seed| on_threads(threads, || method.apply(features.view(), &labels, 2, seed));
        assert_eq!(run(1, 7).unwrap(), run(3, 7).unwrap());
        assert_ne!(run(1, 7), run(1, 8));
    }
}

#[test]
fn tiny_classes_lower_k_with_a_warning() {
    let (features, labels) = (random_matrix(22, 1), labels_of(&[12, 3, 1, 6]));
    let result = Resampling::default()
        .apply(features.view(), &labels, 4, 0)
        .unwrap();
    assert_eq!(result.labels[22..], labels_of(&[0, 9, 11, 6]));
    assert!(
        dense(&result.features)[31..42]
            .iter()
            .all(|row| *row == dense(&features)[15])
    );
    assert_eq!(result.warnings.len(), 2);
    assert_eq!(
        result.warnings[0].describe(&names(&["negative", "positive"])),
        "class \"positive\" has 3 training rows, so SMOTE's neighbours were lowered from 5 to 2"
    );
    assert_eq!(
        result.warnings[1].to_string(),
        "class 2 has one training row, so SMOTE copied it"
    );
}

#[test]
fn random_resampling_keeps_or_repeats_real_rows() {
    let (features, labels) = (random_matrix(29, 1), labels_of(&[4, 0, 25]));
    for (method, size, distinct) in [
        (Resampling::Oversample, 25, 29),
        (Resampling::Undersample, 4, 8),
    ] {
        let mut rows = method.rows(&labels, 3).unwrap();
        assert!(rows.is_sorted());
        assert_eq!(
            [0, 1, 2].map(|class| count(&labels, &rows, class)),
            [size, 0, size]
        );
        let result = method.apply(features.view(), &labels, 3, 3).unwrap();
        assert_eq!(result.labels, labels_of(&[size, 0, size]));
        assert!(
            dense(&result.features)
                .into_iter()
                .eq(rows.iter().map(|&row| dense(&features).remove(row)))
        );
        rows.dedup();
        assert_eq!(rows.len(), distinct);
    }
}

#[test]
fn empty_and_sliced_matrices_work() {
    let whole = random_matrix(20, 1);
    let (slice, labels) = (whole.slice_outer(8..20), labels_of(&[9, 3]));
    for method in [
        Resampling::default(),
        Resampling::Oversample,
        Resampling::Undersample,
    ] {
        let result = method.apply(slice, &labels, 2, 0).unwrap();
        assert!(dense(&result.features).contains(&dense(&whole)[19]));
        let blank = method
            .apply(Matrix::zero((12, 0)).view(), &labels, 2, 0)
            .unwrap();
        assert_eq!(blank.labels, result.labels);
        assert!(
            method
                .apply(Matrix::zero((0, 3)).view(), &[], 0, 0)
                .unwrap()
                .labels
                .is_empty()
        );
    }
}

#[test]
fn bad_input_is_an_error() {
    let (mut features, labels) = (random_matrix(5, 1), labels_of(&[3, 2]));
    let smote = Resampling::default();
    assert_eq!(smote.rows(&labels, 0), Err(Error::SmoteNeedsFeatures));
    assert_eq!(
        smote.apply(features.to_csc().view(), &labels, 2, 0),
        Err(Error::NotCsr)
    );
    assert!(matches!(
        smote.apply(features.view(), &[0], 2, 0),
        Err(Error::Length { .. })
    ));
    assert!(matches!(
        smote.apply(features.view(), &labels, 1, 0),
        Err(Error::UnknownClass { .. })
    ));
    for neighbours in [0, usize::MAX] {
        let result = Resampling::Smote { neighbours }.apply(features.view(), &labels, 2, 0);
        assert!(matches!(result, Err(Error::Setting { .. })));
    }
    let stopped =
        smote.apply_with_progress(features.view(), &labels, 2, 0, &|_| ControlFlow::Break(()));
    assert_eq!(stopped, Err(Error::Cancelled));
    features.data_mut()[0] = f32::NAN;
    assert!(matches!(
        smote.apply(features.view(), &labels, 2, 0),
        Err(Error::Value { index: 0, .. })
    ));
    let skewed: Vec<u32> = (0..20_000).map(|row| row.max(10_000)).collect();
    assert!(matches!(
        Resampling::Oversample.rows(&skewed, 0),
        Err(Error::TooMany { .. })
    ));
}

#[test]
fn settings_round_trip_and_refuse_unknown_keys() {
    let read = |json: &str| serde_json::from_str::<Resampling>(json).ok();
    assert_eq!(
        read(r#"{"kind": "smote"}"#),
        Some(Resampling::Smote { neighbours: 5 })
    );
    assert_eq!(read(r#"{"kind": "smote", "neighbors": 3}"#), None);
    assert_eq!(read(r#"{"kind": "oversample", "neighbours": 3}"#), None);
    for method in [
        Resampling::Smote { neighbours: 3 },
        Resampling::Oversample,
        Resampling::Undersample,
    ] {
        assert_eq!(read(&serde_json::to_string(&method).unwrap()), Some(method));
    }
}
