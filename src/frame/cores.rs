//! Sharing pixel work between cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// More would only wait for memory.
const MAX_THREADS: usize = 8;

/// They are kept, since a new thread may wait milliseconds for the core of the one that made it.
static HELPERS: LazyLock<Option<Helpers>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let count = Some(cores.min(MAX_THREADS) - 1).filter(|count| *count > 0)?;
    let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "glass-pixels".into());
    Some(Helpers { pool: pool.build().ok()?, process: std::process::id() })
});

struct Helpers {
    pool: ThreadPool,
    /// A fork of it has no such threads.
    process: u32,
}

/// The result for each number below `count`, in order, worked out by up to `threads` threads.
pub(super) fn share_out<T: Send + Sync>(
    count: usize,
    threads: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let helpers = (threads > 1).then(|| HELPERS.as_ref()).flatten();
    let Some(Helpers { pool, .. }) = helpers.filter(|it| it.process == std::process::id()) else {
        return (0..count).map(work).collect();
    };
    let results: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_turns = || loop {
        let at = next.fetch_add(1, Ordering::Relaxed);
        let Some(result) = results.get(at) else { break };
        result.get_or_init(|| work(at));
    };
    pool.in_place_scope(|scope| {
        for _ in 0..pool.current_num_threads().min(threads - 1) {
            scope.spawn(|_| take_turns());
        }
        take_turns();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
