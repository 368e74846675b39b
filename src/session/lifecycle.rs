//! Starting, restarting and stopping.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};

use super::app_run::AppRun;
use super::environment::Environment;
use super::hand_off::Arrival;
use super::subject::Subject;
use super::{SessionState, State};
use crate::backend::android::{self, Device, DeviceLease};
use crate::backend::browser::{self, Numbers, Surroundings};
use crate::backend::{Desktop, SurfaceKind};
use crate::process::{Home, Scope};
use crate::runtime::{self, lock};
use crate::{Backend, Error, Exit, Rect, Result, Sandbox};

const BUILD_TIMEOUT: Duration = Duration::from_secs(30 * 60);
pub(super) const LAUNCH_TIMEOUT: Duration = Duration::from_secs(30);
/// How long an app gets to obey a close request, and then SIGTERM.
const CLOSE_GRACE: Duration = Duration::from_secs(3);
const TERM_GRACE: Duration = Duration::from_secs(2);

/// The step of a stop that ended the app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EndedBy {
    /// It obeyed the request to close its windows.
    Close,
    /// SIGTERM.
    Term,
    /// SIGKILL or, on Windows, the end of its job.
    Kill,
    /// It was no longer running.
    Exited,
    /// glass had attached to it, and has left it running.
    Detached,
}

#[derive(Default)]
pub(super) struct Lifecycle {
    parts: Mutex<Parts>,
    /// Held by a start, restart or stop.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// Signals when `parts` changes.
    changed: watch::Sender<()>,
    /// Signals a stop to the launches that began before it.
    stops: watch::Sender<()>,
    numbers: Numbers,
}

#[derive(Default)]
struct Parts {
    scope: Option<Arc<Scope>>,
    environment: Option<Arc<Environment>>,
    run: Option<Arc<AppRun>>,
    /// Let go of after the scope has closed, which may end its emulator.
    lease: Option<DeviceLease>,
    launching: bool,
}

/// Clears up after a launch, however it ends. What has no app to serve does not stay running.
struct Launching<'a>(&'a Lifecycle);

impl Drop for Launching<'_> {
    fn drop(&mut self) {
        let unused = self.0.update(|parts| {
            parts.launching = false;
            parts.run.is_none().then(|| std::mem::take(parts))
        });
        if let Some(scope) = unused.as_ref().and_then(|parts| parts.scope.as_ref()) {
            scope.close_blocking();
        }
    }
}

impl Lifecycle {
    fn update<T>(&self, change: impl FnOnce(&mut Parts) -> T) -> T {
        let result = change(&mut lock(&self.parts));
        self.changed.send_replace(());
        result
    }
}

impl SessionState {
    /// The launched app, which may have exited since.
    pub(crate) fn app_run(&self) -> Result<Arc<AppRun>> {
        let parts = lock(&self.lifecycle.parts);
        parts.run.clone().ok_or_else(|| {
            let name = &self.settings.name;
            Error::no_session(match parts.launching {
                true => format!("session {name:?} is still starting"),
                false => format!("session {name:?} is not running; start or restart it"),
            })
        })
    }

    pub(super) fn home(&self) -> Option<PathBuf> {
        match &self.settings.app.home {
            Home::Inherited => None,
            Home::Private => Some(lock(&self.lifecycle.parts).scope.as_ref()?.private_home()),
            Home::Folder(folder) => Some(folder.clone()),
        }
    }

    /// Changes each time that the session is told to stop.
    pub(crate) fn stops(&self) -> watch::Receiver<()> {
        self.lifecycle.stops.subscribe()
    }

    pub(crate) fn state(&self) -> State {
        let parts = lock(&self.lifecycle.parts);
        match &parts.run {
            _ if parts.launching => State::Starting,
            Some(run) if run.known_exit().is_some() => State::Exited,
            Some(_) => State::Running,
            None => State::Stopped,
        }
    }

    /// Signals when the app is launched, replaced or stopped.
    pub(crate) fn state_changes(&self) -> watch::Receiver<()> {
        self.lifecycle.changed.subscribe()
    }

    /// The longest that `launch` takes, given the same `limit`.
    pub(crate) fn launch_time(&self, limit: Option<Duration>) -> Duration {
        limit.or(self.settings.timeout).unwrap_or(BUILD_TIMEOUT + self.launch_timeout())
            + CLOSE_GRACE
            + TERM_GRACE
    }

    fn launch_timeout(&self) -> Duration {
        if self.settings.android.is_some() { android::LAUNCH_TIMEOUT } else { LAUNCH_TIMEOUT }
    }

    /// Builds, replaces the app if there is one, and gives the new window's place on the display.
    pub(crate) async fn launch(&self, limit: Option<Duration>) -> Result<Rect> {
        let mut stops = self.stops();
        let launch = async {
            let _turn = self.lifecycle.turn.lock().await;
            self.lifecycle.update(|parts| parts.launching = true);
            let _launching = Launching(&self.lifecycle);
            let limit = limit.or(self.settings.timeout);
            let Some(window) = &self.settings.attach else {
                return self.build_and_launch(limit).await;
            };
            let (run, place) = self.attach(window, limit).await?;
            self.lifecycle.update(|parts| parts.run = Some(run.take_stage()));
            Ok(place)
        };
        tokio::select! {
            biased;
            _ = stops.changed() => Err(Error::cancelled("the session was stopped while starting")),
            launched = launch => launched,
        }
    }

    async fn build_and_launch(&self, limit: Option<Duration>) -> Result<Rect> {
        let began = Instant::now();
        let mut scope = self.scope().await?;
        if let Some(command) = &self.settings.build {
            let limit = limit.unwrap_or(BUILD_TIMEOUT);
            let cursor = self.logs.range().end;
            let build = scope.build(command, &self.settings.app, &self.logs);
            timeout(limit, build).await.map_err(|_| {
                let (lines, _) = self.logs.last(cursor, 10, |_, _| true);
                Error::timeout(format!("the build was ended after {limit:?}; raise the timeout"))
                    .with_app_text(lines.iter().map(|line| line.brief()))
            })??;
        }
        let built = began.elapsed();

        let old = lock(&self.lifecycle.parts).run.clone();
        if let Some(old) = old {
            end(self, &old).await;
            let is_usable = match self.held_device() {
                Some(device) => device.is_healthy().await,
                None if scope.lost_service().is_some() => false,
                // A browser is its own display, which has ended with it.
                None => old.app.pages().is_none() && old.environment.is_healthy().await,
            };
            if !is_usable {
                let fresh = Parts { launching: true, ..Parts::default() };
                let _spent = self.lifecycle.update(|parts| std::mem::replace(parts, fresh));
                scope.close().await;
                scope = self.scope().await?;
            }
        }

        let deadline = Instant::now()
            + limit.map_or(self.launch_timeout(), |limit| limit.saturating_sub(built));
        let first_line = self.logs.range().end;
        self.set_action_cursor(first_line);
        self.launch_cursor.store(first_line, Ordering::Relaxed);
        let arrival = match self.settings.desktop.backend {
            Backend::Windows => {
                Some(Arrival::prepare(&*self.environment(&scope).await?, deadline).await?)
            }
            _ => None,
        };
        let (environment, app) = self.run(&scope, deadline).await?;
        let mut run = AppRun::new(environment, app, self.logs.clone(), first_line);
        run.scope = Arc::downgrade(&scope);
        run.canvas.folder.clone_from(&self.settings.app.cwd);
        let (mut run, hint) = (run.take_stage(), &self.settings.hint);
        let mut ready = run.ready(hint, deadline).await;
        // An heir would be outside the sandbox, and without a hint any new window could pass for it.
        if ready.as_ref().is_err_and(|error| error.exit() == Some(Exit::Code(0)))
            && self.settings.app.sandbox == Sandbox::Off
            && (hint.title.is_some() || hint.class.is_some())
            && let Some(arrival) = &arrival
            && let Some(heir) = arrival.find_heir(&run, hint, deadline).await
        {
            run = heir.take_stage();
            ready = run.ready(hint, deadline).await;
        }
        if ready.is_err() {
            run.app.kill().await;
            // The launch's own error reports it.
            self.accept_exit(&run, first_line);
        }
        let supervised = run.clone();
        runtime::detach(async move { supervised.ended().await });
        // After a failed restart the display stays for the next one.
        self.lifecycle.update(|parts| {
            if ready.is_ok() || parts.run.is_some() {
                parts.run = Some(run);
            }
        });
        ready
    }

    /// Starts the app on its stage. The browser backend's stage is the browser.
    async fn run(&self, scope: &Scope, deadline: Instant) -> Result<(Arc<Environment>, Subject)> {
        let Self { settings, logs, lifecycle: Lifecycle { numbers, .. }, .. } = self;
        let around =
            Surroundings { scope, app: &settings.app, desktop: &settings.desktop, logs, numbers };
        let late =
            |what| Error::timeout(format!("{what} in time; raise the timeout, or run doctor"));
        if let Some(spec) = &settings.android {
            return self.run_on(self.device(scope, deadline).await?, spec, deadline).await;
        }
        if let Some(spec) = &settings.browser
            && settings.desktop.backend == Backend::Browser
        {
            let start = timeout_at(deadline, browser::start(spec, &around, None)).await;
            let (process, browser) =
                start.map_err(|_| late("the browser did not load the page"))??;
            let environment = Environment::new(
                browser.desktop(settings.desktop.accessibility),
                settings.interaction,
            );
            return Ok((Arc::new(environment), Subject::new(process, Some(browser))));
        }
        let environment = timeout_at(deadline, self.environment(scope)).await;
        let environment = environment.map_err(|_| late("the display did not start"))??;
        let access = &environment.desktop.access;
        let Some(spec) = &settings.browser else {
            let process = Some(scope.launch(&settings.app, access, logs).await?);
            return Ok((environment, Subject::new(process, None)));
        };
        let start = timeout_at(deadline, browser::start(spec, &around, Some(access))).await;
        let (process, browser) =
            start.map_err(|_| late("the app did not answer as Chromium"))??;
        Ok((environment, Subject::new(process, Some(browser))))
    }

    async fn scope(&self) -> Result<Arc<Scope>> {
        if let Some(scope) = lock(&self.lifecycle.parts).scope.clone() {
            return Ok(scope);
        }
        let scope = Arc::new(Scope::for_sandbox(self.settings.app.sandbox).await?);
        lock(&self.lifecycle.parts).scope = Some(scope.clone());
        Ok(scope)
    }

    fn held_device(&self) -> Option<Arc<Device>> {
        Some(lock(&self.lifecycle.parts).lease.as_ref()?.0.clone())
    }

    async fn device(&self, scope: &Scope, deadline: Instant) -> Result<Arc<Device>> {
        if let Some(device) = self.held_device() {
            return Ok(device);
        }
        let lease = android::acquire(scope, &self.settings.app.inherited, deadline).await?;
        Ok(lock(&self.lifecycle.parts).lease.insert(lease).0.clone())
    }

    async fn environment(&self, scope: &Scope) -> Result<Arc<Environment>> {
        if let Some(environment) = lock(&self.lifecycle.parts).environment.clone() {
            return Ok(environment);
        }
        let desktop = Desktop::start(scope, &self.settings.desktop).await?;
        let environment = Arc::new(Environment::new(desktop, self.settings.interaction));
        lock(&self.lifecycle.parts).environment = Some(environment.clone());
        Ok(environment)
    }

    /// Ends the app and removes its surroundings. Once begun it finishes, even if it is dropped.
    pub(crate) async fn stop(self: &Arc<Self>) -> Result<EndedBy> {
        self.lifecycle.stops.send_replace(());
        let session = self.clone();
        let stop = runtime::handle()?.spawn(async move {
            let _turn = session.lifecycle.turn.lock().await;
            let run = lock(&session.lifecycle.parts).run.clone();
            let ended_by = match run {
                Some(run) => end(&session, &run).await,
                None => EndedBy::Exited,
            };
            let Parts { scope, lease, .. } = session.lifecycle.update(std::mem::take);
            if let Some(DeviceLease(device)) = &lease {
                device.shut_down().await;
            }
            if let Some(scope) = scope {
                scope.close().await;
            }
            lock(&session.baselines).clear();
            ended_by
        });
        stop.await.map_err(runtime::crashed)
    }

    /// Kills everything at once, for when the last handle is dropped.
    pub(super) fn abandon(&self) {
        self.lifecycle.stops.send_replace(());
        let Parts { scope, run, lease: _kept_until_closed, .. } =
            self.lifecycle.update(std::mem::take);
        if let Some(scope) = scope {
            scope.close_blocking();
        }
        run.iter().for_each(|run| run.app.let_go());
    }
}

/// Asks, then signals, then kills. Processes that the app left behind are killed in any case.
async fn end(session: &SessionState, run: &AppRun) -> EndedBy {
    run.dismissed.fetch_or(run.known_exit().is_none(), Ordering::Relaxed);
    let mut signalled_at = None;
    let ended_by = if run.known_exit().is_some() {
        EndedBy::Exited
    } else if let Some(app) = &run.app.android {
        if app.kill().await { EndedBy::Kill } else { EndedBy::Detached }
    } else if let Some(heir) = &run.heir {
        heir.dismiss(run, Instant::now() + CLOSE_GRACE).await.unwrap_or(EndedBy::Detached)
    } else if run.app.process.is_none() {
        EndedBy::Detached
    } else if let Ok(Ok(Some(ended_by))) = timeout(CLOSE_GRACE, ask_to_close(run)).await {
        ended_by
    } else {
        let _ = timeout(TERM_GRACE, run.app.flush_output()).await;
        signalled_at = Some(run.logs.range().end);
        let obeys = run.app.terminate() && timeout(TERM_GRACE, run.ended()).await.is_ok();
        if obeys { EndedBy::Term } else { EndedBy::Kill }
    };
    let exit = run.known_exit();
    run.app.kill().await;
    session.judge_exit(run, exit, ended_by);
    // A sound app may throw when all its processes are signalled at once.
    if let Some(cursor) = signalled_at {
        run.logs.uncaught(|uncaught| uncaught.accept_since(cursor));
    }
    ended_by
}

/// `None` if no window takes the request, or the app answers it with a question.
async fn ask_to_close(run: &AppRun) -> Result<Option<EndedBy>> {
    if let Some((browser, process)) = run.app.pages().zip(run.app.process.as_ref()) {
        browser.quit();
        process.exited().await;
        return Ok(Some(EndedBy::Close));
    }
    let mut watch = run.watch();
    let before = run.own_windows().await?;
    if run.exit_given(&before).is_some() {
        return Ok(Some(EndedBy::Exited));
    }
    let mut asked = false;
    for window in before.iter().rev().filter(|surface| surface.kind == SurfaceKind::Window) {
        // A window that has gone with its dialog needs no asking.
        asked |= run.screen().close(window.id).await.unwrap_or(false);
    }
    // With no window left, the app may be on its way out already.
    if !asked && !before.is_empty() {
        return Ok(None);
    }
    loop {
        let now = run.own_surfaces().await?;
        if run.exit_given(&now).is_some() {
            return Ok(Some(if asked { EndedBy::Close } else { EndedBy::Exited }));
        }
        let mut windows = now.iter().filter(|surface| surface.kind == SurfaceKind::Window);
        if windows.any(|window| before.iter().all(|old| old.id != window.id)) {
            return Ok(None);
        }
        watch.changed(Instant::now() + CLOSE_GRACE).await;
    }
}
