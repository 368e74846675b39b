//! What glass's own adapters and bindings use beside the API.
//!
//! Any of it may change in any release, so they depend on this crate's exact version.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

pub use crate::env::Variable;
pub use crate::file_kind::FileKind;
pub use crate::steps::{BatchPolicy, BatchResults, BatchStep, check_steps, run_steps};
use crate::{Expect, Launch, Result, Role, Selector, Session, TextMatch, Tool, Trace};

/// Files, pipes and connections that are for this user alone.
pub mod owner_only {
    #[cfg(target_os = "linux")]
    pub use crate::process::check_peer;
    pub use crate::process::disk::{create_owner_only, create_private_folder, is_exposed};
    #[cfg(windows)]
    pub use crate::process::security::{OwnerOnly, Principal};
}

/// A tool of an adapter's own, which takes the fields of `A` and changes nothing.
pub fn custom_tool<A: JsonSchema>(name: &'static str) -> Tool {
    Tool::custom::<A>(name)
}

/// Checks a tool's arguments, and gives each its declared type.
pub fn check_arguments(tool: &Tool, arguments: Value) -> Result<Map<String, Value>> {
    tool.check(arguments)
}

/// Whether a tool is an action or a wait, which are what a batch is made of.
pub fn is_step(tool: &Tool) -> bool {
    tool.is_step()
}

/// The schema of what [`Session::call_data`] gives for a tool. `start` has none.
pub fn output_schema(tool: &Tool, generator: &mut SchemaGenerator) -> Option<Schema> {
    tool.output_schema(generator)
}

/// Checks an expectation's name and arguments, with no session.
pub fn validate_expectation(name: &str, arguments: Value) -> Result<()> {
    Expect::<Session>::validate(name, arguments)
}

/// The part of a baseline's name that tells backends and looks apart, such as `x11.dark`.
pub fn variant(session: &Session) -> String {
    session.variant()
}

/// `text` without whatever has been typed in the session that may be a password.
pub fn redact(session: &Session, text: &str) -> String {
    session.redact(text)
}

/// A random number for this run of the app, which changes with each start and restart.
pub fn run_id(session: &Session) -> Option<u32> {
    session.run_id()
}

/// Makes a launch keep a trace in memory, for [`Session::save_evidence`].
pub fn trace_in_memory(launch: Launch) -> Launch {
    launch.trace_in_memory()
}

/// The text of a trace, with only as many of its last steps as fit in a reply.
pub fn trace_summary(trace: &Trace) -> String {
    trace.summary()
}

/// The selector that [`Session::get_by_role`] uses.
pub fn role_selector(role: Role, name: impl Into<TextMatch>) -> Result<Selector> {
    Selector::for_role(role, name)
}

/// The selector that [`Session::get_by_text`] uses.
pub fn text_selector(text: impl Into<TextMatch>) -> Result<Selector> {
    Selector::for_text(text)
}

/// The selector that [`Session::get_by_label`] uses.
pub fn label_selector(label: impl Into<TextMatch>) -> Result<Selector> {
    Selector::for_label(label)
}
