//! Makes a private display calm and the same everywhere.

use x11rb::protocol::xproto::{
    AtomEnum, AutoRepeatMode, ChangeKeyboardControlAux, ConnectionExt as _,
};

use super::input::fake;
use super::link::{Link, Outcome};
use crate::backend::InputEvent;
use crate::{Point, Rect};

/// Read by GTK, and through it by Chromium, Firefox and LibreOffice.
const XSETTINGS: [(&str, i32); 2] = [("Net/CursorBlink", 0), ("Gtk/EnableAnimations", 0)];

pub(super) fn apply(link: &Link) -> Outcome {
    // Under load, a key's release can come later than the repeat delay.
    let no_repeat = ChangeKeyboardControlAux::new().auto_repeat_mode(AutoRepeatMode::OFF);
    link.conn.change_keyboard_control(&no_repeat)?;
    let display = Rect::from(link.size);
    fake(link, InputEvent::Move(Point::new(display.right() - 1, display.bottom() - 1)))?;
    announce(link)
}

/// Publishes the settings that toolkits read.
pub(super) fn announce(link: &Link) -> Outcome {
    let (conn, atoms) = (&link.conn, &link.atoms);
    link.set_bytes(link.root, AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING, b"Xft.dpi:\t96\n")?;
    let owner = link.hidden_window()?;
    link.set_bytes(owner, atoms._XSETTINGS_SETTINGS, atoms._XSETTINGS_SETTINGS, &xsettings())?;
    conn.set_selection_owner(owner, atoms._XSETTINGS_S0, x11rb::CURRENT_TIME)?;
    Ok(())
}

fn xsettings() -> Vec<u8> {
    const LITTLE_ENDIAN: [u8; 4] = [0; 4];
    const SERIAL: [u8; 4] = [0; 4];
    const INTEGER: [u8; 2] = [0; 2];
    let mut bytes = [LITTLE_ENDIAN, SERIAL, (XSETTINGS.len() as u32).to_le_bytes()].concat();
    for (name, value) in XSETTINGS {
        bytes.extend(INTEGER);
        bytes.extend((name.len() as u16).to_le_bytes());
        bytes.extend(name.as_bytes());
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes.extend(SERIAL);
        bytes.extend(value.to_le_bytes());
    }
    bytes
}
