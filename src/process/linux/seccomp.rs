//! System call filters, and answering for the kernel the calls that a filter hands over.
//!
//! A call that is let through reads its arguments again. So a check of what an argument points to
//! holds against any program but one that changes it on purpose, from another thread.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::spawn;

/// Whether this process has ever supervised another.
static IS_IN_USE: AtomicBool = AtomicBool::new(false);

/// A test of an argument: its position, the comparison, and the value.
pub(super) type Condition = (u8, SeccompCmpOp, u64);

/// A system call, and the conditions that must all hold. With none, every such call matches.
pub(super) type Match = (i64, Vec<Condition>);

/// A system call whose thread waits for a [`Verdict`].
pub(super) struct Call {
    pub number: i64,
    pub arguments: [u64; 6],
    pub thread: u32,
    /// The process that the filter was installed in.
    pub root: u32,
}

/// How a [`Call`] is answered.
pub(super) enum Verdict {
    /// The kernel carries it out.
    Proceed,
    /// It returns this, and does nothing.
    Return(i64),
    /// It returns a new descriptor of this file.
    Open(File),
}

impl Call {
    /// An argument that is a C `int`.
    pub(super) fn int(&self, position: usize) -> i32 {
        self.arguments[position] as i32
    }

    /// The memory that an argument points to: `length` bytes, or as many as are mapped.
    pub(super) fn bytes(&self, position: usize, length: usize) -> Result<Vec<u8>, Errno> {
        let (mut bytes, address) = (vec![0; length], self.arguments[position]);
        let count = match File::open(format!("/proc/{}/mem", self.thread)) {
            Ok(memory) => memory.read_at(&mut bytes, address).or(Err(Errno::FAULT))?,
            // That file is root's if the process is not dumpable, as a password manager is not.
            // The owner of its user namespace may still read it by a call, which containers forbid.
            Err(_) => {
                let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
                let remote = libc::iovec { iov_base: address as *mut _, iov_len: length };
                // SAFETY: the kernel writes at most `length` bytes to `bytes`, and `remote` is
                // an address in the other process.
                let count =
                    unsafe { libc::process_vm_readv(self.thread as i32, &local, 1, &remote, 1, 0) };
                usize::try_from(count).or(Err(Errno::ACCESS))?
            }
        };
        bytes.truncate(count);
        Ok(bytes)
    }

    /// The path that an argument points to. It is empty for a null pointer.
    pub(super) fn path(&self, position: usize) -> Result<PathBuf, Errno> {
        if self.arguments[position] == 0 {
            return Ok(PathBuf::new());
        }
        let mut bytes = self.bytes(position, libc::PATH_MAX as usize)?;
        bytes.truncate(memchr::memchr(0, &bytes).ok_or(Errno::NAMETOOLONG)?);
        Ok(OsString::from_vec(bytes).into())
    }
}

/// A filter that applies `action` to the matching calls, and kills a program of another
/// architecture. One call may be listed with several sets of conditions.
fn compile(matches: Vec<Match>, action: SeccompAction) -> io::Result<BpfProgram> {
    let build = || {
        let mut rules = BTreeMap::<_, Vec<_>>::new();
        for (number, conditions) in matches {
            let rules = rules.entry(number).or_default();
            let conditions = conditions.into_iter().map(|(position, comparison, value)| {
                // Only a test for zero is made of a pointer; an `int` may have junk above it.
                let is_for_zero = comparison == SeccompCmpOp::Ne && value == 0;
                let width =
                    if is_for_zero { SeccompCmpArgLen::Qword } else { SeccompCmpArgLen::Dword };
                SeccompCondition::new(position, width, comparison, value)
            });
            let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
            if !conditions.is_empty() {
                rules.push(SeccompRule::new(conditions)?);
            }
        }
        let architecture = std::env::consts::ARCH.try_into()?;
        SeccompFilter::new(rules, SeccompAction::Allow, action, architecture)?.try_into()
    };
    build().map_err(|cause: seccompiler::BackendError| io::Error::other(cause))
}

/// Has the matching calls of the command do nothing, and fail with `error` or else return 0.
pub(super) fn skip(
    command: &mut Command,
    matches: Vec<Match>,
    error: Option<Errno>,
) -> io::Result<()> {
    let code = error.map_or(0, |error| error.raw_os_error().unsigned_abs());
    let filter = compile(matches, SeccompAction::Errno(code))?;
    let install =
        move || seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error());
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(install) };
    Ok(())
}

/// Has `decide` answer the matching calls of the command and of all that it starts, on a thread
/// that ends with the last of them. If this process dies, those calls fail.
pub(super) fn supervise(
    command: &mut Command,
    matches: Vec<Match>,
    decide: impl FnMut(&Call) -> Result<Verdict, Errno> + Send + 'static,
) -> io::Result<()> {
    // seccompiler has no action for this, so another one holds its place.
    let mut filter = compile(matches, SeccompAction::Log)?;
    let returns = (libc::BPF_RET | libc::BPF_K) as u16;
    for step in filter.iter_mut().filter(|it| (it.code, it.k) == (returns, libc::SECCOMP_RET_LOG)) {
        step.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    let (ours, theirs) = UnixStream::pair()?;
    let theirs = spawn::dup_for_child(theirs)?;
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(move || send_listener(&theirs, &listen(&filter)?)) };
    IS_IN_USE.store(true, Ordering::Relaxed);
    let thread = std::thread::Builder::new().name("glass-supervisor".into());
    thread.spawn(move || {
        receive_listener(ours).map(|(listener, root)| serve(&listener, root, decide))
    })?;
    Ok(())
}

/// Whether a thread, given by its folder in `/proc`, sleeps only until it has its verdict.
pub(super) fn awaits_verdict(thread: &std::path::Path) -> bool {
    IS_IN_USE.load(Ordering::Relaxed)
        && std::fs::read(thread.join("wchan")).is_ok_and(|name| name.starts_with(b"seccomp"))
}

/// Installs the filter in this process, and gives the descriptor on which its calls arrive.
fn listen(filter: &BpfProgram) -> io::Result<OwnedFd> {
    rustix::thread::set_no_new_privs(true)?;
    let program =
        libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    // With this flag, from Linux 5.19 on, a signal does not interrupt a call that is being decided.
    for more in [libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0] {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | more;
        // SAFETY: the kernel copies the program, whose steps are laid out as it expects, and
        // returns a new descriptor or -1.
        unsafe {
            let fd =
                libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program);
            if fd >= 0 {
                return Ok(OwnedFd::from_raw_fd(fd as i32));
            }
        }
    }
    Err(io::Error::last_os_error())
}

/// Sends the listener, with the id of this process.
fn send_listener(socket: &OwnedFd, listener: &OwnedFd) -> io::Result<()> {
    let (listeners, pid) = ([listener.as_fd()], std::process::id().to_ne_bytes());
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&listeners));
    rustix::net::sendmsg(socket, &[IoSlice::new(&pid)], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// Receives what `send_listener` sent. `None` if the command was never started.
fn receive_listener(socket: UnixStream) -> Option<(OwnedFd, u32)> {
    let mut pid = [0; 4];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    rustix::io::retry_on_intr(|| {
        let data = &mut [IoSliceMut::new(&mut pid)];
        rustix::net::recvmsg(&socket, data, &mut control, RecvFlags::CMSG_CLOEXEC)
    })
    .ok()?;
    let RecvAncillaryMessage::ScmRights(mut sent) = control.drain().next()? else { return None };
    Some((sent.next()?, u32::from_ne_bytes(pid)))
}

fn serve(listener: &OwnedFd, root: u32, mut decide: impl FnMut(&Call) -> Result<Verdict, Errno>) {
    const SYNC_WAKE_UP: u64 = 1;
    let fd = listener.as_raw_fd();
    // SAFETY: this request takes a number. From Linux 6.6 on, it makes the two sides share a core.
    unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    loop {
        let mut watched = [PollFd::new(listener, PollFlags::IN)];
        let polled = rustix::io::retry_on_intr(|| poll(&mut watched, None));
        if polled.is_err() || watched[0].revents().contains(PollFlags::HUP) {
            return;
        }
        // SAFETY: all zeroes is a valid notification, and is what the kernel wants to fill in.
        let (received, notice) = unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            (libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice), notice)
        };
        // Otherwise the thread was interrupted or killed in the meantime.
        if received == 0 {
            let (number, arguments) = (notice.data.nr.into(), notice.data.args);
            answer(fd, notice.id, decide(&Call { number, arguments, thread: notice.pid, root }));
        }
    }
}

fn answer(listener: i32, id: u64, verdict: Result<Verdict, Errno>) {
    let mut response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
    match verdict {
        Ok(Verdict::Proceed) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Ok(Verdict::Return(value)) => response.val = value,
        Ok(Verdict::Open(file)) => {
            let addition = libc::seccomp_notif_addfd {
                id,
                flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
                srcfd: file.as_raw_fd().unsigned_abs(),
                newfd: 0,
                newfd_flags: libc::O_CLOEXEC as u32,
            };
            // SAFETY: the kernel reads the structure that this request is defined with.
            if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &addition) } >= 0 {
                return;
            }
            response.error = -io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO);
        }
        Err(error) => response.error = -error.raw_os_error(),
    }
    // SAFETY: the kernel reads the structure that this request is defined with.
    unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
}
