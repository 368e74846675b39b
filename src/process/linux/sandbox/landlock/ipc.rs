//! System V shared memory, semaphores and message queues, with keys that are the app's own.

use std::io;

use libc::{IPC_CREAT, IPC_EXCL, IPC_PRIVATE, IPC_RMID, IPC_STAT};
use rustix::io::Errno;

use crate::process::linux::seccomp::Call;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Memory,
    Semaphores,
    Queue,
}

struct Object {
    kind: Kind,
    id: i32,
    /// What the app knows it by. To the system it has no key.
    key: i32,
}

/// The System V objects that were made for one app.
#[derive(Default)]
pub(super) struct Objects(Vec<Object>);

impl Objects {
    /// Carries out `shmget`, `semget` or `msgget`, and gives the id.
    pub(super) fn get(&mut self, kind: Kind, call: &Call) -> Result<i32, Errno> {
        self.0.retain(|object| object.control(IPC_STAT));
        let (key, flags) = (call.int(0), call.int(if kind == Kind::Queue { 1 } else { 2 }));
        if key != IPC_PRIVATE {
            match self.0.iter().find(|object| (object.kind, object.key) == (kind, key)) {
                Some(_) if flags & IPC_CREAT != 0 && flags & IPC_EXCL != 0 => {
                    return Err(Errno::EXIST);
                }
                Some(object) => return Ok(object.id),
                None if flags & IPC_CREAT == 0 => return Err(Errno::NOENT),
                None => {}
            }
        }
        // SAFETY: each of the three calls takes only numbers.
        let id = unsafe {
            libc::syscall(call.number, IPC_PRIVATE, call.arguments[1], call.arguments[2])
        };
        if id < 0 {
            return Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::INVAL));
        }
        self.0.push(Object { kind, id: id as i32, key });
        Ok(id as i32)
    }

    /// Succeeds if the call's first argument is the id of one of them. If the call `controls` it
    /// and is to remove it, its key becomes free.
    pub(super) fn permit(&mut self, kind: Kind, call: &Call, controls: bool) -> Result<(), Errno> {
        let object =
            self.0.iter_mut().find(|object| (object.kind, object.id) == (kind, call.int(0)));
        let object = object.ok_or(Errno::INVAL)?;
        if controls && call.int(if kind == Kind::Semaphores { 2 } else { 1 }) == IPC_RMID {
            object.key = IPC_PRIVATE;
        }
        Ok(())
    }

    pub(super) fn remove_all(&mut self) {
        for object in self.0.drain(..) {
            object.control(IPC_RMID);
        }
    }
}

impl Object {
    /// Whether `IPC_STAT` or `IPC_RMID` succeeds.
    fn control(&self, command: i32) -> bool {
        let mut status = [0_u64; 32];
        let status = status.as_mut_ptr();
        // SAFETY: the buffer is larger than the status of any of the three kinds.
        let result = unsafe {
            match self.kind {
                Kind::Memory => libc::shmctl(self.id, command, status.cast()),
                Kind::Semaphores => libc::semctl(self.id, 0, command, status),
                Kind::Queue => libc::msgctl(self.id, command, status.cast()),
            }
        };
        result >= 0
    }
}
