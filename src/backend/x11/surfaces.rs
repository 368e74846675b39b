//! The list of what is shown, under any window manager or none. It is read again only after an
//! event.

use std::collections::{HashMap, HashSet};

use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, MapState, Window,
};

use super::hints::Hints;
use super::link::{Link, Outcome, optional};
use super::paint::PaintTracker;
use crate::backend::{Surface, SurfaceKind, WindowId};

/// How far below a window manager's frame a client may sit.
const FRAME_DEPTH: usize = 4;

/// The cached result of the last scan of the root's children.
#[derive(Default)]
pub(super) struct Surfaces {
    /// The windows that are shown, from bottom to top, helpers included.
    shown: Vec<Shown>,
    current: bool,
    /// Windows that were on the display once. They stay listed when moved off it.
    seen: HashSet<Window>,
    /// The child of the root that holds each window that has had the focus.
    top_levels: HashMap<Window, Window>,
}

struct Shown {
    /// The child of the root: the client itself, or its frame.
    top_level: Window,
    client: Window,
    hints: Hints,
}

impl Surfaces {
    pub(super) fn invalidate(&mut self) {
        self.current = false;
    }

    pub(super) fn hidden(&mut self, window: Window) {
        self.seen.remove(&window);
    }

    pub(super) fn is_current(&self) -> bool {
        self.current
    }

    pub(super) fn clients(&self) -> impl Iterator<Item = (Window, &Hints)> {
        self.shown.iter().map(|shown| (shown.client, &shown.hints))
    }

    /// Reads the root's children. Only a foreign window manager puts them in frames.
    pub(super) fn scan(&mut self, link: &Link, may_be_framed: bool) -> Outcome {
        let children = link.conn.query_tree(link.root)?.reply()?.children;
        let asked = children.iter().map(|child| link.conn.get_window_attributes(*child));
        let asked = asked.collect::<Result<Vec<_>, _>>()?;
        self.shown.clear();
        self.top_levels.clear();
        for (top_level, attributes) in children.into_iter().zip(asked) {
            if optional(attributes.reply())?.is_none_or(|it| it.map_state != MapState::VIEWABLE) {
                continue;
            }
            let framed = if may_be_framed { find_client(link, top_level)? } else { None };
            let client = framed.unwrap_or(top_level);
            observe(link, client)?;
            let Some(hints) = optional(Hints::read(link, client))? else { continue };
            if hints.kind == SurfaceKind::Window && !hints.is_helper(link.size) {
                self.seen.insert(client);
            }
            if hints.viewable {
                self.shown.push(Shown { top_level, client, hints });
            }
        }
        self.current = true;
        Ok(())
    }

    /// Lists the last scan, given the window that has the keyboard.
    pub(super) fn list(
        &mut self,
        link: &Link,
        paint: &PaintTracker,
        focus: Window,
    ) -> Outcome<Vec<Surface>> {
        let focus = self.top_level_of(link, focus)?;
        let is_listed = |shown: &&Shown| {
            let moved_off = self.seen.contains(&shown.client) && !shown.hints.is_speck();
            moved_off || !shown.hints.is_helper(link.size)
        };
        let listed: Vec<&Shown> = self.shown.iter().filter(is_listed).collect();
        let parent = |shown| parent_of(link, shown, &listed, focus).map(|parent| parent.client);
        // Menus take the focus on behalf of their window.
        let mut focused = listed.iter().copied().find(|shown| Some(shown.top_level) == focus);
        for _ in 0..listed.len() {
            let Some(popup) = focused.filter(|it| it.hints.kind == SurfaceKind::Popup) else {
                break;
            };
            focused = parent_of(link, popup, &listed, focus).or(focused);
        }
        let surfaces = listed.iter().map(|&shown| {
            let Shown { client, hints, .. } = shown;
            let parent = parent(shown);
            Surface {
                id: WindowId((*client).into()),
                // An undecorated window that stands alone is nobody's menu.
                kind: match hints.kind {
                    SurfaceKind::Popup if parent.is_none() => SurfaceKind::Splash,
                    kind => kind,
                },
                title: hints.title.clone(),
                class: hints.class.clone(),
                pid: hints.pid,
                bounds: hints.bounds(),
                outer: hints.outer,
                parent: parent.map(|parent| WindowId(parent.into())),
                modal: hints.states.contains(&link.atoms._NET_WM_STATE_MODAL),
                focused: focused.is_some_and(|focused| focused.client == *client),
                painted: paint.is_painted(*client),
            }
        });
        Ok(surfaces.collect())
    }

    fn top_level_of(&mut self, link: &Link, window: Window) -> Outcome<Option<Window>> {
        const POINTER_ROOT: Window = 1;
        if [x11rb::NONE, POINTER_ROOT, link.root].contains(&window) {
            return Ok(None);
        }
        let known = self.shown.iter().find(|shown| shown.client == window).map(|it| it.top_level);
        if let Some(top_level) = known.or(self.top_levels.get(&window).copied()) {
            return Ok(Some(top_level));
        }
        let mut ancestor = window;
        while let Some(tree) = optional(link.conn.query_tree(ancestor)?.reply())? {
            if tree.parent == link.root {
                self.top_levels.insert(window, ancestor);
                return Ok(Some(ancestor));
            }
            ancestor = tree.parent;
        }
        Ok(None)
    }
}

/// Asks for the events that change what is known of `client`.
pub(super) fn observe(link: &Link, client: Window) -> Outcome {
    let events = EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE | EventMask::FOCUS_CHANGE;
    link.conn
        .change_window_attributes(client, &ChangeWindowAttributesAux::new().event_mask(events))?;
    Ok(())
}

/// The window that `child` names, or else, for a popup, the likeliest window of its process.
fn parent_of<'a>(
    link: &Link,
    child: &Shown,
    listed: &[&'a Shown],
    focus: Option<Window>,
) -> Option<&'a Shown> {
    let below = || listed.iter().copied().take_while(|shown| shown.client != child.client);
    let is_named = |shown: &&Shown| Some(shown.client) == child.hints.transient_for;
    let modal = child.hints.states.contains(&link.atoms._NET_WM_STATE_MODAL);
    let is_sibling = |shown: &&Shown| {
        shown.hints.kind == SurfaceKind::Window && shown.hints.pid == child.hints.pid
    };
    match child.hints.kind {
        SurfaceKind::Popup | SurfaceKind::Tooltip => below()
            .find(is_named)
            .or_else(|| below().filter(is_sibling).max_by_key(|it| Some(it.top_level) == focus)),
        // Where windows name each other, only the upper one's claim holds, so there is no cycle.
        _ => below().find(is_named).or_else(|| below().filter(|it| modal && is_sibling(it)).last()),
    }
}

/// The window at or below `top_level` that a window manager has marked as a client. If there is
/// none, a later mark makes an event, since a manager may show the frame first.
fn find_client(link: &Link, top_level: Window) -> Outcome<Option<Window>> {
    match find_marked(link, top_level, false)? {
        None => find_marked(link, top_level, true),
        client => Ok(client),
    }
}

/// One search for the mark. With `watches`, it asks for the property events of each inner window.
fn find_marked(link: &Link, top_level: Window, watches: bool) -> Outcome<Option<Window>> {
    let watch = ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE);
    let mut level = vec![top_level];
    for _ in 0..FRAME_DEPTH {
        let mut asked = Vec::new();
        for window in std::mem::take(&mut level) {
            if watches && window != top_level {
                link.conn.change_window_attributes(window, &watch)?;
            }
            let state =
                link.conn.get_property(false, window, link.atoms.WM_STATE, AtomEnum::ANY, 0, 0)?;
            asked.push((window, state, link.conn.query_tree(window)?));
        }
        for (window, state, tree) in asked {
            if optional(state.reply())?.is_some_and(|state| state.type_ != x11rb::NONE) {
                return Ok(Some(window));
            }
            level.extend(optional(tree.reply())?.into_iter().flat_map(|tree| tree.children));
        }
    }
    Ok(None)
}
