//! The line of a test that has made a call.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

tokio::task_local! {
    static CURRENT: Option<Arc<Caller>>;
}

/// Where a call comes from. Only tests and flows say so.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Caller {
    /// The test's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    pub file: String,
    pub line: u32,
    /// The text of that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

impl Caller {
    /// Runs `work` on behalf of `caller`.
    pub(crate) fn during<F: Future>(
        caller: Option<Self>,
        work: F,
    ) -> impl Future<Output = F::Output> {
        CURRENT.scope(caller.map(Arc::new), work)
    }

    /// The caller on whose behalf this task runs.
    pub(crate) fn current() -> Option<Arc<Self>> {
        CURRENT.try_with(Clone::clone).ok().flatten()
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
