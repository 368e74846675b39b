//! Faults that keep people from using a window, found in its tree and its pixels. Nothing here
//! does I/O.

mod contrast;
mod naming;
mod placing;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::a11y::{Item, Role, State, View, best_selector};
use crate::{Element, ElementId, Frame, Point, Rect, Selector};

/// A kind of fault that [`Session::lint`](crate::Session::lint) looks for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rule {
    /// A button, link, tab or the like has no name.
    NoName,
    /// A field has no label.
    NoLabel,
    /// A control cannot take the keyboard focus.
    NoKeyboard,
    /// Two controls lie over each other.
    Overlap,
    /// Part of a control is cut off, and no scrolling shows it.
    CutOff,
    /// A control is too small to hit.
    TinyTarget,
    /// Text is too close in colour to its ground.
    LowContrast,
}

impl Rule {
    /// The name, such as `no_name`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoName => "no_name",
            Self::NoLabel => "no_label",
            Self::NoKeyboard => "no_keyboard",
            Self::Overlap => "overlap",
            Self::CutOff => "cut_off",
            Self::TinyTarget => "tiny_target",
            Self::LowContrast => "low_contrast",
        }
    }

    /// What to do about it.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::NoName => "give it a text, or an accessible name that says what it does",
            Self::NoLabel => {
                "tie a label to it (mnemonic widget, buddy, <label for>), or give it an accessible name"
            }
            Self::NoKeyboard => "let it take the focus (can-focus, focus policy, tabindex)",
            Self::Overlap => "move one of the two, or let a layout place them",
            Self::CutOff => "make room for it, or put it in something that scrolls",
            Self::TinyTarget => "make it at least 24 by 24 pixels, with padding if need be",
            Self::LowContrast => "change the colour of the text or of its ground",
        }
    }
}

/// One fault of one element.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that the element breaks.
    pub rule: Rule,
    /// A selector that matches the element, also in the app's next run.
    pub selector: Selector,
    /// What was seen, with the measurements.
    pub detail: String,
    /// What to do about it.
    pub remedy: &'static str,
    /// The element.
    pub element: Element,
}

/// What a lint found. It prints as one line for each finding, under its rule and remedy.
///
/// ```no_run
/// # let app = glass::Launch::new("app").start().run()?;
/// for finding in app.lint().run()?.findings {
///     println!("{}: {}; {}", finding.selector, finding.detail, finding.remedy);
/// }
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LintReport {
    /// The findings, by rule and then in the order of the outline.
    pub findings: Vec<Finding>,
    /// How many elements were looked at.
    pub checked: usize,
    /// Notes on parts of the tree that could not be read, and so were not checked.
    pub unread: Vec<String>,
}

impl LintReport {
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for alike in self.findings.chunk_by(|a, b| a.rule == b.rule) {
            lines.push(format!("{}: {}", alike[0].rule.as_str(), alike[0].remedy));
            lines.extend(alike.iter().map(|it| format!(" {} — {}", it.selector, it.detail)));
        }
        lines.extend_from_slice(&self.unread);
        lines
    }
}

impl fmt::Display for LintReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lines() {
            lines if lines.is_empty() => write!(f, "no findings in {} elements", self.checked),
            lines => f.write_str(&lines.join("\n")),
        }
    }
}

/// A window to check.
pub(crate) struct LintInput<'a> {
    pub view: &'a View,
    /// The elements to check, in document order.
    pub items: Vec<Item<'a>>,
    pub frame: &'a Frame,
    /// Where the frame lies on the display.
    pub area: Rect,
    /// Whether some of this area of an element shows another window or popup.
    pub covers: &'a (dyn Fn(Item<'_>, Rect) -> bool + Sync),
    pub scale: f64,
    /// Whether bounds are those of a control's content, without its padding, as in GTK 4.
    pub lacks_padding: bool,
}

type Fault<'a> = (Rule, Item<'a>, String);

impl<'a> LintInput<'a> {
    /// The elements that are showing at and below `roots`. An open dialog inside a window stands
    /// for that window.
    pub(crate) fn items(view: &'a View, roots: &[ElementId]) -> Vec<Item<'a>> {
        let roots = roots.iter().filter_map(|id| view.get(*id)).map(|root| {
            let is_open = |it: &Item<'_>| it.is(State::Modal) && it.visibility().rect().is_some();
            root.descendants().rfind(is_open).unwrap_or(root)
        });
        let all = roots.flat_map(|root| [root].into_iter().chain(root.descendants()));
        all.filter(|item| !item.is_hidden()).collect()
    }

    /// The findings that `keep` accepts, with bounds relative to `origin`.
    pub(crate) fn check(
        &self,
        origin: Point,
        keep: impl Fn(Rule, Item<'_>) -> bool,
    ) -> Vec<Finding> {
        let mut faults = naming::check(self);
        faults.extend(placing::check(self));
        faults.extend(contrast::check(self));
        faults.retain(|(rule, item, _)| keep(*rule, *item));
        faults.sort_by_key(|(rule, ..)| *rule);
        let finding = |(rule, item, detail): Fault<'_>| Finding {
            rule,
            selector: best_selector(self.view, item.id()),
            detail,
            remedy: rule.remedy(),
            element: item.element(origin),
        };
        faults.into_iter().map(finding).collect()
    }

    /// The controls, without the pieces that a toolkit builds each from.
    fn controls(&self) -> impl Iterator<Item = Item<'a>> {
        let is_whole = |up: Item<'_>| up.role().is_control() && up.role() != Role::MenuItem;
        self.items.iter().copied().filter(move |item| {
            (item.role().is_control() || item.role() == Role::Tab)
                && item.has_line()
                && !item.ancestors().any(is_whole)
        })
    }

    /// Converts logical pixels to those of the display.
    fn pixels(&self, logical: u32) -> u32 {
        (f64::from(logical) * self.scale).round() as u32
    }
}

/// Whether it is a link in running text, whose size and shape follow from that.
fn is_inline_link(item: Item<'_>) -> bool {
    let mut beside = item.ancestors().take(1).flat_map(Item::children);
    item.role() == Role::Link && beside.any(|other| other.role() == Role::Text)
}

/// Whether it is part of a web page, in the browser backend or in an app.
fn is_in_page(item: Item<'_>) -> bool {
    item.ancestors().any(|up| up.role() == Role::Document || up.node().native == "page")
}
