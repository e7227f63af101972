use fastrand::Rng;
use mashair_eval::{Interval, Intervals, Metrics};

use crate::{assert_close, assert_near, names, on_threads};

/// Two classes of equal size, and answers that are right four times in five.
fn sample(rows: usize, rng: &mut Rng) -> (Vec<u32>, Vec<Option<u32>>) {
    let row = |_| {
        let actual = rng.u32(..2);
        (actual, Some(actual ^ u32::from(rng.u32(..5) == 0)))
    };
    (0..rows).map(row).unzip()
}

fn bootstrap(truth: &[u32], predicted: &[Option<u32>], groups: Option<&[u32]>) -> Intervals {
    Intervals::bootstrap(
        &names(&["negative", "positive"]),
        truth,
        predicted,
        groups,
        7,
    )
    .unwrap()
}

fn width(interval: Interval) -> f64 {
    interval.high - interval.low
}

#[test]
fn wilson_matches_scipy() {
    for (successes, trials, low, high) in [
        (8, 10, 0.490_162_471_537, 0.943_317_848_546),
        (0, 20, 0.0, 0.161_125_158_053),
        (863, 1000, 0.840_294_903_972, 0.882_926_869_367),
        (0, 0, 0.0, 1.0),
    ] {
        let interval = Interval::wilson(successes, trials);
        assert_close(interval.low, low);
        assert_close(interval.high, high);
    }
}

#[test]
fn the_bootstrap_agrees_with_wilson_with_and_without_bundles() {
    for rows in [500, 50_000] {
        let (mut truth, mut predicted) = sample(rows, &mut Rng::with_seed(1));
        // Rows sorted by outcome must not make the bundles alike.
        let mut pairs: Vec<_> = truth.iter().copied().zip(predicted).collect();
        pairs.sort_unstable();
        (truth, predicted) = pairs.iter().copied().unzip();
        let right = pairs
            .iter()
            .filter(|(actual, answer)| *answer == Some(*actual))
            .count();
        let wilson = Interval::wilson(right, rows);
        let found = bootstrap(&truth, &predicted, None).accuracy;
        assert_near(found.low, wilson.low, 0.1 * width(wilson));
        assert_near(found.high, wilson.high, 0.1 * width(wilson));
    }
}

#[test]
fn intervals_cover_the_true_score_95_times_in_100() {
    let mut rng = Rng::with_seed(2);
    let mut covered = [0.0; 4];
    for _ in 0..300 {
        let (truth, predicted) = sample(300, &mut rng);
        let found = bootstrap(&truth, &predicted, None);
        let all = [
            found.accuracy,
            found.balanced_accuracy,
            found.macro_f1,
            found.f1_pn.unwrap(),
        ];
        for (covered, interval) in covered.iter_mut().zip(all) {
            *covered += f64::from(interval.contains(0.8)) / 300.0;
        }
    }
    covered
        .into_iter()
        .for_each(|share| assert_near(share, 0.95, 0.035));
}

#[test]
fn copies_are_not_more_evidence() {
    let (truth, predicted) = sample(400, &mut Rng::with_seed(3));
    let groups = Vec::from_iter(0..400).repeat(4);
    let once = bootstrap(&truth, &predicted, None);
    let (truth, predicted) = (truth.repeat(4), predicted.repeat(4));
    assert_eq!(bootstrap(&truth, &predicted, Some(&groups)), once);
    assert!(width(bootstrap(&truth, &predicted, None).accuracy) < 0.6 * width(once.accuracy));
}

#[test]
fn no_variation_is_not_certainty() {
    let perfect = bootstrap(&[0, 1, 0, 1], &[Some(0), Some(1), Some(0), Some(1)], None);
    assert_eq!(perfect.accuracy, Interval::wilson(4, 4));
    assert_eq!(
        bootstrap(&[0, 1], &[None, None], None).accuracy,
        Interval::wilson(0, 2)
    );
    assert!(width(bootstrap(&[0, 1], &[Some(0), None], Some(&[5, 5])).accuracy) > 0.8);
}

#[test]
fn threads_change_nothing() {
    let (truth, predicted) = sample(2000, &mut Rng::with_seed(4));
    let run = |threads| on_threads(threads, || bootstrap(&truth, &predicted, None));
    assert_eq!(run(1), run(3));
}

#[test]
fn an_interval_contains_its_score_even_with_many_tiny_classes() {
    let classes: Vec<String> = (0..110).map(|class| class.to_string()).collect();
    // Ten large classes that are always right, and a hundred single rows that are unanswered.
    let truth: Vec<u32> = (0..600)
        .map(|row| if row < 100 { row + 10 } else { row % 10 })
        .collect();
    let predicted: Vec<_> = truth
        .iter()
        .map(|&class| (class < 10).then_some(class))
        .collect();
    let metrics = Metrics::new(&classes, &truth, &predicted).unwrap();
    let found = Intervals::bootstrap(&classes, &truth, &predicted, None, 0).unwrap();
    assert!(found.macro_f1.contains(metrics.macro_f1));
    assert!(found.balanced_accuracy.contains(metrics.balanced_accuracy));
}
