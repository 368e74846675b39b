//! Checks JSON arguments against their schema, forgiving what clients are known to mangle.

use serde_json::{Map, Number, Value};

use crate::text::{nearest, quote, shorten, suggestion};
use crate::{Error, Result};

/// The arguments of a call, each of its declared type. Nulls are left out.
pub(super) fn arguments(value: Value, schema: &Map<String, Value>) -> Result<Map<String, Value>> {
    match unquote(value) {
        Value::Null => object(Map::new(), schema, ""),
        Value::Object(fields) => object(fields, schema, ""),
        other => Err(wrong_type("the arguments", "an object", &other)),
    }
}

/// The JSON that a string holds, if it holds any.
pub(super) fn unquote(value: Value) -> Value {
    match &value {
        Value::String(text) => serde_json::from_str(text).unwrap_or(value),
        _ => value,
    }
}

fn mismatch(path: &str, wanted: &str, found: &Value) -> Error {
    Error::invalid_input(format!(
        "{path} must be {wanted}, not {}",
        shorten(&found.to_string(), 60)
    ))
}

/// Like `mismatch`, for a value that may hold text to type, and so a password.
fn wrong_type(path: &str, wanted: &str, found: &Value) -> Error {
    let found = match found {
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
        Value::Number(_) => "a number",
        Value::Bool(_) | Value::Null => return mismatch(path, wanted, found),
    };
    Error::invalid_input(format!("{path} must be {wanted}, not {found}"))
}

fn coerce(value: Value, schema: &Value, path: &str) -> Result<Value> {
    let Some(schema) = schema.as_object() else { return Ok(value) };
    match schema.get("type").and_then(Value::as_str) {
        Some("string") => string(value, schema, path),
        Some("integer") => integer(unquote(value), schema, path),
        Some("number") => match unquote(value) {
            number @ Value::Number(_) => Ok(number),
            other => Err(mismatch(path, "a number", &other)),
        },
        Some("boolean") => match value {
            Value::Bool(_) => Ok(value),
            Value::String(text) if text.trim().eq_ignore_ascii_case("true") => Ok(true.into()),
            Value::String(text) if text.trim().eq_ignore_ascii_case("false") => Ok(false.into()),
            other => Err(mismatch(path, "true or false", &other)),
        },
        Some("array") => array(value, schema.get("items").unwrap_or(&Value::Null), path),
        Some("object") => match unquote(value) {
            Value::Object(fields) => object(fields, schema, &format!("{path}.")).map(Value::Object),
            // A point may be a pair.
            Value::Array(pair)
                if pair.len() == 2
                    && schema.get("required") == Some(&serde_json::json!(["x", "y"])) =>
            {
                let fields = ["x".into(), "y".into()].into_iter().zip(pair).collect();
                object(fields, schema, &format!("{path}.")).map(Value::Object)
            }
            // `{"screenshot": true}` asks for one with no arguments.
            Value::Bool(wanted) if schema.len() == 1 => {
                Ok(if wanted { Map::new().into() } else { Value::Null })
            }
            other => Err(wrong_type(path, "an object", &other)),
        },
        _ => Ok(value),
    }
}

fn string(value: Value, schema: &Map<String, Value>, path: &str) -> Result<Value> {
    let text = match value {
        Value::String(text) => text,
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        other => return Err(wrong_type(path, "a string", &other)),
    };
    let Some(Value::Array(names)) = schema.get("enum") else { return Ok(text.into()) };
    let names: Vec<_> = names.iter().filter_map(Value::as_str).collect();
    let spelt = text.trim().replace(['-', ' '], "_");
    match names.iter().find(|name| name.eq_ignore_ascii_case(&spelt)) {
        Some(&name) => Ok(name.into()),
        None => Err(mismatch(path, &format!("one of {}", names.join(", ")), &text.into())),
    }
}

fn integer(value: Value, schema: &Map<String, Value>, path: &str) -> Result<Value> {
    let whole = value.as_number().and_then(|number| {
        number.as_i128().or_else(|| number.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i128))
    });
    let whole = whole.ok_or_else(|| mismatch(path, "a whole number", &value))?;
    let (min, max): (i128, i128) = match schema.get("format").and_then(Value::as_str) {
        Some("uint8") => (0, u8::MAX.into()),
        Some("uint32") => (0, u32::MAX.into()),
        Some("int32") => (i32::MIN.into(), i32::MAX.into()),
        Some("int64") => (i64::MIN.into(), i64::MAX.into()),
        _ => (0, u64::MAX.into()),
    };
    let number = Number::from_i128(whole).filter(|_| (min..=max).contains(&whole));
    number.map(Value::Number).ok_or_else(|| match whole < min {
        true => mismatch(path, &format!("at least {min}"), &value),
        false => mismatch(path, &format!("at most {max}"), &value),
    })
}

fn array(value: Value, item: &Value, path: &str) -> Result<Value> {
    let items = match value {
        Value::Array(items) => items,
        Value::String(text) => match serde_json::from_str(&text) {
            Ok(items) => items,
            Err(_) if path == "run" => command_words(&text)?,
            Err(_) => vec![text.into()],
        },
        single => vec![single],
    };
    let each = |(index, value)| coerce(value, item, &format!("{path}[{index}]"));
    items.into_iter().enumerate().map(each).collect()
}

/// Splits one string for `run` as a shell would, and refuses what only a shell could do.
fn command_words(command: &str) -> Result<Vec<Value>> {
    if std::path::Path::new(command).is_file() {
        return Ok(vec![command.into()]);
    }
    let words = split(command, cfg!(windows))
        .ok_or_else(|| Error::invalid_input("run has an unclosed quote; pass it as an array"))?;
    let is_operator = |word: &&String| {
        ["&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"].contains(&word.as_str())
            && command.split_whitespace().any(|bare| bare == *word)
    };
    match words.iter().find(is_operator) {
        Some(operator) => Err(Error::invalid_input(format!(
            "run goes through no shell, so {operator} has no meaning; pass [\"sh\", \"-c\", …]"
        ))),
        None => Ok(words.into_iter().map(Value::from).collect()),
    }
}

/// On Windows a backslash is part of a path, and escapes nothing.
fn split(command: &str, keeps_backslashes: bool) -> Option<Vec<String>> {
    const STAND_IN: &str = "\u{1}";
    if !keeps_backslashes {
        return shlex::split(command);
    }
    let words = shlex::split(&command.replace('\\', STAND_IN))?;
    Some(words.iter().map(|word| word.replace(STAND_IN, "\\")).collect())
}

fn object(
    fields: Map<String, Value>,
    schema: &Map<String, Value>,
    prefix: &str,
) -> Result<Map<String, Value>> {
    let known = schema.get("properties").and_then(Value::as_object);
    let others = schema.get("additionalProperties").or(known.is_none().then_some(&Value::Null));
    let mut checked = Map::new();
    for (name, value) in fields {
        let Some(field) = known.and_then(|known| known.get(&name)).or(others) else {
            let names: Vec<_> = known.into_iter().flat_map(Map::keys).map(String::as_str).collect();
            // A host takes this one out before the rest get here.
            let session = (prefix.is_empty() && name != "session").then_some("session");
            return Err(Error::invalid_input(format!(
                "unknown argument {}{}; the arguments are {}",
                quote(&format!("{prefix}{name}")),
                suggestion(nearest(&name, names.iter().copied().chain(session))),
                names.join(", ")
            )));
        };
        if !value.is_null() {
            let value = coerce(value, field, &format!("{prefix}{}", shorten(&name, 60)))?;
            checked.extend((!value.is_null()).then_some((name, value)));
        }
    }
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    match required.filter_map(Value::as_str).find(|name| !checked.contains_key(*name)) {
        Some(name) => Err(Error::invalid_input(format!("the argument {prefix}{name} is missing"))),
        None => Ok(checked),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::op::lifecycle::StartArguments;
    use crate::op::{Compare, schema};

    fn diff(value: Value) -> Result<Value> {
        arguments(value, &schema::of::<Compare>()).map(Value::Object)
    }

    #[test]
    fn mangled_values_get_their_declared_types() {
        let area = json!({"x": 1, "y": 2, "width": 3, "height": 4});
        let loose = json!({
            "name": 7, "mode": "Exact", "tolerance": 13.0, "threshold": null,
            "region": r#"{"x":"1","y":2,"width":3,"height":4}"#, "ignore": area, "include_image": "True",
        });
        let strict = json!({
            "name": "7", "mode": "exact", "tolerance": 13,
            "region": area, "ignore": [area], "include_image": true,
        });
        assert_eq!(diff(loose).unwrap(), strict);
    }

    #[test]
    fn a_refusal_names_the_argument() {
        for (value, fault) in [
            (json!({"name": "a", "treshold": 1}), "\"treshold\" (did you mean \"threshold\"?)"),
            (json!({"name": "a", "tolerance": 1.5}), "tolerance must be a whole number"),
            (json!({"name": "a", "tolerance": 256}), "tolerance must be at most 255"),
            (json!({"name": "a", "mode": "fuzzy"}), "mode must be one of perceptual, exact"),
            (json!({"name": "a", "ignore": [{"x": 1}]}), "ignore[0].y is missing"),
            (json!({"name": null}), "name is missing"),
            (json!([]), "must be an object"),
            (json!({"name": ["hunter2"]}), "name must be a string, not an array"),
            (json!("hunter2"), "must be an object, not a string"),
        ] {
            let message = diff(value).unwrap_err().to_string();
            assert!(message.contains(fault), "{message}");
        }
    }

    #[test]
    fn one_string_for_run_is_split_like_a_command_line() {
        let run = |run| arguments(json!({ "run": run }), &schema::of::<StartArguments>());
        assert_eq!(
            run("app --text 'a b' '|'").unwrap()["run"],
            json!(["app", "--text", "a b", "|"])
        );
        assert_eq!(run(r#"["app", "a b"]"#).unwrap()["run"], json!(["app", "a b"]));
        assert!(run("make && app").unwrap_err().message().contains("no shell"));
        let windows = split(r#"C:\bin\app.exe "\\host\a b\" -v"#, true).unwrap();
        assert_eq!(windows, [r"C:\bin\app.exe", r"\\host\a b\", "-v"]);
    }
}
