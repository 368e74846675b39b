//! The app at one moment, as far as it can be seen without holding up a call.

use std::time::Duration;

use tokio::time::timeout;

use super::Recorder;
use crate::Exit;
use crate::element::UiState;
use crate::runtime::lock;
use crate::session::{AppRun, Before, Capture, WindowSet};

/// How long the display gets to answer.
const TIMEOUT: Duration = Duration::from_secs(1);

/// The app's windows, tree, pixels, log and exit at one instant, as far as they could be had.
#[derive(Clone, Default)]
pub(super) struct RecordedState {
    pub windows: Option<WindowSet>,
    pub ui: Option<UiState>,
    pub capture: Option<Capture>,
    /// The end of the log.
    pub cursor: u64,
    pub exit: Option<Exit>,
}

/// Where a recorded state gets its tree from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// The app, if it answers within this time.
    App(Duration),
    /// The call under way, which has just read it.
    Latest,
    Nowhere,
}

impl RecordedState {
    pub(super) async fn take(recorder: &Recorder, source: Source, with_pixels: bool) -> Self {
        let session = &recorder.session;
        let Ok(run) = session.app_run() else {
            return Self { cursor: session.logs.range().end, ..Self::default() };
        };
        let view = match source {
            Source::App(budget) => run.try_tree(budget).await,
            Source::Latest => run.views.latest(),
            Source::Nowhere => None,
        };
        let windows = timeout(TIMEOUT, run.look()).await.ok().and_then(Result::ok).flatten();
        let capture = match windows.as_ref().filter(|_| with_pixels) {
            Some(windows) => timeout(TIMEOUT, windows.capture(run.screen(), None)).await.ok(),
            None => None,
        };
        run.app.flush_output().await;
        Self::of(
            recorder,
            &run,
            Before { windows, capture: capture.and_then(Result::ok), view, cursor: 0 },
        )
    }

    /// The state that an action has already read for its own report.
    pub(super) fn of(recorder: &Recorder, run: &AppRun, seen: Before) -> Self {
        let Before { windows, capture, view, .. } = seen;
        view.iter().for_each(|view| lock(&recorder.scrubber).see(view));
        let ui = (view.zip(windows.clone()))
            .map(|(view, windows)| UiState::new(&run.views, view.tree().clone(), windows));
        Self { windows, ui, capture, cursor: run.logs.range().end, exit: run.known_exit() }
    }
}
