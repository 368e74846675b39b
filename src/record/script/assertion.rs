//! An expectation as a line of a test.

use super::{Argument, Arguments};
use crate::Selector;

/// What a test expects of an element, or with no target of the app.
#[derive(Clone, Debug)]
pub(crate) struct Assertion {
    pub predicate: Predicate,
    pub target: Option<Selector>,
    pub is_negated: bool,
    pub options: Arguments,
}

/// The expectations that an exported test can have, each with its expected value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Predicate {
    Visible,
    Hidden,
    InViewport,
    Enabled,
    Disabled,
    Checked,
    Focused,
    Selected,
    Expanded,
    Editable,
    Empty,
    Texts(Vec<String>),
    ContainsTexts(Vec<String>),
    Title(String),
    TitleMatches(String),
    Url(String),
    UrlMatches(String),
    Text(String),
    ContainsText(String),
    TextMatches(String),
    Value(String),
    Count(usize),
    Log(String),
    LogMatches(String),
    Exit,
    ExitCode(i32),
    ExitSignal(String),
    Lint,
    Outline(String),
}

/// The names of a predicate.
pub(crate) struct Names {
    pub wire: &'static str,
    pub rust: &'static str,
    /// TypeScript has the same, in camel case.
    pub python: &'static str,
    pub flow: &'static str,
}

impl Predicate {
    pub(in crate::record) fn names(&self) -> Names {
        let names = |wire, python| Names { wire, rust: wire, python, flow: wire };
        let exit = names("exit", "to_have_exited");
        match self {
            Self::Visible => names("visible", "to_be_visible"),
            Self::Hidden => names("hidden", "to_be_hidden"),
            Self::InViewport => names("in_viewport", "to_be_in_viewport"),
            Self::Enabled => names("enabled", "to_be_enabled"),
            Self::Disabled => names("disabled", "to_be_disabled"),
            Self::Checked => names("checked", "to_be_checked"),
            Self::Focused => names("focused", "to_be_focused"),
            Self::Selected => names("selected", "to_be_selected"),
            Self::Expanded => names("expanded", "to_be_expanded"),
            Self::Editable => names("editable", "to_be_editable"),
            Self::Empty => names("empty", "to_be_empty"),
            Self::Texts(_) => names("texts", "to_have_text"),
            Self::ContainsTexts(_) => names("contains_texts", "to_contain_text"),
            Self::Title(_) => names("title", "to_have_title"),
            Self::TitleMatches(_) => names("title_matches", "to_have_title"),
            Self::Url(_) => names("url", "to_have_url"),
            Self::UrlMatches(_) => names("url_matches", "to_have_url"),
            Self::Text(_) => names("text", "to_have_text"),
            Self::ContainsText(_) => names("contains_text", "to_contain_text"),
            Self::TextMatches(_) => names("text_matches", "to_have_text"),
            Self::Value(_) => names("value", "to_have_value"),
            Self::Count(_) => names("count", "to_have_count"),
            Self::Log(_) => names("log", "to_have_log"),
            Self::LogMatches(_) => names("log_matches", "to_have_log"),
            Self::Exit => exit,
            Self::ExitCode(_) => Names { rust: "exit_code", ..exit },
            Self::ExitSignal(_) => Names { rust: "exit_signal", ..exit },
            Self::Lint => Names { flow: "lint", ..names("to_pass_lint", "to_pass_lint") },
            Self::Outline(_) => {
                Names { flow: "outline", ..names("to_match_outline", "to_match_outline") }
            }
        }
    }

    /// The expected value, and its name on the wire.
    pub(in crate::record) fn expected(&self) -> Option<(&'static str, Argument)> {
        use Predicate::*;
        match self {
            Visible | Hidden | InViewport | Enabled | Disabled | Checked | Focused | Selected
            | Expanded | Editable | Empty | Exit | Lint => None,
            Texts(texts) | ContainsTexts(texts) => {
                let texts = texts.iter().map(|text| text.as_str().into());
                Some(("expected", Argument::List(texts.collect())))
            }
            Text(text) | ContainsText(text) | TextMatches(text) | Value(text) | Log(text)
            | LogMatches(text) | Outline(text) | Title(text) | TitleMatches(text) | Url(text)
            | UrlMatches(text) => Some(("expected", text.as_str().into())),
            Count(count) => Some(("expected", Argument::Number((*count).into()))),
            ExitCode(code) => Some(("code", (*code).into())),
            ExitSignal(name) => Some(("signal", name.as_str().into())),
        }
    }

    /// The expected value, if that is a regular expression.
    pub(in crate::record) fn regex(&self) -> Option<&str> {
        match self {
            Self::TextMatches(pattern)
            | Self::LogMatches(pattern)
            | Self::TitleMatches(pattern)
            | Self::UrlMatches(pattern) => Some(pattern),
            _ => None,
        }
    }

    pub(in crate::record) fn of(self, target: Selector) -> Assertion {
        Assertion { target: Some(target), ..self.into() }
    }
}

impl From<Predicate> for Assertion {
    fn from(predicate: Predicate) -> Self {
        Self { predicate, target: None, is_negated: false, options: Arguments::default() }
    }
}

impl Assertion {
    /// Sets an option, unless `value` is `None`.
    pub(crate) fn with(mut self, name: &str, value: impl Into<Option<Argument>>) -> Self {
        self.options.set(name, value);
        self
    }

    /// Its selector and its expected text, as far as it has them.
    pub(in crate::record) fn texts(&self) -> impl Iterator<Item = String> {
        let expected = self.predicate.expected().and_then(|(_, it)| it.text().map(String::from));
        let listed = match &self.predicate {
            Predicate::Texts(texts) | Predicate::ContainsTexts(texts) => texts.clone(),
            _ => Vec::new(),
        };
        self.target.iter().map(Selector::to_string).chain(expected).chain(listed)
    }

    pub(in crate::record) fn names_other_elements(&self) -> bool {
        self.options.clone().values_mut().any(|value| matches!(value, Argument::Locator(_)))
    }
}

/// Selectors are equal if they are written alike, however they were built.
impl PartialEq for Assertion {
    fn eq(&self, other: &Self) -> bool {
        (&self.predicate, self.is_negated, &self.options)
            == (&other.predicate, other.is_negated, &other.options)
            && self.texts().eq(other.texts())
    }
}
