//! Whether a difference is more than chance.

use statrs::function::erf::erfc;

/// The 97.5th percentile of the standard normal distribution.
pub(super) const Z: f64 = 1.959_963_984_540_054;
/// The adjusted p-value below which a report makes a claim.
pub(super) const LEVEL: f64 = 0.05;

/// The two-sided p-value of a normal `difference`.
pub(super) fn p_value(difference: f64, variance: f64) -> f64 {
    if variance > 0.0 {
        erfc(difference.abs() / (2.0 * variance).sqrt()).min(1.0)
    } else {
        1.0
    }
}

/// The p-value of two proportions, each `(part, whole)`, with Yates' correction. It is 1 where the
/// counts are too small for the normal approximation.
pub(super) fn two_proportions(first: (usize, usize), second: (usize, usize)) -> f64 {
    let [a, m, b, n] = [first.0, first.1, second.0, second.1].map(|count| count as f64);
    let pooled = (a + b) / (m + n).max(1.0);
    if m.min(n) * pooled.min(1.0 - pooled) < 2.0 {
        return 1.0;
    }
    let scale = 1.0 / m + 1.0 / n;
    p_value(
        ((a / m - b / n).abs() - scale / 2.0).max(0.0),
        pooled * (1.0 - pooled) * scale,
    )
}

/// `p_values` adjusted by Holm's method for their number.
pub(super) fn adjusted(p_values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let p_values = Vec::from_iter(p_values);
    mashair_eval::holm(&p_values).unwrap_or_else(|_| vec![1.0; p_values.len()])
}
