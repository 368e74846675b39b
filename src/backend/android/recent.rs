//! A short-lived cache of one answer from the device.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::Result;

/// How long an answer is reused, which is less than it would take to ask again.
const LIFE: Duration = Duration::from_millis(30);

pub(super) struct Recent<T>(Mutex<Option<(u64, Instant, T)>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Recent<T> {
    /// The last answer if it has just come and was asked for in the same `epoch`; else a new one.
    pub(super) async fn get(&self, epoch: u64, ask: impl Future<Output = Result<T>>) -> Result<T> {
        let mut last = self.0.lock().await;
        if let Some((then, came, answer)) = &*last
            && *then == epoch
            && came.elapsed() < LIFE
        {
            return Ok(answer.clone());
        }
        let answer = ask.await?;
        *last = Some((epoch, Instant::now(), answer.clone()));
        Ok(answer)
    }
}
