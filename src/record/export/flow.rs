//! A flow, for `glass run`.

use serde_json::{Map, Value};

use super::literal::yaml;
use super::method::Method;
use super::{Line, Script, variable_in};
use crate::record::history::Action;

/// The version of the format that is written.
const VERSION: u32 = 1;

fn value(it: &Value) -> String {
    if let Some(name) = variable_in(it) {
        return format!("'${{{name}}}'");
    }
    match it {
        Value::String(text) => yaml(&text.replace("${", "$${")),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, it)| format!("{}: {}", yaml(name), value(it)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// With a bare value where that is all, and is what the step takes first.
fn step(name: &str, args: Map<String, Value>, first: &str) -> String {
    match args.get(first) {
        _ if args.is_empty() => format!("- {name}"),
        Some(only) if args.len() == 1 => format!("- {name}: {}", value(only)),
        _ => format!("- {name}: {}", value(&Value::Object(args))),
    }
}

fn action(Action { tool, args, .. }: &Action) -> String {
    let mut args = args.clone();
    match *tool {
        "click_element" => step("click", args, "target"),
        "set_value" => step("fill", args, ""),
        "type" => step(tool, args, "text"),
        "key" => step(tool, args, "chord"),
        "navigate" => step(tool, args, "url"),
        "act" => {
            let op = args.shift_remove("op").unwrap_or_default();
            let op = op.as_str().unwrap_or_default();
            step(op, args, if op == "menu" { "value" } else { "target" })
        }
        _ => step(tool, args, ""),
    }
}

fn check(args: &Map<String, Value>) -> String {
    let (Method { on, name, mut values, mut options }, is_denied) = Method::of_check(args);
    let mut fields: Map<_, _> = on.map(|on| ("target".to_owned(), on.into())).into_iter().collect();
    let name = match name.as_str() {
        "to_match_outline" => "outline".to_owned(),
        "to_pass_lint" => "lint".to_owned(),
        _ => name,
    };
    match values.pop().or(options.shift_remove("signal")) {
        Some(expected) => {
            fields.insert(name, expected);
            fields.extend(is_denied.then(|| ("not".to_owned(), true.into())));
        }
        None if name == "visible" && !is_denied && options.is_empty() => {}
        None => drop(fields.insert(name, (!is_denied).into())),
    }
    fields.extend(options);
    step("expect", fields, "target")
}

pub(super) fn write(script: &Script) -> String {
    let mut flow = format!("version: {VERSION}\nname: {}\n", value(&script.name.as_str().into()));
    if !script.variables.is_empty() {
        flow += "vars:\n";
        script
            .variables
            .iter()
            .for_each(|name| flow += &format!("  {name}:  # --var {name}=VALUE\n"));
    }
    flow += "launch:\n";
    for (name, it) in &script.launch {
        match script.folder.as_deref().filter(|_| name == "cwd") {
            Some(".") => {}
            Some(folder) => flow += &format!("  cwd: {}\n", value(&folder.into())),
            None => flow += &format!("  {name}: {}\n", value(it)),
        }
    }
    flow += "steps:";
    flow += &script.body("  ", "#", |line| match line {
        Line::Action(it) => action(it),
        Line::Check(args) => check(args),
        Line::Note(_) => String::new(),
    });
    // A flow needs a step.
    if script.lines.iter().all(|line| matches!(line, Line::Note(_))) {
        flow += "  - expect: {exit: false}\n";
    }
    flow
}
