//! Loops that the compiler vectorises for the instructions found at run time.

/// The numbers in the widest vector, and in a cache line.
pub(crate) const LANES: usize = 16;

/// Runs `work` compiled for the widest vectors that this processor has. Mark the closure
/// `#[inline(always)]`: only code inlined here gets them.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Replaces each value of `out` by `combine` of it and its partner in `other`.
#[inline]
pub(crate) fn update(out: &mut [f32], other: &[f32], combine: impl Fn(f32, f32) -> f32) {
    vectorised(
        #[inline(always)]
        move || {
            for (out, &other) in out.iter_mut().zip(other) {
                *out = combine(*out, other);
            }
        },
    );
}

pub(crate) fn add(out: &mut [f32], other: &[f32]) {
    update(out, other, |out, other| out + other);
}

pub(crate) fn add_scaled(out: &mut [f32], other: &[f32], scale: f32) {
    update(out, other, move |out, other| out + scale * other);
}

/// `out = Σ multiple × row`.
#[inline]
pub(crate) fn combine<'a>(out: &mut [f32], terms: impl Iterator<Item = (f32, &'a [f32])>) {
    accumulate(out, terms, false);
}

/// `out += Σ multiple × row`.
#[inline]
pub(crate) fn add_combination<'a>(out: &mut [f32], terms: impl Iterator<Item = (f32, &'a [f32])>) {
    accumulate(out, terms, true);
}

/// Takes the terms a few at a time, and holds their sum in registers.
#[inline]
fn accumulate<'a>(out: &mut [f32], terms: impl Iterator<Item = (f32, &'a [f32])>, mut keep: bool) {
    let mut few = [(0.0, &[][..]); 6];
    let mut count = 0;
    for term in terms.filter(|term| term.0 != 0.0) {
        if count == few.len() {
            accumulate_few(out, &few, keep);
            (count, keep) = (0, true);
        }
        few[count] = term;
        count += 1;
    }
    accumulate_few(out, &few[..count], keep);
}

fn accumulate_few(out: &mut [f32], terms: &[(f32, &[f32])], keep: bool) {
    #[inline(always)]
    fn blocks<const N: usize>(
        out: &mut [f32],
        mut start: usize,
        terms: &[(f32, &[f32])],
        keep: bool,
    ) -> usize {
        for block in out[start..].as_chunks_mut::<N>().0 {
            let mut sums = if keep { *block } else { [0.0; N] };
            for (multiple, row) in terms {
                for (sum, value) in sums.iter_mut().zip(&row[start..start + N]) {
                    *sum += multiple * value;
                }
            }
            *block = sums;
            start += N;
        }
        start
    }
    vectorised(
        #[inline(always)]
        move || {
            let done = blocks::<{ 4 * LANES }>(out, 0, terms, keep);
            let done = blocks::<LANES>(out, done, terms, keep);
            blocks::<1>(out, done, terms, keep);
        },
    );
}

/// Unlike `max`, this lets NaN through, so that divergence is noticed.
#[inline(always)]
pub(crate) fn relu(x: f32) -> f32 {
    if x < 0.0 { 0.0 } else { x }
}

/// `e^x` within two parts in ten million. The standard one is a call, which stops vectorisation.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this rounds to an integer and leaves that integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // ln 2 in two parts, the first short enough to multiply exactly.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;

    let x = x.clamp(-60.0, 60.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let r = x - power * LN_2_HIGH - power * LN_2_LOW;
    let tail = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * tail)));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_match_the_standard_library() {
        for x in (-20_000..20_000)
            .map(|i| i as f32 / 200.0)
            .chain([f32::MAX, f32::MIN])
        {
            let exact = f64::from(x);
            assert!((f64::from(tanh(x)) - exact.tanh()).abs() < 4e-7, "{x}");
            assert!(
                (f64::from(sigmoid(x)) - 1.0 / (1.0 + (-exact).exp())).abs() < 2e-7,
                "{x}"
            );
        }
        assert!(tanh(f32::NAN).is_nan() && relu(f32::NAN).is_nan());
    }
}
