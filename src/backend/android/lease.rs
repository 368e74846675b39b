//! Sole use of an emulator, among all of this user's processes.

use std::fs::{File, TryLockError};

use super::sdk;
use crate::{Error, Result};

/// A lock on a file, which the system frees however this process ends.
pub(super) struct Lease(File);

/// The port of the emulator's console, which tells it from the others on its machine. adb
/// connects to the one above.
pub(super) fn console_port(serial: &str) -> Option<u16> {
    if let Some(port) = serial.strip_prefix("emulator-") {
        return port.parse().ok();
    }
    let (host, port) = serial.rsplit_once(':')?;
    let is_local = matches!(host, "127.0.0.1" | "localhost" | "[::1]");
    port.parse::<u16>().ok().filter(|_| is_local)?.checked_sub(1)
}

/// The one name of an emulator that adb may list twice.
pub(super) fn identity(serial: &str) -> String {
    console_port(serial).map_or_else(|| serial.to_owned(), |port| format!("emulator-{port}"))
}

impl Lease {
    /// Takes the lease on an emulator. Returns `None` if another session has it.
    pub(super) fn take(serial: &str) -> Result<Option<Self>> {
        let folder = sdk::user_folder().unwrap_or_else(std::env::temp_dir);
        let name = identity(serial).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = folder.join(format!("glass-{name}.lock"));
        let failed = |cause| {
            Error::backend_failed(format!(
                "cannot lock {} ({cause}); point ANDROID_USER_HOME at a folder of your own",
                path.display()
            ))
        };
        std::fs::create_dir_all(&folder).map_err(failed)?;
        let file = File::options().create(true).truncate(false).write(true).open(&path);
        let file = file.map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
        }
    }
}

/// Unlocks the file. Closing it is not enough while a child that is being spawned still shares it.
impl Drop for Lease {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
