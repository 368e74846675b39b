//! The private sway.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::xwayland::Preparation;
use crate::backend::Scale;
use crate::backend::x11::hold_lockless_displays;
use crate::process::{Scope, Tool, is_stopped};
use crate::{Error, ErrorCode, Result, Size};

/// How long an answer may take before we look at whether sway is running at all.
const LOOK_AFTER: Duration = Duration::from_millis(500);

/// A running sway. Its scope ends it.
pub(super) struct Compositor {
    pub pid: u32,
    pub socket: PathBuf,
    pub ipc_socket: PathBuf,
    /// The X display on which it starts Xwayland for the first client.
    pub x_display: Option<u16>,
}

impl Compositor {
    /// Starts sway, and waits until it is ready.
    ///
    /// `folder` takes its sockets and files. No sandbox may show it.
    pub(super) async fn start(
        scope: &Scope,
        folder: &Path,
        size: Size,
        scale: Scale,
        xwayland: Option<&Preparation>,
    ) -> Result<Self> {
        let (config, ipc_socket) = (folder.join("config"), folder.join("ipc"));
        fs::write(&config, configuration(size, scale, xwayland.is_some()))
            .and_then(|()| write_blank_cursors(folder))
            .map_err(|cause| super::cannot_write(folder, cause))?;
        let mut env: Vec<(&str, OsString)> = vec![
            ("WLR_BACKENDS", "headless".into()),
            ("WLR_RENDERER", "pixman".into()),
            ("WLR_LIBINPUT_NO_DEVICES", "1".into()),
            ("XDG_RUNTIME_DIR", folder.into()),
            ("XCURSOR_PATH", folder.into()),
            ("SWAYSOCK", ipc_socket.clone().into()),
        ];
        env.extend(xwayland.map(Preparation::variables).unwrap_or_default());
        // Without `noatomic`, sway shows a layout only some time after its tree has it.
        let args = ["--unsupported-gpu".into(), "-Dnoatomic".into(), "-c".into(), config.into()];
        let _spared = xwayland.map(|_| hold_lockless_displays());
        let mut service = scope.service(Tool::Sway, &args, &env).await?;
        let line = service.first_line().await.map_err(explain_refusal_of_root)?;
        let mut names = line.split_whitespace();
        let socket = folder.join(names.next().unwrap_or_default());
        let x_display = names.next().and_then(|name| name.strip_prefix(':')?.parse().ok());
        Ok(Self { pid: service.pid(), socket, ipc_socket, x_display })
    }

    /// Awaits `work`, unless the compositor turns out to be suspended.
    pub(super) async fn unless_suspended<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(LOOK_AFTER, &mut work).await {
                Ok(result) => return result,
                Err(_) if is_stopped(self.pid) => {
                    return Err(Error::backend_failed(format!(
                        "the Wayland compositor (sway, process {}) is suspended and not \
                         responding; let it continue, or restart the session",
                        self.pid
                    )));
                }
                Err(_) => {}
            }
        }
    }
}

impl Drop for Compositor {
    /// Removes the X display's socket and lock, which a killed sway leaves behind.
    fn drop(&mut self) {
        let Some(number) = self.x_display else { return };
        let lock = format!("/tmp/.X{number}-lock");
        let is_ours = fs::read_to_string(&lock).is_ok_and(|pid| pid.trim().parse() == Ok(self.pid));
        if is_ours && !Path::new(&format!("/proc/{}", self.pid)).exists() {
            let _ = fs::remove_file(format!("/tmp/.X11-unix/X{number}"));
            let _ = fs::remove_file(lock);
        }
    }
}

pub(super) fn lost() -> Error {
    Error::backend_failed("the Wayland compositor (sway) has gone; restart the session")
}

fn explain_refusal_of_root(error: Error) -> Error {
    if error.code() != ErrorCode::BackendFailed || !rustix::process::geteuid().is_root() {
        return error;
    }
    Error::backend_failed(format!(
        "{}; if it refuses root, allow user namespaces or run as an ordinary user",
        error.message().replace(';', ",")
    ))
}

/// The text of sway's configuration file.
///
/// It binds no key, so that nothing an app sends can run a command. `exec` runs once sway is ready.
fn configuration(size: Size, scale: Scale, xwayland: bool) -> String {
    let xwayland = if xwayland { "enable" } else { "disable" };
    format!(
        r#"xwayland {xwayland}
swaybg_command -
swaynag_command -
output * mode --custom {size} scale {scale}
default_border none
default_floating_border none
floating_minimum_size -1 x -1
floating_maximum_size -1 x -1
for_window [shell=".*"] floating enable
focus_follows_mouse no
focus_on_window_activation focus
mouse_warping none
input * repeat_rate 0
seat seat0 fallback true
seat seat0 xcursor_theme blank
exec echo "$WAYLAND_DISPLAY" "$DISPLAY"
"#
    )
}

/// A theme of transparent cursors, because a headless output draws the cursor into its picture.
fn write_blank_cursors(folder: &Path) -> std::io::Result<()> {
    const IMAGE: u32 = 0xfffd_0002;
    const NOMINAL_SIZE: u32 = 24;
    let header = [u32::from_le_bytes(*b"Xcur"), 16, 0x1_0000, 1];
    let contents = [IMAGE, NOMINAL_SIZE, 28];
    // After its length, type, size and version: 1x1, no hot spot, no delay, and the pixel.
    let image = [36, IMAGE, NOMINAL_SIZE, 1, 1, 1, 0, 0, 0, 0];
    let words = header.into_iter().chain(contents).chain(image);
    let bytes: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
    let theme = folder.join("blank/cursors");
    fs::create_dir_all(&theme)?;
    ["left_ptr", "default"].iter().try_for_each(|name| fs::write(theme.join(name), &bytes))
}
