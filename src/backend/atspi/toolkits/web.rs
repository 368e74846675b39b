//! What the engines of web pages have in common.

use super::super::draft::{Draft, Synthetic};
use super::super::facts::Facts;
use super::super::protocol::{Native, State};
use super::super::questions::{self, Context, Questions};
use super::super::roles::Setting;
use super::super::tidy;
use crate::Role;

pub(super) fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    (facts.native() == Native::ListItem && setting.parent == Some(Role::ListBox))
        .then_some(Role::Option)
}

/// Whether a node of this role may be what scrolls, which has no role of its own in a page.
pub(super) fn may_scroll(role: Role) -> bool {
    use Role::*;
    matches!(role, Generic | Group | List | ListBox | Main | Region | Tree)
}

pub(super) fn find_scrolling(draft: &mut Draft<'_>) {
    if may_scroll(draft.node.role) {
        tidy::scroll_if_overflowing(draft, |child| {
            let is_cut_off = |it: &Draft<'_>| !it.facts().is(State::Showing) && !it.is_hidden();
            is_cut_off(child) || child.children.iter().any(is_cut_off)
        });
    }
}

/// The questions for an engine that has no object for a piece of text, but keeps it in its parent's.
pub(super) fn questions_with_text_runs(facts: &Facts, context: Context) -> Questions {
    use Native::*;
    let mut questions = questions::usual(facts, context) | Questions::ATTRIBUTES;
    let is_named_by_text = !facts.name.is_empty()
        && matches!(
            facts.native(),
            Button
                | ToggleButton
                | CheckBox
                | RadioButton
                | Link
                | PageTab
                | Heading
                | Static
                | Menu
                | MenuItem
                | CheckMenuItem
                | RadioMenuItem
                | ListItem
                | TreeItem
        );
    let holds_value =
        facts.is(State::Editable) || matches!(facts.native(), PasswordText | ComboBox);
    let is_leaf_label = facts.native() == Label && facts.child_count == 0;
    let is_read = questions.contains(Questions::TEXT) || is_leaf_label;
    questions.set(Questions::TEXT_RUNS, !is_named_by_text && !holds_value && !is_read);
    questions
}

/// A label around its control has that control's value in its name, and passes it on.
pub(super) fn unwrap_label(label: &mut Draft<'_>) {
    if label.facts().native() != Native::Label || label.children.is_empty() {
        return;
    }
    let is_text = |child: &&Draft<'_>| matches!(child.synthetic, Some(Synthetic::Text(_)));
    let words: Vec<_> = label.children.iter().filter(is_text).map(|it| &*it.node.name).collect();
    let words = words.join(" ");
    let fields = label.children.iter_mut().filter(|child| child.node.role.is_field());
    for field in fields.filter(|field| !words.is_empty() && field.node.name.starts_with(&words)) {
        field.node.name.clone_from(&words);
    }
    if label.children.iter().any(|child| child.node.role.is_control()) || !words.is_empty() {
        (label.node.role, label.node.name) = (Role::Generic, String::new());
    }
}
