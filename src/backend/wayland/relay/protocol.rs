//! The interfaces that the relay follows, and the numbers of their messages.

use super::pane::PaneId;
use crate::{Rect, Size};

/// What an object id stands for. Objects of other interfaces are not kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Object {
    Display,
    Registry,
    Compositor,
    Subcompositor,
    Shm,
    Pool,
    Buffer(Size),
    /// A region, as the box around its area if it has any.
    Region(Option<Rect>),
    Seat,
    Pointer,
    Viewporter,
    ScaleManager,
    WmBase,
    TextInputManager,
    TextInput,
    Surface(PaneId),
    Subsurface(PaneId),
    Viewport(PaneId),
    XdgSurface(PaneId),
    Toplevel(PaneId),
    Popup(PaneId),
    /// A global that only the relay offers, as it does the next two objects. To sway it is a
    /// `wl_compositor`.
    GtkShell,
    DialogManager,
    /// A `gtk_surface1` or `xdg_dialog_v1`. To sway it is a `wl_region`.
    Modality(Option<PaneId>),
}

pub(super) const DISPLAY: u32 = 1;
pub(super) const COMPOSITOR: &str = "wl_compositor";

/// The globals through which an app says that a dialog is modal. sway has neither, and never uses
/// these numeric names.
pub(super) const OWN_GLOBALS: [(u32, &str); 2] =
    [(0x7fff_0001, "gtk_shell1"), (0x7fff_0002, "xdg_wm_dialog_v1")];

/// The globals that are hidden from apps. With them an app could show a cursor or a surface that is
/// no window, change the output, or keep input from other windows.
pub(super) const HIDDEN_GLOBALS: [&str; 7] = [
    "wp_cursor_shape_manager_v1",
    "zwlr_layer_shell_v1",
    "zwlr_output_manager_v1",
    "zwlr_output_power_manager_v1",
    "zwlr_input_inhibit_manager_v1",
    "ext_session_lock_manager_v1",
    "zwp_virtual_keyboard_manager_v1",
];

impl Object {
    pub(super) fn of_global(interface: &str) -> Option<Self> {
        Some(match interface {
            COMPOSITOR => Self::Compositor,
            "wl_subcompositor" => Self::Subcompositor,
            "wl_shm" => Self::Shm,
            "wl_seat" => Self::Seat,
            "wp_viewporter" => Self::Viewporter,
            "wp_fractional_scale_manager_v1" => Self::ScaleManager,
            "xdg_wm_base" => Self::WmBase,
            "zwp_text_input_manager_v3" => Self::TextInputManager,
            "gtk_shell1" => Self::GtkShell,
            "xdg_wm_dialog_v1" => Self::DialogManager,
            _ => return None,
        })
    }
}

macro_rules! opcodes {
    ($($interface:ident { $($name:ident = $opcode:literal),* })*) => {
        $(pub(super) mod $interface { $(pub(in super::super) const $name: u16 = $opcode;)* })*
    };
}

/// The first request of most interfaces.
pub(super) const DESTROY: u16 = 0;

opcodes! {
    display { GET_REGISTRY = 1, ON_DELETE_ID = 1 }
    registry { BIND = 0, ON_GLOBAL = 0 }
    compositor { CREATE_SURFACE = 0, CREATE_REGION = 1 }
    subcompositor { GET_SUBSURFACE = 1 }
    subsurface { SET_POSITION = 1 }
    shm { CREATE_POOL = 0 }
    pool { CREATE_BUFFER = 0 }
    region { ADD = 1 }
    seat { GET_POINTER = 0 }
    pointer { SET_CURSOR = 0 }
    viewporter { GET_VIEWPORT = 1 }
    viewport { SET_DESTINATION = 2 }
    scale_manager { GET_FRACTIONAL_SCALE = 1 }
    fractional_scale { ON_PREFERRED_SCALE = 0 }
    surface {
        ATTACH = 1, DAMAGE = 2, FRAME = 3, SET_INPUT_REGION = 5, COMMIT = 6,
        SET_BUFFER_TRANSFORM = 7, SET_BUFFER_SCALE = 8, DAMAGE_BUFFER = 9
    }
    wm_base { GET_XDG_SURFACE = 2, PONG = 3, ON_PING = 0 }
    xdg_surface {
        GET_TOPLEVEL = 1, GET_POPUP = 2, SET_WINDOW_GEOMETRY = 3, ACK_CONFIGURE = 4,
        ON_CONFIGURE = 0
    }
    toplevel {
        SET_PARENT = 1, SET_TITLE = 2, SET_APP_ID = 3, SET_MAX_SIZE = 7, SET_MIN_SIZE = 8,
        SET_MAXIMIZED = 9, UNSET_MAXIMIZED = 10, ON_CONFIGURE = 0, ON_WM_CAPABILITIES = 3
    }
    popup { GRAB = 1, ON_CONFIGURE = 0, ON_DONE = 1 }
    text_input_manager { GET_TEXT_INPUT = 1 }
    text_input {
        ENABLE = 1, DISABLE = 2, COMMIT = 7, ON_ENTER = 0, ON_LEAVE = 1, ON_COMMIT_STRING = 3,
        ON_DONE = 5
    }
    gtk_shell { GET_GTK_SURFACE = 0 }
    dialog_manager { GET_XDG_DIALOG = 1 }
    modality { SET_MODAL = 1, UNSET_MODAL = 2 }
}

/// Values in `xdg_toplevel`'s arrays.
pub(super) const STATE_MAXIMIZED: u32 = 1;
pub(super) const STATE_FULLSCREEN: u32 = 2;
pub(super) const STATE_RESIZING: u32 = 3;
pub(super) const STATE_ACTIVATED: u32 = 4;
pub(super) const CAPABILITY_MAXIMIZE: u32 = 2;

/// The denominator of a fractional scale.
pub(super) const SCALE_DENOMINATOR: f64 = 120.0;

/// The first of the serials that are the relay's own. sway counts up from zero.
pub(super) const FIRST_OWN_SERIAL: u32 = 0xf000_0000;
