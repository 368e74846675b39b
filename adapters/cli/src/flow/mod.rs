//! `glass run`: flows, which are a launch and its steps in a file.
//!
//! A file becomes text (`source`), a tree with places (`tree`), and a checked [`Flow`] (`compile`,
//! with `launch`, `step`, `expectation`, `arguments` and `variables`). `play` runs it, and `report`
//! and `junit` tell of that.

mod arguments;
mod compile;
mod expectation;
mod junit;
mod launch;
mod play;
mod report;
mod source;
mod step;
#[cfg(test)]
mod tests;
mod tree;
mod variables;

use std::path::{Path, PathBuf};

use glass::{Error, ErrorCode, Launch};
use serde_json::{Value, json};

use self::play::Run;
use self::source::{Fault, Place, Source};
use crate::Status;
use crate::answer::Answer;
use crate::show::{Layout, Printer, harmless};

/// The arguments of `glass run`.
#[derive(Debug)]
pub struct Request {
    pub files: Vec<PathBuf>,
    pub variables: Vec<(String, String)>,
    pub check: bool,
    pub repeat: u32,
    pub junit: Option<PathBuf>,
    pub evidence: PathBuf,
}

/// A flow in which nothing is wrong that can be seen without the app.
struct Flow {
    name: String,
    source: Source,
    launch: Launch,
    /// The launch first and the end last, with the file's steps between them.
    steps: Vec<FlowStep>,
}

struct FlowStep {
    place: Place,
    /// As it is written, so without the values of variables.
    title: String,
    action: Action,
}

#[derive(Debug, PartialEq)]
enum Action {
    Launch,
    Call(&'static str, Value),
    Expect(Vec<(&'static str, Value)>),
    /// Stops the app, and fails if it has crashed unnoticed.
    End,
}

/// A file that is no flow.
struct Refusal {
    source: Source,
    faults: Vec<Fault>,
}

pub fn run(request: &Request, printer: Printer) -> Status {
    let refuse = |message: String| {
        printer.answer(&Error::new(ErrorCode::InvalidInput, message).into(), Layout::Summary);
        Status::BadUsage
    };
    // This finds a bad path before the run does, and leaves no older report to pass for this one.
    if let Some(Err(message)) =
        request.junit.as_deref().map(|path| junit::clear(path, &request.files))
    {
        return refuse(message);
    }
    let (flows, refusals) = load(request);
    if !refusals.is_empty() {
        report::refusals(&refusals, printer);
        let written = request.junit.as_deref().map(|path| junit::write_refusals(path, &refusals));
        written.and_then(Result::err).iter().for_each(|message| printer.note(message));
        return Status::BadUsage;
    }
    let is_known = |name: &String| flows.iter().any(|(_, known)| known.contains(name));
    if let Some((name, _)) = request.variables.iter().find(|(name, _)| !is_known(name)) {
        let known = flows.iter().flat_map(|(_, known)| known).map(String::as_str);
        let near = source::suggestion(name, known);
        return refuse(format!("--var {name}: no flow has such a variable{near}"));
    }
    let flows = flows.into_iter().map(|(flow, _)| flow);
    if request.check {
        return report::checked(&flows.collect::<Vec<_>>(), printer);
    }

    let played: Vec<_> = flows.map(|flow| play_repeatedly(flow, request, printer)).collect();
    let mut status = report::conclusion(&played, printer);
    if let Some(Err(message)) = request.junit.as_deref().map(|path| junit::write(path, &played)) {
        printer.note(&message);
        status = Status::Failure;
    }
    status
}

/// Each flow with the names of its variables, and the files that are refused.
fn load(request: &Request) -> (Vec<(Flow, Vec<String>)>, Vec<Refusal>) {
    let (mut flows, mut refusals) = (Vec::new(), Vec::new());
    for path in &request.files {
        match Source::read(path).and_then(|source| compile::flow(source, &request.variables)) {
            Ok(flow) => flows.push(flow),
            Err(refusal) => refusals.push(refusal),
        }
    }
    (flows, refusals)
}

fn play_repeatedly(flow: Flow, request: &Request, printer: Printer) -> (Flow, Vec<Run>) {
    let evidence = request.evidence.join(stem(&flow.source.path));
    let mut progress = report::Progress::new(&flow, request.repeat, printer);
    let play = |_| {
        let run = play::once(&flow, &evidence, |step, outcome| progress.step(step, outcome));
        progress.run(&run);
        run
    };
    let runs: Vec<_> = (0..request.repeat).map(play).collect();
    progress.finish(&runs);
    (flow, runs)
}

/// The file's name without its ending, fit to name a folder.
fn stem(path: &Path) -> String {
    let stem = harmless(&path.file_stem().unwrap_or_default().to_string_lossy());
    if stem.trim_matches('.').is_empty() { "flow".to_owned() } else { stem }
}

/// An answer for `--json` that is a failure unless `passed`.
fn verdict(passed: bool, flows: Vec<Value>) -> Answer {
    Answer { unmatched: !passed, ..Answer::of(json!({ "passed": passed, "flows": flows })) }
}
