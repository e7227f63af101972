//! From one row's scores to its probabilities.

/// The first of the highest scores.
pub fn best_class(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, class| {
        if scores[class] > scores[best] {
            class
        } else {
            best
        }
    })
}

/// Turns scores into probabilities, in place. The best class stays the best.
pub fn softmax(scores: &mut [f32]) {
    to_shares(scores, |score, top| (score - top).exp());
}

/// Replaces each score by its share of the sum of `weight(score, highest score)`, which must rise
/// with the score. The best class stays the best.
pub fn to_shares(scores: &mut [f32], weight: impl Fn(f32, f32) -> f32) {
    let best = best_class(scores);
    let Some(&top) = scores.get(best) else { return };
    scores.iter_mut().for_each(|s| *s = weight(*s, top));
    let sum: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    // Rounding can level two different scores, and a tie would change the prediction.
    let top = scores[best];
    for score in scores[..best].iter_mut().filter(|score| **score >= top) {
        *score = top.next_down();
    }
    scores[best..].iter_mut().for_each(|s| *s = s.min(top));
}

/// Turns scores into the logarithms of their probabilities, in place.
pub fn log_softmax(scores: &mut [f32]) {
    let top = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let log_sum = scores.iter().map(|s| (s - top).exp()).sum::<f32>().ln();
    scores.iter_mut().for_each(|s| *s = *s - top - log_sum);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_scores_do_not_overflow() {
        let scores = [1000.0, 1000.0 + 3f32.ln(), f32::NEG_INFINITY];
        let (mut shares, mut logs) = (scores, scores);
        softmax(&mut shares);
        log_softmax(&mut logs);
        for ((share, log), right) in shares.iter().zip(logs).zip([0.25, 0.75, 0.0]) {
            assert!((share - right).abs() < 1e-4 && (log.exp() - right).abs() < 1e-4);
        }
    }

    #[test]
    fn rounding_does_not_change_the_best_class() {
        let mut scores = [0.0, 1e-12];
        softmax(&mut scores);
        assert_eq!(best_class(&scores), 1);
    }
}
