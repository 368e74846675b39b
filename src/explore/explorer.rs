//! An exploration from its start to its report: the walk, the shrinking, and the tests.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};

use super::Explore;
use super::chooser::{Chooser, Strategy};
use super::finding::{Finding, NEEDS_TREE_READ, TreeRead};
use super::report::{Bug, Exploration, Progress};
use super::subject::{HookLines, Subject};
use super::walk::{Budget, Walk};
use crate::op::check_timeout;
use crate::record::write_test;
use crate::{Error, Language, Result, Selector};

const DEFAULT_STEPS: usize = 500;
const MAX_JOBS: usize = 16;

impl Explore {
    /// Checks the options, and gives the language of the tests and the selectors to avoid.
    fn check(&self) -> Result<(Language, Vec<Selector>)> {
        if self.steps == Some(0)
            || self.duration.map(check_timeout).transpose()? == Some(Duration::ZERO)
        {
            return Err(Error::invalid_input("a walk needs more than 0 steps and 0 seconds"));
        } else if !(1..=MAX_JOBS).contains(&self.jobs) {
            return Err(Error::invalid_input(format!("jobs is from 1 to {MAX_JOBS}")));
        }
        let language = match &self.path {
            Some(path) => Language::of_path(path).ok_or_else(|| {
                Error::invalid_input(format!(
                    "end the path {path:?} in .yaml, .py, .rs, .ts or .sh"
                ))
            })?,
            None => Language::Flow,
        };
        let parse = |text: &String| match text.parse::<Selector>()? {
            selector if selector.names_an_id() => Err(Error::invalid_input(
                "an id lasts for one launch; say what to avoid by its name",
            )),
            selector => Ok(selector),
        };
        Ok((language, self.avoid.iter().map(parse).collect::<Result<_>>()?))
    }

    pub(super) async fn run(self, timeout: Option<Duration>) -> Result<Exploration> {
        let (language, avoid) = self.check()?;
        let timeout = timeout.map(check_timeout).transpose()?;
        let Self { launch, seed, jobs, set_up, invariants, path, on_progress, until, .. } = self;
        let steps = self.steps.or(self.duration.is_none().then_some(DEFAULT_STEPS));
        let budget = Budget { steps, time: self.duration };
        let mut end = std::pin::pin!(async {
            tokio::select! {
                () = until => "it was interrupted",
                () = tokio::time::sleep(timeout.unwrap_or_default()), if timeout.is_some() => "it ran into its timeout (max_seconds)",
            }
        });
        let prepare = async {
            let subject = Arc::new(Subject::new(launch, avoid, set_up, invariants).await?);
            subject.record_hooks().await.map(|hooks| (subject, hooks))
        };
        let too_early = |why| Error::timeout(format!("{why} before the app had started"));
        let (subject, hooks) = tokio::select! {
            prepared = prepare.boxed() => prepared?,
            why = &mut end => return Err(too_early(why)),
        };

        let mut walk = Walk::new(Chooser::new(Strategy::Guided, seed));
        let work = async {
            walk.run(&subject, budget, jobs, &*on_progress).await?;
            shrink(&mut walk, &subject, jobs, &*on_progress).await
        };
        let ended = tokio::select! {
            done = work.boxed() => done.map(|()| None),
            why = end => Ok(Some(why)),
        };
        let early_end = match ended {
            // What has been found is worth more than the error.
            Err(error) if !walk.findings.is_empty() => Some(error.message().to_owned()),
            Ok(Some(why)) if walk.launches == 0 => return Err(too_early(why)),
            ended => ended?.map(String::from),
        };
        let mut notes = Vec::from_iter(early_end.map(|why| format!("ended early: {why}")));
        notes.extend(subject.note());
        let mut bugs = Vec::new();
        for finding in &merged(walk.findings) {
            let mut bug = describe(finding, &subject, &hooks, language, path.as_deref())?;
            let saved = path.as_deref().map(|path| save(path, &bug.test)).transpose();
            bug.path = saved.unwrap_or_else(|cause| {
                notes.push(format!("cannot write a test to {path:?}: {cause}"));
                None
            });
            bugs.push(bug);
        }
        Ok(Exploration { seed, steps: walk.steps, bugs, windows: walk.coverage.report(), notes })
    }
}

async fn shrink(
    walk: &mut Walk,
    subject: &Arc<Subject>,
    jobs: usize,
    tell: &(dyn Fn(&Progress) + Send + Sync),
) -> Result<()> {
    let progress = walk.progress(String::new());
    let tell = |finding: &Finding| {
        let (kind, at, steps) = (finding.fault.kind, finding.found_at, finding.spellings.len());
        let doing = format!("shrinking the {kind} of step {at}, now at {steps}");
        tell(&Progress { doing, ..progress.clone() });
    };
    let map = &walk.chooser.map;
    // If the time runs out, a first replay of each is worth more than the last of one.
    for only_proves in [true, false] {
        let findings = walk.findings.iter_mut();
        let each: Vec<_> =
            findings.map(|it| it.shrink(subject, map, only_proves, &tell).boxed()).collect();
        stream::iter(each).buffer_unordered(jobs).try_collect::<()>().await?;
    }
    Ok(())
}

/// The findings, with one in place of all that have shrunk to the same.
fn merged(findings: Vec<Finding>) -> Vec<Finding> {
    let mut all = Vec::<Finding>::new();
    for finding in findings {
        let Some(old) = all.iter_mut().find(|old| old.is_same(&finding)) else {
            all.push(finding);
            continue;
        };
        old.sightings += finding.sightings;
        if old.ends_in_return() && !finding.ends_in_return() {
            *old = Finding { found_at: old.found_at, sightings: old.sightings, ..finding };
        }
    }
    all
}

fn describe(
    finding: &Finding,
    subject: &Subject,
    hooks: &HookLines,
    language: Language,
    path: Option<&Path>,
) -> Result<Bug> {
    let Finding { fault, shrinker, .. } = finding;
    let echoes = finding.echoes.iter().map(|echo| echo.message.clone());
    let read = (finding.tree_read == TreeRead::Needed).then(|| NEEDS_TREE_READ.to_owned());
    let last = finding.spellings.last().map_or("launch", |step| &step.title);
    let name = format!("no {} after {}", fault.kind, crate::text::cut(last, 60));
    let test = write_test(language, Some(&name), &subject.recipe(), finding.test(hooks), path)?;
    Ok(Bug {
        kind: fault.kind,
        message: fault.message.clone(),
        details: fault.details.iter().cloned().chain(echoes).chain(read).collect(),
        steps: finding.titles(),
        repeats: (shrinker.is_proved || shrinker.is_done).then_some(shrinker.is_proved),
        is_minimal: shrinker.is_proved && shrinker.is_done,
        found_at: finding.found_at,
        sightings: finding.sightings,
        test: test.source,
        path: None,
    })
}

/// Writes a test to `path`, or to the first of `name_2`, `name_3` and so on that holds no other.
fn save(path: &Path, source: &str) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    path.parent().map(fs::create_dir_all).transpose()?;
    let (stem, ending) =
        (path.file_stem().unwrap_or_default(), path.extension().unwrap_or_default());
    let numbered =
        |number| path.with_file_name(format!("{}_{number}.{}", stem.display(), ending.display()));
    for file in [path.clone()].into_iter().chain((2..=10_000).map(numbered)) {
        match fs::File::create_new(&file) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause),
            Err(_) if file.is_file() && fs::read(&file).is_ok_and(|it| it == source.as_bytes()) => {
                return Ok(file);
            }
            Err(_) => {}
            Ok(mut new) => return new.write_all(source.as_bytes()).map(|()| file),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}
