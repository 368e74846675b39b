//! Decides from one [`UiState`] whether an element can take input, and in which part. Nothing here
//! does I/O.

use super::query::{is_in_menu_bar, is_menu_item};
use super::{UiState, scroll::Pane};
use crate::a11y::{Direction, Item, State, States, Visibility};
use crate::backend::Surface;
use crate::text::quote;
use crate::{Rect, Role, WindowId};

/// How the error of an action on a disabled element ends.
pub(crate) const DISABLED: &str = "it is disabled";

/// What an action needs of its element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// It is there.
    Present,
    /// It is showing.
    InView,
    /// The pointer can reach it.
    Hover,
    /// It is enabled, and no dialog blocks it.
    Native,
    /// It is enabled, and the pointer can reach it.
    Click,
    /// As `Click`, unless the toolkit does not say where it is.
    ClickIfPlaced,
    /// As `ClickIfPlaced`, unless it has the focus.
    Keys,
    /// As `Keys`, and it is not read-only.
    Write,
}

/// What keeps an element from taking input.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Obstacle {
    Disabled,
    ReadOnly,
    Unplaced,
    Moving,
    /// The app did not answer in time where the element is, or what lies over it.
    Unconfirmed,
    OffDisplay,
    PositionOutOfView,
    /// Something lies over it, named in the app's words.
    Covered(String),
    OutOfView(Pane, Direction),
    InOtherWindow(WindowId),
    /// A field's completions are open, and would swallow a click.
    Suggestions,
}

impl Obstacle {
    pub(super) fn as_str(&self) -> &'static str {
        match self {
            Self::Disabled => DISABLED,
            Self::ReadOnly => "it is read-only",
            Self::Unplaced => "the app does not say where it is; try method accessibility",
            Self::Moving => "it keeps moving",
            Self::Unconfirmed => "the app is too busy to confirm that nothing covers it",
            Self::OffDisplay => "it is off the display; move or resize the window",
            Self::PositionOutOfView => "that position is not in the part of it that shows",
            Self::Covered(_) => "it is covered",
            Self::OutOfView(..) => "scrolling has not brought it into view",
            Self::InOtherWindow(_) => "its window does not come to the front",
            Self::Suggestions => "it is covered by a list of suggestions",
        }
    }
}

/// The part of the element to aim at, if `need` calls for one and there is one.
pub(super) fn assess(ui: &UiState, item: Item<'_>, need: Need) -> Result<Option<Rect>, Obstacle> {
    let is_shown = matches!(visible_part(ui, item), Ok(_) | Err(Obstacle::Unplaced));
    if need == Need::Present || (need == Need::InView && is_shown) {
        return Ok(None);
    }
    if !item.is_on_desktop() {
        check_dialogs(ui, item)?;
    }
    if item.is_disabled() && !matches!(need, Need::InView | Need::Hover) {
        return Err(Obstacle::Disabled);
    }
    if need == Need::Write && is_read_only(item) {
        return Err(Obstacle::ReadOnly);
    }
    if need == Need::Native || (item.is_on_desktop() && !matches!(need, Need::Click | Need::Hover))
    {
        return Ok(None);
    }
    if let Some(window) = item.window().surface().filter(|_| !ui.is_active(item)) {
        check_popups(ui, item)?;
        return Err(Obstacle::InOtherWindow(window));
    }
    let takes_keys = matches!(need, Need::Keys | Need::Write);
    match check_popups(ui, item) {
        Ok(()) | Err(Obstacle::Suggestions) if takes_keys && item.has_focus() && is_shown => {
            return Ok(None);
        }
        other => other?,
    }
    match visible_part(ui, item) {
        Err(Obstacle::Unplaced) if takes_keys || need == Need::ClickIfPlaced => Ok(None),
        Err(Obstacle::OutOfView(..)) if need == Need::ClickIfPlaced && overhangs(ui, item) => {
            Ok(None)
        }
        area => area.map(Some),
    }
}

/// Whether the element's popup is taller than the display, and so has no reason to scroll. sway 1.7
/// leaves GTK 3's long drop-downs like that.
fn overhangs(ui: &UiState, item: Item<'_>) -> bool {
    let popup = ui.windows.popups().find(|popup| Some(popup.id) == item.surface());
    popup.is_some_and(|popup| popup.bounds.height > ui.windows.display.height)
}

pub(super) fn is_read_only(item: Item<'_>) -> bool {
    item.is(State::ReadOnly) || (item.role().accepts_text() && !item.is(State::Editable))
}

pub(super) fn describe(ui: &UiState, surface: &Surface) -> Obstacle {
    let root = ui.windows().find(|root| root.surface() == Some(surface.id));
    let kind = match root.map(Item::role) {
        _ if ui.windows.popups().any(|popup| popup.id == surface.id) => {
            return Obstacle::Covered("an open menu or popup; press Escape to close it".into());
        }
        Some(Role::Dialog | Role::AlertDialog) => "dialog",
        _ if surface.modal => "dialog",
        _ => "window",
    };
    Obstacle::Covered(format!("{kind} {}", quote(&surface.title)))
}

/// Dialogs that are drawn inside the window and block the rest of it.
pub(crate) fn inner_modals(window: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    window.descendants().filter(|item| item.is(State::Modal) && item.visibility().rect().is_some())
}

pub(super) fn check_dialogs(ui: &UiState, item: Item<'_>) -> Result<(), Obstacle> {
    if let Some(dialog) = item.window().surface().and_then(|id| ui.windows.blocker_of(id)) {
        return Err(describe(ui, dialog));
    }
    // Swing tells the tree that a dialog is modal, but not the display.
    let mut active = ui.windows().filter(|window| ui.is_active(*window));
    if !ui.is_active(item) && active.any(|window| window.is(State::Modal)) {
        return Err(describe(ui, &ui.windows.active));
    }
    let modals: Vec<_> = inner_modals(item.window()).collect();
    let is_free = ui.is_in_popup(item) || modals.iter().any(|modal| modal.contains(item));
    match modals.last() {
        Some(modal) if !is_free => Err(Obstacle::Covered(modal.line(None))),
        _ => Ok(()),
    }
}

/// Fails if an open popup is in the way. A popup closes on any click, wherever that falls.
fn check_popups(ui: &UiState, item: Item<'_>) -> Result<(), Obstacle> {
    let Some(popup) = ui.windows.popups().last() else { return Ok(()) };
    let is_opener = item.states().contains(States::HAS_POPUP | States::EXPANDED);
    if ui.is_in_popup(item) || is_opener || is_in_menu_bar(item) {
        return Ok(());
    }
    let is_typed_in = |field: Item<'_>| {
        field.is(State::Focused) && field.is(State::Editable) && !ui.is_in_popup(field)
    };
    let is_menu = |entry: Item<'_>| {
        !entry.is_hidden()
            && ui.is_in_popup(entry)
            && (is_menu_item(entry) || entry.role().is_control())
    };
    if ui.view.items().any(is_typed_in) && !ui.view.items().any(is_menu) {
        return Err(Obstacle::Suggestions);
    }
    Err(describe(ui, popup))
}

/// The part of the element that is on its surface, on the display, and not under a table's header.
pub(super) fn visible_part(ui: &UiState, item: Item<'_>) -> Result<Rect, Obstacle> {
    // sway 1.7 makes a menu that is too long longer still. It then has nothing to scroll, and no
    // move of the window brings its end in reach of the pointer.
    let is_in_menu = is_menu_item(item) && ui.is_in_popup(item);
    let off_display = || if is_in_menu { Obstacle::Unplaced } else { Obstacle::OffDisplay };
    let out_of_view = |pane: Option<Pane>, direction| {
        pane.map_or_else(off_display, |pane| Obstacle::OutOfView(pane, direction))
    };
    let mut area = match item.visibility() {
        Visibility::InView(area) => area,
        Visibility::Unplaced | Visibility::Hidden => return Err(Obstacle::Unplaced),
        Visibility::ScrolledOut { scroller, direction } => {
            let pane = ui.view.get(scroller).and_then(|scroller| Pane::of(ui, scroller));
            return Err(out_of_view(pane, direction));
        }
    };
    if let Some(menu) = Pane::of_long_menu(ui, item) {
        let direction = if area.y < menu.area.center().y { Direction::Up } else { Direction::Down };
        area = area.intersection(menu.area).ok_or(Obstacle::OutOfView(menu, direction))?;
    }
    if let Some(below) = header_end(item) {
        let rest = Rect { y: below.max(area.y), ..area }.intersection(area);
        let pane = || Pane::of(ui, item.scroller()?);
        area = rest.ok_or_else(|| out_of_view(pane(), Direction::Up))?;
    }
    area.intersection(ui.windows.display).ok_or_else(off_display)
}

/// Where the header of the table that holds this row or cell ends.
fn header_end(item: Item<'_>) -> Option<i32> {
    let is_header = |item: &Item<'_>| item.role() == Role::ColumnHeader;
    if is_header(&item) || item.descendants().chain(item.ancestors()).any(|other| is_header(&other))
    {
        return None;
    }
    let table = item.ancestors().find(|up| up.role().is_collection())?;
    let first = table.descendants().take_while(|inner| inner.id() != item.id());
    first.filter(is_header).find_map(|header| header.visibility().rect()).map(Rect::bottom)
}
