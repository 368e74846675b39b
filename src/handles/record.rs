//! Traces, exported tests and the evidence of a failure.

use std::path::PathBuf;

use super::{Call, Session};
use crate::expect::SaveEvidence;
use crate::op::ExportTest;
use crate::op::inspect::{Pick, PickAt, RecordVideo};
use crate::runtime::compute;
use crate::{ElementId, ExportedTest, Language, Picked, Point, Trace};

impl Session {
    /// Begins a [`Trace`] in `file`, whose name ends in `.jsonl`, in place of any other trace.
    /// [`Launch::trace`](crate::Launch::trace) does so from the start.
    ///
    /// # Errors
    ///
    /// `invalid_input` if the file cannot be written, or holds something else than a trace.
    #[track_caller]
    pub fn start_trace(&self, file: impl Into<PathBuf>) -> Call<()> {
        let (session, file) = (self.inner().clone(), file.into());
        let start =
            move || session.settings.overrides.during(|| session.recorder.start_trace(Some(&file)));
        Call::of("start_trace", |_| compute(start)).keeping(self)
    }

    /// The trace so far, also after the app has been stopped.
    ///
    /// # Errors
    ///
    /// `invalid_input` if none was begun, or if its file could not be written to the end.
    #[track_caller]
    pub fn trace(&self) -> Call<Trace> {
        let session = self.inner().clone();
        Call::of("trace", |_| async move { session.recorder.trace(false).await }).keeping(self)
    }

    /// Like [`trace`](Self::trace), and no later step is added to it.
    #[track_caller]
    pub fn stop_trace(&self) -> Call<Trace> {
        let session = self.inner().clone();
        Call::of("stop_trace", |_| async move { session.recorder.trace(true).await }).keeping(self)
    }

    /// Begins a video of the active window, in place of any other. It is kept in memory.
    ///
    /// # Errors
    ///
    /// `missing_dependency` without ffmpeg.
    #[track_caller]
    pub fn start_video(&self) -> Call<()> {
        self.plain(RecordVideo { record: Some(true), path: None }).map(drop)
    }

    /// Writes the video so far to `file`, whose name ends in `.webm`. A session that saves evidence
    /// has one from its launch on.
    #[track_caller]
    pub fn save_video(&self, file: impl Into<PathBuf>) -> Call<()> {
        self.plain(RecordVideo { record: None, path: Some(file.into()) }).map(drop)
    }

    /// Like [`save_video`](Self::save_video), and nothing more is recorded.
    #[track_caller]
    pub fn stop_video(&self, file: impl Into<PathBuf>) -> Call<()> {
        self.plain(RecordVideo { record: Some(false), path: Some(file.into()) }).map(drop)
    }

    /// Has [`export_test`](Self::export_test) leave out the steps so far. The test still starts
    /// with a fresh launch. Without this call it holds the steps since the last start or restart.
    #[track_caller]
    pub fn start_recording(&self) -> Call<()> {
        let session = self.inner().clone();
        let mark = |_| async move {
            session.recorder.start_recording();
            Ok(())
        };
        Call::of("start_recording", mark).keeping(self)
    }

    /// The successful steps as a test, with selectors in place of ids and coordinates, and with
    /// expectations from what each step changed. It needs no trace.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.click(120, 40).run()?;
    /// app.export_test(glass::Language::Rust).path("tests/saving.rs").run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn export_test(&self, language: Language) -> Call<ExportedTest, ExportTest> {
        self.typed(ExportTest { language, name: None, path: None })
    }

    /// The element that a click at this pixel of the active window would reach, if any.
    ///
    /// # Errors
    ///
    /// `no_accessibility` if the app offers no tree.
    #[track_caller]
    pub fn element_at(&self, x: i32, y: i32) -> Call<Option<Picked>> {
        self.plain(PickAt(Point::new(x, y)))
    }

    /// The element with this id, and the selector that an exported test would use for it.
    ///
    /// # Errors
    ///
    /// `stale` if it is gone.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let save = app.locator("button").first().element().run()?;
    /// println!("{}", app.pick(save.id).run()?.selector);
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn pick(&self, id: ElementId) -> Call<Picked> {
        self.plain(Pick(id))
    }

    /// Writes `screenshot.png`, `outline.txt` and `logs.txt` in `folder`, in place of any that are
    /// there, and gives their paths. A session with a trace adds `trace.html` and `trace.jsonl`,
    /// and one with a video `video.webm`.
    ///
    /// It takes a few seconds at most, and also works when the app is frozen or has ended. Without
    /// a window there is no screenshot, and without a tree `outline.txt` says why.
    #[track_caller]
    pub fn save_evidence(&self, folder: impl Into<PathBuf>) -> Call<Vec<PathBuf>> {
        self.plain(SaveEvidence { folder: folder.into() })
    }
}

option_setters! { ExportTest => {
    /// Names the test. The default is the name of its file, else `recorded`.
    fn name(op, name: impl Into<String>) { op.name = Some(name.into()) }
    /// Also writes the test to this file, and has it find the app's folder from there.
    fn path(op, file: impl Into<PathBuf>) { op.path = Some(file.into()) }
}}
