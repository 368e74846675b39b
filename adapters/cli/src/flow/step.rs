//! One item of `steps`, as a call or an expectation.

use glass::{Expect, Session, Tool};
use serde_json::{Value, json};

use super::arguments::{Arguments, Reader, blame, is_switch, truth};
use super::source::{Checked, Place, quote, shorten, suggestion};
use super::tree::{Content, Entry, Node, snake_case, unique};
use super::variables::Syntax;
use super::{Action, Step};
use crate::command::ToolCommand;

const EXPECT: &str = "expect";
/// The steps that are neither actions nor waits.
const OTHER_STEPS: &[&str] = &["restart", "stop", "screenshot", "baseline_save"];
const MISSING: &str =
    "say what to act on; quote an id, as in '#12', or YAML takes it for a comment";

/// What follows the name of an expectation.
#[derive(Clone, Copy)]
enum Takes {
    Truth,
    Expected(Syntax),
    Baseline,
    Ending,
}

/// Each expectation's name in a flow and in the library.
const CLAIMS: &[(&str, &str, Takes)] = &[
    ("visible", "visible", Takes::Truth),
    ("hidden", "hidden", Takes::Truth),
    ("enabled", "enabled", Takes::Truth),
    ("disabled", "disabled", Takes::Truth),
    ("checked", "checked", Takes::Truth),
    ("focused", "focused", Takes::Truth),
    ("text", "text", Takes::Expected(Syntax::Plain)),
    ("contains_text", "contains_text", Takes::Expected(Syntax::Plain)),
    ("text_matches", "text_matches", Takes::Expected(Syntax::Regex)),
    ("value", "value", Takes::Expected(Syntax::Plain)),
    ("count", "count", Takes::Expected(Syntax::Plain)),
    ("log", "log", Takes::Expected(Syntax::Plain)),
    ("log_matches", "log_matches", Takes::Expected(Syntax::Regex)),
    ("exit", "exit", Takes::Ending),
    ("lint", "to_pass_lint", Takes::Truth),
    ("outline", "to_match_outline", Takes::Expected(Syntax::Selector)),
    ("outline_file", "to_match_outline_file", Takes::Baseline),
    ("screenshot", "to_match_screenshot", Takes::Baseline),
];

/// What a flow gives each of its steps.
pub struct Defaults {
    pub timeout_ms: Option<Value>,
    pub baselines: String,
}

pub fn is_operation(name: &str) -> bool {
    name == EXPECT || ToolCommand::named(name).is_some()
}

pub fn read(node: &Node, reader: &mut Reader<'_>, defaults: &Defaults) -> Checked<Step> {
    let mut beside = match node.text() {
        Some(name) if name.contains([':', ' ']) => {
            return Err(node.place.fault(
                "a step is a name, a colon and a space, and its arguments: `- key: Return`",
            ));
        }
        Some(name) => {
            let value = Node { place: node.place, content: Content::Nothing };
            vec![Entry { key: snake_case(name), place: node.place, value }]
        }
        None => node.fields("a step, as in `- click: button \"Save\"`")?,
    };
    // `screenshot` beside `expect` is what is expected.
    let is_expect = |entry: &Entry| entry.key == EXPECT;
    let head = beside.iter().position(is_expect);
    let Some(head) = head.or_else(|| beside.iter().position(|entry| is_operation(&entry.key)))
    else {
        let (name, place) = beside.first().map_or(("", node.place), |it| (&it.key, it.place));
        let names: Vec<_> = ToolCommand::all().map(|command| command.name()).collect();
        let near = suggestion(name, names.into_iter().chain([EXPECT]));
        return Err(place.fault(format!("there is no step {}{near}", quote(name))));
    };
    let head = beside.remove(head);
    let title = title(&head, &beside);
    let action = match ToolCommand::named(&head.key) {
        Some(command) => call(command, &head, beside, reader, defaults)?,
        None => expectation(&head, beside, reader, defaults)?,
    };
    Ok(Step { place: head.place, title, action })
}

/// The arguments under a step's name and beside it. Bare values go to `slots`, in order.
fn gather(head: &Entry, beside: Vec<Entry>, slots: &[&str]) -> Checked<Vec<Entry>> {
    let values = match &head.value.content {
        Content::Map(_) => return unique([head.value.fields("arguments")?, beside].concat()),
        Content::Nothing => &[],
        Content::List(values) => values.as_slice(),
        Content::Text { .. } => std::slice::from_ref(&head.value),
    };
    let mut free = slots.iter().filter(|slot| beside.iter().all(|entry| entry.key != **slot));
    let entry = |value: &Node| match free.next() {
        Some(slot) => {
            Ok(Entry { key: (*slot).to_owned(), place: value.place, value: value.clone() })
        }
        None => Err(value.place.fault(match slots {
            [] => format!("{} takes no bare value; name each argument", head.key),
            _ => format!("one value too many: {} takes {}", head.key, slots.join(", ")),
        })),
    };
    Ok([values.iter().map(entry).collect::<Checked<_>>()?, beside].concat())
}

/// Whether a `click` is given x and y.
fn is_at_point(head: &Entry, beside: &[Entry]) -> bool {
    let has_x = |entries: &[Entry]| entries.iter().any(|entry| entry.key.eq_ignore_ascii_case("x"));
    match &head.value.content {
        Content::List(values) => values.len() > 1,
        Content::Map(entries) => has_x(entries) || has_x(beside),
        _ => has_x(beside),
    }
}

/// Where a complaint goes that names no argument.
fn fallback(head: &Entry) -> Place {
    if head.value.text().is_some() { head.value.place } else { head.place }
}

fn call(
    command: ToolCommand,
    head: &Entry,
    beside: Vec<Entry>,
    reader: &mut Reader<'_>,
    defaults: &Defaults,
) -> Checked<Action> {
    let command = command.twin().filter(|_| !is_at_point(head, &beside)).unwrap_or(command);
    let tool = Tool::named(command.tool()).ok();
    let tool = tool.filter(|tool| tool.is_step() || OTHER_STEPS.contains(&tool.name()));
    let Some(tool) = tool.filter(|_| command.op() != Some("read")) else {
        let instead = match command.tool() {
            "start" => "the app is started by launch, and again by restart",
            "do" => "list its actions as steps",
            _ => "it only reads, so it would check nothing; use expect",
        };
        return Err(head.place.fault(format!("{} is no step: {instead}", head.key)));
    };
    let first = match &head.value.content {
        Content::List(values) => values.first(),
        _ => Some(&head.value),
    };
    let slots = command.words(first.and_then(Node::text));
    let entries = gather(head, beside, &slots)?;
    if entries.is_empty() && slots.first() == Some(&"target") {
        return Err(head.place.fault(MISSING));
    }
    let given_op = entries.iter().find(|entry| entry.key == "op");
    if let Some(given) = given_op.filter(|_| command.op().is_some()) {
        return Err(given.place.fault(format!("{} takes no op", head.key)));
    }
    let op =
        command.op().map(str::to_owned).or(given_op.and_then(|op| op.value.text()).map(snake_case));
    let special = match op.as_deref() {
        Some("menu") => Some(("value", Syntax::MenuPath)),
        Some("drag_to") => Some(("value", Syntax::Selector)),
        Some("evaluate" | "wait_true") => Some(("value", Syntax::JavaScript)),
        _ => None,
    };
    let field = |name: &str| tool.schema().get("properties").and_then(|all| all.get(name));
    let mut arguments = reader.arguments(&entries, |name| is_switch(tool, name), special)?;
    arguments.extend(command.op().map(|op| ("op".to_owned(), op.into())));
    // Nobody reads the reply of a step that passes.
    for (name, least) in [("return", json!("none")), ("include_image", json!(false))] {
        if field(name).is_some() {
            arguments.entry(name).or_insert(least);
        }
    }
    if let Some(timeout) = defaults.timeout_ms.as_ref().filter(|_| tool.is_step()) {
        arguments.entry("timeout_ms").or_insert(timeout.clone());
    }
    let is_pathless = arguments.get("path").is_none_or(Value::is_null);
    let arguments = Value::Object(arguments);
    tool.validate(arguments.clone()).map_err(|error| blame(&error, &entries, fallback(head)))?;
    if tool.name() == "screenshot" && is_pathless {
        return Err(head.place.fault("give the path of a file to save to; to compare, use expect"));
    }
    Ok(Action::Call(tool.name(), arguments))
}

fn expectation(
    head: &Entry,
    beside: Vec<Entry>,
    reader: &mut Reader<'_>,
    defaults: &Defaults,
) -> Checked<Action> {
    let entries = gather(head, beside, &["target"])?;
    let claim_of =
        |entry: &Entry| CLAIMS.iter().find(|(key, name, _)| [*key, *name].contains(&&*entry.key));
    let options: Vec<_> =
        entries.iter().filter(|entry| claim_of(entry).is_none()).cloned().collect();
    let is_switch = |name: &str| matches!(name, "not" | "ignore_case" | "update");
    let mut shared = reader.arguments(&options, is_switch, None)?;
    if let Some(timeout) = &defaults.timeout_ms {
        shared.entry("timeout_ms").or_insert(timeout.clone());
    }
    let check = |name: &'static str, arguments: Arguments, place| {
        let checked = Expect::<Session>::validate(name, arguments.clone().into());
        checked.map(|()| (name, arguments.into())).map_err(|error| blame(&error, &options, place))
    };

    let mut claims = Vec::new();
    for (entry, &(_, name, takes)) in entries.iter().filter_map(|it| Some((it, claim_of(it)?))) {
        let mut arguments = shared.clone();
        claim(entry, takes, &mut arguments, reader, defaults)?;
        claims.push(check(name, arguments, entry.value.place)?);
    }
    if claims.is_empty() {
        let names = || CLAIMS.iter().map(|(key, ..)| *key);
        let stray = options.iter().find(|it| !matches!(&*it.key, "target" | "not" | "timeout_ms"));
        if stray.is_some() || options.is_empty() {
            let near = stray.map(|it| suggestion(&it.key, names())).unwrap_or_default();
            let message =
                format!("say what to expect{near}: {}", names().collect::<Vec<_>>().join(", "));
            return Err(stray.unwrap_or(head).place.fault(message));
        }
        claims.push(check("visible", shared, head.place)?);
    }
    Ok(Action::Expect(claims))
}

/// Adds what `entry` says to the `arguments` of its expectation.
fn claim(
    entry: &Entry,
    takes: Takes,
    arguments: &mut Arguments,
    reader: &mut Reader<'_>,
    defaults: &Defaults,
) -> Checked<()> {
    let syntax = if let Takes::Expected(syntax) = takes { syntax } else { Syntax::Plain };
    let text = reader.text(&entry.value, syntax)?;
    let name = match (takes, truth(&text)) {
        (Takes::Truth | Takes::Ending, Some(true)) => return Ok(()),
        (Takes::Truth | Takes::Ending, Some(false)) if !arguments.contains_key("not") => {
            arguments.insert("not".to_owned(), true.into());
            return Ok(());
        }
        (Takes::Truth | Takes::Ending, Some(false)) => {
            return Err(entry.value.place.fault("false and not deny twice; leave one out"));
        }
        (Takes::Truth, None) => {
            let message = format!("{} is true or false, and the element goes in target", entry.key);
            return Err(entry.value.place.fault(message));
        }
        (Takes::Ending, None) if text.starts_with(char::is_alphabetic) => "signal",
        (Takes::Ending, None) => "code",
        (Takes::Expected(_), _) => "expected",
        (Takes::Baseline, _) => {
            arguments.entry("folder").or_insert(defaults.baselines.as_str().into());
            "name"
        }
    };
    match arguments.insert(name.to_owned(), text.into()) {
        Some(_) => Err(entry
            .place
            .fault(format!("{} gives the {name} already; leave that out", entry.key))),
        None => Ok(()),
    }
}

pub fn title(head: &Entry, beside: &[Entry]) -> String {
    fn named(entry: &Entry) -> String {
        match entry.key.to_lowercase().as_str() {
            "target" => words(&entry.value),
            key => format!("{key}={}", words(&entry.value)),
        }
    }
    fn words(node: &Node) -> String {
        match &node.content {
            Content::Nothing => String::new(),
            Content::Text { text, .. } => shorten(text, 100),
            Content::List(items) => items.iter().map(words).collect::<Vec<_>>().join(" "),
            Content::Map(entries) => entries.iter().map(named).collect::<Vec<_>>().join(" "),
        }
    }
    let parts = [head.key.clone(), words(&head.value)].into_iter().chain(beside.iter().map(named));
    let whole = parts.collect::<Vec<_>>().join(" ");
    shorten(&whole.split_whitespace().collect::<Vec<_>>().join(" "), 100)
}
