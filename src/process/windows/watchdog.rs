//! A cmd that outlives this process just long enough to remove a session's folder.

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

/// A cmd that removes the session's folder if the host dies. Dropping it ends the cmd before it can
/// act.
pub(super) struct Watchdog {
    shell: Process,
    /// Its input, which closes when this process dies.
    _alive: PipeWriter,
}

impl Watchdog {
    pub(super) fn start(folder: &Path) -> io::Result<Self> {
        // The app's processes are ending meanwhile, so it takes tries; ping is the one way to pause
        // that needs no console input. A folder with a box has to stay, for `folder::abandoned`.
        let script = format!(
            r#"set /p line=& if not exist "!folder!\{MARK}" for /l %n in (1,1,10) do if exist "!folder!" (rd /s /q "!folder!" & if exist "!folder!" ping -n 2 127.0.0.1)"#
        );
        let arguments = format!(r#"/d /v:on /s /c "{script}""#);
        let line = &CommandLine { program: program::shell(), arguments };
        let mut env = Environment::vital();
        env.set("folder", folder);
        let ((input, alive), null) = (io::pipe()?, null_device()?);
        let (cwd, input) = (&program::system_folder(), OwnedHandle::from(input));
        let spawn = Spawn { line, cwd, env: &env, standard: [&input, &null, &null], extra: &[] };
        Ok(Self { shell: spawn.start_to_outlive_host()?, _alive: alive })
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.shell.kill();
        is_signalled_within(&self.shell.0, KILL_LIMIT);
    }
}
