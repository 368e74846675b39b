//! A second process that puts the user's clipboard back if the host dies during a loan.
//!
//! No program of Windows's own can put back every format, so this is a program that has glass in
//! it, started with [`ARGUMENT`]. It becomes the keeper before its `main` would run.

use std::io::{self, PipeReader, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::snapshot;
use crate::backend::windows::clipboard::Open;
use crate::backend::windows::formats::Block;
use crate::process::Watchdog;

const ARGUMENT: &str = "--glass-keep-clipboard";

/// The first byte of a message: the blocks that follow are the user's, or the loan is over.
const HOLD: u8 = 1;
const RELEASE: u8 = 0;

#[used]
#[unsafe(link_section = ".CRT$XCU")]
static BEFORE_MAIN: extern "C" fn() = before_main;

/// Whether the linker has kept [`BEFORE_MAIN`]. Without it, the second process would be the host's
/// whole program again.
static IS_LINKED: AtomicBool = AtomicBool::new(false);

extern "C" fn before_main() {
    IS_LINKED.store(true, Ordering::Relaxed);
    if std::env::args_os().skip(1).eq([ARGUMENT]) {
        std::process::exit(i32::from(keep().is_err()));
    }
}

/// The keeper's whole life. Its input ends when the host dies.
fn keep() -> crate::Result<()> {
    let mut held = None;
    while let Ok([kind]) = read(&mut io::stdin()) {
        // The host touches the clipboard only once it has the answer.
        held = (kind == HOLD).then(|| receive(&mut io::stdin()).ok()).flatten();
        if held.is_some() {
            let _ = io::stdout().write_all(&[HOLD]).and_then(|()| io::stdout().flush());
        }
    }
    let Some(users) = held else { return Ok(()) };
    let open = Open::wait()?;
    if snapshot::has_user_copied(&open) { Ok(()) } else { snapshot::put(&open, &users) }
}

fn read<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

fn receive(from: &mut impl Read) -> io::Result<Vec<Block>> {
    let count = u32::from_le_bytes(read(from)?);
    let block = |_| {
        let id = u32::from_le_bytes(read(from)?);
        let mut bytes = vec![0; u32::from_le_bytes(read(from)?) as usize];
        from.read_exact(&mut bytes).map(|()| (id, bytes))
    };
    (0..count).map(block).collect()
}

/// The host's end. Dropping it ends the keeper before that can act.
pub(super) struct Keeper {
    process: Watchdog,
    answers: PipeReader,
}

impl Keeper {
    pub(super) fn start() -> io::Result<Self> {
        if !IS_LINKED.load(Ordering::Relaxed) {
            return Err(io::Error::other("this program was linked without it"));
        }
        let (process, answers) = Watchdog::of_own_program(ARGUMENT)?;
        Ok(Self { process, answers })
    }

    /// Hands over the user's content, and blocks until the keeper has all of it.
    pub(super) fn hold(&mut self, users: &[Block]) -> io::Result<()> {
        let input = &mut self.process.input;
        input.write_all(&[HOLD])?;
        input.write_all(&(users.len() as u32).to_le_bytes())?;
        for (id, bytes) in users {
            input.write_all([*id, bytes.len() as u32].map(u32::to_le_bytes).as_flattened())?;
            input.write_all(bytes)?;
        }
        self.answers.read_exact(&mut [0])
    }

    /// Has the keeper forget the content, which is back in its place.
    pub(super) fn release(&mut self) {
        let _ = self.process.input.write_all(&[RELEASE]);
    }
}
