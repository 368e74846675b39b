//! A command and a folder as a person types them into the launcher.

use std::path::Path;

use glass::__private::check_arguments;
use glass::{Result, Tool};
use serde_json::{Map, Value, json};

/// Does to the arguments of `start` what a shell would: `~` is the home folder, and `NAME=value`
/// before the program sets a variable.
pub(crate) fn read_as_typed(arguments: &mut Map<String, Value>) -> Result<()> {
    let Some(home) = std::env::home_dir() else { return Ok(()) };
    if let Some(Value::String(folder)) = arguments.get_mut("cwd") {
        *folder = expand(folder.trim(), &home);
    }
    let Some(line) = arguments.get("run").filter(|run| run.is_string()) else { return Ok(()) };
    let split = check_arguments(Tool::named("start")?, json!({ "run": line }))?;
    let words = split.get("run").and_then(Value::as_array).into_iter().flatten();
    let mut words = words.filter_map(Value::as_str).peekable();
    while let Some((name, value)) = words.peek().and_then(|word| assignment(word)) {
        if let Value::Object(env) = arguments.entry("env").or_insert(json!({})) {
            env.insert(name.to_owned(), expand(value, &home).into());
        }
        words.next();
    }
    arguments.insert("run".to_owned(), words.map(|word| expand(word, &home)).collect());
    Ok(())
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').filter(|(name, _)| !name.is_empty() && is_name(name))
}

fn expand(word: &str, home: &Path) -> String {
    let rest = word.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
    rest.map_or_else(|| word.to_owned(), |rest| format!("{}{rest}", home.display()))
}
