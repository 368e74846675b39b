//! The rules for pointers: controls must be whole, apart and large enough.

use super::naming::is_window_button;
use super::{Fault, LintInput, Rule, is_in_page, is_inline_link};
use crate::Rect;
use crate::a11y::{Item, Role, States, Visibility, best_selector};

/// WCAG's least size of a target, in logical pixels.
const TARGET: u32 = 24;
/// The least that a control may be across if it is long, or if its toolkit decides its size.
const NARROWEST: u32 = 12;
/// The side of a toolkit's usual icon.
const ICON: u32 = 16;
/// By how much borders and shadows reach past their place.
const SLACK: u32 = 4;

pub(super) fn check<'a>(subject: &LintInput<'a>) -> Vec<Fault<'a>> {
    let slack = subject.pixels(SLACK);
    let controls = subject.controls().filter(|item| !is_inline_link(*item));
    let placed = controls.filter_map(|item| Some((item, item.node().bounds?)));
    let placed: Vec<_> = placed.filter(|(_, bounds)| !bounds.is_empty()).collect();
    let mut faults = Vec::new();
    for &(item, bounds) in &placed {
        if let Some(detail) = cut_off(item, bounds, slack) {
            faults.push((Rule::CutOff, item, detail));
        } else if is_tiny(subject, item, bounds) {
            faults.push((Rule::TinyTarget, item, format!("it is {} pixels", bounds.size())));
        }
    }
    let shown = placed.iter().filter_map(|(item, _)| Some((*item, item.visibility().rect()?)));
    let shown: Vec<_> = shown.collect();
    for (index, &(item, area)) in shown.iter().enumerate() {
        let overlap = shown[..index].iter().find_map(|&(other, its_area)| {
            let shared = area.intersection(its_area)?;
            let is_fault = shared.width.min(shared.height) > slack
                && shared.area() * 10 >= area.area().min(its_area.area())
                && !is_layered(item, other)
                && !is_layered(other, item);
            is_fault.then_some((other, shared))
        });
        if let Some((other, shared)) = overlap {
            let other = best_selector(subject.view, other.id());
            faults.push((Rule::Overlap, item, format!("it shares {} with {other}", shared.size())));
        }
    }
    faults
}

fn is_tiny(subject: &LintInput<'_>, item: Item<'_>, bounds: Rect) -> bool {
    let (short, long) = (bounds.width.min(bounds.height), bounds.width.max(bounds.height));
    let is_in_tab_bar = item
        .ancestors()
        .find(|up| up.has_line())
        .is_some_and(|up| matches!(up.role(), Role::Tab | Role::TabList));
    match item.role() {
        // Some toolkits give only its track.
        Role::Slider => false,
        _ if item.is_disabled() || is_in_tab_bar || is_window_button(item) => false,
        Role::Link => long < subject.pixels(NARROWEST),
        Role::Button if subject.lacks_padding => long < subject.pixels(ICON),
        Role::Button if long < subject.pixels(TARGET) => true,
        _ => short < subject.pixels(NARROWEST),
    }
}

/// Whether `upper` is meant to lie over `lower`, or only scrolls past it.
fn is_layered(upper: Item<'_>, lower: Item<'_>) -> bool {
    let floats = |up: &Item<'_>| {
        matches!(up.role(), Role::Menu | Role::ListBox | Role::Alert | Role::Tooltip)
            || up.role().is_window()
    };
    let layer = |item: Item<'_>| {
        (item.surface(), item.scroller().map(Item::id), item.ancestors().find(floats).map(Item::id))
    };
    let is_inside =
        upper.node().bounds.zip(lower.node().bounds).is_some_and(|(a, b)| b.encloses(a));
    layer(upper) != layer(lower)
        || lower.contains(upper)
        || (is_inside && upper.role() == Role::Button && lower.role().is_field())
        || (is_inside && lower.role() == Role::Tab)
}

/// Whether a person has no way to scroll `frame`. Qt does not say what scrolls, but where a
/// control sticks out of its own parent, a scroll bar beside that does.
fn only_clips(frame: Item<'_>, control: Item<'_>) -> bool {
    let beside = frame.ancestors().take(1).flat_map(Item::children);
    let mut near = beside.flat_map(|it| it.children().chain([it]));
    frame.node().states.contains(States::CLIPS)
        || (!is_in_page(control)
            && matches!(&*frame.node().native, "filler" | "panel")
            && frame.children().any(|child| child.id() == control.id())
            && !near.any(|it| it.role() == Role::ScrollBar && !it.is_hidden()))
}

fn cut_off(item: Item<'_>, bounds: Rect, slack: u32) -> Option<String> {
    // A tab bar and a menu scroll by arrows of their own.
    if item.role() == Role::Tab || Role::MenuItem.accepts(item.role()) {
        return None;
    }
    let mut shown = Some(bounds);
    for up in item.ancestors().take_while(|up| up.surface() == item.surface()) {
        let states = up.node().states;
        if states.contains(States::SCROLLS) && !only_clips(up, item) {
            break;
        }
        // A widget ends at its parent's edge, while an element of a page may overflow it.
        let is_frame = !is_in_page(item) && matches!(up.role(), Role::Generic | Role::Group);
        if let Some(limit) = up.node().bounds.filter(|limit| !limit.is_empty())
            && (is_frame || states.contains(States::CLIPS) || up.role().is_window())
        {
            shown = shown.and_then(|shown| shown.intersection(limit));
        }
    }
    match shown {
        Some(part) if bounds.width - part.width > slack || bounds.height - part.height > slack => {
            Some(format!("{} of its {} pixels show", part.size(), bounds.size()))
        }
        // Anything else that is wholly out of sight is put away: a slide, a drawer.
        None if matches!(item.visibility(), Visibility::ScrolledOut { scroller, .. }
            if scroller == item.window().id() && !is_in_page(item)) =>
        {
            Some("it lies outside its window".to_owned())
        }
        _ => None,
    }
}
