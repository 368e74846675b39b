//! The tool reference, written from the catalog.

use glass::__private::Variable;
use serde_json::Value;

use crate::{Listing, ToolSet};

const INTRODUCTION: &str = "\
# Tool reference

<!-- Generated: run `GLASS_UPDATE_SNAPSHOTS=1 cargo test reference` after changing the catalog. -->

Over MCP each name has the prefix `glass_`. Required arguments are in bold. Every tool that works on an app also takes
`session` (default: the last one started) and `timeout_ms`. [The MCP server](mcp.md) describes replies, errors and limits.
";

/// The Markdown of `docs/tools.md`.
fn reference() -> String {
    let tools: String = ToolSet::All.listings().iter().map(section).collect();
    let variables: String = (Variable::all().iter())
        .map(|variable| format!("| `{}` | {} |\n", variable.name(), variable.meaning()))
        .collect();
    format!(
        "{INTRODUCTION}{tools}\n## Environment\n\n\
         An argument wins over its variable. A value that glass does not know is an error.\n\n\
         | Variable | Meaning |\n|---|---|\n{variables}"
    )
}

fn section(tool: &Listing) -> String {
    let required = tool.schema.get("required").and_then(Value::as_array);
    let properties = tool.schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let rows: String = properties
        .filter(|(name, _)| *name != "session")
        .map(|(name, field)| {
            let bold =
                if required.is_some_and(|all| all.iter().any(|n| n == name)) { "**" } else { "" };
            let note = field["description"].as_str().unwrap_or_default().replace('|', "\\|");
            format!("| {bold}`{name}`{bold} | {} | {note} |\n", type_of(field))
        })
        .collect();
    let header = if rows.is_empty() { "" } else { "\n| Argument | Type | Note |\n|---|---|---|\n" };
    format!("\n## `{}`\n\n{}\n{header}{rows}", tool.name, tool.description)
}

fn type_of(field: &Value) -> String {
    if let Some(names) = field["enum"].as_array() {
        let names: Vec<_> = names.iter().filter_map(Value::as_str).collect();
        return format!("`{}`", names.join("`, `"));
    }
    if let Some(properties) = field["properties"].as_object() {
        return format!("`{{{}}}`", properties.keys().cloned().collect::<Vec<_>>().join(", "));
    }
    match field["type"].as_str().unwrap_or_default() {
        "array" => format!("list of {}", type_of(&field["items"])),
        other => other.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reference_in_the_docs_is_current() {
        crate::snapshot::assert_stored("../../docs/tools.md", &super::reference());
    }
}
