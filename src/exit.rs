//! How a process ended.

/// How a process ended. Prints as `exit code 3` or `SIGABRT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// The signal with this name ended it or, on Windows, the exception, such as
    /// `STATUS_ACCESS_VIOLATION`.
    Signal(&'static str),
    /// glass had attached to it, and only its parent knows how it ended.
    #[serde(rename = "code", serialize_with = "serde::Serializer::serialize_none")]
    #[schemars(with = "()")]
    Unknown,
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(name) => f.write_str(name),
            Self::Unknown => f.write_str("an unknown status"),
        }
    }
}
