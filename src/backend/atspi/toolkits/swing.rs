//! Swing, through the Java ATK wrapper.

use std::ffi::OsString;
use std::path::Path;

use super::super::draft::{Draft, Surroundings};
use super::super::facts::Facts;
use super::super::protocol::{Interfaces, Native, State};
use super::super::questions::{self, Context, Questions};
use super::super::roles::{self, Setting};
use super::super::tidy::chosen_option;
use super::{Cache, CellKeys, Headers, PLAIN, Tables, Toolkit, gtk3};
use crate::a11y::States;
use crate::{Rect, Role};

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "Swing",
    cache: Cache::Everything,
    questions,
    tables: Tables {
        is_virtual: |facts| facts.offers(Interfaces::TABLE),
        // It answers for every header with the one component that draws them all.
        headers: Headers::Nowhere,
        renews_children: |facts| facts.native() == Native::List,
        cell_keys: |_| CellKeys::Place,
        ..PLAIN.tables
    },
    role,
    is_hidden,
    locate: |builder, object, role, around| {
        around.away |= gtk3::is_off_screen(&object.facts);
        (PLAIN.locate)(builder, object, role, around)
    },
    tidy,
    // It soon loses track of the chosen option, but names the box after it.
    choice: |combo_box| chosen_option(combo_box).or_else(|| Some(combo_box.node.name.clone())),
    ..PLAIN
};

/// Has Java load the wrapper. Naming one that is not installed would stop the app.
pub(super) fn switch() -> Option<(&'static str, OsString)> {
    const NAME: &str = "JAVA_TOOL_OPTIONS";
    const JARS: [&str; 2] = [
        "/usr/share/java/java-atk-wrapper.jar",
        "/usr/lib64/java-atk-wrapper/java-atk-wrapper.jar",
    ];
    let jar = JARS.iter().find(|jar| Path::new(jar).is_file())?;
    let mut options = OsString::from(format!(
        "-Xbootclasspath/a:{jar} \
         -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper "
    ));
    options.extend(std::env::var_os(NAME));
    Some((NAME, options))
}

/// It names a control after its label, and warns when asked for the relation.
fn questions(facts: &Facts, context: Context) -> Questions {
    let mut questions =
        questions::usual(facts, context) - Questions::RELATIONS - Questions::ATTRIBUTES;
    questions.set(Questions::ID, !facts.is_anonymous());
    questions
}

/// A cell or row has the role of whatever draws it.
fn role(facts: &Facts, setting: Setting) -> Option<Role> {
    match facts.native() {
        Native::Label if setting.is_cell => Some(Role::Cell),
        Native::Label if setting.parent == Some(Role::List) => Some(Role::ListItem),
        _ => roles::opener_role(facts, setting),
    }
}

fn is_hidden(facts: &Facts, parent: &Facts, _: &Surroundings<'_>) -> bool {
    match parent.native() {
        // A row is called invisible while it is merely out of view.
        Native::List => false,
        _ if !facts.is(State::Visible) => true,
        Native::PageTab => !parent.is(State::Selected),
        _ => !facts.is(State::Showing),
    }
}

fn tidy(draft: &mut Draft<'_>) {
    // A table is as large as all its cells, and its viewport is what scrolls.
    if draft.facts().is_virtual() {
        draft.node.states -= States::SCROLLS;
    }
    match (draft.node.role, draft.children.as_slice()) {
        // A drop-down is a menu that holds a list, and claims to be where its combo box is.
        (Role::Menu, [pane]) if pane.object.facts.native() == Native::ScrollPane => {
            draft.node.bounds = pane.node.bounds;
            make_options(draft);
        }
        (Role::Menu, _) => centre_items(draft),
        // An open menu comes earlier in the tree, and has taken its opener's items.
        (Role::MenuItem, [])
            if draft.object.facts.native() == Native::Menu && !draft.object.children.is_empty() =>
        {
            draft.node.states |= States::HAS_POPUP | States::EXPANDABLE | States::EXPANDED;
        }
        // Its arrows would count as content that comes after every row.
        (Role::ScrollBar, _) => draft.children.clear(),
        (Role::TabList, tabs) if tabs.iter().any(|tab| tab.node.name == draft.node.name) => {
            draft.node.name.clear();
        }
        _ => {}
    }
}

fn make_options(draft: &mut Draft<'_>) {
    match draft.node.role {
        Role::List => draft.node.role = Role::ListBox,
        Role::ListItem => draft.node.role = Role::Option,
        _ => {}
    }
    draft.children.iter_mut().for_each(make_options);
}

/// A menu's items are placed as if they were inside the item that opened it.
fn centre_items(menu: &mut Draft<'_>) {
    let items = menu.children.iter().filter_map(|item| item.node.bounds).reduce(Rect::union);
    let Some((bounds, items)) = menu.node.bounds.zip(items) else { return };
    let shift = bounds.center().relative_to(items.center());
    for item in &mut menu.children {
        item.node.bounds = item.node.bounds.map(|bounds| bounds.offset(shift));
    }
}
