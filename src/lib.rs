//! Launch, see, drive and test native GUI apps on a private display.
#![allow(dead_code, unused_variables)]

mod a11y;
mod atomic_file;
mod backend;
mod env;
mod error;
mod frame;
mod geometry;
mod input;
mod logs;
mod process;
mod record;
mod runtime;

pub use a11y::{Element, ElementId, OutlineLevel, Role, Selector};
pub use backend::WindowId;
pub use error::{Delivered, Error, ErrorCode, Result};
pub use frame::{Diff, DiffMode, DiffOptions, Frame, ImageFormat};
pub use geometry::{Point, Rect, Size};
pub use input::Button;
pub use logs::{LogLine, Stream};
pub use process::{Exit, Sandbox};
pub use record::{AuditContent, AuditLog};
