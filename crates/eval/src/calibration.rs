//! Whether a model is right as often as it says it is.

use crate::error::{Error, Result, check_length, check_probabilities};

const BINS: usize = 10;

/// The gap between confidence and accuracy, averaged over ten bins of equal width that are
/// weighted by their rows. 0 is perfect.
///
/// `confidences` holds the probability that the model gave to its own answer for each row.
///
/// ```
/// // Sure to 90%, and right half of the time.
/// let error = mashair_eval::expected_calibration_error(&[0.9, 0.9], &[true, false])?;
/// assert!((error - 0.4).abs() < 1e-12);
/// # Ok::<(), mashair_eval::Error>(())
/// ```
///
/// # Errors
///
/// If there are no rows, the lists differ in length, or a confidence is not between 0 and 1.
pub fn expected_calibration_error<F: Copy + Into<f64>>(
    confidences: &[F],
    correct: &[bool],
) -> Result<f64> {
    check_length("outcomes", confidences.len(), correct.len())?;
    if correct.is_empty() {
        return Err(Error::NoRows);
    }
    let confidences: Vec<f64> = confidences.iter().map(|&value| value.into()).collect();
    check_probabilities("confidence", &confidences)?;
    let mut gaps = [0.0; BINS];
    for (&confidence, &right) in confidences.iter().zip(correct) {
        let bin = ((confidence * BINS as f64) as usize).min(BINS - 1);
        gaps[bin] += confidence - f64::from(right);
    }
    Ok(gaps.iter().map(|gap| gap.abs()).sum::<f64>() / correct.len() as f64)
}
