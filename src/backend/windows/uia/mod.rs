//! The accessibility tree, through UI Automation.
//!
//! Providers miss events, so events only wake a wait, and each look reads the tree afresh: with
//! one cache request for a whole window.

mod act;
mod assemble;
mod client;
mod describe;
mod events;
mod facts;
mod mirror;
mod read;
mod roles;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;

use self::events::Listener;
use self::mirror::Mirror;
use super::desk::WindowList;
use super::threads::{Worker, blocking};
use super::window::Window;
use super::{access, not_responding};
use crate::a11y::{ElementId, Tree};
use crate::backend::{Accessibility, NativeAction, Surface, SurfaceKind};
use crate::runtime::lock;
use crate::{Error, Result};

/// How often an action that has not returned is checked for having opened a window.
const ACTION_INTERVAL: Duration = Duration::from_millis(50);

/// The accessibility tree of the app's windows.
pub(super) struct Automation {
    desk: Arc<WindowList>,
    changes: watch::Sender<()>,
    mirror: Worker<Mirror>,
    /// The elements that the next read must ask the app about, even if the last one is reused.
    suspects: Mutex<Vec<ElementId>>,
    /// The worker for event handlers. Adding one can take long, and must be done by one thread
    /// only.
    listener: Worker<Listener>,
}

fn gone() -> Error {
    Error::stale("the element is gone; take a new snapshot")
}

impl Automation {
    pub(super) fn new(desk: Arc<WindowList>) -> Result<Self> {
        let changes = watch::Sender::new(());
        let (notified, signal) = (desk.clone(), changes.clone());
        let on_event = move || {
            notified.note_change();
            signal.send_replace(());
        };
        Ok(Self {
            desk,
            changes,
            suspects: Mutex::default(),
            mirror: Worker::start("uia", Mirror::default)?,
            listener: Worker::start("uia-events", || Listener::new(Arc::new(on_event)))?,
        })
    }

    async fn own_surfaces(&self) -> Result<Vec<Surface>> {
        let desk = self.desk.clone();
        blocking(move || Ok(desk.own_surfaces())).await
    }
}

/// Fails unless every thread that owns one of `surfaces` answers within `max_wait`.
///
/// A frozen app is not asked for its tree, since that call could not be given up.
fn check_awake(surfaces: &[Surface], max_wait: Duration) -> Result<()> {
    let mut threads = Vec::new();
    for surface in surfaces.iter().filter(|surface| surface.kind != SurfaceKind::Tooltip) {
        let window = Window::from(surface.id);
        if !threads.contains(&window.thread()) {
            threads.push(window.thread());
            surface.pid.map(access::check_process).transpose()?;
            if !window.answers_within(max_wait) && window.exists() {
                return Err(not_responding());
            }
        }
    }
    Ok(())
}

#[async_trait]
impl Accessibility for Automation {
    fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    async fn tree(&self, max_wait: Duration) -> Result<Arc<Tree>> {
        let desk = self.desk.clone();
        let surfaces = blocking(move || {
            let surfaces = desk.own_surfaces();
            check_awake(&surfaces, max_wait).map(|()| surfaces)
        });
        let (surfaces, desk) = (surfaces.await?, self.desk.clone());
        let suspects = std::mem::take(&mut *lock(&self.suspects));
        let tree = self.mirror.ask(move |mirror| mirror.refresh(&desk, &suspects)).await?;
        self.listener.tell(move |listener| listener.follow(&surfaces));
        Ok(tree)
    }

    fn invalidate(&self, element: Option<ElementId>) {
        match element {
            Some(element) => lock(&self.suspects).push(element),
            None => self.desk.note_change(),
        }
    }

    async fn text(&self, element: ElementId) -> Result<String> {
        self.mirror.ask(move |mirror| mirror.text(element)).await
    }

    /// A provider may not return from an action until the dialog that it opens has closed. So
    /// each has a thread of its own, and a new window counts as its answer.
    async fn perform(&self, element: ElementId, action: NativeAction) -> Result<bool> {
        let element = self.mirror.ask(move |mirror| mirror.element(element)).await?;
        let before = self.own_surfaces().await?;
        let worker = Worker::start("uia-action", || ())?;
        let opened_a_window = async {
            loop {
                tokio::time::sleep(ACTION_INTERVAL).await;
                let is_new = |now: &Surface| {
                    now.kind != SurfaceKind::Tooltip && before.iter().all(|old| old.id != now.id)
                };
                if self.own_surfaces().await?.iter().any(is_new) {
                    return Ok(true);
                }
            }
        };
        let may_open = action == NativeAction::Press;
        let taken = tokio::select! {
            biased;
            taken = worker.ask(move |()| act::perform(&element, &action)) => taken,
            taken = opened_a_window, if may_open => taken,
        };
        self.desk.note_change();
        taken
    }
}
