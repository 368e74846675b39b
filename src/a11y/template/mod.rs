//! Outlines that an app is expected to match.
//!
//! In one with no header or of format 1, whatever is left out matches anything (`compare`). One of
//! format 2 lists all that is in view (`exact`).

mod compare;
mod exact;

use std::fmt::Write;
use std::str::FromStr;

use super::outline::{Content, rows};
use super::{ElementId, OutlineLevel, Selector, State, Tree, View};
use crate::{Error, Result};

/// The first line of a stored template, before the version of its format.
const HEADER: &str = "# glass outline, format ";
const FORMAT: u32 = 2;
const MAX_LINES: usize = 10_000;
/// The most regular expressions in a template. Each can take megabytes once compiled.
const MAX_REGEXES: usize = 500;

/// An expected outline: indented lines, each of which is one step of a selector.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    lines: Vec<Line>,
    /// The lines that are under no other.
    top: Vec<usize>,
    /// Whether the app may have nothing but its lines, except where a `…` line stands.
    is_exact: bool,
    /// Whether a `…` line comes before the first of `top`.
    starts_open: bool,
}

#[derive(Clone, Debug)]
struct Line {
    selector: Selector,
    depth: usize,
    children: Vec<usize>,
    /// Whether a `…` line comes before its first child.
    starts_open: bool,
    /// Whether a `…` line comes before its next sibling.
    ends_open: bool,
}

impl Template {
    /// Whether the elements at and below `roots` (none is the whole tree) fit.
    pub(crate) fn matches(&self, view: &View, roots: &[ElementId]) -> bool {
        match self.is_exact {
            true => exact::Fit::new(self, view, roots).matches(),
            false => compare::Fit::new(self, view, roots).matches(),
        }
    }

    /// Describes how the elements differ from the template, or returns `None` if they fit.
    ///
    /// The diff is the template with `-` before each line that was not found, and with `+` before
    /// what is there instead.
    pub(crate) fn diff(&self, view: &View, roots: &[ElementId]) -> Option<Vec<String>> {
        let lines = match self.is_exact {
            _ if self.matches(view, roots) => return None,
            true => exact::Fit::new(self, view, roots).diff(),
            false => compare::Fit::new(self, view, roots).diff(),
        };
        Some(compare::abridge(&lines))
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether a match says that there is nothing else at all.
    pub(crate) fn excludes_others(&self) -> bool {
        let is_open = |line: &Line| line.starts_open || line.ends_open;
        self.is_exact && !self.starts_open && !self.lines.iter().any(is_open)
    }

    fn print(&self, line: usize, mark: char) -> String {
        let line = &self.lines[line];
        format!("{mark} {:1$}{2}", "", 2 * line.depth, line.selector)
    }

    /// Prints a line and all below it.
    fn list(&self, line: usize, mark: char, out: &mut Vec<String>) {
        out.push(self.print(line, mark));
        self.lines[line].children.iter().for_each(|child| self.list(*child, mark, out));
    }

    /// Notes a `…` line, which comes next under `outer`.
    fn leave_open(&mut self, outer: Option<usize>) {
        match (outer.map_or(&self.top, |it| &self.lines[it].children).last().copied(), outer) {
            (Some(sibling), _) => self.lines[sibling].ends_open = true,
            (None, Some(outer)) => self.lines[outer].starts_open = true,
            (None, None) => self.starts_open = true,
        }
    }

    /// Prints what is in view at and below `roots` (empty for the whole tree) as a template file.
    pub(crate) fn render(view: &View, roots: &[ElementId]) -> String {
        let mut text = format!("{HEADER}{FORMAT}\n");
        for row in rows(view, OutlineLevel::Visible, roots) {
            let Content::Element(at) = row.content else { continue };
            let item = view.item(at);
            let _ = write!(text, "{:1$}{2}", "", 2 * row.depth, item.for_line(None).lasting_line());
            // Left out, these would match anything.
            let is_empty = item.value().is_none_or(|value| value.is_empty());
            let is_known = !item.is(State::Password) && !item.node().value_is_cut;
            if item.role().is_field() && item.is(State::Editable) && is_empty && is_known {
                text += r#" [value=""]"#;
            }
            if item.is(State::Unchecked) {
                text += " [!checked]";
            }
            text.push('\n');
        }
        text
    }
}

impl FromStr for Template {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let (lines, top) = Default::default();
        let mut template = Self { lines, top, is_exact: false, starts_open: false };
        // The lines that a next one can go under, each with its indentation.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut regexes = 0;
        let lines = source.trim_start_matches('\u{feff}').lines().flat_map(|it| it.split('\r'));
        for (number, line) in (1..).zip(lines) {
            let at_line = |error: Error| error.context(format!("line {number} of the outline"));
            let advance = |column, c| if c == '\t' { (column / 8 + 1) * 8 } else { column + 1 };
            let indent = line.chars().take_while(|c| c.is_whitespace()).fold(0, advance);
            if let Some(version) = line.trim().strip_prefix(HEADER) {
                template.is_exact = is_exact(version).map_err(at_line)?;
            } else if template.is_exact && is_ellipsis(line.trim()) {
                while open.pop_if(|(outer, _)| *outer >= indent).is_some() {}
                template.leave_open(open.last().map(|(_, outer)| *outer));
            }
            let Some(selector) = parse_line(line.trim()).map_err(at_line)? else { continue };
            regexes += selector.regexes();
            if regexes > MAX_REGEXES {
                let message = format!("the limit is {MAX_REGEXES} regular expressions");
                return Err(at_line(Error::invalid_input(message)));
            }
            while open.pop_if(|(outer, _)| *outer >= indent).is_some() {}
            let index = template.lines.len();
            if index == MAX_LINES || open.len() > Tree::MAX_DEPTH {
                return Err(at_line(Error::invalid_input(format!(
                    "the limit is {MAX_LINES} lines, nested {} deep",
                    Tree::MAX_DEPTH
                ))));
            }
            match open.last() {
                Some((_, outer)) => template.lines[*outer].children.push(index),
                None => template.top.push(index),
            }
            let (depth, children) = (open.len(), Vec::new());
            let (starts_open, ends_open) = (false, false);
            template.lines.push(Line { selector, depth, children, starts_open, ends_open });
            open.push((indent, index));
        }
        if template.lines.is_empty() {
            return Err(Error::invalid_input(
                "the outline has no lines and would match anything; give at least one",
            ));
        }
        Ok(template)
    }
}

/// Whether templates of this version of the format are exact.
fn is_exact(version: &str) -> Result<bool> {
    match version.parse() {
        Ok(version @ 1..=FORMAT) => Ok(version > 1),
        _ => Err(Error::invalid_input(format!(
            "this version of glass reads up to format {FORMAT}; update glass, or write the file again"
        ))),
    }
}

fn is_ellipsis(line: &str) -> bool {
    line.starts_with('…') || line == "..."
}

/// Parses one line of a template. Returns `None` for a blank line, a comment or an outline's `…`
/// note.
fn parse_line(line: &str) -> Result<Option<Selector>> {
    let is_comment =
        line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    if line.is_empty() || is_comment || is_ellipsis(line) {
        return Ok(None);
    }
    let selector = line.parse::<Selector>()?.into_template_line().ok_or_else(|| {
        Error::invalid_input("a line is one step, with no `>>`, `nth` or engine; indent to nest")
    })?;
    selector.check(0, None)?;
    Ok(Some(selector))
}
