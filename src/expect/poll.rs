//! An expectation about what a function of the test's own gives.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;
use tokio::time::{Instant, sleep_until};

use super::claim::Check;
use crate::Result;
use crate::runtime::{compute, lock};
use crate::text::shorten;

const FIRST_INTERVAL: Duration = Duration::from_millis(10);
const MAX_INTERVAL: Duration = Duration::from_millis(250);

/// A function that gives a value in words, and whether that is as expected.
type Look = Box<dyn FnMut() -> (String, bool) + Send>;

/// The test's function, as an argument of an expectation.
#[derive(Clone, Serialize)]
pub(crate) struct Probe {
    #[serde(skip)]
    look: Arc<Mutex<Look>>,
}

impl Probe {
    pub(crate) fn new(look: impl FnMut() -> (String, bool) + Send + 'static) -> Self {
        Self { look: Arc::new(Mutex::new(Box::new(look))) }
    }

    pub(super) async fn expect(&self, check: &Check<'_>) -> Result<()> {
        let mut interval = FIRST_INTERVAL;
        loop {
            let (is_last, look) = (Instant::now() >= check.cx.deadline, self.look.clone());
            let (seen, holds) = compute(move || Ok(lock(&look)())).await?;
            if holds == check.wanted {
                return Ok(());
            }
            if is_last {
                return Err(check
                    .timed_out()
                    .with_app_text([format!("it gives {}", shorten(&seen, 2000))]));
            }
            sleep_until(check.cx.deadline.min(Instant::now() + interval)).await;
            interval = MAX_INTERVAL.min(2 * interval);
        }
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Probe")
    }
}
