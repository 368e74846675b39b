//! Starting, restarting and stopping as operations.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Kind, Operation};
use crate::launch::WindowHint;
use crate::session::SessionState;
use crate::{
    Backend, Call, EndedBy, Error, Interaction, Launch, Rect, Reply, Result, Sandbox, Session,
    Size, Theme,
};

/// Launching and stopping keep their own time, step by step.
const OWN_DEADLINES: Duration = Duration::from_secs(25 * 60 * 60);

/// Build and launch an app on a private display, in a sandbox. Waits for its window.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct StartArguments {
    /// Program and arguments, or a URL
    #[serde(default)]
    run: Vec<String>,
    /// Shell command to run first
    build: Option<String>,
    /// The app may write here
    cwd: Option<PathBuf>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    backend: Option<Backend>,
    sandbox: Option<Sandbox>,
    #[serde(default)]
    readable: Vec<PathBuf>,
    #[serde(default)]
    writable: Vec<PathBuf>,
    home: Option<PathBuf>,
    #[serde(default)]
    window_hint: WindowHint,
    a11y: Option<bool>,
    interaction: Option<Interaction>,
    /// Of the display: 1280x800
    size: Option<String>,
    /// HiDPI factor
    scale: Option<f64>,
    theme: Option<Theme>,
    /// de-DE
    locale: Option<String>,
    #[serde(default)]
    headed: bool,
    /// Browser profile to keep
    profile: Option<String>,
    /// pid:N, id:N, title:TEXT or a browser's URL
    attach: Option<String>,
    /// It is an Electron app
    #[serde(default)]
    web: bool,
    /// .jsonl file to record in
    trace: Option<PathBuf>,
}

impl StartArguments {
    pub(super) fn into_launch(self, timeout: Option<Duration>) -> Result<Launch> {
        let (program, args) = match self.run.split_first() {
            Some((program, args)) => (program.as_str(), args),
            None if self.attach.is_some() => ("", &[][..]),
            None => return Err(Error::invalid_input("run names no program")),
        };
        let size: Option<Size> = self.size.as_deref().map(str::parse).transpose()?;
        let mut launch = Launch::new(program).args(args).a11y(self.a11y.unwrap_or(true));
        launch = self.env.into_iter().fold(launch, |launch, (name, value)| launch.env(name, value));
        launch = self.readable.into_iter().fold(launch, Launch::readable);
        launch = self.writable.into_iter().fold(launch, Launch::writable);
        launch = self.home.into_iter().fold(launch, Launch::home);
        launch = launch.headed(self.headed).web(self.web);
        launch = self.profile.into_iter().fold(launch, Launch::profile);
        launch = self.attach.into_iter().fold(launch, Launch::attach);
        launch = self.trace.into_iter().fold(launch, Launch::trace);
        launch = self.build.into_iter().fold(launch, Launch::build);
        launch = self.cwd.into_iter().fold(launch, Launch::cwd);
        launch = self.backend.into_iter().fold(launch, Launch::backend);
        launch = self.interaction.into_iter().fold(launch, Launch::interaction);
        launch = self.sandbox.into_iter().fold(launch, Launch::sandbox);
        launch = self.window_hint.title.into_iter().fold(launch, Launch::window_title);
        launch = self.window_hint.class.into_iter().fold(launch, Launch::window_class);
        launch = size.into_iter().fold(launch, |launch, size| launch.size(size.width, size.height));
        launch = self.scale.into_iter().fold(launch, Launch::scale);
        launch = self.theme.into_iter().fold(launch, Launch::theme);
        launch = self.locale.into_iter().fold(launch, Launch::locale);
        Ok(timeout.into_iter().fold(launch, Launch::timeout))
    }
}

/// The first launch. Its fields are what the audit log gets, so `env` and `cwd` are not here.
#[derive(Debug, Serialize)]
pub(crate) struct Start {
    run: Vec<String>,
    attach: Option<String>,
    build: Option<String>,
    backend: Backend,
    sandbox: Sandbox,
    readable: Vec<String>,
    writable: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<String>,
}

impl Start {
    pub(crate) fn of(session: &SessionState) -> Self {
        let (settings, app) = (&session.settings, &session.settings.app);
        let texts = |paths: &[PathBuf]| paths.iter().map(|p| p.display().to_string()).collect();
        Self {
            run: app.argv.iter().map(|arg| arg.to_string_lossy().into_owned()).collect(),
            attach: settings.attach.as_ref().map(ToString::to_string),
            build: settings.build.clone(),
            backend: settings.desktop.backend,
            sandbox: app.sandbox,
            readable: texts(&app.readable),
            writable: texts(&app.writable),
            home: app.home.folder().map(|folder| folder.display().to_string()),
        }
    }
}

/// Build and launch again with the same settings. A failed build leaves the old app running.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Restart {}

/// Close the app and remove its display. Logs stay readable.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Stop {}

#[async_trait]
impl Operation for Start {
    type Output = Rect;
    const NAME: &'static str = "launch";
    const KIND: Kind = Kind::Lifecycle;

    fn overtime(&self) -> Duration {
        OWN_DEADLINES
    }

    fn describe(&self) -> String {
        "start".to_owned()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Rect> {
        Restart {}.run(cx).await
    }

    async fn reply(&self, window: Rect) -> Result<Reply> {
        Ok(Reply::of(window))
    }
}

#[async_trait]
impl Operation for Restart {
    type Output = Rect;
    const NAME: &'static str = "restart";
    const KIND: Kind = Kind::Lifecycle;

    fn overtime(&self) -> Duration {
        OWN_DEADLINES
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Rect> {
        let limit = cx.session.launch_time(cx.options.timeout);
        let launch = tokio::time::timeout(limit, cx.session.launch(cx.options.timeout)).await;
        launch.map_err(|_| Error::timeout(format!("the app did not start in {limit:?}")))?
    }

    async fn reply(&self, window: Rect) -> Result<Reply> {
        Ok(Reply::of(window))
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Stopped {
    ended_by: EndedBy,
    /// The reply's account of an app that had ended by itself, or failed while closing.
    #[serde(skip)]
    account: Reply,
}

#[async_trait]
impl Operation for Stop {
    type Output = Stopped;
    const NAME: &'static str = "stop";
    const KIND: Kind = Kind::Lifecycle;

    fn timeout(&self) -> Duration {
        Duration::from_secs(15)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Self::Output> {
        let run = cx.session.app_run().ok();
        let ended_by = cx.session.stop().await?;
        let exit = run.as_ref().and_then(|run| run.known_exit());
        let failed = run.filter(|run| exit.is_some_and(|exit| run.is_failure(exit, ended_by)));
        let exit = exit.filter(|_| ended_by == EndedBy::Exited || failed.is_some());
        let last_lines = failed.map(|run| run.last_lines()).unwrap_or_default();
        Ok(Stopped { ended_by, account: Reply::default().exited(exit).lines(last_lines) })
    }

    async fn reply(&self, Stopped { ended_by, account }: Stopped) -> Result<Reply> {
        Ok(Reply::default().field("ended_by", ended_by).merge(account))
    }
}

impl Session {
    /// Builds and launches a session that was [prepared](Launch::prepare), and gives its window's
    /// place on the display.
    #[track_caller]
    pub fn start(&self) -> Call<Rect> {
        self.plain(Start::of(self.inner()))
    }

    /// Builds and launches again with the same settings, keeping the display and the baselines.
    ///
    /// # Errors
    ///
    /// Those of [`Launch::start`]. After `build_failed` the old app is still running.
    #[track_caller]
    pub fn restart(&self) -> Call<Rect> {
        self.plain(Restart {})
    }

    /// Asks the app's windows to close, then signals it, then kills it, and removes all that was
    /// started for it. Its [logs](Session::logs) stay readable, and its faults are left
    /// for [`verify`](Session::verify).
    #[track_caller]
    pub fn stop(&self) -> Call<EndedBy> {
        self.plain(Stop {}).map(|stopped| stopped.ended_by)
    }
}
