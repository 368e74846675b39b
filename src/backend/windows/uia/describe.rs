//! Converting the properties of one element to its node.

use uiautomation::types::{ControlType, UIProperty};

use super::facts::{Branch, Facts};
use super::roles::{heading_level, role_of};
use crate::a11y::{Gap, Node, Range, States};
use crate::text::cut;
use crate::{Point, Rect, Role};

/// How many bytes of a text the tree holds.
pub(super) const MAX_VALUE: usize = 2000;
const ORIENTATION_VERTICAL: f64 = 2.0;

/// The node for a branch, without its place in the tree. `origin` is that of the virtual screen.
pub(super) fn node_of(branch: &Branch, origin: Point) -> Node {
    let facts = &branch.facts;
    let text = |property| cut(facts.text(property).unwrap_or_default(), MAX_VALUE).to_owned();
    let role = role_of(facts);
    let mut name = text(UIProperty::Name);
    if Role::MenuItem.accepts(role) {
        // Its shortcut follows a tab.
        name.truncate(name.find('\t').unwrap_or(name.len()));
    }
    let described = Some(text(UIProperty::FullDescription)).filter(|it| !it.is_empty());
    let value = value_of(branch, role);
    let level = heading_level(facts).or(facts.number(UIProperty::Level)).filter(|it| *it >= 1.0);
    Node {
        role,
        native: format!("{:?}", facts.control_type()),
        name,
        description: described.unwrap_or_else(|| text(UIProperty::HelpText)),
        value_is_cut: value.as_ref().is_some_and(|value| value.len() > MAX_VALUE),
        states: states_of(facts, role, value.as_deref()),
        value: value.map(|value| cut(&value, MAX_VALUE).to_owned()),
        range: range_of(facts),
        developer_id: text(UIProperty::AutomationId),
        level: level.map(|level| level as u32),
        bounds: bounds_of(facts).map(|bounds| bounds.relative_to(origin)),
        gap: branch.gap.or_else(|| unlisted(branch).map(Gap::Virtual)),
        ..Node::default()
    }
}

fn bounds_of(facts: &Facts) -> Option<Rect> {
    let &[x, y, width, height] = facts.numbers(UIProperty::BoundingRectangle) else { return None };
    let is_usable = [x, y, width, height].iter().all(|it| it.abs() < 1e9);
    let [x, y, width, height] = [x, y, width, height].map(f64::round);
    Some(Rect::new(x as i32, y as i32, width as u32, height as u32))
        .filter(|bounds| is_usable && !bounds.is_empty())
}

/// The value to show for an element, if it has a useful one.
///
/// Links and pages give their address as a value, and items their name again.
fn value_of(branch: &Branch, role: Role) -> Option<String> {
    let name = branch.facts.text(UIProperty::Name);
    match branch.facts.value() {
        None if role == Role::ComboBox => choice(branch).map(str::to_owned),
        value if role.is_field() => value,
        value => {
            value.filter(|value| role.is_item() && !value.is_empty() && Some(&**value) != name)
        }
    }
}

fn choice(branch: &Branch) -> Option<&str> {
    match branch.facts.is(UIProperty::SelectionItemIsSelected) {
        true => branch.facts.text(UIProperty::Name),
        false => branch.children.iter().find_map(choice),
    }
}

fn range_of(facts: &Facts) -> Option<Range> {
    let number = |property, aria| {
        let stated = || facts.aria(aria)?.parse().ok().filter(|it: &f64| it.is_finite());
        facts.number(property).or_else(stated)
    };
    Some(Range {
        value: number(UIProperty::RangeValueValue, "valuenow")?,
        min: number(UIProperty::RangeValueMinimum, "valuemin").unwrap_or(0.0),
        max: number(UIProperty::RangeValueMaximum, "valuemax").unwrap_or(0.0),
        step: facts.number(UIProperty::RangeValueSmallChange).unwrap_or(0.0).max(0.0),
    })
}

/// `CHECKED`, `MIXED` or neither, if it can be checked at all.
fn check_of(facts: &Facts) -> Option<States> {
    let by_pattern = facts.number(UIProperty::ToggleToggleState).map(|state| state as usize);
    let by_aria = || {
        let word = facts.aria("checked").or_else(|| facts.aria("pressed"))?;
        ["false", "true", "mixed"].iter().position(|known| *known == word)
    };
    [States::empty(), States::CHECKED, States::MIXED].get(by_pattern.or_else(by_aria)?).copied()
}

fn is_expanded(facts: &Facts) -> Option<bool> {
    match facts.number(UIProperty::ExpandCollapseExpandCollapseState).map(|state| state as i32) {
        Some(0) => Some(false),
        // Wholly or in part. 3 is a leaf.
        Some(1 | 2) => Some(true),
        Some(_) => None,
        None => facts.aria_flag("expanded"),
    }
}

fn states_of(facts: &Facts, role: Role, value: Option<&str>) -> States {
    use UIProperty::*;
    let aria = |name| facts.aria(name).is_some_and(|word| word != "false");
    let selected = facts.flag(SelectionItemIsSelected).or_else(|| facts.aria_flag("selected"));
    let is_radio = matches!(role, Role::Radio | Role::MenuItemRadio);
    let (check, expanded) = (check_of(facts), is_expanded(facts));
    let read_only = facts.flag(ValueIsReadOnly).or(facts.flag(RangeValueIsReadOnly));
    // A combo box calls itself read-only if it cannot be typed in.
    let is_read_only =
        read_only.unwrap_or_else(|| aria("readonly")) && role.is_field() && role != Role::ComboBox;
    let has_lines = facts.has_multiline_style
        || facts.control_type() == uiautomation::types::ControlType::Document
        || facts.is(ScrollVerticallyScrollable)
        || aria("multiline")
        || value.is_some_and(|value| value.contains('\n'));
    let opens_popup = matches!(role, Role::ComboBox | Role::MenuItem) && expanded.is_some();
    let scrolls = facts.is(ScrollVerticallyScrollable) || facts.is(ScrollHorizontallyScrollable);
    let holds_items = matches!(role, Role::ListBox | Role::Tree | Role::Grid)
        && facts.flag(ScrollVerticallyScrollable).is_none();
    let found = [
        (States::DISABLED, facts.flag(IsEnabled) == Some(false)),
        (States::FOCUSABLE, facts.is(IsKeyboardFocusable)),
        (States::FOCUSED, facts.is(HasKeyboardFocus)),
        (States::CHECKABLE, check.is_some() || is_radio),
        (States::CHECKED, is_radio && selected == Some(true)),
        (States::SELECTABLE, !is_radio && selected.is_some()),
        (States::SELECTED, !is_radio && selected == Some(true)),
        (States::EXPANDABLE, expanded.is_some()),
        (States::EXPANDED, expanded == Some(true)),
        (States::EDITABLE, role.accepts_text() && !is_read_only),
        (States::READONLY, is_read_only),
        (States::MULTILINE, role.accepts_text() && has_lines),
        (States::PASSWORD, facts.is_password()),
        (States::MODAL, facts.is(WindowIsModal) || aria("modal")),
        (States::BUSY, aria("busy")),
        (States::INVALID, aria("invalid")),
        (States::REQUIRED, facts.is(IsRequiredForForm) || aria("required")),
        (States::HAS_POPUP, opens_popup || aria("haspopup")),
        (States::VERTICAL, facts.number(Orientation) == Some(ORIENTATION_VERTICAL)),
        (States::SCROLLS, scrolls || holds_items),
    ];
    let held = found.into_iter().filter_map(|(state, holds)| holds.then_some(state));
    held.chain(check).collect()
}

/// How many items a list has besides those for which it has made elements.
fn unlisted(list: &Branch) -> Option<u64> {
    let is_item = |child: &&Branch| {
        let kinds = [ControlType::ListItem, ControlType::DataItem, ControlType::TreeItem];
        kinds.contains(&child.facts.control_type())
    };
    let items: Vec<_> = list.children.iter().filter(is_item).map(|item| &item.facts).collect();
    let first = items.first()?;
    let in_view = items.iter().filter(|item| !item.is(UIProperty::IsOffscreen)).count();
    let by_scrolling = || {
        let percent = list.facts.number(UIProperty::ScrollVerticalViewSize).filter(|it| *it > 0.0);
        // An item that is partly in view makes the estimate a little high.
        let estimate = in_view.saturating_sub(2) as f64 * 100.0 / percent?;
        list.facts.is(UIProperty::IsItemContainerPatternAvailable).then_some(estimate)
    };
    let stated = [list.facts.number(UIProperty::GridRowCount), first.number(UIProperty::SizeOfSet)];
    let total = stated.into_iter().flatten().find(|count| *count > 0.0).or_else(by_scrolling)?;
    (total as u64).checked_sub(items.len() as u64).filter(|more| *more > 0)
}
