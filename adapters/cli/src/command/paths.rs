//! The arguments that name files.

use serde_json::Value;

use super::tool::Arguments;

pub const PATHS: &[&str] = &["path", "files", "cwd", "readable", "writable", "home", "trace"];

/// The daemon has no part in the caller's folder, so it gets absolute paths.
pub(super) fn anchor_paths(arguments: &mut Arguments) -> Result<(), String> {
    for (name, value) in arguments.iter_mut().filter(|(name, _)| *name != "env") {
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            single => std::slice::from_mut(single),
        };
        for item in items {
            match item {
                Value::Object(nested) => anchor_paths(nested)?,
                Value::String(path) if PATHS.contains(&name.as_str()) => {
                    let whole = std::path::absolute(&*path);
                    let whole = whole.map_err(|cause| format!("{name} {path:?}: {cause}"))?;
                    let whole = whole.into_os_string().into_string();
                    *path = whole.map_err(|whole| format!("{name} {whole:?} is not UTF-8"))?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}
