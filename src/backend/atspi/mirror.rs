//! The live mirror as the rest of glass sees it.
//!
//! One task does all the reading, a round for each request, so a caller can go away at any time
//! and callers that wait together share a round.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::act::{Target, gone};
use super::events::Inbox;
use super::hit_test::{self, HitTest};
use super::link::{Link, Pulse, lock};
use super::protocol::{ACCESSIBLE, REGISTRY, ROOT_PATH};
use super::refresh::{Refresher, bus_failed};
use crate::a11y::{Node, Tree};
use crate::backend::services::{Panel, Part};
use crate::backend::{Accessibility, Display, NativeAction};
use crate::{ElementId, Error, Point, Result};

/// What the bus connection feeds, from before there is a mirror.
#[derive(Clone)]
pub(super) struct Feed {
    /// The user that apps and buses take this process for.
    pub uid: u32,
    /// On a bus that other apps use too, the one process to read.
    pub only: Option<u32>,
    pub pulse: Arc<Pulse>,
    pub inbox: Arc<Mutex<Inbox>>,
    pub changes: watch::Sender<()>,
}

impl Feed {
    pub(super) fn new(uid: u32) -> Self {
        Self {
            uid,
            only: None,
            pulse: Arc::default(),
            inbox: Arc::default(),
            changes: watch::Sender::new(()),
        }
    }
}

pub(super) struct Mirror {
    bus: Arc<Link>,
    feed: Feed,
    panel: Arc<Panel>,
    refresher: Arc<tokio::sync::Mutex<Refresher>>,
    /// The number of the latest request.
    asked: watch::Sender<u64>,
    /// The outcome of the latest round, and the last request made before it began.
    answered: watch::Receiver<(u64, Result<Arc<Tree>>)>,
    _tasks: JoinSet<()>,
    _status: Option<zbus::Connection>,
}

impl Mirror {
    pub(super) fn new(
        bus: Arc<Link>,
        feed: Feed,
        status: Option<zbus::Connection>,
        display: Display,
        panel: Arc<Panel>,
    ) -> Self {
        let mut tasks = JoinSet::new();
        for mut source in [display.screen.changes(), panel.changes()] {
            let changes = feed.changes.clone();
            tasks.spawn(async move {
                while source.changed().await.is_ok() {
                    changes.send_replace(());
                }
            });
        }

        let refresher = Refresher::new(bus.clone(), feed.clone(), display, panel.clone());
        let refresher = Arc::new(tokio::sync::Mutex::new(refresher));
        let (asked, mut requests) = watch::channel(0);
        let (answers, answered) = watch::channel((0, Ok(Arc::default())));
        let worker = refresher.clone();
        tasks.spawn(async move {
            while requests.changed().await.is_ok() {
                let request = *requests.borrow_and_update();
                let outcome = worker.lock().await.refresh().await;
                let _ = answers.send((request, outcome));
            }
        });
        Self { bus, feed, panel, refresher, asked, answered, _tasks: tasks, _status: status }
    }

    /// Returns once the app has answered nothing for `max_wait`, counted from now at the earliest.
    async fn silence(&self, max_wait: Duration) {
        let mut wait = max_wait;
        loop {
            tokio::time::sleep(wait.max(Duration::from_millis(1))).await;
            let silent = self.feed.pulse.silent_since().map(|since| Instant::now() - since);
            match silent {
                Some(silent) if silent >= max_wait => return,
                _ => wait = max_wait.saturating_sub(silent.unwrap_or_default()),
            }
        }
    }

    /// The node of an element that is on the panel, and its place there.
    async fn on_panel(&self, element: ElementId) -> Option<(Arc<Node>, (u32, Part))> {
        let mirror = self.refresher.lock().await;
        Some((mirror.tree.nodes.get(&element)?.clone(), mirror.identities.place_on_panel(element)?))
    }

    async fn target(&self, element: ElementId) -> Result<Target> {
        Target::of(&*self.refresher.lock().await, element)
    }
}

#[async_trait]
impl Accessibility for Mirror {
    fn changes(&self) -> watch::Receiver<()> {
        self.feed.changes.subscribe()
    }

    async fn tree(&self, max_wait: Duration) -> Result<Arc<Tree>> {
        let mut request = 0;
        self.asked.send_modify(|latest| {
            *latest += 1;
            request = *latest;
        });
        let mut answered = self.answered.clone();
        let answer = async {
            let answer = answered.wait_for(|(covered, _)| *covered >= request).await;
            answer.map_err(|_| bus_failed())?.1.clone()
        };
        tokio::select! {
            biased;
            outcome = answer => outcome,
            () = self.silence(max_wait) => Err(Error::timeout("the app is not responding")),
        }
    }

    fn invalidate(&self, element: Option<ElementId>) {
        let mut inbox = lock(&self.feed.inbox);
        match element {
            Some(element) => drop(inbox.invalidated.insert(element)),
            None => inbox.invalidate_showing = true,
        }
    }

    async fn text(&self, element: ElementId) -> Result<String> {
        match self.on_panel(element).await {
            Some((node, _)) => Ok(node.value.as_ref().unwrap_or(&node.name).clone()),
            None => self.target(element).await?.text().await,
        }
    }

    async fn perform(&self, element: ElementId, action: NativeAction) -> Result<bool> {
        if let Some((_, place)) = self.on_panel(element).await {
            return self.panel.perform(place, action).await.ok_or_else(|| gone(element))?;
        }
        let taken = self.target(element).await?.perform(action).await;
        self.invalidate(Some(element));
        taken
    }

    async fn has_focus(&self, element: ElementId) -> Result<bool> {
        self.target(element).await?.has_focus().await
    }

    async fn toggles_as_click(&self, element: ElementId) -> bool {
        self.target(element).await.is_ok_and(|target| target.toggles_as_click())
    }

    async fn cover(&self, element: ElementId, point: Point) -> Result<Option<String>> {
        let test = HitTest::of(&*self.refresher.lock().await, element, point);
        let Some(test) = test else { return Ok(None) };
        Ok(test.cover().await)
    }

    async fn hit_test_lags(&self, element: ElementId) -> bool {
        hit_test::lags(&*self.refresher.lock().await, element)
    }

    async fn await_offered_keys(&self) {
        let apps = self.refresher.lock().await.known_apps().await;
        let ask = async |name: &str| {
            let _ = self.bus.at(name, ROOT_PATH).call::<u32>(ACCESSIBLE, "GetRole", &()).await;
        };
        let ask_apps = || join_all(apps.iter().map(|app| ask(app)));
        // Each answers in order. So the apps have made their offers, then the registry has
        // answered those, and then the apps have taken the keys back.
        ask_apps().await;
        ask(REGISTRY).await;
        ask_apps().await;
    }
}
