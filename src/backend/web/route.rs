//! Plain data about a page's requests: the rules that stub, change or fail them, and their log.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{quote, shorten};
use crate::{Error, Result};

/// What becomes of a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RouteAction {
    #[default]
    Fulfill,
    Abort,
    Continue,
}

/// What to do with the requests that a route matches.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RouteRule {
    pub action: RouteAction,
    /// Whether the route's address is a regular expression, and not a glob.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub regex: bool,
    /// For how many requests it holds.
    pub times: Option<u32>,
    /// The response's headers, or those to add to the request.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    pub status: Option<u32>,
    pub content_type: Option<String>,
    pub body: Option<String>,
    pub body_base64: Option<String>,
    pub url: Option<String>,
    pub method: Option<String>,
    pub post_data: Option<String>,
}

/// A rule, and the addresses that it is for.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// The addresses, as the caller wrote them.
    pub source: String,
    pub pattern: Regex,
    pub rule: RouteRule,
}

impl Route {
    pub(crate) fn new(source: &str, rule: &RouteRule) -> Result<Self> {
        rule.check()?;
        let is_whole = rule.regex || source.starts_with(['*', '/', '{']) || source.contains(':');
        let expression = if rule.regex { source.to_owned() } else { glob(source) };
        let pattern = Regex::new(&expression)
            .ok()
            .filter(|_| is_whole && !source.is_empty())
            .ok_or_else(|| {
                Error::invalid_input(format!(
                    "{} is no pattern for addresses, such as **/api/*",
                    quote(source)
                ))
            })?;
        Ok(Self { source: source.to_owned(), pattern, rule: rule.clone() })
    }
}

impl RouteRule {
    fn check(&self) -> Result<()> {
        let refuse = |message: &str| Err(Error::invalid_input(message));
        let answers = self.status.is_some() || self.content_type.is_some() || self.body().is_some();
        let changes = self.url.is_some() || self.method.is_some() || self.post_data.is_some();
        let is_token = |text: &String| {
            !text.is_empty()
                && text
                    .bytes()
                    .all(|c| c.is_ascii_graphic() && !br#""(),/:;<=>?@[\]{}"#.contains(&c))
        };
        let values = || self.headers.values().chain(&self.content_type);
        match self.action {
            RouteAction::Abort | RouteAction::Continue if answers => {
                refuse("status, content_type and body are for fulfill")
            }
            RouteAction::Abort | RouteAction::Fulfill if changes => {
                refuse("url, method and post_data are for continue")
            }
            RouteAction::Abort if !self.headers.is_empty() => refuse("abort takes no headers"),
            _ if self.status.is_some_and(|status| !(200..600).contains(&status)) => {
                refuse("status must be 200 to 599")
            }
            _ if self.times == Some(0) => refuse("times must be at least 1"),
            _ if self.body.is_some() && self.body_base64.is_some() => {
                refuse("give body or body_base64, not both")
            }
            _ if self.body_base64.iter().any(|it| BASE64_STANDARD.decode(it).is_err()) => {
                refuse("body_base64 is not base64")
            }
            _ if !self.headers.keys().chain(&self.method).all(is_token) => {
                refuse("a method or a header's name is one word")
            }
            _ if values().any(|value| value.contains(['\r', '\n', '\0'])) => {
                refuse("a header's value is one line")
            }
            _ => Ok(()),
        }
    }

    /// The response's body in base64, if it has one.
    pub(crate) fn body(&self) -> Option<String> {
        self.body_base64.clone().or_else(|| Some(BASE64_STANDARD.encode(self.body.as_ref()?)))
    }
}

/// The expression for a whole address. `**` is anything, `*` anything but a slash, and `{a,b}`
/// either. One that starts with a slash is a path on any host.
fn glob(source: &str) -> String {
    let mut expression = String::from(if source.starts_with('/') { "^[^/]*//[^/]*" } else { "^" });
    let (mut chars, mut is_in_braces) = (source.chars().peekable(), false);
    while let Some(c) = chars.next() {
        is_in_braces |= c == '{';
        match c {
            '*' if chars.next_if_eq(&'*').is_some() => expression += ".*",
            '*' => expression += "[^/]*",
            '{' => expression += "(?:",
            ',' if is_in_braces => expression += "|",
            '}' if std::mem::take(&mut is_in_braces) => expression += ")",
            _ => expression += &regex::escape(c.encode_utf8(&mut [0; 4])),
        }
    }
    expression + "$"
}

/// A request that a page has made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Request {
    /// Its method, such as `GET`.
    pub method: String,
    /// Its address.
    pub url: String,
    /// What it is for: `document`, `fetch`, `xhr`, `image` and so on.
    pub resource_type: String,
    /// The headers that the page gave it, with names in lower case. Cookies are not among them.
    pub headers: BTreeMap<String, String>,
    /// Its body as text, up to 16 kB.
    pub post_data: Option<String>,
    /// The status of its response, once that has come.
    pub status: Option<u16>,
    /// Why it failed, such as `net::ERR_FAILED`.
    pub failure: Option<String>,
}

impl Request {
    pub(crate) fn line(&self) -> String {
        let end = self.failure.clone().or(self.status.map(|status| status.to_string()));
        format!(
            "{} {} {}",
            self.method,
            shorten(&self.url, 500),
            end.as_deref().unwrap_or("pending")
        )
    }
}

#[test]
fn a_glob_matches_whole_addresses() {
    let matches =
        |source, url| Route::new(source, &RouteRule::default()).unwrap().pattern.is_match(url);
    assert!(
        matches("**/api/*", "http://a/api/items") && !matches("**/api/*", "http://a/api/items/1")
    );
    assert!(
        matches("**/*.{png,jpg}", "http://a/b/c.jpg")
            && !matches("**/*.{png,jpg}", "http://a/c.pngx")
    );
    assert!(
        matches("/items?id=1", "https://a:1/items?id=1") && !matches("/items", "https://a/b/items")
    );
    for source in ["{open", "api/save"] {
        assert!(Route::new(source, &RouteRule::default()).is_err());
    }
}
