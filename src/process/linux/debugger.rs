//! Asking a debugger where the threads of a process are.

use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::process::{Signal, pidfd_send_signal};

use super::procfs;
use super::program::SYSTEM_PATH;
use crate::process::tool::{host_path, search};
use crate::process::{App, Scope, Thread, Tool};
use crate::text::shorten;
use crate::{Error, Result};

const MAX_FRAMES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Debugger {
    PySpy,
    Gdb,
    EuStack,
}

impl Debugger {
    fn name(self) -> &'static str {
        match self {
            Self::PySpy => "py-spy",
            Self::Gdb => "gdb",
            Self::EuStack => "eu-stack",
        }
    }

    /// The debugger's program, or `None` if it is not installed. A wrong `GLASS_GDB` is an error.
    fn locate(self) -> Result<Option<PathBuf>> {
        match self {
            Self::Gdb if Tool::Gdb.is_set() => Tool::Gdb.find().map(Some),
            _ => Ok(on_path(self.name())),
        }
    }

    fn arguments(self, pid: u32) -> Vec<String> {
        match self {
            Self::PySpy => vec!["dump".into(), format!("--pid={pid}")],
            Self::EuStack => {
                vec!["-m".into(), "-s".into(), format!("-n{MAX_FRAMES}"), format!("-p{pid}")]
            }
            Self::Gdb => {
                // It runs outside the sandbox, so it runs nothing that the app's files name. Nor
                // does it print arguments, which may be passwords.
                let settings = [
                    "auto-load off",
                    "debuginfod enabled off",
                    "libthread-db-search-path /dev/null",
                    "print frame-arguments presence",
                    "print address off",
                    "width 0",
                    &format!("sysroot /proc/{pid}/root"),
                ];
                let mut line = vec!["-nx".to_owned(), "-batch".to_owned()];
                line.extend(settings.iter().map(|setting| format!("-iex=set {setting}")));
                line.push(format!("-ex=thread apply all -ascending -c backtrace {MAX_FRAMES}"));
                line.extend([format!("--se=/proc/{pid}/exe"), format!("--pid={pid}")]);
                line
            }
        }
    }

    fn threads(self, output: &[String], pid: u32) -> Vec<Thread> {
        let root = format!("/proc/{pid}/root");
        let mut threads = Vec::<Thread>::new();
        for line in output {
            let words: Vec<_> = line.split_whitespace().collect();
            let is_heading = line.starts_with("Thread ") || line.starts_with("TID ");
            let frame = match &words[..] {
                _ if is_heading => {
                    let title = shorten(line.trim_end_matches(':'), 200);
                    threads.push(Thread { title, frames: Vec::new() });
                    continue;
                }
                [_, ..] if self == Self::PySpy => &words[..],
                [number, address, rest @ ..]
                    if number.starts_with('#') && address.starts_with("0x") =>
                {
                    rest
                }
                [number, rest @ ..] if number.starts_with('#') => rest,
                // eu-stack puts the source line below its frame.
                [place] if self == Self::EuStack => {
                    if let Some(frame) = threads.last_mut().and_then(|it| it.frames.last_mut()) {
                        *frame += &format!(" at {}", shorten(place, 200));
                    }
                    continue;
                }
                _ => continue,
            };
            if let Some(thread) = threads.last_mut() {
                thread.frames.push(shorten(&frame.join(" ").replace(&root, ""), 300));
            }
        }
        threads.retain(|thread| !thread.frames.is_empty());
        threads
    }
}

/// The path of an optional program, if it is installed.
fn on_path(name: &str) -> Option<PathBuf> {
    let path = host_path();
    let folders = std::env::split_paths(&path).chain(std::env::split_paths(SYSTEM_PATH));
    search(name.as_ref(), folders.filter(|folder| folder.is_absolute())).ok()
}

/// A guard that resumes the process, in case its debugger is killed while it is suspended.
struct ResumeGuard(Option<OwnedFd>);

impl Drop for ResumeGuard {
    fn drop(&mut self) {
        if let Some(process) = &self.0 {
            let _ = pidfd_send_signal(process, Signal::CONT);
        }
    }
}

impl App {
    /// The threads of its process `pid`, the main one first, and the debugger that told them.
    /// The process is suspended meanwhile.
    pub(crate) async fn stack(
        &self,
        scope: &Scope,
        pid: u32,
    ) -> Result<(&'static str, Vec<Thread>)> {
        let is_python = super::loaded_files(pid).iter().any(|file| file.contains("python3"));
        let debuggers = is_python.then_some(Debugger::PySpy).into_iter();
        let mut failure = None;
        for debugger in debuggers.chain([Debugger::Gdb, Debugger::EuStack]) {
            let Some(program) = debugger.locate()? else { continue };
            let mut resume =
                ResumeGuard(self.family.open(pid).filter(|_| !procfs::is_stopped(pid)));
            let output = scope.run_tool(&program, debugger.arguments(pid), &[]).await?;
            resume.0 = None;
            let threads = debugger.threads(&output.output, pid);
            if !threads.is_empty() {
                return Ok((debugger.name(), threads));
            }
            let message = format!(
                "{} could not read the stack; attaching takes ptrace, which \
                 kernel.yama.ptrace_scope, a container or another debugger may rule out",
                debugger.name()
            );
            failure = Some(Error::backend_failed(message).with_app_text(output.error_lines()));
        }
        Err(failure.unwrap_or_else(|| {
            Error::missing_dependency(format!("no debugger is installed; {}", Tool::Gdb.remedy()))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(debugger: Debugger, output: &str) -> Vec<Vec<String>> {
        let lines: Vec<_> = output.lines().map(String::from).collect();
        debugger.threads(&lines, 7).into_iter().map(|thread| thread.frames).collect()
    }

    #[test]
    fn each_debuggers_frames_are_read() {
        let gdb = "poll () at poll.c:29\n\nThread 1 (LWP 7 \"app\"):\n\
            #0  poll () from /proc/7/root/lib/libc.so.6\n#1  main (...) at a.c:3\n[Inferior detached]";
        assert_eq!(
            frames(Debugger::Gdb, gdb),
            [["poll () from /lib/libc.so.6", "main (...) at a.c:3"]]
        );
        let eu = "PID 7 - process\nTID 7:\n#0  0x00007f poll - libc.so.6\n    poll.c:29:10\nTID 8:";
        assert_eq!(frames(Debugger::EuStack, eu), [["poll - libc.so.6 at poll.c:29:10"]]);
        let spy = "Process 7: python3 a.py\n\nThread 7 (idle): \"MainThread\"\n    hang (a.py:9)";
        assert_eq!(frames(Debugger::PySpy, spy), [["hang (a.py:9)"]]);
    }
}
