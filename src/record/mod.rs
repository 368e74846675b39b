//! Records of what a session did.
//!
//! `execute` tells a [`Witness`] of each call. That takes a `moment` of the app before the input,
//! and hands the step to the `history`, from which a test is made by `export`, and to the `trace`
//! if one is on. The audit log stands apart, since it can refuse an action.

mod audit;
mod audit_file;
mod export;
mod history;
mod moment;
mod overlap;
mod recorder;
mod scrub;
mod trace;
mod witness;

pub use audit::{AuditContent, AuditLog};
pub(crate) use audit::{Content, Entry};
pub use export::{ExportedTest, Language};
pub(crate) use recorder::Recorder;
pub use trace::Trace;
pub(crate) use witness::Witness;
