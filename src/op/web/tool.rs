//! The arguments and replies of the `web` tool.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PAGE_TIMEOUT;
use crate::op::clipboard::page_of_text;
use crate::op::{Context, DEFAULT_TIMEOUT, Kind, Operation, Target, screenshot};
use crate::record::Content;
use crate::{
    Cookie, Download, Error, Frame, ImageFormat, Outcome, Page, Profile, Reply, Result, Screenshot,
};

/// Browser. value: script (with target, el=>…), URL part, prompt reply, WxH, setting, or what to
/// set under name (none removes). path: file to write or import. Selectors take css="…".
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(in crate::op) struct WebOperation {
    pub(super) op: Verb,
    pub(super) value: Option<String>,
    pub(super) name: Option<String>,
    pub(super) target: Option<Target>,
    pub(super) path: Option<PathBuf>,
    pub(super) files: Option<Vec<PathBuf>>,
    pub(super) offset: Option<usize>,
}

/// Each verb's name, the arguments that it needs, and those that it may take.
macro_rules! verbs {
    ($($(#[$attribute:meta])* $verb:ident: $needs:literal, $takes:literal;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub(super) enum Verb {
            $($(#[$attribute])* $verb,)*
        }

        impl Verb {
            fn arguments(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$verb => ($needs, $takes),)*
                }
            }
        }
    };
}

verbs! {
    #[default]
    Page: "", "";
    Text: "", "target offset";
    Html: "", "target offset";
    Evaluate: "value", "target offset";
    WaitLoad: "", "";
    WaitUrl: "value", "";
    WaitIdle: "", "";
    WaitTrue: "value", "";
    Accept: "", "value";
    Dismiss: "", "";
    RejectConsent: "", "";
    AcceptConsent: "", "";
    Upload: "files", "target";
    Download: "path", "";
    Screenshot: "", "path";
    Pdf: "path", "";
    Cookies: "", "offset";
    SetCookie: "name", "value";
    ClearCookies: "", "";
    Storage: "", "offset";
    SetStorage: "name", "value";
    SessionStorage: "", "offset";
    SetSessionStorage: "name", "value";
    Export: "path", "";
    Import: "path", "";
    Viewport: "value", "";
    UserAgent: "value", "";
    Locale: "value", "";
    Timezone: "value", "";
    Profiles: "", "";
    DeleteProfile: "name", "";
}

impl Verb {
    pub(super) fn waits(self) -> bool {
        matches!(self, Self::WaitLoad | Self::WaitUrl | Self::WaitIdle | Self::WaitTrue)
    }

    fn name(self) -> String {
        serde_json::to_value(self)
            .ok()
            .and_then(|it| it.as_str().map(String::from))
            .unwrap_or_default()
    }
}

/// What a web operation gives. Each verb sets its own fields.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "WebResult")]
pub(crate) struct Answer {
    pub(super) outcome: Option<Outcome>,
    pub(super) page: Option<Page>,
    pub(super) text: Option<String>,
    pub(super) value: Option<Value>,
    pub(super) matched: Option<bool>,
    pub(super) cookies: Option<Vec<Cookie>>,
    pub(super) download: Option<Download>,
    pub(super) profiles: Option<Vec<Profile>>,
    #[serde(skip)]
    pub(super) frame: Option<Frame>,
}

#[async_trait]
impl Operation for WebOperation {
    type Output = Answer;
    const NAME: &'static str = "web";
    const KIND: Kind = Kind::Action;
    const WAITS: bool = true;
    const CONTENT_ARGUMENTS: &'static [&'static str] = &["value"];

    fn validate(&self) -> Result<()> {
        let (needs, takes) = self.op.arguments();
        let given = [
            ("value", self.value.is_some()),
            ("name", self.name.is_some()),
            ("target", self.target.is_some()),
            ("path", self.path.is_some()),
            ("files", self.files.is_some()),
            ("offset", self.offset.is_some()),
        ];
        let fault =
            |fault: String| Err(Error::invalid_input(format!("{} {fault}", self.op.name())));
        if given.contains(&(needs, false)) {
            return fault(format!("needs {needs}"));
        }
        let is_extra =
            |(name, is_given): &&(&str, bool)| *is_given && *name != needs && !takes.contains(name);
        if let Some((name, _)) = given.iter().find(is_extra) {
            return fault(format!("takes no {name}"));
        }
        if let Some(file) = self.files.iter().flatten().find(|file| !file.is_file()) {
            return fault(format!("finds no file {file:?}"));
        }
        match (self.op, &self.path) {
            (Verb::Screenshot, Some(path)) if ImageFormat::of_path(path).is_none() => {
                return fault("needs a path that ends in .png, .webp or .jpg".into());
            }
            (Verb::WaitUrl, _) => drop(self.url_pattern()?),
            (Verb::Viewport | Verb::UserAgent | Verb::Locale | Verb::Timezone, _) => {
                drop(self.emulation()?);
            }
            _ => {}
        }
        Target::check(&self.target).map(drop)
    }

    fn timeout(&self) -> Duration {
        match self.op {
            Verb::Download | Verb::Pdf | Verb::Screenshot | Verb::Import => PAGE_TIMEOUT,
            Verb::WaitLoad | Verb::WaitIdle => PAGE_TIMEOUT,
            _ => DEFAULT_TIMEOUT,
        }
    }

    /// Script can do anything, and an export takes a login away.
    fn actuates(&self) -> bool {
        use Verb::*;
        !matches!(
            self.op,
            Page | Text
                | Html
                | WaitLoad
                | WaitUrl
                | WaitIdle
                | Screenshot
                | Pdf
                | Cookies
                | Storage
                | SessionStorage
                | Profiles
        )
    }

    fn content(&self) -> Option<Content> {
        match self.op {
            Verb::SetCookie | Verb::SetStorage | Verb::SetSessionStorage => Some(Content::Secret),
            Verb::Evaluate | Verb::WaitTrue | Verb::Accept => self.value.clone().map(Content::Text),
            _ => None,
        }
    }

    fn target(&self) -> Option<String> {
        self.target.as_ref().map(Target::to_string)
    }

    fn describe(&self) -> String {
        let words = [Some(format!("web {}", self.op.name())), self.target()];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn frame(answer: &Answer) -> Option<&Frame> {
        answer.frame.as_ref()
    }

    fn matched(answer: &Answer) -> bool {
        answer.matched != Some(false)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Answer> {
        self.perform(cx).await
    }

    async fn reply(&self, answer: Answer) -> Result<Reply> {
        let Answer { outcome, page, text, value, matched, cookies, download, profiles, frame } =
            answer;
        let cookies = cookies.map(|all| {
            let lines = all.iter().filter_map(|cookie| serde_json::to_string(cookie).ok());
            lines.collect::<Vec<_>>().join("\n")
        });
        let long = text.or(cookies).or(value.as_ref().map(Value::to_string));
        let mut reply =
            long.map(|it| page_of_text(&it, self.offset.unwrap_or(0))).unwrap_or_default();
        if let Some(mut outcome) = outcome.map(Outcome::into_reply) {
            // A result that fills the reply leaves no room for the report.
            let room =
                Reply::MAX_TEXT.saturating_sub(reply.app_text.as_ref().map_or(0, String::len));
            outcome.app_text.take_if(|report| report.len() > room);
            reply = reply.merge(outcome);
        }
        if let Some(frame) = frame {
            reply = match self.path {
                Some(_) => Reply::of(frame.size()),
                None => {
                    let (origin, clipped, covered) = Default::default();
                    screenshot::picture(Screenshot { frame, origin, clipped, covered }).await?
                }
            };
        }
        let path = self.path.as_ref().and_then(|path| std::path::absolute(path).ok());
        let saved =
            download.as_ref().map(|it| format!("downloaded {}", crate::text::quote(&it.name)));
        Ok(reply
            .field("matched", matched)
            .field("status", page.as_ref().and_then(|page| page.status))
            .field("path", path.map(|path| path.to_string_lossy().into_owned()))
            .field("bytes", download.map(|download| download.bytes))
            .field("profiles", profiles)
            .lines(page.as_ref().map(Page::line).into_iter().chain(saved))
            .matched(matched.unwrap_or(true)))
    }
}
