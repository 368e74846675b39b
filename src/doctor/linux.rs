//! The checks that only Linux needs.

use std::path::PathBuf;

use super::probes::{Finding, Gap};
use crate::process::Package;

pub(super) const FONTS: Package = Package([
    "fonts-dejavu-core",
    "dejavu-sans-fonts",
    "ttf-dejavu",
    "dejavu-fonts",
    "font-dejavu",
]);

/// Checks for a scalable system font. Those under home do not count: a sandbox hides them.
pub(super) fn fonts() -> Finding {
    let mut pending = Vec::from(["/usr/local/share/fonts", "/usr/share/fonts"].map(PathBuf::from));
    while let Some(folder) = pending.pop() {
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(path);
            } else if path
                .extension()
                .is_some_and(|end| ["ttf", "otf", "ttc"].iter().any(|font| end == *font))
            {
                return Ok(folder.display().to_string());
            }
        }
    }
    Err(Gap::new("no scalable font is installed, so text will show as boxes", FONTS.remedy()))
}
