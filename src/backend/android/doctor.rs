//! What this machine has for Android.

use std::time::Duration;

use tokio::time::timeout;

use super::adb::{Listed, Server};
use super::choose::{examine, the_only_emulator, wanted_serial};
use super::control::Control;
use super::emulator::has_ended;
use super::sdk::{self, Environment};
use crate::process::Scope;
use crate::{Error, Result, env};

const TIMEOUT: Duration = Duration::from_secs(15);
/// The name of the finding that says whether there is an emulator to use.
pub(crate) const DEVICES: &str = "Android devices";

/// Each finding, by its name.
#[derive(Default)]
pub(crate) struct Survey {
    pub findings: Vec<(String, Result<String>)>,
    /// Whether there is an emulator to use, or one to boot.
    pub can_start: bool,
    /// Whether that has a control service.
    pub has_control: bool,
}

/// Checks the SDK and the devices without starting anything. Unless Android `is_chosen`, a machine
/// that shows no sign of being used for it has no findings.
pub(crate) async fn survey(scope: Option<&Scope>, is_chosen: bool) -> Survey {
    let (root, adb, emulator) = (sdk::root(), sdk::ADB.find(), sdk::EMULATOR.find());
    let settings = [env::ADB, env::EMULATOR, env::AVD];
    let is_set = wanted_serial().is_some() || settings.iter().any(|it| it.value().is_some());
    let mut survey = Survey::default();
    if !(is_chosen || is_set || root.is_some() || emulator.is_ok()) {
        return survey;
    }
    let root = root.filter(|root| root.is_dir()).ok_or_else(|| {
        Error::missing_dependency("there is none; install it, and point ANDROID_HOME at it")
    });
    if let Some(scope) = scope.filter(|_| emulator.is_ok()) {
        let avds = in_time("emulator", avds(scope)).await;
        survey.can_start = avds.is_ok() && adb.is_ok() && wanted_serial().is_none();
        survey.has_control = survey.can_start;
        survey.findings.push(("AVDs".into(), avds));
    }
    let paths = [("Android SDK", root), ("adb", adb), ("emulator", emulator)];
    let paths = paths.map(|(name, path)| (name.into(), path.map(|it| it.display().to_string())));
    survey.findings.splice(..0, paths);
    let devices = in_time("the adb server", survey.devices()).await;
    survey.findings.push((DEVICES.into(), devices));
    survey
}

async fn in_time(what: &str, probe: impl Future<Output = Result<String>>) -> Result<String> {
    let late = |_| Error::timeout(format!("{what} does not answer; end it, and try again"));
    timeout(TIMEOUT, probe).await.map_err(late)?
}

async fn avds(scope: &Scope) -> Result<String> {
    let avds = sdk::avds(scope, &std::env::vars_os().collect::<Environment>()).await?;
    let names = avds.join(", ");
    match env::AVD.parse::<String>()? {
        _ if avds.is_empty() => Err(sdk::no_avd()),
        Some(wanted) if !avds.contains(&wanted) => Err(Error::not_found(format!(
            "there is no AVD {wanted:?}; set GLASS_AVD to one of {names}"
        ))),
        _ => Ok(names),
    }
}

impl Survey {
    async fn devices(&mut self) -> Result<String> {
        let server = Server::from_env()?;
        let listed = if server.is_running().await { server.devices().await? } else { Vec::new() };
        for device in &listed {
            let finding = self.device(&server, device).await;
            self.findings.push((device.serial.clone(), finding));
        }
        // An AVD is booted only if no emulator runs, even one that cannot be used.
        if wanted_serial().is_none() && env::AVD.value().is_none() {
            let present = listed.iter().filter(|device| !(server.is_local() && has_ended(device)));
            let present: Vec<_> = present.cloned().collect();
            let usable = match the_only_emulator(&server, &present).await {
                Ok(Some(only)) => examine(&server, only).await.map(drop),
                other => other.map(drop),
            };
            usable.inspect_err(|_| (self.can_start, self.has_control) = (false, false))?;
        }
        match wanted_serial() {
            Some(serial) if listed.iter().all(|device| device.serial != serial) => {
                Err(Error::not_found(format!("adb lists no {serial:?}; start it, or name another")))
            }
            _ if !self.can_start => Err(Error::missing_dependency(
                "no emulator is ready, and none can be booted; start one, or make an AVD",
            )),
            _ => Ok(format!("{} at {server}", listed.len())),
        }
    }

    async fn device(&mut self, server: &Server, device: &Listed) -> Result<String> {
        let properties = examine(server, device).await?;
        let control = Control::new(server, &device.serial, None).connect().await.map(drop);
        if wanted_serial().is_none_or(|wanted| wanted == device.serial) {
            (self.can_start, self.has_control) = (true, control.is_ok());
        }
        control.map_err(|error| error.context("no gestures, clipboard or text beyond ASCII"))?;
        Ok(format!("an emulator with API {} and its control service", properties.api()))
    }
}
