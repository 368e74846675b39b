//! Expectations that the accessibility tree decides.

use std::fmt;

use regex::{Regex, RegexBuilder};

use super::claim::Check;
use crate::a11y::{Gap, Item, Matches, Quoted, State, Template, gap_note};
use crate::element::{TreeWatcher, UiState, editor, is_chosen};
use crate::op::{ExpectText, ExpectTexts};
use crate::text::shorten;
use crate::{ElementId, Error, ErrorCode, Result, Role, Selector};

/// How many elements or gaps a failure lists.
const MAX_SEEN: usize = 5;
/// How many bytes of a text a failure shows.
const MAX_TEXT: usize = 400;

/// How an expected text is compared with an element's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextComparison {
    Whole,
    Part,
    Regex,
    Value,
}

impl ExpectText {
    pub(crate) fn of(expected: String) -> Self {
        Self { expected, ignore_case: false }
    }

    pub(super) fn pattern(&self, how: TextComparison) -> Result<Regex> {
        let words = || regex::escape(&squeeze(&self.expected));
        let source = match how {
            TextComparison::Whole => format!("^{}$", words()),
            TextComparison::Part => words(),
            TextComparison::Regex => self.expected.clone(),
            TextComparison::Value => format!("^{}$", regex::escape(&self.expected)),
        };
        compile(&source, self.ignore_case)
    }
}

impl ExpectTexts {
    /// How each text is compared. Those that are no regular expressions are compared as `plain`.
    pub(super) fn patterns(&self, plain: TextComparison) -> Result<Vec<(Regex, TextComparison)>> {
        let pattern = |(index, expected): (usize, &String)| {
            let how = if self.regexes.contains(&index) { TextComparison::Regex } else { plain };
            let text = ExpectText { expected: expected.clone(), ignore_case: self.ignore_case };
            Ok((text.pattern(how)?, how))
        };
        self.expected.iter().enumerate().map(pattern).collect()
    }
}

impl fmt::Display for ExpectTexts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&list(&self.expected))
    }
}

fn list(texts: &[String]) -> String {
    let quoted = Vec::from_iter(texts.iter().map(|text| Quoted(&shorten(text, 100)).to_string()));
    format!("[{}]", shorten(&quoted.join(", "), 3 * MAX_TEXT))
}

impl TextComparison {
    /// `text` as it is compared.
    pub(super) fn prepare(self, text: String) -> String {
        match self {
            Self::Whole | Self::Part => squeeze(&text),
            Self::Regex | Self::Value => text,
        }
    }
}

impl fmt::Display for ExpectText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Quoted(&shorten(&self.expected, MAX_TEXT)).fmt(f)
    }
}

pub(super) fn compile(source: &str, ignore_case: bool) -> Result<Regex> {
    if source.is_empty() {
        return Err(Error::invalid_input("an empty text is part of any other; give some text"));
    }
    RegexBuilder::new(source).case_insensitive(ignore_case).build().map_err(|cause| {
        Error::invalid_input(format!("bad pattern: {}", shorten(&cause.to_string(), 1000)))
    })
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// An expectation that the tree decides.
pub(super) enum Question<'a> {
    Is(&'a Selector, Quality),
    Count(&'a Selector, usize),
    /// The texts of the matches, in order. With `true`, there may be others between them.
    Texts(&'a Selector, Vec<(Regex, TextComparison)>, bool),
    Outline(Option<&'a Selector>, Template),
}

impl Question<'_> {
    /// Whether the `wanted` answer says that something is not there.
    fn rests_on_absence(&self, wanted: bool) -> bool {
        match self {
            Self::Is(_, Quality::Hidden) => wanted,
            Self::Is(_, Quality::Visible | Quality::InViewport | Quality::Reads(..)) => !wanted,
            Self::Is(_, Quality::Empty) => wanted,
            Self::Is(..) => false,
            Self::Count(..) => true,
            Self::Texts(_, _, among_others) => !(wanted && *among_others),
            Self::Outline(_, template) => !wanted || template.excludes_others(),
        }
    }
}

/// What is expected of one element.
pub(super) enum Quality {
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
    Reads(Regex, TextComparison),
}

/// What one look says. A look that cannot tell is `Unmet` whichever answer is wanted.
enum Verdict<'a> {
    /// With the one element that it rests on, if there is no more to it.
    Met(Option<ElementId>),
    Unmet(Vec<String>),
    NotOne(&'a Selector),
    Differs(&'a Template, Vec<ElementId>),
}

/// Looks until the answer to `question` is the wanted one.
pub(super) async fn expect(check: &Check<'_>, question: &Question<'_>) -> Result<()> {
    let run = check.caught_up().await?;
    let mut watcher = TreeWatcher::new(&run, check.cx.deadline)?;
    if let Question::Is(selector, _)
    | Question::Count(selector, _)
    | Question::Texts(selector, ..)
    | Question::Outline(Some(selector), _) = question
    {
        watcher.prepare_for(selector);
    }
    let mut is_fresh = false;
    loop {
        let ui = watcher.ui_state().await?;
        let look = TreeCheck { watcher: &watcher, ui: &ui, wanted: check.wanted };
        let verdict = look.answer(question).await?;
        let was_fresh = std::mem::take(&mut is_fresh);
        return match verdict {
            Verdict::Met(_) if was_fresh => Ok(()),
            // The mirror outlasts a freeze and misses events, so the app has to say it again.
            Verdict::Met(element) => {
                watcher.accessibility.invalidate(element);
                if question.rests_on_absence(check.wanted) {
                    watcher.check_pixels();
                }
                is_fresh = true;
                continue;
            }
            _ if watcher.changed().await => continue,
            Verdict::Unmet(seen) => Err(check.timed_out().with_app_text(seen)),
            Verdict::NotOne(selector) => Err(ui.explain(selector).context(check.timed_out())),
            Verdict::Differs(template, roots) => Err(check
                .timed_out_since("the outline differs (- expected, + found)")
                .with_app_text(template.diff(&ui.view, &roots).unwrap_or_default())),
        };
    }
}

/// Answers a question from one state of the tree.
struct TreeCheck<'a> {
    watcher: &'a TreeWatcher<'a>,
    ui: &'a UiState,
    wanted: bool,
}

impl TreeCheck<'_> {
    async fn answer<'q>(&self, question: &'q Question<'q>) -> Result<Verdict<'q>> {
        match question {
            Question::Is(selector, quality) => self.is(selector, quality).await,
            Question::Count(selector, count) => self.count(selector, *count),
            Question::Texts(selector, patterns, among_others) => {
                self.texts(selector, patterns, *among_others).await
            }
            Question::Outline(selector, template) => self.outline(*selector, template),
        }
    }

    async fn is<'q>(&self, selector: &'q Selector, quality: &Quality) -> Result<Verdict<'q>> {
        let wants_absence = match quality {
            Quality::Visible | Quality::InViewport => !self.wanted,
            Quality::Hidden => self.wanted,
            _ => false,
        };
        if wants_absence {
            let matches = self.ui.find(selector)?;
            if matches.ids.is_empty() {
                // Rows that only scrolling brings in are not in view.
                let has_gaps = match quality {
                    Quality::InViewport => matches.is_truncated(),
                    _ => !matches.is_complete(),
                };
                return Ok(unless(self.stale(&matches, has_gaps)));
            }
        }
        let Some(item) = self.ui.one(selector)? else { return Ok(Verdict::NotOne(selector)) };
        let holds = match quality {
            Quality::Visible => !item.is_hidden(),
            Quality::Hidden => item.is_hidden(),
            Quality::InViewport => item.is(State::Visible),
            Quality::Enabled => item.is(State::Enabled),
            Quality::Disabled => item.is(State::Disabled),
            Quality::Focused => item.has_focus(),
            Quality::Checked if item.is(State::Checked) => true,
            Quality::Checked if item.is(State::Unchecked) || item.is(State::Mixed) => false,
            Quality::Checked => return Ok(unmet(item, ["it cannot be checked".to_owned()])),
            Quality::Selected if crate::element::selectable(item).is_some() => is_chosen(item),
            Quality::Selected => return Ok(unmet(item, ["it cannot be selected".to_owned()])),
            Quality::Expanded if item.is(State::Expanded) => true,
            Quality::Expanded if item.is(State::Collapsed) => false,
            Quality::Expanded => return Ok(unmet(item, ["it cannot be expanded".to_owned()])),
            Quality::Editable => editor(item).is(State::Editable),
            // A list's own name is none of its content.
            Quality::Empty if item.role().is_container() && item.value().is_none() => {
                let holds_any = item.descendants().any(|it| {
                    it.has_line()
                        && !it.is_hidden()
                        && it.role() != Role::ColumnHeader
                        && !it.children().any(|cell| cell.role() == Role::ColumnHeader)
                });
                match unread(item, true) {
                    gaps if !holds_any && !gaps.is_empty() => return Ok(unmet(item, gaps)),
                    _ => !holds_any,
                }
            }
            Quality::Empty => {
                return self.reads(item, &compile("^$", false)?, TextComparison::Whole).await;
            }
            Quality::Reads(pattern, how) => return self.reads(item, pattern, *how).await,
        };
        Ok(if holds == self.wanted { met(item) } else { unmet(item, []) })
    }

    async fn reads<'q>(
        &self,
        item: Item<'_>,
        pattern: &Regex,
        how: TextComparison,
    ) -> Result<Verdict<'q>> {
        let role = item.role();
        if how == TextComparison::Value
            && !role.is_field()
            && !item.is_drawn()
            && item.value().is_none()
        {
            return Ok(unmet(item, ["it has no value; expect its text".to_owned()]));
        }
        let text = match self.watcher.text(self.ui, item.id()).await {
            Err(error) if error.code() == ErrorCode::Stale => {
                return Ok(unmet(item, ["it went away while it was read".to_owned()]));
            }
            // It may yet be given its options.
            Err(error) if error.code() == ErrorCode::Unsupported && role == Role::ComboBox => {
                return Ok(unmet(item, [error.message().to_owned()]));
            }
            text => text?,
        };
        let text = how.prepare(text);
        let chosen = || item.descendants().filter(|option| option.is(State::Selected));
        let sends_it = || {
            chosen()
                .filter_map(|it| it.node().option_value.as_deref())
                .any(|it| pattern.is_match(it))
        };
        let holds = pattern.is_match(&text) || (how == TextComparison::Value && sends_it());
        let is_gathered = !role.is_field() && (role.is_container() || item.name().is_empty());
        let is_certain = !is_gathered || (holds && how == TextComparison::Part);
        let stale = if is_certain { Vec::new() } else { unread(item, true) };
        if holds == self.wanted && stale.is_empty() {
            return Ok(met(item));
        }
        let noun = if how == TextComparison::Value { "value" } else { "text" };
        let seen = format!("its {noun} is {}", Quoted(&shorten(&text, MAX_TEXT)));
        Ok(unmet(item, [seen].into_iter().chain(stale)))
    }

    fn count<'q>(&self, selector: &Selector, count: usize) -> Result<Verdict<'q>> {
        let matches = self.ui.find(selector)?;
        let stale = self.stale(&matches, !matches.is_complete());
        if (matches.ids.len() == count) == self.wanted && stale.is_empty() {
            return Ok(Verdict::Met(None));
        }
        let items = self.ui.items(&matches).into_iter().take(MAX_SEEN);
        let seen = [format!("the count is {}", matches.ids.len())].into_iter();
        Ok(Verdict::Unmet(seen.chain(items.map(matched)).chain(stale).collect()))
    }

    async fn texts<'q>(
        &self,
        selector: &Selector,
        patterns: &[(Regex, TextComparison)],
        among_others: bool,
    ) -> Result<Verdict<'q>> {
        let matches = self.ui.find(selector)?;
        let texts = match self.watcher.texts(self.ui, &matches.ids).await {
            Err(error) if error.code() == ErrorCode::Stale => {
                return Ok(Verdict::Unmet(vec!["one went away while it was read".to_owned()]));
            }
            texts => texts?,
        };
        let mut left = texts.iter();
        let is_found = |(pattern, how): &(Regex, TextComparison)| {
            left.any(|text| pattern.is_match(&how.prepare(text.clone())))
        };
        let holds =
            (among_others || texts.len() == patterns.len()) && patterns.iter().all(is_found);
        let stale = match holds && among_others {
            true => Vec::new(),
            false => self.stale(&matches, !matches.is_complete()),
        };
        if holds == self.wanted && stale.is_empty() {
            return Ok(Verdict::Met(None));
        }
        Ok(Verdict::Unmet(
            [format!("the texts are {}", list(&texts))].into_iter().chain(stale).collect(),
        ))
    }

    fn outline<'q>(
        &self,
        selector: Option<&'q Selector>,
        template: &'q Template,
    ) -> Result<Verdict<'q>> {
        let roots = match selector {
            Some(selector) => match self.ui.one(selector)? {
                Some(item) => vec![item.id()],
                None => return Ok(Verdict::NotOne(selector)),
            },
            None if has_tree(self.ui) && template.is_exact() => self.ui.outline_roots(),
            None if has_tree(self.ui) => self.ui.active_roots(),
            None => return Ok(Verdict::Unmet(vec![NO_TREE.to_owned()])),
        };
        Ok(match (template.matches(&self.ui.view, &roots), self.wanted) {
            (true, true) if template.excludes_others() => {
                let roots = roots.iter().filter_map(|id| self.ui.view.get(*id));
                unless(roots.flat_map(|root| unread(root, false)).collect())
            }
            (true, true) => Verdict::Met(None),
            (true, false) => Verdict::Unmet(vec!["the outline matches".to_owned()]),
            (false, true) => Verdict::Differs(template, roots),
            (false, false) => {
                let roots = roots.iter().filter_map(|id| self.ui.view.get(*id));
                unless(roots.flat_map(|root| unread(root, true)).collect())
            }
        })
    }

    /// Why more could match than was found.
    fn stale(&self, matches: &Matches, gaps_count: bool) -> Vec<String> {
        let gaps = matches.gaps.iter().filter(|_| gaps_count).take(MAX_SEEN);
        let gaps = gaps.map(|&(id, gap)| format!("no telling: {}", gap_note(id, gap)));
        gaps.chain((!has_tree(self.ui)).then(|| NO_TREE.to_owned())).collect()
    }
}

pub(super) const NO_TREE: &str = "no telling: the active window has no accessibility tree";

pub(super) fn has_tree(ui: &UiState) -> bool {
    ui.windows().any(|root| root.surface() == Some(ui.windows.active.id))
}

/// Notes on what the tree lacks at and below `root`. Unless `whole`, only of what is in view.
pub(super) fn unread(root: Item<'_>, whole: bool) -> Vec<String> {
    let items = [root].into_iter().chain(root.descendants()).filter(|item| !item.is_hidden());
    let note = |item: Item<'_>| match item.gap() {
        Some(Gap::Virtual(_)) if !whole => None,
        Some(gap) => Some(format!("no telling: {}", gap_note(item.id(), gap))),
        None if whole && item.node().value_is_cut && item.id() != root.id() => {
            Some(format!("no telling: only the start of the text of #{} is read", item.id().0))
        }
        None => None,
    };
    items.filter_map(note).take(MAX_SEEN).collect()
}

fn matched(item: Item<'_>) -> String {
    format!("matched {}", item.line(None))
}

fn met<'q>(item: Item<'_>) -> Verdict<'q> {
    Verdict::Met(item.descendants().next().is_none().then(|| item.id()))
}

fn unmet<'q>(item: Item<'_>, notes: impl IntoIterator<Item = String>) -> Verdict<'q> {
    Verdict::Unmet([matched(item)].into_iter().chain(notes).collect())
}

fn unless<'q>(stale: Vec<String>) -> Verdict<'q> {
    if stale.is_empty() { Verdict::Met(None) } else { Verdict::Unmet(stale) }
}
