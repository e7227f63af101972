//! When to try again, and after how long.

use std::io::ErrorKind;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use mashair_core::{Progress, progress};

use crate::{Error, Response, Result};

const TRIES_WHEN_BUSY: u32 = 6;
const TRIES_WHEN_BROKEN: u32 = 3;
/// A server that asks for more is out of quota or down, and the user should hear of it.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const CANCELLING_DELAY: Duration = Duration::from_millis(100);

/// Repeats `attempt` while it fails in a way that may pass.
pub(crate) fn with_retries(
    first_pause: Duration,
    progress: Progress,
    mut attempt: impl FnMut() -> Result<Response>,
) -> Result<Response> {
    let mut tries = 0;
    loop {
        let outcome = attempt();
        // The jitter keeps requests that failed together from returning together.
        let back_off = (first_pause * (1 << tries)).mul_f64(1.0 + fastrand::f64() / 4.0);
        tries += 1;
        let pause = match &outcome {
            Ok(response) if is_busy(response) && tries < TRIES_WHEN_BUSY => {
                asked_pause(response).unwrap_or(back_off)
            }
            Err(error) if is_broken(error) && tries < TRIES_WHEN_BROKEN => back_off,
            _ => return outcome,
        };
        if pause > LONGEST_PAUSE {
            return outcome;
        }
        let end = Instant::now() + pause;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            progress::report(progress, 0.0)?;
            thread::sleep(left.min(CANCELLING_DELAY));
        }
    }
}

fn is_busy(response: &Response) -> bool {
    matches!(response.status(), 408 | 429 | 500 | 502..)
}

/// rustls reports an untrusted certificate, which will not mend, as invalid data.
fn is_broken(error: &Error) -> bool {
    matches!(error, Error::Connection { cause, .. } if cause.kind() != ErrorKind::InvalidData)
}

/// `Retry-After`, which is a number of seconds or a date.
fn asked_pause(response: &Response) -> Option<Duration> {
    let value = response.header("retry-after")?.trim();
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
