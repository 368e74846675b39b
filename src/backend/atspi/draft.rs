//! Turns stored objects into nodes without ids: what is hidden, and where the rest is.

use std::collections::HashSet;

use super::facts::Facts;
use super::place::{self, Mapping, TopLevel};
use super::protocol::{Address, Native, State, Toolkit};
use super::roles::{self, Setting};
use super::store::{Handle, MOST_DEPTH, Object, Store};
use super::tidy;
use crate::a11y::{Gap, Node, States};
use crate::backend::{Surface, SurfaceKind};
use crate::{Point, Rect, Role, WindowId};

/// A node that holds its children and has no id yet.
#[derive(Debug)]
pub(super) struct Draft<'a> {
    pub node: Node,
    pub children: Vec<Draft<'a>>,
    pub handle: Handle,
    pub object: &'a Object,
    /// Its row and column in a table that lists only cells.
    pub cell: Option<(i32, i32)>,
    /// A row that the toolkit does not have; `object` is its first cell.
    pub made_up: bool,
}

/// What an object takes over from its ancestors.
#[derive(Clone, Copy, Default)]
struct Surroundings<'a> {
    setting: Setting,
    parent: Option<&'a Facts>,
    mapping: Option<Mapping>,
    /// The extents of the window, down to the page in it.
    window: Option<Rect>,
    /// Set where the object is the first on its surface.
    surface: Option<WindowId>,
    hidden: bool,
    /// The extents of the nearest ancestor that scrolls.
    view: Option<Rect>,
    /// Scrolled out of view, where GTK gives no position or an old one.
    away: bool,
    /// What puts right the extents of foreign objects, which count from their root pane.
    foreign_shift: Point,
    is_foreign: bool,
    depth: usize,
}

struct Builder<'a> {
    store: &'a Store,
    free_popups: Vec<&'a Surface>,
    visited: HashSet<Handle>,
    shown: Vec<(Handle, Rect)>,
}

/// The windows, and where on the display each object is.
pub(super) fn build<'a>(
    store: &'a Store,
    surfaces: &'a [Surface],
    pid: impl Fn(&Address) -> Option<u32>,
) -> (Vec<Draft<'a>>, Vec<(Handle, Rect)>) {
    let top_level = |handle: &Handle| {
        let Object { facts, address, toolkit, .. } = store.get(*handle)?;
        let is_shown = facts.is(State::Showing)
            || (facts.is(State::Visible) && !matches!(toolkit, Toolkit::Gtk3 | Toolkit::Qt));
        is_shown.then(|| TopLevel {
            pid: pid(address),
            title: &facts.name,
            extents: facts.extents.unwrap_or_default(),
            active: facts.is(State::Active),
            is_popup: matches!(
                facts.native(),
                Native::Window | Native::Menu | Native::PopupMenu | Native::ToolTip
            ),
        })
    };
    let roots: Vec<_> =
        store.roots.iter().filter(|root| !only_wraps_a_drop_down(store, **root)).collect();
    let windows: Vec<_> = roots.iter().copied().map(top_level).collect();
    let matches = place::match_windows(&windows, surfaces);
    let is_free = |index| !matches.iter().flatten().any(|(taken, _)| *taken == index);
    let popups = surfaces.iter().enumerate();
    let popups =
        popups.filter(|(index, popup)| popup.kind == SurfaceKind::Popup && is_free(*index));
    let mut builder = Builder {
        store,
        free_popups: popups.map(|(_, popup)| popup).collect(),
        visited: HashSet::with_capacity(store.len()),
        shown: Vec::new(),
    };

    let mut drafts = Vec::new();
    for (handle, matched) in roots.into_iter().zip(&matches) {
        let Some(object) = store.get(*handle) else { continue };
        let placed = matched.and_then(|(index, scale)| Some((surfaces.get(index)?, scale)));
        let around = Surroundings {
            mapping: placed.map(|(surface, scale)| {
                mapping(object.toolkit, object.facts.extents, surface, scale)
            }),
            surface: placed.map(|(surface, _)| surface.id),
            hidden: placed.is_none(),
            ..Surroundings::default()
        };
        let Some(mut draft) = builder.draft(*handle, around, None) else { continue };
        if let Some((surface, _)) = placed {
            builder.shown.push((*handle, surface.bounds));
            tidy::window(&mut draft, surface);
        }
        drafts.push(draft);
    }
    (drafts, builder.shown)
}

/// GTK 3 and Chromium list an open drop-down twice: in its combo box, and as a window.
fn only_wraps_a_drop_down(store: &Store, root: Handle) -> bool {
    if let Some(window) = store.get(root).filter(|root| root.toolkit == Toolkit::Chromium) {
        let is_open = |other: &Object| {
            let facts = &other.facts;
            facts.native() == Native::ComboBox
                && facts.is(State::Expanded)
                && !facts.is(State::Editable)
        };
        return window.facts.name.is_empty()
            && !window.facts.is(State::Active)
            && store.objects().any(is_open);
    }
    let window = store.get(root).filter(|root| root.facts.native() == Native::Window);
    let Some([menu]) = window.map(|window| window.children.as_slice()) else { return false };
    store
        .objects()
        .any(|other| other.facts.native() == Native::ComboBox && other.children.contains(menu))
}

fn mapping(toolkit: Toolkit, root: Option<Rect>, surface: &Surface, scale: f64) -> Mapping {
    match root {
        Some(extents) if toolkit != Toolkit::Gtk3 => Mapping::over(extents, surface, scale),
        _ => Mapping::from_corner(surface, scale),
    }
}

impl<'a> Builder<'a> {
    fn draft(
        &mut self,
        handle: Handle,
        mut around: Surroundings<'a>,
        cell: Option<(i32, i32)>,
    ) -> Option<Draft<'a>> {
        let object = self.store.get(handle).filter(|object| !object.broken)?;
        if !self.visited.insert(handle) {
            return None;
        }
        let (facts, toolkit) = (&object.facts, object.toolkit);
        let role =
            roles::role(facts, toolkit, Setting { is_cell: cell.is_some(), ..around.setting });
        around.hidden = around.hidden || is_hidden(facts, toolkit, &around);
        // A tab without a label does not show, nor does a viewport that is scrolled by more than
        // its size, but their content does.
        let is_off_screen = !facts.is(State::Showing)
            && !matches!(facts.native(), Native::PageTab | Native::Viewport);
        around.away |=
            facts.unmapped || (is_off_screen && matches!(toolkit, Toolkit::Gtk3 | Toolkit::Swing));
        if !around.hidden && around.surface.is_none() {
            self.enter_popup(object, role, &mut around);
        }

        let extents =
            self.extents(object, role, &mut around).filter(|_| !around.hidden && !around.away);
        if around.parent.is_none() {
            around.window = extents;
        } else if (toolkit, facts.native()) == (Toolkit::Chromium, Native::DocumentWeb)
            && let Some((window, page)) = around.window.take().zip(extents)
        {
            around.mapping = around.mapping.map(|mapping| mapping.for_page(window, page));
        }
        let bounds = around.mapping.zip(extents).map(|(mapping, extents)| mapping.apply(extents));
        let bounds = bounds.filter(|bounds| !bounds.is_empty());
        self.shown.extend(bounds.map(|bounds| (handle, bounds)));
        let mut states = roles::states(facts, role);
        states.set(States::HIDDEN, around.hidden);
        let scrolls = scrolls(facts, around.parent);
        states.set(States::SCROLLS, scrolls && bounds.is_some());
        let node = Node {
            role,
            native: roles::native_name(facts),
            states,
            bounds,
            surface: around.surface,
            gap: facts.listing.gap,
            ..Node::default()
        };
        let mut draft = Draft { node, children: Vec::new(), handle, object, cell, made_up: false };

        let mut inside = Surroundings {
            setting: Setting {
                parent: Some(role),
                is_cell: false,
                in_combo_box: around.setting.in_combo_box || role == Role::ComboBox,
            },
            parent: Some(facts),
            surface: None,
            view: facts.extents.filter(|_| scrolls).or(around.view),
            depth: around.depth + 1,
            ..around
        };
        if toolkit == Toolkit::Gtk3 && self.opens_menu(object, role) {
            self.enter_submenu(object, &mut inside);
            draft.node.states |= States::HAS_POPUP;
        }
        self.add_children(&mut draft, inside);
        tidy::node(&mut draft);
        Some(draft)
    }

    /// The object's extents, where its toolkit gives the wrong ones.
    fn extents(&self, object: &Object, role: Role, around: &mut Surroundings<'a>) -> Option<Rect> {
        let facts = &object.facts;
        match (object.toolkit, facts.native()) {
            (Toolkit::Chromium, _) if role == Role::ListBox && around.setting.in_combo_box => {
                return self.area_of_children(object);
            }
            (Toolkit::Gtk3, Native::RootPane) => {
                let (own, host) = (facts.extents?, around.parent?.extents.unwrap_or_default());
                let ends_with_host = host.bottom().saturating_sub_unsigned(own.height);
                around.foreign_shift = Point::new(host.x, ends_with_host).relative_to(own.origin());
                around.is_foreign = true;
            }
            (Toolkit::Gtk3, Native::Viewport) => {
                return around
                    .parent
                    .filter(|parent| parent.native() == Native::ScrollPane)
                    .unwrap_or(facts)
                    .extents;
            }
            (_, Native::TableCell) => {}
            _ => around.is_foreign = facts.details.is_foreign,
        }
        let shift = if around.is_foreign { around.foreign_shift } else { Point::default() };
        facts.extents.map(|extents| extents.offset(shift))
    }

    fn area_of_children(&self, object: &Object) -> Option<Rect> {
        let children = object.children.iter().filter_map(|child| self.store.get(*child));
        let children = children.filter(|child| child.facts.is(State::Showing));
        children.filter_map(|child| child.facts.extents).reduce(Rect::union)
    }

    fn add_children(&mut self, draft: &mut Draft<'a>, inside: Surroundings<'a>) {
        let Object { children, facts, .. } = draft.object;
        if children.len() < facts.listing.children.len() && !draft.object.folded {
            draft.node.gap = Some(Gap::Truncated);
        }
        if inside.depth >= MOST_DEPTH && !children.is_empty() {
            draft.node.gap = Some(Gap::Truncated);
            return;
        }
        for (child, listed) in children.iter().zip(&facts.listing.children) {
            if self.store.get(*child).is_some_and(|child| child.broken && !child.defunct) {
                draft.node.gap.get_or_insert(Gap::Unreadable);
            }
            draft.children.extend(self.draft(*child, inside, listed.cell));
        }
    }

    /// Moves onto a popup's surface if `object` is what that shows.
    fn enter_popup(&mut self, object: &Object, role: Role, around: &mut Surroundings<'a>) {
        let children = object.children.iter().filter_map(|child| self.store.get(*child));
        let is_popover = match object.toolkit {
            Toolkit::Gtk4 => children.take(2).any(|child| child.facts.name == "GtkPopoverContent"),
            // A panel right under its window, which only on Wayland has a surface of its own.
            Toolkit::Gtk3 if around.depth == 1 && object.facts.native() == Native::Panel => {
                let scale = around.mapping.map_or(1.0, |mapping| mapping.scale);
                let size = object.facts.extents.map_or(object.facts.size, Rect::size);
                self.free_popups.iter().any(|popup| place::fills(size, popup, scale))
            }
            _ => false,
        };
        let may_be_popup = match object.toolkit {
            Toolkit::Gtk4 => is_popover,
            Toolkit::Gtk3 => is_popover || (around.setting.in_combo_box && role == Role::ListBox),
            _ => matches!(role, Role::Menu | Role::ListBox),
        };
        let Some(outer) = around.mapping.filter(|_| may_be_popup) else { return };
        let may_scroll = matches!(object.toolkit, Toolkit::Gtk3 | Toolkit::Chromium);
        let extents = self.extents(object, role, around);
        let size = extents.map_or(object.facts.size, Rect::size);
        match place::claim_popup(&mut self.free_popups, size, outer.scale, may_scroll) {
            Some(popup) => {
                // Screen coordinates are exact wherever the app knows them.
                let placed = extents.map(|extents| outer.apply(extents));
                let is_in_place = matches!(object.toolkit, Toolkit::Qt | Toolkit::Chromium)
                    && placed.is_some_and(|placed| popup.outer.contains(placed.center()));
                if !is_in_place {
                    around.mapping = Some(mapping(object.toolkit, extents, popup, outer.scale));
                }
                (around.surface, around.view, around.away) = (Some(popup.id), None, false);
            }
            None => {
                around.hidden = matches!(object.toolkit, Toolkit::Gtk3 | Toolkit::Gtk4)
                    || (object.toolkit == Toolkit::Qt && around.setting.in_combo_box);
            }
        }
    }

    fn opens_menu(&self, object: &Object, role: Role) -> bool {
        use Native::*;
        let mut children = object.children.iter().filter_map(|child| self.store.get(*child));
        match role {
            Role::MenuItem => object.facts.native() == Menu,
            Role::Button => children.any(|child| {
                matches!(child.facts.native(), Menu | MenuItem | CheckMenuItem | RadioMenuItem)
            }),
            _ => false,
        }
    }

    /// GTK 3 has no object for a submenu: its items hang from the item or button that opens it.
    fn enter_submenu(&mut self, opener: &Object, inside: &mut Surroundings<'a>) {
        let area = self.area_of_children(opener);
        let scale = inside.mapping.map_or(1.0, |mapping| mapping.scale);
        let popup = area
            .filter(|_| !inside.hidden)
            .and_then(|area| place::claim_popup(&mut self.free_popups, area.size(), scale, true));
        inside.hidden = popup.is_none();
        inside.mapping = popup.map(|popup| Mapping::from_corner(popup, scale));
        (inside.surface, inside.view) = (popup.map(|popup| popup.id), None);
    }
}

/// Whether a GTK 4 widget unmaps the children that are out of view.
fn is_list_view(facts: &Facts) -> bool {
    facts.name != "GtkListBox"
        && facts.name != "GtkFlowBox"
        && facts.native() != Native::Panel
        && facts.picks_children()
}

fn scrolls(facts: &Facts, parent: Option<&Facts>) -> bool {
    let in_scroll_pane = parent.is_some_and(|parent| parent.native() == Native::ScrollPane);
    match facts.native() {
        Native::ScrollPane | Native::DocumentWeb => true,
        Native::Viewport => !in_scroll_pane,
        _ => facts.is_virtual() && !in_scroll_pane && facts.toolkit != Toolkit::Swing,
    }
}

/// Whether no scrolling would show an object whose ancestors are not hidden.
fn is_hidden(facts: &Facts, toolkit: Toolkit, around: &Surroundings<'_>) -> bool {
    let Some(parent) = around.parent else { return false };
    if parent.is_virtual() {
        return facts.native() == Native::TableColumnHeader && !facts.is(State::Visible);
    }
    // Swing calls a row invisible while it is merely out of view.
    if toolkit == Toolkit::Swing && parent.native() == Native::List {
        return false;
    }
    if !facts.is(State::Visible) {
        return true;
    }
    if parent.native() == Native::PageTab && matches!(toolkit, Toolkit::Gtk3 | Toolkit::Swing) {
        return !parent.is(State::Selected);
    }
    match toolkit {
        Toolkit::Gtk3 if facts.native() == Native::Viewport => false,
        // LibreOffice keeps its own menu bar, undrawn, beside GTK's.
        Toolkit::Gtk3 if facts.native() == Native::MenuBar && facts.details.is_foreign => {
            facts.extents.is_none_or(Rect::is_empty)
        }
        Toolkit::Gtk3 if facts.native() == Native::PageTab => {
            !facts.is(State::Showing) && !facts.is(State::Selected) && !around.away
        }
        // A widget that was never given room is one pixel wide and high.
        Toolkit::Gtk3 if !facts.is(State::Showing) && around.setting.parent != Some(Role::Cell) => {
            let has_room =
                facts.size.width > 1 || facts.size.height > 1 || !parent.is(State::Showing);
            let parent_is_in_view =
                around.view.zip(parent.extents).is_some_and(|(view, parent)| {
                    view.encloses(parent) && view.size() != parent.size()
                }) && !matches!(parent.native(), Native::Viewport | Native::ScrollPane);
            let is_scroll_bar = facts.native() == Native::ScrollBar;
            around.view.is_none() || parent_is_in_view || is_scroll_bar || !has_room
        }
        Toolkit::Gtk4 => facts.unmapped && !around.away && !is_list_view(parent),
        Toolkit::Qt => facts.extents.is_some_and(Rect::is_empty),
        Toolkit::Swing => !facts.is(State::Showing),
        _ => false,
    }
}
