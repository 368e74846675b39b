//! What the desktop is showing for the app.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use tokio::sync::watch;

use crate::a11y::{Node, States};
use crate::backend::NativeAction;
use crate::runtime::lock;
use crate::text::shorten;
use crate::{Result, Role};

/// The most things of one kind that are shown. One more takes the place of the oldest.
const MAX_OF_A_KIND: usize = 50;
const MAX_TEXT_BYTES: usize = 8_000;

/// The number of an element within what is shown.
pub(crate) type Part = i64;

/// An element with its children, and with no id yet.
pub(crate) struct Entry {
    pub part: Part,
    pub node: Node,
    pub children: Vec<Entry>,
}

impl Entry {
    /// The part of the outermost element.
    pub(super) const WHOLE: Part = Part::MIN;

    pub(super) fn new(part: Part, role: Role, name: &str) -> Self {
        let node = Node { role, name: shorten(name, MAX_TEXT_BYTES), ..Node::default() };
        Self { part, node, children: Vec::new() }
    }

    pub(super) fn described(mut self, description: &str) -> Self {
        self.node.description = shorten(description, MAX_TEXT_BYTES);
        self
    }

    pub(super) fn with(mut self, states: States, holds: bool) -> Self {
        self.node.states.set(states, holds);
        self
    }

    pub(super) fn holding(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }
}

/// One thing that the desktop shows, such as a notification.
#[async_trait]
pub(super) trait Shown: Send + Sync {
    /// Its kind, which outlines print as `native`.
    fn kind(&self) -> &'static str;

    fn entry(&self) -> Entry;

    /// Does what a person would by working that part. Returns false if it offers no such action.
    async fn perform(&self, panel: &Panel, part: Part, action: NativeAction) -> Result<bool>;
}

/// The things that are shown, oldest first, each with a number that is never reused.
#[derive(Default)]
pub(crate) struct Panel {
    shown: Mutex<Vec<(u32, Arc<dyn Shown>)>>,
    issued: AtomicU32,
    changes: watch::Sender<()>,
}

impl Panel {
    pub(super) fn next_number(&self) -> u32 {
        self.issued.fetch_add(1, Ordering::Relaxed).wrapping_add(1)
    }

    /// Shows `thing`, in place of what has that number if anything does.
    pub(super) fn show(&self, number: u32, thing: Arc<dyn Shown>) {
        let mut shown = lock(&self.shown);
        let alike = shown.iter().enumerate().filter(|(_, (_, it))| it.kind() == thing.kind());
        let alike: Vec<_> = alike.map(|(index, _)| index).collect();
        if let Some(place) = shown.iter_mut().find(|(own, _)| *own == number) {
            place.1 = thing;
        } else {
            if alike.len() >= MAX_OF_A_KIND {
                shown.remove(alike[0]);
            }
            shown.push((number, thing));
        }
        self.announce();
    }

    pub(super) fn shows(&self, number: u32, kind: &str) -> bool {
        lock(&self.shown).iter().any(|(own, it)| *own == number && it.kind() == kind)
    }

    /// Returns false if it was not shown.
    pub(super) fn remove(&self, number: u32) -> bool {
        let removed = lock(&self.shown).extract_if(.., |(own, _)| *own == number).count();
        self.announce();
        removed > 0
    }

    pub(super) fn clear(&self) {
        lock(&self.shown).clear();
        self.announce();
    }

    /// Says that an entry has changed.
    pub(super) fn announce(&self) {
        self.changes.send_replace(());
    }

    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// The elements of each thing, with its number.
    pub(crate) fn entries(&self) -> Vec<(u32, Entry)> {
        let describe = |(number, thing): &(u32, Arc<dyn Shown>)| {
            let mut entry = thing.entry().with(States::DESKTOP, true);
            entry.node.native = thing.kind().into();
            (*number, entry)
        };
        lock(&self.shown).iter().map(describe).collect()
    }

    /// Works a part of the thing with this number. `None` if that is no longer shown.
    pub(crate) async fn perform(
        &self,
        (number, part): (u32, Part),
        action: NativeAction,
    ) -> Option<Result<bool>> {
        let thing = lock(&self.shown).iter().find(|(own, _)| *own == number)?.1.clone();
        Some(thing.perform(self, part, action).await)
    }
}
