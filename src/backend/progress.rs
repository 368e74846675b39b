//! Waits on a client's progress, as the kernel's scheduler reports it.

use std::time::{Duration, Instant};

use crate::Result;

/// Far more processor time than it takes to return to an event loop.
const ENOUGH: Duration = Duration::from_millis(1);
/// Ends a wait that the scheduler's figures do not.
const LIMIT: Duration = Duration::from_millis(500);

/// Returns once the main thread of `pid` sleeps, or has run for a moment more.
pub(super) async fn moved_on(pid: u32) {
    let (began, before) = (Instant::now(), run_time(pid));
    while is_runnable(pid) && run_time(pid) < before + ENOUGH && began.elapsed() < LIMIT {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

/// Returns once the main thread of `pid` has slept through a `round_trip` to the server. Sleep
/// alone proves little, since it also sleeps while it waits for a reply.
pub(super) async fn at_rest<F>(pid: u32, round_trip: impl Fn() -> F) -> Result<()>
where
    F: Future<Output = Result<()>>,
{
    let began = Instant::now();
    while began.elapsed() < LIMIT {
        let before = run_time(pid);
        if !is_runnable(pid) {
            // The server may serve the first before an older request of another client.
            round_trip().await?;
            round_trip().await?;
            if !is_runnable(pid) && run_time(pid) == before {
                break;
            }
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    Ok(())
}

fn is_runnable(pid: u32) -> bool {
    let stat = std::fs::read(format!("/proc/{pid}/task/{pid}/stat")).unwrap_or_default();
    matches!(stat.rsplit(|byte| *byte == b')').next(), Some([b' ', b'R', ..]))
}

fn run_time(pid: u32) -> Duration {
    let times = std::fs::read_to_string(format!("/proc/{pid}/schedstat")).unwrap_or_default();
    let nanoseconds = times.split(' ').next().and_then(|field| field.parse().ok());
    Duration::from_nanos(nanoseconds.unwrap_or(0))
}
