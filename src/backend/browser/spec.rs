//! Which browser a session is to have, checked before anything is started.

use std::ffi::OsString;
use std::path::PathBuf;

use super::policy::Policy;
use super::transport::Endpoint;
use crate::backend::Request;
use crate::backend::web::{WebOptions, address};
use crate::name::check_name;
use crate::text::quote;
use crate::{Error, Result};

/// Where a session's browser comes from.
pub(super) enum Source {
    Launch(Program),
    Attach { endpoint: Endpoint, url: Option<String> },
}

/// A browser to launch.
pub(super) struct Program {
    pub url: String,
    /// The folder of the first page, if that is a file.
    pub folder: Option<PathBuf>,
    pub flags: Vec<OsString>,
    pub headed: bool,
    pub profile: Option<String>,
}

impl Source {
    pub(super) fn resolve(request: &Request<'_>, policy: &Policy) -> Result<Self> {
        let &Request { argv, cwd, web: WebOptions { headed, profile, attach, .. }, .. } = request;
        let page = argv.first().map(|page| page.to_string_lossy()).filter(|page| !page.is_empty());
        let url = page.as_ref().map(|page| address(page, cwd)).transpose()?;
        url.iter().try_for_each(|url| policy.check_address(url))?;
        let flags = argv.get(1..).unwrap_or_default().to_vec();
        if let Some(endpoint) = attach {
            let own = [
                ("headed", *headed),
                ("profile", profile.is_some()),
                ("a flag", !flags.is_empty()),
            ];
            let own = own.into_iter().filter_map(|(name, is_given)| is_given.then_some(name));
            if let Some(name) = request.process_settings.iter().copied().chain(own).next() {
                let message =
                    format!("{name} is for a browser that glass launches, not for attach");
                return Err(Error::invalid_input(message));
            }
            return Ok(Self::Attach { endpoint: Endpoint::parse(endpoint)?, url });
        }
        let url = url.ok_or_else(|| Error::invalid_input("run names no address"))?;
        profile.iter().try_for_each(|name| check_name("profile", name))?;
        flags.iter().try_for_each(|flag| check_flag(&flag.to_string_lossy(), policy))?;
        let file = page.filter(|_| url.starts_with("file:"));
        let file = file.map(|page| cwd.join(page.strip_prefix("file://").unwrap_or(&page)));
        let folder = file.and_then(|file| Some(file.parent()?.to_owned()));
        Ok(Self::Launch(Program { url, folder, flags, headed: *headed, profile: profile.clone() }))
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
