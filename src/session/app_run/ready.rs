//! Waiting for the first window of a run.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::AppRun;
use crate::a11y::Item;
use crate::backend::{Origin, Surface, WindowHint};
use crate::session::Recipient;
use crate::text::quote;
use crate::timing::IDLE_TIMEOUT;
use crate::{Error, ErrorCode, Exit, Rect, Result, Role, WindowId};

/// How long the children of a launcher that failed get to show a window all the same.
const HAND_OFF_GRACE: Duration = Duration::from_secs(1);
/// How long an app with a tray icon has to rest before no window is expected of it.
const TRAY_GRACE: Duration = Duration::from_secs(2);

impl AppRun {
    /// Waits for the first real window to paint, gives it focus, and tells where it is.
    /// A window that was attached to is left as it is. An app in the tray is nowhere.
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
        let Some(window) = window? else { return Ok(Rect::default()) };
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

    /// Waits for the first window. `None` for an app that has come to rest with only a tray icon.
    async fn first_window(
        &self,
        hint: &WindowHint,
        shown: &mut Vec<Surface>,
    ) -> Result<Option<WindowId>> {
        let mut watch = self.watch();
        let (mut failed_at, mut busy_at) = (None, Instant::now());
        loop {
            *shown = self.own_surfaces().await?;
            if let Some(window) = shown.iter().rfind(|surface| hint.fits(surface)) {
                return Ok(Some(window.id));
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
            let may_be_in_tray = shown.is_empty() && !hint.is_given();
            if may_be_in_tray && self.began.elapsed() > TRAY_GRACE / 2 && self.app.is_busy() {
                busy_at = Instant::now();
            }
            if may_be_in_tray && busy_at.elapsed() > TRAY_GRACE && self.is_in_tray().await {
                return Ok(None);
            }
            watch.changed(Instant::now() + HAND_OFF_GRACE).await;
        }
    }

    async fn is_in_tray(&self) -> bool {
        let is_icon = |it: Item<'_>| {
            it.is_on_desktop() && it.role() == Role::Button && it.ancestors().next().is_none()
        };
        self.try_tree(IDLE_TIMEOUT).await.is_some_and(|view| view.items().any(is_icon))
    }
}
