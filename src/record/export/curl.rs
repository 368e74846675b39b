//! A shell script that calls the HTTP server.

use serde_json::Value;

use super::literal::{json, shell};
use super::{Line, Script, variable_in};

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

fn document(it: &Value) -> String {
    if let Some(name) = variable_in(it) {
        return format!("\"{MARK}{name}{MARK}\"");
    }
    match it {
        Value::String(text) => json(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(document).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let fields =
                fields.iter().map(|(name, it)| format!("{}: {}", json(name), document(it)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// One word of the shell.
fn body(it: Value) -> String {
    let spell = |(index, part): (usize, &str)| match index % 2 {
        0 => shell(part),
        _ => format!("\"$(escaped \"${part}\")\""),
    };
    document(&it).split(MARK).enumerate().map(spell).collect()
}

pub(super) fn write(script: &Script) -> String {
    let session = crate::text::cut(&script.identifier(), 100).to_owned();
    let mut launch = script.launch.clone();
    launch.shift_insert(0, "session".into(), session.as_str().into());
    let mut source = PREAMBLE.to_owned();
    if !script.variables.is_empty() {
        source.extend([ESCAPE, "\n"]);
        script.variables.iter().for_each(|name| source += &format!(": \"${{{name}:?}}\"\n"));
    }
    source += &format!("\npost /sessions {}\n", body(launch.into()));
    source += &format!("trap 'post /sessions/{session}/stop {{}}' EXIT\n");
    let call =
        |tool: &str, args| format!("post /sessions/{session}/{tool} {}", body(Value::Object(args)));
    source
        + &script.body("", "#", |line| match line {
            Line::Action(action) => call(action.tool, action.args.clone()),
            Line::Check(args) => call("expect", args.clone()),
            Line::Note(_) => String::new(),
        })
}
