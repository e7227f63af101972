use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};

use crate::{Error, Result};

/// Hears the fraction of the work that is done, from any thread. `Break` cancels the work.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

pub(crate) const SILENT: Progress<'static> = &|_| ControlFlow::Continue(());

pub(crate) fn report(progress: Progress, done: f64) -> Result<()> {
    let go_on = progress(done).is_continue();
    go_on.then_some(()).ok_or(Error::Cancelled)
}

/// The progress of a step that fills `share` of the whole.
pub(crate) fn step(
    progress: Progress,
    share: Range<f64>,
) -> impl Fn(f64) -> ControlFlow<()> + Sync {
    move |done| progress(share.start + done * (share.end - share.start))
}

/// Sums the progress of equal tasks that may run at once.
pub(crate) struct Tasks<'a> {
    progress: Progress<'a>,
    /// Each task's fraction, and their sum.
    done: Mutex<(Vec<f64>, f64)>,
}

impl<'a> Tasks<'a> {
    pub fn new(progress: Progress<'a>, count: usize) -> Self {
        let done = Mutex::new((vec![0.0; count], 0.0));
        Self { progress, done }
    }

    pub fn task(&self, index: usize) -> impl Fn(f64) -> ControlFlow<()> + Sync {
        move |fraction| {
            let mut guard = self.done.lock().unwrap_or_else(PoisonError::into_inner);
            let (fractions, sum) = &mut *guard;
            let gain = (fraction - fractions[index]).max(0.0);
            fractions[index] += gain;
            *sum += gain;
            (self.progress)((*sum / fractions.len() as f64).min(1.0))
        }
    }
}
