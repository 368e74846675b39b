//! Which window is on top, and which has the keyboard.

use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt as _, FocusInEvent, InputFocus, NotifyDetail, NotifyMode,
    StackMode, Window,
};

use super::{Client, Manager};
use crate::backend::x11::hints::Hints;
use crate::backend::x11::link::{Link, Outcome, optional};
use crate::backend::x11::paint::PaintTracker;

/// Offers `window` the keyboard in the way that it asks for.
pub(in crate::backend::x11) fn give_focus(link: &Link, window: Window, hints: &Hints) -> Outcome {
    let time = link.now()?;
    let takes_focus = hints.protocols.contains(&link.atoms.WM_TAKE_FOCUS);
    // A window that wants no input gets it too: Xt apps say so by default, and still read keys.
    if hints.accepts_focus || !takes_focus {
        link.conn.set_input_focus(InputFocus::POINTER_ROOT, window, time)?;
    }
    if takes_focus {
        link.send_protocol(window, link.atoms.WM_TAKE_FOCUS, time)?;
    }
    Ok(())
}

impl Manager {
    pub(in crate::backend::x11) fn can_switch_to(&self, window: Window) -> bool {
        self.active != Some(window) && self.client(window).is_some_and(|client| client.focusable)
    }

    /// Activates `window`, or the modal dialog that blocks it.
    pub(in crate::backend::x11) fn switch_to(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
    ) -> Outcome {
        let blocks = |client: &&Client| {
            client.is_eligible()
                && client.states.contains(&link.atoms._NET_WM_STATE_MODAL)
                && self.lineage(client.id).any(|id| id == window)
        };
        let stacking = self.stacking(link);
        let blocker = stacking.iter().rev().filter_map(|id| self.client(*id)).find(blocks);
        self.activate(link, paint, blocker.map_or(window, |client| client.id))
    }

    /// Shows, raises and focuses `window`.
    pub(in crate::backend::x11) fn activate(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
    ) -> Outcome {
        let hints = Hints::read(link, window)?;
        if self.client(window).is_some_and(|client| client.iconic) {
            self.show(link, paint, window, &hints)?;
        }
        self.raise(link, paint, window)?;
        give_focus(link, window, &hints)?;
        self.set_active(link, Some(window))
    }

    /// If `window` was active, hands over to its parent, or else to the window before it.
    pub(super) fn pass_focus_on(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
        parent: Option<Window>,
    ) -> Outcome {
        if self.active != Some(window) {
            return Ok(());
        }
        let recent = self.clients.iter().rev();
        let successors = parent.and_then(|id| self.client(id)).into_iter().chain(recent);
        let successors: Vec<_> = successors.filter(|it| it.is_eligible()).map(|it| it.id).collect();
        for successor in successors {
            if optional(self.switch_to(link, paint, successor))?.is_some() {
                return Ok(());
            }
        }
        self.set_active(link, None)
    }

    /// Follows an app that moves the focus itself.
    pub(super) fn focus_arrived(&mut self, link: &Link, event: &FocusInEvent) -> Outcome {
        let real = matches!(event.mode, NotifyMode::NORMAL | NotifyMode::WHILE_GRABBED)
            && event.detail != NotifyDetail::POINTER;
        if !real || !self.can_switch_to(event.event) {
            return Ok(());
        }
        // The event may be older than our own last decision.
        let mut focus = link.conn.get_input_focus()?.reply()?.focus;
        while focus != event.event && focus != link.root {
            focus = link.conn.query_tree(focus)?.reply()?.parent;
        }
        if focus == event.event { self.set_active(link, Some(focus)) } else { Ok(()) }
    }

    pub(super) fn raise(
        &mut self,
        link: &Link,
        paint: &mut PaintTracker,
        window: Window,
    ) -> Outcome {
        let lineage: Vec<_> = self.lineage(window).collect();
        self.clients.sort_by_key(|client| lineage.iter().rev().position(|id| *id == client.id));
        self.restack(link, paint)
    }

    /// The clients in stacking order, from bottom to top.
    pub(super) fn stacking(&self, link: &Link) -> Vec<Window> {
        let rank = |id| {
            let index = self.clients.iter().position(|client| client.id == id);
            let above = link.atoms._NET_WM_STATE_ABOVE;
            (self.client(id).is_some_and(|client| client.states.contains(&above)), index)
        };
        let mut windows: Vec<_> = self.clients.iter().map(|client| client.id).collect();
        windows.sort_by_cached_key(|id| {
            let mut path: Vec<_> = self.lineage(*id).map(rank).collect();
            path.reverse();
            path
        });
        windows
    }

    /// Puts the clients in order, below all menus. Only those out of place are moved, since
    /// covering a window for a moment makes it draw again.
    pub(super) fn restack(&self, link: &Link, paint: &mut PaintTracker) -> Outcome {
        let mut actual = link.conn.query_tree(link.root)?.reply()?.children;
        let mut wanted = self.stacking(link);
        wanted.retain(|id| actual.contains(id));
        actual.retain(|id| self.manages(*id));
        if actual != wanted {
            paint.ignoring_damage(link, || {
                let mut upper = None;
                for &window in wanted.iter().rev() {
                    let top = actual.last().copied().filter(|top| *top != window);
                    let order = match (top, upper) {
                        (None, _) => None,
                        (Some(top), None) => Some((top, StackMode::ABOVE)),
                        (Some(_), Some(upper)) => Some((upper, StackMode::BELOW)),
                    };
                    if let Some((sibling, mode)) = order {
                        let aux = ConfigureWindowAux::new().sibling(sibling).stack_mode(mode);
                        link.conn.configure_window(window, &aux)?;
                    }
                    actual.retain(|id| *id != window);
                    upper = Some(window);
                }
                Ok(())
            })?;
        }
        self.publish_clients(link)
    }
}

impl Client {
    fn is_eligible(&self) -> bool {
        self.focusable && !self.iconic
    }
}
