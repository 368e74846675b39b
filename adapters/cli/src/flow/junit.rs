//! Results as JUnit XML: a suite for each run, and a case for each step.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glass::__private::FileKind;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::play::Run;
use super::report::{failure_text, named_runs, refusal_text};
use super::{Flow, Refusal, stem};
use crate::show::harmless;

/// Makes `path` an empty file.
pub fn clear(path: &Path, flows: &[PathBuf]) -> Result<(), String> {
    let is_flow = |flow: &PathBuf| {
        flow.canonicalize().is_ok_and(|flow| path.canonicalize().is_ok_and(|own| own == flow))
    };
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    if flows.iter().any(is_flow) || ["yaml", "yml", "json"].iter().any(|it| ending == *it) {
        return Err(format!(
            "--junit would write XML over {path:?}; give it a file such as report.xml"
        ));
    }
    FileKind::JUnit.check(path).map_err(|cause| unwritable(path, &cause))?;
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, "")).map_err(|cause| unwritable(path, &cause))
}

fn unwritable(path: &Path, cause: &dyn Display) -> String {
    format!("cannot write the report {path:?}: {cause}")
}

pub fn write(path: &Path, played: &[(Flow, Vec<Run>)]) -> Result<(), String> {
    let suites = played.iter().flat_map(|(flow, runs)| {
        named_runs(flow, runs).map(|(name, run)| suite(&name, &flow.source.path, cases(flow, run)))
    });
    save(path, suites)
}

fn cases(flow: &Flow, run: &Run) -> Vec<TestCase> {
    let width = flow.steps.len().to_string().len();
    let each = flow.steps.iter().enumerate().map(|(index, step)| {
        let outcome = run.outcomes.get(index);
        let status = match outcome.map(|outcome| &outcome.failure) {
            Some(None) if outcome.is_some_and(|it| it.is_skipped) => TestCaseStatus::skipped(),
            Some(None) => TestCaseStatus::success(),
            Some(Some(failure)) => {
                let (code, text) = (failure.code.as_str(), failure_text(step, failure));
                unsuccessful(NonSuccessKind::Failure, code, &failure.message, &text)
            }
            None => {
                let mut skipped = TestCaseStatus::skipped();
                skipped.set_message("an earlier step failed");
                skipped
            }
        };
        let time = outcome.map(|outcome| outcome.time).unwrap_or_default();
        case(&format!("{index:0width$} {}", step.title), step.place.line, time, status)
    });
    each.collect()
}

pub fn write_refusals(path: &Path, refusals: &[Refusal]) -> Result<(), String> {
    let suites = refusals.iter().map(|refusal| {
        let (first, file) = (refusal.faults.first(), &refusal.source.path);
        let line = first.and_then(|fault| fault.place).map_or(1, |place| place.line);
        let (message, text) = (first.map_or("", |fault| &fault.message), refusal_text(refusal));
        let status = unsuccessful(NonSuccessKind::Error, "invalid_input", message, &text);
        suite(&stem(file), file, vec![case("check", line, Duration::ZERO, status)])
    });
    save(path, suites)
}

/// `text` with what XML cannot hold spelled out: most control characters, U+FFFE and U+FFFF.
/// A tab becomes a space, since `quick_junit` would drop it.
fn legal(text: &str) -> String {
    harmless(text).replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff").replace('\t', " ")
}

fn unsuccessful(kind: NonSuccessKind, code: &str, message: &str, text: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(code).set_message(legal(message)).set_description(legal(text));
    status
}

fn case(name: &str, line: usize, time: Duration, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(legal(name), status);
    case.set_time(time).extra.insert("line".into(), line.to_string().into());
    case
}

fn suite(name: &str, file: &Path, cases: Vec<TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(legal(name));
    suite.set_time(cases.iter().filter_map(|case| case.time).sum());
    for mut case in cases {
        case.set_classname(legal(name));
        case.extra.insert("file".into(), legal(&file.to_string_lossy()).into());
        suite.add_test_case(case);
    }
    suite
}

fn save(path: &Path, suites: impl Iterator<Item = TestSuite>) -> Result<(), String> {
    let mut report = Report::unnamed();
    report.add_test_suites(suites);
    report.set_time(report.test_suites.iter().filter_map(|suite| suite.time).sum());
    let xml = report.to_string().map_err(|cause| unwritable(path, &cause))?;
    std::fs::write(path, xml).map_err(|cause| unwritable(path, &cause))
}
