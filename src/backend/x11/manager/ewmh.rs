//! The properties through which the window manager tells apps what it does.

use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, Window};

use super::Manager;
use crate::backend::x11::link::{Link, Outcome};

pub(super) const WITHDRAWN: u32 = 0;
const NORMAL: u32 = 1;
pub(in crate::backend::x11) const ICONIC: u32 = 3;

pub(super) fn announce(link: &Link) -> Outcome {
    let (atoms, root) = (&link.atoms, link.root);
    let check = link.hidden_window()?;
    link.set_bytes(check, atoms._NET_WM_NAME, atoms.UTF8_STRING, b"glass")?;
    for window in [check, root] {
        link.set_words(window, atoms._NET_SUPPORTING_WM_CHECK, AtomEnum::WINDOW, &[check])?;
    }
    link.conn.set_selection_owner(check, atoms.WM_S0, x11rb::CURRENT_TIME)?;
    let (width, height) = (link.size.width, link.size.height);
    let desktop: [(Atom, &[u32]); 5] = [
        (atoms._NET_NUMBER_OF_DESKTOPS, &[1]),
        (atoms._NET_CURRENT_DESKTOP, &[0]),
        (atoms._NET_DESKTOP_GEOMETRY, &[width, height]),
        (atoms._NET_DESKTOP_VIEWPORT, &[0, 0]),
        (atoms._NET_WORKAREA, &[0, 0, width, height]),
    ];
    for (property, value) in desktop {
        link.set_words(root, property, AtomEnum::CARDINAL, value)?;
    }
    let mut supported = vec![
        atoms._NET_ACTIVE_WINDOW,
        atoms._NET_CLIENT_LIST,
        atoms._NET_CLIENT_LIST_STACKING,
        atoms._NET_CLOSE_WINDOW,
        atoms._NET_FRAME_EXTENTS,
        atoms._NET_REQUEST_FRAME_EXTENTS,
        atoms._NET_SUPPORTING_WM_CHECK,
        atoms._NET_WM_DESKTOP,
        atoms._NET_WM_NAME,
        atoms._NET_WM_PING,
        atoms._NET_WM_STATE,
        atoms._NET_WM_STATE_FOCUSED,
        atoms._NET_WM_STATE_HIDDEN,
        atoms._NET_WM_WINDOW_TYPE,
        atoms._NET_WM_WINDOW_TYPE_DIALOG,
        atoms._NET_WM_WINDOW_TYPE_NORMAL,
        atoms._NET_WM_WINDOW_TYPE_SPLASH,
    ];
    supported.extend(desktop.map(|(property, _)| property));
    supported.extend(settable_states(link));
    link.set_words(root, atoms._NET_SUPPORTED, AtomEnum::ATOM, &supported)?;
    link.set_words(root, atoms._NET_ACTIVE_WINDOW, AtomEnum::WINDOW, &[x11rb::NONE])
}

fn settable_states(link: &Link) -> [Atom; 5] {
    let atoms = &link.atoms;
    [
        atoms._NET_WM_STATE_ABOVE,
        atoms._NET_WM_STATE_FULLSCREEN,
        atoms._NET_WM_STATE_MAXIMIZED_HORZ,
        atoms._NET_WM_STATE_MAXIMIZED_VERT,
        atoms._NET_WM_STATE_MODAL,
    ]
}

impl Manager {
    pub(super) fn change_states(
        &mut self,
        link: &Link,
        window: Window,
        action: u32,
        states: [Atom; 2],
    ) -> Outcome {
        const ADD: u32 = 1;
        const TOGGLE: u32 = 2;
        let Some(client) = self.client_mut(window) else { return Ok(()) };
        for state in settable_states(link).into_iter().filter(|state| states.contains(state)) {
            let wanted = action == ADD || (action == TOGGLE && !client.states.contains(&state));
            client.states.retain(|held| *held != state);
            client.states.extend(wanted.then_some(state));
        }
        self.publish_state(link, window)
    }

    pub(super) fn publish_state(&self, link: &Link, window: Window) -> Outcome {
        let Some(client) = self.client(window) else { return Ok(()) };
        let atoms = &link.atoms;
        let mut states = client.states.clone();
        states.extend(client.iconic.then_some(atoms._NET_WM_STATE_HIDDEN));
        states.extend((self.active == Some(window)).then_some(atoms._NET_WM_STATE_FOCUSED));
        link.set_words(window, atoms._NET_WM_STATE, AtomEnum::ATOM, &states)?;
        let state = if client.iconic { ICONIC } else { NORMAL };
        link.set_words(window, atoms.WM_STATE, atoms.WM_STATE, &[state, x11rb::NONE])
    }

    pub(super) fn publish_clients(&self, link: &Link) -> Outcome {
        let mut windows = self.stacking(link);
        link.set_words(
            link.root,
            link.atoms._NET_CLIENT_LIST_STACKING,
            AtomEnum::WINDOW,
            &windows,
        )?;
        windows.sort_unstable();
        link.set_words(link.root, link.atoms._NET_CLIENT_LIST, AtomEnum::WINDOW, &windows)
    }

    pub(super) fn set_active(&mut self, link: &Link, window: Option<Window>) -> Outcome {
        let previous = std::mem::replace(&mut self.active, window);
        if previous == window {
            return Ok(());
        }
        for changed in [previous, window].into_iter().flatten() {
            self.publish_state(link, changed)?;
        }
        let active = window.unwrap_or(x11rb::NONE);
        link.set_words(link.root, link.atoms._NET_ACTIVE_WINDOW, AtomEnum::WINDOW, &[active])
    }
}
