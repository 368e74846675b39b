//! Classifying top-level windows by their styles and class, since Windows does not say what they
//! are for.

use windows::Win32::UI::WindowsAndMessaging::*;

use crate::Size;
use crate::backend::SurfaceKind;

/// The greatest thickness of the four strips with which Office and Visual Studio draw a window's
/// shadow.
const SHADOW: u32 = 24;

/// The classes of shadows, drag images, and the picture that Windows lays over an app that hangs.
const DECORATIONS: [&str; 3] = ["SysShadow", "SysDragImage", "Ghost"];
/// The classes of menus, and of the lists of combo boxes.
const POPUPS: [&str; 2] = ["#32768", "ComboLBox"];

/// The attributes of a window from which its kind is told.
#[derive(Clone, Copy, Default)]
pub(super) struct WindowAttributes<'a> {
    pub class: &'a str,
    pub style: WINDOW_STYLE,
    pub extended: WINDOW_EX_STYLE,
    pub size: Size,
    pub is_owned: bool,
    /// Whether its owner takes no input, which is how Windows makes a dialog modal.
    pub blocks_owner: bool,
}

pub(super) fn kind_of(attributes: WindowAttributes<'_>) -> SurfaceKind {
    let WindowAttributes { class, style, extended, size, is_owned, blocks_owner } = attributes;
    let has = |flag| extended.contains(flag);
    let is_framed = style.contains(WS_CAPTION) || has(WS_EX_APPWINDOW);
    let is_shadow = has(WS_EX_LAYERED) && size.width.min(size.height) <= SHADOW && !is_framed;
    let lets_clicks_through = has(WS_EX_TRANSPARENT) && (has(WS_EX_LAYERED) || !is_framed);
    if POPUPS.contains(&class) {
        SurfaceKind::Popup
    } else if DECORATIONS.contains(&class)
        || class.to_ascii_lowercase().contains("tooltip")
        || is_shadow
        || lets_clicks_through
    {
        SurfaceKind::Tooltip
    } else if is_framed || blocks_owner {
        SurfaceKind::Window
    } else if has(WS_EX_NOACTIVATE) || (is_owned && (has(WS_EX_TOOLWINDOW) || has(WS_EX_TOPMOST))) {
        SurfaceKind::Popup
    } else if has(WS_EX_TOOLWINDOW) {
        SurfaceKind::Splash
    } else {
        SurfaceKind::Window
    }
}

#[cfg(test)]
mod tests {
    use super::SurfaceKind::{Popup, Splash, Tooltip, Window};
    use super::*;

    #[test]
    fn styles_tell_what_a_window_is_for() {
        let bare = WindowAttributes {
            style: WS_POPUP,
            size: Size::new(300, 200),
            ..WindowAttributes::default()
        };
        let owned = WindowAttributes { is_owned: true, ..bare };
        let tool = WindowAttributes { extended: WS_EX_TOOLWINDOW, ..owned };
        let layered = WS_EX_LAYERED | WS_EX_TOOLWINDOW;
        for (what, attributes, kind) in [
            ("main window", WindowAttributes { style: WS_OVERLAPPEDWINDOW, ..bare }, Window),
            ("borderless game", bare, Window),
            ("palette", WindowAttributes { style: WS_CAPTION, ..tool }, Window),
            ("borderless dialog", WindowAttributes { blocks_owner: true, ..tool }, Window),
            ("menu", WindowAttributes { class: "#32768", ..bare }, Popup),
            ("drop-down", tool, Popup),
            ("flyout", WindowAttributes { extended: WS_EX_NOACTIVATE, ..bare }, Popup),
            ("splash", WindowAttributes { is_owned: false, ..tool }, Splash),
            (
                "tooltip",
                WindowAttributes { class: "WindowsForms10.tooltips_class32.app", ..tool },
                Tooltip,
            ),
            (
                "overlay",
                WindowAttributes { extended: layered | WS_EX_TRANSPARENT, ..bare },
                Tooltip,
            ),
            (
                "shadow",
                WindowAttributes { extended: layered, size: Size::new(9, 600), ..owned },
                Tooltip,
            ),
            (
                "hung app",
                WindowAttributes { class: "Ghost", style: WS_OVERLAPPEDWINDOW, ..bare },
                Tooltip,
            ),
        ] {
            assert_eq!(kind_of(attributes), kind, "{what}");
        }
    }
}
