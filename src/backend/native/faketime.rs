//! Sets the clock of a Linux program, through libfaketime.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use crate::backend::ClockSpec;
use crate::process::{Access, loaded_files};
use crate::{Error, Result};

const LIBRARY: &str = "faketime/libfaketimeMT.so.1";
/// Timers and the times of files stay real.
const SETTINGS: [(&str, &str); 4] = [
    ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ("FAKETIME_FORCE_MONOTONIC_FIX", "0"),
    ("FAKETIME_DISABLE_SHM", "1"),
    ("NO_FAKE_STAT", "1"),
];

fn library() -> Result<PathBuf> {
    let own = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    let folders = [&own, "/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from);
    let found = folders.into_iter().map(|folder| folder.join(LIBRARY)).find(|it| it.is_file());
    found.ok_or_else(|| {
        Error::missing_dependency("clock needs libfaketime; install the package of that name")
    })
}

/// What a program that starts now needs in order to have that clock.
pub(super) fn access(clock: &ClockSpec) -> Result<Access> {
    let mut access = Access::default();
    access.env.extend(clock.zone.clone().map(|zone| ("TZ".into(), zone.into())));
    if let Some(lead) = clock.lead() {
        // Rounded up, so that the app never sees a time before the start.
        access.env.insert("FAKETIME".into(), format!("{:+}", lead.as_secs_f64().ceil()).into());
        access.env.extend(SETTINGS.map(|(name, value)| (name.into(), value.into())));
        access.searched_first.push(("LD_PRELOAD", library()?, ""));
    }
    Ok(access)
}

/// Fails if the process has the real time all the same.
pub(super) fn check(pid: u32) -> Result<()> {
    let cause = if !loaded_files(pid).iter().any(|file| file.starts_with("libfaketime")) {
        "it has not loaded libfaketime, as a static program does not"
    } else if is_go_program(pid) {
        "a Go program asks the kernel for the time"
    } else {
        return Ok(());
    };
    // A process that has ended shows no time.
    match fs::read_link(format!("/proc/{pid}/exe")) {
        Err(gone) if gone.kind() == std::io::ErrorKind::NotFound => Ok(()),
        _ => Err(Error::unsupported(format!("the app's clock cannot be set: {cause}"))),
    }
}

/// Go's linker puts a note of its own in the first page.
fn is_go_program(pid: u32) -> bool {
    let mut start = Vec::new();
    let read =
        File::open(format!("/proc/{pid}/exe")).and_then(|it| it.take(4096).read_to_end(&mut start));
    read.is_ok() && memchr::memmem::find(&start, b"\x04\0\0\0Go\0\0").is_some()
}
