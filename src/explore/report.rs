//! What an exploration gives its caller.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::BugKind;
use crate::a11y::Quoted;
use crate::{Finding, Reply};

/// How many lines of a bug's details, and of each list of a window, the text shows.
const MAX_SHOWN: usize = 8;

/// What [`Launch::explore`](crate::Launch::explore) found. `Display` prints a summary.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exploration {
    /// The seed that gives this walk again.
    pub seed: u64,
    /// How many steps the walk took.
    pub steps: usize,
    /// The bugs, in the order in which they were found.
    pub bugs: Vec<Bug>,
    /// The windows that it reached.
    pub windows: Vec<ExploredWindow>,
    /// What else to know, such as that it was ended early.
    pub notes: Vec<String>,
}

/// One bug, and the way to it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bug {
    /// What kind of fault it is.
    pub kind: BugKind,
    /// The fault in one line, which may come from the app.
    pub message: String,
    /// The traceback, or the end of the log.
    pub details: Vec<String>,
    /// The steps that lead to it from a fresh launch, after the caller's own.
    pub steps: Vec<String>,
    /// Whether a replay has led to it again. `None` if there was no time for one.
    pub repeats: Option<bool>,
    /// Whether it was shrunk to the end, so that none of its steps can be left out.
    pub is_minimal: bool,
    /// The step of the walk at which it was first seen.
    pub found_at: usize,
    /// How often the walk ran into it.
    pub sightings: usize,
    /// The source of a test that fails until it is fixed.
    pub test: String,
    /// The file that holds the test, if one was asked for.
    pub path: Option<PathBuf>,
}

/// A window or dialog that an exploration has reached.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExploredWindow {
    /// Its first title.
    pub title: String,
    /// The controls that were used.
    pub used: Vec<String>,
    /// The controls that were seen and never used.
    pub unused: Vec<Unused>,
    /// What the lint found in it. These are not bugs.
    pub lint: Vec<Finding>,
}

/// A control that an exploration has seen and never used.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unused {
    /// Its role and name.
    pub control: String,
    /// Why it was not used.
    pub reason: Reason,
    /// The message of the action's error, if it failed.
    pub error: Option<String>,
}

/// Why a control is [`Unused`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Each action on it failed.
    Failed,
    /// The walk did not get round to it.
    NotTried,
    /// It was disabled whenever it was seen.
    Disabled,
    /// The caller said to avoid it.
    Avoided,
}

/// How far an exploration has got. `Display` prints one line.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The steps of the walk so far.
    pub steps: usize,
    /// How many controls it has used.
    pub used: usize,
    /// How many controls it has seen.
    pub controls: usize,
    /// How many bugs it has found.
    pub bugs: usize,
    /// The last step, or the bug that is being shrunk.
    pub doing: String,
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { steps, used, controls, bugs, doing } = self;
        write!(f, "step {steps}, {used} of {controls} controls, {}: {doing}", count(*bugs, "bug"))
    }
}

impl fmt::Display for Bug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.repeats {
            None => "it was not replayed",
            Some(false) => "it did not repeat",
            Some(true) if self.is_minimal => "it repeats",
            Some(true) => "it repeats, and may take fewer",
        };
        write!(
            f,
            "{}: {}\n  after {}; {verdict}",
            self.kind,
            self.message,
            count(self.steps.len(), "step")
        )?;
        (1..).zip(&self.steps).try_for_each(|(number, step)| write!(f, "\n  {number}. {step}"))?;
        let details = &self.details[self.details.len().saturating_sub(MAX_SHOWN)..];
        details.iter().try_for_each(|line| write!(f, "\n  | {line}"))?;
        self.path.iter().try_for_each(|path| write!(f, "\n  test: {}", path.display()))
    }
}

/// A line that names the first few of `items`, unless there are none.
fn listing(heading: &str, items: Vec<String>) -> Option<String> {
    let (shown, rest) = items.split_at(items.len().min(MAX_SHOWN));
    let rest = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
    (!shown.is_empty()).then(|| format!("  {heading}: {}{rest}", shown.join(", ")))
}

impl ExploredWindow {
    fn lines(&self) -> impl Iterator<Item = String> {
        let (used, seen) = (self.used.len(), self.used.len() + self.unused.len());
        let heading = format!("{}: used {used} of {}", Quoted(&self.title), count(seen, "control"));
        let reasons = [
            (Reason::Failed, "failed"),
            (Reason::NotTried, "not tried"),
            (Reason::Disabled, "always disabled"),
            (Reason::Avoided, "avoided"),
        ];
        let unused = reasons.into_iter().filter_map(|(reason, heading)| {
            let alike = self.unused.iter().filter(|it| it.reason == reason);
            let name = |it: &Unused| match it.error.as_ref().filter(|_| reason == Reason::Failed) {
                Some(error) => format!("{} ({error})", it.control),
                None => it.control.clone(),
            };
            listing(heading, alike.map(name).collect())
        });
        [heading].into_iter().chain(unused)
    }

    fn lint_line(&self) -> Option<String> {
        let findings = self.lint.iter().map(|it| format!("{} {}", it.rule.as_str(), it.selector));
        listing(&Quoted(&self.title).to_string(), findings.collect())
    }
}

impl Exploration {
    /// How many controls were used, and how many seen.
    fn counts(&self) -> (usize, usize) {
        let used = self.windows.iter().map(|window| window.used.len()).sum();
        (used, used + self.windows.iter().map(|window| window.unused.len()).sum::<usize>())
    }

    /// The same as a bounded reply. A test that has no file follows the rest.
    pub(crate) fn reply(&self) -> Reply {
        let (used, controls) = self.counts();
        let reply = Reply::default().field("bugs", self.bugs.len()).field("steps", self.steps);
        let reply = reply.field("seed", self.seed).field("used", used).field("controls", controls);
        let tests = self
            .bugs
            .iter()
            .filter(|bug| bug.path.is_none())
            .map(|bug| format!("\n\n{}", bug.test));
        let text = [self.to_string()].into_iter().chain(tests).collect::<String>();
        reply.lines_that_fit(text.lines().map(String::from).collect(), "give a path for the tests")
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((used, controls), windows) = (self.counts(), count(self.windows.len(), "window"));
        let (bugs, steps) = (count(self.bugs.len(), "bug"), count(self.steps, "step"));
        write!(
            f,
            "{bugs} in {steps} with seed {}; used {used} of {controls} controls in {windows}",
            self.seed
        )?;
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))?;
        self.bugs.iter().try_for_each(|bug| write!(f, "\n\n{bug}"))?;
        let reached: Vec<_> = self.windows.iter().flat_map(ExploredWindow::lines).collect();
        let lint: Vec<_> = self.windows.iter().filter_map(ExploredWindow::lint_line).collect();
        for (heading, lines) in
            [("", reached), ("lint:\n", lint)].iter().filter(|it| !it.1.is_empty())
        {
            write!(f, "\n\n{heading}{}", lines.join("\n"))?;
        }
        Ok(())
    }
}
