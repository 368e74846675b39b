//! What a scope holds: its jobs, its box and its folder.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::folder;
use super::job::Job;
use super::pipe::Source;
use super::process::Process;
use super::sandboxie::{MARK, Sandboxie};
use super::watchdog::Watchdog;
use crate::Result;
use crate::logs::{Logs, Stream};
use crate::process::output::Output;
use crate::process::scope::{cannot_open, closed};
use crate::process::{App, Scope};
use crate::runtime::{self, lock};

/// The resources of an open scope. Dropping it ends the jobs and removes the box and the folder.
pub(in crate::process) struct Open {
    pub dir: PathBuf,
    jobs: Vec<Weak<Job>>,
    sandboxie: Option<Sandboxie>,
    /// What has to be done with the box before it is removed.
    pub(super) last_uses: Vec<Box<dyn FnOnce() + Send>>,
    _watchdog: Watchdog,
}

impl Open {
    pub(in crate::process) async fn new() -> Result<Self> {
        let abandoned = runtime::compute(|| Ok(folder::abandoned())).await?;
        // Found here, where the session's own variables count.
        let with_box = |dir: PathBuf| match dir.join(MARK).exists() {
            true => Some((Some(Sandboxie::of(&dir).ok()?), dir)),
            false => Some((None, dir)),
        };
        let abandoned: Vec<_> = abandoned.into_iter().filter_map(with_box).collect();
        let open = move || {
            for (sandboxie, dir) in abandoned {
                sandboxie.inspect(Sandboxie::remove);
                let _ = std::fs::remove_dir_all(dir);
            }
            let dir = folder::choose()?;
            let watchdog = Watchdog::of_folder(&dir)?;
            super::disk::create_new_folder(&dir)?;
            Ok(Self {
                dir,
                jobs: Vec::new(),
                sandboxie: None,
                last_uses: Vec::new(),
                _watchdog: watchdog,
            })
        };
        runtime::compute(|| open().map_err(cannot_open)).await
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.jobs.iter().filter_map(Weak::upgrade).for_each(|job| job.end());
        self.last_uses.drain(..).for_each(|last_use| last_use());
        self.sandboxie.iter().for_each(Sandboxie::remove);
        folder::remove(&self.dir);
    }
}

impl Scope {
    /// The scope's box, which is removed with it.
    pub(super) fn sandboxie(&self) -> Result<Sandboxie> {
        let sandboxie = Sandboxie::of(self.dir())?;
        let mut open = lock(&self.open);
        let open = open.as_mut().ok_or_else(closed).map_err(cannot_open)?;
        Ok(open.sandboxie.get_or_insert(sandboxie).clone())
    }

    /// Makes an app of the process that `start` puts into a new job of this scope.
    pub(super) fn adopt(
        &self,
        start: impl FnOnce(&Job) -> io::Result<Process>,
        sources: Vec<(Source, Stream)>,
        logs: &Logs,
    ) -> io::Result<App> {
        let _context = runtime::handle().map_err(io::Error::other)?.enter();
        let mut open = lock(&self.open);
        let open = open.as_mut().ok_or_else(closed)?;
        let job = Arc::new(Job::new()?);
        let process = start(&job)?;
        open.jobs.retain(|job| job.strong_count() > 0);
        open.jobs.push(Arc::downgrade(&job));
        let outputs = sources.into_iter().map(|(source, stream)| {
            let job = job.clone();
            Output::start(source, stream, logs.clone(), move || job.is_busy())
        });
        let outputs = outputs.collect();
        Ok(App::new(job, async move { process.exit().await }, outputs))
    }
}
