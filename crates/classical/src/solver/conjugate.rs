//! One step of Newton's method: its direction by conjugate gradients, then its length.

use std::ops::{ControlFlow, DerefMut};

use crate::Result;

/// Conjugate gradients stop once their last step adds this little to the gain so far.
const FORCING: f64 = 0.1;
const MAX_HALVINGS: i32 = 30;

/// The Newton step. `bend` sets its second vector to the Hessian times its first, and breaks when
/// it may not be called again. `diagonal` is the preconditioner.
pub(super) fn direction<V: DerefMut<Target = [f32]>>(
    downhill: &[f32],
    diagonal: &[f32],
    zeros: impl Fn() -> V,
    mut bend: impl FnMut(&V, &mut V) -> Result<ControlFlow<()>>,
) -> Result<V> {
    let [mut direction, mut search, mut bent] = [(); 3].map(|()| zeros());
    let mut residual = downhill.to_vec();
    let mut scaled = vec![0.0; residual.len()];
    let (mut last_size, mut gain) = (f64::INFINITY, 0.0);
    for step in 1.. {
        for ((scaled, residual), diagonal) in scaled.iter_mut().zip(&residual).zip(diagonal) {
            *scaled = residual / diagonal;
        }
        let size = inner(&residual, &scaled);
        let keep = (size / last_size) as f32;
        for (search, scaled) in search.iter_mut().zip(&scaled) {
            *search = scaled + keep * *search;
        }
        let is_last = bend(&search, &mut bent)?.is_break();
        let length = size / inner(&search, &bent);
        if !(length.is_finite() && length > 0.0) {
            break;
        }
        add_scaled(&mut direction, length as f32, &search);
        add_scaled(&mut residual, -length as f32, &bent);
        (last_size, gain) = (size, gain + length * size);
        if f64::from(step) * length * size <= FORCING * gain || is_last {
            break;
        }
    }
    Ok(direction)
}

/// The longest of the lengths 1, ½, ¼, … that keeps a share of the `promised` fall, with what
/// `try_length` gave for it: the objective there, and anything worth keeping.
pub(super) fn search_line<T>(
    objective: f64,
    promised: f64,
    try_length: impl Fn(f64) -> (f64, T),
) -> Option<(f64, f64, T)> {
    (0..MAX_HALVINGS).find_map(|halvings| {
        let length = 0.5_f64.powi(halvings);
        let (trial, kept) = try_length(length);
        (trial <= objective - 0.01 * length * promised).then_some((length, trial, kept))
    })
}

pub(super) fn add_scaled(to: &mut [f32], factor: f32, from: &[f32]) {
    to.iter_mut()
        .zip(from)
        .for_each(|(to, from)| *to += factor * from);
}

pub(super) fn inner(a: &[f32], b: &[f32]) -> f64 {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        sums.iter_mut()
            .zip(a.iter().zip(b))
            .for_each(|(sum, pair)| *sum += product(pair));
    }
    sums.into_iter()
        .chain(a_rest.iter().zip(b_rest).map(product))
        .sum()
}
