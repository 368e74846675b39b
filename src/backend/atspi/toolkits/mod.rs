//! How each toolkit departs from the plain meaning of AT-SPI.
//!
//! A [`Toolkit`] is data and a few functions. Each module here starts from [`PLAIN`], which is
//! also what an unknown toolkit gets, and replaces what differs. No other code asks which
//! toolkit it is reading.

mod chromium;
mod egui;
mod flutter;
mod gecko;
mod gtk2;
mod gtk3;
mod gtk4;
mod qt;
mod slint;
mod swing;
mod web;
mod webkit;

use std::ffi::OsString;
use std::fmt;
use std::time::Duration;

use super::draft::{Builder, Draft, Surroundings};
use super::facts::{Facts, Parts};
use super::place::Mapping;
use super::protocol::{Coordinates, Native, State};
use super::questions::{self, Context, Questions};
use super::roles::Setting;
use super::store::{Object, Store};
use super::tidy;
use crate::backend::Surface;
use crate::{Rect, Role};

/// The implementation behind a part of an app's tree.
#[derive(Clone, Copy)]
pub(super) struct Toolkit {
    pub name: &'static str,

    // Reading.
    /// Either kind is later moved onto its window's surface, so the app need not know where that is.
    pub coordinates: Coordinates,
    pub cache: Cache,
    /// Whether an object is of a kind that stays in the cache once it is destroyed. From then on,
    /// reading the cache makes the app log criticals.
    pub lingers_in_cache: fn(&Facts) -> bool,
    /// It may offer a socket of its own, which spares each call the way through the bus.
    pub has_direct_socket: bool,
    /// An object with no states is a socket, into which another toolkit plugs its tree.
    pub has_sockets: bool,
    /// It builds no tree until a client has asked for more than the basics.
    pub starts_on_demand: bool,
    /// What it may change up to a second after it has painted, without saying so.
    pub lag: Parts,
    /// It answers the first questions about a document with blanks, and fetches the answers then.
    pub loads_lazily: bool,
    /// What is worth asking about an object, and safe to ask.
    pub questions: fn(&Facts, Context) -> Questions,
    /// Puts right what was read. It runs after the basic facts, and again after the rest.
    pub correct: fn(&mut Facts),
    /// Whether an object's children can stay unread until it is shown.
    pub may_stay_unread: fn(&Facts, Context) -> bool,
    /// The role of the popups that it leaves out of its windows, and only announces as they appear.
    pub unlisted_popups: Option<Native>,
    pub tables: Tables,

    // Placing.
    pub shows_window: fn(&Facts) -> bool,
    /// Whether a top-level only repeats what another one holds.
    pub is_duplicate_window: fn(&Store, &Object) -> bool,
    /// Lays a window or popup with these extents over its surface, at a scale.
    pub map_window: fn(Option<Rect>, &Surface, f64) -> Mapping,
    /// Its dialogs do not tell the tree that they are modal, nor a Wayland compositor.
    pub hides_modality: bool,
    /// The check and radio items of its popover menus never have the state of being checked.
    pub hides_popover_marks: bool,
    /// It answers a hit test in a page with the outcome of the one before, which another process
    /// works out by its next frame.
    pub hit_test_lags: bool,
    /// The role, where it is not the one that the protocol gives.
    pub role: fn(&Facts, Setting) -> Option<Role>,
    /// Whether no scrolling would show an object, given its parent, which is not hidden.
    pub is_hidden: fn(&Facts, &Facts, &Surroundings<'_>) -> bool,
    /// The object's extents. It may move the surroundings, as onto a popup's surface.
    pub locate:
        for<'a> fn(&mut Builder<'a>, &'a Object, Role, &mut Surroundings<'a>) -> Option<Rect>,
    /// Changes what the children of a draft take over from it.
    pub enter: for<'a> fn(&mut Builder<'a>, &mut Draft<'a>, &mut Surroundings<'a>),

    // Shaping.
    /// Finishes a node whose children are finished, ahead of the rules that all toolkits share.
    pub tidy: fn(&mut Draft<'_>),
    /// What a combo box with no text field shows.
    pub choice: fn(&Draft<'_>) -> Option<String>,
    /// A combo box with no name of its own is named after its choice.
    pub names_combo_box_after_choice: bool,
    /// It scrolls a list by moving a few rows and giving them other content.
    pub recycles_rows: bool,

    // Acting.
    /// How long a button that is pressed by request shows as down before it is clicked.
    pub press_time: Duration,
    /// A request to toggle an element also tells those who listen for clicks on it.
    pub toggles_as_click: bool,
    /// A row can be selected by request, and the app then works on that row.
    pub selects_rows: bool,
    /// Of the wheel's notches within one frame, its views take only one.
    pub drops_notches: bool,
    /// By how much to change a scroll bar's value in place of so many wheel notches, if the
    /// toolkit mishandles a quick run of those.
    pub scroll_step: fn(&Facts, i32) -> Option<f64>,
}

/// What `Cache.GetItems` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cache {
    Nothing,
    /// The objects that a client has listed.
    Listed,
    Everything,
}

/// How a toolkit's tables and long lists behave.
#[derive(Clone, Copy)]
pub(super) struct Tables {
    /// Whether an object makes up its children on demand, though it does not say so.
    pub is_virtual: fn(&Facts) -> bool,
    pub headers: Headers,
    /// A cell's own word on its row and column can be trusted.
    pub cells_know_place: bool,
    /// The path of a cell may pass to another object without notice.
    pub reuses_paths: bool,
    /// Whether listing an object's children makes new ones, while the old ones stay true.
    pub renews_children: fn(&Facts) -> bool,
    /// Whether a view puts off its layout until it is asked for a place, and then destroys its
    /// cells. If it is a cell that was asked, the app crashes.
    pub defers_layout: fn(&Facts) -> bool,
    pub cell_keys: fn(&Facts) -> CellKeys,
    /// The field in which a cell is edited is nobody's child, and only announces its focus.
    pub has_unlisted_editors: bool,
    /// Whether a view leaves its scroll bars out of its children.
    pub has_unlisted_bars: bool,
    /// Whether a table's cell goes on reporting text that was erased, until the cursor leaves it.
    pub keeps_erased_text: fn(&Facts) -> bool,
}

/// Where a table's column headers are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Headers {
    ByColumn,
    AmongChildren,
    Nowhere,
}

/// What the cells of a table are recognised by from one reading to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CellKeys {
    Object,
    /// Row and column, since each question makes a new object.
    Place,
    /// The same for the headers alone.
    PlaceOfHeaders,
    /// Column, and the name of the row, since the rows of a tree change number.
    RowName,
}

/// The protocol as it is written.
pub(super) static PLAIN: Toolkit = Toolkit {
    name: "unknown",
    coordinates: Coordinates::Screen,
    cache: Cache::Nothing,
    lingers_in_cache: |_| false,
    has_direct_socket: true,
    has_sockets: true,
    starts_on_demand: false,
    lag: Parts::empty(),
    loads_lazily: false,
    questions: questions::usual,
    correct: |_| {},
    may_stay_unread: |_, _| false,
    unlisted_popups: None,
    tables: Tables {
        is_virtual: |_| false,
        headers: Headers::ByColumn,
        cells_know_place: true,
        reuses_paths: false,
        renews_children: |_| false,
        defers_layout: |_| false,
        cell_keys: |_| CellKeys::Object,
        has_unlisted_editors: false,
        has_unlisted_bars: false,
        keeps_erased_text: |_| false,
    },
    shows_window: |facts| facts.is(State::Showing) || facts.is(State::Visible),
    is_duplicate_window: |_, _| false,
    map_window: |extents, surface, scale| match extents {
        Some(extents) => Mapping::over(extents, surface, scale),
        None => Mapping::from_corner(surface, scale),
    },
    hides_modality: false,
    hides_popover_marks: false,
    hit_test_lags: false,
    role: |_, _| None,
    is_hidden: |facts, _, _| !facts.is(State::Visible),
    locate: |builder, object, role, around| {
        if matches!(role, Role::Menu | Role::ListBox) {
            builder.enter_popup(object, object.facts.extents, false, around);
        }
        object.facts.extents
    },
    enter: |_, _, _| {},
    tidy: |_| {},
    choice: tidy::chosen_option,
    names_combo_box_after_choice: true,
    recycles_rows: false,
    press_time: Duration::ZERO,
    toggles_as_click: true,
    selects_rows: true,
    drops_notches: false,
    scroll_step: |_, _| None,
};

/// The toolkit of an app, by what its root object says.
pub(super) fn identify(name: &str, version: &str) -> &'static Toolkit {
    let version: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    match (name.to_ascii_lowercase().as_str(), version.first()) {
        ("gtk" | "gail", Some(..=2)) => &gtk2::TOOLKIT,
        ("gtk" | "gail", Some(3)) => &gtk3::TOOLKIT,
        ("gtk", _) => gtk4::of_version(&version),
        ("qt", _) => qt::of_version(&version),
        ("chromium", _) => &chromium::TOOLKIT,
        ("gecko", _) => &gecko::TOOLKIT,
        ("accesskit" | "egui", _) => &egui::TOOLKIT,
        ("slint", _) => &slint::TOOLKIT,
        (name, _) if name.starts_with("j2se") => &swing::TOOLKIT,
        _ => &PLAIN,
    }
}

/// The toolkit of a tree that is plugged into another, by its `toolkit` attribute and by whether
/// its host's own connection serves it.
pub(super) fn identify_plug(attribute: &str, is_in_process: bool) -> &'static Toolkit {
    match attribute.to_ascii_lowercase().as_str() {
        _ if is_in_process => &flutter::TOOLKIT,
        "webkitgtk" | "wpewebkit" => &webkit::TOOLKIT,
        _ => &PLAIN,
    }
}

/// The variables that turn each toolkit's accessibility on.
pub(super) fn switches() -> impl Iterator<Item = (&'static str, OsString)> {
    let always = [gtk4::SWITCH, chromium::SWITCH];
    let always = always.into_iter().map(|(name, value)| (name, value.into()));
    always.chain(gtk2::switch()).chain(swing::switch())
}

impl Default for &Toolkit {
    fn default() -> Self {
        &PLAIN
    }
}

impl PartialEq for Toolkit {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Toolkit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_toolkit_that_is_not_known_gets_the_plain_protocol() {
        assert_eq!(identify("Elementary", "1.26"), &PLAIN);
        assert_eq!(identify_plug("", false), &PLAIN);
        assert_eq!(identify("GAIL", "2.24.33").name, "GTK 2");
        assert_eq!(identify("gtk", "3.24.38").name, "GTK 3");
        assert_eq!(identify("GTK", "5.0.0"), identify("GTK", "4.22.4"));
    }
}
