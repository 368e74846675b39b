//! Targets that are no selectors, but plain enough to say what was meant.

use glass::{Role, Selector};

pub const NO_PAUSE: &str = "glass waits for something, never for a fixed time: use wait with an \
    element, wait-for-log or wait-stable, and timeout-ms for how long at most";

/// A time, such as `500` or `2s`, in place of the element to wait for.
pub fn pause(tool: &str, target: &str) -> Option<String> {
    let number = target.trim_end_matches(char::is_alphabetic).trim();
    (tool == "wait_for_element" && number.parse::<f64>().is_ok()).then(|| NO_PAUSE.to_owned())
}

/// A name with no quotes, as `"Save"` and `button "Save"` are once a shell has read them. The
/// target comes before `others` further arguments.
pub(super) fn lost_quotes(words: &[&str], others: usize) -> Option<String> {
    let count = words.len().saturating_sub(others).max(1);
    let text = words.get(..count)?.join(" ");
    let is_plain = |c: char| c.is_alphanumeric() || " -_.…:?".contains(c);
    let is_name = text.starts_with(char::is_alphabetic) && text.chars().all(is_plain);
    if !is_name || text.len() > 200 || text.parse::<Selector>().is_ok() {
        return None;
    }
    let whole = match text.split_once(' ').filter(|(role, _)| role.parse::<Role>().is_ok()) {
        Some((role, name)) => format!("'{role} \"{name}\"'"),
        None => format!("'button \"{text}\"', or '\"{text}\"' for any role"),
    };
    let fault = match text.parse::<Role>() {
        Err(error) if text.chars().all(char::is_lowercase) => error.message().to_owned(),
        _ if count > 1 && others > 0 => "a text of several words needs quotes".to_owned(),
        _ => format!("{text:?} is no selector"),
    };
    Some(format!("{fault}, and a name needs quotes that the shell leaves in place: {whole}"))
}
