//! The system calls that are refused or supervised, and what their arguments mean.

use libc::*;
use rustix::io::Errno;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};

use super::files::Intent::{self, Create, Read, Remove, Write};
use super::ipc::Kind::{self, Memory, Queue, Semaphores};
use crate::Sandbox;
use crate::process::linux::sandbox::abstract_sockets::datagram_sockets;
use crate::process::linux::seccomp::Match;

/// The positions of the arguments that name a file.
#[derive(Clone, Copy)]
pub(super) enum Name {
    Path(usize),
    /// A folder's descriptor, and after it a path from there.
    At(usize),
    Descriptor,
}

/// Whether a call follows a link that its path ends in.
#[derive(Clone, Copy)]
pub(super) enum Follow {
    Always,
    Never,
    /// Unless the flags at this position have `AT_SYMLINK_NOFOLLOW`.
    ByFlags(usize),
}

/// What the supervisor has to look at. The numbers are positions of arguments.
#[derive(Clone, Copy)]
pub(super) enum Check {
    /// A file, and the flags that it is opened with.
    Open(Name, usize),
    File(Name, Follow, Intent),
    /// A file, what happens to that name, and its new name.
    Move(Name, Intent, Name),
    Bind,
    /// An address, and after it its length.
    Connect(usize),
    /// A process or thread, or as for `kill` a group.
    Process(usize),
    /// A kind of target, with this value for one process, and then the target.
    Priority(i32),
    IpcGet(Kind),
    IpcUse(Kind),
    IpcControl(Kind),
}

use self::Check::*;
use self::Follow::*;
use self::Name::*;

const CALLS: &[(i64, Check)] = &[
    (SYS_openat, Open(At(0), 2)),
    (SYS_inotify_add_watch, File(Path(1), Always, Read)),
    (SYS_truncate, File(Path(0), Always, Write)),
    (SYS_fchmod, File(Descriptor, Always, Write)),
    (SYS_fchmodat, File(At(0), Always, Write)),
    (SYS_fchown, File(Descriptor, Always, Write)),
    (SYS_fchownat, File(At(0), ByFlags(4), Write)),
    (SYS_utimensat, File(At(0), ByFlags(3), Write)),
    (SYS_setxattr, File(Path(0), Always, Write)),
    (SYS_lsetxattr, File(Path(0), Never, Write)),
    (SYS_fsetxattr, File(Descriptor, Always, Write)),
    (SYS_removexattr, File(Path(0), Always, Write)),
    (SYS_lremovexattr, File(Path(0), Never, Write)),
    (SYS_fremovexattr, File(Descriptor, Always, Write)),
    (SYS_mkdirat, File(At(0), Never, Create)),
    (SYS_mknodat, File(At(0), Never, Create)),
    (SYS_symlinkat, File(At(1), Never, Create)),
    (SYS_unlinkat, File(At(0), Never, Remove)),
    (SYS_linkat, Move(At(0), Write, At(2))),
    (SYS_renameat2, Move(At(0), Remove, At(2))),
    #[cfg(not(target_arch = "riscv64"))]
    (RENAMEAT, Move(At(0), Remove, At(2))),
    (SYS_bind, Bind),
    (SYS_connect, Connect(1)),
    (SYS_sendto, Connect(4)),
    (SYS_kill, Process(0)),
    (SYS_tkill, Process(0)),
    (SYS_tgkill, Process(0)),
    (SYS_rt_sigqueueinfo, Process(0)),
    (SYS_rt_tgsigqueueinfo, Process(0)),
    (SYS_pidfd_open, Process(0)),
    (SYS_prlimit64, Process(0)),
    (SYS_sched_setaffinity, Process(0)),
    (SYS_sched_setattr, Process(0)),
    (SYS_sched_setparam, Process(0)),
    (SYS_sched_setscheduler, Process(0)),
    (SYS_setpriority, Priority(0)),
    (SYS_ioprio_set, Priority(1)),
    (SYS_shmget, IpcGet(Memory)),
    (SYS_shmat, IpcUse(Memory)),
    (SYS_shmctl, IpcControl(Memory)),
    (SYS_semget, IpcGet(Semaphores)),
    (SYS_semop, IpcUse(Semaphores)),
    (SYS_semtimedop, IpcUse(Semaphores)),
    (SYS_semctl, IpcControl(Semaphores)),
    (SYS_msgget, IpcGet(Queue)),
    (SYS_msgsnd, IpcUse(Queue)),
    (SYS_msgrcv, IpcUse(Queue)),
    (SYS_msgctl, IpcControl(Queue)),
];

/// The forms from before there were calls that start at a folder.
const OLD_CALLS: &[(i64, Check)] = cfg_select! {
    target_arch = "x86_64" => &[
        (SYS_open, Open(Path(0), 1)),
        (SYS_creat, File(Path(0), Always, Write)),
        (SYS_chmod, File(Path(0), Always, Write)),
        (SYS_chown, File(Path(0), Always, Write)),
        (SYS_lchown, File(Path(0), Never, Write)),
        (SYS_utime, File(Path(0), Always, Write)),
        (SYS_utimes, File(Path(0), Always, Write)),
        (SYS_futimesat, File(At(0), Always, Write)),
        (SYS_mkdir, File(Path(0), Never, Create)),
        (SYS_mknod, File(Path(0), Never, Create)),
        (SYS_symlink, File(Path(1), Never, Create)),
        (SYS_unlink, File(Path(0), Never, Remove)),
        (SYS_rmdir, File(Path(0), Never, Remove)),
        (SYS_link, Move(Path(0), Write, Path(1))),
        (SYS_rename, Move(Path(0), Remove, Path(1))),
    ],
    _ => &[],
};

#[cfg(not(target_arch = "riscv64"))]
const RENAMEAT: i64 = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// `fchmodat2`, `setxattrat`, `removexattrat` and `file_setattr`, on every architecture.
const NEW_FORMS: [i64; 4] = [452, 463, 466, 469];

pub(super) fn check_for(number: i64) -> Option<Check> {
    CALLS.iter().chain(OLD_CALLS).find(|call| call.0 == number).map(|call| call.1)
}

/// The calls for the supervisor. A process of 0 is the caller, and a null address is none.
pub(super) fn supervised() -> Vec<Match> {
    let conditions = |check| match check {
        Connect(position) | Process(position) => vec![(position as u8, Ne, 0)],
        _ => Vec::new(),
    };
    CALLS.iter().chain(OLD_CALLS).map(|&(number, check)| (number, conditions(check))).collect()
}

/// The calls that do nothing, by the error that they give.
pub(super) fn skipped(level: Sandbox) -> [(Option<Errno>, Vec<Match>); 3] {
    // Programs do without these, as on an older kernel. They would go around the supervisor, or
    // reach the user's keys and message queues.
    let absent = [SYS_io_uring_setup, SYS_openat2, SYS_clone3, SYS_mq_open, SYS_mq_unlink];
    let absent =
        absent.into_iter().chain(NEW_FORMS).chain([SYS_keyctl, SYS_add_key, SYS_request_key]);

    // In a user namespace, a path could mean something else to the app than to the supervisor.
    let new_user = || vec![(0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER as u64)];
    let mut forbidden =
        vec![(SYS_unshare, new_user()), (SYS_clone, new_user()), (SYS_setns, vec![])];
    if level == Sandbox::Strict {
        forbidden.push((SYS_socket, vec![(0, Ne, AF_UNIX as u64), (0, Ne, AF_NETLINK as u64)]));
    }
    // `chattr` works on a file that is open only for reading.
    forbidden.push((SYS_ioctl, vec![(1, Eq, FS_IOC_SETFLAGS as _)]));
    forbidden.extend(datagram_sockets());

    // The supervisor cannot read a process that is not dumpable. Root's programs expect to be able
    // to set their groups.
    let ignored = vec![(SYS_prctl, vec![(0, Eq, PR_SET_DUMPABLE as u64)]), (SYS_setgroups, vec![])];
    [
        (Some(Errno::NOSYS), absent.map(|number| (number, Vec::new())).collect()),
        (Some(Errno::PERM), forbidden),
        (None, ignored),
    ]
}
