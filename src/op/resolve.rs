//! Finding an element by loose words, without acting on it.

use crate::a11y::{Description, resolve};
use crate::element::UiState;
use crate::{ElementId, Reply, Resolution, Result, Role, Verdict};

/// The options of [`Session::resolve`](crate::Session::resolve).
#[derive(Debug)]
pub struct Resolve {
    pub(crate) words: String,
    pub(crate) role: Option<Role>,
}

/// Ranks the elements within `roots`, and if none fits and `may_widen`, those of every window.
pub(super) fn rank(
    ui: &UiState,
    roots: &[ElementId],
    may_widen: bool,
    description: &Description,
    role: Option<Role>,
) -> Result<Resolution> {
    let within = |roots| resolve(&ui.view, roots, description, role, ui.windows.origin());
    let mut found = within(roots);
    if found.verdict == Verdict::None && may_widen && ui.windows().count() > roots.len() {
        found = within(&[]);
    }
    // A selector tries the active window first, where its `nth` may be another element.
    for candidate in &mut found.candidates {
        if ui.find(&candidate.selector)?.ids != [candidate.element.id] {
            candidate.selector = candidate.element.id.into();
        }
    }
    Ok(found)
}

pub(super) fn reply(found: &Resolution) -> Reply {
    let lines = Some(found.to_string()).filter(|lines| !lines.is_empty());
    let reply = Reply::default().field("verdict", found.verdict);
    reply.flag("incomplete", found.incomplete).lines(lines).matched(found.best().is_some())
}
