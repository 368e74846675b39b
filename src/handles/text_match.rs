//! How the `get_by_` methods turn a text into a selector.

use crate::a11y::{Pattern, SelectorKey};
use crate::op::Target;
use crate::{Error, Result, Role, Selector};

/// How a name, label or text is compared. A plain string converts to one, and so does `None`,
/// which matches anything.
///
/// As a name or label a plain string is [`exact`](Self::exact), and as a text it is
/// [`contains`](Self::contains).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextMatch(Form);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    Any,
    Plain(String),
    Exact(String),
    Contains(String),
    Regex(String),
}

impl TextMatch {
    /// The whole text. White space, mnemonics, a trailing colon and an ellipsis do not count.
    pub fn exact(text: impl Into<String>) -> Self {
        Self(Form::Exact(text.into()))
    }

    /// A part of the text, in any case.
    pub fn contains(text: impl Into<String>) -> Self {
        Self(Form::Contains(text.into()))
    }

    /// A regular expression in the syntax of the `regex` crate. Start it with `(?i)` for any case.
    pub fn regex(pattern: impl Into<String>) -> Self {
        Self(Form::Regex(pattern.into()))
    }

    pub(super) fn into_role(self, role: Role) -> Target {
        self.target(Pattern::exact, |name| Selector::by_role(Some(role), name))
    }

    pub(super) fn into_text(self) -> Target {
        self.target(Pattern::contains, |it| Selector::by_text(it.unwrap_or(Pattern::contains(""))))
    }

    pub(super) fn into_label(self) -> Target {
        self.target(Pattern::exact, |it| Selector::by_label(it.unwrap_or(Pattern::contains(""))))
    }

    pub(super) fn into_placeholder(self) -> Target {
        self.into_property(Pattern::contains, SelectorKey::Placeholder)
    }

    pub(super) fn into_test_id(self) -> Target {
        self.into_property(Pattern::exact, SelectorKey::TestId)
    }

    fn into_property(self, plain: fn(&str) -> Pattern, key: SelectorKey) -> Target {
        let any = Selector::by_role(None, None);
        self.target(plain, |it| any.with(key, it.unwrap_or(Pattern::contains(""))))
    }

    fn target(
        self,
        plain: fn(&str) -> Pattern,
        make: impl FnOnce(Option<Pattern>) -> Selector,
    ) -> Target {
        Target::Parsed(make(match self.0 {
            Form::Any => None,
            Form::Plain(text) => Some(plain(&text)),
            Form::Exact(text) => Some(Pattern::exact(&text)),
            Form::Contains(text) => Some(Pattern::contains(&text)),
            Form::Regex(source) => match Pattern::regex(&source, "") {
                Ok(pattern) => Some(pattern),
                Err(error) => return Target::Faulty { source: format!("/{source}/"), error },
            },
        }))
    }
}

/// The selectors of the `get_by_` methods, for callers with no [`Session`](crate::Session) at hand.
/// Each fails with `invalid_input` for a bad regular expression.
impl Selector {
    /// What [`Session::get_by_role`](crate::Session::get_by_role) looks for.
    pub(crate) fn for_role(role: Role, name: impl Into<TextMatch>) -> Result<Self> {
        name.into().into_role(role).selector().cloned()
    }

    /// What the finder called `get_by_` and `way` looks for, such as `get_by_test_id`.
    pub(crate) fn for_text(way: &str, text: TextMatch) -> Result<Self> {
        let target = match way {
            "text" => text.into_text(),
            "label" => text.into_label(),
            "placeholder" => text.into_placeholder(),
            "test_id" => text.into_test_id(),
            _ => return Err(Error::invalid_input(format!("there is no get_by_{way}"))),
        };
        target.selector().cloned()
    }

    /// Those matches that have `text` in them, or unless `wanted` those that do not.
    pub(crate) fn holding(self, text: impl Into<TextMatch>, wanted: bool) -> Result<Self> {
        let narrow =
            |text: Option<_>| self.with_text(text.unwrap_or(Pattern::contains("")), wanted);
        text.into().target(Pattern::contains, narrow).selector().cloned()
    }
}

impl From<&str> for TextMatch {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for TextMatch {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<String> for TextMatch {
    fn from(text: String) -> Self {
        Self(Form::Plain(text))
    }
}

impl From<Option<&str>> for TextMatch {
    fn from(text: Option<&str>) -> Self {
        text.map_or(Self(Form::Any), Self::from)
    }
}
