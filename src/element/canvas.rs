//! What `ocr=` and `image=` find in the pixels, as elements.
//!
//! Each match is a *spot*: a node that is added to the tree for one sight, so that selectors,
//! actions and expectations treat it as any other. A selector that asks for nothing else gets a
//! tree of only the window and the spots, and so works in an app that has none.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::{UiState, Views};
use crate::a11y::{Engine, Item, Node, Tree, View};
use crate::backend::SurfaceKind;
use crate::runtime::{compute, lock};
use crate::session::{AppRun, Capture, WindowSet};
use crate::vision::{Picture, Reader, TextLine, find_text, near_misses};
use crate::{ElementId, Rect, Result, Role, WindowId};

/// By how much the bounds of a text may differ from one reading to the next.
const JITTER: u32 = 3;
const MAX_REMEMBERED: usize = 2000;

/// An engine and what it is asked.
pub(super) type Clue = (Engine, String);

/// What a session has seen in the pixels.
#[derive(Default)]
pub(crate) struct Canvas {
    /// Where the paths of pictures start.
    pub folder: PathBuf,
    reader: Reader,
    /// A spot keeps its id for as long as it stays where it is.
    spots: Mutex<VecDeque<Spot>>,
}

#[derive(Clone)]
struct Spot {
    id: ElementId,
    clue: Clue,
    name: String,
    /// In display pixels.
    bounds: Rect,
    surface: WindowId,
}

impl Canvas {
    /// What found the spot with this id.
    pub(super) fn clue_of(&self, id: ElementId) -> Option<Clue> {
        lock(&self.spots).iter().find(|spot| spot.id == id).map(|spot| spot.clue.clone())
    }

    fn spot(&self, clue: &Clue, name: String, bounds: Rect, surface: WindowId) -> Spot {
        static NEXT: AtomicU64 = AtomicU64::new(ElementId::FIRST_SPOT.0 + 1);
        let slack = if clue.0 == Engine::Ocr { JITTER } else { 0 };
        let sides = |rect: Rect| [rect.x, rect.y, rect.right(), rect.bottom()];
        let is_same = |old: &Spot| {
            (&old.clue, old.surface) == (clue, surface)
                && sides(old.bounds).iter().zip(sides(bounds)).all(|(a, b)| a.abs_diff(b) <= slack)
        };
        let mut spots = lock(&self.spots);
        if let Some(known) = spots.iter().rfind(|old| is_same(old)) {
            return Spot { name, ..known.clone() };
        }
        let id = ElementId(NEXT.fetch_add(1, Ordering::Relaxed));
        let spot = Spot { id, clue: clue.clone(), name, bounds, surface };
        spots.push_back(spot.clone());
        if spots.len() > MAX_REMEMBERED {
            spots.pop_front();
        }
        spot
    }
}

impl AppRun {
    /// The text in a shot, with bounds relative to the active window.
    pub(crate) async fn read_text(&self, capture: &Capture) -> Result<Vec<TextLine>> {
        let lines = self.canvas.reader.read(&*self.scope()?, &capture.frame).await?;
        Ok(lines.iter().map(|line| line.clone().offset(capture.area.origin())).collect())
    }

    /// A sight of the active window with the spots for `clues`, in the app's `view` or alone.
    pub(super) async fn ui_state_with_spots(
        &self,
        windows: WindowSet,
        view: Option<&View>,
        clues: &[Clue],
    ) -> Result<UiState> {
        let capture = windows.capture(self.screen(), None).await?;
        let mut tree = view.map_or_else(|| bare_window(&windows), |view| Tree::clone(view.tree()));
        let mut hints = Vec::new();
        for clue in clues {
            let found = match clue {
                (Engine::Image, path) => {
                    let (file, frame) = (self.canvas.folder.join(path), capture.frame.clone());
                    let places = compute(move || Picture::open(&file)?.find(&frame)).await?;
                    places
                        .iter()
                        .map(|it| (path.clone(), it.offset(capture.area.origin())))
                        .collect()
                }
                (_, text) => {
                    let lines = self.read_text(&capture).await?;
                    hints.extend(near_misses(&lines, text).iter().map(|it| format!("read {it}")));
                    Vec::from_iter(
                        find_text(&lines, text).into_iter().map(|it| (it.text, it.bounds)),
                    )
                }
            };
            let mut ids = Vec::new();
            for (name, bounds) in found {
                let bounds = bounds.offset(windows.origin());
                // What another window shows over this one is not this one's.
                let surface = windows.surface_at(bounds.center());
                let surface = surface
                    .filter(|it| it.id == windows.active.id || it.kind == SurfaceKind::Popup);
                let spot = surface.map(|surface| self.canvas.spot(clue, name, bounds, surface.id));
                ids.extend(spot.and_then(|spot| graft(&mut tree, view, &windows, spot)));
            }
            ids.sort_unstable();
            tree.spots.insert(clue.clone(), ids);
        }
        let mut ui = UiState::new(&Views::default(), Arc::new(tree), windows);
        ui.hints = hints;
        Ok(ui)
    }
}

fn bare_window(windows: &WindowSet) -> Tree {
    let window = Node {
        id: ElementId::FIRST_SPOT,
        role: Role::Window,
        name: windows.active.title.clone(),
        bounds: Some(windows.active.bounds),
        surface: Some(windows.active.id),
        ..Node::default()
    };
    Tree {
        roots: vec![window.id],
        nodes: [(window.id, Arc::new(window))].into(),
        ..Tree::default()
    }
}

/// Puts it in the smallest element that it lies in. `None` if the tree lacks its window.
fn graft(
    tree: &mut Tree,
    view: Option<&View>,
    windows: &WindowSet,
    spot: Spot,
) -> Option<ElementId> {
    let Spot { id, clue: (engine, _), name, bounds, surface } = spot;
    let parent = match view {
        None => ElementId::FIRST_SPOT,
        Some(view) => {
            let room = |item: Item<'_>| {
                let area = item.visibility().rect().filter(|it| it.contains(bounds.center()))?;
                (item.surface() == Some(surface)).then_some((area.area(), item.id()))
            };
            let holder = view.items().rev().filter_map(room).min_by_key(|(area, _)| *area);
            let window = || view.items().find(|item| item.surface() == Some(windows.active.id));
            holder.map(|(_, id)| id).or_else(|| window().map(Item::id))?
        }
    };
    let is_text = engine == Engine::Ocr;
    let node = Node {
        id,
        parent: Some(parent),
        role: if is_text { Role::Text } else { Role::Img },
        native: if is_text { "ocr" } else { "image" }.into(),
        name,
        bounds: Some(bounds),
        surface: Some(surface),
        ..Node::default()
    };
    Arc::make_mut(tree.nodes.get_mut(&parent)?).children.push(id);
    tree.nodes.insert(id, Arc::new(node));
    Some(id)
}
