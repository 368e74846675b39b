//! Console messages and page errors as log lines.

use serde_json::Value;

use super::link::{items, text};
use crate::Stream;

/// The line for an event. Warnings and errors go to standard error, as they do in Node.
pub(super) fn line(event: &str, params: &Value) -> Option<(Stream, String)> {
    match event {
        "consoleAPICalled" => {
            let stream = match text(&params["type"]) {
                "endGroup" | "clear" => return None,
                "error" | "warning" | "assert" => Stream::Stderr,
                _ => Stream::Stdout,
            };
            Some((stream, format(items(&params["args"]))))
        }
        "exceptionThrown" => Some((Stream::Stderr, thrown(&params["exceptionDetails"]))),
        "entryAdded" => {
            let entry = &params["entry"];
            let (said, url) = (text(&entry["text"]), text(&entry["url"]));
            let is_notable = matches!(text(&entry["level"]), "error" | "warning")
                && entry["source"] != "worker"
                && !url.ends_with("/favicon.ico");
            is_notable.then(|| (Stream::Stderr, format!("{said} {url}").trim_end().to_owned()))
        }
        _ => None,
    }
}

/// An exception with its stack.
pub(super) fn thrown(details: &Value) -> String {
    let (prefix, exception) = (text(&details["text"]), show(&details["exception"]));
    match exception.lines().next().is_some_and(|first| prefix.ends_with(first)) {
        true => prefix.to_owned(),
        false => format!("{prefix} {exception}"),
    }
}

/// The arguments as the console shows them, with `%s` and its kin filled in.
fn format(arguments: &[Value]) -> String {
    let mut rest = arguments.iter().map(show);
    let first = rest.next().unwrap_or_default();
    let mut line = String::new();
    let mut letters = first.chars().peekable();
    while let Some(letter) = letters.next() {
        let is_placeholder =
            |next: &char| letter == '%' && rest.len() > 0 && "sdifoOc".contains(*next);
        match letters.next_if(is_placeholder) {
            Some(kind) => line.extend(rest.next().filter(|_| kind != 'c')),
            None => line.push(letter),
        }
    }
    rest.fold(line, |line, argument| line + " " + &argument)
}

fn show(object: &Value) -> String {
    let preview = &object["preview"];
    let is_array = object["subtype"] == "array";
    if preview.is_object() && (is_array || object["subtype"].is_null()) {
        let property = |property: &Value| {
            let value = match property["type"] == "string" {
                true => property["value"].to_string(),
                false => text(&property["value"]).to_owned(),
            };
            if is_array { value } else { format!("{}: {value}", text(&property["name"])) }
        };
        let more = (preview["overflow"] == true).then(|| "…".to_owned());
        let shown: Vec<_> =
            items(&preview["properties"]).iter().map(property).chain(more).collect();
        let (open, close) = if is_array { ('[', ']') } else { ('{', '}') };
        return format!("{open}{}{close}", shown.join(", "));
    }
    match (object.get("value"), object["description"].as_str()) {
        (Some(Value::String(text)), _) => text.clone(),
        (_, Some(description)) => description.to_owned(),
        (Some(value), None) => value.to_string(),
        (None, None) => text(&object["type"]).to_owned(),
    }
}
