//! The rules for screen readers and keyboards: names, labels and focus.

use super::{Fault, LintInput, Rule, is_in_page};
use crate::a11y::{Item, Quoted, Role, States};
use crate::text::shorten;

pub(super) fn check<'a>(subject: &LintInput<'a>) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    for item in subject.controls() {
        if !is_named(item) {
            let rule = if item.role().is_field() { Rule::NoLabel } else { Rule::NoName };
            let detail = match item.label().filter(|_| item.role() != Role::Button) {
                Some(text) => {
                    format!("{} is near it, but not tied to it", Quoted(&shorten(&text, 60)))
                }
                None if item.name().is_empty() => "a screen reader says only its role".to_owned(),
                None => "its name is that of an icon's file".to_owned(),
            };
            faults.push((rule, item, detail));
        }
        if !item.is_disabled() && !takes_focus(item) && !has_other_keys(item) {
            faults.push((Rule::NoKeyboard, item, "it does not take the focus".to_owned()));
        }
    }
    faults
}

/// Whether a screen reader has a name for the control.
///
/// It falls back on the description, which is the tooltip.
fn is_named(item: Item<'_>) -> bool {
    let speaks = |part: Item<'_>| {
        (!part.name().is_empty() && !part.name().ends_with("-symbolic"))
            || !part.node().description.trim().is_empty()
            || !part.node().labelled_by.is_empty()
    };
    let is_caption = |part: &Item<'_>| !part.is_hidden() && !item.role().is_field();
    speaks(item) || item.descendants().filter(is_caption).any(speaks)
}

fn takes_focus(item: Item<'_>) -> bool {
    let parts = [item].into_iter().chain(item.descendants());
    parts.map(Item::states).any(|states| states.intersects(States::FOCUSABLE | States::FOCUSED))
}

/// Whether it is of a kind that is reached by arrow keys or a shortcut, and not by Tab.
fn has_other_keys(item: Item<'_>) -> bool {
    let is_composite = |up: Item<'_>| {
        matches!(up.role(), Role::ToolBar | Role::Menu | Role::MenuBar | Role::TabList)
            && !item.ancestors().take_while(|it| it.id() != up.id()).any(is_page_of_tab)
    };
    let is_in_list = item.ancestors().any(|up| match up.role() {
        Role::Table | Role::List => !is_in_page(item),
        role => role.is_collection(),
    });
    let mut peers = item.ancestors().take(2).flat_map(Item::descendants);
    Role::MenuItem.accepts(item.role())
        || item.role() == Role::Tab
        || item.ancestors().any(is_composite)
        || (item.role() == Role::Radio && peers.any(|it| it.role() == Role::Radio && takes_focus(it)))
        || is_window_button(item)
        || is_in_list
        || names_shortcut(&item.node().description)
        // GTK 3 leaves the part that takes the focus out of the tree.
        || (item.role() == Role::ComboBox && !is_in_page(item))
}

/// Whether a tooltip ends as `Next (F3)` or `Save (Ctrl+S)` do.
fn names_shortcut(tooltip: &str) -> bool {
    let keys = tooltip.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    keys.is_some_and(|(_, keys)| {
        keys.contains('+') || keys.strip_prefix('F').is_some_and(|it| it.parse::<u8>().is_ok())
    })
}

/// Whether the item can hold a tab's page. GTK 3 keeps a page's content below its tab.
fn is_page_of_tab(item: Item<'_>) -> bool {
    matches!(item.role(), Role::Tab | Role::TabPanel)
}

/// Whether it is minimise, maximise or close in a title bar that the app draws.
///
/// They are told by their place, since their names are translated.
pub(super) fn is_window_button(item: Item<'_>) -> bool {
    let Some((own, window)) = item.node().bounds.zip(item.window().node().bounds) else {
        return false;
    };
    let side = own.height as i32;
    item.role() == Role::Button
        && !is_in_page(item)
        && own.width <= own.height * 3 / 2
        && own.y - window.y < side
        && (own.x - window.x).min(window.right() - own.right()) < side * 4
}
