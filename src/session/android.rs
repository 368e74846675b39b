//! Starting an app in an emulator.

use std::sync::Arc;

use tokio::time::{Instant, timeout_at};

use super::SessionState;
use super::environment::Environment;
use super::lifecycle::LAUNCH_TIMEOUT;
use super::subject::Subject;
use crate::backend::android::{AndroidApp, AndroidSpec, Device};
use crate::{Error, Result};

impl SessionState {
    /// Returns once the app shows a window, or has ended. The stage lasts for this run only.
    pub(super) async fn run_on(
        &self,
        device: Arc<Device>,
        spec: &AndroidSpec,
        deadline: Instant,
    ) -> Result<(Arc<Environment>, Subject)> {
        let late = |what| Error::timeout(format!("{what} in time; raise the timeout"));
        let app = timeout_at(deadline, AndroidApp::start(device, spec, &self.logs)).await;
        let app = app.map_err(|_| late("the device did not install and start the app"))??;
        // By default, what a boot has left of its time is not the app's.
        let deadline = match self.settings.timeout {
            Some(_) => deadline,
            None => deadline.min(Instant::now() + LAUNCH_TIMEOUT * 2),
        };
        let shown = timeout_at(deadline, app.await_window()).await;
        if let Err(error) = shown.unwrap_or_else(|_| Err(late("the app showed no window"))) {
            app.kill().await;
            let (lines, _) = self.logs.last(self.launch_cursor(), 15, |_, _| true);
            return Err(error.with_app_text(lines.iter().map(|line| line.brief())));
        }
        let desktop = app.desktop(self.settings.desktop.accessibility);
        Ok((Arc::new(Environment::new(desktop, self.settings.interaction)), Subject::android(app)))
    }
}
