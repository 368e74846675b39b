//! Chooses each step of a walk.
//!
//! An action is worth most if it has never been taken. Beyond that, a command is worth the
//! [conditions](super::conditions) under which it has not been run. The walk heads for the action
//! with the most worth per step, and there first brings about the conditions that add most.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::conditions::{Condition, Preparation, Tested, Trial};
use super::map::{Known, Map, Ways};
use super::run::Run;
use super::screen::{Action, Key, Screen, Step, key};

/// The most steps between two launches. It bounds what has to be replayed.
const MAX_RUN: usize = 60;
/// How many steps a launch is reckoned to cost.
const LAUNCH_COST: f64 = 3.0;
/// The most preparations that are weighed for one command, and the most commands that are prepared
/// for in one step. They bound the time for a choice in a large window.
const MAX_OPTIONS: usize = 64;
const MAX_COMMANDS: usize = 40;

/// The worth of a command and of a setting that have never been used, and of a value that a used
/// control has never been given. All conditions of one command, taken singly, are worth about 1.
const NEW_COMMAND: f64 = 1.0;
const NEW_SETTING: f64 = 0.3;
const NEW_VALUE: f64 = 0.005;
/// The worth of a command that has nothing left to test.
const SPENT: f64 = 0.001;

/// How likely a bug is to need a condition, beside a changed value of a control next to the
/// command: that a command next to it has run, that it has only just run itself, that a value or
/// command is as it was at the launch, and that something was done in another place.
const EARLIER_COMMAND: f64 = 0.5;
const AT_ONCE_AGAIN: f64 = 0.5;
const UNCHANGED: f64 = 0.2;
const ELSEWHERE: f64 = 0.5;
/// How much likelier that is for a value with which a dialog was accepted, since it is there to
/// have an effect elsewhere.
const ACCEPTED: f64 = 6.0;

/// An action is worth half as much after this many different actions in its family, or in its window.
const FAMILY_ACTIONS_TO_HALVE: f64 = 2.0;
const WINDOW_ACTIONS_TO_HALVE: f64 = 40.0;
/// What is left of the worth of repeating a command that leads elsewhere. The walk takes those on
/// its way anyhow.
const PASSAGE: f64 = 0.1;

/// How steps are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strategy {
    Guided,
    /// Any action on offer is as likely as any other. It is what the other is measured against.
    #[cfg(test)]
    Uniform,
}

/// What has come of an action so far.
#[derive(Default)]
struct Record {
    tries: u32,
    /// How often it has failed, ended the run, or shown a new bug.
    setbacks: u32,
    /// Whether it has led to another window or tab, or is a dismissal.
    is_passage: bool,
    /// Whether it has been repeated until it no longer shortened a list.
    is_exhausted: bool,
    /// For a command, the controls that have been on the screen with it.
    neighbours: BTreeSet<Key>,
    tested: Tested,
    /// A number from 0 to 1 that breaks ties. It is drawn again after each try.
    luck: f64,
}

/// What all the runs of an exploration have learnt.
pub(super) struct Chooser {
    pub map: Map,
    strategy: Strategy,
    random: fastrand::Rng,
    records: HashMap<Key, Record>,
    /// The actions of each control.
    actions: BTreeMap<Key, Vec<Arc<Action>>>,
    /// The value with which each control was first seen.
    defaults: HashMap<Key, Key>,
    /// A hash of each set of controls that has been on the screen.
    layouts: HashSet<Key>,
    /// How many different actions of each control, family and window have been tried.
    variety: HashMap<Key, u32>,
}

impl Chooser {
    pub(super) fn new(strategy: Strategy, seed: u64) -> Self {
        let (map, records, actions, defaults, layouts, variety) = Default::default();
        let random = fastrand::Rng::with_seed(seed);
        Self { map, strategy, random, records, actions, defaults, layouts, variety }
    }

    /// Begins a run at the screen that a launch has led to.
    pub(super) fn begin(&mut self, screen: Arc<Screen>) -> Run {
        self.map.see(&screen);
        self.see(&screen);
        self.map.start = screen.clone();
        Run::new(screen)
    }

    fn see(&mut self, screen: &Screen) {
        for (control, value) in &screen.settings {
            self.defaults.entry(*control).or_insert(value.unwrap_or_default());
        }
        let controls: BTreeSet<_> = screen.actions.values().map(|it| it.control).collect();
        let is_new_layout = self.layouts.insert(key(&controls));
        for action in screen.actions.values() {
            let record = self.records.entry(action.id).or_insert_with(|| {
                self.actions.entry(action.control).or_default().push(action.clone());
                Record { luck: self.random.f64(), ..Record::default() }
            });
            if is_new_layout && !action.is_setting {
                record.neighbours.extend(&controls);
            }
        }
    }

    /// The next action, which counts as tried from now on. `None` asks for a new launch.
    pub(super) fn choose(&mut self, run: &mut Run) -> Option<Arc<Action>> {
        let id = match self.strategy {
            _ if run.steps.len() >= MAX_RUN => None,
            Strategy::Guided => self.next_planned(run).or_else(|| self.best(run)),
            #[cfg(test)]
            Strategy::Uniform => self.random.choice(run.screen.actions.keys()).copied(),
        }?;
        let action = run.screen.actions.get(&id)?;
        let conditions = self.conditions(action, run);
        let record = self.records.get_mut(&id)?;
        if record.tries == 0 {
            let groups = [action.control, run.screen.window].into_iter().chain(action.family);
            groups.for_each(|it| *self.variety.entry(it).or_default() += 1);
        }
        (record.tries, record.luck) = (record.tries + 1, self.random.f64());
        record.tested.add(&conditions);
        Some(action.clone())
    }

    /// Notes what an action has led to. A setback makes it less likely to be chosen again.
    pub(super) fn learn(&mut self, run: &mut Run, step: Step, is_setback: bool) {
        let action = &step.action;
        let record = self.records.entry(action.id).or_default();
        record.setbacks += u32::from(is_setback);
        if record.tries == 1 && !action.is_setting {
            // Rows come and go with the data.
            let lasts =
                |screen: &Screen, id| id != action.id && screen.actions[&id].family.is_none();
            let leaves = step.hidden().any(|id| lasts(&step.before, id));
            let arrives = step.revealed().any(|id| lasts(&step.after, id));
            let returns = step.after.window != step.before.window
                && run.steps.iter().any(|it| it.before.window == step.after.window);
            record.is_passage = action.is_dismissal || (leaves && arrives && !returns);
        }
        // A command that shortens a list is run until the list stays as it is.
        let rows = |it: &Screen| it.actions.values().filter(|it| it.family.is_some()).count();
        let is_still_offered = !action.is_setting && step.after.actions.contains_key(&action.id);
        if is_still_offered && !record.is_exhausted && rows(&step.after) < rows(&step.before) {
            run.plan.push_front(action.id);
            run.exhausting = Some(action.id);
        } else {
            record.is_exhausted |= run.exhausting.take() == Some(action.id);
        }
        self.map.learn(&step);
        self.see(&step.after);
        run.push(step);
    }

    /// The next action of the run's plan that is on offer, or one step away, as on another tab.
    fn next_planned(&self, run: &mut Run) -> Option<Key> {
        while let Some(goal) = run.plan.pop_front() {
            let last = run.steps.last().map(|step| step.action.id);
            match self.map.ways_from(run.screen.actions.keys().copied()).to(goal)[..] {
                [goal] => return Some(goal),
                [way, goal] if Some(way) != last => {
                    run.plan.push_front(goal);
                    return Some(way);
                }
                _ => {}
            }
        }
        None
    }

    /// The first step towards the best trial, unless the way there begins with a launch.
    fn best(&mut self, run: &mut Run) -> Option<Key> {
        let ways = self.map.ways_from(run.screen.actions.keys().copied());
        let (rate, goal, trial) = self.best_trial(run, &ways, 0.0)?;
        let anew = Run::new(self.map.start.clone());
        let ways_anew = self.map.ways_from(anew.screen.actions.keys().copied());
        if !run.steps.is_empty()
            && self.best_trial(&anew, &ways_anew, LAUNCH_COST).is_some_and(|it| it.0 > rate)
        {
            return None;
        }
        if !run.screen.actions.contains_key(&goal) {
            return ways.to(goal).first().copied();
        }
        // A condition that the app does not let come about must not be tried for ever.
        self.records.get_mut(&goal)?.tested.add(&trial.conditions);
        let mut preparations = Vec::from_iter(trial.preparations.iter().map(|it| it.action));
        preparations.sort_by_key(|id| (!self.map.known[id].action.is_setting, *id == goal));
        run.plan = preparations.into_iter().chain([goal]).collect();
        self.next_planned(run)
    }

    /// The trial with the most worth per step, with that rate and its last action.
    fn best_trial(&self, run: &Run, ways: &Ways, extra_cost: f64) -> Option<(f64, Key, Trial)> {
        let goals = ways.0.iter().filter_map(|(id, way)| {
            let (known, record) = self.map.known.get(id).zip(self.records.get(id))?;
            Some((known, record, f64::from(way.cost) + extra_cost, self.interest(known, record)))
        });
        let mut goals: Vec<_> = goals.collect();
        let promise = |(_, record, cost, interest): &(_, &Record, f64, f64)| {
            interest / cost / f64::from(1 + record.tries)
        };
        goals.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        let mut commands = 0;
        let rate = |(known, record, cost, interest): (&Known, &Record, f64, f64)| {
            let action = &known.action;
            let worth = self.novelty(action) + SPENT / f64::from(1 + record.tries);
            let mut trial = Trial { preparations: Vec::new(), conditions: Vec::new(), worth, cost };
            commands += usize::from(!action.is_setting);
            if !action.is_setting && commands <= MAX_COMMANDS {
                trial.conditions = self.conditions(action, run);
                let options = self.preparations(known, run, ways, &trial.conditions);
                trial = record.tested.plan(trial, options);
            }
            (interest * trial.rate(), action.id, trial)
        };
        goals.into_iter().map(rate).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn variety(&self, group: Key) -> f64 {
        f64::from(self.variety.get(&group).copied().unwrap_or(0))
    }

    /// What an action is worth for never having been taken.
    fn novelty(&self, action: &Action) -> f64 {
        match self.records.get(&action.id).is_some_and(|record| record.tries > 0) {
            true => 0.0,
            false if !action.is_setting => NEW_COMMAND,
            false if self.variety(action.control) == 0.0 => NEW_SETTING,
            false => NEW_VALUE,
        }
    }

    /// The factor for all that an action is worth.
    fn interest(&self, Known { action, screen, .. }: &Known, record: &Record) -> f64 {
        let sameness = action.family.map_or(0.0, |it| self.variety(it)) / FAMILY_ACTIONS_TO_HALVE
            + self.variety(screen.window) / WINDOW_ACTIONS_TO_HALVE;
        let passage = if record.is_passage { PASSAGE } else { 1.0 };
        action.weight * passage * (0.75 + 0.5 * record.luck)
            / (1.0 + sameness)
            / f64::from(1 + record.setbacks).powi(2)
    }

    /// The condition for `command` that `action` brings about.
    fn condition(&self, command: &Action, action: &Action) -> Option<Condition> {
        let (neighbours, record) =
            (&self.records.get(&command.id)?.neighbours, self.records.get(&action.id)?);
        let likelihood = match action.is_setting {
            _ if record.is_passage || action.is_dismissal => return None,
            false => EARLIER_COMMAND * action.weight,
            true => {
                let values = self.actions.get(&action.control)?.iter().filter(|it| it.is_setting);
                action.weight / values.map(|it| it.weight).sum::<f64>().max(2.0) * 2.0
            }
        };
        let is_near = neighbours.contains(&action.control);
        let is_default = self.defaults.get(&action.control) == Some(&action.id);
        let share = match is_near {
            true => 1.0 / neighbours.len() as f64,
            false => ELSEWHERE / self.actions.len() as f64,
        };
        Some(Condition {
            key: action.id,
            control: if action.is_setting { action.control } else { action.id },
            chance: likelihood * share * if is_default { UNCHANGED } else { 1.0 },
            is_paired: is_near && !is_default,
        })
    }

    /// The condition that a command has only just run.
    fn repetition(&self, command: &Action) -> Option<Condition> {
        let key = key((command.id, "again"));
        let earlier = self.condition(command, command)?;
        Some(Condition {
            key,
            control: key,
            chance: earlier.chance / EARLIER_COMMAND * AT_ONCE_AGAIN,
            ..earlier
        })
    }

    /// The conditions that hold for a command in a run.
    fn conditions(&self, command: &Action, run: &Run) -> Vec<Condition> {
        let Some(record) = self.records.get(&command.id).filter(|_| !command.is_setting) else {
            return Vec::new();
        };
        let condition = |id: Key| self.condition(command, &self.map.known.get(&id)?.action);
        let mut all: Vec<_> =
            run.values().chain(run.commands.iter().copied()).filter_map(condition).collect();
        // A window that is opened again may have forgotten them.
        let accepted = run.accepted_values().filter_map(condition).filter(|it| !it.is_paired);
        all.extend(accepted.map(|it| Condition {
            key: it.key.rotate_left(1),
            chance: it.chance * ACCEPTED,
            ..it
        }));
        let others = record.neighbours.iter().filter_map(|it| self.actions.get(it)).flatten();
        let unused = others.filter(|it| !it.is_setting && !run.commands.contains(&it.id));
        all.extend(unused.filter_map(|it| condition(it.id)).map(|it| Condition {
            key: !it.key,
            chance: it.chance * UNCHANGED,
            is_paired: false,
            ..it
        }));
        let is_again = run.steps.last().is_some_and(|last| last.action.id == command.id);
        all.extend(self.repetition(command).filter(|_| is_again));
        all
    }

    /// The actions that could prepare for a command, where these conditions hold already.
    fn preparations(
        &self,
        command: &Known,
        run: &Run,
        ways: &Ways,
        held: &[Condition],
    ) -> Vec<Preparation> {
        let Known { action: goal, screen, .. } = command;
        let Some(record) = self.records.get(&goal.id) else { return Vec::new() };
        let screen = if run.screen.actions.contains_key(&goal.id) { &run.screen } else { screen };
        let mut others: Vec<_> =
            record.neighbours.iter().filter_map(|it| self.actions.get(it)).flatten().collect();
        others.sort_by_key(|it| it.id.wrapping_mul(record.luck.to_bits() | 1));
        let option = |action: &Arc<Action>| {
            let known = self.map.known.get(&action.id)?;
            let is_unsafe = self.records.get(&action.id)?.setbacks > 0
                || (!action.is_setting && known.hides.contains(&goal.id));
            ways.0.get(&action.id).filter(|_| !is_unsafe)?;
            let condition = match action.id == goal.id {
                true => self.repetition(goal),
                false => self.condition(goal, action),
            };
            Some(Preparation {
                action: action.id,
                condition: condition.filter(|new| held.iter().all(|it| it.key != new.key))?,
                worth: if action.is_setting { self.novelty(action) * action.weight } else { 0.0 },
                cost: if screen.actions.contains_key(&action.id) { 1.0 } else { 2.0 },
            })
        };
        others.into_iter().filter_map(option).take(MAX_OPTIONS).collect()
    }
}
