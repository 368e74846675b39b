//! One run of a flow, in a session of this process.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glass::{Delivered, Error, ErrorCode, Reply, Result, Session, State};
use serde::Serialize;
use serde_json::Value;

use super::{Action, Flow, FlowStep};

const LAST_LINES: usize = 5;

/// The outcome of each step up to the first that failed.
pub struct Run {
    pub outcomes: Vec<Outcome>,
}

pub struct Outcome {
    pub time: Duration,
    pub failure: Option<Failure>,
}

#[derive(Serialize)]
pub struct Failure {
    pub code: ErrorCode,
    pub message: String,
    /// What the app showed and logged.
    pub app_text: Vec<String>,
    pub evidence: Option<String>,
}

impl Run {
    pub fn failure(&self) -> Option<&Failure> {
        self.outcomes.last()?.failure.as_ref()
    }

    pub fn time(&self) -> Duration {
        self.outcomes.iter().map(|outcome| outcome.time).sum()
    }
}

impl Failure {
    /// The lines that go below the message.
    pub fn details(&self) -> impl Iterator<Item = String> {
        let evidence = self.evidence.as_ref().map(|folder| format!("evidence: {folder}"));
        self.app_text.iter().cloned().chain(evidence)
    }
}

pub fn once(flow: &Flow, evidence: &Path, mut tell: impl FnMut(&FlowStep, &Outcome)) -> Run {
    let session = flow.launch.clone().evidence(evidence).prepare();
    let mut outcomes = Vec::new();
    for step in &flow.steps {
        let began = Instant::now();
        let result = session.clone().and_then(|app| perform(&app, &step.action));
        let time = began.elapsed();
        let failure =
            result.err().map(|error| explain(&error, flow, step, session.as_ref().ok(), evidence));
        let outcome = Outcome { time, failure };
        tell(step, &outcome);
        let has_failed = outcome.failure.is_some();
        outcomes.push(outcome);
        if has_failed {
            break;
        }
    }
    if let Ok(app) = &session
        && app.state() != State::Stopped
    {
        // One that cannot be stopped is killed as it is dropped.
        let _ = app.stop().run();
    }
    Run { outcomes }
}

fn perform(app: &Session, action: &Action) -> Result<()> {
    // The evidence of a fault is lost with the window.
    if matches!(action, Action::Call("restart" | "stop", _)) {
        app.verify().run()?;
    }
    match action {
        Action::Launch => app.start().run().map(drop),
        Action::Call(tool, arguments) => matched(app, app.call(tool, arguments.clone()).run()?),
        Action::Expect(claims) => claims
            .iter()
            .try_for_each(|(name, arguments)| app.expect().named(name, arguments.clone()).run()),
        Action::End if app.state() == State::Stopped => app.verify().run(),
        Action::End => app.close().run(),
    }
}

/// The result of a step's call, in which a wait that timed out is a failure.
fn matched(app: &Session, reply: Reply) -> Result<()> {
    if !reply.unmatched {
        return Ok(());
    }
    let code = if app.exit().is_some() { ErrorCode::AppExited } else { ErrorCode::Timeout };
    let seen = reply
        .app_text
        .map(|text| format!("\n{}", glass::__private::redact(app, &text)))
        .unwrap_or_default();
    Err(Error::new(code, format!("the wait did not match: {}{seen}", Value::Object(reply.result))))
}

fn explain(
    error: &Error,
    flow: &Flow,
    step: &FlowStep,
    app: Option<&Session>,
    base: &Path,
) -> Failure {
    let mut lines = error.message().lines().map(str::to_owned);
    let mut message = lines.next().unwrap_or_default();
    message.push_str(match error.delivered() {
        Some(Delivered::Partial) => " (some input was sent)",
        Some(Delivered::All) => " (the input was sent)",
        _ => "",
    });
    let mut app_text: Vec<_> = lines.chain(error.app_text().iter().cloned()).collect();
    let redact =
        |text: &str| app.map_or_else(|| text.to_owned(), |app| glass::__private::redact(app, text));
    let log = app.and_then(|app| app.logs().max_lines(LAST_LINES).run().ok());
    let log = log
        .into_iter()
        .flat_map(|page| page.lines)
        .map(|line| super::source::shorten(&redact(&line.text), 300));
    let unsaid: Vec<_> =
        log.filter(|line| !app_text.iter().any(|said| said.ends_with(line))).collect();
    app_text.extend(unsaid.into_iter().map(|line| format!("app: {line}")));

    let report = flow.source.point_at(Some(step.place), &format!("{}: {message}", error.code()));
    let report = redact(&format!("{report}\n{}\n", app_text.join("\n")));
    let folder = match (error.evidence(), app) {
        (Some(folder), _) => {
            fs::write(folder.join("failure.txt"), report).map(|()| Some(folder.to_owned()))
        }
        (None, Some(app)) => save_evidence(app, base, &report).map(Some),
        (None, None) => Ok(None),
    };
    let folder = folder.map_err(|cause| app_text.push(format!("no evidence in {base:?}: {cause}")));
    let evidence = folder.ok().flatten().map(|folder| folder.display().to_string());
    Failure { code: error.code(), message, app_text, evidence }
}

/// Saves a failure's evidence as the library does: in `base`, or the first of `base/2`, `base/3`…
/// that holds no failure yet.
fn save_evidence(app: &Session, base: &Path, report: &str) -> io::Result<PathBuf> {
    let base = std::path::absolute(base)?;
    for number in 1..=1000 {
        let folder = if number == 1 { base.clone() } else { base.join(number.to_string()) };
        fs::create_dir_all(&folder)?;
        match crate::files::write_new(&folder.join("failure.txt"), report.as_bytes()) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => continue,
            written => written?,
        }
        let saved = app.save_evidence(&folder).run();
        return saved.map(|_| folder).map_err(|error| io::Error::other(error.message()));
    }
    Err(io::Error::other("it holds 1,000 failures; empty it"))
}
