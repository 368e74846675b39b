//! Joins the readings of a page's frames into one tree.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, Weak};

use super::reading::{Framed, Row};
use super::state::Dialog;
use super::transform::Transform;
use super::world::World;
use super::{Browser, IdKind};
use crate::a11y::{Gap, Node, Range, States, Tree};
use crate::runtime::lock;
use crate::text::{quote, shorten};
use crate::{ElementId, Error, Result, Role, WindowId};

/// How often a page that keeps navigating is read before giving up.
const ATTEMPTS: usize = 5;

/// Where a frame lies in the viewport.
pub(super) struct Place {
    pub world: Arc<World>,
    /// Its element, in the frame above.
    pub owner: Option<ElementId>,
    pub transform: Transform,
}

/// The last tree, and the way back from its elements to the page's.
#[derive(Default)]
pub(super) struct Mirror {
    /// The last reading. It is locked while reading, so that an older one never replaces a newer
    /// one.
    turn: tokio::sync::Mutex<Option<Framed>>,
    pub latest: Mutex<Latest>,
    /// The CSS selectors of the calls under way.
    pub selectors: Mutex<Vec<Weak<str>>>,
}

#[derive(Default)]
pub(super) struct Latest {
    tree: Arc<Tree>,
    pub places: HashMap<ElementId, (Arc<Place>, u32)>,
    /// Whether the page has a frame in it, even a hidden one.
    pub has_frames: bool,
}

impl Browser {
    pub(super) async fn read_tree(&self) -> Result<Arc<Tree>> {
        let mut last = self.mirror.turn.lock().await;
        let selectors: Vec<Arc<str>> = {
            let mut wanted = lock(&self.mirror.selectors);
            wanted.retain(|selector| selector.strong_count() > 0);
            wanted.iter().filter_map(Weak::upgrade).collect()
        };
        let mut attempt = 0;
        let (tab, framed) = loop {
            attempt += 1;
            let (tab, dialog) = {
                let state = self.state();
                (state.front().map(|tab| (tab.id, tab.root)), state.dialog.clone())
            };
            // The session finds out for itself that the pages have ended.
            let Ok(tab) = tab else { return Ok(Arc::default()) };
            if let Some(dialog) = dialog {
                *last = None;
                return Ok(self.with_dialog(&dialog, &selectors));
            }
            let read = async { self.read_frame(self.main_world().await?, &selectors, 0).await };
            match read.await {
                Ok(framed) if self.front().is_ok_and(|(id, _)| id == tab.0) => break (tab, framed),
                Err(error) if attempt >= ATTEMPTS => return Err(error),
                _ => {}
            }
        };
        let size = self.state().pixels(framed.look.reading.size);
        if let Some(tab) = self.state().tab(tab.0) {
            tab.size = size;
        }
        let is_same = last.as_ref().is_some_and(|old| old.is_same(&framed));
        let mut css = HashMap::new();
        for (index, selector) in selectors.iter().enumerate() {
            css.insert(selector.to_string(), self.matches(&framed, index));
        }
        let mut latest = lock(&self.mirror.latest);
        if !is_same {
            framed.forget_departed();
            let (tree, places) = self.assemble(tab, &framed);
            latest.places = places;
            latest.has_frames = framed.look.reading.has_frames || !framed.inner.is_empty();
            self.publish(&mut latest, Tree { css, ..tree });
        } else if css.iter().any(|(selector, ids)| latest.tree.css.get(selector) != Some(ids)) {
            latest.tree = Arc::new(Tree { css, ..Tree::clone(&latest.tree) });
        }
        *last = Some(framed);
        Ok(latest.tree.clone())
    }

    fn publish(&self, latest: &mut Latest, mut tree: Tree) {
        let is_same = tree.roots == latest.tree.roots && tree.nodes == latest.tree.nodes;
        if is_same && tree.css == latest.tree.css {
            return;
        }
        tree.revision =
            if is_same { latest.tree.revision } else { self.numbers.next(IdKind::Revision) };
        latest.tree = Arc::new(tree);
    }

    fn id_in(&self, ids: &mut HashMap<u32, ElementId>, own: u32) -> ElementId {
        *ids.entry(own).or_insert_with(|| ElementId(self.numbers.next(IdKind::Element)))
    }

    fn matches(&self, framed: &Framed, selector: usize) -> Option<Vec<ElementId>> {
        let own = framed.look.matches.get(selector)?.as_ref()?;
        let mut found: Vec<_> = {
            let ids = &mut lock(&framed.world.memory).ids;
            own.iter().map(|&own| self.id_in(ids, own)).collect()
        };
        found.extend(framed.inner.values().filter_map(|it| self.matches(it, selector)).flatten());
        found.sort_unstable();
        Some(found)
    }

    fn assemble(
        &self,
        (window, root): (WindowId, ElementId),
        framed: &Framed,
    ) -> (Tree, HashMap<ElementId, (Arc<Place>, u32)>) {
        let size = self.state().pixels(framed.look.reading.size);
        let scale = self.state().scale.factor();
        let page = Node {
            id: root,
            role: Role::Window,
            native: "page".into(),
            name: shorten(&framed.look.reading.title, 500),
            states: States::SCROLLS,
            bounds: Some(size.into()),
            surface: Some(window),
            ..Node::default()
        };
        let mut draft =
            Draft { window, nodes: HashMap::from([(root, page)]), places: HashMap::new() };
        let place = Place {
            world: framed.world.clone(),
            owner: None,
            transform: Transform::scaling(scale),
        };
        self.graft(&mut draft, framed, root, Arc::new(place));
        let nodes = draft.nodes.into_iter().map(|(id, node)| (id, Arc::new(node))).collect();
        (
            Tree {
                roots: vec![root],
                nodes,
                has_hit_test: true,
                holds_all_text: true,
                ..Tree::default()
            },
            draft.places,
        )
    }

    fn graft(&self, draft: &mut Draft, framed: &Framed, top: ElementId, place: Arc<Place>) {
        let id_of = |own| self.id_in(&mut lock(&framed.world.memory).ids, own);
        if let Some(top) = draft.nodes.get_mut(&top) {
            top.gap = framed.look.reading.is_cut.then_some(Gap::Truncated);
        }
        let unread = if framed.is_deepest { Gap::Truncated } else { Gap::Unreadable };
        for Row(own, parent, role, tag, name, states, bounds, detail) in &framed.look.reading.rows {
            let (id, parent) = (id_of(*own), if *parent == 0 { top } else { id_of(*parent) });
            let Some(above) = draft.nodes.get_mut(&parent) else { continue };
            above.children.push(id);
            let mut states = States::from_bits_truncate((*states).into());
            states.set(States::SCROLLS, states.contains(States::SCROLLS) || detail.frame.is_some());
            states.set(States::CANVAS, tag == "canvas");
            let node = Node {
                id,
                parent: Some(parent),
                children: Vec::new(),
                gap: detail.frame.map(|_| unread).or(detail.missing.map(missing_rows)),
                role: Role::ALL.get(*role).copied().unwrap_or_default(),
                native: tag.clone(),
                name: name.clone(),
                description: detail.description.clone(),
                value: detail.value.clone(),
                value_is_cut: detail.is_cut,
                range: detail.range.map(|[value, min, max, step]| Range { value, min, max, step }),
                developer_id: detail.dom_id.clone(),
                test_id: detail.test_id.clone(),
                placeholder: detail.placeholder.clone(),
                option_value: detail.option_value.clone(),
                level: detail.level,
                labelled_by: detail.labels.iter().copied().map(id_of).collect(),
                controls: detail.controls.iter().copied().map(id_of).collect(),
                states,
                bounds: bounds.map(|bounds| place.transform.rect(bounds)),
                surface: (detail.escapes && place.owner.is_none()).then_some(draft.window),
            };
            draft.nodes.insert(id, node);
            draft.places.insert(id, (place.clone(), *own));
            if let Some((transform, inner)) = detail.frame.zip(framed.inner.get(own)) {
                let (world, transform) = (inner.world.clone(), place.transform.around(transform));
                self.graft(draft, inner, id, Arc::new(Place { world, owner: Some(id), transform }));
            }
        }
    }

    /// The last tree, with `dialog` added as a window.
    ///
    /// The page cannot be read while it waits for an answer, so it stays as it was last seen.
    fn with_dialog(&self, dialog: &Dialog, selectors: &[Arc<str>]) -> Arc<Tree> {
        let mut latest = lock(&self.mirror.latest);
        let mut tree = Tree::clone(&latest.tree);
        let on_page =
            |id: &ElementId| latest.tree.get(*id).and_then(|it| it.surface) == Some(dialog.tab);
        tree.roots.retain(on_page);
        tree.nodes.retain(|_, node| node.native != DIALOG_PART);
        for selector in selectors {
            tree.css.entry(selector.to_string()).or_insert(Some(Vec::new()));
        }
        let [root, field, accept, dismiss] = dialog.elements;
        let part = |id, role, name: &str| Node {
            id,
            parent: Some(root),
            role,
            native: DIALOG_PART.into(),
            name: name.to_owned(),
            ..Node::default()
        };
        let mut parts = vec![part(accept, Role::Button, "OK")];
        if dialog.kind != "alert" {
            parts.push(part(dismiss, Role::Button, "Cancel"));
        }
        if dialog.kind == "prompt" {
            let (value, states) =
                (Some(dialog.reply.clone()), States::EDITABLE | States::FOCUSED | States::OPAQUE);
            parts.insert(0, Node { value, states, ..part(field, Role::TextBox, "") });
        }
        parts.push(Node {
            parent: None,
            children: parts.iter().map(|part| part.id).collect(),
            states: States::MODAL,
            surface: Some(dialog.id),
            ..part(root, Role::AlertDialog, &shorten(&dialog.message, 4000))
        });
        tree.roots.push(root);
        tree.nodes.extend(parts.into_iter().map(|node| (node.id, Arc::new(node))));
        self.publish(&mut latest, tree);
        latest.tree.clone()
    }

    /// The worlds of the last tree's frames: the main one, then in the order of their elements.
    pub(super) fn worlds(&self) -> Vec<Arc<World>> {
        let latest = lock(&self.mirror.latest);
        let frames = latest.places.values().map(|(place, _)| (place.owner, &place.world));
        frames.collect::<BTreeMap<_, _>>().into_values().cloned().collect()
    }

    /// The frame of an element of the last tree, and its id there.
    pub(super) fn locate(&self, id: ElementId) -> Result<(Arc<Place>, u32)> {
        let latest = lock(&self.mirror.latest);
        if let Some(found) = latest.places.get(&id) {
            return Ok(found.clone());
        }
        Err(match latest.tree.get(id) {
            Some(node) => Error::unsupported("that is no element of the document")
                .with_app_text([format!("{} {}", node.role, quote(&node.name))]),
            None => Error::stale("the element is gone; take a new snapshot"),
        })
    }
}

fn missing_rows(count: u64) -> Gap {
    if count == 0 { Gap::UNCOUNTED_ROWS } else { Gap::Virtual(count) }
}

const DIALOG_PART: &str = "script dialog";

struct Draft {
    window: WindowId,
    nodes: HashMap<ElementId, Node>,
    places: HashMap<ElementId, (Arc<Place>, u32)>,
}
