//! Flutter, whose tree is a plug in the process of its own GTK 3 window.

use super::super::facts::Facts;
use super::super::protocol::{Native, State};
use super::super::questions::{self, Questions};
use super::super::roles::Setting;
use super::{PLAIN, Toolkit};
use crate::Role;

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "Flutter",
    // For its extents, a plug asks its socket over the bus and waits. With both in one process,
    // that hangs the app. So nothing here has bounds, and actions go through accessibility.
    questions: |facts, context| questions::usual(facts, context) - Questions::EXTENTS,
    correct,
    role,
    ..PLAIN
};

/// Only controls say whether they are enabled, and a disabled one stays `Sensitive`.
fn correct(facts: &mut Facts) {
    let is_control = !matches!(facts.native(), Native::Panel | Native::Filler | Native::Image);
    facts.states.set(State::Sensitive, !is_control || facts.is(State::Enabled));
}

/// Text is a panel with a name.
fn role(facts: &Facts, _: Setting) -> Option<Role> {
    let is_text =
        facts.native() == Native::Panel && facts.child_count == 0 && !facts.name.is_empty();
    is_text.then_some(Role::Text)
}
