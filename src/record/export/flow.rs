//! A flow, for `glass run`.

use super::Script;
use super::literal::yaml;
use super::syntax::Syntax;
use crate::record::script::{Argument, Arguments, Assertion, Command, Line, Predicate};

/// The version of the format that is written.
const VERSION: u32 = 1;

const SYNTAX: Syntax = Syntax {
    text,
    key: yaml,
    variable: |name| format!("'${{{name}}}'"),
    padding: "",
    special: |_| None,
};

fn text(text: &str) -> String {
    yaml(&text.replace("${", "$${"))
}

/// A step, which holds a bare value if `bare` names its only argument.
fn step(name: &str, arguments: &Arguments, bare: Option<&str>) -> String {
    match arguments.as_slice() {
        [] => format!("- {name}"),
        [(only, value)] if bare == Some(only) => format!("- {name}: {}", SYNTAX.value(value)),
        _ => format!("- {name}: {}", SYNTAX.object(arguments)),
    }
}

pub(super) fn command(command: &Command) -> String {
    let (name, bare) = command.flow;
    let mut arguments = command.arguments.on_the_wire(command.target.as_ref());
    // A step that is not named after the tool stands for one of its verbs.
    if name != command.tool {
        arguments.take("op");
    }
    step(name, &arguments, bare)
}

fn assertion(Assertion { predicate, target, is_negated, options }: &Assertion) -> String {
    let (name, mut fields) = (predicate.names().flow, Arguments::default());
    match predicate.expected() {
        Some((_, expected)) => {
            fields.set(name, expected);
            fields.set("not", is_negated.then_some(Argument::Flag));
        }
        None if *predicate == Predicate::Visible && !is_negated && options.is_empty() => {}
        None => fields.set(name, Argument::Bool(!is_negated)),
    }
    fields.extend_from_slice(options);
    step("expect", &fields.on_the_wire(target.as_ref()), Some("target"))
}

pub(super) fn write(script: &Script) -> String {
    let mut flow = format!("version: {VERSION}\nname: {}\n", text(&script.name));
    if !script.variables.is_empty() {
        flow += "vars:\n";
        script
            .variables
            .iter()
            .for_each(|name| flow += &format!("  {name}:  # --var {name}=VALUE\n"));
    }
    flow += "launch:\n";
    for (name, it) in script.launch.iter() {
        match script.folder.as_deref().filter(|_| name == "cwd") {
            Some(".") => {}
            Some(folder) => flow += &format!("  cwd: {}\n", text(folder)),
            None => flow += &format!("  {name}: {}\n", SYNTAX.value(it)),
        }
    }
    flow += "steps:";
    flow += &script.body("  ", "#", command, assertion);
    // A flow needs a step.
    if script.lines.iter().all(|line| matches!(line, Line::Note(_))) {
        flow += "  - expect: {exit: false}\n";
    }
    flow
}
