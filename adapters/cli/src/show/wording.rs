//! A result's fields, in words for people.

use serde_json::Value;

use super::harmless;

pub fn summary(result: &Value) -> String {
    let lead = match (&result["changed"], &result["matched"], &result["changed_pixels"]) {
        (Value::Bool(false), ..) => "nothing changed",
        (Value::Bool(true), ..) => "changed",
        (_, Value::Bool(false), _) => "no match",
        (_, Value::Bool(true), _) => "matched",
        (.., Value::Number(count)) if count.as_u64() == Some(0) => "same",
        (.., Value::Number(_)) => "different",
        _ if result["settled"] == false => "still moving",
        _ => result["verdict"].as_str().unwrap_or("ok"),
    };
    let rest =
        fields(result, |name| !matches!(name, "changed" | "matched" | "settled" | "verdict"));
    format!("{lead} {rest}").trim_end().to_owned()
}

/// `name=value` for each field that says something.
pub fn fields(result: &Value, keep: impl Fn(&str) -> bool) -> String {
    let is_nothing = |name: &str, value: &Value| {
        value.is_null() || matches!(name, "dropped" | "ignored_pixels") && value == 0
    };
    let all = result.as_object().into_iter().flatten();
    let kept = all.filter(|(name, value)| keep(name) && !is_nothing(name, value));
    kept.map(|(name, value)| format!("{name}={}", brief(value))).collect::<Vec<_>>().join(" ")
}

/// A value in short. A rectangle is written the way that flags take it.
fn brief(value: &Value) -> String {
    match value {
        Value::String(word) if !word.is_empty() && !word.contains(char::is_whitespace) => {
            word.clone()
        }
        Value::Object(parts)
            if parts.keys().all(|k| ["x", "y", "width", "height"].contains(&k.as_str())) =>
        {
            parts.values().map(brief).collect::<Vec<_>>().join(",")
        }
        Value::Object(_) => format!("({})", fields(value, |_| true)),
        Value::Number(number) if number.is_f64() => {
            let exact = number.as_f64().unwrap_or_default();
            let rounded = (exact * 1e4).round() / 1e4;
            (if rounded == 0.0 { exact } else { rounded }).to_string()
        }
        other => other.to_string(),
    }
}

pub fn sessions(result: &Value) -> String {
    let all = result["sessions"].as_array().into_iter().flatten();
    let cell = |session: &Value, name| harmless(session[name].as_str().unwrap_or_default());
    let width = all.clone().map(|it| cell(it, "name").chars().count()).max().unwrap_or(0);
    let row = |it| {
        format!("{:width$}  {}  {}\n", cell(it, "name"), cell(it, "backend"), cell(it, "state"))
    };
    all.map(row).collect()
}
