//! Real input, through XTEST.

use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_PRESS_EVENT,
    KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT, ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;

use super::desktop::Desktop;
use super::hints::Hints;
use super::keyboard::set_caps_lock;
use super::link::{Link, Outcome, coordinate, optional};
use super::worker::WorkerState;
use crate::Point;
use crate::backend::keymap::Plan;
use crate::backend::{InputEvent, SurfaceKind};
use crate::input::{Button, Keysym};

impl Desktop {
    pub(super) fn plan_keys(&mut self, symbols: &[Keysym], rebind: bool) -> Outcome<Plan> {
        let state = self.keyboard.state(&self.link)?;
        self.pump()?;
        self.keyboard.plan(&self.link, &state, symbols, rebind)
    }

    /// The process that has the keyboard, unless its window takes pings.
    pub(super) fn unpingable_recipient(&mut self) -> Outcome<Option<u32>> {
        let focused = self.surfaces()?.into_iter().find(|surface| surface.focused);
        let Some(window) = focused.and_then(|it| it.id.0.try_into().ok()) else { return Ok(None) };
        let hints = optional(Hints::read(&self.link, window))?;
        let ping = self.link.atoms._NET_WM_PING;
        Ok(hints.filter(|hints| !hints.protocols.contains(&ping)).and_then(|hints| hints.pid))
    }

    pub(super) fn send(&mut self, events: &[InputEvent]) -> Outcome {
        let types = events.iter().any(|event| matches!(event, InputEvent::Key { down: true, .. }));
        let caps_lock =
            types && self.keyboard.state(&self.link)?.locked_mods.contains(ModMask::LOCK);
        let lift_caps_lock = caps_lock
            && !events.iter().any(
                |event| matches!(event, InputEvent::Key { code, .. } if self.keyboard.is_caps_lock(*code)),
            );
        if lift_caps_lock {
            set_caps_lock(&self.link, false)?;
        }
        for event in events {
            if matches!(event, InputEvent::Button { down: true, .. }) {
                optional(self.focus_under_pointer())?;
            }
            fake(&self.link, *event)?;
        }
        if lift_caps_lock {
            set_caps_lock(&self.link, true)?;
        }
        self.link.sync()
    }

    /// Focuses the window under the pointer, as a click would. All input on a private display is
    /// ours, so no button needs to be grabbed.
    fn focus_under_pointer(&mut self) -> Outcome {
        if self.manager.is_none() {
            return Ok(());
        }
        let window = self.link.conn.query_pointer(self.link.root)?.reply()?.child;
        self.pump()?;
        if self.manager.as_ref().is_none_or(|manager| !manager.can_switch_to(window)) {
            return Ok(());
        }
        // An open menu has grabbed the pointer, and takes the click wherever it lands.
        let menu_open = self.surfaces()?.iter().any(|it| it.kind == SurfaceKind::Popup);
        match &mut self.manager {
            Some(manager) if !menu_open => manager.switch_to(&self.link, &mut self.paint, window),
            _ => Ok(()),
        }
    }
}

pub(super) fn fake(link: &Link, event: InputEvent) -> Outcome {
    let emit = |kind, detail, at: Point| -> Outcome {
        let (x, y) = (coordinate(at.x), coordinate(at.y));
        link.conn.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, link.root, x, y, 0)?;
        Ok(())
    };
    let button = |number, down| {
        emit(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, number, Point::default())
    };
    match event {
        InputEvent::Key { code, down } => {
            let kind = if down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT };
            emit(kind, code.0 as u8, Point::default())
        }
        InputEvent::Button { button: Button::Left, down } => button(1, down),
        InputEvent::Button { button: Button::Middle, down } => button(2, down),
        InputEvent::Button { button: Button::Right, down } => button(3, down),
        InputEvent::Move(to) => emit(MOTION_NOTIFY_EVENT, 0, to),
        InputEvent::Wheel { dx, dy } => {
            for (notches, back, forth) in [(dy, 4, 5), (dx, 6, 7)] {
                let number = if notches < 0 { back } else { forth };
                for _ in 0..notches.unsigned_abs() {
                    button(number, true)?;
                    button(number, false)?;
                }
            }
            Ok(())
        }
    }
}
