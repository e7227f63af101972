//! Reporting progress, and turning the callback's answer into cancellation.

use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};

/// Hears the fraction of the work that is done, from any thread. `Break` cancels the work.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// A [`Progress`] callback asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// A [`Progress`] callback for callers who neither watch nor cancel.
pub fn no_progress(_done: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Tells `progress` the fraction that is done, and fails if it cancels.
pub fn report(progress: Progress, done: f64) -> Result<(), Cancelled> {
    let go_on = progress(done.clamp(0.0, 1.0)).is_continue();
    go_on.then_some(()).ok_or(Cancelled)
}

/// The progress of a step that fills `share` of the whole.
pub fn step(progress: Progress, share: Range<f64>) -> impl Fn(f64) -> ControlFlow<()> + Sync {
    move |done| progress(share.start + done * (share.end - share.start))
}

/// Sums the progress of equal tasks that may run at once, so that the total never goes back.
pub struct Tasks<'a> {
    progress: Progress<'a>,
    /// Each task's fraction, and their sum.
    done: Mutex<(Vec<f64>, f64)>,
}

impl<'a> Tasks<'a> {
    /// `count` tasks, none begun.
    pub fn new(progress: Progress<'a>, count: usize) -> Self {
        let done = Mutex::new((vec![0.0; count], 0.0));
        Self { progress, done }
    }

    /// The callback for one task.
    pub fn task(&self, index: usize) -> impl Fn(f64) -> ControlFlow<()> + Sync {
        move |fraction| {
            let (fractions, sum) = &mut *self.done.lock().unwrap_or_else(PoisonError::into_inner);
            let gain = (fraction - fractions[index]).max(0.0);
            fractions[index] += gain;
            *sum += gain;
            (self.progress)((*sum / fractions.len() as f64).min(1.0))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_within_a_step_only_advance_and_can_be_cancelled() {
        let heard = Mutex::new(Vec::new());
        let listen = |done| {
            heard.lock().unwrap().push(done);
            if done < 1.0 {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let second_half = step(&listen, 0.5..1.0);
        let tasks = Tasks::new(&second_half, 2);
        let answers = [(1, 0.5), (1, 0.25), (0, 7.0), (1, 1.0)]
            .map(|(task, done)| report(&tasks.task(task), done));
        assert_eq!(answers, [Ok(()), Ok(()), Ok(()), Err(Cancelled)]);
        assert_eq!(*heard.lock().unwrap(), [0.625, 0.625, 0.875, 1.0]);
    }
}
