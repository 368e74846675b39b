//! Waiting for the first window of a run.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::AppRun;
use crate::backend::{Origin, Surface, WindowHint};
use crate::session::Recipient;
use crate::text::quote;
use crate::timing::IDLE_TIMEOUT;
use crate::{Error, ErrorCode, Exit, Rect, Result, WindowId};

/// How long the children of a launcher that failed get to show a window all the same.
const HAND_OFF_GRACE: Duration = Duration::from_secs(1);

impl AppRun {
    /// Waits for the first real window to paint, gives it focus, and tells where it is.
    /// A window that was attached to is left as it is.
    pub(in crate::session) async fn ready(
        &self,
        hint: &WindowHint,
        deadline: Instant,
    ) -> Result<Rect> {
        if let Origin::Attached(named) = self.origin {
            if let Some(window) = named {
                self.prefer(window).await?;
            }
            return Ok(self.windows(deadline).await?.active.bounds);
        }
        let began = Instant::now();
        let mut shown = Vec::new();
        let Ok(window) = timeout_at(deadline, self.first_window(hint, &mut shown)).await else {
            self.app.flush_output().await;
            let seen = shown.iter().map(|s| format!("shown: {} ({})", quote(&s.title), s.class));
            let wanted = match hint.is_given() {
                true => "that matches window_hint ",
                false => "",
            };
            let waited = began.elapsed();
            return Err(Error::timeout(format!(
                "the app showed no window {wanted}in {waited:.1?}"
            ))
            .with_app_text(seen.chain(self.last_lines())));
        };
        let window = window?;
        // The first paint is often only a background.
        let _ = timeout(IDLE_TIMEOUT, self.round_trip()).await;
        self.frame().await;
        if self.app.exit() == Some(Exit::Code(0)) && !self.app.is_gone() {
            self.handed_off.store(true, Ordering::Relaxed);
        }
        let windows = self.windows(deadline).await?;
        let hinted = hint.is_given();
        let window = windows.window(window).ok().filter(|_| hinted).unwrap_or(&windows.active);
        if !window.focused || window.id != windows.active.id {
            match self.select(window.id).await {
                Err(error) if error.code() != ErrorCode::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(window.bounds)
    }

    async fn first_window(&self, hint: &WindowHint, shown: &mut Vec<Surface>) -> Result<WindowId> {
        let mut watch = self.watch();
        let mut failed_at = None;
        loop {
            *shown = self.own_surfaces().await?;
            if let Some(window) = shown.iter().rfind(|surface| hint.fits(surface)) {
                return Ok(window.id);
            }
            if let Some(exit) = self.app.exit() {
                let failed = exit != Exit::Code(0)
                    && failed_at.get_or_insert_with(Instant::now).elapsed() >= HAND_OFF_GRACE;
                if failed || self.app.is_gone() {
                    let message = format!("the app exited ({exit}) before it showed a window");
                    let error = Error::app_exited(message).with_exit(exit);
                    return Err(error.with_app_text(self.last_lines()));
                }
            }
            watch.changed(Instant::now() + HAND_OFF_GRACE).await;
        }
    }
}
