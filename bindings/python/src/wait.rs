//! Waiting for a call without the GIL, and in a way that a signal can end.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use glass::{Call, Error, ErrorCode};
use pyo3::prelude::*;

use crate::failure;

/// How long a signal can go unnoticed. A result wakes the thread at once.
const SLICE: Duration = Duration::from_millis(20);

/// The process in which glass's threads run, or 0 before the first call.
static HOME: AtomicU32 = AtomicU32::new(0);

/// Whether this is a fork of the process that uses glass. A fork has none of its threads, and
/// what it could reach belongs to its parent.
pub(crate) fn is_fork() -> bool {
    ![0, std::process::id()].contains(&HOME.load(Ordering::Relaxed))
}

/// Makes this process glass's home, unless it is a fork of that.
pub(crate) fn enter() -> PyResult<()> {
    if is_fork() {
        return Err(failure(Error::new(
            ErrorCode::Unsupported,
            "this process is a fork of one that uses glass; start it with \
             multiprocessing.get_context(\"spawn\"), or use threads",
        )));
    }
    HOME.store(std::process::id(), Ordering::Relaxed);
    Ok(())
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Makes a call and gives its result. If a signal handler raises, the call is cancelled.
pub(crate) fn finish<T: Send + 'static, O: Send + 'static>(
    py: Python<'_>,
    call: impl FnOnce() -> glass::Result<Call<T, O>> + Send,
) -> PyResult<T> {
    enter()?;
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut pending = py.detach(|| call().map(Call::into_future)).map_err(failure)?;
    let result = loop {
        let polled = py.detach(|| {
            let mut poll = || Pin::new(&mut pending).poll(&mut Context::from_waker(&waker));
            match poll() {
                Poll::Pending => {
                    thread::park_timeout(SLICE);
                    poll()
                }
                ready => ready,
            }
        });
        if let Poll::Ready(result) = polled {
            break result.map_err(failure);
        }
        if let Err(raised) = py.check_signals() {
            break Err(raised);
        }
    };
    // It may hold the last handle of a session, whose end takes a moment.
    py.detach(|| drop(pending));
    result
}
