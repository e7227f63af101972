//! Whether one model really beats another. Every p-value is two-sided.

use serde::Serialize;
use statrs::function::{beta::beta_reg, erf::erfc};

use crate::error::{Error, Result, check_length, check_probabilities, check_values};
use crate::groups::DenseIds;

/// Past this many disagreements the chi-squared approximation is as good as the exact test.
const MAX_EXACT: usize = 1_000;
/// Differences between scores that are this small beside the scores are rounding.
const ROUNDING: f64 = 1e-12;

/// The outcome of [`mcnemar`] or [`mcnemar_grouped`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct McNemar {
    /// The rows that only the first model got right.
    pub only_a: usize,
    /// The rows that only the second model got right.
    pub only_b: usize,
    /// The chance of so uneven a result between equally accurate models.
    pub p_value: f64,
    /// Whether the p-value is exact, and not the chi-squared approximation.
    pub exact: bool,
}

/// McNemar's test of two models on the same rows: exact up to 1,000 disagreements, and
/// chi-squared with continuity correction beyond.
///
/// # Errors
///
/// If the lists differ in length.
pub fn mcnemar(correct_a: &[bool], correct_b: &[bool]) -> Result<McNemar> {
    mcnemar_grouped(correct_a, correct_b, None)
}

/// [`mcnemar`] for rows that are not independent: each group counts once, with its net number of
/// rows in favour of one model. Writing every row three times leaves the p-value as it was.
///
/// # Errors
///
/// If the lists differ in length.
pub fn mcnemar_grouped(
    correct_a: &[bool],
    correct_b: &[bool],
    groups: Option<&[u32]>,
) -> Result<McNemar> {
    check_length(
        "outcomes of the second model",
        correct_a.len(),
        correct_b.len(),
    )?;
    let groups = DenseIds::groups(groups, correct_a.len())?;
    let (mut only_a, mut only_b) = (0, 0);
    let mut leads = vec![0.0_f64; groups.count];
    for ((&a, &b), &group) in correct_a.iter().zip(correct_b).zip(&groups.ids) {
        only_a += usize::from(a && !b);
        only_b += usize::from(b && !a);
        leads[group as usize] += f64::from(a) - f64::from(b);
    }
    leads.retain(|&lead| lead != 0.0);

    let step = leads
        .iter()
        .map(|lead| lead.abs())
        .fold(f64::INFINITY, f64::min);
    let exact = leads.len() <= MAX_EXACT && leads.iter().all(|lead| lead.abs() == step);
    let p_value = if exact {
        sign_test(
            leads.iter().filter(|&&lead| lead > 0.0).count(),
            leads.len(),
        )
    } else {
        let excess = (only_a.abs_diff(only_b) as f64 - step).max(0.0);
        let variance: f64 = leads.iter().map(|lead| lead * lead).sum();
        erfc(excess / (2.0 * variance).sqrt())
    };
    Ok(McNemar {
        only_a,
        only_b,
        p_value,
        exact,
    })
}

/// The chance that a fair coin is at least as uneven as `wins` in `trials`.
fn sign_test(wins: usize, trials: usize) -> f64 {
    let fewer = wins.min(trials - wins);
    if 2 * fewer + 1 >= trials {
        return 1.0;
    }
    2.0 * beta_reg((trials - fewer) as f64, (fewer + 1) as f64, 0.5)
}

/// The outcome of [`corrected_paired_t`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairedT {
    /// The first model's mean score less the second's.
    pub mean_difference: f64,
    /// The statistic, or `None` if the difference is the same on every split.
    pub t: Option<f64>,
    /// One less than the number of splits.
    pub degrees_of_freedom: usize,
    /// The chance of so large a difference between equally good models. Where there is no
    /// statistic, it is that of the sign test.
    pub p_value: f64,
}

/// The paired t-test on the scores of two models over the same splits, with Nadeau and Bengio's
/// correction for training sets that overlap. For k folds, `test_to_train_ratio` is `1 / (k - 1)`.
///
/// # Errors
///
/// If there are fewer than two splits, the lists differ in length, a score is not finite, or the
/// ratio is negative or not finite.
pub fn corrected_paired_t(
    scores_a: &[f64],
    scores_b: &[f64],
    test_to_train_ratio: f64,
) -> Result<PairedT> {
    let splits = scores_a.len();
    check_length("scores of the second model", splits, scores_b.len())?;
    if splits < 2 {
        return Err(Error::setting(
            "the number of splits in a t-test",
            "at least 2",
            splits,
        ));
    }
    if !(0.0..f64::INFINITY).contains(&test_to_train_ratio) {
        let name = "the ratio of test to training rows";
        return Err(Error::setting(
            name,
            "finite and at least 0",
            test_to_train_ratio,
        ));
    }
    check_values(
        "score of the first model",
        scores_a,
        "finite",
        f64::is_finite,
    )?;
    check_values(
        "score of the second model",
        scores_b,
        "finite",
        f64::is_finite,
    )?;

    // In units of the largest score, so that nothing overflows and rounding has a known size.
    let magnitudes = scores_a.iter().chain(scores_b).map(|score| score.abs());
    let unit = magnitudes.fold(f64::MIN_POSITIVE, f64::max);
    let differences = scores_a
        .iter()
        .zip(scores_b)
        .map(|(a, b)| a / unit - b / unit);
    let (count, freedom) = (splits as f64, (splits - 1) as f64);
    let mean = differences.clone().sum::<f64>() / count;
    let variance = differences.map(|value| (value - mean).powi(2)).sum::<f64>() / freedom;

    let standard_error = variance.sqrt() * (1.0 / count + test_to_train_ratio).sqrt();
    let t = (variance.sqrt() > ROUNDING).then(|| mean / standard_error);
    let p_value = match t {
        Some(t) => beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t)),
        None if mean.abs() <= ROUNDING => 1.0,
        None => sign_test(splits, splits),
    };
    Ok(PairedT {
        mean_difference: mean * unit,
        t,
        degrees_of_freedom: splits - 1,
        p_value,
    })
}

/// Holm's adjustment of the p-values of several comparisons, in their given order. Accepting those
/// below a level keeps the chance of any false finding below that level.
///
/// # Errors
///
/// If a value is not between 0 and 1.
pub fn holm(p_values: &[f64]) -> Result<Vec<f64>> {
    check_probabilities("p-value", p_values)?;
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut highest = 0.0_f64;
    for (rank, index) in order.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted[index] = highest.min(1.0);
    }
    Ok(adjusted)
}
