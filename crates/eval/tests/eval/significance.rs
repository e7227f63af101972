//! The expected p-values are SciPy 1.17.1's.

use mashair_eval::{corrected_paired_t, holm, mcnemar, mcnemar_grouped};

use crate::assert_close;

/// Outcomes with the given disagreements, and two rows on which the models agree.
fn outcomes(only_a: usize, only_b: usize) -> (Vec<bool>, Vec<bool>) {
    let rows = [vec![(true, false); only_a], vec![(false, true); only_b]].concat();
    rows.into_iter()
        .chain([(true, true), (false, false)])
        .unzip()
}

#[test]
fn mcnemar_matches_the_binomial_and_chi_squared_tests() {
    for (only_a, only_b, p_value, exact) in [
        (10, 2, 0.038_574_218_75, true),
        (0, 5, 0.0625, true),
        (460, 540, 0.012_444_146_277, true),
        (1100, 1000, 0.030_745_034_759, false),
        (0, 0, 1.0, true),
        (4, 3, 1.0, true),
        (900, 900, 1.0, false),
    ] {
        let (a, b) = outcomes(only_a, only_b);
        let test = mcnemar(&a, &b).unwrap();
        assert_eq!(
            (test.only_a, test.only_b, test.exact),
            (only_a, only_b, exact)
        );
        assert_close(test.p_value, p_value);
    }
    assert!(mcnemar(&[true], &[]).is_err());
}

#[test]
fn copies_do_not_make_a_difference_significant() {
    for (only_a, only_b) in [(10, 4), (1050, 1000)] {
        let (a, b) = outcomes(only_a, only_b);
        let groups = Vec::from_iter(0..a.len() as u32).repeat(5);
        let grouped = mcnemar_grouped(&a.repeat(5), &b.repeat(5), Some(&groups)).unwrap();
        assert_close(grouped.p_value, mcnemar(&a, &b).unwrap().p_value);
        assert!(mcnemar(&a.repeat(5), &b.repeat(5)).unwrap().p_value < 0.05);
    }
    // One text copied 40 times is one disagreement among three.
    let (a, b) = outcomes(41, 1);
    let groups: Vec<u32> = (0..44).map(|row| row.max(39)).collect();
    assert!(mcnemar_grouped(&a, &b, Some(&groups)).unwrap().p_value > 0.3);
}

#[test]
fn the_corrected_t_test_matches_the_formula() {
    let (a, b) = (
        [0.86, 0.88, 0.84, 0.9, 0.87],
        [0.85, 0.84, 0.85, 0.86, 0.83],
    );
    let test = corrected_paired_t(&a, &b, 0.25).unwrap();
    assert_close(test.mean_difference, 0.024);
    assert_close(test.t.unwrap(), 1.554_057_379_772);
    assert_close(test.p_value, 0.195_137_917_586);
    assert_close(
        corrected_paired_t(&b, &a, 0.25).unwrap().p_value,
        test.p_value,
    );
}

#[test]
fn constant_differences_have_a_p_value_and_no_statistic() {
    let test = |a: &[f64], b: &[f64]| corrected_paired_t(a, b, 0.5).unwrap();
    assert_eq!(test(&[0.0; 3], &[0.0; 3]).p_value, 1.0);
    assert_eq!(test(&[0.1 + 0.2; 3], &[0.3; 3]).p_value, 1.0);
    let ahead = test(&[0.8, 0.7, 0.9], &[0.7, 0.6, 0.8]);
    assert_eq!(ahead.t, None);
    assert_close(ahead.p_value, 0.25);
    assert_close(
        test(&[f64::MAX, f64::MIN], &[f64::MIN, f64::MAX]).p_value,
        1.0,
    );
}

#[test]
fn bad_scores_are_errors() {
    assert!(corrected_paired_t(&[0.5], &[0.4], 0.1).is_err());
    assert!(corrected_paired_t(&[0.5, 0.6], &[0.4], 0.1).is_err());
    assert!(corrected_paired_t(&[0.5, f64::NAN], &[0.4, 0.4], 0.1).is_err());
    assert!(corrected_paired_t(&[0.5, 0.6], &[0.4, 0.4], f64::NAN).is_err());
}

#[test]
fn holm_keeps_order_and_never_reverses_a_ranking() {
    let adjusted = holm(&[0.04, 0.005, 0.6, 0.035, 0.7]).unwrap();
    for (found, expected) in adjusted.into_iter().zip([0.14, 0.025, 1.0, 0.14, 1.0]) {
        assert_close(found, expected);
    }
    assert_eq!(holm(&[]), Ok(vec![]));
    assert!(holm(&[f64::NAN]).is_err());
}
