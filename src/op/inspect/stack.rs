//! The verb `stack`.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Found;
use crate::op::{Context, Kind, Operation};
use crate::process::Thread;
use crate::{Error, Reply, Result};

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct TakeStack {}

/// Where the app's threads are. It prints as its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Stack {
    /// The program that told: `gdb`, `eu-stack` or `py-spy`.
    pub debugger: &'static str,
    /// The process, as this one numbers it.
    pub pid: u32,
    /// Each thread's calls, the innermost first, beginning with the main thread. Threads that are
    /// in the same place are listed once.
    pub text: String,
}

impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn describe(threads: &[Thread]) -> String {
    let mut lines = Vec::new();
    for (index, thread) in threads.iter().enumerate() {
        let is_alike = |other: &&Thread| other.frames == thread.frames;
        if threads[..index].iter().any(|other| is_alike(&other)) {
            continue;
        }
        lines.push(match threads[index + 1..].iter().filter(is_alike).count() {
            0 => thread.title.clone(),
            more => format!("{}, and {more} more alike", thread.title),
        });
        lines.extend(thread.frames.iter().map(|frame| format!(" {frame}")));
    }
    lines.join("\n")
}

#[async_trait]
impl Operation for TakeStack {
    type Output = Stack;
    const NAME: &'static str = "stack";
    const KIND: Kind = Kind::Read;

    /// A debugger reads the symbols of every library first.
    fn timeout(&self) -> Duration {
        Duration::from_secs(45)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Stack> {
        let run = cx.session.app_run()?;
        let windows = run.look().await?;
        let Some(app) = &run.processes else {
            return Err(Error::unsupported(
                "there is no stack that a debugger could read: glass launched no native app",
            ));
        };
        let shown = windows.and_then(|windows| windows.active.pid).filter(|pid| app.owns(*pid));
        let pid = shown.or_else(|| app.oldest_pid());
        let pid = pid.ok_or_else(|| Error::app_exited("the app has no process left"))?;
        let (debugger, threads) = app.stack(&*run.scope()?, pid).await?;
        Ok(Stack { debugger, pid, text: describe(&threads) })
    }

    async fn reply(&self, stack: Stack) -> Result<Reply> {
        let reply = Reply::default().field("debugger", stack.debugger).field("pid", stack.pid);
        let lines = stack.text.lines().map(String::from).collect();
        Ok(reply.lines_that_fit(lines, "attach a debugger to the pid for the other threads"))
    }
}

impl From<Stack> for Found {
    fn from(found: Stack) -> Self {
        Self::Stack(found)
    }
}
