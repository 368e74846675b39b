//! Cookies and web storage.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::hidden_page::HiddenPage;
use super::link::items;
use super::world::World;
use super::{Browser, policy};
use crate::text::quote;
use crate::{Error, ErrorCode, Result};

const FORMAT_VERSION: u32 = 1;
const FILL_STORAGE: &str = "([expected, entries]) => {
  if (origin !== expected) return false;
  for (const [key, value] of entries) localStorage.setItem(key, value);
  return true;
}";

/// A cookie. Its JSON form is the browser's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cookie {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// Its host; with a leading dot, also the hosts below that.
    pub domain: String,
    /// The path below which it is sent.
    pub path: String,
    /// When it expires, in seconds since 1970. Negative for the end of the session.
    pub expires: f64,
    /// Whether scripts are kept from it.
    pub http_only: bool,
    /// Whether it is for secure connections only.
    pub secure: bool,
    /// `Strict`, `Lax` or `None`, if it says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    partition_key: Option<Value>,
}

/// What an export holds.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedState {
    version: u32,
    pub cookies: Vec<Cookie>,
    /// By origin.
    pub local_storage: BTreeMap<String, BTreeMap<String, String>>,
}

impl SavedState {
    /// A parser's complaint can quote the file, which holds secrets, so only its place is told.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let faulty = |cause: serde_json::Error| {
            let (line, column) = (cause.line(), cause.column());
            Error::invalid_input(format!(
                "it is no export of glass: see line {line}, column {column}"
            ))
        };
        match serde_json::from_slice::<Value>(bytes).map_err(faulty)?["version"].as_u64() {
            Some(version) if version != u64::from(FORMAT_VERSION) => Err(Error::unsupported(
                format!("it has format version {version}, and this glass reads {FORMAT_VERSION}"),
            )),
            _ => serde_json::from_slice(bytes).map_err(faulty),
        }
    }
}

impl Browser {
    pub(crate) async fn cookies(&self) -> Result<Vec<Cookie>> {
        let answer = self.ask_front("Storage.getCookies", json!({})).await?;
        let all = items(&answer["cookies"]).iter().filter_map(|it| Cookie::deserialize(it).ok());
        let is_allowed = |cookie: &Cookie| self.may_hold(&cookie.domain);
        let mut cookies: Vec<_> = all.filter(is_allowed).collect();
        cookies.sort_by(|a, b| (&a.domain, &a.name).cmp(&(&b.domain, &b.name)));
        Ok(cookies)
    }

    fn may_hold(&self, domain: &str) -> bool {
        self.policy.allows_host(domain) || self.policy.allows_host(domain.trim_start_matches('.'))
    }

    /// Sets a cookie for the host of the page in front, or with no value removes it.
    pub(crate) async fn set_cookie(&self, name: &str, value: Option<&str>) -> Result<()> {
        let url = self.state().front()?.url.clone();
        let Some(value) = value else {
            let params = json!({ "name": name, "url": url });
            return self.ask_front("Network.deleteCookies", params).await.map(drop);
        };
        let params = json!({ "name": name, "value": value, "url": url, "path": "/" });
        match self.ask_front("Network.setCookie", params).await {
            Ok(answer) if answer["success"] != false => Ok(()),
            Err(error) if error.code() != ErrorCode::BackendFailed => Err(error),
            _ => Err(Error::invalid_input(
                "the browser refused the cookie; it needs an http or https page, and a name and \
                 value with no semicolon or control character",
            )),
        }
    }

    pub(crate) async fn clear_cookies(&self) -> Result<()> {
        self.ask_front("Network.clearBrowserCookies", json!({})).await.map(drop)
    }

    async fn storage_in(
        &self,
        world: &World,
        kind: &str,
        changes: Value,
    ) -> Result<(String, BTreeMap<String, String>)> {
        let answer = self.run(world, json!(["storage", kind, changes])).await?;
        let (origin, entries): (String, Vec<_>) =
            serde_json::from_value(answer).unwrap_or_default();
        Ok((origin, entries.into_iter().collect()))
    }

    /// The local or session storage of the page in front, after setting or removing one entry.
    pub(crate) async fn storage(
        &self,
        is_local: bool,
        change: Option<(&str, Option<&str>)>,
    ) -> Result<BTreeMap<String, String>> {
        let kind = if is_local { "localStorage" } else { "sessionStorage" };
        let changes = json!(Vec::from_iter(change));
        Ok(self.storage_in(&*self.main_world().await?, kind, changes).await?.1)
    }

    /// All cookies, and the local storage of the open pages and of the frames of the one in front.
    pub(crate) async fn export(&self) -> Result<SavedState> {
        let cookies = self.cookies().await?;
        self.read_tree().await?;
        let mut worlds = self.worlds();
        let tabs: Vec<_> =
            self.state().tabs.iter().map(|tab| (tab.session.clone(), tab.target.clone())).collect();
        for (session, frame) in tabs {
            worlds.push(self.world(&session, &frame).await?);
        }
        let mut local_storage = BTreeMap::new();
        for world in worlds {
            match self.storage_in(&world, "localStorage", json!([])).await {
                Ok((origin, entries)) if is_web(&origin) && self.policy.allows(&origin) => {
                    local_storage.insert(origin, entries);
                }
                // Some documents have no storage, and throw when asked.
                Err(error) if error.code() != ErrorCode::InvalidInput => return Err(error),
                _ => {}
            }
        }
        local_storage.retain(|_, entries| !entries.is_empty());
        Ok(SavedState { version: FORMAT_VERSION, cookies, local_storage })
    }

    pub(crate) fn check_import(&self, saved: &SavedState) -> Result<()> {
        if let Some(origin) = saved.local_storage.keys().find(|origin| !is_web(origin)) {
            return Err(Error::invalid_input(format!(
                "{} is no http or https origin",
                quote(origin)
            )));
        }
        let domains = saved.cookies.iter().map(|cookie| &cookie.domain);
        let mut barred = (domains.filter(|domain| !self.may_hold(domain)))
            .chain(saved.local_storage.keys().filter(|origin| !self.policy.allows(origin)));
        barred.next().map_or(Ok(()), |host| Err(policy::denial(host)))
    }

    /// Adds to the cookies and storage that there are.
    pub(crate) async fn import(&self, saved: &SavedState) -> Result<()> {
        self.ask_front("Storage.setCookies", json!({ "cookies": saved.cookies })).await?;
        for (origin, entries) in &saved.local_storage {
            let entries = json!(Vec::from_iter(entries));
            let world = self.main_world().await?;
            if self
                .storage_in(&world, "localStorage", json!([]))
                .await
                .is_ok_and(|it| it.0 == *origin)
            {
                self.storage_in(&world, "localStorage", entries).await?;
                continue;
            }
            let page = HiddenPage::open(self).await?;
            page.pose_as(origin).await?;
            if page.run(FILL_STORAGE, json!([origin, entries])).await? != true {
                return Err(Error::invalid_input(format!("{} is no origin", quote(origin))));
            }
        }
        Ok(())
    }
}

fn is_web(origin: &str) -> bool {
    let host = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
    host.is_some_and(|host| !host.contains(['/', '\\', '@', '?', '#']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Fuzz;

    #[test]
    fn fuzzed_exports_are_never_quoted_in_an_error() {
        let sample = r#"{"version":1,"cookies":[],"local_storage":{"http://a":{"key":"hunter2"}}}"#;
        Fuzz::of([sample]).bytes(|file| {
            let parsed = SavedState::parse(file);
            parsed.inspect_err(|error| assert!(!error.message().contains("hunter2"))).is_ok()
        });
    }
}
