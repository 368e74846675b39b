//! Which browser a session is to have, checked before anything is started.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::policy::{Policy, scheme_of};
use super::transport::Endpoint;
use crate::name::check_name;
use crate::text::quote;
use crate::{Backend, Error, Result};

/// What a [`Launch`](crate::Launch) says about the web.
#[derive(Clone, Debug, Default)]
pub(crate) struct WebOptions {
    pub headed: bool,
    pub profile: Option<String>,
    pub attach: Option<String>,
    /// The app on a desktop backend has a browser inside.
    pub embedded: bool,
}

impl WebOptions {
    /// Whether only the browser backend can be meant.
    pub(crate) fn imply_browser(&self, run: &[OsString]) -> bool {
        let scheme = run.first().and_then(|first| scheme_of(first.to_str()?));
        self.need_browser() || matches!(scheme.as_deref(), Some("http" | "https" | "file"))
    }

    fn need_browser(&self) -> bool {
        self.headed || self.profile.is_some() || self.attach.is_some()
    }
}

pub(crate) struct BrowserSpec {
    pub(super) source: Source,
    pub(super) policy: Policy,
}

pub(super) enum Source {
    Launch(Program),
    Attach { endpoint: Endpoint, url: Option<String> },
    Embedded,
}

pub(super) struct Program {
    pub url: String,
    /// The folder of a page that is a file.
    pub folder: Option<PathBuf>,
    pub flags: Vec<OsString>,
    pub headed: bool,
    pub profile: Option<String>,
    /// Whether it is known that the browser cannot have its own sandbox.
    pub is_unsandboxed: AtomicBool,
}

impl BrowserSpec {
    /// `None` for an app with no browser. `launch_only` names the settings that were given and
    /// only mean something to a process of glass's own.
    pub(crate) fn resolve(
        backend: Backend,
        options: WebOptions,
        run: &[OsString],
        cwd: &Path,
        launch_only: &[(&str, bool)],
    ) -> Result<Option<Self>> {
        if backend != Backend::Browser {
            if options.need_browser() {
                return Err(Error::invalid_input(
                    "headed, profile and attach need backend browser",
                ));
            }
            let spec = || Ok(Self { source: Source::Embedded, policy: Policy::from_env()? });
            return options.embedded.then(spec).transpose();
        }
        let policy = Policy::from_env()?;
        let page = run.first().map(|page| page.to_string_lossy()).filter(|page| !page.is_empty());
        let url = page.as_ref().map(|page| address(page, cwd)).transpose()?;
        url.iter().try_for_each(|url| policy.check_address(url))?;
        let flags = run.get(1..).unwrap_or_default().to_vec();
        let WebOptions { headed, profile, attach, .. } = options;
        if let Some(endpoint) = attach {
            let own =
                [("headed", headed), ("profile", profile.is_some()), ("a flag", !flags.is_empty())];
            if let Some((name, _)) = launch_only.iter().chain(&own).find(|(_, is_given)| *is_given)
            {
                let message =
                    format!("{name} is for a browser that glass launches, not for attach");
                return Err(Error::invalid_input(message));
            }
            let source = Source::Attach { endpoint: Endpoint::parse(&endpoint)?, url };
            return Ok(Some(Self { source, policy }));
        }
        let url = url.ok_or_else(|| Error::invalid_input("run names no address"))?;
        profile.iter().try_for_each(|name| check_name("profile", name))?;
        flags.iter().try_for_each(|flag| check_flag(&flag.to_string_lossy(), &policy))?;
        let file = page.filter(|_| url.starts_with("file:"));
        let file = file.map(|page| cwd.join(page.strip_prefix("file://").unwrap_or(&page)));
        let folder = file.and_then(|file| Some(file.parent()?.to_owned()));
        let is_unsandboxed = crate::process::is_root().into();
        let source =
            Source::Launch(Program { url, folder, flags, headed, profile, is_unsandboxed });
        Ok(Some(Self { source, policy }))
    }

    /// What the caller should know about how the browser is run.
    pub(crate) fn warning(&self) -> Option<&'static str> {
        match &self.source {
            Source::Launch(_) if crate::process::is_root() => {
                Some("running as root, so Chromium has --no-sandbox: its own sandbox is off")
            }
            Source::Launch(program) if program.is_unsandboxed.load(Ordering::Relaxed) => Some(
                "it gets no user namespaces here, so Chromium has --no-sandbox: its own sandbox is off",
            ),
            _ => None,
        }
    }
}

fn check_flag(flag: &str, policy: &Policy) -> Result<()> {
    let is_ours = ["--user-data-dir", "--remote-debugging", "--headless"];
    let fault = if !flag.starts_with("--") {
        "is no flag; with backend browser, run is an address and then flags for the browser"
    } else if is_ours.iter().any(|start| flag.starts_with(start)) {
        "is set by glass; see profile and headed"
    } else if policy.limits_hosts() || policy.check_script().is_err() {
        return Err(Error::denied("flags could undo GLASS_WEB_ALLOW and GLASS_WEB_EVALUATE"));
    } else {
        return Ok(());
    };
    Err(Error::invalid_input(format!("{} {fault}", quote(flag))))
}

/// A URL from what people give for one: that, a host with no scheme, or the path of a file.
pub(crate) fn address(given: &str, cwd: &Path) -> Result<String> {
    let given = given.trim();
    if given.is_empty() || given.len() > 2 << 20 || given.contains(char::is_control) {
        return Err(Error::invalid_input(format!("{} is no address", quote(given))));
    }
    let after_colon = given.split_once(':').unwrap_or_default().1;
    let port = after_colon.split(['/', '?', '#']).next().unwrap_or_default();
    let path = cwd.join(given);
    let is_path = given.starts_with('.') || Path::new(given).has_root();
    let is_page = !given.contains([':', '/']) && given.ends_with(".html");
    if !is_path && scheme_of(given).is_some() && port.parse::<u16>().is_err() {
        return Ok(given.to_owned());
    } else if !is_path && !is_page && !path.is_file() {
        return Ok(format!("http://{given}"));
    }
    let mut url = String::from(if path.starts_with("/") { "file://" } else { "file:///" });
    for &byte in path.as_os_str().as_encoded_bytes() {
        let _ = match char::from(byte) {
            c if std::path::is_separator(c) => write!(url, "/"),
            c if c.is_ascii_alphanumeric() || "-._~:".contains(c) => write!(url, "{c}"),
            _ => write!(url, "%{byte:02X}"),
        };
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_a_host_or_a_path() {
        for (given, url) in [
            (" https://app.test/a ", "https://app.test/a"),
            ("localhost:3000/a", "http://localhost:3000/a"),
            ("about:blank", "about:blank"),
            ("a #1.html", "file:///site/a%20%231.html"),
            ("/other/page", "file:///other/page"),
        ] {
            assert_eq!(address(given, Path::new("/site")).unwrap(), url);
        }
        assert!(address("java\nscript:1", Path::new("/site")).is_err());
    }
}
