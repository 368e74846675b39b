//! An emulator of glass's own.

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use tokio::time::timeout;

use super::adb::Listed;
use super::lease::{Lease, console_port};
use super::sdk::{self, Environment};
use crate::logs::Logs;
use crate::process::{Access, App, AppSpec, Scope};
use crate::{Error, Result, Sandbox};

/// The console ports at which an adb server looks for emulators.
const PORTS: std::ops::RangeInclusive<u16> = 5554..=5584;
/// The emulator's flags. `-read-only` leaves the AVD as it was, and lets several sessions boot it
/// at once.
const FLAGS: &str =
    "-no-window -no-audio -no-boot-anim -read-only -no-snapshot-save -grpc-use-token";
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// An emulator that glass booted. It is a child of the session's scope, so it cannot outlive this
/// process.
pub(super) struct Emulator {
    process: App,
    output: Logs,
}

fn is_unbound(port: u16) -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok()
}

/// Whether a listed emulator has in fact ended.
///
/// adb goes on listing an emulator of this machine as offline for a while after it has ended.
pub(super) fn has_ended(device: &Listed) -> bool {
    let is_gone = |console: u16| is_unbound(console) && is_unbound(console.saturating_add(1));
    device.state == "offline" && console_port(&device.serial).is_some_and(is_gone)
}

/// A console port that nothing uses, with the lease that keeps other sessions off it.
pub(super) fn reserve_port(listed: &[Listed]) -> Result<(u16, Lease)> {
    for port in PORTS.step_by(2) {
        if listed.iter().all(|device| console_port(&device.serial) != Some(port))
            && let Some(lease) = Lease::take(&format!("emulator-{port}"))?
            && is_unbound(port)
            && is_unbound(port + 1)
        {
            return Ok((port, lease));
        }
    }
    Err(Error::launch_failed("every port for an emulator is in use; stop one"))
}

impl Emulator {
    pub(super) async fn start(
        scope: &Scope,
        environment: &Environment,
        avd: &str,
        port: u16,
    ) -> Result<Self> {
        let port = port.to_string();
        let arguments = ["-avd", avd, "-port", &port].into_iter().chain(FLAGS.split(' '));
        let argv = [sdk::EMULATOR.find()?.into()].into_iter().chain(arguments.map(Into::into));
        let mut spec = AppSpec::bare(argv.collect(), Sandbox::Off);
        spec.inherited.clone_from(environment);
        // Its scratch disks go with the session, however that ends.
        spec.inherited.entry("ANDROID_TMP".into()).or_insert_with(|| scope.dir().into());
        let output = Logs::default();
        Ok(Self { process: scope.launch(&spec, &Access::default(), &output).await?, output })
    }

    pub(super) fn last_lines(&self) -> Vec<String> {
        self.output.last(0, 15, |_, _| true).0.into_iter().map(|line| line.text).collect()
    }

    /// Returns once it has ended, with the error for a boot that this cut short.
    pub(super) async fn failure(&self) -> Error {
        let exit = self.process.exited().await;
        self.process.flush_output().await;
        Error::launch_failed(format!("the emulator ended with {exit} before it had booted"))
            .with_app_text(self.last_lines())
    }

    pub(super) async fn shut_down(&self) {
        self.process.terminate();
        let _ = timeout(EXIT_TIMEOUT, self.process.exited()).await;
        self.process.kill().await;
    }
}
