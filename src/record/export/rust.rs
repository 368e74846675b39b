//! A Rust `#[test]`.

use serde_json::Value;

use super::literal::rust as text;
use super::method::{Method, launch_keywords};
use super::{Line, Script, locator_in, variable_in};
use crate::record::history::Action;

/// The words that cannot name a function.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// An expression, which is also what `serde_json::json!` takes.
fn value(it: &Value) -> String {
    if let Some(name) = variable_in(it) {
        return format!("std::env::var({}).expect({})", text(name), text(&format!("set {name}")));
    }
    if let Some(selector) = locator_in(it) {
        return format!("&{}", subject(Some(selector)));
    }
    match it {
        Value::String(it) => text(it),
        Value::Array(items) => format!("[{}]", list(items, value)),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, it)| format!("{}: {}", text(name), value(it)));
            format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn list(items: &[Value], write: impl Fn(&Value) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(", ")
}

/// The variant of one of glass's enums that JSON calls `name`.
fn variant(kind: &str, name: &Value) -> String {
    let words = name.as_str().unwrap_or_default().split('_');
    let words = words.filter_map(|word| word.split_at_checked(1));
    words.fold(format!("glass::{kind}::"), |path, (initial, rest)| {
        path + &initial.to_ascii_uppercase() + rest
    })
}

/// The builder calls that set an option of a call or of a launch.
fn setter(name: &str, it: &Value) -> Vec<String> {
    let argument = match (name, it) {
        ("button", _) => variant("Button", it),
        ("method", _) => variant("ClickMethod", it),
        ("stream", _) => variant("Stream", it),
        ("backend", _) => variant("Backend", it),
        ("sandbox", _) => variant("Sandbox", it),
        ("interaction", _) => variant("Interaction", it),
        ("theme", _) => variant("Theme", it),
        ("skip", Value::String(_)) => variant("Rule", it),
        ("modifiers", Value::Array(keys)) => {
            format!("[{}]", list(keys, |it| variant("Modifier", it)))
        }
        ("timeout" | "duration", _) => match it.as_u64() {
            Some(seconds) => format!("std::time::Duration::from_secs({seconds})"),
            None => format!("std::time::Duration::from_secs_f64({it})"),
        },
        ("ignore_case", _) => String::new(),
        ("size", Value::String(size)) => size.replace('x', ", "),
        ("env", Value::Object(all)) => {
            return all
                .iter()
                .map(|(name, it)| format!(".env({}, {})", text(name), value(it)))
                .collect();
        }
        (_, Value::Array(each)) => return each.iter().flat_map(|it| setter(name, it)).collect(),
        _ => value(it),
    };
    vec![format!(".{name}({argument})")]
}

fn subject(on: Option<&str>) -> String {
    on.map_or("app".into(), |selector| format!("app.locator({})", text(selector)))
}

fn setters(method: &Method) -> String {
    method.keywords().iter().flat_map(|(name, it)| setter(name, it)).collect()
}

fn action(action: &Action) -> String {
    let Some(mut method) = Method::of_action(action) else {
        let arguments = value(&Value::Object(action.args.clone()));
        return format!("app.call({}, serde_json::json!({arguments}))", text(action.tool));
    };
    method.name = method.name.replace("web.", "web().");
    if method.name == "scroll" {
        let notches =
            ["dx", "dy"].map(|name| method.options.shift_remove(name).unwrap_or(0.into()));
        method.values = [Value::Array(method.values)].into_iter().chain(notches).collect();
    }
    let arguments = list(&method.values, |it| match it {
        Value::Array(point) => format!("({})", list(point, value)),
        _ if method.name == "drag_to" => format!("&{}", subject(it.as_str())),
        _ => value(it),
    });
    format!("{}.{}({arguments}){}", subject(method.on.as_deref()), method.name, setters(&method))
}

fn line(line: &Line) -> String {
    let call = match line {
        Line::Action(it) => action(it),
        Line::Check(args) => {
            let (mut check, is_denied) = Method::of_check(args);
            if let Some(signal) = check.options.shift_remove("signal") {
                (check.name, check.values) = ("exit_signal".into(), vec![signal]);
            } else if args.contains_key("code") {
                check.name = "exit_code".into();
            }
            let (subject, not) =
                (subject(check.on.as_deref()), if is_denied { ".not()" } else { "" });
            let check = check.with_locators();
            let arguments = list(&check.values, value);
            format!("{subject}.expect(){not}.{}({arguments}){}", check.name, setters(&check))
        }
        Line::Note(_) => return String::new(),
    };
    call + ".run()?;"
}

pub(super) fn write(script: &Script) -> String {
    let run = script.launch["run"].as_array().map(Vec::as_slice).unwrap_or_default();
    let program = run.first().map(value).unwrap_or_default();
    let args = run.get(1..).filter(|args| !args.is_empty());
    let mut calls: Vec<_> =
        args.map(|args| format!(".args([{}])", list(args, value))).into_iter().collect();
    for (name, it) in launch_keywords(&script.launch) {
        match script.folder.as_deref().filter(|_| name == "cwd") {
            Some(".") => {}
            Some(folder) => calls.extend(setter(&name, &folder.into())),
            None => calls.extend(setter(&name, &it)),
        }
    }
    calls.extend([".start()".into(), ".run()?;".into()]);
    let calls: String = calls.iter().map(|call| format!("\n        {call}")).collect();
    let mut name = script.identifier();
    if name.starts_with(|c: char| c.is_ascii_digit()) || KEYWORDS.split(' ').any(|it| it == name) {
        name.insert_str(0, "test_");
    }
    let body = script.body("    ", "//", line);
    format!(
        "#[test]\nfn {name}() -> glass::Result<()> {{\n    \
         let app = glass::Launch::new({program}){calls}\n{body}\n    app.close().run()\n}}\n"
    )
}
