//! The times that decide when an action is done, and how backends differ in them.

use std::time::Duration;

/// How long the app gets to handle an action's input before it counts as not responding.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);
/// The longest that looking at an action's effects takes, or a last look at the tree and pixels.
pub(crate) const OBSERVATION_TIME: Duration = Duration::from_secs(6);
/// How long the pixels have to hold still to count as settled, and how long that is waited for.
pub(crate) const SETTLE_QUIET: Duration = Duration::from_millis(100);
pub(crate) const SETTLE_TIMEOUT: Duration = Duration::from_secs(2);

/// How long nothing new may happen for a reaction to be over.
pub(crate) const REACTION_QUIET: Duration = Duration::from_millis(50);
/// The same for [`Watched::PixelsThenTree`], where a new screen takes a moment to slide in.
pub(crate) const TRANSITION_QUIET: Duration = Duration::from_millis(200);
/// How long a reaction is followed while something keeps moving.
pub(crate) const MOTION_TIMEOUT: Duration = Duration::from_millis(400);
/// How long a reaction is followed while the app is busy or its window is blank.
pub(crate) const WORK_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long a capture that needs the app's answer may hold up an action or its report.
pub(crate) const CAPTURE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the tree may hold up an action's input, and its report. Past that, pixels tell.
pub(crate) const TREE_TIMEOUT_BEFORE: Duration = Duration::from_millis(500);
pub(crate) const TREE_TIMEOUT_AFTER: Duration = Duration::from_millis(1500);
/// What each node of the last tree adds to such limits.
pub(crate) const NODE_TIME: Duration = Duration::from_micros(50);

/// How long to wait for an app that can only be watched, not asked, to go idle.
pub(crate) const IDLE_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a busy app is given to go idle before it is taken for one that never does.
pub(crate) const BUSY_GRACE: Duration = Duration::from_millis(500);
/// How long a busy app is waited for. It exceeds [`ANSWER_TIMEOUT`], so a stuck app is reported.
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_millis(1500);
/// The least time between two drawings that count as two frames.
pub(crate) const DRAWING_GAP: Duration = Duration::from_millis(40);
/// The time from one frame to the next at 60 Hz, with a little to spare.
pub(crate) const FRAME_PERIOD: Duration = Duration::from_millis(20);
/// The longest pause inside a gesture. It stays well short of a long press or key repeat.
pub(crate) const FRAME_TIMEOUT: Duration = Duration::from_millis(50);
/// How long a key's detour through the accessibility bus is waited for.
pub(crate) const DETOUR_TIMEOUT: Duration = Duration::from_millis(450);
/// How long a paste may make no progress before further input is sent all the same.
pub(crate) const STALL_TIMEOUT: Duration = Duration::from_millis(500);
/// How long a dialog gets to check typed text. GTK's file dialog takes 150 ms.
pub(crate) const DEBOUNCE: Duration = Duration::from_millis(200);

/// How long an element has to keep its place before it is clicked.
pub(crate) const STILL: Duration = Duration::from_millis(35);
/// How often a wait looks again without an event, since events get lost.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// The least time between two looks, so that an animation does not keep a core busy.
pub(crate) const LOOK_INTERVAL: Duration = Duration::from_millis(4);

/// How an app on one backend is waited for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// How long the app gets by default to show a window.
    pub launch_timeout: Duration,
    /// What to allow for each look at the app, beyond the times above.
    pub lag: Duration,
    pub watched: Watched,
    /// Whether the app needs a frame to see an event before the next may come. Otherwise it
    /// handles them one by one and in order, however fast they come.
    pub needs_frames: bool,
    /// Whether the display signals every change of pixels. Otherwise they are polled.
    pub reports_damage: bool,
    /// Whether a capture waits for the app, so that a frozen one has no pixels.
    pub capture_needs_app: bool,
    /// Whether a new window's tree may come after its pixels. Otherwise an empty tree is final.
    pub tree_may_be_late: bool,
    /// Whether a modal dialog keeps the window behind it from being read.
    pub dialog_blocks_tree: bool,
    /// How soon after a click another in the same place makes a double click. Zero where each
    /// click says that it is a single one.
    pub double_click: Duration,
}

impl Timing {
    /// The timing of a native app on a desktop.
    pub(crate) const DESKTOP: Self = Self {
        launch_timeout: Duration::from_secs(30),
        lag: Duration::ZERO,
        watched: Watched::PixelsAndTree,
        needs_frames: true,
        reports_damage: true,
        capture_needs_app: false,
        tree_may_be_late: true,
        dialog_blocks_tree: false,
        double_click: Duration::from_millis(500),
    };
}

/// What is watched to find the end of the app's reaction to input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Watched {
    PixelsAndTree,
    /// The tree alone, where a capture costs many times as much and tells little more.
    Tree,
    /// The pixels alone, where a tree takes seconds and so is read once, afterwards.
    PixelsThenTree,
}
