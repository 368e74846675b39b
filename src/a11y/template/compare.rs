//! Matching a template against a view, and the diff if it does not match.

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

impl Template {
    /// Whether the elements at and below `roots` (none is the whole tree) fit.
    pub(crate) fn matches(&self, view: &View, roots: &[ElementId]) -> bool {
        Fit::new(self, view, roots).fits(&self.top, view.all())
    }

    /// Describes how the elements differ from the template, or returns `None` if they fit.
    ///
    /// The diff is the template with `-` before each line that was not found, and with `+` before
    /// what is there instead.
    pub(crate) fn diff(&self, view: &View, roots: &[ElementId]) -> Option<Vec<String>> {
        let fit = Fit::new(self, view, roots);
        if fit.fits(&self.top, view.all()) {
            return None;
        }
        let mut lines = Vec::new();
        fit.describe(&self.top, view.all(), &mut lines);
        Some(abridge(&lines))
    }
}

/// The elements of one view that each line of a template matches.
struct Fit<'a> {
    template: &'a Template,
    view: &'a View,
    in_scope: Vec<bool>,
    /// For each line, the elements that fit it along with all below it, each with the earliest
    /// end of that element and those after it.
    whole: Vec<Vec<(usize, usize)>>,
}

impl<'a> Fit<'a> {
    fn new(template: &'a Template, view: &'a View, roots: &[ElementId]) -> Self {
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
                self.list(number, ' ', out);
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
                out.push(self.print(number, ' '));
                self.describe(&line.children, self.below(at), out);
                span.start = self.view.entries[at].end;
                continue;
            }
            self.list(number, '-', out);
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

    fn print(&self, line: usize, mark: char) -> String {
        let line = &self.template.lines[line];
        format!("{mark} {:1$}{2}", "", 2 * line.depth, line.selector)
    }

    fn list(&self, line: usize, mark: char, out: &mut Vec<String>) {
        out.push(self.print(line, mark));
        self.template.lines[line].children.iter().for_each(|child| self.list(*child, mark, out));
    }
}

/// Replaces long runs of lines that fit with `…`, and bounds the rest.
fn abridge(lines: &[String]) -> Vec<String> {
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
