//! The walk through the app, in one session or several.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::time::Instant;

use super::chooser::Chooser;
use super::coverage::Coverage;
use super::driver::{Driver, Effect};
use super::fault::BugKind;
use super::finding::Finding;
use super::report::Progress;
use super::run::Run;
use super::screen::{Action, Step};
use super::subject::Subject;
use crate::{Error, Result};

/// The most bugs that are told apart.
const MAX_FINDINGS: usize = 50;
/// How many launches in a row may fail after one has worked.
const MAX_FAILED_LAUNCHES: usize = 3;

/// When a walk ends: at whichever of the two comes first.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub steps: Option<usize>,
    pub time: Option<Duration>,
}

/// A walk and all that it has found. It stays whole if it is cancelled.
pub(super) struct Walk {
    pub chooser: Chooser,
    pub coverage: Coverage,
    pub findings: Vec<Finding>,
    /// The actions so far, and the launches after each session's first.
    pub steps: usize,
    pub launches: usize,
    failed_launches: usize,
}

/// One of the sessions that walk side by side.
#[derive(Default)]
struct Walker {
    driver: Option<Driver>,
    run: Run,
}

/// What has come of a walker's turn.
enum Turn {
    Acted(Step, Effect),
    /// The last steps of a run have had a late effect.
    Waited(Effect),
    Launched(Effect),
    NotLaunched(Error),
}

impl Walker {
    /// Gives the run's last steps the time to fail, before the app is ended.
    async fn wait(&mut self) -> Result<Option<Turn>> {
        let Some(driver) = &mut self.driver else { return Ok(None) };
        let faults = driver.late_faults().await?;
        Ok((!faults.is_empty()).then_some(Turn::Waited(Effect { faults, failure: None })))
    }

    /// Takes an action, or with none launches the app again.
    async fn take(&mut self, action: Option<Arc<Action>>, subject: &Arc<Subject>) -> Result<Turn> {
        if let Some((driver, action)) = self.driver.as_mut().zip(action) {
            return driver.perform(action).await.map(|(step, effect)| Turn::Acted(step, effect));
        }
        if let Some(turn) = self.wait().await? {
            return Ok(turn);
        }
        if let Some(old) = self.driver.take() {
            old.end().await;
        }
        Ok(Driver::launch(subject.clone()).await.map_or_else(
            Turn::NotLaunched,
            |(driver, effect)| {
                self.driver = Some(driver);
                Turn::Launched(effect)
            },
        ))
    }
}

impl Walk {
    pub(super) fn new(chooser: Chooser) -> Self {
        let (coverage, findings, steps, launches, failed_launches) = Default::default();
        Self { chooser, coverage, findings, steps, launches, failed_launches }
    }

    /// Walks until the budget is spent. The sessions move in rounds, and are heard in their order, so
    /// that the walk does not depend on which is faster.
    pub(super) async fn run(
        &mut self,
        subject: &Arc<Subject>,
        budget: Budget,
        jobs: usize,
        tell: &(dyn Fn(&Progress) + Send + Sync),
    ) -> Result<()> {
        let mut walkers: Vec<_> = (0..jobs).map(|_| Walker::default()).collect();
        let began = Instant::now();
        for round in 0.. {
            let left = budget.steps.map_or(jobs, |steps| steps.saturating_sub(self.steps));
            if left == 0 || budget.time.is_some_and(|time| round > 0 && began.elapsed() >= time) {
                break;
            }
            let mut turns = Vec::new();
            for walker in walkers.iter_mut().take(left) {
                let action = self.chooser.choose(&mut walker.run);
                turns.push(walker.take(action, subject));
            }
            for (turn, walker) in try_join_all(turns).await?.into_iter().zip(&mut walkers) {
                self.steps += usize::from(round > 0);
                let doing = self.note(turn, walker).await?;
                tell(&self.progress(doing));
            }
        }
        let last_turns = try_join_all(walkers.iter_mut().map(Walker::wait)).await?;
        for (turn, mut walker) in last_turns.into_iter().zip(walkers) {
            if let Some(turn) = turn {
                self.note(turn, &mut walker).await?;
            }
            if let Some(driver) = walker.driver {
                driver.end().await;
            }
        }
        Ok(())
    }

    pub(super) fn progress(&self, doing: String) -> Progress {
        let (used, controls) = self.coverage.counts();
        Progress { steps: self.steps, used, controls, bugs: self.findings.len(), doing }
    }

    /// Learns from a turn, and gives its title.
    async fn note(&mut self, turn: Turn, Walker { driver, run }: &mut Walker) -> Result<String> {
        let (effect, title, driver) = match (turn, driver) {
            (Turn::Acted(step, effect), Some(driver)) => {
                self.coverage
                    .note_use(&step, effect.failure.as_ref().filter(|_| effect.faults.is_empty()));
                let is_new =
                    |fault| self.findings.iter().all(|it| !it.explains(fault, &effect.faults));
                let is_setback = effect.failure.is_some()
                    || step.after.actions.is_empty()
                    || effect.faults.iter().any(is_new);
                self.chooser.learn(run, step, is_setback);
                let title = driver.spellings.last().map(|it| it.title.clone()).unwrap_or_default();
                (effect, title, driver)
            }
            (Turn::Waited(effect), Some(driver)) => {
                // Its app is launched again next, with no further wait.
                (*run, driver.screen) = Default::default();
                (effect, "wait".to_owned(), driver)
            }
            (Turn::Launched(effect), Some(driver)) => {
                (self.launches, self.failed_launches) = (self.launches + 1, 0);
                *run = self.chooser.begin(driver.screen.clone());
                (effect, "launch".to_owned(), driver)
            }
            (Turn::NotLaunched(error), _)
                if self.launches == 0 || self.failed_launches == MAX_FAILED_LAUNCHES =>
            {
                return Err(error);
            }
            _ => {
                (*run, self.failed_launches) = (Run::default(), self.failed_launches + 1);
                return Ok("a launch has failed".to_owned());
            }
        };
        let old = self.findings.len();
        for fault in &effect.faults {
            let is_echo = |it: &&mut Finding| {
                (it.fault.kind, fault.kind) == (BugKind::Critical, BugKind::Critical)
            };
            if let Some(known) = self.findings.iter_mut().find(|it| it.fault.is_same(fault)) {
                known.see_again(driver);
            } else if self.findings.iter().any(|it| it.explains(fault, &effect.faults)) {
                continue;
            } else if let Some(first) = self.findings.iter_mut().skip(old).find(is_echo) {
                first.echoes.push(fault.clone());
            } else if self.findings.len() < MAX_FINDINGS {
                self.findings.push(Finding::new(fault.clone(), driver, self.steps));
            }
        }
        self.coverage.note_screen(driver).await;
        if self.steps == 0 && self.findings.is_empty() && driver.survey.controls.is_empty() {
            return Err(driver.why_empty());
        }
        Ok(title)
    }
}
