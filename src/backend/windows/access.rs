//! Checks that input can reach a window at all. Where it cannot, Windows drops it silently.

use windows::Win32::Foundation::{E_ACCESSDENIED, HANDLE};
use windows::Win32::Security::{
    GetSidSubAuthority, GetTokenInformation, TOKEN_INFORMATION_CLASS, TOKEN_MANDATORY_LABEL,
    TOKEN_QUERY, TokenIntegrityLevel, TokenUIAccess,
};
use windows::Win32::System::RemoteDesktop::*;
use windows::Win32::System::StationsAndDesktops::*;
use windows::Win32::System::Threading::{
    GetCurrentThreadId, OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};
use windows::core::{Owned, PWSTR};

use super::from_wide;
use crate::{Error, Result};

/// The integrity level of a program that runs as administrator.
const HIGH: u32 = 0x3000;

/// The state of the desktop that glass runs on.
#[derive(Clone, Copy, Default)]
struct DesktopState {
    /// Whether it is the desktop that is shown, and that takes the keyboard and mouse.
    takes_input: bool,
    is_of_services: bool,
    is_disconnected: bool,
    is_locked: bool,
}

impl DesktopState {
    fn obstacle(self) -> Option<&'static str> {
        Some(match self {
            Self { is_of_services: true, .. } => {
                "glass runs in the session of services, which has no screen; start it from a user's desktop, not as a service or over SSH"
            }
            Self { is_disconnected: true, .. } => {
                "the remote session is disconnected, so it has no screen; connect to it again"
            }
            Self { is_locked: true, .. } => "the desktop is locked; unlock it",
            Self { takes_input: false, .. } => {
                "the desktop is locked, or a screen saver or security prompt is shown; dismiss that"
            }
            _ => return None,
        })
    }
}

/// Fails with `denied` unless this process's desktop is on a screen and takes input.
pub(super) fn check_desktop() -> Result<()> {
    let state = DesktopState { takes_input: input_desktop() == Some(desktop_name()), ..session() };
    state.obstacle().map_or(Ok(()), |obstacle| Err(Error::denied(obstacle)))
}

pub(super) fn desktop_name() -> String {
    // SAFETY: it takes a plain number, and the handle needs no closing.
    unsafe { GetThreadDesktop(GetCurrentThreadId()) }.map(name_of).unwrap_or_default()
}

/// The name of the desktop that takes input, or `None` for the secure desktop, which no program may
/// open.
fn input_desktop() -> Option<String> {
    // SAFETY: the handle is new, and so is this function's to close.
    let desktop = unsafe {
        Owned::new(OpenInputDesktop(DESKTOP_CONTROL_FLAGS(0), false, DESKTOP_READOBJECTS).ok()?)
    };
    Some(name_of(*desktop))
}

fn name_of(desktop: HDESK) -> String {
    let mut name = [0u16; 256];
    let (place, size) = (name.as_mut_ptr().cast(), size_of_val(&name) as u32);
    // SAFETY: it writes at most `size` bytes.
    let _ =
        unsafe { GetUserObjectInformationW(HANDLE(desktop.0), UOI_NAME, Some(place), size, None) };
    from_wide(&name).to_lowercase()
}

/// The state of this logon session.
///
/// The lock screen lies on the user's own desktop, so only the session knows of it.
fn session() -> DesktopState {
    let (mut buffer, mut size) = (PWSTR::null(), 0);
    let (session, class) = (WTS_CURRENT_SESSION, WTSSessionInfoEx);
    // SAFETY: the buffer is read only if it is large enough, and is freed once.
    let info = unsafe {
        if WTSQuerySessionInformationW(None, session, class, &mut buffer, &mut size).is_err() {
            return DesktopState::default();
        }
        let info = (size as usize >= size_of::<WTSINFOEXW>())
            .then(|| buffer.0.cast::<WTSINFOEXW>().read_unaligned().Data.WTSInfoExLevel1);
        WTSFreeMemory(buffer.0.cast());
        info
    };
    info.map_or_else(DesktopState::default, |info| DesktopState {
        is_of_services: info.SessionId == 0,
        is_disconnected: info.SessionState == WTSDisconnected,
        is_locked: info.SessionFlags == WTS_SESSIONSTATE_LOCK as i32,
        ..DesktopState::default()
    })
}

/// What a process may do to the windows of others.
#[derive(Clone, Copy)]
struct Privileges {
    integrity: u32,
    /// Whether it is signed assistive software, which may drive elevated programs.
    ui_access: bool,
}

/// Whether a process with the privileges `own` may send input to one with `theirs`.
///
/// `theirs` is `None` if Windows refuses to tell, as it does of an elevated process.
fn may_drive(own: Privileges, theirs: Option<Privileges>) -> bool {
    own.ui_access || theirs.map_or(own.integrity >= HIGH, |it| it.integrity <= own.integrity)
}

/// Fails with `denied` if the process is elevated above this one.
pub(super) fn check_process(pid: u32) -> Result<()> {
    let theirs = match privileges_of(pid) {
        Ok(privileges) => Some(privileges),
        Err(error) if error.code() == E_ACCESSDENIED => None,
        // It has ended, which the caller finds out.
        Err(_) => return Ok(()),
    };
    match privileges_of(std::process::id()) {
        Ok(own) if !may_drive(own, theirs) => Err(Error::denied(
            "the app runs as administrator, so Windows drops glass's input; run both elevated, or neither",
        )),
        _ => Ok(()),
    }
}

fn privileges_of(pid: u32) -> windows::core::Result<Privileges> {
    // SAFETY: both handles are new. Each buffer is aligned, states its size, and outlives the use
    // of the SID in it. An integrity SID has exactly one part.
    unsafe {
        let process = Owned::new(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, false, pid)?);
        let mut token = Owned::<HANDLE>::default();
        OpenProcessToken(*process, TOKEN_QUERY, &mut *token)?;
        let read = |class: TOKEN_INFORMATION_CLASS, place: *mut (), size: usize| {
            GetTokenInformation(*token, class, Some(place.cast()), size as u32, &mut 0)
        };
        let (mut label, mut ui_access) = ([0u64; 16], 0u32);
        read(TokenIntegrityLevel, (&raw mut label).cast(), size_of_val(&label))?;
        let _ = read(TokenUIAccess, (&raw mut ui_access).cast(), size_of_val(&ui_access));
        let sid = (*label.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
        Ok(Privileges { integrity: *GetSidSubAuthority(sid, 0), ui_access: ui_access != 0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_goes_only_to_an_equal_or_lower_rank() {
        let privileges = |integrity| Privileges { integrity, ui_access: false };
        let (low, medium, high) = (privileges(0x1000), privileges(0x2000), privileges(HIGH));
        assert!(may_drive(medium, Some(medium)) && may_drive(medium, Some(low)));
        assert!(!may_drive(medium, Some(high)) && !may_drive(medium, None));
        assert!(may_drive(high, Some(high)) && may_drive(high, None));
        assert!(may_drive(Privileges { ui_access: true, ..medium }, Some(high)));
    }

    #[test]
    fn this_process_has_one_of_the_known_ranks() {
        let own = privileges_of(std::process::id()).unwrap();
        assert!([0x2000, HIGH, 0x4000].contains(&own.integrity), "{:#x}", own.integrity);
    }

    #[test]
    fn each_kind_of_absent_screen_is_named() {
        let usable = DesktopState { takes_input: true, ..DesktopState::default() };
        assert_eq!(usable.obstacle(), None);
        for (state, word) in [
            (DesktopState { is_locked: true, ..usable }, "unlock"),
            (DesktopState { is_disconnected: true, is_locked: true, ..usable }, "connect"),
            (DesktopState { is_of_services: true, is_disconnected: true, ..usable }, "service"),
            (DesktopState::default(), "security prompt"),
        ] {
            assert!(state.obstacle().unwrap().contains(word), "{word}");
        }
    }
}
