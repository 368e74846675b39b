//! Checks a launch, and fills in its defaults.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::{Launch, WindowHint};
use crate::backend::DesktopSpec;
use crate::backend::android::AndroidSpec;
use crate::backend::browser::BrowserSpec;
use crate::name::check_name;
use crate::process::{AppSpec, Home};
use crate::session::Attach;
use crate::text::quote;
use crate::{AuditLog, Backend, Error, Interaction, Result, Sandbox, Session, env, op};

/// A checked [`Launch`], with every default filled in.
pub(crate) struct Settings {
    pub name: String,
    pub app: AppSpec,
    pub build: Option<String>,
    pub desktop: DesktopSpec,
    pub browser: Option<BrowserSpec>,
    pub android: Option<AndroidSpec>,
    pub attach: Option<Attach>,
    pub hint: WindowHint,
    pub timeout: Option<Duration>,
    pub dwell: Duration,
    pub interaction: Interaction,
    pub overrides: env::Overrides,
    /// The arguments of `start` that would launch it again.
    pub recipe: serde_json::Map<String, serde_json::Value>,
}

impl Launch {
    /// Takes out the window to attach to, if there is one. Nothing of a launch goes with it.
    fn take_window(&mut self) -> Result<Option<Attach>> {
        let target = self.web.attach.as_deref().filter(|_| self.backend != Some(Backend::Browser));
        let Some(window) = target.map(Attach::parse).transpose()?.flatten() else {
            return Ok(None);
        };
        if matches!(self.backend, Some(Backend::Wayland | Backend::Android)) {
            return Err(Error::unsupported("attach needs an X display, which Xwayland is too"));
        }
        let given = [
            ("run", self.argv != [""]),
            ("build", self.build.is_some()),
            ("env", !self.env.is_empty()),
            ("sandbox", self.sandbox.is_some_and(|level| level != Sandbox::Off)),
            ("readable", !self.readable.is_empty()),
            ("writable", !self.writable.is_empty()),
            ("home", self.home.is_some()),
            ("window_hint", self.hint.title.is_some() || self.hint.class.is_some()),
            ("size", self.size.is_some()),
            ("scale", self.scale.is_some()),
            ("theme", self.theme.is_some()),
            ("locale", self.locale.is_some()),
            ("headed", self.web.headed),
            ("profile", self.web.profile.is_some()),
            ("web", self.web.embedded),
        ];
        if let Some((name, _)) = given.iter().find(|(_, is_given)| *is_given) {
            let message = format!("{name} is for an app that glass launches, not for attach");
            return Err(Error::invalid_input(message));
        }
        Sandbox::resolve(Some(Sandbox::Off))
            .map_err(|error| error.context("an app that glass attaches to has no sandbox"))?;
        (self.web.attach, self.sandbox) = (None, Some(Sandbox::Off));
        self.backend.get_or_insert_default();
        self.argv.clear();
        Ok(Some(window))
    }

    pub(super) fn resolve(mut self, overrides: env::Overrides) -> Result<Session> {
        check_name("session", &self.name)?;
        self.check_strings()?;
        let attach = self.take_window()?;
        let cwd = existing("cwd", Path::new("."), self.cwd.as_deref().unwrap_or(Path::new(".")))?;
        if !cwd.is_dir() {
            return Err(Error::invalid_input(format!("cwd {cwd:?} is not a folder")));
        }
        // A build may be what creates a path.
        let resolve = |what, paths: &[PathBuf]| -> Result<Vec<_>> {
            let one = |path: &PathBuf| match self.build {
                Some(_) => Ok(cwd.join(path)),
                None => existing(what, &cwd, path),
            };
            paths.iter().map(one).collect()
        };
        let implied = self.web.imply_browser(&self.argv).then_some(Backend::Browser);
        let implied =
            implied.or(AndroidSpec::is_implied_by(&self.argv).then_some(Backend::Android));
        let desktop = DesktopSpec::resolve(self.backend.or(implied), self.size, self.a11y)?
            .with_looks(self.scale, self.theme, self.locale.as_deref())?;
        let recipe = self.recipe(&cwd, desktop.backend);
        let launch_only = [
            ("build", self.build.is_some()),
            ("env", !self.env.is_empty()),
            ("sandbox", self.sandbox.is_some()),
            ("readable", !self.readable.is_empty()),
            ("writable", !self.writable.is_empty()),
            ("home", self.home.is_some()),
            ("size", self.size.is_some()),
            ("scale", self.scale.is_some()),
            ("theme", self.theme.is_some()),
            ("locale", self.locale.is_some()),
        ];
        let android = (desktop.backend == Backend::Android).then(|| {
            // A build gets the variables.
            let applies = |name| {
                matches!(name, "build" | "sandbox") || (name == "env" && self.build.is_some())
            };
            let foreign = launch_only.into_iter().filter(|(name, _)| !applies(*name));
            let foreign: Vec<_> = foreign.chain([("web", self.web.embedded)]).collect();
            AndroidSpec::resolve(&self.argv, &cwd, Sandbox::resolve(self.sandbox)?, &foreign)
        });
        let android = android.transpose()?;
        let is_launched = attach.is_none() && android.is_none() && self.web.attach.is_none();
        let browser =
            BrowserSpec::resolve(desktop.backend, self.web, &self.argv, &cwd, &launch_only)?;
        let app = AppSpec {
            readable: resolve("readable", &self.readable)?,
            writable: resolve("writable", &self.writable)?,
            home: if is_launched { home(&cwd, self.home.as_deref())? } else { Home::Inherited },
            argv: self.argv,
            cwd,
            inherited: self.inherited.unwrap_or_else(|| std::env::vars_os().collect()),
            env: self.env,
            sandbox: Sandbox::resolve(self.sandbox)?,
        };
        let settings = Settings {
            name: self.name,
            app,
            build: self.build.filter(|command| !command.trim().is_empty()),
            desktop,
            browser,
            android,
            attach,
            hint: self.hint,
            interaction: self.interaction,
            timeout: self.timeout.map(op::check_timeout).transpose()?,
            dwell: Duration::from_millis(env::TYPE_DWELL_MS.parse::<u16>()?.unwrap_or(0).into()),
            overrides,
            recipe,
        };
        let audit = self.audit.map_or_else(AuditLog::from_env, |log| Ok(Some(log)))?;
        Ok(Session::new(settings, audit, self.evidence))
    }

    fn check_strings(&self) -> Result<()> {
        if self.argv.first().is_none_or(|program| program.is_empty()) && self.web.attach.is_none() {
            return Err(Error::invalid_input("run names no program"));
        }
        if let [program, _, ..] = &self.argv[..]
            && let Some((name, _)) = program.to_str().and_then(|word| word.split_once('='))
            && (1..=80).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return Err(Error::invalid_input(format!(
                "run goes through no shell, so it starts with the program; set {name} with env"
            )));
        }
        if let Some(name) = self.env.keys().find(|name| name.is_empty() || name.contains('=')) {
            return Err(Error::invalid_input(format!("{} cannot name a variable", quote(name))));
        }
        let strings = self.env.keys().chain(self.env.values()).chain(&self.build).map(OsStr::new);
        let mut strings = strings.chain(self.argv.iter().map(OsString::as_os_str));
        if strings.any(|text| text.as_encoded_bytes().contains(&0)) {
            return Err(Error::invalid_input("run, build and env cannot hold a NUL character"));
        }
        Ok(())
    }
}

fn home(cwd: &Path, folder: Option<&Path>) -> Result<Home> {
    let refuse = |folder, why: &str| Err(Error::invalid_input(format!("home {folder:?} {why}")));
    match folder {
        None if cfg!(windows) => Ok(Home::Inherited),
        None => Ok(Home::Private),
        Some(_) if cfg!(windows) => {
            Err(Error::unsupported("home is not for Windows, where an app has your profile"))
        }
        Some(folder) if folder.as_os_str().is_empty() || folder.starts_with("~") => {
            refuse(folder, "goes through no shell; give the folder's path")
        }
        Some(folder) if cwd.join(folder).is_dir() => {
            existing("home", cwd, folder).map(Home::Folder)
        }
        Some(folder) if cwd.join(folder).exists() => refuse(folder, "is not a folder"),
        Some(folder) => Ok(Home::Folder(cwd.join(folder))),
    }
}

/// With no `..`: in the sandbox, the folder that one leaves may not be there.
fn existing(what: &str, base: &Path, path: &Path) -> Result<PathBuf> {
    let found = std::path::absolute(base.join(path)).and_then(|path| {
        let climbs = path.components().any(|part| part == Component::ParentDir);
        if climbs { dunce::canonicalize(path) } else { path.metadata().map(|_| path) }
    });
    found.map_err(|cause| Error::invalid_input(format!("{what} {path:?}: {cause}")))
}
