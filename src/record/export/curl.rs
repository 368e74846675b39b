//! A shell script that calls the HTTP server.

use super::Script;
use super::literal::{json, shell};
use super::syntax::Syntax;
use crate::record::script::{Argument, Arguments, Assertion, Command};

/// Stands on both sides of a variable's name in JSON, where it cannot be otherwise.
const MARK: char = '\0';

const PREAMBLE: &str = r#"#!/bin/sh
# Needs `glass serve` at GLASS_URL, and its token in GLASS_TOKEN.
set -eu

post() {
    printf '%s' "$2" | curl --silent --show-error --fail-with-body --data-binary @- \
        --header "Authorization: Bearer $GLASS_TOKEN" --header 'Content-Type: application/json' \
        --write-out '\n' "${GLASS_URL:-http://127.0.0.1:7878}$1"
}
"#;

const ESCAPE: &str = r#"
escaped() {
    printf '%s' "$1" | sed "s/[\\\\\"]/\\\\&/g; s/$(printf '\t')/\\\\t/g"
}
"#;

const SYNTAX: Syntax = Syntax {
    text: json,
    key: json,
    variable: |name| format!("\"{MARK}{name}{MARK}\""),
    padding: "",
    special: |_| None,
};

/// A JSON object as one word of the shell.
fn body(fields: &Arguments) -> String {
    let spell = |(index, part): (usize, &str)| match index % 2 {
        0 => shell(part),
        _ => format!("\"$(escaped \"${part}\")\""),
    };
    SYNTAX.object(fields).split(MARK).enumerate().map(spell).collect()
}

/// The end of the route, and the body.
pub(super) fn command(command: &Command) -> String {
    format!("{} {}", command.tool, body(&command.arguments.on_the_wire(command.target.as_ref())))
}

fn assertion(Assertion { predicate, target, is_negated, options }: &Assertion) -> String {
    let mut fields = options.on_the_wire(target.as_ref());
    fields.insert(0, ("expect".to_owned(), predicate.names().wire.into()));
    if let Some((name, expected)) = predicate.expected() {
        fields.set(name, expected);
    }
    fields.set("not", is_negated.then_some(Argument::Flag));
    format!("expect {}", body(&fields))
}

pub(super) fn write(script: &Script) -> String {
    let session = crate::text::cut(&script.identifier(), 100).to_owned();
    let mut launch = script.launch.clone();
    launch.insert(0, ("session".to_owned(), session.as_str().into()));
    let mut source = PREAMBLE.to_owned();
    if !script.variables.is_empty() || matches!(launch.get("cwd"), Some(Argument::Variable(_))) {
        source.extend([ESCAPE, "\n"]);
        script.variables.iter().for_each(|name| source += &format!(": \"${{{name}:?}}\"\n"));
    }
    source += &format!("\npost /sessions {}\n", body(&launch));
    source += &format!("trap 'post /sessions/{session}/stop {{}}' EXIT\n");
    let post = |rest: String| format!("post /sessions/{session}/{rest}");
    source + &script.body("", "#", |it| post(command(it)), |it| post(assertion(it)))
}
