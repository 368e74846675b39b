//! Gives each node the name, value and shape that a person would expect, whatever the toolkit.

use super::draft::Draft;
use super::protocol::{Native, State, Toolkit};
use crate::a11y::{Node, States};
use crate::backend::{Surface, SurfaceKind};
use crate::{Rect, Role};

/// Finishes a top-level that is shown on `surface`.
pub(super) fn window(draft: &mut Draft<'_>, surface: &Surface) {
    let node = &mut draft.node;
    node.bounds = Some(surface.bounds);
    node.states -= States::DISABLED | States::FOCUSED;
    if surface.modal {
        node.states |= States::MODAL;
    }
    match surface.kind {
        SurfaceKind::Window | SurfaceKind::Splash => {
            if node.name.is_empty() {
                node.name.clone_from(&surface.title);
            }
            if node.role == Role::Window && surface.modal {
                node.role = Role::Dialog;
            }
        }
        SurfaceKind::Popup if node.role == Role::Window => node.role = Role::Generic,
        SurfaceKind::Popup => {}
        SurfaceKind::Tooltip => node.role = Role::Tooltip,
    }
}

/// Finishes a node whose children are finished.
pub(super) fn node(draft: &mut Draft<'_>) {
    describe(draft);
    match draft.object.toolkit {
        Toolkit::Gtk4 => gtk4(draft),
        Toolkit::Qt | Toolkit::Chromium | Toolkit::AccessKit => find_scrolling(draft),
        _ => {}
    }
    match draft.node.role {
        Role::ComboBox => combo_box(draft),
        Role::MenuItem => menu_item(draft),
        Role::Cell => cell(draft),
        Role::TabList => tab_list(draft),
        _ => {}
    }
    if draft.node.name.is_empty() && is_named_by_content(draft.node.role) {
        draft.node.name = text_within(draft).join(" ");
    }
    group_rows(draft);
}

fn describe(draft: &mut Draft<'_>) {
    let (facts, node) = (&draft.object.facts, &mut draft.node);
    node.name = facts.name.replace('\u{fffc}', "").trim().to_owned();
    node.description = facts.description.trim().to_owned();
    node.developer_id.clone_from(&facts.details.developer_id);
    node.level = facts.details.level.filter(|_| node.role != Role::ListItem);
    node.range = facts.range;
    let text = facts.text.as_ref().filter(|_| !node.states.contains(States::PASSWORD));
    let text = text.map(|text| text.replace('\u{fffc}', ""));
    match node.role {
        Role::TextBox | Role::SearchBox | Role::SpinButton | Role::ComboBox => {
            node.value_is_cut = text.is_some() && facts.text_is_cut;
            node.value = text;
            if node.name.is_empty() && facts.details.labelled_by.is_empty() {
                node.name.clone_from(&facts.details.placeholder);
            }
        }
        _ if node.name.is_empty() => node.name = text.unwrap_or_default().trim().to_owned(),
        // A spreadsheet names its cells by address.
        Role::Cell => node.value = text.filter(|text| ![&*node.name, ""].contains(&text.trim())),
        _ => {}
    }
    if node.role == Role::Paragraph && !node.name.is_empty() && draft.children.is_empty() {
        node.role = Role::Text;
    }
}

fn is_named_by_content(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Button | CheckBox | Radio | Switch | Link | Option | Cell | ColumnHeader | TreeItem
    ) || matches!(role, MenuItem | MenuItemCheckBox | MenuItemRadio)
}

/// The labels drawn inside a node, leaving out its popups.
fn text_within<'d>(draft: &'d Draft<'_>) -> Vec<&'d str> {
    let hidden = |draft: &Draft<'_>| draft.node.states.contains(States::HIDDEN);
    let mut texts = Vec::new();
    for child in &draft.children {
        let is_popup =
            child.node.surface.is_some() || matches!(child.node.role, Role::Menu | Role::ListBox);
        if is_popup || hidden(child) != hidden(draft) {
            continue;
        }
        match child.node.role {
            Role::Text if !child.node.name.is_empty() => texts.push(child.node.name.as_str()),
            _ => texts.extend(text_within(child)),
        }
    }
    texts
}

fn first<'d, 'a>(draft: &'d Draft<'a>, wanted: &impl Fn(&Node) -> bool) -> Option<&'d Draft<'a>> {
    let search = |child: &'d Draft<'a>| {
        wanted(&child.node).then_some(child).or_else(|| first(child, wanted))
    };
    draft.children.iter().find_map(search)
}

fn each_below(draft: &mut Draft<'_>, change: &impl Fn(&mut Node)) {
    for child in &mut draft.children {
        change(&mut child.node);
        each_below(child, change);
    }
}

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

fn gtk4(draft: &mut Draft<'_>) {
    let class = draft.object.facts.name.as_str();
    let node = &mut draft.node;
    let is_container = matches!(node.role, Role::Generic | Role::Group | Role::List | Role::Img);
    let unnamed = match node.role {
        Role::Text => class == "GtkLabel" || class == "GtkInscription",
        _ => is_class_name(class, is_container),
    };
    if unnamed {
        node.name.clear();
        if draft.object.facts.native() == Native::Panel {
            node.role = Role::Generic;
        }
    }
    if class == "GtkSwitch" {
        node.role = Role::Switch;
    }
    if node.states.contains(States::DISABLED) {
        each_below(draft, &|node| node.states |= States::DISABLED);
    }
    if draft.node.role == Role::ScrollBar {
        draft.node.range = draft.children.iter().find_map(|child| child.node.range);
        draft.children.clear();
    }
    if !draft.node.name.is_empty() && draft.node.role != Role::Text && !is_container {
        let labels = text_within(draft);
        let plain = labels.first().and_then(|label| plain_label(&draft.node.name, label));
        draft.node.name = plain.unwrap_or(&draft.node.name).to_owned();
    }
    // A menu button is a button around the one that is drawn and takes the click.
    if draft.node.role == Role::Button
        && let Some(inner) = draft.children.first_mut().filter(|c| c.node.role == Role::Button)
    {
        let name = std::mem::take(&mut draft.node.name);
        if !name.is_empty() {
            inner.node.name = name;
        }
        if inner.node.description.is_empty() {
            inner.node.description = std::mem::take(&mut draft.node.description);
        }
        inner.node.states |= States::HAS_POPUP;
        inner.node.states -= States::CHECKABLE | States::CHECKED;
        draft.node.role = Role::Generic;
    }
}

/// Qt and web content have no role for what scrolls; it is what a child overflows.
fn find_scrolling(draft: &mut Draft<'_>) {
    let Some(bounds) = draft.node.bounds else { return };
    let is_qt = draft.object.toolkit == Toolkit::Qt;
    let overflows = |child: &Draft<'_>| {
        let sticks_out = child.node.bounds.is_some_and(|inner| !bounds.encloses(inner));
        let is_cut_off = is_qt || !child.object.facts.is(State::Showing);
        sticks_out && is_cut_off && child.node.surface.is_none()
    };
    let may_scroll = match draft.node.role {
        Role::Generic => true,
        Role::Group | Role::List | Role::ListBox | Role::Main | Role::Region | Role::Tree => !is_qt,
        _ => false,
    };
    if may_scroll && draft.object.facts.is(State::Showing) && draft.children.iter().any(overflows) {
        draft.node.states |= States::SCROLLS;
    }
}

fn combo_box(draft: &mut Draft<'_>) {
    let (facts, toolkit) = (&draft.object.facts, draft.object.toolkit);
    let shown = |node: &Node| !node.states.contains(States::HIDDEN);
    let entry = first(draft, &|node| node.role == Role::TextBox && shown(node));
    let entry = entry.filter(|entry| entry.node.surface.is_none());
    let selected =
        first(draft, &|node| node.role == Role::Option && node.states.contains(States::SELECTED));
    let own_text = draft.node.value.clone().filter(|_| facts.is(State::Editable));
    let value = match toolkit {
        Toolkit::Gtk4 if entry.is_none() => text_within(draft).first().map(|&text| text.to_owned()),
        Toolkit::Qt if entry.is_none() => Some(draft.node.name.clone()),
        _ => (entry.and_then(|entry| entry.node.value.clone()))
            .or(own_text)
            .or_else(|| facts.choice.as_ref().map(|choice| choice.trim().to_owned()))
            .or_else(|| selected.map(|option| option.node.name.clone()))
            .or_else(|| draft.node.value.clone()),
    };
    let is_open = first(draft, &|node| node.role == Role::Option && shown(node)).is_some();

    let node = &mut draft.node;
    let is_named_by_choice = matches!(toolkit, Toolkit::Gtk3 | Toolkit::Gtk4 | Toolkit::Qt);
    if is_named_by_choice && value.as_ref() == Some(&node.name) {
        node.name.clear();
    }
    node.value = value;
    node.states |= States::EXPANDABLE | States::HAS_POPUP;
    if is_open {
        node.states |= States::EXPANDED;
    }
    if toolkit == Toolkit::Gtk4 {
        for button in draft.children.iter_mut().filter(|child| child.node.role == Role::Button) {
            node.states |= button.node.states & (States::FOCUSED | States::FOCUSABLE);
            (button.node.role, button.node.states) =
                (Role::Generic, button.node.states & States::HIDDEN);
            button.node.name.clear();
            button.children.clear();
        }
    }
}

fn menu_item(draft: &mut Draft<'_>) {
    let is_submenu = |child: &&Draft<'_>| {
        child.node.role == Role::Menu || draft.object.facts.native() == Native::Menu
    };
    let mut submenu = draft.children.iter().filter(is_submenu).peekable();
    if submenu.peek().is_some() {
        let is_open = submenu.any(|child| !child.node.states.contains(States::HIDDEN));
        draft.node.states |= States::HAS_POPUP | States::EXPANDABLE;
        draft.node.states.set(States::EXPANDED, is_open);
    }
}

/// GTK 3 draws a cell with several renderers, each of which is a cell to it.
fn cell(draft: &mut Draft<'_>) {
    let is_renderer = |child: &Draft<'_>| child.object.facts.native() == Native::TableCell;
    if draft.children.is_empty() || !draft.children.iter().all(is_renderer) {
        return;
    }
    if draft.node.name.is_empty() {
        draft.node.name = text_within(draft).join(" ");
    }
    for renderer in std::mem::take(&mut draft.children) {
        draft.node.states |= renderer.node.states & (States::CHECKED | States::CHECKABLE);
    }
}

/// Qt marks no tab as selected, but names the list after the current one.
fn tab_list(draft: &mut Draft<'_>) {
    if draft.object.toolkit != Toolkit::Qt {
        return;
    }
    let is_selected = |tab: &Draft<'_>| tab.node.states.contains(States::SELECTED);
    let has_selection = draft.children.iter().any(is_selected);
    let is_current = |tab: &&mut Draft<'_>| tab.node.name == draft.node.name;
    if let Some(tab) = draft.children.iter_mut().find(is_current) {
        if !has_selection {
            tab.node.states |= States::SELECTED | States::SELECTABLE;
        }
        draft.node.name.clear();
    }
}

/// Puts the cells of a table that has no rows into rows.
fn group_rows(table: &mut Draft<'_>) {
    let is_flat = table.children.first().is_some_and(|child| child.cell.is_some());
    if !is_flat || !matches!(table.node.role, Role::Table | Role::Tree | Role::TreeGrid) {
        return;
    }
    let row_of = |draft: &Draft<'_>| draft.cell.map(|(row, _)| row);
    for cell in std::mem::take(&mut table.children) {
        if table.children.last().is_none_or(|row| row_of(row) != row_of(&cell)) {
            let states = States::HIDDEN | States::SELECTED | States::SELECTABLE;
            let node =
                Node { role: Role::Row, native: "table row".into(), states, ..Node::default() };
            table.children.push(Draft { node, children: Vec::new(), made_up: true, ..cell });
        }
        if let Some(row) = table.children.last_mut() {
            row.node.states &= cell.node.states;
            row.node.bounds =
                row.node.bounds.into_iter().chain(cell.node.bounds).reduce(Rect::union);
            row.children.push(cell);
        }
    }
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
