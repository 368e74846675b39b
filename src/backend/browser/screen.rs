//! Pages as windows, and their pixels.

use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::link::text;
use super::state::{State, Tab};
use super::{Browser, Emulation};
use crate::backend::web::Content;
use crate::backend::web::Dialogs;
use crate::backend::{Placement, Screen, Surface, SurfaceKind, WindowState};
use crate::runtime::{self, lock};
use crate::{Error, Frame, Point, Rect, Result, Size, WindowId};

/// How long input that starts a navigation waits for the next document.
const ARRIVAL_TIMEOUT: Duration = Duration::from_millis(700);

/// A script that waits two frames. The wheel scrolls in the compositor, and the page learns of it a
/// frame later.
const AFTER_TWO_FRAMES: &str = "new Promise((done) => { requestAnimationFrame(() => requestAnimationFrame(done)); setTimeout(done, 250) })";

/// Decodes the `data` field of a reply.
pub(super) fn data(answer: &Value) -> Result<Vec<u8>> {
    let bytes = BASE64_STANDARD.decode(text(&answer["data"]));
    bytes.map_err(|cause| Error::backend_failed(format!("the browser sent bad data: {cause}")))
}

impl Browser {
    pub(super) async fn capture_screenshot(&self, mut params: Value) -> Result<Frame> {
        params["optimizeForSpeed"] = true.into();
        // A request that meets a navigation is refused, or never answered.
        let answer = loop {
            let document = |state: &State| state.front().ok().map(|tab| (tab.id, tab.arrivals));
            let before = document(&self.state());
            let capture = self.ask_front("Page.captureScreenshot", params.clone());
            tokio::select! {
                biased;
                answer = capture => if answer.is_ok() || !self.is_loading() { break answer? },
                _ = self.until(|state| (document(state) != before).then_some(())) => {}
            }
            sleep(Duration::from_millis(10)).await;
        };
        runtime::compute(move || Frame::decode(&data(&answer)?)).await
    }

    /// Notes the size of the viewport, which a browser with a window decides for itself.
    pub(super) async fn measure(&self, window: WindowId, session: &str) -> Result<()> {
        let params = json!({ "expression": "[innerWidth, innerHeight]", "returnByValue": true });
        let mut answer = self.ask(session, "Runtime.evaluate", params).await?;
        let size = serde_json::from_value::<(u32, u32)>(answer["result"]["value"].take());
        let size = size.map(|size| self.state().pixels(size));
        if let (Ok(size), Some(tab)) = (size, self.state().tab(window)) {
            tab.size = size;
        }
        Ok(())
    }

    /// The session and target of a page, or of the page that a dialog belongs to.
    fn page(&self, window: WindowId) -> Result<(String, String)> {
        let mut state = self.state();
        let window = state.dialog.as_ref().filter(|it| it.id == window).map_or(window, |it| it.tab);
        let tab = state.tab(window).map(|tab| (tab.session.clone(), tab.target.clone()));
        tab.ok_or_else(|| Error::not_found(format!("the app has no window {window}")))
    }

    fn is_dialog(&self, window: WindowId) -> bool {
        self.state().dialog.as_ref().is_some_and(|dialog| dialog.id == window)
    }
}

#[async_trait]
impl Screen for Browser {
    fn size(&self) -> Size {
        self.state().tabs.last().map_or(Size::new(1, 1), |tab| tab.size)
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    async fn surfaces(&self) -> Result<Vec<Surface>> {
        if self.state().check_alive().is_err() || self.refresh_tabs().await.is_err() {
            return Ok(Vec::new());
        }
        let state = self.state();
        let page = |tab: &Tab| Surface {
            id: tab.id,
            kind: SurfaceKind::Window,
            title: tab.title.clone(),
            class: tab.url.clone(),
            pid: None,
            bounds: tab.size.into(),
            outer: tab.size.into(),
            parent: None,
            modal: false,
            focused: false,
            painted: true,
        };
        let mut surfaces: Vec<_> = state.tabs.iter().map(page).collect();
        if let Some((dialog, tab)) = state.dialog.as_ref().zip(state.tabs.last()) {
            let (id, title, class) = (dialog.id, dialog.title(), dialog.kind.clone());
            surfaces.push(Surface {
                id,
                title,
                class,
                parent: Some(tab.id),
                modal: true,
                ..page(tab)
            });
        }
        if let Some(top) = surfaces.last_mut() {
            top.focused = true;
        }
        Ok(surfaces)
    }

    async fn capture(&self, area: Rect) -> Result<Frame> {
        let size = self.size();
        let is_void = self.state().front().map(|tab| tab.is_void() && !tab.is_leaving())?;
        let mut frame = match is_void {
            true => Frame::from_bgrx(size, vec![0xff_u8; Rect::from(size).area() as usize * 4])?,
            false => self.capture_screenshot(json!({})).await?,
        };
        // A browser that is not glass's may have more than one pixel to a CSS pixel.
        if frame.width() > size.width {
            frame = frame.shrink_to(size.width.max(size.height))?;
        }
        // The browser reports no damage, so whoever watches the pixels has to capture again.
        self.changed.send_replace(());
        frame.crop(area).ok_or_else(|| Error::invalid_input("the viewport has shrunk; try again"))
    }

    async fn focus(&self, window: WindowId) -> Result<()> {
        let (session, _) = self.page(window)?;
        if self.is_dialog(window) {
            return Ok(());
        }
        self.ask(&session, "Page.bringToFront", json!({})).await?;
        self.state().raise(window);
        self.changed.send_replace(());
        Ok(())
    }

    async fn close(&self, window: WindowId) -> Result<bool> {
        if self.is_dialog(window) {
            return self.answer_dialog(false, None).await.map(|()| true);
        }
        // Unlike closing its target, this lets the page ask about what has not been saved.
        self.link.tell(&self.page(window)?.0, "Page.close", json!({}));
        let is_over = |state: &mut State| state.tab(window).is_none() || state.dialog.is_some();
        self.until(|state| is_over(state).then_some(())).await.map(|()| true)
    }

    async fn round_trip(&self, window: WindowId) -> Result<bool> {
        let Ok((session, _)) = self.page(window) else { return Ok(true) };
        let has_scrolled = std::mem::take(&mut lock(&self.input_state).has_scrolled);
        let answered = async {
            if has_scrolled {
                let params = json!({ "expression": AFTER_TWO_FRAMES, "awaitPromise": true });
                let _ = self.ask(&session, "Runtime.evaluate", params).await;
            }
            let _ = self.measure(window, &session).await;
        };
        let has_left = self.until(|state| {
            state.tab(window).is_none_or(|tab| tab.is_between_documents).then_some(())
        });
        tokio::select! {
            () = answered => {}
            _ = has_left => {}
        }
        let arrived = self.until(|state| {
            let is_leaving = state.tabs.last().is_some_and(|tab| tab.is_leaving());
            (!is_leaving || state.dialog.is_some()).then_some(())
        });
        let _ = timeout(ARRIVAL_TIMEOUT, arrived).await;
        Ok(true)
    }
}

#[async_trait]
impl Placement for Browser {
    async fn place(&self, _: WindowId, bounds: Rect) -> Result<()> {
        if bounds.origin() != Point::default() {
            return Err(Error::unsupported("a page cannot be moved, only resized"));
        }
        self.emulate(Emulation { viewport: Some(bounds.size()), ..Emulation::default() }).await
    }

    async fn set_state(&self, _: WindowId, _: WindowState) -> Result<()> {
        Err(Error::unsupported("a page is no desktop window; resize it instead"))
    }
}
