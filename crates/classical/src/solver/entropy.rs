//! One row's dual step for the logistic losses, which has no closed form.
//!
//! Both steps find the probabilities `p` that agree with the scores which moving to them would
//! give: `p = link(scores - stiffness * (p - old))`. They work on log-odds, where Newton's method
//! cannot leave the simplex.

const MAX_NEWTON_STEPS: usize = 50;
/// Newton's method squares its error, so after a step this small little is left.
const SMALL_STEP: f64 = 0.05;
/// Keeps a logarithm finite.
const TINY: f64 = 1e-30;

pub(super) fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub(super) fn softplus(x: f64) -> f64 {
    x.max(0.0) + (1.0 + (-x.abs()).exp()).ln()
}

pub(super) fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * x.ln() } else { 0.0 }
}

pub(super) fn log_sum_exp(scores: &[f32]) -> f64 {
    let top = f64::from(scores.iter().copied().fold(f32::MIN, f32::max));
    top + scores
        .iter()
        .map(|&score| (f64::from(score) - top).exp())
        .sum::<f64>()
        .ln()
}

/// The new probability of the wrong class, from the `old` one.
pub(super) fn binary_step(old: f64, margin: f64, stiffness: f64) -> f64 {
    // Below one half the sigmoid is convex and Newton's method cannot cycle, so mirror into there.
    let mirrored = margin + stiffness * (0.5 - old) < 0.0;
    let (old, margin) = if mirrored {
        (1.0 - old, -margin)
    } else {
        (old, margin)
    };
    let mut p = if old > TINY { old } else { sigmoid(-margin) }.clamp(TINY, 0.5);
    let mut logit = (p / (1.0 - p)).ln();
    for _ in 0..MAX_NEWTON_STEPS {
        let spread = p * (1.0 - p);
        let step = -(logit + margin + stiffness * (p - old)) / (1.0 + stiffness * spread);
        if step.abs() < SMALL_STEP {
            p += spread * step;
            break;
        }
        logit = (logit + step).min(0.0);
        p = sigmoid(logit);
    }
    if mirrored { 1.0 - p } else { p }
}

/// Writes the row's new duals, `cost * (is own class - p)`.
pub(super) fn softmax_step(
    costs: &[f32],
    scores: &[f32],
    norm: f32,
    duals: &[f32],
    scratch: &mut Vec<f64>,
    best: &mut [f32],
) {
    let width = costs.len();
    let cost = f64::from(costs[0].abs());
    let stiffness = f64::from(norm) * cost;
    scratch.resize(4 * width, 0.0);
    let (targets, rest) = scratch.split_at_mut(width);
    let (logs, rest) = rest.split_at_mut(width);
    let (p, steps) = rest.split_at_mut(width);
    for lane in 0..width {
        p[lane] = ((f64::from(costs[lane].max(0.0)) - f64::from(duals[lane])) / cost).max(TINY);
        logs[lane] = p[lane].ln();
        targets[lane] = f64::from(scores[lane]) + stiffness * p[lane];
    }
    for _ in 0..MAX_NEWTON_STEPS {
        // The level is the multiplier that keeps the probabilities' sum at one.
        let (mut level, mut mass) = (0.0, 0.0);
        for lane in 0..width {
            steps[lane] = targets[lane] - logs[lane] - stiffness * p[lane];
            let give = p[lane] / (1.0 + stiffness * p[lane]);
            level += give * steps[lane];
            mass += give;
        }
        level /= mass;
        let mut largest = 0.0_f64;
        for lane in 0..width {
            steps[lane] = (steps[lane] - level) / (1.0 + stiffness * p[lane]);
            largest = largest.max(steps[lane].abs());
        }
        if largest < SMALL_STEP {
            p.iter_mut()
                .zip(&*steps)
                .for_each(|(p, step)| *p *= 1.0 + step);
            break;
        }
        // A rising probability stiffens on the way: it may go freely only as far as 1/stiffness.
        let free = -stiffness.max(1.0).ln();
        for lane in 0..width {
            let room = (free - logs[lane]).max(0.0);
            let excess = steps[lane] - room;
            logs[lane] += if excess > 0.0 {
                room + (1.0 + excess).ln()
            } else {
                steps[lane]
            };
            p[lane] = logs[lane].exp();
        }
        let sum: f64 = p.iter().sum();
        let log_sum = sum.ln();
        p.iter_mut().for_each(|p| *p /= sum);
        logs.iter_mut().for_each(|log| *log -= log_sum);
    }
    for lane in 0..width {
        best[lane] = (f64::from(costs[lane].max(0.0)) - cost * p[lane]) as f32;
    }
}
