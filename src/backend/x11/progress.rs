//! Waits for a process to be scheduled.

use std::time::{Duration, Instant};

/// Far more processor time than it takes to return to an event loop.
const ENOUGH: Duration = Duration::from_millis(1);
/// For kernels that do not account for it.
const LIMIT: Duration = Duration::from_millis(500);

/// Returns once the main thread of `pid` sleeps, or has run for a moment more.
pub(super) async fn moved_on(pid: u32) {
    let (began, before) = (Instant::now(), run_time(pid));
    while is_runnable(pid) && run_time(pid) < before + ENOUGH && began.elapsed() < LIMIT {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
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
