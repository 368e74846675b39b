//! The standard output of an app.

use std::io;
use std::os::fd::OwnedFd;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions, Winsize};

use crate::process::unix::pipe::pipe;

/// The two ends of a pseudo-terminal, which makes C's stdio flush every line, or else of a pipe.
pub(super) fn terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let open = || {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let reader = pty::openpt(flags)?;
        pty::unlockpt(&reader)?;
        let writer = pty::ioctl_tiocgptpeer(&reader, flags)?;
        let mut modes = termios::tcgetattr(&writer)?;
        modes.make_raw();
        termios::tcsetattr(&writer, OptionalActions::Now, &modes)?;
        let size = Winsize { ws_row: 50, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&writer, size)?;
        io::Result::Ok((reader, writer))
    };
    open().or_else(|_| pipe())
}
