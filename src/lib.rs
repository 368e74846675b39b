//! Launch, see, drive and test native GUI apps on a private display.
#![allow(dead_code, unused_variables)]

mod a11y;
mod atomic_file;
mod backend;
mod call;
pub mod doctor;
mod element;
mod env;
mod error;
mod expect;
mod frame;
mod geometry;
mod input;
mod launch;
mod locator;
mod logs;
pub mod op;
mod process;
mod record;
mod runtime;
mod session;
mod text;

pub use a11y::{Element, ElementId, OutlineLevel, Role, Selector};
pub use backend::{Backend, WindowId};
pub use call::{Call, Pending};
pub use doctor::doctor;
pub use env::Variable;
pub use error::{Delivered, Error, ErrorCode, Result};
pub use expect::Expect;
pub use frame::{Diff, DiffMode, DiffOptions, Frame, ImageFormat};
pub use geometry::{Point, Rect, Size};
pub use input::{Button, Modifier};
pub use launch::Launch;
pub use locator::{Locator, TextMatch};
pub use logs::{LogLine, Stream};
pub use op::types::*;
pub use process::{Exit, Sandbox};
pub use record::{AuditContent, AuditLog};
pub use session::{Changes, EndedBy, Session, Stability, State, Window};
