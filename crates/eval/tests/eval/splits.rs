use fastrand::Rng;
use mashair_eval::{Error, Split, holdout, merge_groups, repeated_folds, stratified_folds};

use crate::{count, labels_of};

/// The largest difference between two folds in some count.
fn spread(splits: &[Split], count: impl Fn(&[usize]) -> usize) -> usize {
    let counts: Vec<usize> = splits.iter().map(|split| count(&split.test)).collect();
    counts.iter().max().unwrap() - counts.iter().min().unwrap()
}

fn sorted(parts: &[&[usize]]) -> Vec<usize> {
    let mut rows = parts.concat();
    rows.sort_unstable();
    rows
}

#[test]
fn folds_of_single_rows_differ_by_at_most_one() {
    let mut rng = Rng::with_seed(1);
    for seed in 0..300 {
        let (k, classes) = (rng.usize(2..12), rng.u32(1..9));
        let labels: Vec<u32> = (0..rng.usize(k..200)).map(|_| rng.u32(..classes)).collect();
        let splits = stratified_folds(&labels, None, k, seed).unwrap();
        assert!(spread(&splits, <[usize]>::len) <= 1);
        for class in 0..classes {
            assert!(spread(&splits, |rows| count(&labels, rows, class)) <= 1);
        }
    }
}

#[test]
fn grouped_folds_partition_the_rows_and_never_leak() {
    let mut rng = Rng::with_seed(2);
    for seed in 0..300 {
        let k = rng.u32(2..8);
        let mut groups: Vec<u32> = (0..k).collect();
        let range = rng.u32(1..30);
        groups.extend((0..rng.usize(..150)).map(|_| rng.u32(..range).pow(2) / range));
        let labels: Vec<u32> = groups.iter().map(|_| u32::MAX - rng.u32(..3)).collect();
        let all: Vec<usize> = (0..labels.len()).collect();
        let splits = stratified_folds(&labels, Some(&groups), k as usize, seed).unwrap();
        for split in &splits {
            assert!(!split.test.is_empty() && split.test.is_sorted() && split.train.is_sorted());
            assert_eq!(sorted(&[&split.train, &split.test]), all);
            assert!(
                split
                    .test
                    .iter()
                    .all(|&a| split.train.iter().all(|&b| groups[a] != groups[b]))
            );
        }
        assert_eq!(
            sorted(
                &splits
                    .iter()
                    .map(|split| &split.test[..])
                    .collect::<Vec<_>>()
            ),
            all
        );
    }
}

#[test]
fn groups_of_mixed_classes_are_balanced() {
    let mut rng = Rng::with_seed(3);
    let groups: Vec<u32> = (0..5000).map(|_| rng.u32(..2000)).collect();
    let labels: Vec<u32> = groups.iter().map(|_| rng.u32(..20).min(2)).collect();
    let splits = stratified_folds(&labels, Some(&groups), 10, 0).unwrap();
    for class in 0..3 {
        assert!(spread(&splits, |rows| count(&labels, rows, class)) <= 1);
    }
}

#[test]
fn a_giant_group_does_not_keep_a_rare_class_out_of_its_fold() {
    let labels = labels_of(&[600, 10]);
    let groups: Vec<u32> = (0..610).map(|row| row.max(500)).collect();
    for split in stratified_folds(&labels, Some(&groups), 5, 0).unwrap() {
        assert_eq!(count(&labels, &split.test, 1), 2);
    }
}

#[test]
fn seeds_and_repeats_give_their_own_folds() {
    let labels = labels_of(&[30, 20]);
    let once = stratified_folds(&labels, None, 5, 7).unwrap();
    let repeated = repeated_folds(&labels, None, 5, 2, 7).unwrap();
    assert_eq!(repeated.len(), 10);
    assert_eq!(repeated[..5], once);
    assert!(repeated[5..].iter().all(|split| !once.contains(split)));
    assert_ne!(stratified_folds(&labels, None, 5, 8).unwrap(), once);
}

#[test]
fn impossible_folds_are_errors() {
    let labels = [0, 1, 0, 1];
    let error = |groups, k, repeats| repeated_folds(&labels, groups, k, repeats, 0).unwrap_err();
    assert_eq!(
        error(None, 1, 1).to_string(),
        "the number of folds must be at least 2, not 1"
    );
    assert_eq!(error(None, 5, 1), Error::TooFewRows { rows: 4, parts: 5 });
    assert_eq!(
        error(Some(&[1, 1, 2, 2]), 3, 1),
        Error::TooFewGroups {
            rows: 4,
            groups: 2,
            parts: 3
        }
    );
    assert!(matches!(error(Some(&[1]), 2, 1), Error::Length { .. }));
    assert!(matches!(
        error(None, usize::MAX, 1),
        Error::TooFewRows { .. }
    ));
    assert!(matches!(error(None, 2, 0), Error::Setting { .. }));
    assert!(matches!(error(None, 2, usize::MAX), Error::TooMany { .. }));
    assert!(matches!(
        stratified_folds(&[0; 50_000], None, 50_000, 0),
        Err(Error::TooMany { .. })
    ));
}

#[test]
fn a_holdout_gives_each_part_its_share_of_each_class() {
    let labels = labels_of(&[700, 200, 100]);
    let parts = holdout(&labels, None, 0.1, 0.2, 0).unwrap();
    let counts = |rows: &[usize]| [0, 1, 2].map(|class| count(&labels, rows, class));
    assert_eq!(counts(&parts.train), [490, 140, 70]);
    assert_eq!(counts(&parts.validation), [70, 20, 10]);
    assert_eq!(counts(&parts.test), [140, 40, 20]);
    assert!(
        holdout(&labels, None, 0.0, 0.2, 0)
            .unwrap()
            .validation
            .is_empty()
    );
    assert!(holdout(&labels, None, 0.2, 0.0, 0).unwrap().test.is_empty());
}

#[test]
fn a_holdout_keeps_its_size_when_every_class_is_tiny() {
    let parts = holdout(&labels_of(&[2; 200]), None, 0.0, 0.2, 0).unwrap();
    assert!(parts.test.len().abs_diff(80) <= 2, "{}", parts.test.len());
}

#[test]
fn a_holdout_keeps_groups_whole_and_fills_every_part() {
    let parts = holdout(&[0; 6], Some(&[1, 1, 1, 2, 2, 3]), 0.01, 0.01, 0).unwrap();
    assert_eq!(
        [parts.train, parts.validation, parts.test],
        [vec![0, 1, 2], vec![3, 4], vec![5]]
    );
    for (validation, test) in [(0.5, 0.5), (-0.1, 0.3), (f64::NAN, 0.1), (0.0, 20.0)] {
        assert!(matches!(
            holdout(&[0; 9], None, validation, test, 0),
            Err(Error::Setting { .. })
        ));
    }
    assert!(matches!(
        holdout(&[0, 1], None, 0.1, 0.1, 0),
        Err(Error::TooFewRows { .. })
    ));
}

#[test]
fn merged_groups_follow_chains() {
    assert_eq!(
        merge_groups(&[5, 9, 5, 7, 9, 7], &[0, 1, 2, 3, 2, 4]),
        [0, 0, 0, 1, 0, 1]
    );
    assert_eq!(merge_groups(&[1, 1], &[0, 2, 2, 3]), [0, 0, 0, 1]);
    let a: Vec<u32> = (0..100_000).map(|row| row / 2).collect();
    let b: Vec<u32> = (1..=100_000).map(|row| row / 2).collect();
    assert_eq!(merge_groups(&a, &b), vec![0; 100_000]);
}

#[test]
fn overlap_counts_test_rows() {
    let split = Split {
        train: vec![0, 1],
        test: vec![2, 3, 4, 9],
    };
    assert_eq!(split.overlap(&[7, 8, 7, 7, 9]), 2);
}
