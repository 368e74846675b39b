//! Creating a process inside its job, with nothing inherited by accident.

use std::io;
use std::os::windows::io::OwnedHandle;
use std::path::Path;

use windows::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, InitializeProcThreadAttributeList,
    LPPROC_THREAD_ATTRIBUTE_LIST, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
    PROC_THREAD_ATTRIBUTE_JOB_LIST, PROCESS_CREATION_FLAGS, PROCESS_INFORMATION,
    STARTF_FORCEOFFFEEDBACK, STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute,
};
use windows::core::{PCWSTR, PWSTR};

use super::command_line::CommandLine;
use super::environment::Environment;
use super::handle::{os, own, raw, wide};
use super::job::Job;
use super::process::Process;
use super::program::plain;

/// The parameters of a new process.
pub(super) struct Spawn<'a> {
    pub line: &'a CommandLine,
    pub cwd: &'a Path,
    pub env: &'a Environment,
    /// Input, output and error.
    pub standard: [&'a OwnedHandle; 3],
    /// Further handles that the program inherits, under the same numbers.
    pub extra: &'a [&'a OwnedHandle],
}

impl Spawn<'_> {
    /// Starts the process inside `job`.
    ///
    /// It is in the job from its creation, so there is no moment at which the host's death would
    /// leave it behind, or at which it could start a child outside.
    pub(super) fn start(&self, job: &Job) -> io::Result<Process> {
        self.create(&[raw(&job.0)], PROCESS_CREATION_FLAGS(0))
    }

    /// Starts the process so that it can outlive the host.
    ///
    /// The host may itself be in a job that ends with it; the process leaves that if it may.
    pub(super) fn start_to_outlive_host(&self) -> io::Result<Process> {
        self.create(&[], CREATE_BREAKAWAY_FROM_JOB)
            .or_else(|_| self.create(&[], PROCESS_CREATION_FLAGS(0)))
    }

    fn create(&self, jobs: &[HANDLE], flags: PROCESS_CREATION_FLAGS) -> io::Result<Process> {
        let mut handles: Vec<_> =
            self.standard.iter().chain(self.extra).map(|it| raw(*it)).collect();
        // The list may not name one twice.
        handles.dedup();
        for &handle in &handles {
            // SAFETY: the handle is open.
            unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT.0, HANDLE_FLAG_INHERIT) }
                .map_err(os)?;
        }
        let lists = [
            (PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &handles[..]),
            (PROC_THREAD_ATTRIBUTE_JOB_LIST, jobs),
        ];
        let lists: Vec<_> = lists.into_iter().filter(|(_, list)| !list.is_empty()).collect();
        let mut attributes = Attributes::new(&lists)?;

        let mut startup =
            STARTUPINFOEXW { lpAttributeList: attributes.list(), ..Default::default() };
        let basic = &mut startup.StartupInfo;
        basic.cb = size_of::<STARTUPINFOEXW>() as u32;
        basic.dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK;
        [basic.hStdInput, basic.hStdOutput, basic.hStdError] = self.standard.map(raw);
        // A console program gets a hidden console of its own, which the host's Ctrl-C misses.
        let flags =
            flags | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
        let (program, mut text) = (wide(&self.line.program), wide(self.line.text()));
        let (cwd, env) = (wide(plain(self.cwd)), self.env.block());
        let mut created = PROCESS_INFORMATION::default();
        // SAFETY: the strings end in NULs, all that the pointers lead to outlives the call, and the
        // two handles that it gives are ours.
        unsafe {
            CreateProcessW(
                PCWSTR(program.as_ptr()),
                Some(PWSTR(text.as_mut_ptr())),
                None,
                None,
                true,
                flags,
                Some(env.as_ptr().cast()),
                PCWSTR(cwd.as_ptr()),
                (&raw const startup).cast(),
                &mut created,
            )
            .map_err(os)?;
            drop(own(created.hThread));
            Ok(Process(own(created.hProcess)))
        }
    }
}

/// An initialised PROC_THREAD_ATTRIBUTE_LIST, which points to the handles that it was given.
struct Attributes<'a> {
    memory: Vec<usize>,
    _handles: std::marker::PhantomData<&'a [HANDLE]>,
}

impl<'a> Attributes<'a> {
    fn new(attributes: &[(u32, &'a [HANDLE])]) -> io::Result<Self> {
        let (count, mut size) = (attributes.len() as u32, 0);
        // SAFETY: the first call only tells the size, which the second is then given. The values
        // outlive the list.
        unsafe {
            let _ = InitializeProcThreadAttributeList(None, count, None, &mut size);
            let mut memory = vec![0_usize; size.div_ceil(size_of::<usize>())];
            let list = LPPROC_THREAD_ATTRIBUTE_LIST(memory.as_mut_ptr().cast());
            InitializeProcThreadAttributeList(Some(list), count, None, &mut size).map_err(os)?;
            let this = Self { memory, _handles: std::marker::PhantomData };
            for &(name, handles) in attributes {
                let (value, size) = (Some(handles.as_ptr().cast()), size_of_val(handles));
                UpdateProcThreadAttribute(list, 0, name as usize, value, size, None, None)
                    .map_err(os)?;
            }
            Ok(this)
        }
    }

    fn list(&mut self) -> LPPROC_THREAD_ATTRIBUTE_LIST {
        LPPROC_THREAD_ATTRIBUTE_LIST(self.memory.as_mut_ptr().cast())
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        // SAFETY: it is initialised.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}

/// Opens `NUL`, which reads as empty and takes any output.
pub(super) fn null_device() -> io::Result<OwnedHandle> {
    Ok(std::fs::File::options().read(true).write(true).open(r"\\.\NUL")?.into())
}
