//! Tells when an app has first drawn into a window.
//!
//! Damage proves it, except for the background that the server fills in for our own requests.
//! Tk and Java begin by clearing the window, so where an app takes no ping it must also pause.
//! A window that stays undamaged counts as painted once its app has nothing left to do: either it
//! is all background, or it drew before we could watch.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use x11rb::NONE;
use x11rb::connection::{Connection, SequenceNumber};
use x11rb::protocol::damage::{ConnectionExt as _, Damage, NotifyEvent, ReportLevel};
use x11rb::protocol::xproto::{ConnectionExt as _, Window};

use super::hints::Hints;
use super::link::{Link, Outcome};
use crate::backend::SurfaceKind;
use crate::process::is_busy;

const CHECK_INTERVAL: Duration = Duration::from_millis(10);
/// The idle period for a window that was watched from the start, and may be all background.
const UNDAMAGED: IdlePeriod = IdlePeriod { checks: 40, limit: Duration::from_secs(5) };
/// The idle period for a window that may have been drawn before it was watched.
const WATCHED_LATE: IdlePeriod = IdlePeriod { checks: 5, limit: Duration::from_secs(5) };
/// The idle period for a window that its app has begun to draw.
const BEGUN: IdlePeriod = IdlePeriod { checks: 2, limit: Duration::from_secs(1) };

/// How idle an app must be for its window to count as painted.
#[derive(Clone, Copy)]
struct IdlePeriod {
    /// How many checks in a row must find the app idle.
    checks: u32,
    /// How long being busy counts. An app that is still computing after this long may never stop.
    limit: Duration,
}

/// Tracks which windows their apps have drawn into.
#[derive(Default)]
pub(super) struct PaintTracker {
    /// The watched windows, with `None` for one that is painted.
    windows: HashMap<Window, Option<UnpaintedWindow>>,
    next_check: Option<Instant>,
}

/// The state of a window that is not yet painted.
struct UnpaintedWindow {
    damage: Damage,
    /// The ranges of our requests whose damage is the server's own fill.
    fills: Vec<Range<SequenceNumber>>,
    pid: Option<u32>,
    since: Instant,
    takes_pings: bool,
    awaits_pong: bool,
    idle_period: IdlePeriod,
    idle_checks: u32,
}

impl PaintTracker {
    pub(super) fn is_painted(&self, window: Window) -> bool {
        matches!(self.windows.get(&window), Some(None))
    }

    pub(super) fn assume_painted(&mut self, link: &Link, window: Window) -> Outcome {
        self.forget(link, window)?;
        self.windows.insert(window, None);
        Ok(())
    }

    /// Starts to watch `window`, unless it is known. `hints` tell whether it is already shown.
    pub(super) fn watch(&mut self, link: &Link, window: Window, hints: &Hints) -> Outcome {
        if self.windows.contains_key(&window) {
            return Ok(());
        }
        let damage = link.conn.generate_id()?;
        // A new damage object reports the whole window.
        let first = link.conn.damage_create(damage, window, ReportLevel::NON_EMPTY)?;
        let last = link.conn.damage_subtract(damage, NONE, NONE)?;
        let creation = first.sequence_number()..last.sequence_number();
        let ping = link.atoms._NET_WM_PING;
        let takes_pings = hints.protocols.contains(&ping);
        let awaits_pong = takes_pings && hints.kind == SurfaceKind::Window;
        if awaits_pong {
            link.send_protocol(window, ping, x11rb::CURRENT_TIME)?;
        }
        let blank = UnpaintedWindow {
            damage,
            fills: vec![creation],
            pid: hints.pid,
            since: Instant::now(),
            takes_pings,
            awaits_pong,
            idle_period: if hints.viewable { WATCHED_LATE } else { UNDAMAGED },
            idle_checks: 0,
        };
        self.windows.insert(window, Some(blank));
        self.next_check.get_or_insert(Instant::now() + CHECK_INTERVAL);
        Ok(())
    }

    /// Makes `requests`, which must not wait for a reply, without taking the background that they
    /// expose for the app's drawing.
    pub(super) fn ignoring_damage(
        &mut self,
        link: &Link,
        requests: impl FnOnce() -> Outcome,
    ) -> Outcome {
        if self.windows.values().all(Option::is_none) {
            return requests();
        }
        let first = link.conn.grab_server()?.sequence_number();
        let outcome = requests();
        for blank in self.windows.values().flatten() {
            link.conn.damage_subtract(blank.damage, NONE, NONE)?;
        }
        let last = link.conn.ungrab_server()?.sequence_number();
        for blank in self.windows.values_mut().flatten() {
            blank.fills.push(first..last);
        }
        outcome
    }

    /// Handles a damage event. Returns true if it shows that a window has been painted.
    pub(super) fn damaged(
        &mut self,
        link: &Link,
        event: &NotifyEvent,
        sequence: SequenceNumber,
    ) -> Outcome<bool> {
        let Some(Some(blank)) = self.windows.get_mut(&event.drawable) else { return Ok(false) };
        if blank.damage != event.damage || blank.fills.iter().any(|fill| fill.contains(&sequence)) {
            return Ok(false);
        }
        if !blank.takes_pings {
            (blank.idle_period, blank.since, blank.idle_checks) = (BEGUN, Instant::now(), 0);
            return Ok(false);
        }
        self.assume_painted(link, event.drawable)?;
        Ok(true)
    }

    pub(super) fn ponged(&mut self, window: Window) {
        if let Some(Some(blank)) = self.windows.get_mut(&window) {
            blank.awaits_pong = false;
            self.next_check.get_or_insert(Instant::now() + CHECK_INTERVAL);
        }
    }

    pub(super) fn forget(&mut self, link: &Link, window: Window) -> Outcome {
        if let Some(Some(blank)) = self.windows.remove(&window) {
            link.conn.damage_destroy(blank.damage)?;
        }
        Ok(())
    }

    pub(super) fn next_check(&self) -> Option<Instant> {
        self.next_check
    }

    /// Checks whether the apps of blank windows are idle, if that is due. True if one now counts as
    /// painted.
    pub(super) fn check_idle(&mut self, link: &Link) -> Outcome<bool> {
        if self.next_check.take_if(|due| *due <= Instant::now()).is_none() {
            return Ok(false);
        }
        let mut finished = Vec::new();
        for (&window, blank) in &mut self.windows {
            let Some(blank) = blank.as_mut().filter(|blank| !blank.awaits_pong) else { continue };
            let busy =
                blank.since.elapsed() < blank.idle_period.limit && blank.pid.is_some_and(is_busy);
            blank.idle_checks = if busy { 0 } else { blank.idle_checks + 1 };
            if blank.idle_checks >= blank.idle_period.checks {
                finished.push(window);
            } else {
                self.next_check = Some(Instant::now() + CHECK_INTERVAL);
            }
        }
        for &window in &finished {
            self.assume_painted(link, window)?;
        }
        Ok(!finished.is_empty())
    }
}
