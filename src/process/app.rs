use super::Exit;

/// The app's processes, detached ones included. Dropping it kills them.
pub(crate) struct App {}

impl App {
    /// Whether `pid`, as this process numbers it, is one of them.
    pub(crate) fn owns(&self, pid: u32) -> bool {
        todo!()
    }

    /// How the launched program ended, once it has and its last output is in the logs.
    /// Processes that it started may still run.
    pub(crate) fn exit(&self) -> Option<Exit> {
        todo!()
    }

    pub(crate) async fn exited(&self) -> Exit {
        todo!()
    }

    /// Whether no process is left. Implies `exit().is_some()`.
    pub(crate) fn is_gone(&self) -> bool {
        todo!()
    }

    pub(crate) async fn gone(&self) {
        todo!()
    }

    /// Whether a thread is running, waiting for a core or waiting for the disk right now.
    /// An app that has input to read is busy, however loaded the machine is.
    pub(crate) fn is_busy(&self) -> bool {
        todo!()
    }

    /// Returns once everything that the app has written so far is in the logs.
    pub(crate) async fn flush_output(&self) {
        todo!()
    }

    /// Sends SIGTERM to every process.
    pub(crate) fn terminate(&self) {
        todo!()
    }

    /// Kills every process and returns when they are gone.
    pub(crate) async fn kill(&self) {
        todo!()
    }
}

impl super::Scope {
    /// Runs a shell command outside the sandbox, with its output going to `logs`. Failure is
    /// `build_failed` with the end of the output. Dropping the call kills the whole build.
    pub(crate) async fn build(
        &self,
        command: &str,
        spec: &super::AppSpec,
        logs: &crate::logs::Logs,
    ) -> crate::Result<()> {
        todo!()
    }

    /// Starts the app. A program that is missing or cannot run is `launch_failed`.
    pub(crate) async fn launch(
        &self,
        spec: &super::AppSpec,
        access: &super::Access,
        logs: &crate::logs::Logs,
    ) -> crate::Result<App> {
        todo!()
    }
}
