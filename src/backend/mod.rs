//! What a platform has to offer, cut by concern. Everything above these traits exists once.
//!
//! All positions here are display pixels. Every future may be dropped at any await point, which
//! is how deadlines and cancellation reach a backend, and none blocks its thread.

pub(crate) mod android;
#[cfg(target_os = "linux")]
pub(crate) mod atspi;
pub(crate) mod browser;
#[cfg(target_os = "linux")]
pub(crate) mod bus;
mod desktop;
#[cfg(target_os = "linux")]
mod keymap;
#[cfg(target_os = "linux")]
mod mapping;
mod native;
#[cfg(target_os = "linux")]
mod placement;
#[cfg(target_os = "linux")]
pub(crate) mod progress;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only the mirror of AT-SPI asks"))]
mod repaints;
mod scale;
#[cfg(target_os = "linux")]
mod style;
#[cfg(target_os = "linux")]
pub(crate) mod wayland;
#[cfg(windows)]
pub(crate) mod windows;
#[cfg(target_os = "linux")]
pub(crate) mod x11;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};

pub use self::desktop::Backend;
pub(crate) use self::desktop::{Desktop, DesktopSpec};
pub(crate) use self::repaints::Repaints;
pub(crate) use self::scale::Scale;
use crate::a11y::{ElementId, Tree};
use crate::input::gesture::GestureStep;
use crate::input::keys::Chord;
use crate::input::{Button, Delivery, Keysym};
use crate::process::Access;
use crate::{Error, Frame, Point, Rect, Result, Size};

/// A private display has no GPU and no input method, and its window manager does not reparent.
#[cfg(target_os = "linux")]
const PRIVATE_DISPLAY: [(&str, &str); 4] = [
    ("GSK_RENDERER", "cairo"),
    ("LIBGL_ALWAYS_SOFTWARE", "1"),
    ("XMODIFIERS", "@im=none"),
    ("_JAVA_AWT_WM_NONREPARENTING", "1"),
];

/// Identifies a window for as long as it is open.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
#[schemars(description = "")]
pub struct WindowId(pub u64);

impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn window_gone() -> Error {
    Error::not_found("the window has closed; list the windows again")
}

/// A running display, and how an app reaches it.
pub(crate) struct Display {
    pub screen: Arc<dyn Screen>,
    pub input: Arc<dyn Input>,
    pub clipboard: Option<Arc<dyn Clipboard>>,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "apps need none"))]
    pub access: Access,
    /// Whether other programs draw here too, so that windows must be told apart by process.
    pub shared: bool,
    /// Held during a gesture. Sessions on one display get the same lock.
    pub input_lock: Arc<Mutex<()>>,
}

/// What a mapped surface is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SurfaceKind {
    /// A main window or a dialog.
    Window,
    /// A splash screen.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only X11 marks one"))]
    Splash,
    /// A menu or drop-down, which counts as part of the window that opened it.
    Popup,
    /// A tooltip or drag icon: drawn, but it takes no input.
    Tooltip,
}

/// Something that is shown on the display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Surface {
    pub id: WindowId,
    pub kind: SurfaceKind,
    pub title: String,
    pub class: String,
    /// The owner, as this process numbers it.
    pub pid: Option<u32>,
    /// The visible part: no client-side shadow, and no frame of a window manager.
    pub bounds: Rect,
    /// The whole client area, shadow included.
    pub outer: Rect,
    /// The window that this one is a dialog or popup of.
    pub parent: Option<WindowId>,
    pub modal: bool,
    pub focused: bool,
    /// Whether the app has drawn into it since it appeared.
    pub painted: bool,
}

/// Tells whether a surface is the app's.
pub(crate) type Claim = Arc<dyn Fn(&Surface) -> bool + Send + Sync>;

/// The right to send input, until it is dropped.
pub(crate) type Turn = Box<dyn Send + Sync>;

/// Windows and pixels.
#[async_trait]
pub(crate) trait Screen: Send + Sync {
    fn size(&self) -> Size;

    /// Signals when pixels may have changed, when surfaces change, and when the display dies.
    /// A change after any `capture` or `surfaces` call is always signalled.
    fn changes(&self) -> watch::Receiver<()>;

    /// Everything that is shown, bottom to top, as of this call.
    async fn surfaces(&self) -> Result<Vec<Surface>>;

    /// The windows that `surfaces` last left out as minimised, where the display can tell.
    fn minimised(&self) -> Vec<Surface> {
        Vec::new()
    }

    /// Says which surfaces are the app's from now on, for a display that keeps off all others.
    fn claim(&self, _claim: Claim) {}

    /// The current pixels of `area`, which is not empty and lies on the display.
    async fn capture(&self, area: Rect) -> Result<Frame>;

    /// Where pixels may have changed between the last call and the latest `surfaces`. A display
    /// tells this only if a capture costs it much more. There is one caller: the tree's mirror.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "for AT-SPI"))]
    fn take_repaints(&self) -> Repaints {
        Repaints::Anywhere
    }

    /// Raises the window and returns once it has the keyboard.
    async fn focus(&self, window: WindowId) -> Result<()>;

    /// Asks for the window's visible part to become `bounds`; its size limits may win.
    /// Returns once the request has been handled.
    async fn place(&self, window: WindowId, bounds: Rect) -> Result<()>;

    /// Asks the window to close, as its close button does. False if it takes no such request.
    async fn close(&self, window: WindowId) -> Result<bool>;

    /// Returns true once the window's event loop has handled all input sent so far, and false at
    /// once if the window cannot be asked or goes away. Waits for as long as the app is frozen.
    async fn round_trip(&self, window: WindowId) -> Result<bool>;

    /// Returns once the active window has been given its turn to draw, if it is waiting for that.
    /// False on a display that has no such turns. Waits for as long as the display is frozen.
    async fn next_frame(&self) -> bool {
        false
    }

    /// Whether every toolkit has a way to tell it that a dialog is modal.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "for AT-SPI"))]
    fn always_knows_modality(&self) -> bool {
        true
    }

    /// Names the accessibility bus to apps that ask the display for it, unless that is shared.
    /// False if the display goes on naming another bus.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "for AT-SPI"))]
    async fn announce_accessibility(&self, _bus_address: &str) -> Result<bool> {
        Ok(true)
    }

    /// The address of the accessibility bus that the display names.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "for AT-SPI"))]
    async fn accessibility_bus(&self) -> Option<String> {
        None
    }
}

/// A physical key, in the backend's own numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KeyCode(pub u32);

/// The keys that produce one symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Keystroke {
    /// Held while `key` is pressed: Shift, AltGr.
    pub levels: Vec<KeyCode>,
    pub key: KeyCode,
}

/// One raw input event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputEvent {
    Key {
        code: KeyCode,
        down: bool,
    },
    Button {
        button: Button,
        down: bool,
    },
    Move(Point),
    /// Wheel notches; positive is right and down.
    Wheel {
        dx: i32,
        dy: i32,
    },
}

/// The keyboard and pointer.
#[async_trait]
pub(crate) trait Input: Send + Sync {
    /// Keystrokes for the longest prefix of `symbols` that the keymap can hold at once, and at
    /// least the first. Symbols that it lacks are bound to spare keys.
    ///
    /// A binding is replaced only if `rebind` is set, by which the caller promises that the app
    /// has handled every key sent so far. Without it the prefix may be empty.
    async fn keystrokes(&self, symbols: &[Keysym], rebind: bool) -> Result<Vec<Keystroke>>;

    /// Sends `events` in order, and returns once the display has taken them.
    async fn send(&self, events: &[InputEvent]) -> Result<()>;

    /// The touch screen, if input goes there and not to `send`.
    fn touch(&self) -> Option<&dyn Touch> {
        None
    }

    /// Waits until no session of any process is sending input, where `input_lock` cannot see to that.
    async fn reserve(&self) -> Result<Turn> {
        Ok(Box::new(()))
    }

    /// Whether an app may sit on a motion until the next event comes.
    fn may_hold_back_motion(&self) -> bool {
        false
    }
}

/// A touch screen, which takes gestures and text whole. Each call checks what it is given before
/// it sends any of it, and notes in `delivery` when it begins to.
#[async_trait]
pub(crate) trait Touch: Send + Sync {
    /// Fails if the app has been left for the home screen, so that no window is worth waiting for.
    async fn check_in_front(&self) -> Result<()>;

    /// Does with one finger what `steps` do with a mouse.
    async fn play(&self, steps: &[GestureStep], delivery: &Delivery) -> Result<()>;

    /// Moves a finger from the start of each stroke to its end, all at once.
    async fn slide(
        &self,
        strokes: &[(Point, Point)],
        duration: Duration,
        delivery: &Delivery,
    ) -> Result<()>;

    /// Fails if `press` would refuse any of these.
    async fn check_keys(&self, chords: &[Chord]) -> Result<()>;

    async fn press(&self, chords: &[Chord], delivery: &Delivery) -> Result<()>;

    /// Fails if `replace_text` would refuse this.
    async fn check_text(&self, text: &str) -> Result<()>;

    /// Puts `text` in place of what the focused `field` holds. A line break in it is not Return.
    /// False if the field has stayed empty, whatever the tree may say.
    async fn replace_text(&self, field: ElementId, text: &str, delivery: &Delivery)
    -> Result<bool>;
}

/// The display's text clipboard.
#[async_trait]
pub(crate) trait Clipboard: Send + Sync {
    /// `None` if nothing was copied. Content that is not text is `unsupported`, content over
    /// `max_bytes` is `invalid_input`, and an owner that does not answer is waited for.
    async fn get(&self, max_bytes: usize) -> Result<Option<String>>;

    /// Owns the clipboard and serves `text` until something else is copied.
    async fn set(&self, text: String) -> Result<()>;
}

#[cfg(not(target_os = "macos"))]
fn clipboard_is_not_text() -> Error {
    Error::unsupported("the clipboard holds something other than text")
}

fn clipboard_is_too_large(max_bytes: usize) -> Error {
    Error::invalid_input(format!("the clipboard holds more than the limit of {max_bytes} bytes"))
}

/// A request through the accessibility interface, for where real input cannot do the job.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NativeAction {
    /// The element's click-like action, and never another one.
    Press,
    Focus,
    ScrollIntoView,
    /// Moves a scroll bar as far as so many wheel notches would. Only a toolkit that mishandles a
    /// quick run of notches offers it.
    ScrollBy(i32),
    Select,
    SetText(String),
    SetNumber(f64),
}

/// The app's accessibility tree.
#[async_trait]
pub(crate) trait Accessibility: Send + Sync {
    /// Signals when the tree may have changed.
    fn changes(&self) -> watch::Receiver<()>;

    /// The tree as the app has it now; the same `Arc` for as long as nothing changes. It has no
    /// roots while the app offers none.
    ///
    /// An app that leaves a question unanswered for `max_wait` is a `timeout` that says "the app
    /// is not responding". Progress is kept when the call is dropped.
    async fn tree(&self, max_wait: Duration) -> Result<Arc<Tree>>;

    /// Makes the next `tree` read `element` and its ancestors from the app again, or everything
    /// that is showing if it is `None`. Toolkits miss events.
    fn invalidate(&self, element: Option<ElementId>);

    /// The whole text of an element, of which the tree holds only the start. `stale` if it is gone.
    async fn text(&self, element: ElementId) -> Result<String>;

    /// False if the element does not offer `action`, in which case nothing was sent. True proves
    /// only that the app took the request.
    async fn perform(&self, element: ElementId, action: NativeAction) -> Result<bool>;

    /// What would take a click at `point` in place of the element, in the app's words. Only a
    /// backend whose trees have `has_hit_test` can tell.
    async fn cover(&self, _element: ElementId, _point: Point) -> Result<Option<String>> {
        Ok(None)
    }

    /// Has each tree hold the matches of a CSS selector, for as long as the caller keeps that.
    fn answer_css(&self, _selector: &Arc<str>) {}

    /// Returns once the keys that apps have offered to screen readers so far are handed back.
    async fn await_offered_keys(&self) {}
}
