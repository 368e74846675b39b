//! A thread pool for work on pixels.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// The most threads on one picture. More would only wait for memory.
const MAX_THREADS: usize = 8;

/// The pool, if there is a second core. It is kept, since a new thread can take milliseconds.
static POOL: LazyLock<Option<Pool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let count = Some(cores.min(MAX_THREADS) - 1).filter(|count| *count > 0)?;
    let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "glass-pixels".into());
    Some(Pool { pool: pool.build().ok()?, process: std::process::id() })
});

struct Pool {
    pool: ThreadPool,
    /// The process that made the pool. A fork of it does not have the threads.
    process: u32,
}

/// The result for each number below `count`, in order, worked out by up to `threads` threads.
pub(super) fn map_in_parallel<T: Send + Sync>(
    count: usize,
    threads: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let pool = (threads > 1).then(|| POOL.as_ref()).flatten();
    let Some(Pool { pool, .. }) = pool.filter(|it| it.process == std::process::id()) else {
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
