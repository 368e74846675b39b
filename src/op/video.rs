//! Recording a session's video.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use tokio_util::task::AbortOnDropHandle;

use super::{SessionContext, pictures};
use crate::process::Tool;
use crate::record::Video;
use crate::runtime::{self, compute, lock};
use crate::{Error, Result, env};

/// The least time between two frames.
const INTERVAL: Duration = Duration::from_millis(80);
/// Recording takes at most one part in so many of the time.
const SHARE: u32 = 5;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Off,
    /// For the evidence of a failure, which may not cost a test any looks at a still window.
    ForEvidence,
    Asked,
}

/// A session's video, and the task that adds to it.
#[derive(Default)]
pub(crate) struct VideoRecorder {
    mode: Mutex<Mode>,
    video: Arc<Mutex<Video>>,
    watcher: Mutex<Option<AbortOnDropHandle<()>>>,
}

impl SessionContext {
    /// Has each launch record a video for the evidence, if ffmpeg is there to encode it.
    pub(crate) fn prepare_video(&self) -> Result<()> {
        let is_wanted = match env::TEST_VIDEO.parse::<String>()?.as_deref() {
            None | Some("on") => Tool::Ffmpeg.locate().is_ok(),
            Some("off") => false,
            Some(_) => return Err(Error::invalid_input("GLASS_TEST_VIDEO must be on or off")),
        };
        *lock(&self.video.mode) = if is_wanted { Mode::ForEvidence } else { Mode::Off };
        Ok(())
    }

    /// Begins a video in place of any other.
    pub(super) fn start_video(self: &Arc<Self>) -> Result<()> {
        Tool::Ffmpeg.find().and_then(|_| self.app_run())?;
        *lock(&self.video.mode) = Mode::Asked;
        *lock(&self.video.video) = Video::default();
        self.watch_for_video();
        Ok(())
    }

    pub(super) fn stop_video(&self) {
        *lock(&self.video.mode) = Mode::Off;
        *lock(&self.video.watcher) = None;
    }

    /// Adds what the app shows to the video, if there is one, until the session is stopped.
    pub(super) fn watch_for_video(self: &Arc<Self>) {
        let is_wanted = match *lock(&self.video.mode) {
            Mode::Off => false,
            Mode::ForEvidence => self.settings.backend.timing.reports_damage,
            Mode::Asked => true,
        };
        let Some(runtime) = runtime::handle().ok().filter(|_| is_wanted) else { return };
        let (video, mut stops) = (self.video.video.clone(), self.stops());
        let mut pictures = pictures::stream(self.clone(), Arc::downgrade(&video) as _);
        let record = async move {
            while let Some(picture) = pictures.next().await {
                let (Some(screenshot), Some(_)) = (picture.screenshot, picture.changed) else {
                    continue;
                };
                let (at, video) = (Instant::now(), video.clone());
                let add = move || {
                    lock(&video).add(at, screenshot.frame);
                    Ok(())
                };
                let _ = compute(add).await;
                tokio::time::sleep(INTERVAL.max(at.elapsed() * SHARE)).await;
            }
        };
        let task = runtime.spawn(async move {
            tokio::select! {
                () = record => {}
                _ = stops.changed() => {}
            }
        });
        *lock(&self.video.watcher) = Some(AbortOnDropHandle::new(task));
    }

    pub(crate) fn has_video(&self) -> bool {
        *lock(&self.video.mode) != Mode::Off || !lock(&self.video.video).is_empty()
    }

    /// Writes the video so far. Where a window is not watched, the frames of the trace make it.
    pub(crate) async fn save_video(&self, path: PathBuf) -> Result<()> {
        Video::check_path(&path)?;
        Tool::Ffmpeg.find()?;
        if !self.has_video() {
            return Err(Error::invalid_input("this session has no video; begin one with record"));
        }
        let mut video = lock(&self.video.video).clone();
        if video.is_empty()
            && let Ok(trace) = self.recorder.trace(false).await
        {
            video = compute(move || Ok(Video::of_trace(&trace))).await?;
        } else if let Some(frame) = pictures::current_frame(self).await {
            // The watcher may be resting between two frames.
            video.add(Instant::now(), frame);
        }
        video.save(path).await
    }
}
