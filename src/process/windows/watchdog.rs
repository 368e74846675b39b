//! Processes that outlive this one just long enough to clear up after it.

use std::io::{self, PipeWriter};
use std::os::windows::io::OwnedHandle;
use std::path::Path;
use std::time::Duration;

use super::command_line::CommandLine;
use super::environment::Environment;
use super::handle::is_signalled_within;
use super::process::Process;
use super::program;
use super::sandboxie::MARK;
use super::spawn::{Spawn, null_device};

const KILL_LIMIT: Duration = Duration::from_secs(2);

/// A process that acts if the host dies. Dropping it ends the process before that can happen.
pub(crate) struct Watchdog {
    process: Process,
    /// Its input, which closes when the host dies.
    #[cfg_attr(not(feature = "windows"), expect(dead_code))]
    pub input: PipeWriter,
}

impl Watchdog {
    /// Starts a cmd that will remove a session's folder.
    pub(super) fn of_folder(folder: &Path) -> io::Result<Self> {
        // The app's processes are ending meanwhile, so it takes tries; ping is the one way to pause
        // that needs no console input. A folder with a box has to stay, for `folder::abandoned`.
        let script = format!(
            r#"set /p line=& if not exist "!folder!\{MARK}" for /l %n in (1,1,10) do if exist "!folder!" (rd /s /q "!folder!" & if exist "!folder!" ping -n 2 127.0.0.1)"#
        );
        let arguments = format!(r#"/d /v:on /s /c "{script}""#);
        let line = &CommandLine { program: program::shell(), arguments };
        let mut env = Environment::vital();
        env.set("folder", folder);
        Self::start(line, &env, None)
    }

    /// Starts a program that has this library in it, and gives its output too.
    #[cfg(feature = "windows")]
    pub(crate) fn of_own_program(argument: &str) -> io::Result<(Self, io::PipeReader)> {
        let line =
            CommandLine { program: super::own_program::locate()?, arguments: argument.into() };
        let mut env = Environment::vital();
        // The host's program may find its DLLs there.
        std::env::var_os("PATH").inspect(|path| env.set("PATH", path));
        let (reader, output) = io::pipe()?;
        Ok((Self::start(&line, &env, Some(&output.into()))?, reader))
    }

    fn start(
        line: &CommandLine,
        env: &Environment,
        output: Option<&OwnedHandle>,
    ) -> io::Result<Self> {
        let ((reader, input), null) = (io::pipe()?, null_device()?);
        let (cwd, reader) = (&program::system_folder(), OwnedHandle::from(reader));
        let standard = [&reader, output.unwrap_or(&null), &null];
        let process = Spawn { line, cwd, env, standard, extra: &[] }.start_to_outlive_host()?;
        Ok(Self { process, input })
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.process.kill();
        is_signalled_within(&self.process.0, KILL_LIMIT);
    }
}
