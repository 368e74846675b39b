//! Matching a template in which whatever is left out matches anything, and the diff if it does not.

use std::collections::HashMap;
use std::ops::Range;

use super::Template;
use crate::a11y::selector::closest;
use crate::a11y::{ElementId, View};

const MAX_DIFF_LINES: usize = 60;
/// How many lines that fit are kept on each side of one that does not.
const CONTEXT: usize = 2;
/// How many elements are tried as the one that a line with failing children was meant for.
const MAX_GUESSES: usize = 64;

/// The elements of one view that each line of a template matches.
pub(super) struct Fit<'a> {
    template: &'a Template,
    view: &'a View,
    in_scope: Vec<bool>,
    /// For each line, the elements that fit it along with all below it, each with the earliest
    /// end of that element and those after it.
    whole: Vec<Vec<(usize, usize)>>,
}

impl<'a> Fit<'a> {
    pub(super) fn new(template: &'a Template, view: &'a View, roots: &[ElementId]) -> Self {
        let mut in_scope = vec![false; view.entries.len()];
        view.within(roots).for_each(|item| in_scope[item.at] = true);
        let mut fit = Self { template, view, in_scope, whole: vec![vec![]; template.lines.len()] };
        let mut searched = HashMap::new();
        for (index, line) in template.lines.iter().enumerate().rev() {
            let own = searched.entry(line.selector.to_string()).or_insert_with(|| fit.own(index));
            let mut earliest = usize::MAX;
            let holders = own.iter().rev().filter(|&&at| fit.fits(&line.children, fit.below(at)));
            let mut whole: Vec<_> = holders
                .map(|&at| {
                    earliest = earliest.min(view.entries[at].end);
                    (at, earliest)
                })
                .collect();
            whole.reverse();
            fit.whole[index] = whole;
        }
        fit
    }

    pub(super) fn matches(&self) -> bool {
        self.fits(&self.template.top, self.view.all())
    }

    pub(super) fn diff(&self) -> Vec<String> {
        let mut lines = Vec::new();
        self.describe(&self.template.top, self.view.all(), &mut lines);
        lines
    }

    /// The elements that fit a line, whatever is below them.
    fn own(&self, line: usize) -> Vec<usize> {
        let mut found = self.template.lines[line].selector.candidates(self.view);
        found.retain(|&at| self.in_scope[at]);
        found
    }

    fn below(&self, at: usize) -> Range<usize> {
        at + 1..self.view.entries[at].end
    }

    /// The end position of the earliest-ending element in `span` that fits `line`.
    ///
    /// That choice leaves the most room for the lines after it.
    fn place(&self, line: usize, span: &Range<usize>) -> Option<usize> {
        let whole = &self.whole[line];
        let (_, end) = whole.get(whole.partition_point(|(at, _)| *at < span.start))?;
        (*end <= span.end).then_some(*end)
    }

    fn fits(&self, lines: &[usize], span: Range<usize>) -> bool {
        lines
            .iter()
            .try_fold(span.start, |from, line| self.place(*line, &(from..span.end)))
            .is_some()
    }

    fn describe(&self, lines: &[usize], mut span: Range<usize>, out: &mut Vec<String>) {
        for (index, &number) in lines.iter().enumerate() {
            if out.iter().filter(|line| line.starts_with('-')).count() > MAX_DIFF_LINES {
                return;
            }
            if let Some(end) = self.place(number, &span) {
                self.template.list(number, ' ', out);
                span.start = end;
                continue;
            }
            let line = &self.template.lines[number];
            let own = self.own(number);
            let guesses = own.iter().filter(|at| span.contains(at)).take(MAX_GUESSES);
            let missing = |at: &&usize| {
                let below = self.below(**at);
                line.children.iter().filter(|child| self.place(**child, &below).is_none()).count()
            };
            if let Some(&at) = guesses.min_by_key(missing) {
                out.push(self.template.print(number, ' '));
                self.describe(&line.children, self.below(at), out);
                span.start = self.view.entries[at].end;
                continue;
            }
            self.template.list(number, '-', out);
            // What is there instead lies before whatever fits the next line.
            let next = lines.get(index + 1).and_then(|next| self.place(*next, &span));
            let near = (span.start..next.unwrap_or(span.end)).filter(|&at| self.in_scope[at]);
            let found = match own.first() {
                Some(&at) => Some(self.view.item(at).line(None) + " is in another place"),
                None => closest(&line.selector, near.map(|at| self.view.item(at))),
            };
            out.extend(found.map(|found| format!("+ {:1$}{found}", "", 2 * line.depth)));
        }
    }
}

/// Replaces long runs of lines that fit with `…`, and bounds the rest.
pub(super) fn abridge(lines: &[String]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let mut near = lines.iter().take(index + CONTEXT + 1).skip(index.saturating_sub(CONTEXT));
        if near.any(|line| !line.starts_with(' ')) {
            kept.push(line.clone());
        } else if kept.last().is_none_or(|last| last != "  …") {
            kept.push("  …".to_owned());
        }
    }
    if kept.len() > MAX_DIFF_LINES {
        kept.truncate(MAX_DIFF_LINES);
        kept.push("… and more differences".to_owned());
    }
    kept
}
