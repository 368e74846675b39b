//! Matching a template that lists all that is in view, and the diff if it does not match.

use std::collections::HashMap;
use std::rc::Rc;

use super::Template;
use crate::a11y::outline::{Content, rows};
use crate::a11y::{ElementId, OutlineLevel, View};

/// A template beside the outline of one view. Elements go by their positions in the view.
pub(super) struct Fit<'a> {
    template: &'a Template,
    view: &'a View,
    /// The elements whose lines are directly under that of each element, or at the top.
    below: HashMap<Option<usize>, Vec<usize>>,
    /// For each line of the template, the elements that fit it, whatever is below them.
    own: Vec<Rc<[usize]>>,
}

impl<'a> Fit<'a> {
    pub(super) fn new(template: &'a Template, view: &'a View, roots: &[ElementId]) -> Self {
        let rows = rows(view, OutlineLevel::Visible, roots);
        let element = |row: usize| match rows[row].content {
            Content::Element(at) => Some(at),
            Content::Note(_) => None,
        };
        let mut below = HashMap::<_, Vec<_>>::new();
        for (index, row) in rows.iter().enumerate() {
            below.entry(row.parent.and_then(element)).or_default().extend(element(index));
        }
        let mut searched = HashMap::<_, Rc<[usize]>>::new();
        let own = template.lines.iter().map(|line| {
            let search = || line.selector.candidates(view).into();
            searched.entry(line.selector.to_string()).or_insert_with(search).clone()
        });
        Self { template, view, below, own: own.collect() }
    }

    pub(super) fn matches(&self) -> bool {
        self.fits(&self.template.top, self.template.starts_open, self.below(None))
    }

    pub(super) fn diff(&self) -> Vec<String> {
        let (template, mut out) = (self.template, Vec::new());
        self.describe(&template.top, template.starts_open, self.below(None), 0, &mut out);
        out
    }

    fn below(&self, element: Option<usize>) -> &[usize] {
        self.below.get(&element).map_or(&[], Vec::as_slice)
    }

    fn fits_itself(&self, line: usize, element: usize) -> bool {
        self.own[line].binary_search(&element).is_ok()
    }

    fn fits_whole(&self, line: usize, element: usize) -> bool {
        let wanted = &self.template.lines[line];
        self.fits_itself(line, element)
            && self.fits(&wanted.children, wanted.starts_open, self.below(Some(element)))
    }

    /// Whether `lines` stand for all of `elements`. If `starts_open`, any may come before the first.
    fn fits(&self, lines: &[usize], starts_open: bool, elements: &[usize]) -> bool {
        // How many of the elements the lines so far may stand for.
        let mut counts = Vec::from_iter(0..=if starts_open { elements.len() } else { 0 });
        for &line in lines {
            let fits =
                |count: &usize| elements.get(*count).is_some_and(|it| self.fits_whole(line, *it));
            let mut next = counts.into_iter().filter(fits).map(|count| count + 1);
            counts = match self.template.lines[line].ends_open {
                true => next.next().into_iter().flat_map(|least| least..=elements.len()).collect(),
                false => next.collect(),
            };
        }
        counts.contains(&elements.len())
    }

    fn describe(
        &self,
        lines: &[usize],
        mut is_open: bool,
        mut elements: &[usize],
        depth: usize,
        out: &mut Vec<String>,
    ) {
        for (index, &number) in lines.iter().enumerate() {
            let line = &self.template.lines[number];
            // An element further on belongs to this line only if the next line is not waiting here.
            let is_next_here = (lines.get(index + 1).zip(elements.first()))
                .is_some_and(|(next, first)| !is_open && self.fits_whole(*next, *first));
            let found = match elements.first() {
                Some(&first) if !is_open && self.fits_itself(number, first) => Some(0),
                _ if is_next_here => None,
                _ => (elements.iter().position(|&it| self.fits_whole(number, it)))
                    .or_else(|| elements.iter().position(|&it| self.fits_itself(number, it))),
            };
            if let Some(skipped) = found {
                self.list(if is_open { &[] } else { &elements[..skipped] }, depth, out);
                out.push(self.template.print(number, ' '));
                let inside = self.below(Some(elements[skipped]));
                self.describe(&line.children, line.starts_open, inside, depth + 1, out);
                elements = &elements[skipped + 1..];
            } else {
                self.template.list(number, '-', out);
            }
            is_open = line.ends_open || (is_open && found.is_none());
        }
        self.list(if is_open { &[] } else { elements }, depth, out);
    }

    /// Prints elements that no line stands for, and all below them.
    fn list(&self, elements: &[usize], depth: usize, out: &mut Vec<String>) {
        for &element in elements {
            let line = self.view.item(element).for_line(None).lasting_line();
            out.push(format!("+ {:1$}{line}", "", 2 * depth));
            self.list(self.below(Some(element)), depth + 1, out);
        }
    }
}
