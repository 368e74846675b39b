//! The `GLASS_*` environment variables. Every read of one goes through here.

use std::ffi::OsString;
use std::fmt::Display;
use std::str::FromStr;

use crate::{Error, Result};

/// An environment variable that glass reads.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    name: &'static str,
    meaning: &'static str,
}

macro_rules! variables {
    ($($name:ident: $meaning:literal,)*) => {
        $(pub(crate) const $name: Variable =
            Variable { name: concat!("GLASS_", stringify!($name)), meaning: $meaning };)*
        const ALL: &[Variable] = &[$($name),*];
    };
}

variables! {
    BACKEND: "Default backend (x11)",
    DISPLAY: "Use this X display, not a private one",
    XVFB_SCREEN: "Size of the private X display (1280x800)",
    SANDBOX: "Default sandbox level: off, default or strict",
    SANDBOX_FLOOR: "Lowest sandbox level that a caller may ask for",
    XVFB: "Path of Xvfb",
    BWRAP: "Path of bwrap",
    DBUS_DAEMON: "Path of dbus-daemon",
    ATSPI_LAUNCHER: "Path of at-spi-bus-launcher, beside which at-spi2-registryd is taken",
    SH: "Path of the POSIX shell",
    AUDIT_LOG: "File that records every actuation",
    AUDIT_CONTENT: "Typed text in the audit log: redacted (the default), full or none",
    AUDIT_PREFIX_LEN: "Characters of redacted text that the audit log keeps (8)",
    TYPE_DWELL_MS: "Pause after each typed character (0)",
}

impl Variable {
    /// Every variable that glass reads.
    pub fn all() -> &'static [Variable] {
        ALL
    }

    /// The name, such as `GLASS_SANDBOX`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it sets, and its default.
    pub fn meaning(self) -> &'static str {
        self.meaning
    }

    /// The value in this process. An empty one counts as unset.
    pub fn value(self) -> Option<OsString> {
        std::env::var_os(self.name).filter(|value| !value.is_empty())
    }

    /// `argument` if there is one, since an argument wins over its variable; else the value.
    pub(crate) fn unless<T: FromStr<Err: Display>>(self, argument: Option<T>) -> Result<Option<T>> {
        argument.map_or_else(|| self.parse(), |argument| Ok(Some(argument)))
    }

    /// The parsed value. One that does not parse is an error, never a default.
    pub(crate) fn parse<T: FromStr<Err: Display>>(self) -> Result<Option<T>> {
        let Some(value) = self.value() else { return Ok(None) };
        let text = value.to_string_lossy();
        let refuse = |cause| Error::invalid_input(format!("{}={text:?}: {cause}", self.name));
        text.trim().parse().map(Some).map_err(refuse)
    }
}
