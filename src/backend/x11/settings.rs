//! The settings that make a private display free of animation, and the same on every machine.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, AutoRepeatMode, ChangeKeyboardControlAux, ConnectionExt as _,
};

use super::input::fake;
use super::link::{Link, Outcome};
use crate::backend::{InputEvent, Scale};
use crate::{Point, Rect};

/// The XSETTINGS values, which are read by GTK, and through it by Chromium, Firefox and
/// LibreOffice.
const XSETTINGS: [(&str, i32); 2] = [("Net/CursorBlink", 0), ("Gtk/EnableAnimations", 0)];
/// The X resources: a fixed DPI, and a caret in Tk that does not blink.
pub(super) const RESOURCES: &[u8] = b"Xft.dpi:\t96\n*insertOffTime:\t0\n";

pub(super) fn apply(link: &Link) -> Outcome {
    // Under load, a key's release can come later than the repeat delay.
    let no_repeat = ChangeKeyboardControlAux::new().auto_repeat_mode(AutoRepeatMode::OFF);
    link.conn.change_keyboard_control(&no_repeat)?;
    let display = Rect::from(link.size);
    fake(link, InputEvent::Move(Point::new(display.right() - 1, display.bottom() - 1)))?;
    name_visuals(link)?;
    announce(link, Scale::ONE)
}

/// Names the visuals for GTK 3 in a root property.
///
/// Unless the display names an opaque and a translucent visual, its first GTK 3 app loads OpenGL
/// only to choose them. Xvfb gives OpenGL its best configuration on the first of each depth.
fn name_visuals(link: &Link) -> Outcome {
    let Some(screen) = link.conn.setup().roots.get(link.screen) else { return Ok(()) };
    let translucent = screen.allowed_depths.iter().find(|it| it.depth == 32);
    let translucent = translucent.and_then(|it| it.visuals.first()).map_or(0, |it| it.visual_id);
    let visuals = [screen.root_visual, translucent];
    link.set_words(link.root, link.atoms.GDK_VISUALS, AtomEnum::INTEGER, &visuals)
}

/// Publishes the settings that toolkits read.
pub(super) fn announce(link: &Link, scale: Scale) -> Outcome {
    let (conn, atoms) = (&link.conn, &link.atoms);
    link.set_bytes(link.root, AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING, RESOURCES)?;
    let owner = link.hidden_window()?;
    let settings = xsettings(scale);
    link.set_bytes(owner, atoms._XSETTINGS_SETTINGS, atoms._XSETTINGS_SETTINGS, &settings)?;
    conn.set_selection_owner(owner, atoms._XSETTINGS_S0, x11rb::CURRENT_TIME)?;
    Ok(())
}

fn xsettings(scale: Scale) -> Vec<u8> {
    const LITTLE_ENDIAN: [u8; 4] = [0; 4];
    const SERIAL: [u8; 4] = [0; 4];
    const INTEGER: [u8; 2] = [0; 2];
    let mut settings = XSETTINGS.to_vec();
    if scale != Scale::ONE {
        // Not `Xft/DPI`, which Qt would apply on top of its own variable. The unit is 1/1024.
        let (whole, rest) = scale.split();
        settings.push(("Gdk/WindowScalingFactor", whole as i32));
        settings.push(("Gdk/UnscaledDPI", (96.0 * 1024.0 * rest) as i32));
    }
    let mut bytes = [LITTLE_ENDIAN, SERIAL, (settings.len() as u32).to_le_bytes()].concat();
    for (name, value) in settings {
        bytes.extend(INTEGER);
        bytes.extend((name.len() as u16).to_le_bytes());
        bytes.extend(name.as_bytes());
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes.extend(SERIAL);
        bytes.extend(value.to_le_bytes());
    }
    bytes
}
