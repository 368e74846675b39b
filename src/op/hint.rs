//! What to use in place of a name that is a good guess, but no misspelling.

use crate::Tool;

/// For an operation that there is not, such as one that only the command line has by this name.
pub(super) fn for_operation(name: &str) -> Option<String> {
    let is_op_of = |tool: &&Tool| {
        let ops = tool.schema().get("properties").map(|all| &all["op"]["enum"]);
        ops.and_then(|ops| ops.as_array()).is_some_and(|ops| ops.iter().any(|op| op == name))
    };
    let instead = match name {
        "wait" | "sleep" | "pause" | "delay" => {
            "wait_for_element, wait_for_log, wait_for_region or wait_stable; none waits a fixed time"
        }
        "fill" => "set_value",
        "press" => "key",
        "snapshot" => "a11y_snapshot",
        "marks" => "a11y_marks",
        "windows" => "list_windows",
        _ => {
            let tool = Tool::all().iter().find(is_op_of)?;
            return Some(format!("; use {} with op {name:?}", tool.name()));
        }
    };
    Some(format!("; use {instead}"))
}

/// For an argument that `tool` does not take.
pub(super) fn for_argument(tool: &str, name: &str) -> Option<&'static str> {
    match (tool, name) {
        ("move", "button" | "count") => {
            Some("move presses nothing; use click, or drag to move with a button held")
        }
        ("move", "target" | "id") => Some("move takes a point; use act with op \"hover\""),
        ("click", "target" | "id") => Some("click takes a point; use click_element"),
        ("drag", "target" | "id") => Some("drag takes points; use act with op \"drag_to\""),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_good_guess_is_told_what_to_use() {
        for (step, hint) in [
            (json!({"action": "wait", "ms": 500}), "use wait_for_element, wait_for_log"),
            (json!({"action": "fill"}), "use set_value"),
            (json!({"action": "check"}), "use act with op \"check\""),
            (json!({"action": "resize"}), "use window with op \"resize\""),
            (json!({"action": "clik"}), "did you mean \"click\""),
            (json!({"action": "move", "x": 1, "y": 2, "button": "left"}), "use click, or drag"),
            (json!({"action": "move", "x": 1, "y": 2, "count": 2}), "use click, or drag"),
            (json!({"action": "click", "target": "button"}), "use click_element"),
        ] {
            let refused = Tool::named("do").unwrap().validate(json!({ "actions": [step] }));
            let message = refused.unwrap_err().to_string();
            assert!(message.contains(hint), "{message}");
        }
    }
}
