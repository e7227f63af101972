//! Functions and sums that the compiler can vectorise.

use mashair_neural::simd::exp;

const LANES: usize = 16;

/// Merges the `term` of each position of the slices, in an order that no vector width changes.
#[inline(always)]
pub(crate) fn fold<const N: usize>(
    slices: [&[f32]; N],
    start: f32,
    term: impl Fn([f32; N]) -> f32,
    merge: impl Fn(f32, f32) -> f32,
) -> f32 {
    let length = slices[0].len();
    let whole = length - length % LANES;
    let (mut lanes, mut values) = ([start; LANES], [0.0; N]);
    let mut chunks = [[0.0; LANES]; N];
    for first in (0..whole).step_by(LANES) {
        for (chunk, slice) in chunks.iter_mut().zip(slices) {
            chunk.copy_from_slice(&slice[first..first + LANES]);
        }
        for lane in 0..LANES {
            for (value, chunk) in values.iter_mut().zip(&chunks) {
                *value = chunk[lane];
            }
            lanes[lane] = merge(lanes[lane], term(values));
        }
    }
    // Out of the compiler's sight, or it shuffles the lanes at each step to suit the merging below.
    let mut lanes = std::hint::black_box(lanes);
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = merge(lanes[lane], lanes[lane + half]);
        }
    }
    let mut all = lanes[0];
    for at in whole..length {
        for (value, slice) in values.iter_mut().zip(slices) {
            *value = slice[at];
        }
        all = merge(all, term(values));
    }
    all
}

#[inline(always)]
pub(crate) fn sum<const N: usize>(slices: [&[f32]; N], term: impl Fn([f32; N]) -> f32) -> f32 {
    fold(slices, 0.0, term, |a, b| a + b)
}

#[inline(always)]
pub(crate) fn highest<const N: usize>(slices: [&[f32]; N], term: impl Fn([f32; N]) -> f32) -> f32 {
    fold(slices, f32::MIN, term, |a, b| if a > b { a } else { b })
}

/// The normal distribution's cumulative probability, to 1e-7 (Abramowitz and Stegun, 26.2.17), and
/// its density.
#[inline(always)]
fn normal(x: f32) -> (f32, f32) {
    let density = 0.398_942_3 * exp(-0.5 * x * x);
    let t = 1.0 / x.abs().mul_add(0.231_641_9, 1.0);
    let mut series = 1.330_274_5_f32;
    for coefficient in [-1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53] {
        series = series.mul_add(t, coefficient);
    }
    let tail = density * series * t;
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

#[inline(always)]
pub(crate) fn gelu(x: f32) -> f32 {
    x * normal(x).0
}

#[inline(always)]
pub(crate) fn gelu_slope(x: f32) -> f32 {
    let (probability, density) = normal(x);
    x.mul_add(density, probability)
}
