//! Results as one page, which leads to the evidence of each run.

use std::path::PathBuf;

use glass::__private::{REPORT_PAGE, TestOutcome, TestResult, write_report};

use super::play::Run;
use super::report::{failure_text, named_runs};
use super::{Flow, FlowStep, Request};
use crate::show::Printer;

/// Writes the page if it is asked for, a run has failed, or an older one would pass for this one.
pub fn write(
    request: &Request,
    played: &[(Flow, Vec<Run>)],
    printer: Printer,
) -> Result<(), String> {
    let root = std::path::absolute(&request.evidence).map_err(|cause| cause.to_string())?;
    let result = |flow: &Flow, (name, run): (String, &Run)| {
        let text = |(index, failure)| {
            let step: &FlowStep = &flow.steps[index];
            format!("{}\n{}", step.title, failure_text(step, failure))
        };
        let folders = run.failures().filter_map(|(_, it)| it.evidence.as_ref().map(PathBuf::from));
        let folders = folders.chain(run.trace.clone());
        TestResult {
            name: format!("{name} ({})", flow.source.path.display()),
            outcome: if run.failure().is_some() {
                TestOutcome::Failed
            } else {
                TestOutcome::Passed
            },
            seconds: run.time().as_secs_f64(),
            message: Vec::from_iter(run.failures().map(text)).join("\n\n"),
            evidence: folders
                .filter_map(|it| Some(it.strip_prefix(&root).ok()?.to_owned()))
                .collect(),
        }
    };
    let results: Vec<_> = played
        .iter()
        .flat_map(|(flow, runs)| named_runs(flow, runs).map(move |run| result(flow, run)))
        .collect();
    let is_wanted = request.report || results.iter().any(|it| it.outcome == TestOutcome::Failed);
    if !is_wanted && !root.join(REPORT_PAGE).exists() {
        return Ok(());
    }
    match write_report(&root, "glass run", results) {
        Ok(page) if is_wanted && !printer.is_json() => {
            printer.note(&format!("report: {}", page.display()))
        }
        Err(error) if is_wanted => return Err(error.message().to_owned()),
        _ => {}
    }
    Ok(())
}
