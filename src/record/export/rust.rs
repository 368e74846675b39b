//! A Rust `#[test]`.

use super::Script;
use super::literal::rust as text;
use super::syntax::{MethodCall, Syntax, launch_options, seconds};
use crate::record::script::{Argument, Arguments, Assertion, Command};

/// The words that cannot name a function.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// Plain data in it is also what `serde_json::json!` takes.
const SYNTAX: Syntax = Syntax { text, key: text, variable, padding: " ", special };

fn variable(name: &str) -> String {
    format!("std::env::var({}).expect({})", text(name), text(&format!("set {name}")))
}

fn special(value: &Argument) -> Option<String> {
    Some(match value {
        Argument::Flag => String::new(),
        Argument::Choice { kind, name } => variant(kind, name),
        Argument::Duration(time) if time.subsec_millis() == 0 => {
            format!("std::time::Duration::from_secs({})", time.as_secs())
        }
        Argument::Duration(time) => {
            format!("std::time::Duration::from_secs_f64({})", seconds(*time))
        }
        Argument::Locator(selector) => format!("&{}", SYNTAX.subject(Some(selector))),
        Argument::Tuple(items) => format!("({})", SYNTAX.list(items)),
        _ => return None,
    })
}

/// The variant of one of glass's enums that JSON calls `name`.
fn variant(kind: &str, name: &str) -> String {
    let words = name.split('_').filter_map(|word| word.split_at_checked(1));
    words.fold(format!("glass::{kind}::"), |path, (initial, rest)| {
        path + &initial.to_ascii_uppercase() + rest
    })
}

/// The builder calls that set an option.
fn setter(name: &str, value: &Argument) -> Vec<String> {
    match value {
        Argument::Each(items) => items.iter().flat_map(|item| setter(name, item)).collect(),
        _ => vec![format!(".{name}({})", SYNTAX.value(value))],
    }
}

fn setters(options: &Arguments) -> String {
    options.iter().flat_map(|(name, value)| setter(name, value)).collect()
}

/// The builder calls for an argument of `start`, which is plain data.
fn launch_setter(name: &str, value: &Argument) -> Vec<String> {
    let choice =
        |kind| vec![format!(".{name}({})", variant(kind, value.text().unwrap_or_default()))];
    match (name, value) {
        ("backend", _) => choice("Backend"),
        ("sandbox", _) => choice("Sandbox"),
        ("interaction", _) => choice("Interaction"),
        ("theme", _) => choice("Theme"),
        ("size", Argument::Text(size)) => vec![format!(".size({})", size.replace('x', ", "))],
        (_, Argument::Object(entries)) => entries
            .iter()
            .map(|(key, it)| format!(".{name}({}, {})", text(key), SYNTAX.value(it)))
            .collect(),
        (_, Argument::List(items)) => setter(name, &Argument::Each(items.clone())),
        _ => setter(name, value),
    }
}

pub(super) fn command(command: &Command) -> String {
    let Some(call) = MethodCall::of(command, &SYNTAX, "web()", |method| method.rust_slots) else {
        let arguments = SYNTAX.object(&command.arguments.on_the_wire(command.target.as_ref()));
        return format!("app.call({}, serde_json::json!({arguments})).run()?;", text(command.tool));
    };
    let MethodCall { receiver, name, values, options } = call;
    format!("{receiver}.{name}({}){}.run()?;", SYNTAX.list(&values), setters(&options))
}

fn assertion(Assertion { predicate, target, is_negated, options }: &Assertion) -> String {
    let (subject, not) = (SYNTAX.subject(target.as_ref()), if *is_negated { ".not()" } else { "" });
    let expected = predicate.expected().map(|(_, it)| SYNTAX.value(&it)).unwrap_or_default();
    format!(
        "{subject}.expect(){not}.{}({expected}){}.run()?;",
        predicate.names().rust,
        setters(options)
    )
}

pub(super) fn write(script: &Script) -> String {
    let run = script.run();
    let program = run.first().map(|program| SYNTAX.value(program)).unwrap_or_default();
    let args = run.get(1..).filter(|args| !args.is_empty());
    let mut calls: Vec<_> =
        args.map(|args| format!(".args([{}])", SYNTAX.list(args))).into_iter().collect();
    for (name, it) in launch_options(&script.launch).iter() {
        match script.folder.as_deref().filter(|_| name == "cwd") {
            Some(".") => {}
            Some(folder) => calls.extend(setter(name, &folder.into())),
            None => calls.extend(launch_setter(name, it)),
        }
    }
    calls.extend([".start()".into(), ".run()?;".into()]);
    let calls: String = calls.iter().map(|call| format!("\n        {call}")).collect();
    let mut name = script.identifier();
    if name.starts_with(|c: char| c.is_ascii_digit()) || KEYWORDS.split(' ').any(|it| it == name) {
        name.insert_str(0, "test_");
    }
    let body = script.body("    ", "//", command, assertion);
    format!(
        "#[test]\nfn {name}() -> glass::Result<()> {{\n    \
         let app = glass::Launch::new({program}){calls}\n{body}\n    app.close().run()\n}}\n"
    )
}
