//! GTK 4 and libadwaita.

mod geometry;
mod lists;

use super::super::draft::{Draft, Surroundings};
use super::super::facts::Facts;
use super::super::protocol::{Coordinates, Native, State};
use super::super::questions::{self, Context, Questions};
use super::super::roles::Setting;
use super::super::tidy::text_within;
use super::{Cache, PLAIN, Toolkit};
use crate::a11y::{Gap, Node, States};
use crate::{Rect, Role, Size};

pub(super) const SWITCH: (&str, &str) = ("GTK_A11Y", "atspi");

static TOOLKIT: Toolkit = Toolkit {
    name: "GTK 4",
    coordinates: Coordinates::Window,
    cache: Cache::Listed,
    has_direct_socket: false,
    questions,
    role,
    correct: forget_unseen_text,
    // What is not mapped is not listed, except for the empty pages of a stack.
    is_hidden: |facts, _, _| {
        geometry::is_empty_page(facts)
            || (facts.child_count == 0 && facts.extents.is_some_and(Rect::is_empty))
    },
    locate: geometry::locate,
    enter: |builder, draft, inside| {
        mark_dialog(draft, inside);
        geometry::enter_by_border(builder, draft, inside);
    },
    tidy,
    choice: |combo_box| combo_box.node.value.clone(),
    recycles_rows: true,
    press_time: std::time::Duration::from_millis(250),
    // A list view jumps to its end if it moves twice between two layouts.
    scroll_step: |bar, notches| {
        let notch = f64::from(bar.size.width.max(bar.size.height)).powf(2.0 / 3.0);
        Some(notch * f64::from(notches))
    },
    ..PLAIN
};

static BEFORE_4_16: Toolkit = Toolkit {
    enter: |builder, draft, inside| {
        mark_dialog(draft, inside);
        geometry::enter_by_content(builder, draft, inside);
    },
    tidy: |draft| {
        geometry::move_to_border(draft);
        tidy(draft);
    },
    ..TOOLKIT
};

/// It lists widgets that it does not draw, and names a nameless one after its class.
static BEFORE_4_10: Toolkit = Toolkit {
    questions: old_questions,
    correct: |facts| facts.unmapped |= facts.extents.is_some() && facts.size == Size::default(),
    is_hidden: is_unmapped_for_good,
    enter: PLAIN.enter,
    tidy: old_tidy,
    ..TOOLKIT
};

pub(super) fn of_version(version: &[u32]) -> &'static Toolkit {
    match version {
        [4, ..10, ..] => &BEFORE_4_10,
        [4, ..16, ..] => &BEFORE_4_16,
        _ => &TOOLKIT,
    }
}

fn questions(facts: &Facts, context: Context) -> Questions {
    use Native::*;
    let (role, is_nameless) = (facts.native(), facts.name.is_empty());
    let is_input = matches!(role, Text | Entry | PasswordText | SpinButton);
    let is_item = matches!(role, MenuItem | CheckMenuItem | RadioMenuItem);
    let is_box = matches!(role, Panel | Filler | Grouping);
    let may_be_popover = ((is_box && !facts.is_oriented())
        || matches!(role, Menu | Dialog | ListBox))
        && (1..=2).contains(&facts.child_count);

    // Any widget that has a number is one that shows it.
    let mut questions = questions::usual(facts, context) | Questions::RANGE;
    questions.set(Questions::ATTRIBUTES, is_input || role == Heading);
    questions.set(Questions::LAYER, may_be_popover);
    questions.set(Questions::IS_MASKED, is_input && !facts.is(State::MultiLine));
    // libadwaita's spin row is presentational, which takes it and all in it out of its list.
    questions.set(
        Questions::UNLISTED_ROWS,
        role == List && context.parent != Some(ScrollPane) && facts.child_count <= 64,
    );
    if is_box && is_nameless {
        questions -= Questions::RELATIONS;
    }
    // The label of a menu item is presentational too, and so gives it no name.
    if is_item && is_nameless {
        questions |= Questions::RELATIONS | Questions::LABEL_TEXT;
    }
    questions
}

fn old_questions(facts: &Facts, context: Context) -> Questions {
    let may_be_unmapped =
        context.parent.is_some_and(|role| lists::picks_children(role, context.parent_is_oriented));
    let mut questions = questions(facts, context) - Questions::UNLISTED_ROWS;
    questions.set(Questions::IS_MAPPED, may_be_unmapped);
    questions
}

/// A web view sends every key, those of a password too, through a text view that has no size.
fn forget_unseen_text(facts: &mut Facts) {
    if facts.extents.is_some_and(Rect::is_empty) && facts.is(State::Editable) {
        (facts.text, facts.masked) = (None, facts.is(State::MultiLine));
    }
}

fn is_unmapped_for_good(facts: &Facts, parent: &Facts, around: &Surroundings<'_>) -> bool {
    !facts.is(State::Visible) || (facts.unmapped && !around.away && !lists::is_list_view(parent))
}

fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    match (facts.native(), setting.parent?) {
        // A check button has a child for its box, and a switch none.
        (Native::CheckBox, _) if facts.child_count == 0 || facts.name == "GtkSwitch" => {
            Some(Role::Switch)
        }
        (Native::Invalid, Role::List) => Some(Role::ListItem),
        (Native::Filler, Role::Row) => Some(Role::ColumnHeader),
        _ => None,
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

/// Whether the name is GTK's stand-in for none.
fn is_unnamed(facts: &Facts, role: Role) -> bool {
    let name = facts.name.as_str();
    match role {
        Role::Text => name == "GtkLabel" || name == "GtkInscription",
        Role::Tab => name == "Tab" || is_class_name(name, false),
        Role::TabList => name == "Tab list" || is_class_name(name, false),
        _ => is_class_name(
            name,
            matches!(role, Role::Generic | Role::Group | Role::List | Role::Img | Role::Cell),
        ),
    }
}

fn old_tidy(draft: &mut Draft<'_>) {
    let facts = draft.facts();
    if is_unnamed(facts, draft.node.role) {
        draft.node.name.clone_from(&facts.details.placeholder);
    }
    // It has nothing of what these draw.
    if matches!(facts.name.as_str(), "GtkTreeView" | "WebKitWebView") && draft.node.bounds.is_some()
    {
        draft.node.gap = Some(Gap::Unreadable);
    }
    if facts.native() == Native::ScrollPane {
        lists::drop_spare_rows(draft);
    }
    tidy_widget(draft);
}

fn tidy(draft: &mut Draft<'_>) {
    if draft.facts().native() == Native::ScrollPane {
        lists::count_unlisted_rows(draft);
    }
    tidy_widget(draft);
}

/// A dialog of libadwaita lies over all of its window, and does not say that it is modal.
fn mark_dialog(draft: &mut Draft<'_>, inside: &Surroundings<'_>) {
    const MAX_BORDER: u32 = 24;
    let (Size { width, height }, node) = (draft.facts().size, &mut draft.node);
    let covers =
        |window: Rect| width + MAX_BORDER >= window.width && height + MAX_BORDER >= window.height;
    if matches!(node.role, Role::Dialog | Role::Alert)
        && node.surface.is_none()
        && inside.window.is_some_and(covers)
    {
        node.role = Role::Dialog;
        node.states |= States::MODAL;
    }
}

fn tidy_widget(draft: &mut Draft<'_>) {
    let (facts, node) = (&draft.object.facts, &mut draft.node);
    // A banner that is not revealed keeps its name, and has no height.
    let is_folded = facts.extents.is_some_and(Rect::is_empty) && !draft.children.is_empty();
    if is_folded && draft.children.iter().all(Draft::is_hidden) {
        node.states |= States::HIDDEN;
    }
    if node.role == Role::Group && node.name.is_empty() {
        node.role = Role::Generic;
    }
    if node.surface.is_some() && draft.object.parent.is_some() && !facts.details.is_popup {
        node.role = Role::Tooltip;
    }
    node.states.set(States::BEHIND_SHORTCUTS, node.states.contains(States::EDITABLE));
    // Only the row that is selected says that rows can be.
    if node.role == Role::ListItem {
        node.states |= States::SELECTABLE;
    }
    if node.name.is_empty() {
        node.name.clone_from(&facts.details.label_text);
    }
    if node.role == Role::Button && facts.is(State::Pressed) {
        node.states |= States::CHECKABLE | States::CHECKED;
    }
    if node.states.contains(States::DISABLED) {
        draft.each_below(&|node| node.states |= States::DISABLED);
    }
    match draft.node.role {
        Role::ScrollBar => {
            draft.node.range = draft.children.iter().find_map(|child| child.node.range);
            draft.children.clear();
        }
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
        Role::ComboBox => take_choice_from_face(draft),
        Role::Tab if draft.node.name.is_empty() => draft.node.name = text_within(draft).join(" "),
        // libadwaita's switch row.
        Role::CheckBox if draft.find(&|it| it.node.role == Role::Switch).is_some() => {
            draft.node.role = Role::Switch;
        }
        // An item stays expanded when its submenu is closed along with its own menu.
        Role::MenuItem if facts.is(State::Expanded) => {
            let is_open =
                draft.children.iter().any(|it| it.node.role == Role::Menu && !it.is_hidden());
            draft.node.states.set(States::EXPANDED, is_open);
        }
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

/// A combo box shows its choice on a button, or as a row of libadwaita in a list beside its title.
fn take_choice_from_face(combo_box: &mut Draft<'_>) {
    let is_list = |it: &Draft<'_>| it.node.role == Role::ListBox || it.node.surface.is_some();
    let list = combo_box.find(&is_list).filter(|it| it.node.surface.is_none());
    let texts = text_within(list.unwrap_or(combo_box));
    let choice = texts.iter().find(|text| **text != combo_box.node.name).or(texts.first());
    combo_box.node.value = choice.map(|&text| text.to_owned());
    drop_face(&mut combo_box.node, &mut combo_box.children);
}

fn drop_face(combo_box: &mut Node, parts: &mut [Draft<'_>]) {
    for part in parts
        .iter_mut()
        .filter(|part| part.node.surface.is_none() && !part.facts().details.is_popup)
    {
        if matches!(part.node.role, Role::Button | Role::ListBox) {
            combo_box.states |= part.node.states & (States::FOCUSED | States::FOCUSABLE);
            (part.node.role, part.node.name) = (Role::Generic, String::new());
            part.node.states &= States::HIDDEN;
            part.children.clear();
        }
        drop_face(combo_box, &mut part.children);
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
