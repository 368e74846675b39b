//! Results as JUnit XML: a suite for each run, and a case for each step.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glass::FileKind;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::play::Run;
use super::report::{failure_text, refusal_text};
use super::{Flow, Refusal, stem};
use crate::show::harmless;

struct Suite {
    name: String,
    file: String,
    cases: Vec<Case>,
}

struct Case {
    name: String,
    line: usize,
    time: Duration,
    /// `failure`, `error` or `skipped`, unless it passed.
    verdict: Option<&'static str>,
    code: &'static str,
    message: String,
    text: String,
}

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

fn unwritable(path: &Path, cause: &io::Error) -> String {
    format!("cannot write the report {path:?}: {cause}")
}

pub fn write(path: &Path, played: &[(Flow, Vec<Run>)]) -> Result<(), String> {
    let suites = played.iter().flat_map(|(flow, runs)| {
        runs.iter().zip(1..).map(|(run, number)| {
            let name = if runs.len() > 1 {
                format!("{} (run {number})", flow.name)
            } else {
                flow.name.clone()
            };
            Suite { name, file: flow.source.path.display().to_string(), cases: cases(flow, run) }
        })
    });
    save(path, &suites.collect::<Vec<_>>())
}

fn cases(flow: &Flow, run: &Run) -> Vec<Case> {
    let width = flow.steps.len().to_string().len();
    let each = flow.steps.iter().enumerate().map(|(index, step)| {
        let outcome = run.outcomes.get(index);
        let failure = outcome.and_then(|outcome| outcome.failure.as_ref());
        Case {
            name: format!("{index:0width$} {}", step.title),
            line: step.place.line,
            time: outcome.map(|outcome| outcome.time).unwrap_or_default(),
            verdict: if outcome.is_none() { Some("skipped") } else { failure.map(|_| "failure") },
            code: failure.map_or("", |failure| failure.code.as_str()),
            message: failure
                .map_or("an earlier step failed", |failure| &failure.message)
                .to_owned(),
            text: failure.map(|failure| failure_text(flow, step, failure)).unwrap_or_default(),
        }
    });
    each.collect()
}

pub fn write_refusals(path: &Path, refusals: &[Refusal]) -> Result<(), String> {
    let suite = |refusal: &Refusal| {
        let first = refusal.faults.first();
        let case = Case {
            name: "check".to_owned(),
            line: first.and_then(|fault| fault.place).map_or(1, |place| place.line),
            time: Duration::ZERO,
            verdict: Some("error"),
            code: "invalid_input",
            message: first.map(|fault| fault.message.clone()).unwrap_or_default(),
            text: refusal_text(refusal),
        };
        let path = &refusal.source.path;
        Suite { name: stem(path), file: path.display().to_string(), cases: vec![case] }
    };
    save(path, &refusals.iter().map(suite).collect::<Vec<_>>())
}

/// XML cannot hold most control characters, nor U+FFFE and U+FFFF, even as references.
fn legal(text: &str) -> String {
    harmless(text).replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff")
}

fn totals<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> Vec<(&'static str, String)> {
    let count =
        |verdict| cases.clone().filter(|case| case.verdict == Some(verdict)).count().to_string();
    vec![
        ("tests", cases.clone().count().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", seconds(cases.clone().map(|case| case.time).sum())),
    ]
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

type Xml = Writer<Vec<u8>>;

fn element(
    xml: &mut Xml,
    name: &str,
    attributes: &[(&str, String)],
    inside: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let values: Vec<_> = attributes.iter().map(|(name, value)| (*name, legal(value))).collect();
    let values = values.iter().map(|(name, value)| (*name, value.as_str()));
    xml.create_element(name).with_attributes(values).write_inner_content(inside).map(drop)
}

fn write_case(xml: &mut Xml, suite: &Suite, case: &Case) -> io::Result<()> {
    let attributes = [
        ("name", case.name.clone()),
        ("classname", suite.name.clone()),
        ("file", suite.file.clone()),
        ("line", case.line.to_string()),
        ("time", seconds(case.time)),
    ];
    element(xml, "testcase", &attributes, |xml| {
        let Some(verdict) = case.verdict else { return Ok(()) };
        let mut attributes = vec![("message", case.message.clone())];
        attributes.extend((!case.code.is_empty()).then(|| ("type", case.code.to_owned())));
        element(xml, verdict, &attributes, |xml| {
            xml.write_event(Event::Text(BytesText::new(&legal(&case.text))))
        })
    })
}

fn save(path: &Path, suites: &[Suite]) -> Result<(), String> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    let write_suite = |xml: &mut Xml, suite: &Suite| {
        let attributes = [vec![("name", suite.name.clone())], totals(suite.cases.iter())].concat();
        element(xml, "testsuite", &attributes, |xml| {
            suite.cases.iter().try_for_each(|case| write_case(xml, suite, case))
        })
    };
    let all = totals(suites.iter().flat_map(|suite| &suite.cases));
    (xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None))))
        .and_then(|()| {
            element(&mut xml, "testsuites", &all, |xml| {
                suites.iter().try_for_each(|it| write_suite(xml, it))
            })
        })
        .and_then(|()| std::fs::write(path, [xml.get_ref().as_slice(), b"\n"].concat()))
        .map_err(|cause| unwritable(path, &cause))
}
