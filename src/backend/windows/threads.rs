//! The threads on which calls to Windows are made. COM apartments and DPI awareness belong to a
//! thread, so neither the host's threads nor its process are changed.

use std::sync::mpsc;

use tokio::sync::oneshot;
use windows::Win32::System::Com::{COINIT_MULTITHREADED, CoInitializeEx};
use windows::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetThreadDpiAwarenessContext,
};

use super::cannot;
use crate::{Result, runtime};

/// Runs `work` with every position in physical pixels, whatever a monitor's scale is.
pub(super) fn unscaled<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: it takes a constant, and affects this thread alone.
    let usual = unsafe { SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
    let result = work();
    // SAFETY: `usual` is what the call above gave. If that failed it is null, which is refused.
    unsafe { SetThreadDpiAwarenessContext(usual) };
    result
}

/// Runs calls that may block, and that need neither COM nor an order.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    runtime::compute(|| unscaled(work)).await
}

pub(super) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().name(format!("glass-{name}"));
    thread.spawn(|| unscaled(work)).map(drop).map_err(cannot("start a thread"))
}

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

/// A thread in COM's multithreaded apartment that runs jobs in order, on a state that never
/// leaves it. It ends some time after the last handle is dropped, and is never waited for.
pub(super) struct Worker<S>(mpsc::Sender<Job<S>>);

impl<S: 'static> Worker<S> {
    pub(super) fn start(name: &str, state: impl FnOnce() -> S + Send + 'static) -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job<S>>();
        spawn(name, move || {
            // The apartment is never left, since the `windows` crate keeps factories that live in it.
            // SAFETY: this thread is new, and so in no other apartment.
            let _ = unsafe { CoInitializeEx(None, COINIT_MULTITHREADED) };
            let mut state = state();
            queue.into_iter().for_each(|job| job(&mut state));
        })?;
        Ok(Self(jobs))
    }

    pub(super) fn tell(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        let _ = self.0.send(Box::new(job));
    }

    /// Runs `job` on the thread and returns its result. It is not run if the call is dropped before
    /// its turn.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut S) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |state| {
            if !reply.is_closed() {
                let _ = reply.send(job(state));
            }
        });
        answer.await.map_err(runtime::crashed)?
    }
}
