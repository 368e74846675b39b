//! The verbs `trace`, `video` and `export_test`, and finding the selector that a test would use.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Found;
use crate::element::{TreeWatcher, UiState};
use crate::op::clipboard::page_of_text;
use crate::op::screenshot::picture;
use crate::op::{Context, Kind, Operation};
use crate::runtime::compute;
use crate::{
    Element, ElementId, Error, ExportedTest, Frame, Language, Point, Reply, Result, Screenshot,
    Selector,
};

/// The time for a look at the app, and for encoding all the frames of a long trace.
const OVERTIME: Duration = Duration::from_secs(120);

/// The result of `trace` or `export_test`. Each sets its own fields.
#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "RecordResult")]
pub(crate) struct Answer {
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

/// Turns the trace on or off with `record`, or else shows it or one `step` of it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct ShowTrace {
    path: Option<PathBuf>,
    record: Option<bool>,
    step: Option<u64>,
}

#[async_trait]
impl Operation for ShowTrace {
    type Output = Answer;
    const NAME: &'static str = "trace";
    const KIND: Kind = Kind::Read;

    fn overtime(&self) -> Duration {
        OVERTIME
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let (path, record, step) = (self.path.clone(), self.record, self.step);
        let answer = Answer { recording: record, ..Answer::about(path.as_deref()) };
        if record.is_some() && step.is_some() {
            return Err(Error::invalid_input("give record or step, not both"));
        }
        if record == Some(true) {
            return cx.session.recorder.start_trace(path.as_deref()).map(|()| answer);
        }
        let trace = cx.session.recorder.trace(record == Some(false)).await?;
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

    async fn reply(&self, answer: Answer) -> Result<Reply> {
        answer.into_reply().await
    }
}

/// Turns the video on or off with `record`, and writes it to `path`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct RecordVideo {
    pub record: Option<bool>,
    pub path: Option<PathBuf>,
}

#[async_trait]
impl Operation for RecordVideo {
    type Output = Answer;
    const NAME: &'static str = "video";
    const KIND: Kind = Kind::Read;

    fn validate(&self) -> Result<()> {
        match (self.record, &self.path) {
            (Some(true), Some(_)) => Err(Error::invalid_input("give the path when the video ends")),
            (None, None) => Err(Error::invalid_input("give record, or a path that ends in .webm")),
            _ => Ok(()),
        }
    }

    fn overtime(&self) -> Duration {
        10 * OVERTIME
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        if let Some(path) = &self.path {
            cx.session.save_video(path.clone()).await?;
        }
        match self.record {
            Some(true) => cx.session.start_video()?,
            Some(false) => cx.session.stop_video(),
            None => {}
        }
        Ok(Answer { recording: self.record, ..Answer::about(self.path.as_deref()) })
    }

    async fn reply(&self, answer: Answer) -> Result<Reply> {
        answer.into_reply().await
    }
}

/// Marks where a test begins with `record`, or else exports it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct RecordTest {
    path: Option<PathBuf>,
    record: Option<bool>,
    language: Option<Language>,
    name: Option<String>,
}

#[async_trait]
impl Operation for RecordTest {
    type Output = Answer;
    const NAME: &'static str = "export_test";
    const KIND: Kind = Kind::Read;

    fn overtime(&self) -> Duration {
        OVERTIME
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        let Self { path, record, language, name } = self;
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

    async fn reply(&self, answer: Answer) -> Result<Reply> {
        answer.into_reply().await
    }
}

/// The options of [`Session::export_test`](crate::Session::export_test).
#[derive(Debug, Serialize)]
pub struct ExportTest {
    pub(crate) language: Language,
    pub(crate) name: Option<String>,
    pub(crate) path: Option<PathBuf>,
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
        cx.session.recorder.export(self.language, name, self.path.clone()).await
    }

    async fn reply(&self, test: ExportedTest) -> Result<Reply> {
        Answer { test: Some(test), ..Answer::default() }.into_reply().await
    }
}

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
pub(crate) struct Pick(pub ElementId);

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
pub(crate) struct PickAt(pub Point);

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

impl From<Answer> for Found {
    fn from(found: Answer) -> Self {
        Self::Record(found)
    }
}
