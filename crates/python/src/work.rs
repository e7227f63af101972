//! Running work without the GIL, where Ctrl-C reaches it, in a process that may have been forked.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{panic, process, thread};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Result, invalid};

/// How often Python's signals are checked, and its progress callback is called.
const GLANCE: Duration = Duration::from_millis(50);

/// The threads of this process: `None` for rayon's own, which a forked child inherits dead.
fn pool(_: Python) -> PyResult<Option<&'static ThreadPool>> {
    static FIRST: AtomicU32 = AtomicU32::new(0);
    // Locked only under the GIL, which `os.fork` also holds, so no child finds it locked.
    static OF_CHILD: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let id = process::id();
    match FIRST.compare_exchange(0, id, Relaxed, Relaxed) {
        Err(first) if first != id => {}
        _ => return Ok(None),
    }
    let mut child = OF_CHILD.lock().unwrap_or_else(PoisonError::into_inner);
    if child.is_none_or(|(owner, _)| owner != id) {
        let pool = ThreadPoolBuilder::new().build().map_err(invalid)?;
        // A pool is never dropped, which would wake threads that a later child lacks.
        *child = Some((id, Box::leak(Box::new(pool))));
    }
    Ok(child.map(|(_, pool)| pool))
}

fn run_on<T: Send>(pool: Option<&ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Runs short work.
pub fn briefly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let pool = pool(py)?;
    Ok(py.detach(|| run_on(pool, work))?)
}

/// What long work and the thread that waits for it tell each other.
#[derive(Default)]
pub struct Watch {
    /// The bits of the fraction that is done.
    done: AtomicU64,
    is_stopped: AtomicBool,
}

impl Watch {
    /// A [`mashair::Progress`] callback.
    pub fn report(&self, done: f64) -> ControlFlow<()> {
        self.done.store(done.clamp(0.0, 1.0).to_bits(), Relaxed);
        self.go_on()
    }

    pub fn go_on(&self) -> ControlFlow<()> {
        match self.is_stopped.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// Runs long work on another thread, since only this one hears signals. An exception from a
/// signal's handler or from `progress` stops the work, and is raised when it has stopped.
pub fn watched<T: Send>(
    progress: &Bound<PyAny>,
    work: impl FnOnce(&Arc<Watch>) -> Result<T> + Send,
) -> PyResult<T> {
    let (py, watch) = (progress.py(), &Arc::new(Watch::default()));
    let (pool, progress) = (pool(py)?, progress.as_unbound());
    let glance = |py: Python| {
        py.check_signals()?;
        progress.call1(py, (f64::from_bits(watch.done.load(Relaxed)),))
    };
    py.detach(|| {
        thread::scope(|scope| {
            let (working, ended) = channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _working = working;
                run_on(pool, || work(watch))
            })?;
            let mut heard = Ok(());
            while heard.is_ok() && ended.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
                // While the interpreter shuts down, there is nobody to tell.
                heard = Python::try_attach(|py| glance(py).map(drop)).unwrap_or(Ok(()));
            }
            watch.is_stopped.store(heard.is_err(), Relaxed);
            let result = worker
                .join()
                .unwrap_or_else(|why| panic::resume_unwind(why));
            heard?;
            Ok(result?)
        })
    })
}

/// Gives `work` the texts a part at a time, so that it can be watched and stopped.
pub fn in_parts<I: Sync, T: Send>(
    progress: &Bound<PyAny>,
    texts: &[I],
    part: usize,
    work: impl Fn(&[I]) -> Vec<T> + Sync,
) -> PyResult<Vec<T>> {
    watched(progress, |watch| {
        let mut results = Vec::with_capacity(texts.len());
        for part in texts.chunks(part) {
            results.extend(work(part));
            let done = results.len() as f64 / texts.len() as f64;
            if watch.report(done).is_break() {
                break;
            }
        }
        Ok(results)
    })
}
