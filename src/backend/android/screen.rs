//! Windows and pixels.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::adb::word;
use super::driver::TIMING;
use super::layout::{self, Layout, Purpose, Window};
use super::{AndroidApp, WINDOW_INTERVAL, capture, keys};
use crate::backend::App;
use crate::backend::{Screen, Surface, SurfaceKind, window_gone};
use crate::runtime::{self, lock};
use crate::{Error, Frame, Rect, Result, Size, WindowId};

/// How long an opening window gets to take the focus.
const FOCUS_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the home screen may show between two of the app's activities.
const HOME_TIMEOUT: Duration = Duration::from_secs(1);

/// The window ids and the display size, kept from the last listing of windows.
#[derive(Default)]
pub(super) struct WindowIds {
    ids: HashMap<String, WindowId>,
    size: Option<Size>,
}

/// A window's title, shortened to `Main` for an activity's `package/package.Main`.
fn short_title(window: &Window) -> &str {
    let class = window.title.strip_prefix(&window.package).and_then(|it| it.strip_prefix('/'));
    class.and_then(|class| class.rsplit('.').next()).unwrap_or(&window.title)
}

/// The kind of surface that a window is. `None` for the system's own UI, unless that has the
/// keyboard, as its dialogs do.
fn kind_of(window: &Window) -> Option<SurfaceKind> {
    match window.purpose {
        Purpose::Activity | Purpose::Dialog => Some(SurfaceKind::Window),
        Purpose::Popup if window.is_focusable => Some(SurfaceKind::Popup),
        Purpose::Popup => Some(SurfaceKind::Tooltip),
        Purpose::Other | Purpose::Bar if window.is_focused => Some(SurfaceKind::Window),
        _ => None,
    }
}

impl AndroidApp {
    pub(super) async fn layout(&self) -> Result<Arc<Layout>> {
        let ask = async {
            let output = self.device.adb.shell(layout::COMMAND).await?;
            let layout = Layout::parse(&output.text()).ok_or_else(|| {
                Error::backend_failed("the device's window manager gives no list of windows")
                    .with_app_text(output.error_lines())
            })?;
            lock(&self.names).size = Some(layout.size);
            self.injector.prompt_later();
            Ok(Arc::new(layout))
        };
        self.layout.get(self.injector.epoch(), ask).await
    }

    /// Captures the whole display.
    pub(super) async fn frame(&self) -> Result<Frame> {
        let ask = async {
            let mut output = self.device.adb.shell("screencap").await?;
            let raw = std::mem::take(&mut output.stdout);
            runtime::compute(move || Ok(capture::decode(raw))).await?.ok_or_else(|| {
                Error::backend_failed("screencap gave no whole picture")
                    .with_app_text(output.error_lines())
            })
        };
        self.frame.get(self.injector.epoch(), ask).await
    }

    pub(super) fn shows_window(&self, layout: &Layout) -> bool {
        layout.windows.iter().any(|window| {
            let is_real = matches!(window.purpose, Purpose::Activity | Purpose::Dialog);
            is_real && window.package == self.package && window.is_shown && window.is_drawn
        })
    }

    /// Whether a window counts as the app's.
    ///
    /// Those of other apps do, since the app leads to them: a permission prompt, or a file picker.
    /// Those of the home screen do not.
    fn counts_as_app(&self, window: &Window) -> bool {
        window.package == self.package
            || self.launchers.get().is_some_and(|homes| !homes.contains(&window.package))
    }

    /// The app's surfaces in `layout`, bottom to top, each with its window.
    pub(super) fn surfaces_in<'a>(&self, layout: &'a Layout) -> Vec<(Surface, &'a Window)> {
        let ids = &mut lock(&self.names).ids;
        ids.retain(|handle, _| layout.windows.iter().any(|window| window.handle == *handle));
        let (mut surfaces, mut beneath) = (Vec::new(), None);
        for window in layout.windows.iter().filter(|it| it.is_shown && self.counts_as_app(it)) {
            let bounds = window.frame.intersection(layout.size.into());
            let (Some(kind), Some(bounds)) = (kind_of(window), bounds) else { continue };
            let next = || WindowId(self.device.window_ids.fetch_add(1, Ordering::Relaxed) + 1);
            let id = *ids.entry(window.handle.clone()).or_insert_with(next);
            let is_window = kind == SurfaceKind::Window;
            let surface = Surface {
                id,
                kind,
                title: short_title(window).into(),
                class: window.package.clone(),
                pid: None,
                bounds,
                outer: bounds,
                parent: beneath,
                modal: is_window && window.is_focusable && beneath.is_some(),
                focused: window.is_focused,
                painted: window.is_drawn,
            };
            beneath = Some(id).filter(|_| is_window).or(beneath);
            surfaces.push((surface, window));
        }
        surfaces
    }

    /// Checks that the app still runs. The log may have a gap, so an app with no window is looked
    /// up by name.
    async fn check_alive(&self) -> Result<()> {
        self.logcat.await_ending().await;
        let process = self.logcat.status.borrow().process.clone();
        let Some((pid, name)) = process.filter(|_| self.exit().is_none()) else { return Ok(()) };
        let pids = self.device.adb.shell(&format!("pidof {}", word(&name))).await?.text();
        if !pids.split_whitespace().any(|found| found.parse() == Ok(pid)) {
            self.logcat.conclude().await;
        }
        Ok(())
    }

    /// Whether the window is on top. `None` if it is not shown.
    async fn is_on_top(&self, id: WindowId) -> Result<Option<bool>> {
        let surfaces = self.surfaces().await?;
        let top = surfaces.iter().rfind(|surface| surface.kind == SurfaceKind::Window);
        Ok(surfaces.iter().any(|it| it.id == id).then(|| top.is_some_and(|top| top.id == id)))
    }

    /// Whether the window, shown or not, existed at the last listing.
    pub(super) fn knows_window(&self, id: WindowId) -> bool {
        lock(&self.names).ids.values().any(|known| *known == id)
    }

    /// Fails if only the home screen shows, since no app comes back from behind it by itself.
    pub(super) async fn check_not_at_home(&self) -> Result<()> {
        let deadline = Instant::now() + HOME_TIMEOUT;
        while self.surfaces().await?.is_empty() && self.exit().is_none() {
            let layout = self.layout().await?;
            if layout.focused().is_none_or(|window| self.counts_as_app(window)) {
                break;
            } else if Instant::now() >= deadline {
                return Err(self.at_home(&layout));
            }
            sleep(WINDOW_INTERVAL).await;
        }
        Ok(())
    }

    fn at_home(&self, layout: &Layout) -> Error {
        let ids = &lock(&self.names).ids;
        let hidden = layout.windows.iter().filter(|it| it.purpose == Purpose::Activity);
        Error::invalid_input(match hidden.rev().find_map(|it| ids.get(&it.handle)) {
            Some(id) => format!("the app is behind the home screen; select_window {id} shows it"),
            None => "the app has finished its last activity; restart it".into(),
        })
    }

    /// Whether the system shows its "not responding" dialog for this app. A slow emulator often
    /// shows one for its own System UI, which is then only a window in the way.
    fn shows_not_responding(&self, layout: &Layout) -> bool {
        let mut frozen = layout.windows.iter().filter_map(Window::frozen_process);
        frozen.any(|process| self.logcat.status.borrow().is_of(&self.package, process))
    }

    /// Brings the app back from behind the home screen.
    async fn bring_to_front(&self, id: WindowId) -> Result<()> {
        if !self.knows_window(id) {
            return Err(window_gone());
        }
        if !self.shows_window(&*self.layout().await?) {
            self.inject(self.start_command.clone(), Duration::ZERO).await?;
        }
        let deadline = Instant::now() + TIMING.lag;
        while self.is_on_top(id).await?.is_none() {
            if Instant::now() >= deadline {
                return Err(Error::unsupported("another activity lies over it; press Back"));
            }
            sleep(WINDOW_INTERVAL).await;
        }
        Ok(())
    }
}

#[async_trait]
impl Screen for AndroidApp {
    fn size(&self) -> Size {
        lock(&self.names).size.unwrap_or(Size::new(1, 1))
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.injector.changes()
    }

    async fn surfaces(&self) -> Result<Vec<Surface>> {
        if self.exit().is_some() {
            return Ok(Vec::new());
        }
        let layout = self.layout().await?;
        if !self.shows_window(&layout) {
            self.check_alive().await?;
        }
        Ok(self.surfaces_in(&layout).into_iter().map(|(surface, _)| surface).collect())
    }

    async fn capture(&self, area: Rect) -> Result<Frame> {
        let layout = self.layout().await?;
        if layout.is_secure() {
            return Err(Error::unsupported(
                "the app has marked its window as secure (FLAG_SECURE), so a screenshot would be \
                 black; use a11y_snapshot",
            ));
        }
        let frame = self.frame().await?;
        frame.crop(area).filter(|_| frame.size() == layout.size).ok_or_else(|| {
            Error::backend_failed(format!(
                "the screen is {} but its picture is {}; if it was turning, try again, else run \
                 adb shell wm size reset",
                layout.size,
                frame.size()
            ))
        })
    }

    /// Focuses a window as far as Android allows: the system gives the keyboard to the window on
    /// top, and nothing raises another.
    async fn focus(&self, window: WindowId) -> Result<()> {
        if self.is_on_top(window).await?.is_none() {
            self.bring_to_front(window).await?;
        }
        let deadline = Instant::now() + FOCUS_TIMEOUT;
        while self.layout().await?.focused().is_none() && Instant::now() < deadline {
            sleep(WINDOW_INTERVAL).await;
        }
        Ok(())
    }

    async fn close(&self, window: WindowId) -> Result<bool> {
        let is_on_top = self.is_on_top(window).await?.ok_or_else(window_gone)?;
        if is_on_top {
            self.hide_keyboard().await?;
            self.inject(keys::keyevent(&[keys::BACK]), Duration::ZERO).await?;
        }
        Ok(is_on_top)
    }

    async fn round_trip(&self, _: WindowId) -> Result<bool> {
        self.injector.finish().await?;
        self.flush_output().await;
        self.logcat.await_ending().await;
        while self.exit().is_none() && self.shows_not_responding(&*self.layout().await?) {
            sleep(WINDOW_INTERVAL).await;
        }
        Ok(true)
    }
}
