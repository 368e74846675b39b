//! The arguments of a launch or a step: from the tree to JSON, and from an error back to its place.

use std::path::Path;

use glass::{Error, Selector, Tool};
use serde_json::{Map, Value};

use super::source::{Checked, Fault, Place};
use super::tree::{Content, Entry, Node};
use super::variables::{Syntax, Variables};
use crate::command::PATHS;

pub type Arguments = Map<String, Value>;

/// Arguments that are the user's own text, in which `null` is a word like any other.
const TEXTS: &[&str] =
    &["text", "value", "expected", "contains", "regex", "name", "chord", "message", "body"];

/// What values are read with.
pub struct Reader<'a> {
    pub variables: Variables,
    /// Where paths start.
    pub folder: &'a Path,
}

/// `true`, `yes` or `on` and their opposites, in any case.
pub fn truth(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// Whether `name` is an argument of `tool` that is true or false.
pub fn is_switch(tool: &Tool, name: &str) -> bool {
    tool.schema().get("properties").is_some_and(|all| all[name]["type"] == "boolean")
}

impl Reader<'_> {
    pub fn text(&mut self, node: &Node, syntax: Syntax) -> Checked<String> {
        let text = node.text().ok_or_else(|| {
            node.place.fault(match node.content {
                Content::Nothing => "the value is missing; write '' for an empty one, and quote one that starts with #",
                _ => "expected a text; put one that starts with { or [, or holds `: `, in single quotes",
            })
        })?;
        self.variables.expand(text, syntax).map_err(|message| node.place.fault(message))
    }

    /// Reads the arguments of a step. Scalars stay text, since the operation gives them their
    /// types. `special` says which arguments have another syntax than their name suggests.
    pub fn arguments(
        &mut self,
        entries: &[Entry],
        is_switch: impl Fn(&str) -> bool,
        special: Option<(&str, Syntax)>,
    ) -> Checked<Arguments> {
        let mut arguments = Arguments::new();
        for Entry { key, value: node, .. } in entries {
            let syntax = match key.as_str() {
                key if let Some((_, syntax)) = special.filter(|(name, _)| *name == key) => syntax,
                "target" | "mask" => Syntax::Selector,
                "regex" => Syntax::Regex,
                "chord" => Syntax::Keys,
                "build" if cfg!(windows) => Syntax::Cmd,
                "build" => Syntax::Shell,
                _ => Syntax::Plain,
            };
            let is_word = TEXTS.contains(&key.as_str()) && node.text().is_some();
            let value = match &node.content {
                _ if node.is_null() && !is_word => Value::Null,
                Content::Map(variables) if key == "env" || key == "headers" => {
                    let read = |it: &Entry| Ok((it.key.clone(), self.text(&it.value, syntax)?));
                    variables.iter().map(read).collect::<Checked<_>>()?
                }
                _ if TEXTS.contains(&key.as_str()) => self.text(node, syntax)?.into(),
                _ => self.value(key, node, syntax)?,
            };
            let switch = value.as_str().and_then(truth).filter(|_| is_switch(key));
            arguments.insert(key.clone(), switch.map_or(value, Value::from));
        }
        Ok(arguments)
    }

    fn value(&mut self, key: &str, node: &Node, syntax: Syntax) -> Checked<Value> {
        match &node.content {
            Content::List(items) => {
                items.iter().map(|item| self.value(key, item, syntax)).collect()
            }
            Content::Map(_) if syntax != Syntax::Selector => {
                self.arguments(&node.fields("a map")?, |_| false, None).map(Value::Object)
            }
            _ if PATHS.contains(&key) || key == "folder" => {
                let path = self.folder.join(self.text(node, syntax)?);
                let path =
                    path.to_str().ok_or_else(|| node.place.fault("the path is not UTF-8"))?;
                Ok(path.into())
            }
            _ => {
                let text = self.text(node, syntax)?;
                if syntax == Syntax::Selector {
                    text.parse::<Selector>().map_err(|error| bad_selector(node, &text, &error))?;
                }
                Ok(text.into())
            }
        }
    }
}

/// The fault for a selector that does not parse. The selector's own caret becomes the place, where
/// the file holds the selector as it is.
fn bad_selector(node: &Node, selector: &str, error: &Error) -> Fault {
    let mut lines = error.message().lines();
    let problem = lines.next().unwrap_or_default();
    let (shown, caret) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let is_quoted = matches!(node.content, Content::Text { is_quoted: true, .. });
    let is_as_written =
        node.text() == Some(selector) && shown.is_ascii() && !selector.contains('\n');
    let offset =
        caret.strip_prefix("  ").and_then(|caret| caret.find('^')).filter(|_| is_as_written);
    let column = node.place.column + offset.map_or(0, |offset| offset + usize::from(is_quoted));
    let hint = if is_quoted && !selector.contains(['"', '\'', '[', '#']) {
        "; the outer quotes are the file's own, so write a role before them: button \"Save\""
            .to_owned()
    } else if !is_quoted && problem.contains("never closed") {
        "; if it holds # or a comma, put the whole selector in single quotes".to_owned()
    } else {
        String::new()
    };
    Place { column, ..node.place }.fault(format!("{problem}{hint}"))
}

/// Places an operation's complaint at the argument that it names first, or else at `fallback`.
pub fn blame(error: &Error, entries: &[Entry], fallback: Place) -> Fault {
    let mut message = error.message().to_owned();
    let is_unknown = message.starts_with("unknown argument");
    let position = |entry: &Entry| match is_unknown {
        true => {
            message.find(&format!("\"{}", entry.key)).filter(|at| *at == "unknown argument ".len())
        }
        false => message
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .take(4)
            .position(|word| word == entry.key),
    };
    let named = entries.iter().filter_map(|entry| Some((position(entry)?, entry)));
    let entry = named.min_by_key(|(position, entry)| (*position, usize::MAX - entry.key.len()));
    let place = match entry {
        Some((_, entry)) if is_unknown => {
            if matches!(entry.value.content, Content::Nothing) {
                message.push_str("; put a text in single quotes if it starts with {, or holds a comma inside { }");
            } else if super::step::is_operation(&entry.key) {
                message.push_str("; if it is a step of its own, begin it with `- `");
            }
            entry.place
        }
        Some((_, entry)) => entry.value.place,
        None => fallback,
    };
    place.fault(message)
}
