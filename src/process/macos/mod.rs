//! Children on macOS: each app is a process group, and there is no sandbox.

mod family;
mod launch;

pub(crate) use self::family::loaded_files;
pub(super) use self::family::{Family, Process, is_busy};
pub(super) use self::launch::Open;
pub(crate) use super::unix::*;
