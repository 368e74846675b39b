//! The ways in which GTK 4's tree differs from what it draws.

use super::draft::Draft;
use super::facts::{FEW_CHILDREN, Facts};
use super::protocol::{Native, State};
use super::tidy::text_within;
use crate::Role;
use crate::a11y::{Gap, Node, States};

/// Whether GTK 4 gave a widget's type for want of a name. An app's own types are recognised
/// only on containers, where no person would have chosen such a name.
fn is_class_name(name: &str, is_container: bool) -> bool {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '+'));
    let known = ["Gtk", "Adw", "Hdy", "WebKit", "Vte", "Gjs_", "__main__+"].iter().any(|prefix| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_uppercase()))
    });
    let has_hump = name.as_bytes().windows(2).any(|pair| {
        matches!(pair, [before, after] if !before.is_ascii_uppercase() && after.is_ascii_uppercase())
    });
    is_word && (known || (is_container && has_hump))
}

/// The label itself, if `name` is that label with a mnemonic, or twice over.
fn plain_label<'l>(name: &str, label: &'l str) -> Option<&'l str> {
    let (name, bare) = (name.replace('_', ""), label.replace('_', ""));
    let rest = name.strip_prefix(&bare)?.trim();
    (rest.is_empty() || rest == bare).then_some(label)
}

/// Whether the name is GTK's stand-in for none.
pub(super) fn is_unnamed(facts: &Facts, role: Role) -> bool {
    let name = facts.name.as_str();
    match role {
        Role::Text => name == "GtkLabel" || name == "GtkInscription",
        Role::Tab => name == "Tab" || is_class_name(name, false),
        Role::TabList => name == "Tab list" || is_class_name(name, false),
        _ => is_class_name(
            name,
            matches!(role, Role::Generic | Role::Group | Role::List | Role::Img),
        ),
    }
}

fn each_below(draft: &mut Draft<'_>, change: &impl Fn(&mut Node)) {
    for child in &mut draft.children {
        change(&mut child.node);
        each_below(child, change);
    }
}

/// Finishes a node whose children are finished.
pub(super) fn tidy(draft: &mut Draft<'_>) {
    let (facts, node) = (&draft.object.facts, &mut draft.node);
    if node.role == Role::Group && node.name.is_empty() {
        node.role = Role::Generic;
    }
    // Only the row that is selected says that rows can be.
    if node.role == Role::ListItem {
        node.states |= States::SELECTABLE;
    }
    if facts.name == "GtkSwitch" {
        node.role = Role::Switch;
    }
    if node.role == Role::Button && facts.is(State::Pressed) {
        node.states |= States::CHECKABLE | States::CHECKED;
    }
    if node.states.contains(States::DISABLED) {
        each_below(draft, &|node| node.states |= States::DISABLED);
    }
    match draft.node.role {
        Role::ScrollBar => {
            draft.node.range = draft.children.iter().find_map(|child| child.node.range);
            draft.children.clear();
        }
        Role::Generic if facts.native() == Native::ScrollPane => drop_spare_rows(draft),
        Role::Generic | Role::Group | Role::Text | Role::Window | Role::Dialog => {}
        _ => {
            let labels = text_within(draft);
            let plain = labels.first().and_then(|label| plain_label(&draft.node.name, label));
            draft.node.name = plain.unwrap_or(&draft.node.name).to_owned();
        }
    }
    let opens = States::HAS_POPUP | States::EXPANDABLE;
    match draft.node.role {
        Role::Button if draft.children.first().is_some_and(|c| c.node.role == Role::Button) => {
            unwrap_menu_button(draft)
        }
        Role::Button if draft.node.states & opens == States::EXPANDABLE => name_expander(draft),
        Role::MenuBar => draft.children.iter_mut().for_each(|item| item.node.states |= opens),
        Role::MenuItem if ends_in_arrow(draft) => draft.node.states |= opens,
        _ => {}
    }
}

/// An open expander would be named after all that it holds.
fn name_expander(expander: &mut Draft<'_>) {
    let name = &expander.node.name;
    let title = text_within(expander).first().map(|&title| title.to_owned());
    if let Some(title) = title.filter(|title| name.is_empty() || name.starts_with(title)) {
        expander.node.name = title;
    }
}

/// The arrow after its label is the only sign that a menu item has a submenu.
fn ends_in_arrow(item: &Draft<'_>) -> bool {
    let [.., _, last] = item.children.as_slice() else { return false };
    last.node.role == Role::Generic && last.node.bounds.is_some() && last.children.is_empty()
}

/// A menu button is a button around the one that is drawn and takes the click.
fn unwrap_menu_button(outer: &mut Draft<'_>) {
    let inner = outer.children.first_mut().filter(|child| child.node.role == Role::Button);
    let Some(Draft { node: inner, .. }) = inner else { return };
    for (from, to) in [
        (&mut outer.node.name, &mut inner.name),
        (&mut outer.node.description, &mut inner.description),
    ] {
        if !from.is_empty() {
            *to = std::mem::take(from);
        }
    }
    inner.states |= States::HAS_POPUP;
    inner.states.set(States::EXPANDABLE | States::EXPANDED, inner.states.contains(States::CHECKED));
    inner.states -= States::CHECKABLE | States::CHECKED;
    outer.node.role = Role::Generic;
}

/// Takes the button out of a combo box, of which it is only the face.
pub(super) fn merge_combo_button(combo_box: &mut Node, parts: &mut [Draft<'_>]) {
    for part in parts.iter_mut().filter(|part| part.node.surface.is_none()) {
        if part.node.role == Role::Button {
            combo_box.states |= part.node.states & (States::FOCUSED | States::FOCUSABLE);
            (part.node.role, part.node.name) = (Role::Generic, String::new());
            part.node.states &= States::HIDDEN;
            part.children.clear();
        }
        merge_combo_button(combo_box, &mut part.children);
    }
}

/// A long list view keeps some two hundred row widgets, in no order. Only those in view count.
fn drop_spare_rows(pane: &mut Draft<'_>) {
    let is_bar = |child: &&Draft<'_>| {
        child.node.role == Role::ScrollBar && child.node.states.contains(States::VERTICAL)
    };
    let length = pane.children.iter().find(is_bar).and_then(|bar| bar.node.range);
    let Some(list) = pane.children.iter_mut().find(|child| child.object.facts.picks_children())
    else {
        return;
    };
    let widgets = list.children.len();
    let is_spare =
        |row: &Draft<'_>| row.object.facts.unmapped && !row.node.states.contains(States::HIDDEN);
    if widgets < FEW_CHILDREN as usize || !list.children.iter().any(is_spare) {
        return;
    }
    list.children.retain(|row| !is_spare(row));
    list.children.sort_by_key(|row| row.node.bounds.map(|bounds| (bounds.y, bounds.x)));

    // The scroll bar is all that tells how many rows there are.
    let tops: Vec<i32> =
        list.children.iter().filter_map(|row| Some(row.object.facts.extents?.y)).collect();
    let estimate = match (tops.as_slice(), length) {
        ([first, .., last], Some(length)) if first < last => {
            (length.max * (tops.len() - 1) as f64 / f64::from(last.abs_diff(*first))) as u64
        }
        _ => 0,
    };
    let rows = estimate.max(widgets as u64);
    list.node.gap = Some(Gap::Virtual(rows - list.children.len() as u64));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_names_are_told_from_real_ones() {
        assert!(is_class_name("GtkDropDown", false) && is_class_name("DemoSidebar", true));
        assert!(!is_class_name("GitHub", false) && !is_class_name("Gtk", true));
        assert!(!is_class_name("GtkButton demo", false) && !is_class_name("Advanced", true));
    }

    #[test]
    fn a_doubled_label_is_given_once_unless_it_really_is_double() {
        let label = "Message Dialog";
        assert_eq!(plain_label("_Message Dialog Message Dialog", label), Some(label));
        assert_eq!(plain_label("Bye Bye", "Bye Bye"), Some("Bye Bye"));
        assert_eq!(plain_label("snake_case", "snake_case"), Some("snake_case"));
        assert_eq!(plain_label("Save the file", "Save"), None);
    }
}
