//! Parses `run` into the Android app to install and start.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::adb::word;
use crate::text::quote;
use crate::{Error, Result, Sandbox};

const MAX_ARGUMENT_BYTES: usize = 16 << 10;

/// The app to install and start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AndroidSpec {
    pub(super) apk: Option<PathBuf>,
    pub(super) package: String,
    /// The activity to start, or `None` for the one that the launcher would start.
    pub(super) activity: Option<String>,
    /// The arguments for `am start`, quoted, each with a space in front.
    pub(super) arguments: String,
}

fn is_apk(word: &OsString) -> bool {
    Path::new(word).extension().is_some_and(|end| end.eq_ignore_ascii_case("apk"))
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "._$".contains(c))
}

fn is_package(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.contains('.') && is_name(name)
}

/// Whether `run` can only mean an Android app.
pub(in crate::backend) fn is_implied_by(run: &[OsString]) -> bool {
    let is_activity = |word: &OsString| {
        let parts = word.to_str().and_then(|word| word.split_once("/."));
        parts.is_some_and(|(package, class)| {
            is_package(package) && is_name(class) && class.starts_with(char::is_uppercase)
        })
    };
    run.first().is_some_and(|word| is_apk(word) || is_activity(word))
}

impl AndroidSpec {
    pub(super) fn resolve(run: &[OsString], cwd: &Path, sandbox: Sandbox) -> Result<Self> {
        if sandbox == Sandbox::Strict {
            return Err(Error::unsupported(
                "glass cannot take the network from an emulator, so it cannot keep sandbox \
                 `strict`; use `default`, where the emulator is the sandbox",
            ));
        }
        let mut words = run.to_vec();
        let apk = words.iter().take(2).position(is_apk).map(|at| cwd.join(words.remove(at)));
        let mut words = words.iter().map(|word| word.to_string_lossy());
        let component = words.next().ok_or_else(|| {
            Error::invalid_input(
                "run names nothing to start; give package/.Activity after the .apk",
            )
        })?;
        let (package, activity) = match component.split_once('/') {
            Some((package, activity)) => (package, Some(activity)),
            None => (&*component, None),
        };
        if !is_package(package) || !activity.is_none_or(is_name) {
            return Err(Error::invalid_input(format!(
                "run names no activity in {}; give package/.Activity, after an .apk if that is \
                 to be installed",
                quote(&component)
            )));
        }
        let arguments: String = words.map(|argument| format!(" {}", word(&argument))).collect();
        if component.len() + arguments.len() > MAX_ARGUMENT_BYTES {
            return Err(Error::invalid_input("run is over the limit of 16 kB"));
        }
        Ok(Self { apk, package: package.into(), activity: activity.map(Into::into), arguments })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_apk_or_an_activity_implies_the_backend_and_a_path_does_not() {
        let implies = |word: &str| is_implied_by(&[word.into()]);
        assert!(["app.APK", "com.example/.Main"].into_iter().all(implies));
        assert!(!["com.example", "./.Main", "my.app/.run", "bin/.Main"].into_iter().any(implies));
    }
}
