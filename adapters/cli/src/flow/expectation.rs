//! An `expect` step, as the library's expectations.

use glass::__private::validate_expectation;

use super::Claims;
use super::arguments::{Arguments, Reader, blame, truth};
use super::source::{Checked, suggestion};
use super::step::{Defaults, gather};
use super::tree::{Content, Entry};
use super::variables::Syntax;

/// What follows the name of an expectation.
#[derive(Clone, Copy)]
pub enum Takes {
    Truth,
    Expected(Syntax),
    List,
    Baseline,
    Ending,
}

/// Each expectation's name in a flow and in the library.
pub const CLAIMS: &[(&str, &str, Takes)] = &[
    ("visible", "visible", Takes::Truth),
    ("hidden", "hidden", Takes::Truth),
    ("in_viewport", "in_viewport", Takes::Truth),
    ("enabled", "enabled", Takes::Truth),
    ("disabled", "disabled", Takes::Truth),
    ("checked", "checked", Takes::Truth),
    ("focused", "focused", Takes::Truth),
    ("selected", "selected", Takes::Truth),
    ("expanded", "expanded", Takes::Truth),
    ("editable", "editable", Takes::Truth),
    ("empty", "empty", Takes::Truth),
    ("text", "text", Takes::Expected(Syntax::Plain)),
    ("contains_text", "contains_text", Takes::Expected(Syntax::Plain)),
    ("text_matches", "text_matches", Takes::Expected(Syntax::Regex)),
    ("value", "value", Takes::Expected(Syntax::Plain)),
    ("texts", "texts", Takes::List),
    ("contains_texts", "contains_texts", Takes::List),
    ("title", "title", Takes::Expected(Syntax::Plain)),
    ("title_matches", "title_matches", Takes::Expected(Syntax::Regex)),
    ("url", "url", Takes::Expected(Syntax::Plain)),
    ("url_matches", "url_matches", Takes::Expected(Syntax::Regex)),
    ("count", "count", Takes::Expected(Syntax::Plain)),
    ("log", "log", Takes::Expected(Syntax::Plain)),
    ("log_matches", "log_matches", Takes::Expected(Syntax::Regex)),
    ("exit", "exit", Takes::Ending),
    ("lint", "to_pass_lint", Takes::Truth),
    ("outline", "to_match_outline", Takes::Expected(Syntax::Selector)),
    ("outline_file", "to_match_outline_file", Takes::Baseline),
    ("screenshot", "to_match_screenshot", Takes::Baseline),
];

pub fn read(
    head: &Entry,
    beside: Vec<Entry>,
    reader: &mut Reader<'_>,
    defaults: &Defaults,
) -> Checked<Claims> {
    let entries = gather(head, beside, &["target"])?;
    let claim_of =
        |entry: &Entry| CLAIMS.iter().find(|(key, name, _)| [*key, *name].contains(&&*entry.key));
    let options: Vec<_> =
        entries.iter().filter(|entry| claim_of(entry).is_none()).cloned().collect();
    let is_switch = |name: &str| matches!(name, "not" | "ignore_case" | "update" | "soft");
    let mut shared = reader.arguments(&options, is_switch, None)?;
    if let Some(timeout) = &defaults.timeout_ms {
        shared.entry("timeout_ms").or_insert(timeout.clone());
    }
    let check = |name: &'static str, arguments: Arguments, place| {
        let checked = validate_expectation(name, arguments.clone().into());
        checked.map(|()| (name, arguments.into())).map_err(|error| blame(&error, &options, place))
    };

    let mut claims = Vec::new();
    for (entry, &(_, name, takes)) in entries.iter().filter_map(|it| Some((it, claim_of(it)?))) {
        let mut arguments = shared.clone();
        claim(entry, takes, &mut arguments, reader, defaults)?;
        claims.push(check(name, arguments, entry.value.place)?);
    }
    if claims.is_empty() {
        let names = || CLAIMS.iter().map(|(key, ..)| *key);
        let stray = options
            .iter()
            .find(|it| !matches!(&*it.key, "target" | "not" | "timeout_ms" | "message" | "soft"));
        if stray.is_some() || options.is_empty() {
            let near = stray.map(|it| suggestion(&it.key, names())).unwrap_or_default();
            let message =
                format!("say what to expect{near}: {}", names().collect::<Vec<_>>().join(", "));
            return Err(stray.unwrap_or(head).place.fault(message));
        }
        claims.push(check("visible", shared, head.place)?);
    }
    Ok(claims)
}

/// Adds what `entry` says to the `arguments` of its expectation.
fn claim(
    entry: &Entry,
    takes: Takes,
    arguments: &mut Arguments,
    reader: &mut Reader<'_>,
    defaults: &Defaults,
) -> Checked<()> {
    if let (Takes::List, Content::List(items)) = (takes, &entry.value.content) {
        let texts =
            items.iter().map(|item| reader.text(item, Syntax::Plain)).collect::<Checked<_>>()?;
        arguments.insert("expected".to_owned(), texts);
        return Ok(());
    }
    let syntax = if let Takes::Expected(syntax) = takes { syntax } else { Syntax::Plain };
    let text = reader.text(&entry.value, syntax)?;
    let name = match (takes, truth(&text)) {
        (Takes::Truth | Takes::Ending, Some(true)) => return Ok(()),
        (Takes::Truth | Takes::Ending, Some(false)) if !arguments.contains_key("not") => {
            arguments.insert("not".to_owned(), true.into());
            return Ok(());
        }
        (Takes::Truth | Takes::Ending, Some(false)) => {
            return Err(entry.value.place.fault("false and not deny twice; leave one out"));
        }
        (Takes::Truth, None) => {
            let message = format!("{} is true or false, and the element goes in target", entry.key);
            return Err(entry.value.place.fault(message));
        }
        (Takes::Ending, None) if text.starts_with(char::is_alphabetic) => "signal",
        (Takes::Ending, None) => "code",
        (Takes::List, _) => {
            return Err(entry.value.place.fault("expected a list of texts, as in [One, Two]"));
        }
        (Takes::Expected(_), _) => "expected",
        (Takes::Baseline, _) => {
            arguments.entry("folder").or_insert(defaults.baselines.as_str().into());
            "name"
        }
    };
    match arguments.insert(name.to_owned(), text.into()) {
        Some(_) => Err(entry
            .place
            .fault(format!("{} gives the {name} already; leave that out", entry.key))),
        None => Ok(()),
    }
}
