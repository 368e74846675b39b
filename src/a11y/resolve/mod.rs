//! Ranks elements by how well loose words, such as "the save button", describe them.

mod score;
mod words;

use std::fmt;

use serde::Serialize;

use self::score::Fit;
pub(crate) use self::words::Description;
use super::{Element, ElementId, Gap, Item, Role, Selector, View, best_selector};
use crate::Point;

const MAX_CANDIDATES: usize = 8;
/// The lead in score over the runner-up that makes the best candidate certain.
const LEAD: f64 = 0.12;
/// The lead that is needed if the best candidate is only a loose fit.
const LOOSE_LEAD: f64 = 0.2;

/// How clearly a description identifies one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The first candidate has exactly that name, and no other comes close.
    Exact,
    /// The first fits every word, though loosely, and no other comes close.
    Unique,
    /// Several fit about as well, or a part of the tree that could hold another was not read.
    Ambiguous,
    /// Nothing fits every word. Candidates, if any, fit some.
    None,
}

/// A reason why a candidate fits a description.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Clue {
    /// A word is in its name.
    Name,
    /// A word is in its label.
    Label,
    /// A word is in the developer's id for it.
    Id,
    /// A word is in its description or tooltip.
    Description,
    /// A word names something that contains it, or something else in its row.
    Context,
    /// A word says what kind of element it is.
    Role,
    /// A word only fits as a misspelling, or as the start of a longer one.
    NearSpelling,
}

/// An element that a description may mean.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Candidate {
    /// The element.
    pub element: Element,
    /// A selector that matches this element and no other.
    pub selector: Selector,
    /// The fit, from 0 to 1. It orders candidates, and is not a probability.
    pub score: f64,
    /// The reasons why it fits.
    pub evidence: Vec<Clue>,
}

/// The elements that loose words may mean. See [`Session::resolve`](crate::Session::resolve).
/// `Display` prints a line for each candidate.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Resolution {
    /// Whether the first candidate can be taken for what was meant.
    pub verdict: Verdict,
    /// The candidates, best first.
    pub candidates: Vec<Candidate>,
    /// How many further candidates were left out.
    pub more: usize,
    /// Whether the tree lacks elements, such as rows that only scrolling creates.
    pub incomplete: bool,
}

impl Resolution {
    pub(crate) fn nothing() -> Self {
        Self { verdict: Verdict::None, candidates: Vec::new(), more: 0, incomplete: false }
    }

    /// The candidate that was meant, if the verdict leaves no doubt.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// if let Some(save) = app.resolve("the save button").run()?.best() {
    ///     println!("{} fits by {:?}", save.selector, save.evidence);
    /// }
    /// # Ok::<(), glass::Error>(())
    /// ```
    pub fn best(&self) -> Option<&Candidate> {
        self.candidates.first().filter(|_| matches!(self.verdict, Verdict::Exact | Verdict::Unique))
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Candidate { element, selector, score, evidence }: &Candidate| {
            let evidence: Vec<_> = evidence.iter().map(|clue| clue.as_str()).collect();
            let state = if element.is_enabled() { "" } else { ", disabled" };
            format!("{score:.2} {selector} (#{}{state}; by {})", element.id.0, evidence.join(", "))
        };
        let rest = (self.more > 0).then(|| format!("… {} more", self.more));
        f.write_str(&self.candidates.iter().map(line).chain(rest).collect::<Vec<_>>().join("\n"))
    }
}

impl Clue {
    fn as_str(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Label => "label",
            Self::Id => "id",
            Self::Description => "description",
            Self::Context => "context",
            Self::Role => "role",
            Self::NearSpelling => "near spelling",
        }
    }
}

/// Ranks the elements at and below `roots`, or all if there are no roots, against `description`.
/// Bounds are relative to `origin`.
pub(crate) fn resolve(
    view: &View,
    roots: &[ElementId],
    description: &Description,
    role: Option<Role>,
    origin: Point,
) -> Resolution {
    let shown = || view.within(roots).filter(|item| !item.is_hidden());
    let mut ranked: Vec<(Item<'_>, Fit)> = shown()
        .filter(|item| item.has_line() && role.is_none_or(|role| role.accepts(item.role())))
        .filter_map(|item| Some((item, score::fit(item, description, role.is_some())?)))
        .collect();
    ranked.sort_by(|(_, a), (_, b)| b.complete.cmp(&a.complete).then(b.score.total_cmp(&a.score)));

    let may_hide_a_match = |best: Item<'_>| {
        shown().any(|holder| match holder.gap() {
            Some(Gap::Virtual(_)) => holder.contains(best),
            gap => gap.is_some(),
        })
    };
    let lead = |best: &Fit| if best.exact { LEAD } else { LOOSE_LEAD };
    let is_rival = |(item, best): &(Item<'_>, Fit), (other, next): &(Item<'_>, Fit)| {
        let is_its_caption =
            item.is_interactive() && other.role() == Role::Text && other.name() == item.name();
        next.complete && best.score - next.score < lead(best) && !is_its_caption
    };
    let verdict = match ranked.as_slice() {
        [] | [(_, Fit { complete: false, .. }), ..] => Verdict::None,
        [best, rest @ ..] if rest.iter().any(|next| is_rival(best, next)) => Verdict::Ambiguous,
        [(best, _), ..] if may_hide_a_match(*best) => Verdict::Ambiguous,
        [(_, Fit { exact: true, .. }), ..] => Verdict::Exact,
        _ => Verdict::Unique,
    };
    let more = ranked.len().saturating_sub(MAX_CANDIDATES);
    let candidate = |(item, fit): (Item<'_>, Fit)| Candidate {
        element: item.element(origin),
        selector: best_selector(view, item.id()),
        score: (fit.score * 100.0).round() / 100.0,
        evidence: fit.evidence.into_iter().collect(),
    };
    let candidates = ranked.into_iter().take(MAX_CANDIDATES).map(candidate).collect();
    Resolution { verdict, candidates, more, incomplete: shown().any(|item| item.gap().is_some()) }
}
