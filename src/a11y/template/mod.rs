//! Outlines that an app is expected to match, in which whatever is left out matches anything.

mod compare;

use std::fmt::Write;
use std::str::FromStr;

use super::outline::{Content, rows};
use super::{ElementId, OutlineLevel, Selector, State, Tree, View};
use crate::{Error, Result};

/// The first line of a stored template, before the version of its format.
const HEADER: &str = "# glass outline, format ";
const FORMAT: u32 = 1;
const MAX_LINES: usize = 10_000;
/// The most regular expressions in a template. Each can take megabytes once compiled.
const MAX_REGEXES: usize = 500;

/// An expected outline: indented lines, each of which is one step of a selector.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    lines: Vec<Line>,
    /// The lines that are under no other.
    top: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Line {
    selector: Selector,
    depth: usize,
    children: Vec<usize>,
}

impl Template {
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
        let mut template = Self { lines: Vec::new(), top: Vec::new() };
        // The lines that a next one can go under, each with its indentation.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut regexes = 0;
        let lines = source.trim_start_matches('\u{feff}').lines().flat_map(|it| it.split('\r'));
        for (number, line) in (1..).zip(lines) {
            let at_line = |error: Error| error.context(format!("line {number} of the outline"));
            let Some(selector) = parse_line(line.trim()).map_err(at_line)? else { continue };
            regexes += selector.regexes();
            if regexes > MAX_REGEXES {
                let message = format!("the limit is {MAX_REGEXES} regular expressions");
                return Err(at_line(Error::invalid_input(message)));
            }
            let advance = |column, c| if c == '\t' { (column / 8 + 1) * 8 } else { column + 1 };
            let indent = line.chars().take_while(|c| c.is_whitespace()).fold(0, advance);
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
            template.lines.push(Line { selector, depth: open.len(), children: Vec::new() });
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

/// Parses one line of a template. Returns `None` for a blank line, a comment or an outline's `…`
/// note.
fn parse_line(line: &str) -> Result<Option<Selector>> {
    if line.strip_prefix(HEADER).is_some_and(|version| version.parse() != Ok(FORMAT)) {
        return Err(Error::invalid_input(format!(
            "this version of glass reads only format {FORMAT}; update glass, or write the file again"
        )));
    }
    let is_comment =
        line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    if line.is_empty() || is_comment || line.starts_with('…') || line == "..." {
        return Ok(None);
    }
    let selector = line.parse::<Selector>()?.into_template_line().ok_or_else(|| {
        Error::invalid_input("a line is one step, with no `>>`, `nth` or engine; indent to nest")
    })?;
    selector.check(0, None)?;
    Ok(Some(selector))
}
