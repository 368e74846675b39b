//! The language that picks elements.

mod best;
#[cfg(feature = "browser")]
mod css;
mod explain;
mod matching;
mod parse;
mod pattern;
mod print;
mod scanner;
mod step;

use std::borrow::Cow;
use std::str::FromStr;

pub(crate) use best::best_selector;
pub(super) use explain::closest;
pub(crate) use matching::Matches;
pub(super) use matching::innermost;
pub(crate) use pattern::Pattern;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ElementId, Item, Role, State};
use crate::thread_safety::send_and_sync;
use crate::{Error, Result};

const MAX_BYTES: usize = 4096;
const MAX_NESTING: usize = 16;

/// A parsed selector, such as `dialog ~"settings" >> checkbox [!checked]`.
///
/// Any line of an outline is one. `Display` prints a form that parses to the same selector.
///
/// ```
/// let selector: glass::Selector = "role=Button;name=Save".parse()?;
/// assert_eq!(selector.to_string(), r#"button "Save""#);
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Selector {
    /// The steps of the chain, at least one.
    steps: Vec<SelectorStep>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct SelectorStep {
    /// Whether `>` and not `>>` leads to it.
    is_child: bool,
    id: Option<ElementId>,
    revision: Option<u64>,
    role: Option<Role>,
    name: Option<Pattern>,
    /// Whether `name` has to be text that is drawn.
    is_text: bool,
    engine: Option<(Engine, String)>,
    /// Whether it is `..`, which picks the parents of what has been picked so far.
    is_parent: bool,
    /// The sides of `(a) or (b)`.
    alternatives: Vec<Selector>,
    filters: Vec<Filter>,
}

send_and_sync!(SelectorStep {
    is_child,
    id,
    revision,
    role,
    name,
    is_text,
    engine,
    is_parent,
    alternatives,
    filters,
});

#[derive(Clone, Debug, PartialEq)]
enum Filter {
    State(State, bool),
    Property(Key, Pattern),
    Has(Selector),
    HasNot(Selector),
    /// Whether the text of the element and all that is in it has to match, or must not.
    HasText(Pattern, bool),
    Nth(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Name,
    Value,
    Label,
    Description,
    /// The developer's own id.
    Id,
    /// A page's `data-testid`, and else the developer's id.
    TestId,
    Placeholder,
    Native,
    Level,
}

impl Key {
    const ALL: [(&str, Key); 9] = [
        ("name", Self::Name),
        ("value", Self::Value),
        ("label", Self::Label),
        ("description", Self::Description),
        ("id", Self::Id),
        ("test_id", Self::TestId),
        ("placeholder", Self::Placeholder),
        ("native", Self::Native),
        ("level", Self::Level),
    ];
}

/// A way to find things other than the accessibility tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Engine {
    Css,
    Ocr,
    Image,
}

impl Engine {
    const ALL: [(&str, Engine); 3] =
        [("css", Self::Css), ("ocr", Self::Ocr), ("image", Self::Image)];
}

/// What a selector can match in an unread part.
#[derive(Clone, Copy)]
pub(crate) enum DrawnQuery<'a> {
    Text(&'a Pattern),
    /// The box beside a text.
    Field(&'a Pattern),
}

fn word_for<T: PartialEq>(table: &[(&'static str, T)], item: T) -> &'static str {
    table.iter().find(|(_, known)| *known == item).map_or("", |(word, _)| word)
}

fn meaning_of<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, item)| *item)
}

impl Selector {
    fn of(step: SelectorStep) -> Self {
        Self { steps: vec![step] }
    }

    pub(crate) fn by_id(id: ElementId) -> Self {
        Self::of(SelectorStep { id: Some(id), ..SelectorStep::default() })
    }

    /// The elements with this role and name. With neither, any element that an outline shows.
    pub(crate) fn by_role(role: Option<Role>, name: Option<Pattern>) -> Self {
        Self::of(SelectorStep { role, name, ..SelectorStep::default() })
    }

    /// The innermost elements that draw this text.
    pub(crate) fn by_text(text: Pattern) -> Self {
        Self::of(SelectorStep { name: Some(text), is_text: true, ..SelectorStep::default() })
    }

    pub(crate) fn by_label(label: Pattern) -> Self {
        Self::by_role(None, None).with(Key::Label, label)
    }

    /// The matches of `inner` inside its own: `self >> inner`.
    pub fn then(mut self, inner: Selector) -> Self {
        self.steps.extend(inner.steps);
        self
    }

    /// The match at `index`, from 0. A negative one counts from the end.
    pub fn nth(self, index: i64) -> Self {
        self.filter(Filter::Nth(index))
    }

    /// Those matches that have a match of `inner` inside them.
    pub fn has(self, inner: Selector) -> Self {
        self.filter(Filter::Has(inner))
    }

    /// Those matches that have no match of `inner` inside them.
    pub fn has_not(self, inner: Selector) -> Self {
        self.filter(Filter::HasNot(inner))
    }

    /// Its own matches and those of `other`.
    pub fn or(self, other: Selector) -> Self {
        let sides = |it: Selector| match &it.steps[..] {
            [only] if !only.alternatives.is_empty() && only.filters.is_empty() => {
                only.alternatives.clone()
            }
            _ => vec![it],
        };
        let alternatives = [sides(self), sides(other)].concat();
        Self::of(SelectorStep { alternatives, ..SelectorStep::default() })
    }

    pub(crate) fn with_text(self, text: Pattern, wanted: bool) -> Self {
        self.filter(Filter::HasText(text, wanted))
    }

    /// Those matches that pass `filters`, such as `[checked] [level=2]`.
    pub(crate) fn with_filters(self, filters: &str) -> Result<Self> {
        Ok(parse::filters(filters)?.into_iter().fold(self, Self::filter))
    }

    pub(crate) fn with(self, key: Key, pattern: Pattern) -> Self {
        self.filter(Filter::Property(key, pattern))
    }

    pub(crate) fn with_state(self, state: State, wanted: bool) -> Self {
        self.filter(Filter::State(state, wanted))
    }

    fn filter(mut self, filter: Filter) -> Self {
        if let Some(last) = self.steps.last_mut() {
            last.add(filter);
        }
        self
    }

    /// The revision that it names, such as the 7 of `r7:b42`. Matching does not check it.
    pub(crate) fn expected_revision(&self) -> Option<u64> {
        self.steps.iter().filter_map(|step| step.revision).min()
    }

    /// The id that its last step names.
    pub(crate) fn id(&self) -> Option<ElementId> {
        self.steps.last()?.id
    }

    /// Whether any part of it is an id, which means nothing in another session.
    pub(crate) fn names_an_id(&self) -> bool {
        self.steps.iter().any(|step| step.id.is_some() || step.inner().any(Self::names_an_id))
    }

    /// How many regular expressions it holds.
    pub(super) fn regexes(&self) -> usize {
        let in_step = |step: &SelectorStep| {
            let filters = step.filters.iter().filter_map(|filter| match filter {
                Filter::Property(_, pattern) | Filter::HasText(pattern, _) => Some(pattern),
                _ => None,
            });
            filters.chain(&step.name).filter(|pattern| pattern.is_regex()).count()
                + step.inner().map(Self::regexes).sum::<usize>()
        };
        self.steps.iter().map(in_step).sum()
    }

    /// Whether it asks for windows themselves.
    pub(crate) fn picks_windows(&self) -> bool {
        matches!(&self.steps[..], [only] if only.role.is_some_and(Role::is_window))
    }

    /// The label, content or name that sets its match apart, as a hint of where to scroll.
    pub(crate) fn telling_text(&self) -> Option<&str> {
        let filters = self.steps.iter().rev().flat_map(|step| &step.filters);
        let mut by_filter = filters.filter_map(|filter| match filter {
            Filter::Property(Key::Label, text) | Filter::HasText(text, true) => {
                Some(text.source.as_str())
            }
            Filter::Has(inner) => inner.telling_text(),
            _ => None,
        });
        let names = self.steps.iter().filter(|step| !step.role.is_some_and(Role::is_container));
        by_filter.next().or_else(|| {
            names.filter_map(|step| step.name.as_ref()).map(|name| name.source.as_str()).next()
        })
    }

    /// Whether scrolling `list` could bring in a match, given that its rows are alike.
    pub(crate) fn may_scroll_in(&self, list: Item<'_>) -> bool {
        let Some(last) = self.steps.last() else { return false };
        let looks_inside = last.filters.iter().any(Filter::looks_inside);
        !last.filters.contains(&Filter::State(State::Visible, true))
            && (looks_inside
                || last.role.is_none_or(Role::is_item)
                || list.descendants().any(|item| last.role_fits(item)))
    }

    /// The engine and its query, if that is all there is to it.
    pub(crate) fn engine(&self) -> Option<(Engine, &str)> {
        match self.steps.as_slice() {
            [SelectorStep { engine: Some((engine, query)), filters, .. }] if filters.is_empty() => {
                Some((*engine, query))
            }
            _ => None,
        }
    }

    /// The queries of its `ocr=` and `image=` steps.
    pub(crate) fn pixel_queries(&self) -> Vec<(Engine, String)> {
        let of_step = |step: &SelectorStep| {
            let inner = step.inner().flat_map(Self::pixel_queries);
            let own = step.engine.clone().filter(|_| step.is_in_pixels());
            own.into_iter().chain(inner).collect::<Vec<_>>()
        };
        self.steps.iter().flat_map(of_step).collect()
    }

    /// What its last step can match in an unread part.
    pub(crate) fn drawn_queries(&self) -> Vec<DrawnQuery<'_>> {
        let Some(last) = self.steps.last() else { return Vec::new() };
        last.alternatives.iter().flat_map(Self::drawn_queries).chain(last.drawn_query()).collect()
    }

    /// Whether pixels alone decide what it picks.
    pub(crate) fn needs_no_tree(&self) -> bool {
        self.steps.iter().all(|step| step.is_in_pixels() || step.id.is_some_and(ElementId::is_spot))
    }

    /// Whether what it picks is found in the pixels.
    pub(crate) fn picks_pixels(&self) -> bool {
        self.steps.last().is_some_and(SelectorStep::is_in_pixels)
    }

    /// Refuses a selector that picks pixels, since those have no states.
    pub(crate) fn check_has_states(&self) -> Result<()> {
        if self.picks_pixels() || self.id().is_some_and(ElementId::is_spot) {
            return Err(Error::unsupported(
                "pixels tell only whether something shows, not its state",
            ));
        }
        Ok(())
    }

    /// The selector as a line of a template, which ignores ids. `None` if it is not one step.
    pub(super) fn into_template_line(mut self) -> Option<Self> {
        let [step] = self.steps.as_mut_slice() else { return None };
        (step.id, step.revision) = (None, None);
        (step.engine.is_none() && !step.depends_on_scope()).then_some(self)
    }
}

impl SelectorStep {
    fn is_in_pixels(&self) -> bool {
        self.engine.as_ref().is_some_and(|(engine, _)| *engine != Engine::Css)
    }

    /// The selectors that it holds.
    fn inner(&self) -> impl Iterator<Item = &Selector> {
        let held = self.filters.iter().filter_map(|filter| match filter {
            Filter::Has(inner) | Filter::HasNot(inner) => Some(inner),
            _ => None,
        });
        self.alternatives.iter().chain(held)
    }

    /// Whether it picks from other steps' matches, and has no role or name of its own.
    fn is_derived(&self) -> bool {
        self.is_parent || !self.alternatives.is_empty()
    }

    /// Whether an element alone does not tell if the step picks it.
    fn depends_on_scope(&self) -> bool {
        self.is_derived() || self.filters.iter().any(Filter::is_nth)
    }

    fn add(&mut self, filter: Filter) {
        let is_open = self.name.is_none() && self.engine.is_none() && !self.is_derived();
        match filter {
            Filter::Property(Key::Name, name)
                if is_open && !self.filters.iter().any(Filter::is_nth) =>
            {
                self.name = Some(name);
            }
            filter => self.filters.push(filter),
        }
    }
}

impl Filter {
    fn is_nth(&self) -> bool {
        matches!(self, Self::Nth(_))
    }

    /// Whether it is about what an element holds.
    fn looks_inside(&self) -> bool {
        matches!(self, Self::Has(_) | Self::HasNot(_) | Self::HasText(..))
    }
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        parse::selector(source)
    }
}

impl From<ElementId> for Selector {
    fn from(id: ElementId) -> Self {
        Self::by_id(id)
    }
}

impl Serialize for Selector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Selector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Selector {
    fn schema_name() -> Cow<'static, str> {
        "Selector".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}
