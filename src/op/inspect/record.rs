//! The ops `trace` and `export_test`, and their typed calls.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;

use super::Inspect;
use crate::element::{TreeWatcher, UiState};
use crate::op::clipboard::page_of_text;
use crate::op::screenshot::picture;
use crate::op::{Context, Kind, Operation};
use crate::record::Recorder;
use crate::runtime::compute;
use crate::{
    Call, Element, ElementId, Error, ExportedTest, Frame, Language, Point, Reply, Result,
    Screenshot, Selector, Session, Trace,
};

/// For a look at the app, and for encoding all the frames of a long trace.
pub(super) const OVERTIME: Duration = Duration::from_secs(120);

/// What either op gives. Each sets its own fields.
#[derive(Default, Serialize, schemars::JsonSchema)]
#[schemars(rename = "RecordResult")]
pub(in crate::op) struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<bool>,
    /// The file that was written, or is recorded in.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(flatten)]
    test: Option<ExportedTest>,
    #[serde(flatten)]
    trace: Option<Shown>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Shown {
    steps: usize,
    text: String,
    /// The text as far as it fits in a reply.
    #[serde(skip)]
    brief: String,
    #[serde(skip)]
    frame: Option<Frame>,
}

impl Answer {
    fn about(path: Option<&Path>) -> Self {
        let path = path.and_then(|path| std::path::absolute(path).ok());
        Self { path: path.map(|path| path.to_string_lossy().into_owned()), ..Self::default() }
    }

    pub(super) fn frame(&self) -> Option<&Frame> {
        self.trace.as_ref()?.frame.as_ref()
    }

    pub(super) async fn into_reply(self) -> Result<Reply> {
        let wants_text = self.path.is_none();
        let mut reply =
            Reply::default().field("recording", self.recording).field("path", self.path);
        let mut text = None;
        if let Some(ExportedTest { source, steps, expectations, variables }) = self.test {
            reply = reply.field("steps", steps).field("expectations", expectations);
            reply = reply.field("variables", Some(variables).filter(|all| !all.is_empty()));
            text = Some(source);
        }
        if let Some(Shown { steps, brief, frame, .. }) = self.trace {
            reply = reply.field("steps", steps);
            text = self.recording.is_none().then_some(brief);
            if let Some(frame) = frame {
                let (origin, clipped, covered) = Default::default();
                reply = reply.merge(picture(Screenshot { frame, origin, clipped, covered }).await?);
            }
        }
        let Some(text) = text.filter(|_| wants_text) else { return Ok(reply) };
        let page = page_of_text(text.trim_end(), 0);
        let cut = page.result.contains_key("cut").then_some("give a path for all of it");
        Ok(reply.field("cut", cut).lines(page.app_text))
    }
}

pub(super) async fn trace(arguments: &Inspect, cx: &Context<'_>) -> Result<Answer> {
    let Inspect { record, step, .. } = *arguments;
    let path = arguments.path.clone();
    let answer = Answer { recording: record, ..Answer::about(path.as_deref()) };
    if record.is_some() && step.is_some() {
        return Err(Error::invalid_input("give record or step, not both"));
    }
    if record == Some(true) {
        return Recorder::start_trace(cx.session, path.as_deref()).map(|()| answer);
    }
    let trace = Recorder::trace(cx.session, record == Some(false)).await?;
    compute(move || {
        let (text, brief, frame) = match step {
            Some(step) => (trace.step(step)?, trace.step(step)?, trace.frame(step)?),
            None => (trace.to_string(), trace.summary(), None),
        };
        path.iter().try_for_each(|path| trace.save(path))?;
        Ok(Answer { trace: Some(Shown { steps: trace.len(), text, brief, frame }), ..answer })
    })
    .await
}

pub(super) async fn export_test(arguments: &Inspect, cx: &Context<'_>) -> Result<Answer> {
    let Inspect { record, language, name, path, .. } = arguments;
    if *record == Some(true) {
        if language.is_some() || name.is_some() || path.is_some() {
            return Err(Error::invalid_input(
                "record only marks where the test begins; give it alone",
            ));
        }
        cx.session.recorder.start_recording();
        return Ok(Answer { recording: Some(true), ..Answer::default() });
    }
    let language = language.or_else(|| Language::of_path(path.as_deref()?)).unwrap_or_default();
    let test = ExportTest { language, name: name.clone(), path: path.clone() }.run(cx).await?;
    Ok(Answer { test: Some(test), ..Answer::about(path.as_deref()) })
}

/// The options of [`Session::export_test`].
#[derive(Debug, Serialize)]
pub struct ExportTest {
    language: Language,
    name: Option<String>,
    path: Option<PathBuf>,
}

#[async_trait]
impl Operation for ExportTest {
    type Output = ExportedTest;
    const NAME: &'static str = "export_test";
    const KIND: Kind = Kind::Read;

    fn overtime(&self) -> Duration {
        OVERTIME
    }

    async fn run(&self, cx: &Context<'_>) -> Result<ExportedTest> {
        let stem = self.path.as_deref().and_then(|path| path.file_stem()?.to_str());
        let name = self.name.as_deref().or(stem);
        Recorder::export(cx.session, self.language, name, self.path.clone()).await
    }

    async fn reply(&self, test: ExportedTest) -> Result<Reply> {
        Answer { test: Some(test), ..Answer::default() }.into_reply().await
    }
}

option_setters! { ExportTest => {
    /// Names the test. The default is the name of its file, else `recorded`.
    fn name(op, name: impl Into<String>) { op.name = Some(name.into()) }
    /// Also writes the test to this file, and has it find the app's folder from there.
    fn path(op, file: impl Into<PathBuf>) { op.path = Some(file.into()) }
}}

/// An element, and how a test would name it.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Picked {
    /// The element.
    pub element: Element,
    /// A short selector that picks only this one, also in the app's next run. It is the id where
    /// nothing else will do.
    pub selector: Selector,
}

impl Picked {
    fn of(ui: &UiState, id: ElementId) -> Result<Self> {
        let element = ui.element(ui.item(id)?);
        Ok(Self { element, selector: ui.lasting_selector(id).unwrap_or_else(|| id.into()) })
    }
}

#[derive(Serialize)]
struct Pick(ElementId);

#[async_trait]
impl Operation for Pick {
    type Output = Picked;
    const NAME: &'static str = "pick";
    const KIND: Kind = Kind::Read;

    async fn run(&self, cx: &Context<'_>) -> Result<Picked> {
        let run = cx.session.app_run()?;
        Picked::of(&TreeWatcher::new(&run, cx.deadline)?.ui_state().await?, self.0)
    }

    async fn reply(&self, picked: Picked) -> Result<Reply> {
        Ok(Reply::default().lines([picked.selector.to_string()]))
    }
}

#[derive(Serialize)]
struct PickAt(Point);

#[async_trait]
impl Operation for PickAt {
    type Output = Option<Picked>;
    const NAME: &'static str = "element_at";
    const KIND: Kind = Kind::Read;

    async fn run(&self, cx: &Context<'_>) -> Result<Option<Picked>> {
        let run = cx.session.app_run()?;
        let ui = TreeWatcher::new(&run, cx.deadline)?.ui_state().await?;
        run.element_under(&ui, self.0).await.map(|id| Picked::of(&ui, id)).transpose()
    }

    async fn reply(&self, picked: Option<Picked>) -> Result<Reply> {
        Ok(Reply::default().lines(picked.map(|picked| picked.selector.to_string())))
    }
}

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
        let start = move || {
            session.settings.overrides.during(|| Recorder::start_trace(&session, Some(&file)))
        };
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
        Call::of("trace", |_| async move { Recorder::trace(&session, false).await }).keeping(self)
    }

    /// Like [`trace`](Self::trace), and no later step is added to it.
    #[track_caller]
    pub fn stop_trace(&self) -> Call<Trace> {
        let session = self.inner().clone();
        Call::of("stop_trace", |_| async move { Recorder::trace(&session, true).await })
            .keeping(self)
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
}
