//! Actions on elements.

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::element_read::{page, read_text};
use super::keyboard::typing_time;
use super::pointer::check_click_count;
use super::screenshot::picture;
use super::target::{Subject, Target};
use super::{Context, Kind, Operation};
use crate::element::{ElementAction, menu_path};
use crate::input::keys;
use crate::record::Content;
use crate::text::quote;
use crate::{Button, Error, Modifier, Outcome, Reply, Result, Screenshot, Selector};

/// How a click reaches an element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClickMethod {
    /// The real pointer, unless the toolkit does not say where the element is.
    #[default]
    Auto,
    /// The real pointer.
    Pointer,
    /// The element's own action, as a screen reader would ask for it.
    Accessibility,
}

/// Click an element once it is unique, visible, enabled, still and uncovered; scrolls to it.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ClickElement {
    #[serde(flatten)]
    subject: Subject,
    button: Option<Button>,
    count: Option<u32>,
    #[serde(default)]
    modifiers: Vec<Modifier>,
    method: Option<ClickMethod>,
}

/// Replace a field's text, or set a spin button, slider or combo box; reads it back.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetValue {
    #[serde(flatten)]
    subject: Subject,
    text: String,
}

/// Other element actions, read back.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Act {
    #[serde(flatten)]
    subject: Subject,
    op: Verb,
    /// select: an option's name; drag_to: a selector; menu: File > Save As
    value: Option<String>,
    /// read: first character
    offset: Option<usize>,
    /// A typed call's destination, in place of `value`.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    onto: Option<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verb {
    Hover,
    Focus,
    Check,
    Uncheck,
    Toggle,
    Expand,
    Collapse,
    Select,
    ScrollIntoView,
    DragTo,
    Highlight,
    Read,
    Menu,
}

impl ClickElement {
    pub(crate) fn on(target: &Target) -> Self {
        Self { subject: Subject::of(target), ..Self::default() }
    }

    fn is_plain(&self) -> bool {
        self.button.unwrap_or_default() == Button::Left
            && self.count.unwrap_or(1) == 1
            && self.modifiers.is_empty()
    }
}

#[async_trait]
impl Operation for ClickElement {
    type Output = Outcome;
    const NAME: &'static str = "click_element";
    const KIND: Kind = Kind::Action;
    const WAITS: bool = true;

    fn validate(&self) -> Result<()> {
        self.subject.selector().and(check_click_count(self.count))?;
        if self.method == Some(ClickMethod::Accessibility) && !self.is_plain() {
            return Err(Error::invalid_input(
                "method accessibility takes no button, count or modifiers; use the pointer",
            ));
        }
        Ok(())
    }

    fn target(&self) -> Option<String> {
        self.subject.text()
    }

    fn describe(&self) -> String {
        format!("click {}", self.target().unwrap_or_default())
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Outcome> {
        let (run, selector) = (cx.session.app_run()?, self.subject.selector()?);
        let mut action = ElementAction::new(cx, &run, self.subject.revision())?;
        let method = match self.method.unwrap_or_default() {
            ClickMethod::Auto if !self.is_plain() => ClickMethod::Pointer,
            method => method,
        };
        let (button, count) = (self.button.unwrap_or_default(), check_click_count(self.count)?);
        let outcome = action.click(&selector, method, button, count, &self.modifiers).await;
        action.finish(outcome).await
    }

    async fn reply(&self, outcome: Outcome) -> Result<Reply> {
        Ok(outcome.into_reply())
    }
}

impl SetValue {
    pub(crate) fn on(target: &Target, text: String) -> Self {
        Self { subject: Subject::of(target), text }
    }
}

#[async_trait]
impl Operation for SetValue {
    type Output = Outcome;
    const NAME: &'static str = "set_value";
    const KIND: Kind = Kind::Action;
    const WAITS: bool = true;
    const CONTENT_ARGUMENTS: &'static [&'static str] = &["text"];

    fn validate(&self) -> Result<()> {
        self.subject.selector().and(keys::of_text(&self.text)).map(drop)
    }

    fn overtime(&self) -> Duration {
        super::action::OBSERVATION_TIME + typing_time(self.text.chars().count())
    }

    fn content(&self) -> Option<Content> {
        Some(Content::Text(self.text.clone()))
    }

    fn target(&self) -> Option<String> {
        self.subject.text()
    }

    fn describe(&self) -> String {
        format!("fill {}", self.target().unwrap_or_default())
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Outcome> {
        // Until the field has been found, the text may be a password.
        cx.set_secret(true);
        let (run, selector) = (cx.session.app_run()?, self.subject.selector()?);
        let mut action = ElementAction::new(cx, &run, self.subject.revision())?;
        let outcome = action.fill(&selector, &self.text).await;
        action.finish(outcome).await
    }

    async fn reply(&self, outcome: Outcome) -> Result<Reply> {
        Ok(outcome.into_reply())
    }
}

/// What came of an [`Act`].
#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "ActResult")]
pub(crate) struct Acted {
    #[serde(flatten)]
    pub outcome: Outcome,
    text: Option<String>,
}

impl Act {
    pub(crate) fn new(target: Option<&Target>, op: Verb, value: Option<String>) -> Self {
        let subject = target.map(Subject::of).unwrap_or_default();
        Self { subject, op, value, offset: None, onto: None }
    }

    pub(crate) fn drag(target: &Target, onto: &Target) -> Self {
        Self { onto: Some(onto.clone()), ..Self::new(Some(target), Verb::DragTo, None) }
    }

    fn verb(&self) -> String {
        serde_json::to_value(self.op)
            .ok()
            .and_then(|op| op.as_str().map(String::from))
            .unwrap_or_default()
    }

    fn value(&self, what: &str) -> Result<&str> {
        let missing = || Error::invalid_input(format!("{} needs a value: {what}", self.verb()));
        self.value.as_deref().ok_or_else(missing)
    }

    fn destination(&self) -> Result<Selector> {
        match &self.onto {
            Some(onto) => onto.selector().cloned(),
            None => self.value("the selector of the element to drop on")?.parse(),
        }
    }

    /// How long a highlight is to stay.
    fn lasts(&self) -> Result<Option<Duration>> {
        let parse = |ms: &str| match ms.trim().parse() {
            Ok(ms @ 1..=60_000) => Ok(Duration::from_millis(ms)),
            _ => Err(Error::invalid_input("a highlight lasts 1 to 60,000 ms")),
        };
        self.value.as_deref().map(parse).transpose()
    }

    fn path(&self) -> Result<Vec<String>> {
        menu_path(self.value("a path such as File > Save As")?)
    }

    async fn perform(&self, action: &mut ElementAction<'_>) -> Result<Outcome> {
        let selector = || self.subject.selector();
        match self.op {
            Verb::Hover => action.hover(&selector()?).await,
            Verb::Focus => action.focus(&selector()?).await,
            Verb::Check => action.set_checked(&selector()?, Some(true)).await,
            Verb::Uncheck => action.set_checked(&selector()?, Some(false)).await,
            Verb::Toggle => action.set_checked(&selector()?, None).await,
            Verb::Expand => action.set_expanded(&selector()?, true).await,
            Verb::Collapse => action.set_expanded(&selector()?, false).await,
            Verb::Select => action.select(&selector()?, self.value.as_deref()).await,
            Verb::ScrollIntoView | Verb::Read => action.scroll_into_view(&selector()?).await,
            Verb::DragTo => action.drag(&selector()?, &self.destination()?).await,
            Verb::Highlight => action.highlight(&selector()?, self.lasts()?).await,
            Verb::Menu => action.menu(self.subject.optional()?.as_ref(), &self.path()?).await,
        }
    }
}

#[async_trait]
impl Operation for Act {
    type Output = Acted;
    const NAME: &'static str = "act";
    const KIND: Kind = Kind::Action;
    const WAITS: bool = true;

    fn validate(&self) -> Result<()> {
        if self.offset.is_some() && self.op != Verb::Read {
            return Err(Error::invalid_input("offset is for op read"));
        }
        match self.op {
            Verb::Menu => return self.subject.optional().and(self.path()).map(drop),
            Verb::DragTo => drop(self.destination()?),
            Verb::Highlight => drop(self.lasts()?),
            Verb::Select => {}
            _ if self.value.is_some() => {
                return Err(Error::invalid_input(format!("{} takes no value", self.verb())));
            }
            _ => {}
        }
        self.subject.selector().map(drop)
    }

    fn actuates(&self) -> bool {
        self.op != Verb::Read
    }

    fn target(&self) -> Option<String> {
        self.subject.text()
    }

    fn describe(&self) -> String {
        let value = self.onto.as_ref().map(Target::to_string).or(self.value.as_deref().map(quote));
        let words = [Some(self.verb()), self.target(), value];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn frame(acted: &Acted) -> Option<&crate::Frame> {
        acted.outcome.screenshot.as_deref()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        if self.op == Verb::Read {
            let text = read_text(cx, &self.subject.selector()?, self.subject.revision()).await?;
            return Ok(Acted { text: Some(text), ..Acted::default() });
        }
        let run = cx.session.app_run()?;
        let mut action = ElementAction::new(cx, &run, self.subject.revision())?;
        let outcome = self.perform(&mut action).await;
        Ok(Acted { outcome: action.finish(outcome).await?, text: None })
    }

    async fn reply(&self, mut acted: Acted) -> Result<Reply> {
        if let Some(text) = &acted.text {
            return page(text, self.offset.unwrap_or(0));
        }
        let shown = match acted.outcome.screenshot.take() {
            Some(screenshot) => picture(Screenshot::clone(&screenshot)).await?,
            None => Reply::default(),
        };
        Ok(acted.outcome.into_reply().merge(shown))
    }
}

option_setters! { ClickElement, SetValue, Act => {
    /// Fails with `stale`, and sends nothing, unless the tree is still at this
    /// [`Snapshot::revision`](crate::Snapshot::revision).
    fn expected_revision(op, revision: u64) { op.subject.expected_revision = Some(revision) }
}}

option_setters! { ClickElement => {
    /// The button to press, in place of the left one.
    fn button(op, button: Button) { op.button = Some(button) }
    /// How often to click: 2 is a double click.
    fn count(op, count: u32) { op.count = Some(count) }
    /// Keys to hold throughout.
    fn modifiers(op, keys: impl IntoIterator<Item = Modifier>) { op.modifiers.extend(keys) }
    /// How the click reaches the element. The default is [`ClickMethod::Auto`].
    fn method(op, method: ClickMethod) { op.method = Some(method) }
}}
