//! An expectation as data, and the operation that checks it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::element::{self, Quality, Question, TextComparison};
use super::output::ExpectExit;
use super::poll::Probe;
use super::window::Property;
use crate::a11y::Template;
use crate::op::{
    Context, ExpectLog, ExpectOutlineFile, ExpectScreenshot, ExpectText, ExpectTexts, Kind,
    LintOptions, Operation, Target,
};
use crate::record::{Intent, Recording};
use crate::session::AppRun;
use crate::text::{nearest, quote, shorten, suggestion};
use crate::{Error, ErrorCode, Reply, Result, Selector, Tool};

/// The least time that the app gets to handle its input, however near the deadline is.
const MIN_TIMEOUT: Duration = Duration::from_millis(1500);
/// Room for the app to catch up, and for a last look and its confirmation.
const OVERTIME: Duration = Duration::from_secs(8);

/// Something that should come to hold, of an element or of the whole app.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Expectation<C = Claim> {
    pub target: Option<Target>,
    #[serde(default)]
    pub not: bool,
    /// The test's own words, which lead the report of a failure.
    pub message: Option<String>,
    /// Whether the test goes on after a failure, which its end then reports.
    #[serde(default)]
    pub soft: bool,
    #[serde(flatten)]
    pub claim: C,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Nothing {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Expected<T> {
    pub expected: T,
}

macro_rules! claims {
    ($($name:literal => $variant:ident($arguments:ty),)*) => {
        #[derive(Debug, Serialize)]
        #[serde(tag = "expect")]
        pub(crate) enum Claim {
            $(#[serde(rename = $name)] $variant($arguments),)*
            #[serde(rename = "poll")]
            Poll(Probe),
        }

        /// Each expectation, as a tool that takes its arguments.
        #[cfg(test)]
        pub(crate) fn all_claims() -> Vec<Tool> {
            vec![$(Tool::custom::<Expectation<$arguments>>($name)),*]
        }

        fn parse(name: &str, arguments: Value) -> Result<(Expectation, Option<Duration>)> {
            match name {
                $($name => parse_as($name, arguments, Claim::$variant),)*
                _ => Err(Error::invalid_input(format!(
                    "there is no expectation {}{}; there are {}",
                    quote(name),
                    suggestion(nearest(name, [$($name),*])),
                    [$($name),*].join(", ")
                ))),
            }
        }
    };
}

claims! {
    "visible" => Visible(Nothing),
    "hidden" => Hidden(Nothing),
    "in_viewport" => InViewport(Nothing),
    "enabled" => Enabled(Nothing),
    "disabled" => Disabled(Nothing),
    "checked" => Checked(Nothing),
    "focused" => Focused(Nothing),
    "selected" => Selected(Nothing),
    "expanded" => Expanded(Nothing),
    "editable" => Editable(Nothing),
    "empty" => Empty(Nothing),
    "text" => Text(ExpectText),
    "contains_text" => ContainsText(ExpectText),
    "text_matches" => TextMatches(ExpectText),
    "value" => Value(ExpectText),
    "texts" => Texts(ExpectTexts),
    "contains_texts" => ContainsTexts(ExpectTexts),
    "title" => Title(ExpectText),
    "title_matches" => TitleMatches(ExpectText),
    "url" => Url(ExpectText),
    "url_matches" => UrlMatches(ExpectText),
    "count" => Count(Expected<usize>),
    "log" => Log(ExpectLog),
    "log_matches" => LogMatches(ExpectLog),
    "exit" => Exit(ExpectExit),
    "to_pass_lint" => ToPassLint(LintOptions),
    "to_match_outline" => ToMatchOutline(Expected<String>),
    "to_match_outline_file" => ToMatchOutlineFile(ExpectOutlineFile),
    "to_match_screenshot" => ToMatchScreenshot(ExpectScreenshot),
}

fn parse_as<A: DeserializeOwned + JsonSchema>(
    name: &'static str,
    arguments: Value,
    variant: fn(A) -> Claim,
) -> Result<(Expectation, Option<Duration>)> {
    let mut arguments = Tool::custom::<Expectation<A>>(name).check(arguments)?;
    let timeout = arguments.remove("timeout_ms").and_then(|ms| ms.as_u64());
    let Expectation { target, not, message, soft, claim } =
        serde_json::from_value(arguments.into())
            .map_err(|cause| Error::invalid_input(cause.to_string()))?;
    let expectation = Expectation { target, not, message, soft, claim: variant(claim) };
    Ok((expectation, timeout.map(Duration::from_millis)))
}

/// A claim whose arguments have been checked.
enum Plan<'a> {
    Tree(Question<'a>),
    Window(Property, regex::Regex, TextComparison),
    Poll(&'a Probe),
    Log(&'a ExpectLog, regex::Regex),
    Exit(&'a ExpectExit),
    Lint(&'a LintOptions),
    OutlineFile(&'a ExpectOutlineFile),
    Screenshot(&'a ExpectScreenshot),
}

impl Expectation {
    /// The expectation called `name` and its timeout, on top of a `target` and `not` of the caller's.
    pub(crate) fn from_json(
        name: &str,
        arguments: Value,
        target: Option<&Target>,
        not: bool,
    ) -> Result<(Self, Option<Duration>)> {
        let (mut parsed, timeout) = parse(name, arguments)?;
        if parsed.target.is_some() && target.is_some() {
            return Err(Error::invalid_input("a locator is its own target; leave target out"));
        }
        parsed.target = parsed.target.or(target.cloned());
        parsed.not ^= not;
        Ok((parsed, timeout))
    }

    fn selector(&self) -> Result<Option<&Selector>> {
        self.target.as_ref().map(Target::selector).transpose()
    }

    fn plan(&self) -> Result<Plan<'_>> {
        let selector = self.selector()?;
        let element = || {
            selector.ok_or_else(|| {
                Error::invalid_input("this is expected of an element; give a locator or a target")
            })
        };
        let app = || match selector {
            Some(_) => Err(Error::invalid_input("this is expected of the app, not of an element")),
            None => Ok(()),
        };
        let is = |quality| Ok(Plan::Tree(Question::Is(element()?, quality)));
        let has = |quality| element()?.check_has_states().and(is(quality));
        let reads = |text: &ExpectText, how| is(Quality::Reads(text.pattern(how)?, how));
        let each = |texts: &ExpectTexts, how| {
            let among_others = how == TextComparison::Part;
            Ok(Plan::Tree(Question::Texts(element()?, texts.patterns(how)?, among_others)))
        };
        let shows = |property, text: &ExpectText, how| {
            app().and(text.pattern(how)).map(|pattern| Plan::Window(property, pattern, how))
        };
        match &self.claim {
            Claim::Visible(_) => is(Quality::Visible),
            Claim::Hidden(_) => is(Quality::Hidden),
            Claim::InViewport(_) => is(Quality::InViewport),
            Claim::Enabled(_) => has(Quality::Enabled),
            Claim::Disabled(_) => has(Quality::Disabled),
            Claim::Checked(_) => has(Quality::Checked),
            Claim::Focused(_) => has(Quality::Focused),
            Claim::Selected(_) => has(Quality::Selected),
            Claim::Expanded(_) => has(Quality::Expanded),
            Claim::Editable(_) => has(Quality::Editable),
            Claim::Empty(_) => is(Quality::Empty),
            Claim::Texts(texts) => each(texts, TextComparison::Whole),
            Claim::ContainsTexts(texts) => each(texts, TextComparison::Part),
            Claim::Title(text) => shows(Property::Title, text, TextComparison::Whole),
            Claim::TitleMatches(text) => shows(Property::Title, text, TextComparison::Regex),
            Claim::Url(text) => shows(Property::Url, text, TextComparison::Value),
            Claim::UrlMatches(text) => shows(Property::Url, text, TextComparison::Regex),
            Claim::Poll(probe) => Ok(Plan::Poll(probe)),
            Claim::Text(text) => reads(text, TextComparison::Whole),
            Claim::ContainsText(text) => reads(text, TextComparison::Part),
            Claim::TextMatches(text) => reads(text, TextComparison::Regex),
            Claim::Value(text) => reads(text, TextComparison::Value),
            Claim::Count(count) => Ok(Plan::Tree(Question::Count(element()?, count.expected))),
            Claim::Log(log) => app().and(log.literal()).map(|pattern| Plan::Log(log, pattern)),
            Claim::LogMatches(log) => app().and(log.regex()).map(|pattern| Plan::Log(log, pattern)),
            Claim::Exit(exit) => app().and(exit.validate(self.not)).map(|()| Plan::Exit(exit)),
            Claim::ToPassLint(options) => options.validate().map(|()| Plan::Lint(options)),
            Claim::ToMatchOutline(outline) => {
                Ok(Plan::Tree(Question::Outline(selector, outline.expected.parse::<Template>()?)))
            }
            Claim::ToMatchOutlineFile(file) => {
                file.stored.validate().map(|()| Plan::OutlineFile(file))
            }
            Claim::ToMatchScreenshot(picture) => {
                picture.validate(selector.is_some()).map(|()| Plan::Screenshot(picture))
            }
        }
    }

    fn predicate(&self) -> String {
        match &self.claim {
            Claim::Visible(_) => "be visible".into(),
            Claim::Hidden(_) => "be hidden".into(),
            Claim::InViewport(_) => "be in the viewport".into(),
            Claim::Enabled(_) => "be enabled".into(),
            Claim::Disabled(_) => "be disabled".into(),
            Claim::Checked(_) => "be checked".into(),
            Claim::Focused(_) => "be focused".into(),
            Claim::Selected(_) => "be selected".into(),
            Claim::Expanded(_) => "be expanded".into(),
            Claim::Editable(_) => "be editable".into(),
            Claim::Empty(_) => "be empty".into(),
            Claim::Texts(texts) => format!("have the texts {texts}"),
            Claim::ContainsTexts(texts) => format!("contain the texts {texts}"),
            Claim::Title(text) => format!("have the title {text}"),
            Claim::TitleMatches(text) => format!("have a title that matches {text}"),
            Claim::Url(text) => format!("have the address {text}"),
            Claim::UrlMatches(text) => format!("have an address that matches {text}"),
            Claim::Poll(_) => "meet the condition".into(),
            Claim::Text(text) => format!("have the text {text}"),
            Claim::ContainsText(text) => format!("contain the text {text}"),
            Claim::TextMatches(text) => format!("have a text that matches {text}"),
            Claim::Value(text) => format!("have the value {text}"),
            Claim::Count(count) => format!("have a count of {}", count.expected),
            Claim::Log(log) => format!("log {log}"),
            Claim::LogMatches(log) => format!("log a line that matches {log}"),
            Claim::Exit(exit) => exit.to_string(),
            Claim::ToPassLint(_) => "pass the lint".into(),
            Claim::ToMatchOutline(_) => "match the outline".into(),
            Claim::ToMatchOutlineFile(file) => format!("match the outline {}", file.stored),
            Claim::ToMatchScreenshot(picture) => format!("match the screenshot {}", picture.stored),
        }
    }
}

#[async_trait]
impl Operation for Expectation {
    type Output = ();
    const NAME: &'static str = "expect";
    const KIND: Kind = Kind::Wait;

    fn validate(&self) -> Result<()> {
        self.plan().map(drop)
    }

    fn overtime(&self) -> Duration {
        match &self.claim {
            Claim::ToMatchScreenshot(picture) => OVERTIME.saturating_add(picture.quiet()),
            _ => OVERTIME,
        }
    }

    fn target(&self) -> Option<String> {
        self.target.as_ref().map(Target::to_string)
    }

    fn describe(&self) -> String {
        let subject = self.target().unwrap_or_else(|| "the app".to_owned());
        let lead = self.message.as_ref().map(|it| format!("{}: ", shorten(it, 1000)));
        let (lead, not) = (lead.unwrap_or_default(), if self.not { "not " } else { "" });
        format!("{lead}expect {subject} {not}to {}", self.predicate())
    }

    fn recording(&self) -> Recording {
        self.assertion().map_or(Intent::Other, Intent::Expect).into()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<()> {
        let check = Check { cx, wanted: !self.not };
        let result = match self.plan()? {
            Plan::Tree(question) => element::expect(&check, &question).await,
            Plan::Window(property, pattern, how) => property.expect(&check, &pattern, how).await,
            Plan::Poll(probe) => probe.expect(&check).await,
            Plan::Log(log, pattern) => log.expect(&check, &pattern).await,
            Plan::Exit(exit) => exit.expect(&check).await,
            Plan::Lint(options) => super::lint::expect(&check, options, self.selector()?).await,
            Plan::OutlineFile(file) => file.expect(&check, self.selector()?).await,
            Plan::Screenshot(picture) => picture.expect(&check, self.selector()?).await,
        };
        result.map_err(|error| match is_about_the_app(error.code()) {
            true => error.failing_expectation(),
            false => error,
        })
    }

    async fn reply(&self, (): ()) -> Result<Reply> {
        Ok(Reply::default().field("matched", true))
    }
}

/// Whether the app is at fault, and not the call or the machine.
pub(super) fn is_about_the_app(code: ErrorCode) -> bool {
    use ErrorCode::{Ambiguous, AppExited, NotFound, Stale, Timeout};
    matches!(code, Timeout | NotFound | Ambiguous | Stale | AppExited)
}

/// An expectation that is being checked.
pub(super) struct Check<'a> {
    pub cx: &'a Context<'a>,
    /// False if it is negated.
    pub wanted: bool,
}

impl Check<'_> {
    /// The app, once it has handled all input. A frozen one is a `timeout`.
    pub(super) async fn caught_up(&self) -> Result<Arc<AppRun>> {
        let run = self.cx.session.app_run()?;
        let answer = timeout_at(self.max_wait(), run.round_trip()).await;
        answer.map_err(|_| self.timed_out_since("the app is not responding"))??;
        Ok(run)
    }

    /// The deadline, or later if that leaves the app no time to answer.
    pub(super) fn max_wait(&self) -> Instant {
        self.cx.deadline.max(Instant::now() + MIN_TIMEOUT)
    }

    pub(super) fn timed_out(&self) -> Error {
        Error::timeout(format!("timed out after {:?}", self.cx.timeout))
    }

    pub(super) fn timed_out_since(&self, reason: impl std::fmt::Display) -> Error {
        Error::timeout(format!("timed out after {:?}: {reason}", self.cx.timeout))
    }
}
