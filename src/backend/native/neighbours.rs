//! Several apps on one private desktop, of which each session sees only its own.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;

use crate::a11y::Tree;
use crate::backend::{Accessibility, NativeAction, PressCheck, Screen, Surface};
use crate::runtime::lock;
use crate::{ElementId, Point, Result, process};

/// The apps that have been launched on one desktop.
#[derive(Clone, Default)]
pub(super) struct Apps(Arc<Mutex<Vec<Weak<process::App>>>>);

impl Apps {
    fn running(&self) -> impl Iterator<Item = Arc<process::App>> + use<> {
        let all = lock(&self.0).clone();
        all.into_iter().filter_map(|app| app.upgrade()).filter(|app| !app.is_gone())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.running().next().is_none()
    }

    pub(super) fn add(&self, app: &Arc<process::App>) -> Neighbours {
        let mut all = lock(&self.0);
        all.retain(|app| app.strong_count() > 0);
        all.push(Arc::downgrade(app));
        Neighbours { apps: self.clone(), of: Arc::downgrade(app) }
    }
}

/// The other apps on the desktop of one app.
#[derive(Clone)]
pub(super) struct Neighbours {
    apps: Apps,
    of: Weak<process::App>,
}

impl Neighbours {
    fn all(&self) -> impl Iterator<Item = Arc<process::App>> {
        self.apps.running().filter(|app| Arc::as_ptr(app) != self.of.as_ptr())
    }

    pub(super) fn own(&self, surface: &Surface) -> bool {
        surface.pid.is_some_and(|pid| self.all().any(|app| app.owns(pid)))
    }
}

/// The desktop's tree without the windows of an app's neighbours.
pub(super) struct OwnTree {
    pub whole: Arc<dyn Accessibility>,
    pub screen: Arc<dyn Screen>,
    pub neighbours: Neighbours,
    /// The last tree that was given, if anything was left out of it.
    pub last: Mutex<Option<Arc<Tree>>>,
}

// A method that is left to its default would hide the backend's own.
#[warn(clippy::missing_trait_methods)]
#[async_trait]
impl Accessibility for OwnTree {
    fn changes(&self) -> watch::Receiver<()> {
        self.whole.changes()
    }

    async fn tree(&self, max_wait: Duration) -> Result<Arc<Tree>> {
        let whole = self.whole.tree(max_wait).await?;
        if self.neighbours.all().next().is_none() {
            return Ok(whole);
        }
        let mut theirs = self.screen.surfaces().await?;
        theirs.retain(|surface| self.neighbours.own(surface));
        let mut roots = whole.roots.clone();
        roots.retain(|root| {
            let surface = whole.get(*root).and_then(|node| node.surface);
            !theirs.iter().any(|it| Some(it.id) == surface)
        });
        let mut last = lock(&self.last);
        last.take_if(|last| last.revision != whole.revision || last.roots != roots);
        Ok(last.get_or_insert_with(|| Arc::new(Tree { roots, ..Tree::clone(&whole) })).clone())
    }

    fn invalidate(&self, element: Option<ElementId>) {
        self.whole.invalidate(element);
    }

    async fn text(&self, element: ElementId) -> Result<String> {
        self.whole.text(element).await
    }

    async fn perform(&self, element: ElementId, action: NativeAction) -> Result<bool> {
        self.whole.perform(element, action).await
    }

    async fn has_focus(&self, element: ElementId) -> Result<bool> {
        self.whole.has_focus(element).await
    }

    async fn toggles_as_click(&self, element: ElementId) -> bool {
        self.whole.toggles_as_click(element).await
    }

    async fn cover(&self, element: ElementId, point: Point) -> Result<Option<String>> {
        self.whole.cover(element, point).await
    }

    async fn hit_test_lags(&self, element: ElementId) -> bool {
        self.whole.hit_test_lags(element).await
    }

    fn focuses_fields(&self) -> bool {
        self.whole.focuses_fields()
    }

    fn press_check(&self) -> Option<&dyn PressCheck> {
        self.whole.press_check()
    }

    async fn await_offered_keys(&self) {
        self.whole.await_offered_keys().await;
    }
}
