//! The chooser and the shrinker on generated apps, and the measurement on real ones.

mod generated;
#[cfg(target_os = "linux")]
mod measure;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::generated::{App, Life};
use super::chooser::{Chooser, Strategy};
use super::map::Map;
use super::screen::{Action, Key, Screen, Step, Verb};
use super::shrink::Shrinker;

const STEPS: usize = 200;

/// A walk: what it has learnt, its actions, and for each bug the step of its first sighting and the
/// shortest run that led to it.
struct Walk {
    chooser: Chooser,
    actions: Vec<Option<Key>>,
    found: BTreeMap<usize, (usize, Vec<Step>)>,
}

fn walk(app: &App, strategy: Strategy, seed: u64, steps: usize) -> Walk {
    let (mut chooser, mut life) = (Chooser::new(strategy, seed), Life::new(app));
    let mut run = chooser.begin(life.screen.clone());
    let (mut actions, mut found) = (Vec::new(), BTreeMap::new());
    for number in 1..=steps {
        let action = chooser.choose(&mut run);
        actions.push(action.as_ref().map(|action| action.id));
        let Some(action) = action else {
            life = Life::new(app);
            run = chooser.begin(life.screen.clone());
            continue;
        };
        let (step, bug) = life.perform(action);
        let is_new = bug.is_some_and(|bug| !found.contains_key(&bug));
        let is_setback = is_new || step.after.actions.is_empty();
        chooser.learn(&mut run, step, is_setback);
        let known = bug.map(|bug| found.entry(bug).or_insert((number, run.steps.clone())));
        if let Some((_, steps)) = known.filter(|(_, steps)| steps.len() > run.steps.len()) {
            steps.clone_from(&run.steps);
        }
    }
    Walk { chooser, actions, found }
}

/// The steps that lead to `bug`, if these actions do.
fn replay(app: &App, actions: &[Arc<Action>], bug: usize) -> Option<Vec<Step>> {
    let (mut life, mut steps) = (Life::new(app), Vec::new());
    for wanted in actions {
        let Some(action) = life.screen.find(wanted) else { continue };
        let (step, found) = life.perform(action);
        steps.push(step);
        if found == Some(bug) {
            return Some(steps);
        }
    }
    None
}

#[test]
fn the_same_seed_gives_the_same_walk_and_another_seed_another() {
    let actions = |seed| walk(&App::generate(0), Strategy::Guided, seed, 100).actions;
    assert_eq!(actions(1), actions(1));
    assert_ne!(actions(1), actions(2));
}

#[test]
fn the_bugs_of_generated_apps_are_found_sooner_than_by_chance_and_shrunk_to_their_shortest() {
    let (mut planted, mut found, mut shortest, mut replays) = (0, 0, 0, 0);
    let (mut guided_steps, mut uniform_steps) = (0, 0);
    for seed in 0..3 {
        let app = App::generate(seed);
        let guided = walk(&app, Strategy::Guided, seed, STEPS);
        let uniform = walk(&app, Strategy::Uniform, seed, STEPS);
        let steps_to = |walk: &Walk, bug| walk.found.get(&bug).map_or(STEPS, |it| it.0);
        for bug in 0..app.bugs.len() {
            planted += 1;
            guided_steps += steps_to(&guided, bug);
            uniform_steps += steps_to(&uniform, bug);
            let Some((_, steps)) = guided.found.get(&bug) else { continue };
            let mut shrinker = Shrinker::new(steps.clone());
            while let Some(actions) = shrinker.propose(&guided.chooser.map) {
                replays += 1;
                replay(&app, &actions, bug).into_iter().for_each(|steps| shrinker.accept(steps));
            }
            found += 1;
            shortest +=
                usize::from(shrinker.is_proved && shrinker.best.len() <= app.bugs[bug].depth);
        }
    }
    let figures = format!(
        "{found} of {planted} found and {shortest} shortest in {replays} replays; {guided_steps} steps against {uniform_steps}"
    );
    println!("{figures}");
    assert!(shortest * 10 >= found * 9 && guided_steps * 4 <= uniform_steps * 3, "{figures}");
}

#[test]
fn a_command_that_shortens_a_list_is_run_once_more_than_it_has_rows() {
    const REMOVE: Key = 100;
    let list = |rows: Key| {
        let mut screen = Screen::default();
        (REMOVE..REMOVE + 10).for_each(|it| screen.offer(Action::command(it, Verb::Click)));
        let row = |it| Action { family: Some(0), ..Action::setting(it, Verb::Click) };
        (0..rows).for_each(|it| screen.offer(row(it)));
        Arc::new(screen)
    };
    let (mut chooser, mut rows, mut taken) = (Chooser::new(Strategy::Guided, 0), 3, Vec::new());
    let mut run = chooser.begin(list(rows));
    while let Some(action) = chooser.choose(&mut run) {
        taken.push(action.control);
        rows = rows.saturating_sub((action.control == REMOVE).into());
        let step = Step { action, before: run.screen.clone(), after: list(rows) };
        chooser.learn(&mut run, step, false);
    }
    let first = taken.iter().position(|it| *it == REMOVE).unwrap();
    assert_eq!(taken[first..first + 4], [REMOVE; 4]);
}

#[test]
fn a_bug_at_the_end_of_a_list_is_shrunk_to_begin_at_its_last_row() {
    let row = |it: Key| Action { family: Some(0), ..Action::setting(it, Verb::Click) };
    let rows = [0, 1, 2].map(|it| row(it).weighing(1.0 - 0.1 * it as f64));
    let (down, mut screen) = (Action::command(9, Verb::Click), Screen::default());
    rows.iter().chain([&down]).for_each(|it| screen.offer(it.clone()));
    let (screen, mut map) = (Arc::new(screen), Map::default());
    map.see(&screen);
    // Moving the last row down fails.
    let replay = |actions: Vec<Arc<Action>>| {
        let moves = 3_usize.checked_sub(actions.first()?.control as usize)?;
        let step = |action: &Arc<_>| Step {
            action: Arc::clone(action),
            before: screen.clone(),
            after: screen.clone(),
        };
        Some(actions.get(..=moves)?.iter().map(step).collect::<Vec<_>>())
    };
    let found = [&rows[0], &down, &down, &down].map(|it| Arc::new(it.clone()));
    let mut shrinker = Shrinker::new(replay(found.into()).unwrap());
    while let Some(actions) = shrinker.propose(&map) {
        replay(actions).into_iter().for_each(|steps| shrinker.accept(steps));
    }
    assert_eq!(Vec::from_iter(shrinker.best.iter().map(|it| it.action.control)), [2, 9]);
}

#[test]
fn a_fault_that_does_not_repeat_keeps_its_steps_and_is_not_proved() {
    let mut walk = walk(&App::generate(0), Strategy::Guided, 0, 200);
    let (_, (_, steps)) = walk.found.pop_first().unwrap();
    let mut shrinker = Shrinker::new(steps.clone());
    let lengths: Vec<_> =
        std::iter::from_fn(|| shrinker.propose(&walk.chooser.map)).map(|it| it.len()).collect();
    assert!(lengths.len() < 10 && lengths.ends_with(&[steps.len(); 2]), "{lengths:?}");
    assert!(shrinker.is_done && !shrinker.is_proved && shrinker.best.len() == steps.len());
}
