//! Win32 programs for the tests, in one executable. The first argument picks one:
//!
//! - `board`: the counterpart of `board.py`
//! - `pad`: an editor made of Windows's own controls
//! - `form`: controls that it draws itself, with a UI Automation provider
//! - `inbox`: takes drops
//! - `launcher`: starts the program in its other arguments, and exits
//! - `messenger`: has the board that is running open its second window, and exits

#![allow(clippy::undocumented_unsafe_blocks, reason = "nearly each line calls Win32")]

#[cfg(windows)]
mod board;
#[cfg(windows)]
mod form;
#[cfg(windows)]
mod inbox;
#[cfg(windows)]
mod pad;
#[cfg(windows)]
mod provider;
#[cfg(windows)]
mod toolkit;

#[cfg(windows)]
fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("board") => toolkit::run(board::open),
        Some("pad") => toolkit::run(pad::open),
        Some("form") => toolkit::run(form::open),
        Some("inbox") => toolkit::run(inbox::open),
        Some("messenger") => board::ask_for_second_window(),
        Some("launcher") => {
            let program = std::env::current_exe().unwrap();
            drop(std::process::Command::new(program).args(&arguments[1..]).spawn().unwrap());
        }
        other => panic!("there is no program {other:?}"),
    }
}

#[cfg(not(windows))]
fn main() {
    eprintln!("These programs are for Windows.");
}
