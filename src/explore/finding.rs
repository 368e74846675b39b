//! A fault with the steps that lead to it: replaying those, and writing them as a test.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::driver::{Driver, Effect, LATENESS, Spelling};
use super::fault::{BugKind, Fault};
use super::map::Map;
use super::screen::{Action, Verb};
use super::shrink::Shrinker;
use super::subject::{HookLines, Subject};
use crate::Result;
use crate::record::{Assertion, Command, Line, Predicate};
use crate::runtime::millis;

/// How long a test gives the app to show what its last step has led to, before it reads the tree.
const REACTION_TIME: Duration = Duration::from_millis(500);

/// A fault, and the shortest steps that are known to lead to it.
pub(super) struct Finding {
    pub fault: Fault,
    /// The new critical messages that came after its own in the same step. One mistake often
    /// fails a run of assertions.
    pub echoes: Vec<Fault>,
    pub shrinker: Shrinker,
    /// How the shrinker's best steps are spelt.
    pub spellings: Vec<Spelling>,
    /// The step of the walk at which it was first seen.
    pub found_at: usize,
    pub sightings: usize,
    /// Whether it shows only some time after its last step.
    pub is_late: bool,
    pub tree_read: TreeRead,
}

/// Whether a fault shows only once the tree is read after its last step, which a test does not do
/// by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TreeRead {
    Untried,
    Needed,
    NotNeeded,
}

pub(super) const NEEDS_TREE_READ: &str =
    "It shows only when the accessibility tree is read, as a screen reader does.";

impl Finding {
    pub(super) fn new(fault: Fault, driver: &Driver, found_at: usize) -> Self {
        let (shrinker, spellings) = (Shrinker::new(driver.steps.clone()), driver.spellings.clone());
        let may_need_read = driver.asks_app_for_tree() && fault.kind != BugKind::Invariant;
        Self {
            tree_read: if may_need_read { TreeRead::Untried } else { TreeRead::NotNeeded },
            fault,
            echoes: Vec::new(),
            shrinker,
            spellings,
            found_at,
            sightings: 1,
            is_late: false,
        }
    }

    /// Whether `fault`, which is one of a step's `faults`, is this finding or an echo of it.
    pub(super) fn explains(&self, fault: &Fault, faults: &[Fault]) -> bool {
        let has = |all: &[Fault], one| all.iter().any(|it| it.is_same(one));
        self.fault.is_same(fault) || (has(&self.echoes, fault) && has(faults, &self.fault))
    }

    /// Whether both have shrunk to the same cause and steps. Return in a field counts as the click
    /// on the default button that it stands for.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (self.titles(), other.titles());
        let is_same_way =
            own.split_last().zip(others.split_last()).is_some_and(|(a, b)| a.1 == b.1);
        self.fault.cause == other.fault.cause
            && (own == others || (is_same_way && (self.ends_in_return() || other.ends_in_return())))
    }

    pub(super) fn ends_in_return(&self) -> bool {
        self.shrinker.best.last().is_some_and(|step| step.action.verb == Verb::Key("Return"))
    }

    pub(super) fn see_again(&mut self, driver: &Driver) {
        self.sightings += 1;
        if driver.steps.len() < self.spellings.len() {
            (self.shrinker.best, self.spellings) = (driver.steps.clone(), driver.spellings.clone());
        }
    }

    pub(super) fn titles(&self) -> Vec<String> {
        self.spellings.iter().map(|step| step.title.clone()).collect()
    }

    /// Replays ever fewer steps, each time on a fresh launch. With `only_proves`, it returns once one
    /// replay has led to the fault.
    pub(super) async fn shrink(
        &mut self,
        subject: &Arc<Subject>,
        map: &Map,
        only_proves: bool,
        tell: &(dyn Fn(&Self) + Send + Sync),
    ) -> Result<()> {
        while !(only_proves && self.shrinker.is_proved)
            && let Some(actions) = self.shrinker.propose(map)
        {
            tell(self);
            let was_proved = self.shrinker.is_proved;
            // With nothing left out, only its timing can keep it away.
            let waits = self.is_late || (!was_proved && actions.len() == self.spellings.len());
            if self.replay(subject, &actions, waits).await? && !was_proved {
                self.drop_idle_steps(subject).await?;
            }
        }
        if !only_proves && self.shrinker.is_proved && self.tree_read == TreeRead::Untried {
            self.tree_read = self.replay_unread(subject).await?;
        }
        Ok(())
    }

    /// Replays the best steps, and does not read the tree after the last of them.
    async fn replay_unread(&self, subject: &Arc<Subject>) -> Result<TreeRead> {
        let Some((last, earlier)) = self.shrinker.best.split_last() else {
            return Ok(TreeRead::Untried);
        };
        let (mut driver, _) = Driver::launch(subject.clone()).await?;
        for step in earlier {
            if let Some(action) = driver.screen.find(&step.action) {
                driver.perform(action).await?;
            }
        }
        driver.blind_wait = Some(if self.is_late { LATENESS } else { Duration::ZERO });
        let faults = match driver.screen.find(&last.action) {
            Some(action) => Some(driver.perform(action).await?.1.faults),
            None => None,
        };
        driver.end().await;
        Ok(match faults.map(|faults| faults.iter().any(|it| it.cause == self.fault.cause)) {
            Some(true) => TreeRead::NotNeeded,
            Some(false) => TreeRead::Needed,
            None => TreeRead::Untried,
        })
    }

    /// Removes the last steps for as long as they only give an earlier one the time to fail.
    async fn drop_idle_steps(&mut self, subject: &Arc<Subject>) -> Result<()> {
        while let Some((_, earlier)) = self.shrinker.best.split_last() {
            let actions = Vec::from_iter(earlier.iter().map(|step| step.action.clone()));
            if !self.replay(subject, &actions, true).await? {
                break;
            }
            self.is_late = true;
        }
        Ok(())
    }

    /// Takes those of the actions that are on offer on a fresh launch, and with `waits` waits after
    /// them. If that leads to the fault, the steps so far become the best ones.
    async fn replay(
        &mut self,
        subject: &Arc<Subject>,
        actions: &[Arc<Action>],
        waits: bool,
    ) -> Result<bool> {
        let (mut driver, Effect { mut faults, .. }) = Driver::launch(subject.clone()).await?;
        // A crash that comes late is blamed on whichever control was used last.
        let is_it = |it: &Fault| it.is_same(&self.fault) || (waits && it.cause == self.fault.cause);
        let mut is_patient = waits;
        for wanted in actions {
            // A window may be slower than it was. If waiting brings nothing, the way is lost.
            if is_patient && driver.screen.find(wanted).is_none() && !faults.iter().any(is_it) {
                faults = driver.late_faults().await?;
                is_patient = driver.screen.find(wanted).is_some();
            }
            if let Some(action) = driver.screen.find(wanted).filter(|_| !faults.iter().any(is_it)) {
                faults = driver.perform(action).await?.1.faults;
            }
        }
        let is_late = waits && !faults.iter().any(is_it);
        if is_late {
            faults = driver.late_faults().await?;
        }
        let fault = faults.into_iter().find(is_it);
        let has_repeated = fault.is_some();
        if let Some(fault) = fault {
            (self.fault, self.spellings) = (fault, driver.spellings.clone());
            self.is_late |= is_late;
            self.shrinker.accept(driver.steps.clone());
        }
        driver.end().await;
        Ok(has_repeated)
    }

    /// The lines of a test that fails for as long as the fault is there.
    pub(super) fn test(&self, hooks: &HookLines) -> Vec<Line> {
        let note = |text: &str| vec![Line::Note(text.to_owned())];
        let never = |predicate: Predicate| {
            vec![Line::Assertion(Assertion { is_negated: true, ..predicate.into() })]
        };
        let heading = note(match self.shrinker.is_proved {
            true => "Written by glass explore. It fails until the bug is fixed.",
            false => {
                "Written by glass explore. No replay has shown the bug again, so this may pass."
            }
        });
        let steps = self.spellings.iter().flat_map(|step| {
            let warning = note("glass gave an error for this step, so it may end the test early.");
            let warning = warning.into_iter().filter(|_| step.has_failed);
            warning.chain(step.command.clone().map(Line::Command))
        });
        let invariant = self.fault.invariant.and_then(|index| hooks.invariants.get(index));
        let may_quit = self.shrinker.best.last().is_some_and(|step| step.action.is_dismissal);
        let check = match (self.fault.kind, invariant) {
            (_, Some(lines)) if lines.is_empty() => {
                note("Check the invariant here; it is no expectation of glass.")
            }
            (_, Some(lines)) => lines.clone(),
            (BugKind::Critical, _) => never(Predicate::LogMatches(self.fault.pattern())),
            // The end of every test fails on these two.
            (BugKind::Crash | BugKind::Exception, _) if may_quit => Vec::new(),
            _ => never(Predicate::Exit),
        };
        let reads = self.tree_read != TreeRead::NotNeeded && !may_quit;
        let wait = match self.is_late {
            true => {
                [note("The bug shows a moment after the last step."), wait(2 * LATENESS)].concat()
            }
            false if reads => wait(REACTION_TIME),
            false => Vec::new(),
        };
        let read = if reads { self.read_tree() } else { Vec::new() };
        [heading, hooks.set_up.clone(), steps.collect(), wait, read, check].concat()
    }

    /// The lines that have the tree read, by expecting any element at all.
    fn read_tree(&self) -> Vec<Line> {
        let note = match self.tree_read {
            TreeRead::Needed => NEEDS_TREE_READ,
            _ => "It may show only when the accessibility tree is read.",
        };
        let any = Assertion { target: "[nth=0]".parse().ok(), ..Predicate::Visible.into() };
        vec![Line::Note(note.to_owned()), Line::Assertion(any)]
    }
}

/// The line that keeps a test going for `time`. It watches one pixel, which holds still in an app
/// that animates too.
fn wait(time: Duration) -> Vec<Line> {
    let corner = json!({ "x": 0, "y": 0, "width": 1, "height": 1 });
    let data = [("quiet_ms", json!(millis(time))), ("region", corner)];
    let data = data.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    vec![Line::Command(Command::with_data("wait_stable", data))]
}
