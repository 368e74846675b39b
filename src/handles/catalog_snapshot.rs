//! Holds the names, types and defaults that JSON callers rely on against their snapshot.

#[path = "../../tests/surface/snapshot.rs"]
mod stored;

use serde_json::{Map, Value, json};

use crate::env::Variable;
use crate::op::{DEFAULT_TIMEOUT, SETTLE, logs, millis, pointer, screenshot, stability, web};
use crate::{
    Button, ClickMethod, Condition, DiffMode, ImageFormat, Interaction, Language, OutlineLevel,
    Sandbox, Tool, Until, expect,
};

/// A line for each argument and each choice, so that only a break takes a line away.
fn describe(path: &str, schema: &Map<String, Value>, lines: &mut Vec<String>) {
    let list = |key| schema.get(key).and_then(Value::as_array).into_iter().flatten();
    let kind = ["format", "type"].into_iter().find_map(|key| schema.get(key)?.as_str());
    let mut required: Vec<_> = list("required").filter_map(Value::as_str).collect();
    required.sort_unstable();
    let needs = (!required.is_empty()).then(|| format!(", requires {}", required.join(" ")));
    lines.push(format!("{path}: {}{}", kind.unwrap_or("any"), needs.unwrap_or_default()));
    lines.extend(list("enum").map(|choice| format!("{path}: may be {choice}")));
    let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let fields = fields.map(|(name, field)| (format!("{path}.{name}"), field));
    let others = [("items", "[]"), ("additionalProperties", ".*")].into_iter();
    let others = others.filter_map(|(key, mark)| Some((format!("{path}{mark}"), schema.get(key)?)));
    for (path, inner) in fields.chain(others) {
        inner.as_object().into_iter().for_each(|inner| describe(&path, inner, lines));
    }
}

/// A schema holds none of these, since they would cost tokens.
fn defaults() -> [(&'static str, Value); 17] {
    [
        ("timeout_ms", json!(millis(DEFAULT_TIMEOUT))),
        ("button", json!(Button::default())),
        ("a11y_snapshot.level", json!(OutlineLevel::default())),
        ("click_element.method", json!(ClickMethod::default())),
        ("diff.mode", json!(DiffMode::default())),
        ("drag.duration_ms", json!(pointer::DEFAULT_DRAG_MS)),
        ("inspect.language", json!(Language::default())),
        ("logs.max_lines", json!(logs::default_max_lines())),
        ("navigate.timeout_ms", json!(millis(web::PAGE_TIMEOUT))),
        ("screenshot.format", json!(ImageFormat::default())),
        ("screenshot.max_size", json!(screenshot::DEFAULT_MAX_SIDE)),
        ("settle.quiet_ms", json!(millis(crate::timing::SETTLE_QUIET))),
        ("start.interaction", json!(Interaction::default())),
        ("start.sandbox", json!(Sandbox::default())),
        ("wait_for_element.condition", json!(Condition::default())),
        ("wait_for_region.until", json!(Until::default())),
        ("wait_stable.quiet_ms", json!(millis(stability::DEFAULT_QUIET))),
    ]
}

#[test]
fn the_catalog_matches_its_snapshot() {
    let mut lines = Vec::new();
    for tool in Tool::all().iter().chain([&*SETTLE]) {
        lines.push(format!("{}: kind {:?}", tool.name(), tool.kind));
        describe(tool.name(), tool.accepted(), &mut lines);
    }
    for claim in expect::all_claims() {
        describe(&format!("expect.{}", claim.name()), claim.accepted(), &mut lines);
    }
    lines.extend(defaults().map(|(path, value)| format!("{path}: defaults to {value}")));
    lines.extend(Variable::all().iter().map(|variable| variable.name().to_owned()));
    lines.sort();
    stored::assert_stored("tests/surface/catalog.txt", &(lines.join("\n") + "\n"));
}
