//! The accessibility tree as plain data, and what is computed from it. Nothing here does I/O.

mod changes;
mod element;
mod empty_cells;
mod hit;
mod node;
mod outline;
mod resolve;
mod role;
mod selector;
mod state;
mod template;
#[cfg(test)]
mod tests;
mod text;
mod view;

pub use element::Element;
pub use node::{ElementId, Range};
pub(crate) use node::{Gap, Node, States, Tree};
pub use outline::OutlineLevel;
pub use resolve::{Candidate, Clue, Resolution, Verdict};
pub(crate) use resolve::{Description, resolve};
pub use role::Role;
pub use selector::Selector;
pub(crate) use state::State;
pub(crate) use view::{Direction, Item, View, Visibility};
pub(crate) use {
    changes::changes,
    hit::{elements_under, markable},
    outline::{OutlineOptions, gap_note, outline},
    selector::{DrawnQuery, Engine, Key as SelectorKey, Matches, Pattern, best_selector},
    template::Template,
    text::{Quoted, needs_escape, same_name},
};
