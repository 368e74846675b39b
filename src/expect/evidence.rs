//! Completes the report of a typed call that failed: the app's last lines, and saved evidence.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;
use tokio::time::{Instant, timeout};

use super::claim::is_about_the_app;
use super::harness;
use crate::atomic_file::write_atomically;
use crate::op::{Context, Invocation, Kind, Operation, SessionContext, TakeSnapshot};
use crate::runtime::{self, compute};
use crate::{Backend, Delivered, Error, ErrorCode, Frame, Reply, Result, Stream, Trace};

/// How long the app gets to answer, and how long the gathering may take in all.
const TIMEOUT: Duration = Duration::from_millis(500);
const BUDGET: Duration = Duration::from_secs(3);
const REPORTED_LINES: usize = 5;
const SAVED_LINES: usize = 10_000;
/// The error itself. A folder that has one is taken.
const REPORT_FILE: &str = "failure.txt";
const TRACE_FILES: [&str; 2] = ["trace.html", "trace.jsonl"];
const VIDEO_FILE: &str = "video.webm";
/// The longest that saving takes, with all the frames of a trace to encode.
const SAVING_TIME: Duration = Duration::from_secs(60);

/// Where a session's evidence goes.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Nowhere,
    /// The folder of the Rust test with this name.
    Test(String),
    Folder(PathBuf),
}

impl Destination {
    /// That of the test that this thread runs, if it runs one.
    pub(crate) fn of_this_thread() -> Self {
        harness::current_test().map_or(Self::Nowhere, Self::Test)
    }

    fn folder(&self, backend: Backend) -> io::Result<Option<PathBuf>> {
        match self {
            Self::Nowhere => Ok(None),
            Self::Test(name) => harness::folder_of(name, backend).map(Some),
            Self::Folder(folder) => std::path::absolute(folder).map(Some),
        }
    }
}

/// Pictures that explain an error.
#[derive(Clone)]
pub(crate) struct Attachments {
    pub pictures: Vec<(&'static str, Frame)>,
    /// Where they go if the session keeps no evidence.
    pub fallback: PathBuf,
}

/// Completes the error of one call, and saves the evidence for it.
#[derive(Clone)]
pub(crate) struct Reporter {
    pub(super) session: Arc<SessionContext>,
    destination: Destination,
}

impl Reporter {
    /// A reporter for a session whose launch has `given` that destination. Make it on the caller's
    /// thread, since tests may share a session.
    pub(crate) fn new(session: &Arc<SessionContext>, given: &Destination) -> Self {
        let destination = match (given, Destination::of_this_thread()) {
            (given @ Destination::Folder(_), _) | (given, Destination::Nowhere) => given.clone(),
            (_, caller) => caller,
        };
        Self { session: session.clone(), destination }
    }

    /// Adds the app's last lines and the evidence to an error that the app is the cause of.
    pub(crate) async fn complete(self, step: &Invocation, mut error: Error) -> Error {
        let redact = self.session.recorder.redactor();
        let call = redact(&step.describe());
        let acts =
            step.target().is_some() || matches!(step.kind, Kind::Action | Kind::Batch | Kind::Wait);
        let by_app = is_about_the_app(error.code()) || error.delivered() > Some(Delivered::None);
        if !(error.is_failed_expectation() || (acts && by_app)) {
            return error.described_as(call);
        }
        // These have the app's lines already.
        if !matches!(error.code(), ErrorCode::AppExited | ErrorCode::UncaughtException) {
            let (cursor, logs) = (self.session.launch_cursor(), &self.session.logs);
            let is_apps = |from, text: &str| {
                from != Stream::Build && crate::logs::is_worth_reporting(from, text)
            };
            let (lines, _) = logs.last(cursor, REPORTED_LINES, is_apps);
            error = error.with_last_log(lines.iter().map(|line| redact(&line.brief())).collect());
        }
        let attachments = error.take_attachments::<Attachments>();
        let error = error.described_as(call);
        match self.save(redact(&format!("{error}\n")), attachments).await {
            Ok(Some(folder)) => error.with_evidence(folder),
            Ok(None) => error,
            Err(cause) => error.with_app_text([format!("no evidence: {}", cause.message())]),
        }
    }

    async fn save(self, report: String, attached: Option<Attachments>) -> Result<Option<PathBuf>> {
        let evidence = match self.destination {
            Destination::Nowhere if attached.is_none() => return Ok(None),
            Destination::Nowhere => None,
            _ => Some(Evidence::gather(&self.session).await),
        };
        let backend = self.session.settings.backend.desktop.backend;
        compute(move || {
            let base = self.destination.folder(backend);
            let folder = base.and_then(|base| base.map(|base| reserve(&base, &report)).transpose());
            let folder = folder
                .map_err(|cause| Error::invalid_input(format!("cannot make its folder: {cause}")))?
                .or_else(|| attached.as_ref().map(|attached| attached.fallback.clone()));
            let Some(folder) = folder else { return Ok(None) };
            for (name, picture) in attached.iter().flat_map(|attached| &attached.pictures) {
                picture.save(folder.join(name))?;
            }
            evidence.map(|evidence| evidence.write(&folder)).transpose()?;
            Ok(Some(folder))
        })
        .await
    }
}

/// Puts `report` in `base`, or if a failure is there, in the first free one of `base/2`, `base/3`….
fn reserve(base: &Path, report: &str) -> io::Result<PathBuf> {
    for number in 1..=1000 {
        let folder = if number == 1 { base.to_owned() } else { base.join(number.to_string()) };
        fs::create_dir_all(&folder)?;
        let path = folder.join(REPORT_FILE);
        let written = match File::create_new(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => continue,
            file => file?.write_all(report.as_bytes()),
        };
        return written.map(|()| folder).inspect_err(|_| drop(fs::remove_file(path)));
    }
    Err(io::Error::other(format!("{} holds 1,000 failures; empty it", base.display())))
}

/// Whatever could be seen of the app.
struct Evidence {
    screenshot: Option<Frame>,
    /// Or why there is none.
    outline: String,
    logs: String,
    trace: Option<Trace>,
}

impl Evidence {
    async fn gather(session: &SessionContext) -> Self {
        let deadline = Instant::now() + TIMEOUT;
        let screenshot = async {
            let run = session.app_run()?;
            run.windows(deadline).await?.capture(run.screen(), None).await
        };
        let outline =
            async { TakeSnapshot::whole(None).take(&*session.app_run()?, deadline).await };
        let flush = async {
            if let Ok(run) = session.app_run() {
                run.app.flush_output().await;
            }
        };
        let (screenshot, outline, _) = tokio::join!(
            timeout(BUDGET, screenshot),
            timeout(BUDGET, outline),
            timeout(BUDGET, flush)
        );
        let (lines, _) = session.logs.last(0, SAVED_LINES, |_, _| true);
        let left_out = lines.first().map(|line| line.index).filter(|&count| count > 0);
        let note = left_out.map(|count| format!("… {count} earlier lines are left out\n"));
        let trace = session.recorder.trace(false).await.ok();
        let redact = session.recorder.redactor();
        let logs = note.into_iter().chain(lines.into_iter().map(|line| line.text + "\n"));
        Self {
            trace,
            screenshot: screenshot.ok().and_then(Result::ok).map(|capture| capture.frame),
            outline: match outline {
                Ok(Ok(outline)) => redact(&format!("{outline}\n")),
                Ok(Err(error)) => format!("# no outline: {}\n", error.message()),
                Err(_) => "# no outline: the app is not responding\n".to_owned(),
            },
            logs: logs.map(|line| redact(&line)).collect(),
        }
    }

    fn write(self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        let picture = folder.join("screenshot.png");
        match self.screenshot {
            Some(frame) => frame.save(&picture).map(|()| files.push(picture))?,
            // An older one would pass for this moment's.
            None => drop(fs::remove_file(picture)),
        }
        for (name, text) in [("outline.txt", self.outline), ("logs.txt", self.logs)] {
            let file = folder.join(name);
            write_atomically(&file, text.as_bytes())?;
            files.push(file);
        }
        self.trace.iter().try_for_each(|trace| write_trace(trace, folder, &mut files))?;
        Ok(files)
    }
}

fn write_trace(trace: &Trace, folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    TRACE_FILES
        .iter()
        .map(|name| folder.join(name))
        .try_for_each(|file| trace.save(&file).map(|()| files.push(file)))
}

/// Adds the session's video to the evidence in `folder`, and gives its path if there is one.
///
/// Encoding takes time, so this waits for the end of a test: a failure may be one that it provokes.
pub(super) async fn add_video(session: &SessionContext, folder: &Path) -> Option<PathBuf> {
    let file = Some(folder.join(VIDEO_FILE)).filter(|_| session.has_video())?;
    let saving = session.settings.overrides.during_task(session.save_video(file.clone()));
    timeout(SAVING_TIME / 2, saving).await.ok()?.ok().map(|()| file)
}

/// Saves the evidence of a session whose test is panicking, as on a failed `assert!`.
pub(crate) fn report_panic(Reporter { session, destination }: Reporter) {
    let is_wanted = !matches!(destination, Destination::Nowhere);
    let (true, Ok(runtime)) = (is_wanted, runtime::handle()) else { return };
    let (done, waiting) = std::sync::mpsc::channel();
    runtime.spawn(async move {
        let backend = session.settings.backend.desktop.backend;
        let evidence = Evidence::gather(&session).await;
        let write = move || {
            let Ok(Some(base)) = destination.folder(backend) else { return Ok(None) };
            let is_taken = base.join(REPORT_FILE).exists();
            evidence
                .write(&if is_taken { base.join("last") } else { base.clone() })
                .map(|_| Some(base))
        };
        if let Ok(Some(base)) = compute(write).await {
            add_video(&session, &base).await;
        }
        let _ = done.send(());
    });
    let _ = waiting.recv_timeout(SAVING_TIME);
}

#[derive(Serialize)]
pub(crate) struct SaveEvidence {
    pub folder: PathBuf,
}

#[async_trait]
impl Operation for SaveEvidence {
    type Output = Vec<PathBuf>;
    const NAME: &'static str = "save_evidence";
    const KIND: Kind = Kind::Read;

    fn overtime(&self) -> Duration {
        SAVING_TIME
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Vec<PathBuf>> {
        let (evidence, folder) = (Evidence::gather(cx.session).await, self.folder.clone());
        let mut files = compute(move || evidence.write(&folder)).await?;
        files.extend(add_video(cx.session, &self.folder).await);
        Ok(files)
    }

    async fn reply(&self, files: Vec<PathBuf>) -> Result<Reply> {
        Ok(Reply::default().field("files", files))
    }
}
