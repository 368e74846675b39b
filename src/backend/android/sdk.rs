//! The Android SDK on this machine: its programs, its folders, and its virtual devices.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use super::adb::Server;
use crate::env::{self, Variable};
use crate::process::{Scope, run_unowned};
use crate::{Error, Exit, Result};

pub(crate) type Environment = BTreeMap<OsString, OsString>;

/// A program of the SDK.
#[derive(Clone, Copy)]
pub(super) struct Program {
    name: &'static str,
    /// Its folder in the SDK, which is also what `sdkmanager` calls it.
    package: &'static str,
    variable: Variable,
}

pub(super) const ADB: Program =
    Program { name: "adb", package: "platform-tools", variable: env::ADB };
pub(super) const EMULATOR: Program =
    Program { name: "emulator", package: "emulator", variable: env::EMULATOR };

pub(super) fn folder(variable: &str) -> Option<PathBuf> {
    env::lookup(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub(super) fn home() -> Option<PathBuf> {
    folder("HOME").or_else(|| folder("USERPROFILE")).or_else(std::env::home_dir)
}

/// Where the SDK's tools keep what is the user's.
pub(super) fn user_folder() -> Option<PathBuf> {
    folder("ANDROID_USER_HOME").or_else(|| Some(home()?.join(".android")))
}

/// The SDK that a variable names, or else the one where Android Studio puts it.
pub(super) fn root() -> Option<PathBuf> {
    folder("ANDROID_HOME").or_else(|| folder("ANDROID_SDK_ROOT")).or_else(|| {
        let usual = [
            home().map(|home| home.join("Android/Sdk")),
            home().map(|home| home.join("Library/Android/sdk")),
            folder("LOCALAPPDATA").map(|data| data.join("Android/Sdk")),
        ];
        usual.into_iter().flatten().find(|root| root.is_dir())
    })
}

impl Program {
    pub(super) fn find(self) -> Result<PathBuf> {
        let Self { name, package, variable } = self;
        let setting = variable.name();
        if let Some(path) = variable.path() {
            let found = std::path::absolute(&path).ok().filter(|path| path.is_file());
            return found.ok_or_else(|| {
                Error::missing_dependency(format!(
                    "{setting}={} is no file; point it at {name}, or unset it",
                    path.display()
                ))
            });
        }
        let search_path = env::lookup("PATH").unwrap_or_default();
        let on_path = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        let folders = root().map(|root| root.join(package)).into_iter().chain(on_path);
        let mut paths = folders.filter_map(|folder| std::path::absolute(folder.join(&file)).ok());
        paths.find(|path| path.is_file()).ok_or_else(|| {
            Error::missing_dependency(format!(
                "{name} is not installed; run `sdkmanager {package}` and set ANDROID_HOME, or set \
                 {setting}"
            ))
        })
    }
}

/// Starts the adb server unless it runs. All of the user's tools share it, so it is left running.
pub(super) async fn start_server(server: &Server, environment: &Environment) -> Result<()> {
    if ADB.variable.value().is_some() {
        ADB.find()?;
    }
    if !server.is_local() || server.is_running().await {
        return Ok(());
    }
    let adb = ADB.find()?;
    let arguments = ["-P", &server.port.to_string(), "start-server"].map(OsString::from);
    let mut environment = environment.clone();
    environment.retain(|name, _| name != "GLASS_TOKEN" && name != "ADB_SERVER_SOCKET");
    let ran = run_unowned(&adb, &arguments, &environment).await;
    // Another client may have started one at the same moment.
    if server.is_running().await {
        return Ok(());
    }
    let cause = ran.err().map(|error| format!(" ({})", error.message())).unwrap_or_default();
    Err(Error::missing_dependency(format!(
        "{} started no server{cause}; run adb start-server to see why",
        adb.display()
    )))
}

/// The names of the virtual devices.
pub(super) async fn avds(scope: &Scope, environment: &Environment) -> Result<Vec<String>> {
    let named =
        |(name, value): (&'_ OsString, &OsString)| Some((name.to_str()?.to_owned(), value.clone()));
    let owned: Vec<_> = environment.iter().filter_map(named).collect();
    let variables: Vec<_> = owned.iter().map(|(name, value)| (&**name, value.clone())).collect();
    let listing = scope.run_tool(&EMULATOR.find()?, ["-list-avds"], &variables).await?;
    if listing.exit != Exit::Code(0) {
        let message = format!("emulator -list-avds ended with {}; repair the SDK", listing.exit);
        return Err(Error::missing_dependency(message).with_app_text(listing.error_lines()));
    }
    Ok(avd_names(&listing.output))
}

/// Picks the names out of the output of `emulator -list-avds`.
///
/// Some versions log to the same stream: `INFO    | Storing crashdata in: …`.
pub(super) fn avd_names(lines: &[String]) -> Vec<String> {
    let is_name = |line: &&str| !line.is_empty() && !line.contains([' ', '|']);
    lines.iter().map(|line| line.trim()).filter(is_name).map(Into::into).collect()
}

pub(super) fn no_avd() -> Error {
    Error::missing_dependency(
        "there is no Android virtual device; make one in Android Studio or with avdmanager",
    )
}
