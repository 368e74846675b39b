//! The traits and data through which every backend enters.
//!
//! All positions here are display pixels. Every future may be dropped at any await point, which
//! is how deadlines and cancellation reach a backend, and none blocks its thread.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "a part serves only Linux"))]

mod accessibility;
mod clipboard;
mod desktop;
mod driver;
mod input;
mod repaints;
mod screen;
mod spec;

pub(crate) use self::accessibility::*;
pub(crate) use self::clipboard::*;
pub(crate) use self::desktop::*;
pub use self::driver::EndedBy;
pub(crate) use self::driver::*;
pub(crate) use self::input::*;
pub(crate) use self::repaints::*;
pub(crate) use self::screen::*;
pub use self::spec::Backend;
pub(crate) use self::spec::DesktopSpec;
