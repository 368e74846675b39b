//! What is known of an app's surfaces, in the compositor's logical pixels.

use std::collections::BTreeMap;

use super::protocol::{STATE_FULLSCREEN, STATE_MAXIMIZED, STATE_RESIZING};
use crate::backend::placement::Limits;
use crate::backend::{Repaints, SurfaceKind};
use crate::{Point, Rect, Size, WindowId};

/// How deep popups are followed. It also ends a chain that an app has made circular.
const MAX_DEPTH: usize = 16;
/// The states in which sway decides the size.
const IMPOSING_STATES: [u32; 2] = [STATE_FULLSCREEN, STATE_RESIZING];

/// Identifies a `wl_surface`. Unlike its object id, this is never used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PaneId(pub u64);

/// A `wl_surface`.
#[derive(Default)]
pub(super) struct Pane {
    /// What the next commit makes current.
    pub next: Content,
    pub current: Content,
    pub role: Role,
    /// Its id as a window, while it is shown. Later ids are larger.
    pub window: Option<WindowId>,
    pub modal: bool,
    /// What the next commit repaints.
    damage: Repaints,
}

/// The double-buffered state of a surface.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Content {
    pub buffer: Option<Size>,
    pub scale: u32,
    pub is_turned: bool,
    /// The size that a viewport stretches the buffer to.
    pub stretched: Option<Size>,
    /// The visible part.
    pub geometry: Option<Rect>,
    /// The box around the part that takes input, unless all of it does.
    pub input: Option<Rect>,
}

#[derive(Default)]
pub(super) enum Role {
    #[default]
    None,
    Toplevel(Box<Frame>),
    /// A popup. `at` is the offset from the parent's visible corner to this one's.
    Popup {
        parent: Option<PaneId>,
        at: Point,
        grabs: bool,
    },
    /// A subsurface. `at` is the offset from the corner of the parent's surface to this one's.
    Subsurface {
        parent: PaneId,
        at: Point,
    },
}

/// The state of an `xdg_toplevel`.
#[derive(Default)]
pub(super) struct Frame {
    pub object: u32,
    pub xdg_surface: u32,
    pub title: String,
    pub app_id: String,
    pub parent: Option<PaneId>,
    /// The smallest size. Here and in `max`, a side of zero sets no limit.
    pub min: Size,
    pub max: Size,
    pub maximised: bool,
    /// The states that sway last gave.
    pub states: Vec<u32>,
    pub resize: Option<Resize>,
    /// The size that it has, once it has ever been asked for one. If it were left to choose from
    /// then on, GTK would go back to the size before.
    pub kept_size: Option<Size>,
}

/// A size that the app has been asked for and has yet to draw.
pub(super) struct Resize {
    pub size: Size,
    /// The serials of the configure events that carried it.
    pub serials: Vec<u32>,
    pub acknowledged: bool,
}

impl Frame {
    /// Records the size and states that sway would tell the app.
    pub(super) fn offer(&mut self, size: Size, states: Vec<u32>) {
        let imposes = |states: &[u32]| states.iter().any(|it| IMPOSING_STATES.contains(it));
        if imposes(&self.states) || imposes(&states) {
            self.ask_for(size);
        }
        self.states = states;
    }

    /// Starts a resize. A size of zero asks for the one that the app had before it was maximised.
    pub(super) fn ask_for(&mut self, size: Size) {
        self.resize = Some(Resize { size, serials: Vec::new(), acknowledged: false });
        self.kept_size.get_or_insert(size);
    }

    /// The size and states to tell the app of. sway 1.7 would repeat the size that the window
    /// opened with, and so undo what the app has chosen since.
    pub(super) fn configuration(&self, screen: Size) -> (Size, Vec<u32>) {
        let mut states = self.states.clone();
        states.extend(self.maximised.then_some(STATE_MAXIMIZED));
        let size = match &self.resize {
            _ if self.maximised => screen,
            Some(resize) => resize.size,
            None => self.kept_size.unwrap_or_default(),
        };
        (size, states)
    }
}

/// The extent of a window or popup, from the visible corner of its window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::backend::wayland) struct Outline {
    pub bounds: Rect,
    /// The bounds with the shadow.
    pub outer: Rect,
}

/// A window that is shown.
#[derive(Clone, Debug)]
pub(in crate::backend::wayland) struct Toplevel {
    pub id: WindowId,
    pub pid: Option<u32>,
    pub title: String,
    pub app_id: String,
    pub parent: Option<WindowId>,
    pub modal: bool,
    pub maximised: bool,
    /// Whether it has yet to draw a size that it was asked for.
    pub resizing: bool,
    /// The limits on the size of the visible part.
    pub limits: Limits,
    pub outline: Outline,
    /// Its popups, from bottom to top.
    pub popups: Vec<Popup>,
}

#[derive(Clone, Debug)]
pub(in crate::backend::wayland) struct Popup {
    pub id: WindowId,
    pub parent: WindowId,
    pub kind: SurfaceKind,
    pub outline: Outline,
}

impl Pane {
    /// Adds damage for the next commit. `area` counts from the surface's corner, with `scale` units
    /// to the pixel.
    pub(super) fn damage(&mut self, area: Rect, scale: u32) {
        let Some(window) = self.window else { return };
        let scale = scale.clamp(1, Size::MAX_SIDE);
        // A pixel more on each side covers all rounding.
        let [x, y] = [area.x, area.y].map(|at| at.div_euclid(scale.cast_signed()) - 1);
        let area = Rect::new(x, y, area.width.div_ceil(scale) + 3, area.height.div_ceil(scale) + 3);
        self.damage.add(Repaints::Within(vec![(window, area.relative_to(self.current.corner()))]));
    }

    pub(super) fn commit(&mut self) {
        self.current = self.next;
        match &mut self.role {
            // It has no other way to say where its shadow begins.
            Role::Subsurface { .. } => {
                let whole = self.next.size().into();
                self.current.geometry = self.next.input.and_then(|input| input.intersection(whole));
            }
            Role::Toplevel(frame) => {
                frame.resize.take_if(|resize| resize.acknowledged);
                let size = self.next.outline(Point::default()).bounds.size();
                frame.kept_size = frame.kept_size.map(|_| size);
            }
            _ => {}
        }
    }
}

impl Content {
    fn size(&self) -> Size {
        let (buffer, scale) = (self.buffer.unwrap_or_default(), self.scale.max(1));
        self.stretched.unwrap_or(Size::new(buffer.width / scale, buffer.height / scale))
    }

    /// The outline of this content if its visible part begins `at`.
    fn outline(&self, at: Point) -> Outline {
        let visible = self.geometry.unwrap_or(self.size().into());
        let bounds = Rect::at(at, visible.size());
        // A frame that is drawn in subsurfaces reaches past the surface.
        let outer = Rect::at(at.relative_to(visible.origin()), self.size()).union(bounds);
        Outline { bounds, outer }
    }

    fn corner(&self) -> Point {
        self.geometry.map(Rect::origin).unwrap_or_default()
    }
}

/// All the surfaces of one connection.
#[derive(Default)]
pub(super) struct Panes {
    pub all: BTreeMap<PaneId, Pane>,
    /// Whether subsurfaces may be popups. GTK 3 shows its popovers and some tooltips in them.
    pub has_subsurface_popups: bool,
}

impl Panes {
    pub(super) fn frame(&mut self, id: PaneId) -> Option<&mut Frame> {
        match &mut self.all.get_mut(&id)?.role {
            Role::Toplevel(frame) => Some(frame),
            _ => None,
        }
    }

    /// What a commit of the pane is about to change on the display.
    pub(super) fn take_damage(&mut self, id: PaneId) -> Repaints {
        // A commit also shows what its subsurfaces have been holding back.
        let is_layered = self
            .all
            .values()
            .any(|pane| matches!(pane.role, Role::Subsurface { .. }) && pane.window.is_some());
        let Some(pane) = self.all.get_mut(&id) else { return Repaints::Anywhere };
        let damage = std::mem::take(&mut pane.damage);
        let is_plain = pane.current.stretched.is_none() && !pane.current.is_turned;
        let only_repaints = pane.window.is_some() && pane.next == pane.current;
        if only_repaints && is_plain && !is_layered { damage } else { Repaints::Anywhere }
    }

    pub(super) fn find(&self, window: WindowId) -> Option<PaneId> {
        self.all.iter().find(|(_, pane)| pane.window == Some(window)).map(|(id, _)| *id)
    }

    pub(super) fn toplevels(&self, pid: Option<u32>) -> Vec<Toplevel> {
        let mut popups: Vec<_> = self.all.values().filter_map(|pane| self.popup(pane)).collect();
        popups.sort_by_key(|(_, popup)| popup.id);
        let describe = |pane: &Pane| {
            let (Role::Toplevel(frame), Some(id)) = (&pane.role, pane.window) else { return None };
            let own = popups.iter().filter(|(root, _)| *root == id);
            Some(Toplevel {
                id,
                pid,
                title: frame.title.clone(),
                app_id: frame.app_id.clone(),
                parent: frame.parent.and_then(|parent| self.all.get(&parent)?.window),
                modal: pane.modal,
                maximised: frame.maximised,
                resizing: frame.resize.is_some(),
                limits: Limits::of(frame.min, frame.max),
                outline: pane.current.outline(Point::default()),
                popups: own.map(|(_, popup)| popup.clone()).collect(),
            })
        };
        self.all.values().filter_map(describe).collect()
    }

    /// The pane as a popup, with the window that it belongs to.
    fn popup(&self, pane: &Pane) -> Option<(WindowId, Popup)> {
        let (parent, step) = self.step(pane)?;
        let (root, at) = self.locate(pane)?;
        let mut outline = pane.current.outline(at);
        let grabs = match pane.role {
            Role::Popup { grabs, .. } => grabs,
            _ => {
                // One that fills its parent is the content itself.
                let under = parent.current.outline(at.relative_to(step)).bounds;
                if !self.has_subsurface_popups || outline.bounds.encloses(under) {
                    return None;
                }
                // sway sends no input to what overhangs.
                outline.bounds = outline.bounds.intersection(under)?;
                false
            }
        };
        let is_tooltip = pane.current.input.is_some_and(Rect::is_empty) && !grabs;
        let kind = if is_tooltip { SurfaceKind::Tooltip } else { SurfaceKind::Popup };
        Some((root.window?, Popup { id: pane.window?, parent: parent.window?, kind, outline }))
    }

    /// The toplevel that a pane hangs from, and the way from its visible corner to the pane's.
    fn locate<'a>(&'a self, mut pane: &'a Pane) -> Option<(&'a Pane, Point)> {
        let mut at = Point::default();
        for _ in 0..MAX_DEPTH {
            pane.window?;
            if let Role::Toplevel(_) = pane.role {
                return Some((pane, at));
            }
            let (parent, step) = self.step(pane)?;
            (pane, at) = (parent, at.offset(step));
        }
        None
    }

    /// The pane's parent, and the way from that one's visible corner to the pane's.
    fn step(&self, pane: &Pane) -> Option<(&Pane, Point)> {
        match pane.role {
            Role::Popup { parent, at, .. } => Some((self.all.get(&parent?)?, at)),
            Role::Subsurface { parent, at } => {
                let parent = self.all.get(&parent)?;
                Some((
                    parent,
                    at.offset(pane.current.corner()).relative_to(parent.current.corner()),
                ))
            }
            _ => None,
        }
    }
}
