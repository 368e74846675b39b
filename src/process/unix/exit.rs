//! Exit statuses and signals.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use crate::Exit;

pub(in crate::process) const KILLED: Exit = Exit::Signal("SIGKILL");

impl Exit {
    pub(in crate::process) fn of(status: ExitStatus) -> Option<Self> {
        status.code().map(Self::Code).or(status.signal().map(Self::signal))
    }

    /// Decodes the status that `wait` gave another process.
    pub(crate) fn of_raw_status(status: i64) -> Self {
        let status = i32::try_from(status).unwrap_or(1);
        Self::of(ExitStatus::from_raw(status)).unwrap_or(Self::Code(status))
    }

    pub(in crate::process) fn signal(number: i32) -> Self {
        macro_rules! name {
            ($($(#[$only:meta])? $signal:ident)*) => {
                match number {
                    $($(#[$only])? libc::$signal => stringify!($signal),)*
                    _ => "SIGRT",
                }
            };
        }
        Self::Signal(name!(
            SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV
            SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGIO SIGSYS
            #[cfg(target_os = "linux")] SIGSTKFLT
            #[cfg(target_os = "linux")] SIGPWR
        ))
    }
}
