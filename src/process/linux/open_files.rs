//! The limit on open files.
//!
//! A session holds some 30 descriptors, and the usual soft limit is 1,024. That is low only for the
//! sake of programs that use `select`, so this process raises its own and children get the old one.

use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

static ORIGINAL: OnceLock<Rlimit> = OnceLock::new();

/// Raises the soft limit to the hard one, the first time that it is called.
pub(super) fn raise_limit() {
    ORIGINAL.get_or_init(|| {
        let original = getrlimit(Resource::Nofile);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: original.maximum, ..original });
        original
    });
}

/// Puts the soft limit back, in a child that is about to exec. It neither allocates nor locks.
pub(super) fn restore_limit() {
    if let Some(&original) = ORIGINAL.get() {
        let _ = setrlimit(Resource::Nofile, original);
    }
}
