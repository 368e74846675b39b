//! A command under way. It is a `glass` process of its own, so it does and prints just what it
//! would in a shell, and ending that process cancels the call.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::SyncSender;

use super::Message;

/// The most bytes in a line of output. A longer line arrives in pieces.
const MAX_LINE: u64 = 32 << 10;

/// A command that runs in a process of its own. Dropping it cancels the command.
pub struct Job {
    pub number: u64,
    pub line: String,
    child: Child,
}

impl Job {
    pub fn start(
        number: u64,
        line: &str,
        words: &[String],
        sender: SyncSender<Message>,
    ) -> io::Result<Self> {
        let (output, input) = io::pipe()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(words).stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
        let job = Self { number, line: line.to_owned(), child: command.spawn()? };
        std::thread::Builder::new().spawn(move || {
            let mut output = BufReader::new(output);
            loop {
                let mut line = Vec::new();
                let length =
                    output.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).unwrap_or(0);
                let line =
                    (length > 0).then(|| String::from_utf8_lossy(&line).trim_end().to_owned());
                if sender.send(Message::Output(number, line)).is_err() || length == 0 {
                    return;
                }
            }
        })?;
        Ok(job)
    }

    /// Whether the command succeeded. Call it once its output has ended, which it does as the
    /// process exits.
    pub fn succeeded(&mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.success())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
