//! One launch of the app: looking at it, acting on it, and noticing its faults.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::controls::{Aim, Survey, inner_dialog, survey};
use super::copies::Copies;
use super::fault::{Fault, without_numbers};
use super::screen::{Action, Key, Screen, Step, Verb, key};
use super::subject::{Hook, Subject};
use crate::a11y::Quoted;
use crate::element::{TreeWatcher, UiState};
use crate::logs::is_worth_reporting;
use crate::op::{DEFAULT_TIMEOUT, Invocation};
use crate::record::Command;
use crate::runtime::compute;
use crate::session::AppRun;
use crate::text::shorten;
use crate::{
    Delivered, EndedBy, Error, ErrorCode, Exit, LintReport, Observe, Point, Result, Selector,
    Session, Tool, WindowId,
};

/// How long an action waits for its control, which was there a moment ago.
const ACTION_TIMEOUT: Duration = Duration::from_secs(3);
/// How long an invariant gets to hold again after a step.
const INVARIANT_TIMEOUT: Duration = Duration::from_secs(1);
/// How long an app may not answer before it counts as hung. A test gives it as long.
const HANG_TIMEOUT: Duration = DEFAULT_TIMEOUT;
/// How long after its step a fault is waited for that comes from a timer or another thread.
pub(super) const LATENESS: Duration = Duration::from_millis(1500);
/// How long a tree may take to read while the app keeps answering.
const LARGE_TREE_TIMEOUT: Duration = Duration::from_secs(60);
/// How many of the lines that the last step has logged go with a crash.
const CRASH_LINES: usize = 20;
/// The selector that has the watcher read the pixels, and find the fields beside the text there.
const ANY_LABEL: &str = "[label=/./]";

/// A step as a report and a test spell it.
#[derive(Clone)]
pub(super) struct Spelling {
    pub title: String,
    pub command: Option<Command>,
    /// Whether it has failed, though no fault came with it.
    pub has_failed: bool,
}

/// What has come of a launch or an action.
#[derive(Default)]
pub(super) struct Effect {
    pub faults: Vec<Fault>,
    /// Why the action has failed, if it has.
    pub failure: Option<Error>,
}

/// A running app. Dropping it kills the app and removes its copies.
pub(super) struct Driver {
    pub session: Session,
    copies: Option<Copies>,
    subject: Arc<Subject>,
    /// The steps whose input has been sent.
    pub steps: Vec<Step>,
    pub spellings: Vec<Spelling>,
    pub screen: Arc<Screen>,
    /// The controls of `screen`.
    pub survey: Survey,
    /// The title of the window of `screen`.
    pub title: String,
    ui: Option<UiState>,
    /// Why the last look at the app has failed, if it has.
    blindness: Option<Error>,
    /// The key and the first title of each window.
    windows: HashMap<WindowId, (Key, String)>,
    reads_pixels: bool,
    /// If set, the tree is not read after an action, and faults are waited for this much longer.
    pub blind_wait: Option<Duration>,
    log_cursor: u64,
}

impl Driver {
    /// Launches the app, takes the caller's first steps, and looks at it.
    pub(super) async fn launch(subject: Arc<Subject>) -> Result<(Self, Effect)> {
        let (session, copies) = subject.start().await?;
        if let Some(set_up) = &subject.set_up {
            call_hook(set_up, &session).await?;
        }
        session.set_default_timeout(INVARIANT_TIMEOUT)?;
        let (steps, spellings, screen, survey, title, ui, blindness, windows) = Default::default();
        let (reads_pixels, log_cursor) = (false, 0);
        let mut driver = Self {
            session,
            copies,
            subject,
            steps,
            spellings,
            screen,
            survey,
            title,
            ui,
            blindness,
            windows,
            reads_pixels,
            blind_wait: None,
            log_cursor,
        };
        let faults = driver.observe(None).await?;
        Ok((driver, Effect { faults, failure: None }))
    }

    /// Ends the app, off the threads that serve calls.
    pub(super) async fn end(self) {
        let _ = compute(move || {
            drop(self);
            Ok(())
        })
        .await;
    }

    /// The error for an app in which no control was found.
    pub(super) fn why_empty(&self) -> Error {
        let hints = self.ui.iter().flat_map(|ui| ui.hints.clone());
        let error = || Error::not_found("the app shows no control, and no text that can be read");
        self.blindness.clone().unwrap_or_else(error).with_app_text(hints)
    }

    /// Whether the app's own code runs when its tree is read.
    pub(super) fn asks_app_for_tree(&self) -> bool {
        let is_page = |run: Arc<AppRun>| run.web.as_ref().is_some_and(|web| web.is_the_app());
        !self.reads_pixels && !self.session.inner().app_run().is_ok_and(is_page)
    }

    /// Lints the active window, if it has a tree.
    pub(super) async fn lint(&self) -> Option<LintReport> {
        if self.reads_pixels {
            None
        } else {
            self.session.lint().timeout(DEFAULT_TIMEOUT).await.ok()
        }
    }

    /// Takes an action of the current screen.
    pub(super) async fn perform(&mut self, action: Arc<Action>) -> Result<(Step, Effect)> {
        let (failure, mut spelling) = match self.call_for(&action).await {
            Ok((call, title)) => {
                let failure = call.execute(self.session.inner()).await.err();
                let was_sent =
                    failure.as_ref().is_none_or(|it| it.delivered() != Some(Delivered::None));
                (
                    failure,
                    was_sent.then(|| Spelling {
                        title,
                        command: call.command(),
                        has_failed: false,
                    }),
                )
            }
            Err(error) => (Some(error), None),
        };
        let before = self.screen.clone();
        // The fault of an action that sent nothing is a late effect of the one before it.
        let last = self
            .steps
            .last()
            .filter(|_| spelling.is_none())
            .map_or(&action, |it| &it.action)
            .clone();
        let faults = self.observe(Some(&last)).await?;
        let step = Step { action, before, after: self.screen.clone() };
        // A test would end at a step that fails, so that counts only if it has led somewhere.
        if failure.is_some() && faults.is_empty() {
            spelling.take_if(|_| step.before.actions.keys().eq(step.after.actions.keys()));
            spelling.iter_mut().for_each(|it| it.has_failed = true);
        }
        self.steps.extend(spelling.is_some().then(|| step.clone()));
        self.spellings.extend(spelling);
        Ok((step, Effect { faults, failure }))
    }

    /// Leaves an app that still runs alone for [`LATENESS`], and gives its new faults.
    pub(super) async fn late_faults(&mut self) -> Result<Vec<Fault>> {
        if self.screen.actions.is_empty() {
            return Ok(Vec::new());
        }
        sleep(LATENESS).await;
        let last = self.steps.last().map(|step| step.action.clone());
        self.observe(last.as_deref()).await
    }

    /// The call that takes an action, and its title.
    async fn call_for(&self, action: &Action) -> Result<(Invocation, String)> {
        let target = match self.survey.controls.get(&action.control).map(|it| &it.aim) {
            Some(Aim::Element(id)) => {
                let selector = self.ui.as_ref().and_then(|ui| ui.lasting_selector(*id));
                Some(
                    selector
                        .ok_or_else(|| Error::not_found("no selector picks only this control"))?,
                )
            }
            Some(Aim::Drawn(selector, near)) => Some(self.single_out(selector, *near).await?),
            Some(Aim::Window) | None => None,
        };
        let (tool, mut arguments, name, value) = match &action.verb {
            Verb::Click => ("click_element", json!({}), "click", None),
            Verb::DoubleClick => ("click_element", json!({ "count": 2 }), "double-click", None),
            Verb::RightClick => {
                ("click_element", json!({ "button": "right" }), "right-click", None)
            }
            Verb::Act(op) => ("act", json!({ "op": op }), *op, None),
            Verb::Fill(text) => ("set_value", json!({ "text": text }), "fill", Some(&**text)),
            Verb::Select(name) => {
                ("act", json!({ "op": "select", "value": name }), "select", Some(&**name))
            }
            Verb::Menu(path) => {
                ("act", json!({ "op": "menu", "value": path }), "menu", Some(&**path))
            }
            Verb::Key(chord) => ("key", json!({ "chord": chord }), "key", Some(*chord)),
            Verb::CloseWindow => ("window", json!({ "op": "close" }), "close the window", None),
        };
        let target = target.as_ref().map(Selector::to_string);
        target.iter().for_each(|target| arguments["target"] = target.as_str().into());
        let mut call = Tool::named(tool)?.parse(arguments, Observe::None)?;
        call.options.timeout = Some(ACTION_TIMEOUT);
        let value = value.map(|value| Quoted(&shorten(value, 60)).to_string());
        let words: Vec<_> = [Some(name.to_owned()), target, value].into_iter().flatten().collect();
        Ok((call, words.join(" ")))
    }

    /// `selector`, narrowed to its match nearest to a point if the pixels show several.
    async fn single_out(&self, selector: &Selector, near: Point) -> Result<Selector> {
        let run = self.session.inner().app_run()?;
        let mut watcher = TreeWatcher::new(&run, Instant::now() + DEFAULT_TIMEOUT)?;
        watcher.prepare_for(selector);
        let ui = watcher.ui_state().await?;
        let matches = ui.items(&ui.find(selector)?);
        let nearest = (0..).zip(&matches).min_by_key(|(_, item)| {
            let middle = item.node().bounds.unwrap_or_default().center();
            (middle.y.abs_diff(near.y), middle.x.abs_diff(near.x))
        });
        Ok(match nearest {
            Some((index, _)) if matches.len() > 1 => selector.clone().nth(index),
            _ => selector.clone(),
        })
    }

    /// Waits for the app to react, looks at it, and gives its new faults. `last` has led here.
    async fn observe(&mut self, last: Option<&Action>) -> Result<Vec<Fault>> {
        // A menu's command is the same one in each of the app's windows.
        let control = last.map_or(0, |action| match &action.verb {
            Verb::Menu(path) => key(path),
            _ => action.control,
        });
        let run = self.session.inner().app_run()?;
        let answers = async || timeout(HANG_TIMEOUT, run.round_trip()).await.is_ok();
        let mut responds = answers().await;
        self.ui = None;
        if let Some(wait) = self.blind_wait.filter(|_| responds) {
            let _ = timeout(HANG_TIMEOUT, run.wait_for_reaction(false)).await;
            sleep(wait).await;
            responds = answers().await;
        } else if responds {
            let _ = timeout(HANG_TIMEOUT, run.wait_for_reaction(!self.reads_pixels)).await;
            self.blindness = self.look(&run).await.err();
            responds = self.blindness.is_none() || answers().await;
        }
        let cursor = self.log_cursor;
        let mut faults = self.logged_faults(&run).await;
        match run.exit().await? {
            // This is how a dialog that is a program of its own answers no.
            Some(Exit::Code(1)) if faults.is_empty() && last.is_some_and(|it| it.is_dismissal) => {
                self.ui = None
            }
            Some(exit) if run.is_failure(exit, EndedBy::Exited) => {
                let exception = faults.pop_if(|it| it.kind == super::BugKind::Exception);
                let (log, _) = run.logs.last(cursor, CRASH_LINES, is_worth_reporting);
                let log = log.iter().map(|line| self.as_original(&line.brief())).collect();
                faults.push(Fault::crash(exit, exception, control, log));
            }
            Some(_) => self.ui = None,
            None if responds => faults.extend(self.broken_invariants().await),
            None => faults.push(Fault::hang(control)),
        }
        if self.ui.is_none() || faults.iter().any(Fault::ends_run) {
            self.survey = Survey::default();
        }
        self.screen = Arc::new(std::mem::take(&mut self.survey.screen));
        Ok(faults)
    }

    /// Finds the controls in the tree, or in the pixels of a window that has none there.
    async fn look(&mut self, run: &AppRun) -> Result<()> {
        if !self.reads_pixels {
            match self.read(run).await {
                Err(error) if error.code() == ErrorCode::NoAccessibility => {}
                Ok(()) if self.survey.controls.is_empty() => {}
                result => return result,
            }
        }
        self.reads_pixels = true;
        self.read(run).await?;
        self.reads_pixels = self.ui.iter().flat_map(UiState::windows).any(|it| it.id().is_spot());
        Ok(())
    }

    async fn read(&mut self, run: &AppRun) -> Result<()> {
        let mut watcher = TreeWatcher::new(run, Instant::now() + DEFAULT_TIMEOUT)?;
        let avoid = self.subject.avoid.iter();
        avoid.filter(|it| !it.css().is_empty()).for_each(|it| watcher.prepare_for(it));
        if self.reads_pixels {
            watcher.prepare_for(&ANY_LABEL.parse()?);
            watcher.check_pixels();
        }
        let until = Instant::now() + LARGE_TREE_TIMEOUT;
        let ui = loop {
            match watcher.ui_state().await {
                Err(_) if watcher.was_cut_short && Instant::now() < until => {}
                ui => break ui?,
            }
        };
        // A title may change with the window's content, and that of the first while it starts.
        let (title, is_first) =
            (self.as_original(&ui.windows.active.title), self.windows.is_empty());
        let first_seen = (if is_first { 0 } else { key(without_numbers(&title)) }, title);
        let mut window = self.windows.entry(ui.windows.active.id).or_insert(first_seen).clone();
        if let Some(dialog) = inner_dialog(&ui).filter(|it| !it.name().is_empty()) {
            window = (key((window.0, without_numbers(dialog.name()))), dialog.name().to_owned());
        }
        (self.survey, self.title) = (survey(&ui, window.0, &self.subject.avoid), window.1);
        self.ui = Some(ui);
        Ok(())
    }

    /// The critical messages, and then the exceptions, that have been logged since the last call.
    async fn logged_faults(&mut self, run: &AppRun) -> Vec<Fault> {
        const MAX_LINES: usize = 100;
        run.traceback(self.log_cursor).await;
        let end = run.logs.range().end;
        let (lines, _) =
            run.logs.first(self.log_cursor, MAX_LINES, |_, it| it.contains("CRITICAL"));
        self.log_cursor = lines.last().map_or(end, |last| end.max(last.index + 1));
        let critical =
            Fault::criticals(lines.iter().map(|it| (it.stream, self.as_original(&it.text))));
        let reports = run.logs.uncaught(|uncaught| uncaught.take()).into_iter();
        let reports =
            reports.map(|lines| lines.iter().map(|line| self.as_original(line)).collect());
        critical.chain(reports.map(Fault::exception)).collect()
    }

    async fn broken_invariants(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (index, invariant) in self.subject.invariants.iter().enumerate() {
            if let Err(error) = call_hook(invariant, &self.session).await
                && (error.is_failed_expectation() || error.code() == ErrorCode::Timeout)
                && error.code() != ErrorCode::AppExited
            {
                let report = error.to_string();
                let mut lines =
                    report.lines().filter(|it| !it.starts_with("  at ")).map(String::from);
                faults.push(Fault::invariant(
                    index,
                    &lines.next().unwrap_or_default(),
                    lines.collect(),
                ));
            }
        }
        faults
    }

    fn as_original(&self, text: &str) -> String {
        self.copies.as_ref().map_or(text.to_owned(), |copies| copies.as_original(text))
    }
}

/// Calls a function of the caller's, which blocks.
pub(super) async fn call_hook(hook: &Hook, session: &Session) -> Result<()> {
    let (hook, session) = (hook.clone(), session.clone());
    compute(move || hook(&session)).await
}
