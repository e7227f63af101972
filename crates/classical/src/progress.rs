//! Reporting progress, and turning the callback's answer into cancellation.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use crate::{Error, Result};

/// Told the fraction of a fit that is done; answers `Break` to cancel it.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// A [`Progress`] callback for callers who neither watch nor cancel.
pub fn no_progress(_fraction: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

pub(crate) fn report(progress: Progress, fraction: f64) -> Result<()> {
    match progress(fraction.clamp(0.0, 1.0)) {
        ControlFlow::Continue(()) => Ok(()),
        ControlFlow::Break(()) => Err(Error::Cancelled),
    }
}

/// Sums the progress of equal parts that run in any order, so that the total never goes back.
pub(crate) struct Parts<'a> {
    progress: Progress<'a>,
    /// Each part's fraction, and their sum.
    done: Mutex<(Vec<f64>, f64)>,
}

impl<'a> Parts<'a> {
    pub fn new(progress: Progress<'a>, count: usize) -> Self {
        Self {
            progress,
            done: Mutex::new((vec![0.0; count], 0.0)),
        }
    }

    /// The callback for one part.
    pub fn part(&self, part: usize) -> impl Fn(f64) -> ControlFlow<()> + Sync {
        move |fraction| {
            let (parts, sum) = &mut *self.done.lock().unwrap_or_else(PoisonError::into_inner);
            let gain = (fraction - parts[part]).max(0.0);
            parts[part] += gain;
            *sum += gain;
            (self.progress)((*sum / parts.len() as f64).min(1.0))
        }
    }
}
