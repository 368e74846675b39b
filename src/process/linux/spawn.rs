//! Starting a process from the one permanent thread, with nothing inherited by accident.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};

use rustix::fs::{Mode, OFlags};
use rustix::process::{self, Resource, Rlimit, Signal};
use tokio::sync::oneshot;

use super::open_files;
use crate::runtime::lock;

/// The ordinary user and group that root appears as in a sandbox: `nobody`, whom systems know.
pub(super) const NOBODY: u32 = 65534;

type Job = Box<dyn FnOnce() + Send>;

/// Runs `job` on a thread that lasts as long as the process, because the parent-death signal
/// fires when the spawning thread ends. If the call is dropped, so is the job's result.
pub(super) async fn on_permanent_thread<T: Send + 'static>(
    job: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let (reply, result) = oneshot::channel();
    submit(Box::new(move || drop(reply.send(job()))))?;
    result.await.map_err(io::Error::other)?
}

fn submit(job: Job) -> io::Result<()> {
    static QUEUE: Mutex<Option<mpsc::Sender<Job>>> = Mutex::new(None);
    let mut queue = lock(&QUEUE);
    let queue = match &mut *queue {
        Some(queue) => queue,
        vacant => {
            let (sender, jobs) = mpsc::channel::<Job>();
            std::thread::Builder::new().name("glass-spawn".into()).spawn(move || {
                jobs.into_iter().for_each(|job| drop(catch_unwind(AssertUnwindSafe(job))));
            })?;
            vacant.insert(sender)
        }
    };
    queue.send(job).map_err(|_| io::Error::other("the spawning thread has ended"))
}

/// A command that leads a session of its own, with no environment, no descriptor but those it is
/// given (`extra` become 3, 4 and so on), default signal handling and no core dumps.
pub(in crate::process) fn command(program: &Path, extra: Vec<OwnedFd>) -> io::Result<Command> {
    let first_unused = 3 + extra.len() as i32;
    // Clear of their targets, so that placing one cannot overwrite another.
    let extra = extra.iter().map(|fd| rustix::io::fcntl_dupfd_cloexec(fd, first_unused));
    let extra = extra.collect::<Result<Vec<_>, _>>()?;
    let mut command = Command::new(program);
    command.env_clear().current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let prepare = move || {
        process::setsid()?;
        reset_signals();
        let core = Rlimit { current: Some(0), ..process::getrlimit(Resource::Core) };
        process::setrlimit(Resource::Core, core)?;
        for (target, fd) in (3..).zip(&extra) {
            // SAFETY: the child is about to exec, and has no further use for what was at `target`.
            if unsafe { libc::dup2(fd.as_raw_fd(), target) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        close_on_exec_from(first_unused);
        open_files::restore_limit();
        Ok(())
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
    Ok(command)
}

/// A copy of a descriptor for use between fork and exec, clear of the numbers that a command's own
/// are moved to.
pub(super) fn dup_for_child(descriptor: impl AsFd) -> io::Result<OwnedFd> {
    Ok(rustix::io::fcntl_dupfd_cloexec(descriptor, 10)?)
}

/// Has the kernel send `signal` when this process dies.
pub(super) fn signal_on_host_death(command: &mut Command, signal: Signal) {
    let prepare = move || Ok(process::set_parent_process_death_signal(Some(signal))?);
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(prepare) };
}

/// Has root appear as [`NOBODY`], both as the process itself and as the peer of its sockets.
/// Where that is not allowed nothing changes.
pub(super) fn map_root_to_nobody(command: &mut Command) {
    let map = format!("{NOBODY} 0 1");
    let write = |path: &CStr, text: &[u8]| {
        rustix::io::write(rustix::fs::open(path, OFlags::WRONLY, Mode::empty())?, text)
    };
    let prepare = move || {
        // SAFETY: a new user namespace leaves memory and descriptors as they are.
        if unsafe { libc::unshare(libc::CLONE_NEWUSER) } == 0 {
            let _ = write(c"/proc/self/uid_map", map.as_bytes());
            let _ = write(c"/proc/self/setgroups", b"deny");
            let _ = write(c"/proc/self/gid_map", map.as_bytes());
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
}

fn reset_signals() {
    // SAFETY: these calls are async-signal-safe, and all zeroes is both the default action and
    // the empty signal set.
    unsafe {
        for signal in 1..=64 {
            // The C library refuses to touch the signals that it reserves, which may be ignored.
            libc::syscall(libc::SYS_rt_sigaction, signal, [0_u64; 4].as_ptr(), 0_usize, 8_usize);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
    }
}

fn close_on_exec_from(first: i32) {
    // SAFETY: both calls only set a flag, and accept numbers that are not open.
    unsafe {
        if libc::syscall(libc::SYS_close_range, first, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) != 0 {
            let limit = process::getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
            for fd in first..limit.min(65_536) as i32 {
                libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
            }
        }
    }
}
