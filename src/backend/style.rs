//! The settings files from which GTK and Qt take their colours, and learn not to blink.

use std::ffi::OsString;
use std::fs;

use crate::process::{Access, Scope};
use crate::{Error, Result, Theme, env};

/// A key, and its colour in light and in dark.
type Colour = (&'static str, &'static str, &'static str);

/// The roles of a palette as `kdeglobals` has them. The light colours are those that Qt has when
/// no desktop tells it any.
const QT_COLOURS: [(&str, &[Colour]); 5] = [
    (
        "Window",
        &[
            ("BackgroundNormal", "239,239,239", "53,53,53"),
            ("ForegroundNormal", "0,0,0", "238,238,236"),
        ],
    ),
    (
        "Button",
        &[
            ("BackgroundNormal", "239,239,239", "58,58,58"),
            ("ForegroundNormal", "0,0,0", "238,238,236"),
        ],
    ),
    (
        "View",
        &[
            ("BackgroundNormal", "255,255,255", "36,36,36"),
            ("BackgroundAlternate", "247,247,247", "46,46,46"),
            ("ForegroundNormal", "0,0,0", "238,238,236"),
            ("ForegroundLink", "0,0,255", "120,174,237"),
            ("ForegroundVisited", "255,0,255", "220,138,221"),
        ],
    ),
    (
        "Selection",
        &[
            ("BackgroundNormal", "48,140,198", "21,83,158"),
            ("ForegroundNormal", "255,255,255", "255,255,255"),
        ],
    ),
    (
        "Tooltip",
        &[
            ("BackgroundNormal", "255,255,220", "26,26,26"),
            ("ForegroundNormal", "0,0,0", "238,238,236"),
        ],
    ),
];

/// The settings that stop Qt's caret from blinking, and undo what Qt would otherwise do differently
/// for KDE.
const QT_BEHAVIOUR: &str =
    "[KDE]\nCursorBlinkRate=0\nSingleClick=false\nwidgetStyle=Fusion\n[Icons]\nTheme=hicolor\n";

fn qt_settings(is_dark: bool) -> String {
    let mut text = QT_BEHAVIOUR.to_owned();
    for (group, roles) in QT_COLOURS {
        text += &format!("[Colors:{group}]\n");
        for (role, light, dark) in roles {
            text += &format!("{role}={}\n", if is_dark { dark } else { light });
        }
    }
    text
}

/// Writes the files, in a folder that counts as one of the system's. `is_exposed` says that the
/// display has the user's own settings, which would win over these.
pub(super) fn install(scope: &Scope, theme: Option<Theme>, is_exposed: bool) -> Result<Access> {
    let folder = scope.dir().join("style");
    let is_dark = theme == Some(Theme::Dark);
    let gtk = format!(
        "[Settings]\ngtk-cursor-blink=false\ngtk-enable-animations=false\n\
         gtk-application-prefer-dark-theme={is_dark}\n"
    );
    let qt = qt_settings(is_dark);
    for (name, text) in
        [("gtk-3.0/settings.ini", &gtk), ("gtk-4.0/settings.ini", &gtk), ("kdeglobals", &qt)]
    {
        let file = folder.join(name);
        let written = file.parent().map_or(Ok(()), fs::create_dir_all);
        written.and_then(|()| fs::write(&file, text)).map_err(|cause| {
            Error::backend_failed(format!("cannot write {}: {cause}", file.display()))
        })?;
    }

    let mut folders = OsString::from(&folder);
    folders.push(":");
    folders.push(env::lookup("XDG_CONFIG_DIRS").unwrap_or_else(|| "/etc/xdg".into()));
    let mut access = Access { paths: vec![folder], ..Access::default() };
    let mut set = |name: &str, value: OsString| access.env.insert(name.into(), value);
    set("XDG_CONFIG_DIRS", folders);
    // The one source of a palette and a caret's pace that Qt reads without a plug-in.
    set("QT_QPA_PLATFORMTHEME", "kde".into());
    set("KDE_SESSION_VERSION", "5".into());
    if let Some(theme) = theme {
        set("ADW_DEBUG_COLOR_SCHEME", format!("prefer-{theme}").into());
        // Only where it is needed: it also keeps libadwaita from loading its own style sheet.
        if is_exposed {
            set("GTK_THEME", if is_dark { "Adwaita:dark" } else { "Adwaita" }.into());
        }
    }
    Ok(access)
}
