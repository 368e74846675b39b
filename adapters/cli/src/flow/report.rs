//! What `glass run` prints.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use glass::{Error, ErrorCode};
use serde_json::{Value, json};

use super::play::{Failure, Outcome, Run};
use super::{Action, Flow, FlowStep, Refusal, verdict};
use crate::Status;
use crate::answer::Answer;
use crate::show::{Layout, Printer};

/// How one step fared over all runs.
struct StepStats {
    ran: usize,
    /// The times of those that passed, shortest first.
    times: Vec<Duration>,
}

impl StepStats {
    fn of(index: usize, runs: &[Run]) -> Self {
        let outcomes =
            runs.iter().filter_map(|run| run.outcomes.get(index)).filter(|it| !it.is_skipped);
        let passed = outcomes.clone().filter(|outcome| outcome.failure.is_none());
        let mut times: Vec<_> = passed.map(|outcome| outcome.time).collect();
        times.sort();
        Self { ran: outcomes.count(), times }
    }

    /// The least, the median and the most, in milliseconds.
    fn spread(&self) -> [Option<u128>; 3] {
        let middle = |index: usize| self.times.get(index / 2);
        let median = middle(self.times.len().saturating_sub(1)).zip(middle(self.times.len()));
        let median = median.map(|(low, high)| (*low + *high) / 2);
        [self.times.first().copied(), median, self.times.last().copied()]
            .map(|time| Some(time?.as_millis()))
    }

    fn word(&self) -> &'static str {
        match self.times.len() {
            _ if self.ran == 0 => "skip",
            0 => "fail",
            passed if passed < self.ran => "flaky",
            _ => "ok",
        }
    }
}

pub fn refusal_text(Refusal { source, faults }: &Refusal) -> String {
    let each = faults.iter().map(|fault| source.point_at(fault.place, &fault.message));
    each.collect::<Vec<_>>().join("\n")
}

pub fn refusals(refusals: &[Refusal], printer: Printer) {
    let text = refusals.iter().map(refusal_text).collect::<Vec<_>>().join("\n");
    if !printer.is_json() {
        return printer.note(&text);
    }
    let faults = refusals.iter().flat_map(|Refusal { source, faults }| {
        faults.iter().map(|fault| {
            let (line, column) = fault.place.map(|place| (place.line, place.column)).unzip();
            json!({ "file": source.path.to_string_lossy(), "line": line, "column": column, "message": fault.message })
        })
    });
    let mut answer = Answer::from(Error::new(ErrorCode::InvalidInput, text));
    answer.envelope["error"]["faults"] = faults.collect();
    printer.answer(&answer, Layout::Summary);
}

pub fn checked(flows: &[Flow], printer: Printer) -> Status {
    let each =
        || flows.iter().map(|flow| (flow.source.path.to_string_lossy(), flow.steps.len() - 2));
    let lines: Vec<_> =
        each().map(|(file, steps)| format!("ok {file}: {}", count(steps, "step"))).collect();
    let flows: Value =
        each().map(|(file, steps)| json!({ "file": file, "steps": steps })).collect();
    printer.report(json!({ "flows": flows }), &lines.join("\n"))
}

/// Each run, with what a report calls it.
pub fn named_runs<'a>(flow: &'a Flow, runs: &'a [Run]) -> impl Iterator<Item = (String, &'a Run)> {
    runs.iter().zip(1..).map(|(run, number)| match runs.len() {
        1 => (flow.name.clone(), run),
        _ => (format!("{} (run {number})", flow.name), run),
    })
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl FlowStep {
    /// `message` with the place at which the step is written.
    pub(super) fn point_at(&self, message: &str) -> String {
        let (source, place) = &self.origin;
        source.point_at(Some(*place), message)
    }
}

pub fn failure_text(step: &FlowStep, failure: &Failure) -> String {
    let head = step.point_at(&format!("{}: {}", failure.code, failure.message));
    [head]
        .into_iter()
        .chain(failure.details().map(|line| format!("  {line}")))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Tells of each step as it ends, or with `--repeat` of each run.
pub struct Progress<'a> {
    flow: &'a Flow,
    repeat: u32,
    printer: Printer,
    runs: u32,
    /// The steps whose failure has been told in full.
    told: HashSet<(usize, ErrorCode)>,
    /// Beside other flows, what is told once it has ended: each text, and whether it is a failure.
    held: Option<Vec<(String, bool)>>,
}

impl<'a> Progress<'a> {
    pub fn new(flow: &'a Flow, repeat: u32, is_parallel: bool, printer: Printer) -> Self {
        let held = is_parallel.then(Vec::new);
        let mut progress = Self { flow, repeat, printer, runs: 0, told: HashSet::new(), held };
        progress.say(&format!("{} ({})", flow.name, flow.source.path.display()));
        progress
    }

    fn say(&mut self, text: &str) {
        self.tell(text.to_owned(), false);
    }

    fn tell(&mut self, text: String, is_failure: bool) {
        match &mut self.held {
            _ if self.printer.is_json() => {}
            Some(held) => held.push((text, is_failure)),
            None if is_failure => self.printer.note(&text),
            None => drop(self.printer.report(Value::Null, &text)),
        }
    }

    pub fn step(&mut self, step: &FlowStep, outcome: &Outcome) {
        if self.repeat == 1 && (step.action != Action::End || outcome.failure.is_some()) {
            let word = if outcome.failure.is_some() {
                "fail"
            } else if outcome.is_skipped {
                "skip"
            } else {
                "ok"
            };
            let (line, time) = (step.place.line, outcome.time.as_millis());
            self.say(&format!("  {word:4} {time:>6} ms {line:>4}  {}", step.title));
        }
    }

    pub fn run(&mut self, run: &Run) {
        self.runs += 1;
        let failed = run.failures().next().map(|(index, it)| (&self.flow.steps[index], it));
        let (number, time) = (self.runs, run.time().as_secs_f64());
        match failed {
            _ if self.repeat == 1 => {}
            None => self.say(&format!("  ok   run {number} in {time:.1} s")),
            Some((step, failure)) => {
                self.say(&format!(
                    "  fail run {number} at line {}: {}",
                    step.place.line, failure.code
                ));
            }
        }
        for (index, failure) in run.failures() {
            if self.told.insert((index, failure.code)) {
                self.tell(failure_text(&self.flow.steps[index], failure), true);
            }
        }
    }

    pub fn finish(mut self, runs: &[Run]) {
        static OUTPUT: Mutex<()> = Mutex::new(());
        if self.repeat > 1 {
            self.tabulate(runs);
        }
        let _turn = OUTPUT.lock();
        for (text, is_failure) in self.held.take().unwrap_or_default() {
            self.tell(text, is_failure);
        }
    }

    fn tabulate(&mut self, runs: &[Run]) {
        self.say("\n             passed   min ms   median      max  line  step");
        for (index, step) in self.flow.steps.iter().enumerate() {
            let tally = StepStats::of(index, runs);
            let [min, median, max] =
                tally.spread().map(|ms| ms.map_or("-".into(), |ms| ms.to_string()));
            let percent = (tally.times.len() * 100).checked_div(tally.ran);
            let percent = percent.map_or(String::new(), |percent| format!("{percent}%"));
            let share = format!("{}/{}", tally.times.len(), tally.ran);
            let (word, line, title) = (tally.word(), step.place.line, &step.title);
            self.say(&format!(
                "{word:5} {share:>8} {percent:>4} {min:>8} {median:>8} {max:>8} {line:>5}  {title}"
            ));
        }
    }
}

pub fn conclusion(played: &[(Flow, Vec<Run>)], printer: Printer) -> Status {
    let runs = || played.iter().flat_map(|(_, runs)| runs);
    let failed = runs().filter(|run| run.failure().is_some()).count();
    if printer.is_json() {
        let flows = played.iter().map(|(flow, runs)| describe(flow, runs)).collect();
        return printer.answer(&verdict(failed == 0, flows), Layout::Summary);
    }
    let (all, time) = (runs().count(), runs().map(Run::time).sum::<Duration>().as_secs_f64());
    let text = format!("{} of {} passed in {time:.1} s", all - failed, count(all, "run"));
    match printer.report(Value::Null, &text) {
        Status::Success if failed == 0 => Status::Success,
        _ => Status::Failure,
    }
}

fn describe(flow: &Flow, runs: &[Run]) -> Value {
    let step = |(index, step): (usize, &FlowStep)| {
        let tally = StepStats::of(index, runs);
        let [min, median, max] = tally.spread();
        let failures = runs.iter().filter_map(|run| run.outcomes.get(index)?.failure.as_ref());
        json!({
            "line": step.place.line, "step": step.title, "ran": tally.ran, "passed": tally.times.len(),
            "min_ms": min, "median_ms": median, "max_ms": max, "failures": failures.collect::<Vec<_>>(),
        })
    };
    json!({
        "file": flow.source.path.to_string_lossy(),
        "name": flow.name,
        "runs": runs.len(),
        "passed": runs.iter().filter(|run| run.failure().is_none()).count(),
        "steps": flow.steps.iter().enumerate().map(step).collect::<Value>(),
    })
}
