//! The variables that glass reads, with their values in this process.

use std::fmt;

use glass::__private::Variable;
use serde_json::{Value, json};

/// The `GLASS_*` variables with their values. It prints as a table.
#[derive(Clone, Copy, Debug)]
pub struct Environment;

fn shown_value(variable: Variable) -> Option<String> {
    let value = variable.value()?;
    let is_secret = variable.name() == "GLASS_TOKEN";
    Some(if is_secret { "(hidden)".into() } else { value.to_string_lossy().into_owned() })
}

impl Environment {
    /// One object for each variable, with `name`, `value` (null if unset) and `meaning`.
    pub fn to_json(self) -> Value {
        let describe = |&variable: &Variable| json!({ "name": variable.name(), "value": shown_value(variable), "meaning": variable.meaning() });
        Variable::all().iter().map(describe).collect()
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Variable::all().iter().try_for_each(|&variable| {
            let value = shown_value(variable).map(|value| format!("={value}")).unwrap_or_default();
            writeln!(f, "{:<28} {}", format!("{}{value}", variable.name()), variable.meaning())
        })
    }
}
