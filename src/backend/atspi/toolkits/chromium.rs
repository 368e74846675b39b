//! Chromium and Electron.

use super::super::draft::{Builder, Draft, Surroundings};
use super::super::facts::{Facts, Parts};
use super::super::protocol::{Native, State};
use super::super::questions::{self, Questions};
use super::super::store::{Object, Store};
use super::{Cache, PLAIN, Toolkit, web};
use crate::{Rect, Role};

pub(super) const SWITCH: (&str, &str) = ("ACCESSIBILITY_ENABLED", "1");

pub(super) static TOOLKIT: Toolkit = Toolkit {
    name: "Chromium",
    hit_test_lags: true,
    cache: Cache::Everything,
    starts_on_demand: true,
    lag: Parts::BOUNDS,
    questions: |facts, context| questions::usual(facts, context) - Questions::ID,
    correct: drop_numbered_id,
    is_duplicate_window: is_open_drop_down,
    role: web::role,
    locate,
    tidy,
    names_combo_box_after_choice: false,
    ..PLAIN
};

/// The parts of the browser's own window, which have no tag, are only numbered.
fn drop_numbered_id(facts: &mut Facts) {
    if facts.details.tag.is_empty() {
        facts.details.developer_id.clear();
    }
}

/// An open drop-down is listed twice: in its combo box, and as a window.
fn is_open_drop_down(store: &Store, Object { facts: window, .. }: &Object) -> bool {
    let is_open = |Object { facts, .. }: &Object| {
        facts.native() == Native::ComboBox
            && facts.is(State::Expanded)
            && !facts.is(State::Editable)
    };
    window.name.is_empty() && !window.is(State::Active) && store.objects().any(is_open)
}

fn locate<'a>(
    builder: &mut Builder<'a>,
    object: &'a Object,
    role: Role,
    around: &mut Surroundings<'a>,
) -> Option<Rect> {
    let extents = match role {
        Role::ListBox if around.setting.in_combo_box => builder.area_of_children(object),
        _ => object.facts.extents,
    };
    if matches!(role, Role::Menu | Role::ListBox) {
        builder.enter_popup(object, extents, true, around);
    }
    if object.facts.native() == Native::DocumentWeb
        && let Some((window, page)) = around.window.take().zip(extents)
    {
        around.mapping = around.mapping.map(|mapping| mapping.for_page(window, page));
    }
    extents
}

fn tidy(draft: &mut Draft<'_>) {
    web::find_scrolling(draft);
    if draft.node.role == Role::MenuItem {
        draft.node.name = without_shortcut(&draft.node.name).to_owned();
    }
}

/// A menu item's name ends with its shortcut.
fn without_shortcut(name: &str) -> &str {
    let start = [" Ctrl+", " Alt+", " Shift+"].iter().filter_map(|key| name.find(key)).min();
    start.and_then(|start| name.get(..start)).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_is_not_part_of_a_name() {
        assert_eq!(without_shortcut("Back Alt+Left Arrow"), "Back");
        assert_eq!(without_shortcut("Alt text"), "Alt text");
    }
}
