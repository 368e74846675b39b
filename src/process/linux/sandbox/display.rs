//! Lets X clients connect although abstract sockets are forbidden.
//!
//! libxcb tries a display's abstract socket first, and goes on to the socket file only if there is
//! none, not if it is forbidden. So inside, the file also appears under a number nobody listens on.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::sockets::Sockets;
use super::view::{Mount, View};
use crate::process::Access;
use crate::process::linux::environment::Environment;

const ALIAS_OFFSET: u32 = 30_000;

/// A local display that listens on its abstract socket.
pub(super) struct AbstractDisplay {
    number: u32,
    screen: String,
    /// The real path of its socket file, if it has one that the app may use.
    pub file: Option<PathBuf>,
}

impl AbstractDisplay {
    /// The session's display, if it is of this kind.
    pub(super) fn of(access: &Access, sockets: &Sockets) -> Option<Self> {
        let ("" | "unix", rest) = access.env.get("DISPLAY")?.to_str()?.split_once(':')? else {
            return None;
        };
        let (number, screen) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
        let number = u32::from(number.parse::<u16>().ok()?);
        let name = socket_name(number);
        let file = name.canonicalize().ok().filter(|_| access.paths.contains(&name));
        sockets.listens_abstractly(&name).then(|| Self { number, screen: screen.into(), file })
    }

    /// The name of its abstract socket.
    pub(super) fn name(&self) -> PathBuf {
        socket_name(self.number)
    }

    /// Points `DISPLAY`, and the cookies for it, at an alias of the socket file.
    pub(super) fn alias(
        self,
        view: &mut View,
        env: &mut Environment,
        session: &Path,
    ) -> io::Result<()> {
        let Self { number, screen, file: Some(real) } = self else { return Ok(()) };
        let alias = number + ALIAS_OFFSET;
        view.set(real.with_file_name(format!("X{alias}")), Mount::Substitute(real));
        env.insert("DISPLAY".into(), format!(":{alias}{screen}").into());

        let file = env.get(OsStr::new("XAUTHORITY")).filter(|file| Path::new(file).is_file());
        if let Some(cookies) = file.and_then(|file| std::fs::read(file).ok()) {
            let file = session.join("xauthority-alias");
            std::fs::write(&file, renumber(&cookies, number, alias))?;
            view.set(file.clone(), Mount::Readable);
            env.insert("XAUTHORITY".into(), file.into());
        }
        Ok(())
    }
}

fn socket_name(number: u32) -> PathBuf {
    format!("/tmp/.X11-unix/X{number}").into()
}

/// The entries of an Xauthority file for display `from`, made out to `to`. An entry is a family
/// and four counted fields: address, display number (empty for any), scheme and cookie.
fn renumber(mut file: &[u8], from: u32, to: u32) -> Vec<u8> {
    fn field<'a>(file: &mut &'a [u8]) -> Option<&'a [u8]> {
        let length = u16::from_be_bytes(*file.first_chunk()?);
        file.split_off(..2 + usize::from(length))
    }
    let counted = |text: String| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let (from, to) = (counted(from.to_string()), counted(to.to_string()));
    let mut out = Vec::new();
    while let Some(family) = file.split_off(..2)
        && let [Some(address), Some(number), Some(scheme), Some(cookie)] =
            [(); 4].map(|()| field(&mut file))
    {
        if number == from || number == [0, 0] {
            out.extend([family, address, &to, scheme, cookie].concat());
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_displays_own_cookies_are_renumbered() {
        let file =
            b"\x01\0\0\x01h\0\x017\0\x01M\0\x01a\x01\0\0\x01h\0\x010\0\x01M\0\x01b\x01\0\0\x09cut";
        assert_eq!(renumber(file, 7, 42), b"\x01\0\0\x01h\0\x0242\0\x01M\0\x01a");
    }
}
