//! Building command lines. On Windows a program gets its arguments as one string, which it splits
//! again itself.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::program::{has_extension, shell};
use crate::{Error, Result};

/// The variable that stands for `%` on cmd's command line, where nothing escapes one. cmd does not
/// look for variables again in what it has put in for one.
pub(super) const PERCENT: &str = "GLASS_PERCENT";

/// The most UTF-16 units that CreateProcess and cmd take.
const MAX_LENGTH: usize = 32_766;
const MAX_FOR_CMD: usize = 8191;

/// The options that cmd is run with: no AutoRun commands, no `!name!`, and exactly the outer quotes
/// are taken off.
const CMD_OPTIONS: &str = "/d /v:off /s /c";

/// A program and its quoted arguments.
pub(super) struct CommandLine {
    pub program: PathBuf,
    /// What follows the program's name.
    pub arguments: String,
}

impl CommandLine {
    /// The command line that gives `program` exactly `arguments`.
    pub(super) fn new(program: &Path, arguments: &[OsString]) -> Result<Self> {
        if has_extension(program, &["bat", "cmd"]) {
            return Self::shell(&for_cmd(program, arguments)?);
        }
        let arguments = join(arguments, |argument| Ok(quote(argument)))?;
        let line = Self { program: program.into(), arguments };
        line.fits(MAX_LENGTH).map(|()| line)
    }

    /// The command line that has cmd run `command`, which is in cmd's language.
    pub(super) fn shell(command: &str) -> Result<Self> {
        if command.trim().contains(['\n', '\r']) {
            return Err(Error::invalid_input(
                "cmd would run only the first line of the command; join the lines with &&",
            ));
        }
        let line =
            Self { program: shell(), arguments: format!("{CMD_OPTIONS} \"{}\"", command.trim()) };
        line.fits_cmd().map(|()| line)
    }

    /// The whole line, as CreateProcess takes it.
    ///
    /// The program needs no escaping: a path holds no quotes, and a backslash in the first word
    /// escapes nothing.
    pub(super) fn text(&self) -> String {
        format!("\"{}\" {}", self.program.display(), self.arguments).trim_end_matches(' ').into()
    }

    pub(super) fn fits_cmd(&self) -> Result<()> {
        self.fits(MAX_FOR_CMD)
    }

    fn fits(&self, limit: usize) -> Result<()> {
        match self.text().encode_utf16().count() {
            length if length > limit => Err(Error::invalid_input(format!(
                "the command line has {length} characters, and Windows takes {limit}"
            ))),
            _ => Ok(()),
        }
    }
}

/// A command in cmd's language in which every argument is only text. It needs [`PERCENT`].
fn for_cmd(program: &Path, arguments: &[OsString]) -> Result<String> {
    let line = format!("\"{}\" {}", program.display(), join(arguments, quote_for_cmd)?);
    Ok(line.replace('%', &format!("%{PERCENT}%")))
}

fn join(arguments: &[OsString], quote: impl Fn(&str) -> Result<String>) -> Result<String> {
    let broken = || Error::invalid_input("an argument is not valid Unicode");
    let quoted = arguments.iter().map(|argument| quote(argument.to_str().ok_or_else(broken)?));
    Ok(quoted.collect::<Result<Vec<_>>>()?.join(" "))
}

/// Quotes an argument for the C runtime and CommandLineToArgvW. The runtimes of MinGW and Cygwin
/// also expand wildcards that are not in quotes.
fn quote(argument: &str) -> String {
    let is_special = |c: char| c.is_whitespace() || "\"'*?[{".contains(c);
    match argument.is_empty() || argument.contains(is_special) {
        true => enclose(argument, "\\\""),
        false => argument.into(),
    }
}

/// Quotes an argument that passes through cmd.
///
/// cmd knows no `\"`: each quote turns its quoting on or off, so one in the text is written twice.
fn quote_for_cmd(argument: &str) -> Result<String> {
    if argument.contains(['\n', '\r']) {
        return Err(Error::invalid_input(
            "an argument that passes through cmd cannot hold a line break",
        ));
    }
    let is_plain = |c: char| c.is_ascii_alphanumeric() || r"-_.:/\+@#".contains(c);
    Ok(match !argument.is_empty() && argument.chars().all(is_plain) {
        true => argument.into(),
        false => enclose(argument, "\"\""),
    })
}

/// Puts `argument` in quotes, with `inner_quote` for each quote in it.
///
/// Backslashes are special only before a quote, where they count half.
fn enclose(argument: &str, inner_quote: &str) -> String {
    let double_the_last_backslashes = |part: &str| {
        let backslashes = part.len() - part.trim_end_matches('\\').len();
        format!("{part}{}", "\\".repeat(backslashes))
    };
    let parts: Vec<_> = argument.split('"').map(double_the_last_backslashes).collect();
    format!("\"{}\"", parts.join(inner_quote))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_the_backslashes_before_them_are_escaped() {
        for (argument, quoted) in [
            (r"C:\dir\", r"C:\dir\"),
            (r"C:\a dir\", r#""C:\a dir\\""#),
            (r#"a\"b"#, r#""a\\\"b""#),
            ("", r#""""#),
        ] {
            assert_eq!(quote(argument), quoted);
        }
    }

    #[test]
    fn for_cmd_every_special_character_is_inside_quotes() {
        let arguments = ["/x", "a\"&b", "%PATH%"].map(OsString::from);
        assert_eq!(
            for_cmd(r"C:\50%\a.cmd".as_ref(), &arguments).unwrap(),
            r#""C:\50%GLASS_PERCENT%\a.cmd" /x "a""&b" "%GLASS_PERCENT%PATH%GLASS_PERCENT%""#
        );
        assert!(for_cmd("a.cmd".as_ref(), &["a\nb".into()]).is_err());
    }
}
