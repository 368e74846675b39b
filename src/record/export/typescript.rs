//! A test for Node's own runner. The API is Python's, in camelCase and with milliseconds.

use super::Script;
use super::literal::javascript as text;
use super::portable::WORKING_FOLDER;
use super::syntax::{MethodCall, Syntax, launch_options};
use crate::record::script::{Argument, Assertion, Command};

/// The lines with which a test finds its folder. Node 18 has no `import.meta.dirname`.
const OWN_FOLDER: [&str; 3] = [
    "import { dirname, join } from \"node:path\";\n",
    "import { fileURLToPath } from \"node:url\";\n",
    "const here = dirname(fileURLToPath(import.meta.url));\n\n",
];

fn camel(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| {
        let (initial, rest) = word.split_at_checked(1).unwrap_or_default();
        name + &initial.to_ascii_uppercase() + rest
    })
}

const SYNTAX: Syntax = Syntax {
    text,
    key: text,
    variable: |name| match name {
        WORKING_FOLDER => "process.cwd()".to_owned(),
        _ => format!("process.env.{name}!"),
    },
    padding: " ",
    special,
};

fn special(value: &Argument) -> Option<String> {
    let Argument::Locator(selector) = value else { return None };
    Some(SYNTAX.subject(Some(selector)))
}

/// JavaScript takes flags beside a pattern, and not at its start.
fn regex(pattern: &str) -> String {
    let split = pattern.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    match split.filter(|(flags, _)| flags.chars().all(|flag| "ims".contains(flag))) {
        Some((flags, pattern)) => format!("new RegExp({}, {})", text(pattern), text(flags)),
        None => format!("new RegExp({})", text(pattern)),
    }
}

fn option((name, it): &(String, Argument)) -> String {
    format!("{}: {}", camel(name), SYNTAX.value(it))
}

fn arguments(
    values: impl IntoIterator<Item = String>,
    options: impl Iterator<Item = String>,
) -> String {
    let options = Vec::from_iter(options);
    let options = (!options.is_empty()).then(|| format!("{{ {} }}", options.join(", ")));
    values.into_iter().chain(options).collect::<Vec<_>>().join(", ")
}

pub(super) fn command(command: &Command) -> String {
    let Some(call) = MethodCall::of(command, &SYNTAX, "web", |method| Some(method.slots)) else {
        return format!("await app.batch({});", SYNTAX.batch(command));
    };
    let arguments =
        arguments(call.values.iter().map(|it| SYNTAX.value(it)), call.options.iter().map(option));
    format!("await {}.{}({arguments});", call.receiver, camel(call.name))
}

fn assertion(Assertion { predicate, target, is_negated, options }: &Assertion) -> String {
    let expected =
        predicate.regex().map(regex).or_else(|| Some(SYNTAX.value(&predicate.expected()?.1)));
    let arguments = arguments(expected, options.iter().map(option));
    let (subject, not) = (SYNTAX.subject(target.as_ref()), if *is_negated { ".not" } else { "" });
    format!(
        "await expect({subject}){not}.{}({arguments});",
        camel(predicate.names().python).replace("Url", "URL")
    )
}

pub(super) fn write(script: &Script) -> String {
    let options = launch_options(&script.launch);
    let options =
        options.iter().map(|it| match script.folder.as_deref().filter(|_| it.0 == "cwd") {
            Some(folder) => format!("cwd: join(here, {})", text(folder)),
            None => option(it),
        });
    let launch = arguments([format!("[{}]", SYNTAX.list(script.run()))], options);
    let [path, url, here] = if script.folder.is_some() { OWN_FOLDER } else { [""; 3] };
    let expect = if script.has_checks() { "expect, " } else { "" };
    format!(
        "{path}import {{ test }} from \"node:test\";\n{url}\n\
         import {{ {expect}launch }} from \"glass-gui\";\n\n{here}\
         test({}, async (t) => {{\n  const app = await launch({});\n  t.after(() => app.close());\n{}}});\n",
        text(&script.name),
        launch,
        script.body("  ", "//", command, assertion),
    )
}
