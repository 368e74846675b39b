//! The names that callers give to sessions, baselines and profiles.

use crate::text::quote;
use crate::{Error, Result};

/// Fails unless `name` is safe to use as a file name.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if cfg!(windows) && is_special_on_windows(name) {
        return Err(Error::invalid_input(format!(
            "{} cannot name a {what} on Windows: it is a device, or ends in a dot or a space",
            quote(name)
        )));
    }
    let allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | ' ');
    if (1..=100).contains(&name.len()) && name.chars().all(allowed) && !name.starts_with('.') {
        return Ok(());
    }
    Err(Error::invalid_input(format!(
        "{} cannot name a {what}: use up to 100 letters, digits, spaces, dots, - and _",
        quote(name)
    )))
}

/// Whether Windows would not take `name` as a plain file name.
///
/// A device's name stays one with any extension, and Windows drops a final dot or space.
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    name.ends_with(['.', ' '])
        || ["CON", "PRN", "AUX", "NUL"].contains(&&*stem)
        || port.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_are_no_files_on_windows_are_known() {
        assert!(
            ["nul", "Con.dark", "aux .x", "COM1", "lpt²", "a.", "a "]
                .into_iter()
                .all(is_special_on_windows)
        );
        assert!(
            !["null", "console", "com", "com10", "a.nul"].into_iter().any(is_special_on_windows)
        );
    }
}
