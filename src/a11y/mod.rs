//! The accessibility tree as plain data, and what is computed from it. Nothing here does I/O.

mod node;
mod role;

pub use node::ElementId;
pub(crate) use node::{Gap, Node, Range, States, Tree};
pub use role::Role;
