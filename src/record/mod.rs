//! Records of what a session did.
//!
//! `execute` tells a [`CallRecorder`] of each call. That takes a `moment` of the app before the input,
//! and hands the step to the `history`, from which a test is made by `export`, and to the `trace`
//! if one is on. The audit log stands apart, since it can refuse an action.

mod audit;
mod audit_file;
mod call_recorder;
mod export;
mod history;
mod overlap;
mod recorded_state;
mod recorder;
mod scrub;
mod trace;

pub use audit::{AuditContent, AuditLog};
pub(crate) use audit::{Content, Entry};
pub(crate) use call_recorder::{CallInfo, CallRecorder, Kind};
pub use export::{ExportedTest, Language};
pub(crate) use recorder::Recorder;
pub use trace::Trace;
