//! Records of what a session did.

mod audit;
mod audit_file;

pub use audit::{AuditContent, AuditLog};
pub(crate) use audit::{Content, Entry};
