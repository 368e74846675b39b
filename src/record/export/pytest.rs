//! A test for the pytest plugin.

use super::Script;
use super::literal::python as text;
use super::syntax::{MethodCall, Syntax, launch_options, seconds};
use crate::record::script::{Argument, Arguments, Assertion, Command, Line, Predicate};

const WIDTH: usize = 100;

const SYNTAX: Syntax = Syntax {
    text,
    key: text,
    variable: |name| format!("os.environ[{}]", text(name)),
    padding: "",
    special,
};

fn special(value: &Argument) -> Option<String> {
    Some(match value {
        Argument::Bool(true) => "True".into(),
        Argument::Bool(false) => "False".into(),
        Argument::Duration(time) => seconds(*time),
        Argument::Locator(selector) => SYNTAX.subject(Some(selector)),
        Argument::Tuple(items) => format!("({})", SYNTAX.list(items)),
        _ => return None,
    })
}

fn arguments(values: impl IntoIterator<Item = String>, options: &Arguments) -> String {
    let keywords = options.iter().map(|(name, it)| format!("{name}={}", SYNTAX.value(it)));
    values.into_iter().chain(keywords).collect::<Vec<_>>().join(", ")
}

pub(super) fn command(command: &Command) -> String {
    let Some(call) = MethodCall::of(command, &SYNTAX, "web", |method| Some(method.slots)) else {
        return format!("app.batch({})", SYNTAX.batch(command));
    };
    let arguments = arguments(call.values.iter().map(|it| SYNTAX.value(it)), &call.options);
    format!("{}.{}({arguments})", call.receiver, call.name)
}

fn assertion(Assertion { predicate, target, is_negated, options }: &Assertion) -> String {
    let expected = match (predicate, predicate.regex()) {
        (_, Some(pattern)) => Some(format!("re.compile({})", text(pattern))),
        (Predicate::ExitSignal(name), _) => Some(format!("signal={}", text(name))),
        _ => predicate.expected().map(|(_, it)| SYNTAX.value(&it)),
    };
    let (subject, not) = (SYNTAX.subject(target.as_ref()), if *is_negated { "not_" } else { "" });
    format!("expect({subject}).{not}{}({})", predicate.names().python, arguments(expected, options))
}

pub(super) fn write(script: &Script) -> String {
    let options = launch_options(&script.launch);
    let keywords =
        options.iter().map(|(name, it)| match script.folder.as_deref().filter(|_| name == "cwd") {
            Some(".") => "cwd=Path(__file__).parent".to_owned(),
            Some(folder) => format!("cwd=Path(__file__).parent / {}", text(folder)),
            None => format!("{name}={}", SYNTAX.value(it)),
        });
    let arguments: Vec<_> =
        [format!("[{}]", SYNTAX.list(script.run()))].into_iter().chain(keywords).collect();
    let mut launch = format!("    app = launch({})\n", arguments.join(", "));
    if launch.len() > WIDTH {
        let lines: String = arguments.iter().map(|it| format!("        {it},\n")).collect();
        launch = format!("    app = launch(\n{lines}    )\n");
    }
    let has_regex = |it: &Line| matches!(it, Line::Assertion(it) if it.predicate.regex().is_some());
    let standard = [
        (!script.variables.is_empty(), "import os\n"),
        (script.lines.iter().any(has_regex), "import re\n"),
        (script.folder.is_some(), "from pathlib import Path\n"),
    ];
    let standard: String =
        standard.into_iter().filter_map(|(used, it)| used.then_some(it)).collect();
    let ours = if script.has_checks() { "from glass_gui import expect\n" } else { "" };
    let imports: Vec<_> =
        [standard.as_str(), ours].into_iter().filter(|it| !it.is_empty()).collect();
    let gap = if imports.is_empty() { "" } else { "\n\n" };
    let name = script.identifier();
    let name = name.strip_prefix("test_").unwrap_or(&name);
    let body = script.body("    ", "#", command, assertion);
    format!("{}{gap}def test_{name}(launch):\n{launch}{body}", imports.join("\n"))
}
