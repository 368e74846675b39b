//! The app at one moment, as far as it can be seen without holding up a call.

use std::time::Duration;

use tokio::time::timeout;

use crate::Exit;
use crate::element::Sight;
use crate::runtime::lock;
use crate::session::{Before, Core, Live, Scene, Shot};

/// How long the display gets to answer.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(super) struct Moment {
    pub scene: Option<Scene>,
    pub sight: Option<Sight>,
    pub shot: Option<Shot>,
    /// The end of the log.
    pub cursor: u64,
    pub exit: Option<Exit>,
}

/// Where a moment gets its tree from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// The app, if it answers within this time.
    App(Duration),
    /// The call under way, which has just read it.
    Latest,
    Nowhere,
}

impl Moment {
    pub(super) async fn take(core: &Core, source: Source, with_pixels: bool) -> Self {
        let Ok(live) = core.live() else {
            return Self { cursor: core.logs.range().end, ..Self::default() };
        };
        let view = match source {
            Source::App(budget) => live.glance(budget).await,
            Source::Latest => live.views.latest(),
            Source::Nowhere => None,
        };
        let scene = timeout(PATIENCE, live.look()).await.ok().and_then(Result::ok).flatten();
        let shot = match scene.as_ref().filter(|_| with_pixels) {
            Some(scene) => timeout(PATIENCE, scene.shoot(live.screen(), None)).await.ok(),
            None => None,
        };
        live.app.flush_output().await;
        Self::of(core, &live, Before { scene, shot: shot.and_then(Result::ok), view, cursor: 0 })
    }

    /// From what an action has seen for its own report.
    pub(super) fn of(core: &Core, live: &Live, seen: Before) -> Self {
        let Before { scene, shot, view, .. } = seen;
        view.iter().for_each(|view| lock(&core.recorder.scrubber).see(view));
        let sight = (view.zip(scene.clone()))
            .map(|(view, scene)| Sight::new(&live.views, view.tree().clone(), scene));
        Self { scene, sight, shot, cursor: live.logs.range().end, exit: live.known_exit() }
    }
}
