//! What the scheduler says of other processes' threads.

use std::ffi::c_void;

use windows::Win32::Foundation::{NTSTATUS, STATUS_INFO_LENGTH_MISMATCH};
use windows::Win32::System::WindowsProgramming::{
    SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION,
};

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtQuerySystemInformation(
        class: i32,
        out: *mut c_void,
        size: u32,
        needed: *mut u32,
    ) -> NTSTATUS;
}

/// SystemProcessInformation.
const PROCESSES: i32 = 5;

// The values of the kernel's KTHREAD_STATE and KWAIT_REASON.
const READY: u32 = 1;
const RUNNING: u32 = 2;
const STANDBY: u32 = 3;
const WAITING: u32 = 5;
const TRANSITION: u32 = 6;
const DEFERRED_READY: u32 = 7;
const PAGE_IN: [u32; 2] = [2, 9];

/// Whether a thread of one of `pids` is running, waiting for a core or waiting for the disk.
pub(super) fn any_is_busy(pids: &[u32]) -> bool {
    !pids.is_empty() && snapshot().is_some_and(|all| threads_of(&all, pids).iter().any(is_busy))
}

fn is_busy(thread: &SYSTEM_THREAD_INFORMATION) -> bool {
    match thread.ThreadState {
        READY | RUNNING | STANDBY | TRANSITION | DEFERRED_READY => true,
        WAITING => PAGE_IN.contains(&thread.WaitReason),
        _ => false,
    }
}

/// A snapshot of every process, each followed by its threads. It is in words because it has to be
/// aligned.
fn snapshot() -> Option<Vec<u64>> {
    let mut needed = 512 << 10;
    for _ in 0..4 {
        let mut words = vec![0_u64; needed as usize / size_of::<u64>() * 5 / 4];
        let (buffer, size) = (words.as_mut_ptr().cast(), size_of_val(&words[..]) as u32);
        // SAFETY: `buffer` has room for `size` bytes.
        let status = unsafe { NtQuerySystemInformation(PROCESSES, buffer, size, &mut needed) };
        if status != STATUS_INFO_LENGTH_MISMATCH {
            return status.is_ok().then_some(words);
        }
    }
    None
}

fn threads_of(snapshot: &[u64], pids: &[u32]) -> Vec<SYSTEM_THREAD_INFORMATION> {
    let (mut threads, mut offset) = (Vec::new(), 0);
    // SAFETY: both structures hold only numbers and raw pointers.
    while let Some(process) = unsafe { read::<SYSTEM_PROCESS_INFORMATION>(snapshot, offset) } {
        if pids.contains(&(process.UniqueProcessId.0 as u32)) {
            let offsets = (offset + size_of_val(&process)..)
                .step_by(size_of::<SYSTEM_THREAD_INFORMATION>())
                .take(process.NumberOfThreads as usize);
            // SAFETY: as above.
            threads.extend(
                offsets.map_while(|at| unsafe { read::<SYSTEM_THREAD_INFORMATION>(snapshot, at) }),
            );
        }
        match process.NextEntryOffset {
            0 => break,
            next => offset += next as usize,
        }
    }
    threads
}

/// Reads a `T` at a byte offset, if it fits.
///
/// # Safety
///
/// Any bytes are a valid `T`.
unsafe fn read<T>(words: &[u64], offset: usize) -> Option<T> {
    let fits = offset.checked_add(size_of::<T>())? <= size_of_val(words);
    // SAFETY: it lies within `words`.
    fits.then(|| unsafe { words.as_ptr().byte_add(offset).cast::<T>().read_unaligned() })
}

#[cfg(test)]
mod tests {
    use windows::Win32::System::Threading::GetCurrentThreadId;

    use super::*;

    #[test]
    fn the_snapshot_holds_this_thread_under_this_process() {
        let threads = threads_of(&snapshot().unwrap(), &[std::process::id()]);
        // SAFETY: the call has no preconditions.
        let this = unsafe { GetCurrentThreadId() };
        assert!(threads.iter().any(|thread| thread.ClientId.UniqueThread.0 as u32 == this));
        assert!(threads.iter().all(|it| it.ClientId.UniqueProcess.0 as u32 == std::process::id()));
    }

    #[test]
    fn a_thread_that_waits_for_a_message_is_idle_and_one_that_waits_for_the_disk_is_not() {
        const FOR_A_MESSAGE: u32 = 13;
        let thread = |state, reason| SYSTEM_THREAD_INFORMATION {
            ThreadState: state,
            WaitReason: reason,
            ..Default::default()
        };
        assert!(!is_busy(&thread(WAITING, FOR_A_MESSAGE)));
        assert!(is_busy(&thread(WAITING, PAGE_IN[1])) && is_busy(&thread(READY, FOR_A_MESSAGE)));
    }
}
